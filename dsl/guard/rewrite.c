#include "dsl/guard/rewrite.h"

#include "core/base/text.h"
#include "dsl/guard/checks.h"
#include "dsl/guard/lexer.h"

#include <string.h>

/* What happens to one token. Any text may be NULL. */
typedef struct {
    const char *before, *instead, *after;
    bool stamped; /* the variables that it declares have their time of birth in a local */
} Edit;

typedef struct {
    Token name;
    int anchor; /* the `local` before it, or the `do` or `)` that opens its scope */
} Variable;

/* Lua's parser has accepted the text, so this one checks nothing and cannot nest too deeply. */
typedef struct {
    Arena *arena;
    const Token *tokens;
    Edit *edits;
    int next;
    LIST(Variable) variables;
    bool in_iterator_loop; /* within the current function */
} Parser;

typedef enum {
    OPERAND_PLAIN,  /* never a traced value */
    OPERAND_CHOICE, /* a name, a field or the end of an `and`: what idioms put before `or` */
    OPERAND_ANY,
} OperandKind;

/* The tokens of the part of an expression that gives its value and that nothing has tested yet. */
typedef struct {
    OperandKind kind;
    int first, last;
} Operand;

typedef enum { SUFFIX_NAME, SUFFIX_FIELD, SUFFIX_INDEX, SUFFIX_OTHER } SuffixKind;

/* A chain such as `a.b[c]`, whose last suffix may yet turn out to be read or assigned. */
typedef struct {
    SuffixKind kind;
    int first, open, last; /* `open` is the last suffix's dot or bracket */
} Chain;

static Operand parse_expression(Parser *parser, int limit);
static void parse_statements(Parser *parser);

static bool at(const Parser *parser, const char *spelling)
{
    return token_is(&parser->tokens[parser->next], spelling);
}

static bool accept(Parser *parser, const char *spelling)
{
    bool found = at(parser, spelling);
    parser->next += found;
    return found;
}

static const char *spell(const Parser *parser, int token)
{
    return arena_format(parser->arena, "%.*s", parser->tokens[token].length,
                        parser->tokens[token].start);
}

/* Inner constructs are edited first, so later text goes on the outside. */
static void surround(Parser *parser, int first, int last, const char *before, const char *after)
{
    Edit *head = &parser->edits[first], *tail = &parser->edits[last];
    head->before = arena_format(parser->arena, " %s%s", before, head->before ? head->before : "");
    tail->after = arena_format(parser->arena, "%s%s ", tail->after ? tail->after : "", after);
}

static void guard_truth(Parser *parser, Operand operand, const char *keyword)
{
    if (operand.kind == OPERAND_PLAIN)
        return;
    if (operand.kind == OPERAND_CHOICE && strcmp(keyword, "or") == 0)
        surround(parser, operand.first, operand.last, "_whet_choice(", ")");
    else
        surround(parser, operand.first, operand.last, "_whet_truth(",
                 arena_format(parser->arena, ",'%s')", keyword));
}

static const char *container_name(const Parser *parser, Chain chain)
{
    return parser->tokens[chain.open - 1].kind == TOKEN_WORD ? spell(parser, chain.open - 1) : "?";
}

static void guard_read(Parser *parser, Chain chain)
{
    if (chain.kind != SUFFIX_INDEX)
        return;
    parser->edits[chain.open].instead = ",";
    parser->edits[chain.last].instead =
        arena_format(parser->arena, ",'%s')", container_name(parser, chain));
    surround(parser, chain.first, chain.first, "_whet_get(", "");
}

static void declare(Parser *parser, int name, int anchor)
{
    LIST_PUSH(parser->arena, parser->variables, (Variable){parser->tokens[name], anchor});
}

static void parse_expressions(Parser *parser)
{
    do
        parse_expression(parser, 0);
    while (accept(parser, ","));
}

static void parse_function(Parser *parser, bool is_method)
{
    int variables = parser->variables.count, close = parser->next;
    while (!token_is(&parser->tokens[close], ")"))
        close++;
    if (is_method)
        LIST_PUSH(parser->arena, parser->variables, (Variable){{TOKEN_WORD, "self", 4}, close});
    for (; parser->next <= close; parser->next++)
        if (parser->tokens[parser->next].kind == TOKEN_WORD)
            declare(parser, parser->next, close);
    bool in_iterator_loop = parser->in_iterator_loop;
    parser->in_iterator_loop = false;
    parse_statements(parser);
    parser->next++;
    parser->in_iterator_loop = in_iterator_loop;
    parser->variables.count = variables;
}

