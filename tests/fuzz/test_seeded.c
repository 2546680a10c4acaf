/* Damaged inputs for every subject. WHET_FUZZ names a single one, WHET_FUZZ_SEED is the first seed
 * and WHET_FUZZ_COUNT the number of inputs. An input that fails is kept in the build folder. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_AN_INPUT = 120 };

/* Shared with the process that reads the inputs, so that it outlives a crash. */
typedef struct {
    int64_t seed, end;
    int accepted, refused;
} Tally;

static int64_t setting(const char *name, int64_t otherwise)
{
    return getenv(name) ? strtoll(getenv(name), NULL, 10) : otherwise;
}

_Noreturn static void read_inputs(const FuzzSubject *subject, Tally *tally)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL}; /* which cmocka has taken */
    for (int i = 0; i < COUNT_OF(faults); i++)
        signal(faults[i], SIG_DFL);
    for (; tally->seed < tally->end; tally->seed++) {
        Arena arena = {0};
        Random random = {(uint64_t)tally->seed};
        char bytes[FUZZ_LARGEST_INPUT];
        Bytes sample = subject->sample(&arena, &random);
        memcpy(bytes, sample.data, sample.size);
        size_t size = fuzz_mutate(subject, &random, bytes, sample.size, sizeof bytes);
        arena_release(&arena);
        alarm(SECONDS_FOR_AN_INPUT);
        ++*(fuzz_run(subject, (Bytes){bytes, size}) ? &tally->accepted : &tally->refused);
    }
    exit(0);
}

static void keep_input(const FuzzSubject *subject, int64_t seed)
{
    Arena arena = {0};
    Bytes input;
    const char *path = arena_format(&arena, TEST_BUILD_DIR "/%" PRId64 "-%s", seed, subject->file);
    if (file_read(&arena, fuzz_path(subject), &input, &(Diagnostic){0}))
        file_write(path, &input, 1, &(Diagnostic){0});
    fprintf(stderr, "FAILURE: WHET_FUZZ=%s WHET_FUZZ_SEED=%" PRId64 " WHET_FUZZ_COUNT=1, in %s\n",
            subject->name, seed, path);
    arena_release(&arena);
}

static void survives(void **state)
{
    const FuzzSubject *subject = *state;
    int64_t count = setting("WHET_FUZZ_COUNT", subject->runs * (support_full() ? 30 : 1));
    Tally *tally =
        mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(tally != MAP_FAILED);
    tally->seed = setting("WHET_FUZZ_SEED", 0);
    tally->end = tally->seed + count;
    fuzz_path(subject); /* so that the scratch folder is this process's */
    int failures = 0;
    for (; tally->seed < tally->end; tally->seed++) {
        fflush(NULL);
        pid_t child = fork();
        if (child == 0)
            read_inputs(subject, tally);
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        if (status != 0)
            keep_input(subject, tally->seed);
        failures += status != 0;
    }
    print_message("%d accepted, %d refused\n", tally->accepted, tally->refused);
    assert_int_equal(failures, 0);
    /* Otherwise the inputs would not reach far into the reader. */
    assert_true(
        count < subject->runs ||
        (tally->accepted > count / 50 && (subject->takes_any_text || tally->refused > count / 50)));
    munmap(tally, sizeof *tally);
}

int main(void)
{
    struct CMUnitTest tests[32];
    size_t count = 0;
    const char *only = getenv("WHET_FUZZ");
    const FuzzSubject *subject;
    for (int i = 0; (subject = fuzz_subject_at(i)); i++)
        if (!only || subject == fuzz_subject_named(only))
            tests[count++] =
                (struct CMUnitTest){subject->name, survives, .initial_state = (void *)subject};
    return count ? _cmocka_run_group_tests("fuzz", tests, count, NULL, NULL) : 2;
}
