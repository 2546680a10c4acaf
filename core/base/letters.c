#include "core/base/letters.h"

#include <string.h>

enum { ALPHABET = 26 };

static bool is_among(char letter, char first, int count)
{
    return letter >= first && letter < first + count;
}

bool letter_is_in_name(char letter)
{
    return is_among(letter, 'a', ALPHABET) || is_among(letter, 'A', ALPHABET) ||
           is_among(letter, '0', 10) || letter == '_';
}

static char *change_case(Arena *arena, const char *text, char from, char to)
{
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    for (char *letter = copy; *letter; letter++)
        if (is_among(*letter, from, ALPHABET))
            *letter = (char)(*letter - from + to);
    return copy;
}

char *letters_lower(Arena *arena, const char *text)
{
    return change_case(arena, text, 'A', 'a');
}

char *letters_upper(Arena *arena, const char *text)
{
    return change_case(arena, text, 'a', 'A');
}
