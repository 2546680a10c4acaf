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

char *letters_trim(char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length && strchr(blanks, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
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
