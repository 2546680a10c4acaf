#include "tests/fuzz/fuzz.h"

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const FuzzSubject *const subjects[] = {
    &fuzz_npy,    &fuzz_csv,       &fuzz_t4,       &fuzz_t1,         &fuzz_expression,
    &fuzz_xclbin, &fuzz_synthesis, &fuzz_aoc,      &fuzz_checkpoint, &fuzz_board,
    &fuzz_source, &fuzz_bindings,  &fuzz_includes, &fuzz_fortran,    &fuzz_marks,
};

const FuzzSubject *fuzz_subject_at(int index)
{
    return index < COUNT_OF(subjects) ? subjects[index] : NULL;
}

const FuzzSubject *fuzz_subject_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(subjects); i++)
        if (strcmp(subjects[i]->name, name) == 0)
            return subjects[i];
    return NULL;
}

const char *fuzz_path(const FuzzSubject *subject)
{
    static const FuzzSubject *latest;
    static const char *path;
    if (latest != subject)
        path = scratch_path(subject->file);
    latest = subject;
    return path;
}

Bytes fuzz_text(const char *text)
{
    return (Bytes){text, strlen(text)};
}

void fuzz_require(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

bool fuzz_run(const FuzzSubject *subject, Bytes input)
{
    Arena arena = {0};
    Diagnostic diagnostic = {0};
    const char *path = fuzz_path(subject);
    Bytes contents = subject->expand ? subject->expand(&arena, input) : input;
    /* Some file systems write to the disk at once when a file is replaced. */
    remove(path);
    FUZZ_REQUIRE(file_write(path, &contents, 1, &diagnostic));
    bool accepted = subject->read(&arena, path, &diagnostic);
    arena_release(&arena);
    bool is_explained = diagnostic.failed && strstr(diagnostic.text, subject->file);
    if (accepted ? diagnostic.failed : !is_explained) {
        fprintf(stderr, "%s with the message '%s'\n", accepted ? "accepted" : "refused",
                diagnostic.text);
        abort();
    }
    return accepted;
}
