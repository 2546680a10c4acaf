/* Damage of the kinds that a disk, an editor and a careless program do. */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Random *random;
    char *bytes;
    size_t size, room;
} Input;

static size_t up_to(const Input *input, size_t most)
{
    return (size_t)random_below(input->random, (int)most + 1);
}

static void replace(Input *input, size_t start, size_t length, Bytes with)
{
    if (input->size - length + with.size > input->room)
        return;
    memmove(input->bytes + start + with.size, input->bytes + start + length,
            input->size - start - length);
    if (with.size)
        memcpy(input->bytes + start, with.data, with.size);
    input->size += with.size - length;
}

static Bytes pick_word(const Input *input, const char *words)
{
    const char *word = words + up_to(input, strlen(words) - 1);
    while (word > words && word[-1] != ' ')
        word--;
    return (Bytes){word, strcspn(word, " ")};
}

/* Replaces the first run of such characters at or after `start`. */
static void replace_run(Input *input, size_t start, int (*belongs)(int), Bytes with)
{
    const unsigned char *bytes = (const unsigned char *)input->bytes;
    while (start < input->size && !belongs(bytes[start]))
        start++;
    size_t end = start;
    while (start > 0 && belongs(bytes[start - 1]))
        start--;
    while (end < input->size && belongs(bytes[end]))
        end++;
    replace(input, start, end - start, with);
}

static void set_field(Input *input, size_t start)
{
    static const uint64_t edges[] = {0,         1,          2,         0x7F,      0xFF,
                                     0xFFFF,    0x7FFFFFFF, 1UL << 31, 1UL << 32, 1UL << 61,
                                     INT64_MAX, -8,         -1};
    size_t width = (size_t)1 << up_to(input, 3);
    uint64_t value =
        up_to(input, 3) ? edges[up_to(input, COUNT_OF(edges) - 1)] : up_to(input, 2 * input->size);
    start -= start % width;
    if (start + width <= input->size)
        memcpy(input->bytes + start, &value, width);
}

static void change(Input *input, const char *words)
{
    static const char numbers[] =
        "0 1 2 3 7 64 65 255 65536 -1 -0 0.5 2147483647 2147483648 4294967296 1099511627776 "
        "9223372036854775807 9223372036854775808 -9223372036854775808 1e308 1e-320 1e999 0x7f";
    char piece[64];
    size_t start = up_to(input, input->size), left = input->size - start;
    size_t length = up_to(input, left < sizeof piece ? left : sizeof piece);
    switch (up_to(input, words ? 11 : 5)) {
    case 0:
        if (left)
            input->bytes[start] = (char)random_next(input->random);
        break;
    case 1:
        replace(input, start, up_to(input, 3) ? length : left, (Bytes){0});
        break;
    case 2:
        memcpy(piece, input->bytes + start, length);
        start = up_to(input, 1) ? start : up_to(input, input->size);
        for (size_t copies = up_to(input, 7) ? 1 : 300; copies > 0; copies--)
            replace(input, start, 0, (Bytes){piece, length});
        break;
    case 3:
    case 4:
    case 5:
        if (words)
            replace_run(input, start, isdigit, pick_word(input, numbers));
        else
            set_field(input, start);
        break;
    case 6:
    case 7:
        replace(input, start, 0, pick_word(input, words));
        break;
    case 8:
        replace_run(input, start, ispunct, pick_word(input, words));
        break;
    default:
        replace_run(input, start, isalnum, pick_word(input, words));
    }
}

size_t fuzz_mutate(const FuzzSubject *subject, Random *random, char *bytes, size_t size,
                   size_t room)
{
    Input input = {random, bytes, size, room};
    do
        change(&input, subject->words);
    while (up_to(&input, 1));
    return input.size;
}
