/* Random programs of integers, whose results are exact, must import and match their originals.
 * WHET_PROPERTY_SEED chooses others. */
#include "autotune/space/random.h"
#include "backends/system/process.h"
#include "core/base/text.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATIENCE = 300 }; /* seconds */

typedef struct {
    Random random;
    Text text;
    int counters; /* the loops around the place, whose counters are k0, k1 and so on */
} Author;

/* Where the items of a group keep together, they may meet at a barrier but not part ways. */
typedef struct {
    int depth;
    bool keeps_together, is_in_loop;
} Place;

static int pick(Author *author, int count)
{
    return random_below(&author->random, count);
}

#define ONE_OF(author, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[pick(author, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void write_value(Author *author, int depth);
static void write_block(Author *author, Place place);

/* In a pattern, E is a value, V a variable, N a small number and K the innermost counter. */
static void write_pattern(Author *author, const char *pattern, int depth)
{
    for (; *pattern; pattern++) {
        if (*pattern == 'E')
            write_value(author, depth - 1);
        else if (*pattern == 'V')
            text_append(&author->text, "%s", ONE_OF(author, "a", "b", "c"));
        else if (*pattern == 'N')
            text_append(&author->text, "%d", 1 + pick(author, 6));
        else if (*pattern == 'K' && author->counters)
            text_append(&author->text, "k%d", author->counters - 1);
        else
            text_append(&author->text, "%c", *pattern == 'K' ? 'i' : *pattern);
    }
}

/* Signed values stay far from overflow, which C leaves undefined. */
static void write_value(Author *author, int depth)
{
    const char *pattern =
        depth <= 0
            ? ONE_OF(author, "V", "V", "N", "i", "K", "K", "n", "shift", "small", "(i - N)",
                     "(K - N)", "in[i * 8 + N]", "own[K & 3]", "(int)(u % 97)")
            : ONE_OF(author, "(E + E)", "(E - E)", "(E * N)", "(E / N)", "(E % N)", "(E % -N)",
                     "(E / ((E & 3) + 1))", "(E >> N)", "(E & 7)", "(E | E)", "(E ^ E)", "(-E)",
                     "(~E)", "(!E)", "(E < E)", "(E >= E)", "(E == E)", "(E && E)", "(E || E)",
                     "(E ? E : E)", "(E > N ? E : E)", "(V < K ? V : K)", "(signed char)E",
                     "(unsigned char)E", "((unsigned)E < (unsigned)E)",
                     "(int)((unsigned)E / Nu % 999u)", "(int)((unsigned long)E % Nu)",
                     "(int)((unsigned)E * 2654435761u >> 24)", "(int)((unsigned)E * 40503u % 13u)",
                     "(int)((long)E * E % 1000)", "limited(E, E)", "table[E & 3]",
                     "(int)(E * 0.5f)", "E", "E");
    write_pattern(author, pattern, depth);
}

static void write_loop(Author *author, Place place)
{
    author->counters++;
    const char *header =
        place.keeps_together
            ? ONE_OF(author, "for (K = 0; K < N; K++)", "for (K = 4; K > 0; K >>= 1)",
                     "for (K = shift + 2; K >= 0; K -= 2)")
            : ONE_OF(author, "for (K = 0; K < N; K++)", "for (K = i % 3; K <= N; K += N)",
                     "for (K = N; K > (i & 1); --K)", "for (K = 0; K < N && V != N; K++)",
                     "for (K = -2; K != N; K++)", "K = i & 3; while (K-- > 0)",
                     "for (K = 1; K < (in[i * 8] & 15); K *= 2)",
                     "for (K = 0; K + 1 < N; K++, b += 2)");
    write_pattern(author, header, 0);
    place.is_in_loop = true;
    write_block(author, place);
    author->counters--;
}

static void write_meeting(Author *author, Place place)
{
    if (place.is_in_loop && !pick(author, 3))
        write_pattern(author, ONE_OF(author, "if (K == N) break;\n", "if (K == N) continue;\n"), 0);
    write_pattern(author, "shared[get_local_id(0)] = E % 500; meet; ", 2);
}

