/* NumPy's files. */
#include "autotune/data/npy.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

static Bytes sample(Arena *arena, Random *random)
{
    static const char *const headers[] = {
        "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }",
        "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4), }",
        "{\"shape\": (5L,), \"fortran_order\": False, \"descr\": \"|u1\"}",
        "{'descr': '<f4', 'fortran_order': True, 'shape': (), }",
    };
    enum { HEADER = 118, DATA = 48 };
    int version = 1 + random_below(random, 3), start = version == 1 ? 10 : 12;
    char *bytes = arena_allocate(arena, (size_t)start + HEADER + DATA);
    snprintf(bytes, (size_t)start, "\223NUMPY%c", version);
    bytes[8] = HEADER;
    snprintf(bytes + start, HEADER + 1, "%-*s\n", HEADER - 1,
             headers[random_below(random, COUNT_OF(headers))]);
    return (Bytes){bytes, (size_t)start + HEADER + DATA};
}

static bool read_array(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    NpyHeader header;
    if (!npy_read_header(path, &header, diagnostic))
        return false;
    FUZZ_REQUIRE(header.elements <= FUZZ_LARGEST_INPUT);
    FUZZ_REQUIRE(strchr(npy_shape_text(header.rank, header.shape).text, ')'));
    void *array = arena_allocate(arena, (size_t)header.elements * type_bytes(header.type));
    NpyHeader transposed = npy_transposed(&header);
    FUZZ_REQUIRE(npy_read_data(path, &header, array, diagnostic));
    FUZZ_REQUIRE(npy_read_data(path, &transposed, array, diagnostic));
    return true;
}

const FuzzSubject fuzz_npy = {
    "npy",
    "x.npy",
    1500,
    sample,
    "'descr' 'shape' 'fortran_order' True False ( ) , : ' \" <f8 >u8 |b1 <c16 [( L (0, "
    "(1,1,1,1,1,1,1,1,",
    read_array};
