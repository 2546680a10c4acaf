/* Cuts Lua 5.4 into tokens. The text must already have passed Lua's own parser. */
#ifndef WHET_DSL_LEXER_H
#define WHET_DSL_LEXER_H

#include "core/base/arena.h"

#include <stdbool.h>

typedef enum {
    TOKEN_WORD, /* a name or a keyword */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SYMBOL,
    TOKEN_END,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    int length;
} Token;

typedef LIST(Token) TokenList;

/* `text` ends with a zero byte, and the list with TOKEN_END. */
TokenList lexer_tokens(Arena *arena, const char *text);

bool token_is(const Token *token, const char *spelling);
bool token_equal(const Token *first, const Token *second);

#endif
