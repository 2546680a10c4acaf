/* Checkpoints. Almost any damage breaks the table's sum, so that is mended to reach further. */
#include "runtime/checkpoint/file.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <string.h>

enum { COUNT_AT = 12, TABLE_AT = 24 };

static Bytes sample(Arena *arena, Random *random)
{
    (void)random;
    Bytes file;
    FUZZ_REQUIRE(file_read(arena, TEST_SOURCE_DIR "/tests/cluster/format-1.checkpoint", &file,
                           &(Diagnostic){0}));
    return file;
}

static void mend_table(Arena *arena, const char *path)
{
    Bytes contents;
    uint32_t count = 0;
    FUZZ_REQUIRE(file_read(arena, path, &contents, &(Diagnostic){0}));
    if (contents.size < TABLE_AT)
        return;
    memcpy(&count, (const char *)contents.data + COUNT_AT, sizeof count);
    if (count * sizeof(SavedArray) > contents.size - TABLE_AT)
        return;
    CheckpointFile file = {path, open(path, O_WRONLY | O_CLOEXEC)};
    FUZZ_REQUIRE(checkpoint_file_plan(&file, (int)count, &(Failure){0}));
    memcpy(file.arrays, (const char *)contents.data + TABLE_AT, count * sizeof(SavedArray));
    FUZZ_REQUIRE(checkpoint_file_write_table(&file, &(Failure){0}));
    checkpoint_file_close(&file);
}

static void read_array(Arena *arena, const CheckpointFile *file, int array)
{
    size_t bytes = (size_t)(file->offsets[array + 1] - file->offsets[array]);
    FUZZ_REQUIRE(bytes <= FUZZ_LARGEST_INPUT);
    uint64_t sum;
    FUZZ_REQUIRE(checkpoint_file_sum(file, array, 0, 1, &sum, &(Failure){0}));
    checkpoint_file_compare(file, array, sum, &(Failure){0});
    SavedPart part = {array, saved_frame(&file->arrays[array]), arena_allocate(arena, bytes)};
    box_strides(&part.box, part.strides);
    FUZZ_REQUIRE(checkpoint_file_read(file, &part, &(Failure){0}));
}

static bool read_checkpoint(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    Failure failure = {0};
    CheckpointFile file = {.descriptor = -1};
    checkpoint_file_open(&file, path, &failure);
    checkpoint_file_close(&file);
    mend_table(arena, path);
    bool opened = checkpoint_file_open(&file, path, &failure);
    for (int i = 0; opened && i < file.count; i++)
        read_array(arena, &file, i);
    checkpoint_file_close(&file);
    return opened || diagnose(diagnostic, NO_POSITION, "%s", failure.diagnostic.text);
}

const FuzzSubject fuzz_checkpoint = {"checkpoint", "run.checkpoint", 1000, sample,
                                     NULL,         read_checkpoint};
