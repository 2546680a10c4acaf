#include "core/print/dialect.h"

/* The templates are laid out as the code that they become. */
// clang-format off
static const Form shared_forms[FORM_COUNT] = {
    [FORM_MIN] = {"min_$S($0, $1)", "$F $T min_$S($T a, $T b) { return a < b ? a : b; }"},
    [FORM_MAX] = {"max_$S($0, $1)", "$F $T max_$S($T a, $T b) { return a > b ? a : b; }"},
    [FORM_ABS] = {"abs_$S($0)", "$F $T abs_$S($T a) { return a < 0 ? -a : a; }"},
    [FORM_FLOOR_DIVIDE] = {"floor_divide_$S($0, $1)",
        "$F $T floor_divide_$S($T a, $T b)\n"
        "{\n"
        "    return a / b - (a % b != 0 && (a < 0) != (b < 0));\n"
        "}"},
    [FORM_MODULO] = {"modulo_$S($0, $1)",
        "$F $T modulo_$S($T a, $T b)\n"
        "{\n"
        "    if (a >= 0 && a < b)\n"
        "        return a;\n"
        "    if (b > 0 && (a < 0 ? a >= -b : a - b < b))\n"
        "        return a < 0 ? a + b : a - b;\n"
        "    $T rest = a % b;\n"
        "    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;\n"
        "}"},
    [FORM_MATH] = {"$0($1)"},
    [FORM_WIDE_LOAD] = {"*($Aconst $T *)$0"},
    [FORM_WIDE_STORE] = {"*($A$T *)$0 = $1"},
};

#define C_EXTREME(name, order)                                                                     \
    {name "_$S($0, $1)",                                                                           \
     "$F $T " name "_$S($T a, $T b)\n"                                                             \
     "{\n"                                                                                         \
     "#ifdef __clang__\n"                                                                          \
     "    $M first = ($M)(a " order " b);\n"                                                       \
     "    return ($T)((($M)a & first) | (($M)b & ~first));\n"                                      \
     "#else\n"                                                                                     \
     "    for (int i = 0; i < $N; i++)\n"                                                          \
     "        a[i] = a[i] " order " b[i] ? a[i] : b[i];\n"                                         \
     "    return a;\n"                                                                             \
     "#endif\n"                                                                                    \
     "}"}

/* The test is inside the assembly: a compiler that saw the branch would move each value's
 * arithmetic down to its store, undoing the interleaving. */
#define STREAM(plain)                                                                              \
    {"stream_$P$S($0, $1)",                                                                        \
     "/* Past the caches, where the address is aligned. */\n"                                      \
     "$F void stream_$P$S($A$E *to, $T value)\n"                                                   \
     "{\n"                                                                                         \
     "#if defined __x86_64__ && (defined __AVX512VL__ || (defined __AVX__ && $B <= 32))\n"         \
     "    __asm__(\"test %3, %b1; jnz 1f; vmovntps %2, (%1); jmp 2f; 1: vmovups %2, (%1); 2:\"\n"  \
     "            : \"=m\"(*($A$E(*)[$N])to) : \"r\"(to), \"v\"(value), \"i\"($B - 1) : \"cc\");\n" \
     "#else\n"                                                                                     \
     "    " plain ";\n"                                                                            \
     "#endif\n"                                                                                    \
     "}"}

