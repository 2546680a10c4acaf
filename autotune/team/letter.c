#include "autotune/team/letter.h"

#include <assert.h>
#include <string.h>

Letter letter_start(LetterKind kind)
{
    Letter letter = {.kind = kind};
    LETTER_PASS(&letter, kind);
    return letter;
}

Letter letter_from_bytes(int rank, Bytes bytes)
{
    Letter letter = {.rank = rank, .reading = true, .size = bytes.size};
    letter.bytes = arena_copy(&letter.arena, bytes.data, bytes.size);
    LETTER_PASS(&letter, letter.kind);
    return letter;
}

void letter_release(Letter *letter)
{
    arena_release(&letter->arena);
    *letter = (Letter){0};
}

void letter_pass(Letter *letter, void *object, size_t size)
{
    if (size == 0)
        return;
    if (letter->reading) {
        assert(size <= letter->size - letter->position);
        memcpy(object, letter->bytes + letter->position, size);
        letter->position += size;
        return;
    }
    if (letter->size + size > letter->capacity) {
        letter->capacity = 2 * letter->capacity + size;
        char *larger = arena_allocate(&letter->arena, letter->capacity);
        if (letter->size)
            memcpy(larger, letter->bytes, letter->size);
        letter->bytes = larger;
    }
    memcpy(letter->bytes + letter->size, object, size);
    letter->size += size;
}

void letter_pass_bytes(Letter *letter, Bytes *bytes)
{
    LETTER_PASS(letter, bytes->size);
    if (letter->reading)
        bytes->data = arena_allocate(&letter->arena, bytes->size + 1);
    letter_pass(letter, (void *)bytes->data, bytes->size);
}

void letter_pass_text(Letter *letter, const char **text)
{
    Bytes bytes = {0};
    if (!letter->reading && *text)
        bytes = (Bytes){*text, strlen(*text) + 1};
    letter_pass_bytes(letter, &bytes);
    *text = bytes.size ? bytes.data : NULL;
}

void *letter_pass_array(Letter *letter, const void *items, int *count, size_t item_size)
{
    Bytes bytes = {items, letter->reading ? 0 : (size_t)*count * item_size};
    letter_pass_bytes(letter, &bytes);
    *count = (int)(bytes.size / item_size);
    return (void *)bytes.data;
}

static void pass_names(Letter *letter, NameList *names)
{
    LETTER_PASS(letter, names->count);
    if (letter->reading) {
        names->capacity = names->count;
        names->items = ARENA_NEW(&letter->arena, const char *, names->count + 1);
    }
    for (int i = 0; i < names->count; i++)
        letter_pass_text(letter, &names->items[i]);
}

/* These two pass the whole structure, and then what its pointers lead to. */
void letter_pass_options(Letter *letter, SetupOptions *options)
{
    LETTER_PASS(letter, *options);
    const char **texts[] = {&options->kernel,   &options->target, &options->instruction_set,
                            &options->language, &options->data,   &options->objective};
    for (int i = 0; i < COUNT_OF(texts); i++)
        letter_pass_text(letter, texts[i]);
    pass_names(letter, &options->sizes);
    pass_names(letter, &options->knobs);
    pass_names(letter, &options->counters);
    if (letter->reading)
        options->watch = (Watch){0};
}

void letter_pass_record(Letter *letter, VariantRecord *record)
{
    LETTER_PASS(letter, *record);
    const char **texts[] = {&record->knobs, &record->counters, &record->design.resources,
                            &record->design.limited_by, &record->design.validation};
    for (int i = 0; i < COUNT_OF(texts); i++)
        letter_pass_text(letter, texts[i]);
}