static void parse_table(Parser *parser)
{
    int first = parser->next++;
    while (!accept(parser, "}")) {
        if (accept(parser, "[")) {
            int key = parser->next;
            if (parse_expression(parser, 0).kind != OPERAND_PLAIN)
                surround(parser, key, parser->next - 1, "_whet_key(", ")");
            parser->next += 2;
        } else if (token_is(&parser->tokens[parser->next + 1], "=")) {
            parser->next += 2;
        }
        parse_expression(parser, 0);
        parser->next += !at(parser, "}");
    }
    surround(parser, first, parser->next - 1, "(_whet_table", ")");
}

static bool parse_call_arguments(Parser *parser)
{
    if (parser->tokens[parser->next].kind == TOKEN_STRING) {
        parser->next++;
    } else if (at(parser, "{")) {
        parse_table(parser);
    } else if (accept(parser, "(")) {
        if (!at(parser, ")"))
            parse_expressions(parser);
        parser->next++;
    } else {
        return false;
    }
    return true;
}

static Chain parse_chain(Parser *parser)
{
    Chain chain = {SUFFIX_NAME, parser->next, parser->next, parser->next};
    if (accept(parser, "(")) {
        chain.kind = SUFFIX_OTHER;
        parse_expression(parser, 0);
    }
    for (parser->next++;;) {
        chain.last = parser->next - 1;
        int open = parser->next;
        SuffixKind kind = SUFFIX_OTHER;
        if (accept(parser, ".")) {
            kind = SUFFIX_FIELD;
            parser->next++;
        } else if (accept(parser, "[")) {
            kind = SUFFIX_INDEX;
            parse_expression(parser, 0);
            parser->next++;
        } else {
            parser->next += at(parser, ":") ? 2 : 0;
            if (!parse_call_arguments(parser))
                return chain;
        }
        guard_read(parser, chain);
        chain.kind = kind;
        chain.open = open;
    }
}

static OperandKind parse_simple(Parser *parser)
{
    TokenKind kind = parser->tokens[parser->next].kind;
    if (kind == TOKEN_NUMBER || kind == TOKEN_STRING || at(parser, "nil") || at(parser, "true") ||
        at(parser, "false")) {
        parser->next++;
    } else if (at(parser, "{")) {
        parse_table(parser);
    } else if (accept(parser, "function")) {
        parse_function(parser, false);
    } else if (accept(parser, "...")) {
        return OPERAND_CHOICE;
    } else {
        Chain chain = parse_chain(parser);
        guard_read(parser, chain);
        return chain.kind <= SUFFIX_FIELD ? OPERAND_CHOICE : OPERAND_ANY;
    }
    return OPERAND_PLAIN;
}

enum { PRIORITY_OR = 1, PRIORITY_AND, PRIORITY_COMPARISON, PRIORITY_UNARY = 12 };

typedef struct {
    const char *spelling;
    int left, right;
} Operator;

static const Operator *next_operator(const Parser *parser)
{
    static const Operator operators[] = {
        {"or", 1, 1},  {"and", 2, 2}, {"<", 3, 3},    {">", 3, 3},   {"<=", 3, 3},  {">=", 3, 3},
        {"~=", 3, 3},  {"==", 3, 3},  {"|", 4, 4},    {"~", 5, 5},   {"&", 6, 6},   {"<<", 7, 7},
        {">>", 7, 7},  {"..", 9, 8},  {"+", 10, 10},  {"-", 10, 10}, {"*", 11, 11}, {"/", 11, 11},
        {"%", 11, 11}, {"^", 14, 13}, {"//", 11, 11},
    };
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (at(parser, operators[i].spelling))
            return &operators[i];
    return NULL;
}

static OperandKind parse_unary(Parser *parser)
{
    if (accept(parser, "not")) {
        guard_truth(parser, parse_expression(parser, PRIORITY_UNARY), "not");
        return OPERAND_PLAIN;
    }
    if (!accept(parser, "-") && !accept(parser, "~") && !accept(parser, "#"))
        return parse_simple(parser);
    parse_expression(parser, PRIORITY_UNARY);
    return OPERAND_ANY;
}

