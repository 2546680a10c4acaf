/* The entry points of whet-fuzz. $WHET_FUZZ names the subject. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const FuzzSubject *subject;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    const char *name = getenv("WHET_FUZZ");
    subject = name ? fuzz_subject_named(name) : NULL;
    if (subject)
        return 0;
    fputs("set WHET_FUZZ to one of:", stderr);
    for (int i = 0; fuzz_subject_at(i); i++)
        fprintf(stderr, " %s", fuzz_subject_at(i)->name);
    fputs("\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size <= FUZZ_LARGEST_INPUT)
        fuzz_run(subject, (Bytes){bytes, size});
    return 0;
}

/* It brings the samples and the words in, so that a run needs no corpus and no dictionary. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    Random random = {seed};
    if (random_below(&random, 16) == 0) {
        Arena arena = {0};
        Bytes sample = subject->sample(&arena, &random);
        size = sample.size < room ? sample.size : room;
        memcpy(bytes, sample.data, size);
        arena_release(&arena);
        return size;
    }
    return random_below(&random, 2) ? fuzz_mutate(subject, &random, (char *)bytes, size, room)
                                    : LLVMFuzzerMutate(bytes, size, room);
}
