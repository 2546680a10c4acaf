#include "backends/cuda/foreign.h"

#include "core/base/text.h"

#include <string.h>

static const char integers[] =
    "#pragma once\n"
    "typedef signed char int8_t;\ntypedef unsigned char uint8_t;\n"
    "typedef short int16_t;\ntypedef unsigned short uint16_t;\n"
    "typedef int int32_t;\ntypedef unsigned uint32_t;\n"
    "typedef long int64_t;\ntypedef unsigned long uint64_t;\n"
    "typedef long intptr_t;\ntypedef unsigned long uintptr_t;\n"
    "#define INT32_MAX 2147483647\n#define INT32_MIN (-INT32_MAX - 1)\n"
    "#define UINT32_MAX 4294967295U\n#define INT64_MAX 9223372036854775807L\n"
    "#define INT64_MIN (-INT64_MAX - 1)\n#define UINT64_MAX 18446744073709551615UL\n";

static const char aliases[] = "typedef unsigned uint;\ntypedef unsigned short ushort;\n";

static const char limits[] = "#define INT_MAX 2147483647\n#define INT_MIN (-INT_MAX - 1)\n"
                             "#define UINT_MAX 4294967295U\n#define CHAR_BIT 8\n";

static const char reals[] =
    "#define FLT_MAX 0x1.fffffep127f\n#define FLT_MIN 0x1p-126f\n#define FLT_EPSILON 0x1p-23f\n"
    "#define DBL_MAX 0x1.fffffffffffffp1023\n#define DBL_MIN 0x1p-1022\n"
    "#define DBL_EPSILON 0x1p-52\n";

static const char mathematics[] = "#define M_PI 3.14159265358979323846\n"
                                  "#define INFINITY __int_as_float(0x7f800000)\n"
                                  "#define NAN __int_as_float(0x7fffffff)\n";

Headers foreign_headers(Arena *arena)
{
    static const char *const standard[][2] = {
        {"assert", ""},      {"stddef", ""},        {"stdio", ""},
        {"stdlib", aliases}, {"string", ""},        {"float", reals},
        {"limits", limits},  {"math", mathematics}, {"stdint", integers},
    };
    static const char *const runtime[] = {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h",
                                          "device_launch_parameters.h"};
    Headers headers = {0};
    for (int i = 0; i < COUNT_OF(standard); i++) {
        const char *name = arena_format(arena, "%s.h", standard[i][0]);
        LIST_PUSH(arena, headers.names, name);
        LIST_PUSH(arena, headers.texts, standard[i][1]);
        LIST_PUSH(arena, headers.names, arena_format(arena, "c%s", standard[i][0]));
        LIST_PUSH(arena, headers.texts, arena_format(arena, "#include <%s>\n", name));
    }
    for (int i = 0; i < COUNT_OF(runtime); i++) {
        LIST_PUSH(arena, headers.names, runtime[i]);
        LIST_PUSH(arena, headers.texts, aliases);
    }
    return headers;
}

static bool is_for_nvrtc(Headers headers, const char *name)
{
    static const char *const toolkit[] = {
        "cuda", "cooperative_groups", "mma.h", "math_constants.h", "cuComplex.h", "vector_types.h"};
    bool found = false;
    for (int i = 0; i < headers.names.count; i++)
        found |= strcmp(name, headers.names.items[i]) == 0;
    for (int i = 0; i < COUNT_OF(toolkit); i++)
        found |= strncmp(name, toolkit[i], strlen(toolkit[i])) == 0;
    return found;
}

bool foreign_needs_nvcc(Arena *arena, const char *text)
{
    Headers headers = foreign_headers(arena);
    bool needs = strstr(text, "<<<") || strstr(text, "cudaMalloc") || strstr(text, "int main(");
    for (const char *at = text; !needs && (at = strstr(at, "#include")); at++) {
        const char *name = at + 8 + strspn(at + 8, " \t");
        needs = *name == '<' &&
                !is_for_nvrtc(headers,
                              arena_format(arena, "%.*s", (int)strcspn(name + 1, ">\n"), name + 1));
    }
    return needs;
}

/* A parameter's kind is its size, negated for a real number, or 0 for a pointer. */
static const char kinds[] =
    "\n#line 1 \"args\"\n"
    "template <class whet_t> struct whet_kind { enum { whet_is = sizeof(whet_t) }; };\n"
    "template <class whet_t> struct whet_kind<whet_t *> { enum { whet_is = 0 }; };\n"
    "template <class whet_t> struct whet_kind<whet_t *__restrict__> { enum { whet_is = 0 }; };\n"
    "template <> struct whet_kind<float> { enum { whet_is = -4 }; };\n"
    "template <> struct whet_kind<double> { enum { whet_is = -8 }; };\n"
    "template <class whet_t> struct whet_entry;\n"
    "template <class... whet_t> struct whet_entry<void (*)(whet_t...)> {\n"
    "    enum { whet_count = sizeof...(whet_t) };\n"
    "    static constexpr int whet_kinds[200] = {whet_kind<whet_t>::whet_is...};\n"
    "};\n";

const char *foreign_assertions(Arena *arena, const Code *code)
{
    Text text = {.arena = arena};
    text_append(&text, "%stypedef whet_entry<decltype(&%s)> whet_called;\n", kinds, code->entry);
    text_append(&text,
                "static_assert(whet_called::whet_count == %d, \"the entry does not have the %d "
                "parameters that it would be given; list its own in `args`\");\n",
                code->bindings.count, code->bindings.count);
    for (int i = 0; i < code->bindings.count; i++) {
        Type type = (Type)code->bindings.items[i].type;
        int kind = type == PARAMETER_ARRAY ? 0 : type_bytes(type) * (type_is_real(type) ? -1 : 1);
        text_append(&text, "static_assert(whet_called::whet_kinds[%d] == %d, \"%s\");\n", i, kind,
                    code_describe_misfit(arena, code, i));
    }
    return text_string(&text);
}