static Operand parse_expression(Parser *parser, int limit)
{
    int first = parser->next;
    Operand result = {.kind = parse_unary(parser), .first = first};
    result.last = parser->next - 1;
    for (const Operator *sign; (sign = next_operator(parser)) && sign->left > limit;) {
        int middle = parser->next++;
        Operand right = parse_expression(parser, sign->right);
        if (sign->left <= PRIORITY_AND) {
            guard_truth(parser, result, sign->spelling);
            result = right;
            if (sign->left == PRIORITY_AND && right.kind == OPERAND_ANY)
                result.kind = OPERAND_CHOICE;
            continue;
        }
        bool is_equality = strcmp(sign->spelling, "==") == 0;
        if (is_equality || strcmp(sign->spelling, "~=") == 0) {
            parser->edits[middle].instead = ",";
            surround(parser, first, right.last, is_equality ? "_whet_equal(" : "not _whet_equal(",
                     ")");
        }
        result = (Operand){sign->left == PRIORITY_COMPARISON ? OPERAND_PLAIN : OPERAND_ANY, first,
                           right.last};
    }
    return result;
}

/* The anchor of the local that a token names, which gets a time of birth; -1 for a global. */
static int stamp_variable(Parser *parser, int name)
{
    for (int i = parser->variables.count - 1; i >= 0; i--) {
        if (!token_equal(&parser->variables.items[i].name, &parser->tokens[name]))
            continue;
        int anchor = parser->variables.items[i].anchor;
        if (!parser->edits[anchor].stamped) {
            const char *stamp =
                arena_format(parser->arena, " local _whet_born%d=_whet_now();", anchor);
            bool leads = token_is(&parser->tokens[anchor], "local");
            surround(parser, anchor, anchor, leads ? stamp : "", leads ? "" : stamp);
            parser->edits[anchor].stamped = true;
        }
        return anchor;
    }
    return -1;
}

/* Whether the chain is spelled again among the tokens read since `from`. */
static bool is_repeated(const Parser *parser, Chain chain, int from)
{
    int length = chain.last - chain.first + 1;
    for (int start = from; start + length <= parser->next; start++) {
        int same = 0;
        while (same < length &&
               token_equal(&parser->tokens[start + same], &parser->tokens[chain.first + same]))
            same++;
        if (same == length)
            return true;
    }
    return false;
}

static void guard_write(Parser *parser, Chain chain, int values)
{
    const char *key = chain.kind == SUFFIX_FIELD
                          ? arena_format(parser->arena, "'%s'", spell(parser, chain.last))
                          : "";
    parser->edits[chain.open].instead = ",";
    parser->edits[chain.last].instead =
        arena_format(parser->arena, "%s,'%s',%s).v", key, container_name(parser, chain),
                     is_repeated(parser, chain, values) ? "true" : "false");
    surround(parser, chain.first, chain.first, "_whet_slot(", "");
}

static void parse_assignment(Parser *parser, Chain head)
{
    LIST(Chain) targets = {0};
    LIST_PUSH(parser->arena, targets, head);
    while (accept(parser, ",")) {
        Chain target = parse_chain(parser);
        LIST_PUSH(parser->arena, targets, target);
    }
    int values = ++parser->next;
    parse_expressions(parser);

    Text before = {.arena = parser->arena}, after = {.arena = parser->arena};
    for (int i = 0; i < targets.count; i++) {
        Chain target = targets.items[i];
        if (target.kind != SUFFIX_NAME) {
            guard_write(parser, target, values);
            continue;
        }
        int anchor = stamp_variable(parser, target.first);
        if (anchor < 0)
            continue;
        const char *name = spell(parser, target.first);
        text_append(&before, "%slocal _whet_old%d=%s;", before.length ? "" : "do ", i, name);
        text_append(&after, ";_whet_rebind(_whet_born%d,_whet_old%d,%s,'%s')", anchor, i, name,
                    name);
    }
    text_append(&after, "%s", after.length ? " end" : "");
    surround(parser, head.first, parser->next - 1, text_string(&before), text_string(&after));
}

static void parse_block(Parser *parser)
{
    int variables = parser->variables.count;
    parse_statements(parser);
    parser->variables.count = variables;
}

/* From `do` to `end`, or from `then` to whatever ends the branch, which is passed too. */
static void parse_body(Parser *parser)
{
    parser->next++;
    parse_block(parser);
    parser->next++;
}

static void parse_if(Parser *parser)
{
    do {
        guard_truth(parser, parse_expression(parser, 0), "if");
        parse_body(parser);
    } while (token_is(&parser->tokens[parser->next - 1], "elseif"));
    if (token_is(&parser->tokens[parser->next - 1], "else")) {
        parser->next--;
        parse_body(parser);
    }
}