static const Form c_forms[FORM_COUNT] = {
    [FORM_VECTOR_TYPE] = {"$S", "typedef $E $S __attribute__((vector_size($B)));"},
    [FORM_CHECKED] = {"checked($0, $1, $2, &status)",
        "$F int64_t checked(int64_t subscript, int64_t extent, int number, int *status)\n"
        "{\n"
        "    if (subscript >= 0 && subscript < extent)\n"
        "        return subscript;\n"
        "    *status = *status ? *status : number;\n"
        "    return 0;\n"
        "}"},
    [FORM_LOAD] = {"load_$S($0)",
        "$F $T load_$S(const $E *from)\n"
        "{\n"
        "    $T value;\n"
        "    __builtin_memcpy(&value, from, sizeof value);\n"
        "    return value;\n"
        "}"},
    [FORM_STORE] = {"store_$S($0, $1)",
        "$F void store_$S($E *to, $T value) { __builtin_memcpy(to, &value, sizeof value); }"},
    [FORM_STREAM] = STREAM("__builtin_memcpy(to, &value, sizeof value)"),
    [FORM_PREFETCH] = {"__builtin_prefetch($0)"},
    [FORM_FENCE] = {"finish_streaming()",
        "$F void finish_streaming(void)\n"
        "{\n"
        "#ifdef __AVX__\n"
        "    __builtin_ia32_sfence();\n"
        "#endif\n"
        "}"},
    [FORM_LOAD_PART] = {"load_part_$S($0, $1)",
        "#pragma GCC diagnostic ignored \"-Warray-bounds\" /* the mask spares what lies beyond */\n"
        "/* The first `count` lanes, and zeros. */\n"
        "$F $T load_part_$S(const $E *from, int64_t count)\n"
        "{\n"
        "    $T value = {0};\n"
        "#if defined __AVX512BW__ && defined __AVX512VL__ && $B >= 16 && $B <= 64\n"
        "    uint64_t mask = count >= 64 ? ~0ULL : count > 0 ? (1ULL << count) - 1 : 0;\n"
        "    __asm__(\"vmovdqu$W %1, %0%{%2%}%{z%}\" : \"=v\"(value) : \"m\"(*(const $E(*)[$N])from), \"Yk\"(mask));\n"
        "#elif defined __AVX2__ && $W >= 32 && $B >= 16 && $B <= 32\n"
        "    $M mask = ($M){$R} < ($K)(count < $N ? count : $N);\n"
        "    __asm__(\"vmaskmovps %1, %2, %0\" : \"=x\"(value) : \"m\"(*(const $E(*)[$N])from), \"x\"(mask));\n"
        "#else\n"
        "    $E lanes[$N] = {0};\n"
        "    for (int piece = $N / 2, done = 0; piece && count > 0 && count < $N; piece /= 2)\n"
        "        if (count & piece) {\n"
        "            __builtin_memcpy(lanes + done, from + done, piece * sizeof *from);\n"
        "            done += piece;\n"
        "        }\n"
        "    __builtin_memcpy(&value, count < $N ? lanes : from, sizeof value);\n"
        "#endif\n"
        "    return value;\n"
        "}"},
    [FORM_STORE_PART] = {"store_part_$S($0, $1, $2)",
        "#pragma GCC diagnostic ignored \"-Warray-bounds\" /* the mask spares what lies beyond */\n"
        "$F void store_part_$S($E *to, $T value, int64_t count)\n"
        "{\n"
        "#if defined __AVX512BW__ && defined __AVX512VL__ && $B >= 16 && $B <= 64\n"
        "    uint64_t mask = count >= 64 ? ~0ULL : count > 0 ? (1ULL << count) - 1 : 0;\n"
        "    __asm__(\"vmovdqu$W %1, %0%{%2%}\" : \"+m\"(*($E(*)[$N])to) : \"v\"(value), \"Yk\"(mask));\n"
        "#else\n"
        "    if (count >= $N) {\n"
        "        __builtin_memcpy(to, &value, sizeof value);\n"
        "        return;\n"
        "    }\n"
        "    $E lanes[$N];\n"
        "    __builtin_memcpy(lanes, &value, sizeof value);\n"
        "    for (int piece = $N / 2, done = 0; piece; piece /= 2)\n"
        "        if (count & piece) {\n"
        "            __builtin_memcpy(to + done, lanes + done, piece * sizeof *to);\n"
        "            done += piece;\n"
        "        }\n"
        "#endif\n"
        "}"},
    [FORM_BROADCAST] = {"broadcast_$S($0)", "$F $T broadcast_$S($E x) { return ($T){$X}; }"},
    [FORM_VECTOR] = {"($T){$0}"},
    [FORM_LANE] = {"$0[$1]"},
    [FORM_SHUFFLE] = {"__builtin_shufflevector($0, $1, $2)"},
    [FORM_CONVERT] = {"__builtin_convertvector($0, $T)"},
    [FORM_SELECT] = {"select_$S($0, $1, $2)",
        "$F $T select_$S($M mask, $T a, $T b) { return ($T)((($M)a & mask) | (($M)b & ~mask)); }"},
    [FORM_VECTOR_MIN] = C_EXTREME("min", "<"),
    [FORM_VECTOR_MAX] = C_EXTREME("max", ">"),
    [FORM_INFINITY] = {"($T)INFINITY", "#include <math.h>"},
    [FORM_NAN] = {"($T)NAN", "#include <math.h>"},
    [FORM_MATH] = {"$0($1)", "#include <math.h>"},
    [FORM_ALLOCATE] = {"allocate_scratch($0, sizeof($T), $1)",
        "#include <stdlib.h>\n"
        "/* Not by aligned_alloc, which in glibc takes fresh pages for a program's first ten calls. */\n"
        "$F void *allocate_scratch(int64_t count, size_t size, int zeroed)\n"
        "{\n"
        "    size_t bytes = ((count > 0 ? (size_t)count : 1) * size + 63) / 64 * 64;\n"
        "    char *block = malloc(bytes + 64);\n"
        "    if (!block)\n"
        "        return NULL;\n"
        "    char *memory = block + (64 - (uintptr_t)block % 64);\n"
        "    memory[-1] = (char)(memory - block);\n"
        "    return __builtin_assume_aligned(zeroed ? __builtin_memset(memory, 0, bytes) : memory, 64);\n"
        "}\n"
        "\n"
        "$F void free_scratch(void *memory)\n"
        "{\n"
        "    if (memory)\n"
        "        free((char *)memory - ((char *)memory)[-1]);\n"
        "}"},
    [FORM_THREADS] = {"$0",
        "#ifdef _OPENMP\n"
        "#include <omp.h>\n"
        "$F int64_t thread_count(void) { return omp_get_max_threads(); }\n"
        "$F int64_t thread_number(void) { return omp_get_thread_num(); }\n"
        "#else\n"
        "$F int64_t thread_count(void) { return 1; }\n"
        "$F int64_t thread_number(void) { return 0; }\n"
        "#endif"},
};

