/* What the seeded run and libFuzzer share: the things to fuzz, and how their inputs are damaged.
 * docs/limits.md says how to run both. */
#ifndef WHET_TESTS_FUZZ_H
#define WHET_TESTS_FUZZ_H

#include "autotune/space/random.h"
#include "backends/system/files.h"

enum { FUZZ_LARGEST_INPUT = 8192 };

typedef struct {
    const char *name;
    const char *file; /* what a user would call the input */
    int runs;         /* in the quick seeded run */

    /* A sound input; there may be several. */
    Bytes (*sample)(Arena *arena, Random *random);
    const char *words; /* of the format, with spaces between; NULL for a binary one */

    /* Reads the file, and uses what it got. False, with the diagnostic set, if it is refused. */
    bool (*read)(Arena *arena, const char *path, Diagnostic *diagnostic);

    /* Makes the file of an input, which is otherwise the file itself. */
    Bytes (*expand)(Arena *arena, Bytes input);

    bool takes_any_text; /* so few inputs are refused */
} FuzzSubject;

extern const FuzzSubject fuzz_npy, fuzz_csv, fuzz_t4, fuzz_t1, fuzz_expression, fuzz_xclbin,
    fuzz_synthesis, fuzz_aoc, fuzz_checkpoint, fuzz_board, fuzz_source, fuzz_bindings,
    fuzz_includes, fuzz_fortran, fuzz_marks;

/* NULL past the last, or for an unknown name. */
const FuzzSubject *fuzz_subject_at(int index);
const FuzzSubject *fuzz_subject_named(const char *name);

/* Where the latest input lies, as a file. */
const char *fuzz_path(const FuzzSubject *subject);

/* Whether the input was accepted. Aborts if it is refused with no message that names the file. */
bool fuzz_run(const FuzzSubject *subject, Bytes input);

/* Damages `size` bytes in place, and returns their new number, which is at most `room`. */
size_t fuzz_mutate(const FuzzSubject *subject, Random *random, char *bytes, size_t size,
                   size_t room);

Bytes fuzz_text(const char *text);

/* Takes a kernel file as far as source text, for the target that its first line names. */
bool fuzz_read_kernel(Arena *arena, const char *path, Diagnostic *diagnostic);

/* For what must hold whatever the input. */
#define FUZZ_REQUIRE(condition) fuzz_require(condition, #condition, __FILE__, __LINE__)
void fuzz_require(bool holds, const char *condition, const char *file, int line);

#endif
