/* Small functions for what Fortran has no intrinsic for. An unsigned integer is held as the signed
 * one of the same bits. */
#include "core/print/fortran/writer.h"
#include "core/schedule/edit.h"

#include <string.h>

/* In a text, $N is the function's name, $T the type and $K its kind. */
#define BINARY(body)                                                                               \
    "  elemental $T function $N(a, b) result(c)\n"                                                 \
    "    $T, intent(in) :: a, b\n" body "  end function $N\n"
#define UNARY(result, argument, body)                                                              \
    "  elemental " result " function $N(a) result(c)\n"                                            \
    "    " argument ", intent(in) :: a\n" body "  end function $N\n"

static const struct {
    const char *stem, *text;
} helpers[] = {
    [HELPER_FLOOR_DIVIDE] = {"floor_divide",
                             BINARY("    c = a / b\n"
                                    "    if (c * b /= a .and. (a < 0 .neqv. b < 0)) c = c - 1\n")},
    [HELPER_UNSIGNED_MIN] = {"min", BINARY("    c = merge(a, b, blt(a, b))\n")},
    [HELPER_UNSIGNED_MAX] = {"max", BINARY("    c = merge(b, a, blt(a, b))\n")},
    [HELPER_UNSIGNED_DIVIDE] = {"divide", BINARY("    c = 0\n"
                                                 "    if (b > 0) c = shiftl(shiftr(a, 1) / b, 1)\n"
                                                 "    if (ble(b, a - c * b)) c = c + 1\n")},
    [HELPER_UNSIGNED_MODULO] = {"modulo",
                                BINARY("    c = a\n"
                                       "    if (b > 0) c = a - shiftl(shiftr(a, 1) / b, 1) * b\n"
                                       "    if (ble(b, c)) c = c - b\n")},
    [HELPER_FROM_UNSIGNED] =
        {"u64_to", UNARY("$T", "integer(i64)",
                         "    c = real(a, $K)\n"
                         "    if (a < 0) c = 2 * real(ior(shiftr(a, 1), iand(a, 1_i64)), $K)\n")},
    [HELPER_TO_UNSIGNED] = {"u64_of",
                            UNARY("integer(i64)", "$T",
                                  "    c = int(merge(a, a - 2.0_$K**64, a < 2.0_$K**63), i64)\n")},
    [HELPER_FLOOR] = {"floor",
                      UNARY("$T", "$T", "    c = merge(aint(a) - 1, aint(a), aint(a) > a)\n")},
    [HELPER_CEILING] = {"ceiling",
                        UNARY("$T", "$T", "    c = merge(aint(a) + 1, aint(a), aint(a) < a)\n")},
    [HELPER_LOG2] = {"log2",
                     UNARY("$T", "$T",
                           "    c = log(a) / log(2.0_$K)\n"
                           "    ! Exact at the powers of two.\n"
                           "    if (a > 0 .and. fraction(a) <= 0.5_$K) c = exponent(a) - 1\n")},
    [HELPER_ALIGN] =
        {"aligned",
         "  ! The first element that starts a cache line.\n"
         "  integer(i64) function $N(array, bytes) result(first)\n"
         "    $T, intent(in), target :: array(0:*)\n"
         "    integer, intent(in) :: bytes\n"
         "    first = modulo(-transfer(c_loc(array(0)), 0_c_intptr_t), 64_c_intptr_t) / bytes\n"
         "  end function $N\n"},
};

const char *fortran_kind(Type type)
{
    static const char *const kinds[TYPE_COUNT] = {
        [TYPE_I8] = "i8",   [TYPE_U8] = "i8",   [TYPE_I16] = "i16", [TYPE_U16] = "i16",
        [TYPE_I32] = "i32", [TYPE_U32] = "i32", [TYPE_I64] = "i64", [TYPE_INDEX] = "i64",
        [TYPE_U64] = "i64", [TYPE_F32] = "f32", [TYPE_F64] = "f64"};
    return kinds[type];
}

const char *writer_helper(Writer *writer, Helper helper, Type type)
{
    type = type == TYPE_INDEX ? TYPE_I64 : type;
    const char *name = WRITER_FORMAT(writer, "whet_%s_%s", helpers[helper].stem, type_name(type));
    Text text = {.arena = &writer->unit->arena};
    const char *rest = helpers[helper].text;
    for (const char *mark; (mark = strchr(rest, '$')); rest = mark + 2)
        text_append(&text, "%.*s%s", (int)(mark - rest), rest,
                    mark[1] == 'N'   ? name
                    : mark[1] == 'T' ? writer_type(type)
                                     : fortran_kind(type));
    text_append(&text, "%s", rest);
    if (writer->helpers && !name_list_has(*writer->helpers, text_string(&text)))
        UNIT_PUSH(writer->unit, *writer->helpers, text_string(&text));
    return name;
}
