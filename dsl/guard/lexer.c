#include "dsl/guard/lexer.h"

#include "core/base/letters.h"

#include <ctype.h>
#include <string.h>

/* The end of the long bracket that opens at `text`, or NULL if none does. */
static const char *skip_long_bracket(const char *text)
{
    if (text[0] != '[')
        return NULL;
    size_t level = strspn(text + 1, "=");
    if (text[level + 1] != '[')
        return NULL;
    for (const char *close = strchr(text, ']');; close = strchr(close + 1, ']'))
        if (strspn(close + 1, "=") == level && close[level + 1] == ']')
            return close + level + 2;
}

static const char *skip_space_and_comments(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n\f\v");
        if (text[0] != '-' || text[1] != '-')
            return text;
        const char *end = skip_long_bracket(text + 2);
        text = end ? end : text + strcspn(text, "\r\n");
    }
}

static const char *skip_quoted(const char *text)
{
    char quote = *text++;
    while (*text != quote)
        text += *text == '\\' ? 2 : 1;
    return text + 1;
}

static const char *skip_number(const char *text)
{
    char exponent = text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 'p' : 'e';
    while (letter_is_in_name(*text) || *text == '.') {
        bool has_sign = text[1] == '+' || text[1] == '-';
        text += has_sign && tolower((unsigned char)*text) == exponent ? 2 : 1;
    }
    return text;
}

static const char *skip_symbol(const char *text)
{
    static const char *const long_symbols[] = {
        "...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"};
    for (int i = 0; i < COUNT_OF(long_symbols); i++)
        if (strncmp(text, long_symbols[i], strlen(long_symbols[i])) == 0)
            return text + strlen(long_symbols[i]);
    return text + 1;
}

static Token read_token(const char *text)
{
    TokenKind kind = TOKEN_STRING;
    const char *end = text;
    if (!*text) {
        kind = TOKEN_END;
    } else if (isdigit((unsigned char)text[text[0] == '.'])) {
        kind = TOKEN_NUMBER;
        end = skip_number(text);
    } else if (letter_is_in_name(*text)) {
        kind = TOKEN_WORD;
        while (letter_is_in_name(*end))
            end++;
    } else {
        end = *text == '"' || *text == '\'' ? skip_quoted(text) : skip_long_bracket(text);
        if (!end) {
            kind = TOKEN_SYMBOL;
            end = skip_symbol(text);
        }
    }
    return (Token){kind, text, (int)(end - text)};
}

TokenList lexer_tokens(Arena *arena, const char *text)
{
    TokenList tokens = {0};
    Token token;
    do {
        token = read_token(skip_space_and_comments(text));
        LIST_PUSH(arena, tokens, token);
        text = token.start + token.length;
    } while (token.kind != TOKEN_END);
    return tokens;
}

bool token_is(const Token *token, const char *spelling)
{
    return token->start[0] == spelling[0] &&
           strncmp(token->start, spelling, (size_t)token->length) == 0 && !spelling[token->length];
}

bool token_equal(const Token *first, const Token *second)
{
    return first->length == second->length &&
           memcmp(first->start, second->start, (size_t)first->length) == 0;
}