#define OPENCL_SWAP_LOOP(combined)                                                                 \
     "    $U seen = 0, expected;\n"                                                                \
     "    do {\n"                                                                                  \
     "        expected = seen;\n"                                                                  \
     "        $T old = as_$T(expected);\n"                                                         \
     "        seen = $C((volatile $A$U *)to, expected, as_$U(" combined "));\n"                    \
     "    } while (seen != expected);\n"
#define OPENCL_ATOMIC(name, body)                                                                  \
    {"atomic_" name "_$P$S($0, $1)",                                                               \
     "$F void atomic_" name "_$P$S(volatile $A$T *to, $T value)\n{\n" body "}"}

static const Form opencl_forms[FORM_COUNT] = {
    [FORM_VECTOR_TYPE] = {"$E$N"},
    /* PoCL's own vload, vstore and convert go lane by lane, and take long to compile. */
    [FORM_LOAD] = {"load_$P$S($0)",
        "$F $T load_$P$S($Aconst $E *from)\n"
        "{\n"
        "#ifdef __clang__\n"
        "    typedef $T __attribute__((aligned(sizeof($E)), may_alias)) unaligned;\n"
        "    return *($Aconst unaligned *)from;\n"
        "#else\n"
        "    return vload$N(0, from);\n"
        "#endif\n"
        "}"},
    [FORM_STORE] = {"store_$P$S($0, $1)",
        "$F void store_$P$S($A$E *to, $T value)\n"
        "{\n"
        "#ifdef __clang__\n"
        "    typedef $T __attribute__((aligned(sizeof($E)), may_alias)) unaligned;\n"
        "    *($Aunaligned *)to = value;\n"
        "#else\n"
        "    vstore$N(value, 0, to);\n"
        "#endif\n"
        "}"},
    [FORM_STREAM] = STREAM("vstore$N(value, 0, to)"),
    [FORM_FENCE] = {"finish_streaming()",
        "$F void finish_streaming(void)\n"
        "{\n"
        "#if defined __clang__ && defined __x86_64__\n"
        "    __builtin_ia32_sfence();\n"
        "#endif\n"
        "}"},
    [FORM_PREFETCH] = {"prefetch_line((size_t)$0)",
        "$F void prefetch_line(size_t address)\n"
        "{\n"
        "#if defined __clang__ && !defined __SPIR__\n"
        "    __builtin_prefetch((const void *)address);\n"
        "#endif\n"
        "}"},
    [FORM_LOAD_PART] = {"load_part_$P$S($0, $1)",
        "$F $T load_part_$P$S($Aconst $E *from, long count)\n"
        "{\n"
        "    $E lanes[$N] = {0};\n"
        "    for (int i = 0; i < $N && i < count; i++)\n"
        "        lanes[i] = from[i];\n"
        "    return vload$N(0, lanes);\n"
        "}"},
    [FORM_STORE_PART] = {"store_part_$P$S($0, $1, $2)",
        "$F void store_part_$P$S($A$E *to, $T value, long count)\n"
        "{\n"
        "    $E lanes[$N];\n"
        "    vstore$N(value, 0, lanes);\n"
        "    for (int i = 0; i < $N && i < count; i++)\n"
        "        to[i] = lanes[i];\n"
        "}"},
    [FORM_BROADCAST] = {"($T)(($E)$0)"},
    [FORM_VECTOR] = {"($T)($0)"},
    [FORM_LANE] = {"$0.s$2"},
    [FORM_SHUFFLE] = {"SHUFFLE($0, $1, $U$N, $2)",
        "#ifdef __clang__\n"
        "#define SHUFFLE(a, b, mask, ...) __builtin_shufflevector(a, b, __VA_ARGS__)\n"
        "#else\n"
        "#define SHUFFLE(a, b, mask, ...) shuffle2(a, b, (mask)(__VA_ARGS__))\n"
        "#endif"},
    [FORM_CONVERT] = {"CONVERT($0, $T)",
        "#ifdef __clang__\n"
        "#define CONVERT(value, type) __builtin_convertvector(value, type)\n"
        "#else\n"
        "#define CONVERT(value, type) convert_##type(value)\n"
        "#endif"},
    [FORM_SELECT] = {"select($2, $1, $0)"},
    [FORM_VECTOR_MIN] = {"min_$S($0, $1)", "$F $T min_$S($T a, $T b) { return a < b ? a : b; }"},
    [FORM_VECTOR_MAX] = {"max_$S($0, $1)", "$F $T max_$S($T a, $T b) { return a > b ? a : b; }"},
    [FORM_ATOMIC_ADD] = OPENCL_ATOMIC("add", OPENCL_SWAP_LOOP("old + value")),
    /* OpenCL 1.2 cannot add reals atomically, but NVIDIA's hardware can, without waiting. */
    [FORM_GLOBAL_F32_ADD] = OPENCL_ATOMIC("add",
        "#ifdef __NV_CL_C_VERSION\n"
        "    __asm__ volatile(\"red.global.add.f32 [%0], %1;\" : : \"l\"(to), \"f\"(value) : \"memory\");\n"
        "#else\n"
        OPENCL_SWAP_LOOP("old + value")
        "#endif\n"),
    [FORM_ATOMIC_MIN] = OPENCL_ATOMIC("min", OPENCL_SWAP_LOOP("old < value ? old : value")),
    [FORM_ATOMIC_MAX] = OPENCL_ATOMIC("max", OPENCL_SWAP_LOOP("old > value ? old : value")),
    [FORM_NATIVE_ATOMIC_ADD] = {"atomic_add($0, $1)"},
    [FORM_INFINITY] = {"($T)INFINITY"},
    [FORM_NAN] = {"($T)NAN"},
};