static void write_statement(Author *author, Place place)
{
    int choice = pick(author, place.depth ? 10 : 5);
    Place inner = {place.depth - 1, place.keeps_together && pick(author, 2), place.is_in_loop};
    inner.is_in_loop &= inner.keeps_together == place.keeps_together;
    if (choice == 0 && place.keeps_together) {
        write_meeting(author, place);
    } else if (choice == 0 && place.is_in_loop) {
        write_pattern(author, ONE_OF(author, "if (E) break;\n", "if (E > 3) continue;\n"), 2);
    } else if (choice < 5) {
        write_pattern(author,
                      ONE_OF(author, "V = E % 1000;\n", "V = E % 1000;\n", "V += N;\n", "V--;\n",
                             "own[E & 3] = E % 1000;\n", "u = u * 31u + E;\n", "small += E;\n",
                             "out[i * 8 + N] += E % 1000;\n", "exchange(&a, &V);\n", "V = K;\n"),
                      3);
    } else if (choice < 7) {
        write_pattern(author, inner.keeps_together ? "if (shift < N - 2)" : "if (E)", 3);
        write_block(author, inner);
        if (choice == 6) {
            text_append(&author->text, "else");
            write_block(author, inner);
        }
    } else if (choice < 9) {
        write_loop(author, inner);
    } else {
        write_pattern(
            author, "switch (E & 3) { case 0: V += N; case 2: V = E % 99; break; default: V--; }\n",
            2);
    }
}

static void write_block(Author *author, Place place)
{
    text_append(&author->text, " {\n");
    for (int count = place.depth == 3 ? 8 : 1 + pick(author, 3); count; count--)
        write_statement(author, place);
    text_append(&author->text, "}\n");
}

static const char *write_program(Arena *arena, uint64_t seed, bool is_opencl)
{
    Author author = {{seed}, {.arena = arena}};
    text_append(
        &author.text,
        "#define meet barrier(CLK_LOCAL_MEM_FENCE); c = shared[(get_local_id(0) + 3) %% 8]; "
        "barrier(CLK_LOCAL_MEM_FENCE)\n"
        "%s int table[4] = {7, -2, 0, 11};\n"
        "static int limited(int x, int y) { if (x > y) return y; x /= 2; return x; }\n"
        "static void exchange(int *x, int *y) { int z = *x; *x = *y; *y = z; }\n%s",
        is_opencl ? "__constant" : "static const",
        is_opencl ? "__kernel void random(__global const int *in, __global int *out, int n, "
                    "int shift) {\n__local int shared[8];\nint i = get_global_id(0);\n{\n"
                  : "void random(const int *in, int *out, int n, int shift) {\n"
                    "for (int i = 0; i < n; i++) {\n");
    text_append(&author.text,
                "int a = i, b = in[i * 8] %% 1000, c = 3, own[4] = {1, 2}, k0, k1, k2;\n"
                "unsigned u = i; signed char small = 100;\n");
    write_block(&author, (Place){3, is_opencl});
    text_append(&author.text, "out[i * 8] = a + 3 * b + 5 * c + small + own[0] - own[1] + own[2];\n"
                              "out[i * 8 + 7] = u %% 100000;\n}\n}\n");
    return text_string(&author.text);
}

static void import_programs(bool is_opencl, int count)
{
    const char *chosen = getenv("WHET_PROPERTY_SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 1;

    for (uint64_t seed = first; seed < first + (uint64_t)count; seed++) {
        Arena arena = {0};
        const char *program = write_program(&arena, seed, is_opencl);
        const char *source = scratch_write(is_opencl ? "random.cl" : "random.c", program);
        const char *words[] = {(TEST_BUILD_DIR "/whet"),
                               "import",
                               source,
                               "--out",
                               scratch_path("random.lua"),
                               "--entry=random",
                               "--size=n=40",
                               "--scalar=shift=2",
                               "--shape=in=n,8",
                               "--shape=out=n,8",
                               is_opencl ? "--global=n" : NULL,
                               "--local=8",
                               NULL};
        Process process = {0};
        Diagnostic diagnostic = {0};
        assert_true(process_start(&process, &(Command){.arguments = words}, &diagnostic));
        if (!process_finish(&process, PATIENCE)) {
            fputs(program, stderr);
            fail_msg("WHET_PROPERTY_SEED=%" PRIu64 ": %s", seed, process.text);
        }
        assert_contains(process.text, "matches the original");
        arena_release(&arena);
    }
}

static void nests_of_c_match(void **state)
{
    (void)state;
    import_programs(false, support_full() ? 100 : 6);
}

static void kernels_with_barriers_match(void **state)
{
    (void)state;
    import_programs(true, support_full() ? 30 : 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nests_of_c_match),
        cmocka_unit_test(kernels_with_barriers_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
