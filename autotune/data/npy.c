#include "autotune/data/npy.h"

#include "backends/system/files.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAGIC_BYTES = 6, LIMIT_HEADER = 65535, DATA_ALIGNMENT = 64 };

static const char magic[] = "\223NUMPY";

static const struct {
    const char *code, *name;
} types[TYPE_COUNT] = {
    [TYPE_I8] = {"i1", "int8"},     [TYPE_U8] = {"u1", "uint8"},   [TYPE_I16] = {"i2", "int16"},
    [TYPE_U16] = {"u2", "uint16"},  [TYPE_I32] = {"i4", "int32"},  [TYPE_U32] = {"u4", "uint32"},
    [TYPE_I64] = {"i8", "int64"},   [TYPE_U64] = {"u8", "uint64"}, [TYPE_F32] = {"f4", "float32"},
    [TYPE_F64] = {"f8", "float64"},
};

const char *npy_type_name(Type type)
{
    return types[type].name;
}

ShapeText npy_shape_text(int rank, const int64_t *shape)
{
    ShapeText result = {"("};
    size_t used = 1;
    for (int i = 0; i < rank; i++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 i ? ", " : "", shape[i]);
    snprintf(result.text + used, sizeof result.text - used, "%s)", rank == 1 ? "," : "");
    return result;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

static bool is_quote(char character)
{
    return character == '\'' || character == '"';
}

/* The header is a Python dictionary. Returns where a key's value starts, or NULL. */
static const char *find_value(const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    if (!at || !is_quote(at[strlen(key)]))
        return NULL;
    at = skip_space(at + strlen(key) + 1);
    return *at == ':' ? skip_space(at + 1) : NULL;
}

static bool parse_type(const char *at, NpyHeader *header)
{
    if (!is_quote(*at++))
        return false;
    header->big_endian = *at == '>';
    if (*at && strchr("<>|=", *at))
        at++;
    for (header->type = 0; header->type < TYPE_COUNT; header->type++) {
        const char *code = types[header->type].code;
        if (code && !strncmp(at, code, 2) && is_quote(at[2]))
            return true;
    }
    return false;
}

/* Past LIMIT_RANK, dimensions are only counted. */
static bool parse_shape(const char *at, NpyHeader *header)
{
    if (*at != '(')
        return false;
    header->elements = 1;
    for (at = skip_space(at + 1); *at != ')'; header->rank++) {
        char *end;
        errno = 0;
        int64_t extent = strtoll(at, &end, 10);
        if (!isdigit((unsigned char)*at) || errno ||
            __builtin_mul_overflow(header->elements, extent, &header->elements))
            return false;
        if (header->rank < LIMIT_RANK)
            header->shape[header->rank] = extent;
        at = skip_space(end + (*end == 'L')); /* as Python 2 wrote long integers */
        if (*at == ',')
            at = skip_space(at + 1);
        else if (*at != ')')
            return false;
    }
    return true;
}

static bool parse_dictionary(const char *text, Position place, NpyHeader *header,
                             Diagnostic *diagnostic)
{
    const char *type = find_value(text, "descr"), *shape = find_value(text, "shape");
    const char *order = find_value(text, "fortran_order");
    header->fortran_order = order && !strncmp(order, "True", 4);
    if (!type || !shape || !order || !parse_shape(shape, header) ||
        (!header->fortran_order && strncmp(order, "False", 5) != 0))
        return diagnose(diagnostic, place, "its header is damaged; save it again with numpy.save");
    if (!parse_type(type, header)) {
        int length = (int)strcspn(type, ",}\n");
        return diagnose(diagnostic, place,
                        "its elements have the type %.*s, which no kernel takes; convert them with "
                        "astype to float32, float64 or an integer type",
                        length < 40 ? length : 40, type);
    }
    if (header->rank > LIMIT_RANK)
        return diagnose(diagnostic, place, "it has %d dimensions, and an array may have %d",
                        header->rank, LIMIT_RANK);
    return true;
}

static bool read_header(FILE *file, Position place, NpyHeader *header, Diagnostic *diagnostic)
{
    unsigned char start[MAGIC_BYTES + 2] = {0};
    size_t count = fread(start, 1, sizeof start, file);
    if (ferror(file))
        return diagnose(diagnostic, place, "cannot read it: %s", strerror(errno));
    if (count < sizeof start || memcmp(start, magic, MAGIC_BYTES) != 0)
        return diagnose(diagnostic, place, "it is %s, not an .npy file; write it with numpy.save",
                        !count                    ? "empty"
                        : !memcmp(start, "PK", 2) ? "a zip or .npz archive"
                                                  : "of some other format");
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return diagnose(diagnostic, place,
                        "it has .npy format version %d, and whet reads 1 to 3; save it in one of "
                        "those",
                        version);
    char text[LIMIT_HEADER + 1];
    uint32_t length = 0;
    if (!fread(&length, version == 1 ? 2 : 4, 1, file) || length > LIMIT_HEADER ||
        !fread(text, length, 1, file))
        return diagnose(diagnostic, place,
                        "its header is truncated or damaged; save it again with numpy.save");
    text[length] = '\0';
    header->start = ftell(file);
    if (!parse_dictionary(text, place, header, diagnostic))
        return false;

    struct stat facts = {0};
    fstat(fileno(file), &facts);
    int64_t present = (facts.st_size - header->start) / type_bytes(header->type);
    if (present < header->elements)
        return diagnose(diagnostic, place,
                        "it is truncated: the shape %s needs %" PRId64 " elements and it holds "
                        "%" PRId64 "; copy or save it again",
                        npy_shape_text(header->rank, header->shape).text, header->elements,
                        present);
    return true;
}

static FILE *open_file(const char *path, Diagnostic *diagnostic)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        diagnose(diagnostic, (Position){path, 0}, "cannot read it: %s", strerror(errno));
    return file;
}