#define CUDA_ATOMIC(name, combined)                                                                \
    {"atomic_" name "_$S($0, $1)",                                                                 \
     "$F void atomic_" name "_$S($T *to, $T value)\n"                                              \
     "{\n"                                                                                         \
     "    union { $U bits; $T value; } seen, expected, wanted;\n"                                  \
     "    seen.bits = *(volatile $U *)to;\n"                                                       \
     "    do {\n"                                                                                  \
     "        expected.bits = seen.bits;\n"                                                        \
     "        $T old = expected.value;\n"                                                          \
     "        wanted.value = " combined ";\n"                                                      \
     "        seen.bits = atomicCAS(($U *)to, expected.bits, wanted.bits);\n"                      \
     "    } while (seen.bits != expected.bits);\n"                                                 \
     "}"}

static const Form cuda_forms[FORM_COUNT] = {
    [FORM_VECTOR_TYPE] = {"$V$N"},
    [FORM_BROADCAST] = {"broadcast_$S($0)", "$F $T broadcast_$S($E x) { return make_$T($X); }"},
    [FORM_VECTOR] = {"make_$T($0)"},
    [FORM_LANE] = {"$0.$3"},
    [FORM_ATOMIC_ADD] = CUDA_ATOMIC("add", "old + value"),
    [FORM_ATOMIC_MIN] = CUDA_ATOMIC("min", "old < value ? old : value"),
    [FORM_ATOMIC_MAX] = CUDA_ATOMIC("max", "old > value ? old : value"),
    [FORM_NATIVE_ATOMIC_ADD] = {"atomicAdd($0, $1)"},
    [FORM_INFINITY] = {"($T)__int_as_float(0x7f800000)"},
    [FORM_NAN] = {"($T)__int_as_float(0x7fc00000)"},
};