static void parse_for(Parser *parser)
{
    int variables = parser->variables.count, first = parser->next;
    while (!at(parser, "=") && !at(parser, "in"))
        parser->next++;
    bool in_iterator_loop = parser->in_iterator_loop, iterates = at(parser, "in");
    int end = parser->next++;
    parse_expressions(parser);
    for (int name = first; name < end; name += 2)
        declare(parser, name, parser->next);
    parser->in_iterator_loop |= iterates;
    parse_body(parser);
    parser->in_iterator_loop = in_iterator_loop;
    parser->variables.count = variables;
}

static void parse_repeat(Parser *parser)
{
    int variables = parser->variables.count;
    parse_statements(parser);
    parser->next++;
    guard_truth(parser, parse_expression(parser, 0), "until");
    parser->variables.count = variables;
}

static void parse_local(Parser *parser)
{
    int anchor = parser->next - 1;
    if (accept(parser, "function")) {
        declare(parser, parser->next++, anchor);
        parse_function(parser, false);
        return;
    }
    LIST(int) names = {0};
    do {
        LIST_PUSH(parser->arena, names, parser->next);
        parser->next++;
        parser->next += at(parser, "<") ? 3 : 0;
    } while (accept(parser, ","));
    if (accept(parser, "="))
        parse_expressions(parser);
    for (int i = 0; i < names.count; i++)
        declare(parser, names.items[i], anchor);
}

static void parse_named_function(Parser *parser)
{
    while (!at(parser, "("))
        parser->next++;
    parse_function(parser, token_is(&parser->tokens[parser->next - 2], ":"));
}

static bool at_block_end(const Parser *parser)
{
    return parser->tokens[parser->next].kind == TOKEN_END || at(parser, "end") ||
           at(parser, "else") || at(parser, "elseif") || at(parser, "until");
}

static bool parse_jump(Parser *parser)
{
    int first = parser->next;
    if (accept(parser, "goto")) {
        parser->next++;
    } else if (accept(parser, "return")) {
        if (!at_block_end(parser) && !at(parser, ";"))
            parse_expressions(parser);
    } else if (!accept(parser, "break")) {
        return false;
    }
    if (parser->in_iterator_loop)
        surround(parser, first, first, "_whet_jump();", "");
    return true;
}

static void parse_call_or_assignment(Parser *parser)
{
    Chain chain = parse_chain(parser);
    if (at(parser, "=") || at(parser, ","))
        parse_assignment(parser, chain);
    /* The statement before may now end in a parenthesis, which this one would call. */
    if (token_is(&parser->tokens[chain.first], "("))
        surround(parser, chain.first, chain.first, ";", "");
}

static void parse_statement(Parser *parser)
{
    if (accept(parser, "if")) {
        parse_if(parser);
    } else if (accept(parser, "while")) {
        guard_truth(parser, parse_expression(parser, 0), "while");
        parse_body(parser);
    } else if (at(parser, "do")) {
        parse_body(parser);
    } else if (accept(parser, "for")) {
        parse_for(parser);
    } else if (accept(parser, "repeat")) {
        parse_repeat(parser);
    } else if (accept(parser, "function")) {
        parse_named_function(parser);
    } else if (accept(parser, "local")) {
        parse_local(parser);
    } else if (accept(parser, "::")) {
        parser->next += 2;
    } else if (!accept(parser, ";") && !parse_jump(parser)) {
        parse_call_or_assignment(parser);
    }
}

static void parse_statements(Parser *parser)
{
    while (!at_block_end(parser))
        parse_statement(parser);
}

const char *guard_rewrite(Arena *arena, const char *text)
{
    TokenList tokens = lexer_tokens(arena, text);
    Parser parser = {
        .arena = arena, .tokens = tokens.items, .edits = ARENA_NEW(arena, Edit, tokens.count)};
    parse_statements(&parser);

    Text result = {.arena = arena};
    for (int i = 0; guard_check_name(i); i++)
        text_append(&result, "%s_whet_%s", i ? "," : "local ", guard_check_name(i));
    text_append(&result, "=... return function(...) ");
    for (int i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        const Edit *edit = &parser.edits[i];
        text_append(&result, "%.*s%s%s%.*s%s", (int)(token->start - text), text,
                    edit->before ? edit->before : "", edit->instead ? edit->instead : "",
                    edit->instead ? 0 : token->length, token->start,
                    edit->after ? edit->after : "");
        text = token->start + token->length;
    }
    text_append(&result, "\nend");
    return text_string(&result);
}