bool npy_read_header(const char *path, NpyHeader *header, Diagnostic *diagnostic)
{
    *header = (NpyHeader){0};
    FILE *file = open_file(path, diagnostic);
    if (!file)
        return false;
    bool read = read_header(file, (Position){path, 0}, header, diagnostic);
    fclose(file);
    return read;
}

/* In the file the first index runs fastest, so `offset` follows it through the array. */
static bool read_transposed(FILE *file, const NpyHeader *header, char *array)
{
    int64_t index[LIMIT_RANK] = {0}, strides[LIMIT_RANK], offset = 0;
    int64_t stride = type_bytes(header->type);
    for (int i = header->rank - 1; i >= 0; i--) {
        strides[i] = stride;
        stride *= header->shape[i];
    }
    for (int64_t left = header->elements; left > 0; left--) {
        if (!fread_unlocked(array + offset, (size_t)type_bytes(header->type), 1, file))
            return false;
        for (int i = 0; i < header->rank; i++) {
            offset += strides[i];
            if (++index[i] < header->shape[i])
                break;
            offset -= index[i] * strides[i];
            index[i] = 0;
        }
    }
    return true;
}

static void swap_bytes(char *array, size_t count, size_t bytes)
{
    for (char *element = array; count--; element += bytes)
        for (size_t i = 0; i < bytes / 2; i++) {
            char kept = element[i];
            element[i] = element[bytes - 1 - i];
            element[bytes - 1 - i] = kept;
        }
}

NpyHeader npy_transposed(const NpyHeader *header)
{
    NpyHeader transposed = *header;
    transposed.fortran_order = !header->fortran_order;
    for (int i = 0; i < header->rank; i++)
        transposed.shape[i] = header->shape[header->rank - 1 - i];
    return transposed;
}

bool npy_read_data(const char *path, const NpyHeader *header, void *array, Diagnostic *diagnostic)
{
    size_t count = (size_t)header->elements, bytes = (size_t)type_bytes(header->type);
    if (!count)
        return true;
    FILE *file = open_file(path, diagnostic);
    if (!file)
        return false;
    bool read = fseek(file, header->start, SEEK_SET) == 0 &&
                (header->fortran_order ? read_transposed(file, header, array)
                                       : fread(array, bytes, count, file) == count);
    fclose(file);
    if (header->big_endian)
        swap_bytes(array, count, bytes);
    return read || diagnose(diagnostic, (Position){path, 0}, "cannot read all of its data");
}

static bool write_file(const char *path, Type type, int rank, const int64_t *shape,
                       bool fortran_order, const void *array, Diagnostic *diagnostic)
{
    enum { PREFIX_BYTES = MAGIC_BYTES + 4 };
    char header[512];
    size_t used = PREFIX_BYTES;
    used += (size_t)snprintf(header + used, sizeof header - used,
                             "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }",
                             type_bytes(type) > 1 ? '<' : '|', types[type].code,
                             fortran_order ? "True" : "False", npy_shape_text(rank, shape).text);
    while ((used + 1) % DATA_ALIGNMENT)
        header[used++] = ' ';
    header[used++] = '\n';
    uint16_t fields[] = {1, (uint16_t)(used - PREFIX_BYTES)}; /* version 1.0, and the length */
    memcpy(header, magic, MAGIC_BYTES);
    memcpy(header + MAGIC_BYTES, fields, sizeof fields);

    size_t bytes = (size_t)type_bytes(type);
    for (int i = 0; i < rank; i++)
        bytes *= (size_t)shape[i];
    return file_write(path, (Bytes[]){{header, used}, {array, bytes}}, 2, diagnostic);
}

bool npy_write(const char *path, Type type, int rank, const int64_t *shape, const void *array,
               Diagnostic *diagnostic)
{
    return write_file(path, type, rank, shape, false, array, diagnostic);
}

bool npy_write_columns(const char *path, Type type, int rank, const int64_t *shape,
                       const void *array, Diagnostic *diagnostic)
{
    return write_file(path, type, rank, shape, rank > 1, array, diagnostic);
}