static const Form hls_forms[FORM_COUNT] = {
    [FORM_VECTOR_TYPE] = {"hls::vector<$E, $N>", "#include <hls_vector.h>"},
    [FORM_INFINITY] = {"($T)INFINITY", "#include <math.h>"},
    [FORM_NAN] = {"($T)NAN", "#include <math.h>"},
    [FORM_MATH] = {"$0($1)", "#include <math.h>"},
};

/* A word may have more lanes than an OpenCL vector. */
static const Form altera_forms[FORM_COUNT] = {
    [FORM_VECTOR_TYPE] = {"$S", "typedef struct { $E lane[$N]; } $S;"},
    [FORM_INFINITY] = {"($T)INFINITY"},
    [FORM_NAN] = {"($T)NAN"},
};

#define C_TYPES {"uint8_t", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t",     \
                 "int64_t", "int64_t", "uint64_t", "float", "double"}
#define OPENCL_TYPES {"uchar", "char", "uchar", "short", "ushort", "int", "uint", "long", "long",  \
                      "ulong", "float", "double"}

static const Dialect single_work_item = {
    .types = OPENCL_TYPES,
    .long_suffix = "L", .float_math_suffix = "",
    .helper = "static inline", .restricted = "restrict",
    .fp64_prelude = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
    .entry = "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void",
    .spaces = {"", "", "", "__global "}, .table = "__constant",
    .forms = altera_forms,
};

static const Dialect dialects[] = {
    [LANGUAGE_HLS] = {
        .types = C_TYPES,
        .long_suffix = "LL", .float_math_suffix = "f",
        .helper = "static inline", .restricted = "",
        .prelude = "#include <stdint.h>",
        .entry = "extern \"C\" void",
        .spaces = {"", "", "", ""}, .table = "static const",
        .forms = hls_forms,
    },
    [LANGUAGE_C] = {
        .types = C_TYPES,
        .long_suffix = "LL", .float_math_suffix = "f",
        .helper = "static inline", .restricted = "restrict",
        .prelude = "#include <stdint.h>",
        .spaces = {"", "", "", ""}, .table = "static const", .aligned = "__attribute__((aligned(64)))",
        .forms = c_forms,
    },
    [LANGUAGE_OPENCL] = {
        .types = OPENCL_TYPES,
        .long_suffix = "L", .float_math_suffix = "",
        .helper = "static inline", .restricted = "restrict",
        .fp64_prelude = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
        .entry = "__kernel __attribute__((reqd_work_group_size($0, $1, $2))) void",
        .spaces = {"", "", "__local ", "__global "}, .table = "__constant", .local = "__local",
        .aligned = "__attribute__((aligned(16)))",
        .ids = {"get_group_id(0)", "get_group_id(1)", "get_group_id(2)",
                "get_local_id(0)", "get_local_id(1)", "get_local_id(2)"},
        .barriers = {"barrier(CLK_LOCAL_MEM_FENCE)",
                     "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
        .forms = opencl_forms,
    },
    [LANGUAGE_CUDA] = {
        .types = {"unsigned char", "signed char", "unsigned char", "short", "unsigned short", "int",
                  "unsigned", "long long", "long long", "unsigned long long", "float", "double"},
        .long_suffix = "LL", .float_math_suffix = "f",
        .helper = "static __device__ __forceinline__", .restricted = "__restrict__",
        .entry = "extern \"C\" __global__ void __launch_bounds__($3)",
        .spaces = {"", "", "", ""}, .table = "static const", .local = "__shared__",
        .aligned = "__attribute__((aligned(16)))",
        .ids = {"blockIdx.x", "blockIdx.y", "blockIdx.z", "threadIdx.x", "threadIdx.y", "threadIdx.z"},
        .barriers = {"__syncthreads()", "__syncthreads()"},
        .forms = cuda_forms,
    },
};
// clang-format on

const Dialect *dialect_of(Language language)
{
    return &dialects[language];
}

const Dialect *dialect_for(const Target *target)
{
    bool is_altera = target->family == FAMILY_FPGA && target->language == LANGUAGE_OPENCL;
    return is_altera ? &single_work_item : dialect_of(target->language);
}

const Form *dialect_form(const Dialect *dialect, FormName name)
{
    return dialect->forms[name].use ? &dialect->forms[name] : &shared_forms[name];
}
