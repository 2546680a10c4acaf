/* From libclang's cursors to nodes. What whet cannot import becomes a node too, and is refused only
 * if the kernel reaches it. */
#include "dsl/import/read/reader.h"

#include <string.h>

enum { DEEPEST_NODE = 600 };

static const Node *read_node(Reader *reader, ClangCursor cursor);

bool node_is_fixed(const Node *variable)
{
    return variable->type->is_constant && variable->children.count;
}

static Node *new_node(Reader *reader, NodeKind kind, ClangCursor cursor)
{
    Node *node = ARENA_NEW(reader->arena, Node, 1);
    node->kind = kind;
    node->position = reader_position(reader, reader->clang.getCursorLocation(cursor));
    node->type = reader_type(reader, reader->clang.getCursorType(cursor));
    return node;
}

static Node *unsupported(Node *node, const char *construct)
{
    node->kind = NODE_UNSUPPORTED;
    node->text = construct;
    return node;
}

static void add_child(Reader *reader, Node *node, const Node *child)
{
    LIST_PUSH(reader->arena, node->children, child);
}

static Node *read_all(Reader *reader, NodeKind kind, ClangCursor cursor)
{
    Node *node = new_node(reader, kind, cursor);
    CursorList children = reader_children(reader, cursor);
    for (int i = 0; i < children.count; i++)
        add_child(reader, node, read_node(reader, children.items[i]));
    return node;
}

/* The children before the last only spell a type, a label or an attribute. */
static Node *read_last(Reader *reader, NodeKind kind, ClangCursor cursor)
{
    Node *node = new_node(reader, kind, cursor);
    CursorList children = reader_children(reader, cursor);
    if (!children.count)
        return unsupported(node, "this construct");
    add_child(reader, node, read_node(reader, children.items[children.count - 1]));
    return node;
}

/* A call must keep the length of an array's rows, under whatever name, but a cast need not. */
static const Node *read_cast(Reader *reader, ClangCursor cursor)
{
    Node *node = read_last(reader, NODE_CONVERT, cursor);
    const CType *to = node->type->element;
    const CType *from = node->children.count ? node->children.items[0]->type->element : NULL;
    for (; to && from && to->extent && from->extent; to = to->element, from = from->element)
        if ((to->has_variable_length || from->has_variable_length) &&
            strcmp(to->extent, from->extent) != 0)
            return unsupported(node, "a cast that changes rows of variable length");
    return node;
}

static const Node *read_constant(Reader *reader, ClangCursor cursor)
{
    const Libclang *clang = &reader->clang;
    void *result = clang->Cursor_Evaluate(cursor);
    if (!result)
        return NULL;
    Node *node = new_node(reader, NODE_CONSTANT, cursor);
    int kind = clang->EvalResult_getKind(result);
    if (kind == CLANG_EVALUATED_INTEGER)
        node->integer = clang->EvalResult_getAsLongLong(result);
    else if (kind == CLANG_EVALUATED_REAL)
        node->real = clang->EvalResult_getAsDouble(result);
    else
        node = NULL;
    clang->EvalResult_dispose(result);
    return node;
}

static const Node *read_lanes(Reader *reader, Node *node)
{
    node->kind = NODE_LANES;
    node->text = outline_take_member(&reader->outline);
    return node->text ? node : unsupported(node, "a choice of lanes in this place");
}

/* libclang gives one kind of cursor for an implicit conversion, a swizzle and as_type. Their
 * places and types tell them apart. */
static const Node *read_unexposed(Reader *reader, ClangCursor cursor)
{
    const Libclang *clang = &reader->clang;
    CursorList children = reader_children(reader, cursor);
    Node *node = new_node(reader, NODE_CONVERT, cursor);
    if (children.count != 1 || node->type->kind == CTYPE_VOID)
        return unsupported(node, "a designated initialiser, or an extension of C like this");
    add_child(reader, node, read_node(reader, children.items[0]));
    ClangRange whole = clang->getCursorExtent(cursor);
    ClangRange part = clang->getCursorExtent(children.items[0]);
    if (!clang->equalLocations(clang->getRangeStart(whole), clang->getRangeStart(part))) {
        node->kind = NODE_REINTERPRET;
        return node;
    }
    const CType *from = node->children.items[0]->type;
    bool through_pointer = from->kind == CTYPE_POINTER && node->type->number != TYPE_BOOL;
    from = through_pointer ? from->element : from;
    bool is_swizzle = from->kind == CTYPE_NUMBER && from->lanes > 1 && !from->fields.count &&
                      node->type->kind == CTYPE_NUMBER &&
                      (from->lanes != node->type->lanes || !clang->equalRanges(whole, part));
    return is_swizzle ? read_lanes(reader, node) : node;
}

static const Node *read_reference(Reader *reader, ClangCursor cursor)
{
    ClangCursor target = reader->clang.getCursorReferenced(cursor);
    if (target.kind == CURSOR_ENUM_CONSTANT)
        return read_constant(reader, cursor);
    Node *node = new_node(reader, NODE_REFERENCE, cursor);
    if (target.kind != CURSOR_VARIABLE && target.kind != CURSOR_PARAMETER)
        return unsupported(node, "a pointer to a function");
    node->target = reader_declaration(reader, target);
    return node;
}

/* Clang declares a function of OpenCL C at its first use, where nothing precedes the name. */
static bool is_provided(const Libclang *clang, ClangCursor function)
{
    ClangLocation name = clang->getCursorLocation(function);
    return clang->Location_isInSystemHeader(name) ||
           clang->equalLocations(name, clang->getRangeStart(clang->getCursorExtent(function)));
}

static const Node *read_call(Reader *reader, ClangCursor cursor)
{
    const Libclang *clang = &reader->clang;
    Node *node = new_node(reader, NODE_CALL, cursor);
    ClangCursor callee = clang->getCursorReferenced(cursor);
    if (callee.kind != CURSOR_FUNCTION)
        return unsupported(node, "a call through a pointer");
    node->text = reader_text(reader, clang->getCursorSpelling(callee));
    for (int i = 0; i < clang->Cursor_getNumArguments(cursor); i++)
        add_child(reader, node, read_node(reader, clang->Cursor_getArgument(cursor, i)));

    static const char prefix[] = "__builtin_";
    if (strncmp(node->text, prefix, strlen(prefix)) == 0) {
        const Node *constant = read_constant(reader, cursor);
        node->text += strlen(prefix);
        return constant ? constant : node;
    }
    if (!clang->Cursor_isNull(clang->getCursorDefinition(callee)))
        node->target = reader_declaration(reader, callee);
    else if (!is_provided(clang, callee))
        return unsupported(node, arena_format(reader->arena,
                                              "a call of '%s', whose body is not in this file,",
                                              node->text));
    return node;
}

static const Node *read_operator(Reader *reader, ClangCursor cursor)
{
    const Libclang *clang = &reader->clang;
    if (cursor.kind == CURSOR_UNARY) {
        int kind = clang->getCursorUnaryOperatorKind(cursor);
        Node *node =
            read_all(reader, kind <= CLANG_LAST_POSTFIX ? NODE_POSTFIX : NODE_PREFIX, cursor);
        node->text = reader_text(reader, clang->getUnaryOperatorKindSpelling(kind));
        return node;
    }
    Node *node = read_all(reader, NODE_BINARY, cursor);
    node->text = reader_text(
        reader, clang->getBinaryOperatorKindSpelling(clang->getCursorBinaryOperatorKind(cursor)));
    if (cursor.kind == CURSOR_COMPOUND_ASSIGNMENT || strcmp(node->text, "=") == 0) {
        node->kind = NODE_ASSIGN;
        node->text = arena_format(reader->arena, "%.*s", (int)strlen(node->text) - 1, node->text);
    }
    return node;
}

static const Node *read_loop(Reader *reader, ClangCursor cursor)
{
    enum { CONDITION = 1 << 1, BODY = 1 << 3 };
    int parts = cursor.kind == CURSOR_FOR ? outline_take_loop(&reader->outline) : CONDITION;
    Node *node = new_node(reader, NODE_FOR, cursor);
    CursorList children = reader_children(reader, cursor);
    if (parts < 0 || __builtin_popcount(parts | BODY) != children.count)
        return unsupported(node, "a loop with this header");
    for (int part = 1, next = 0; part <= BODY; part <<= 1)
        add_child(reader, node,
                  part & (parts | BODY) ? read_node(reader, children.items[next++]) : NULL);
    return node;
}

static const Node *read_case(Reader *reader, ClangCursor cursor)
{
    Node *node = read_all(reader, NODE_CASE, cursor);
    if (cursor.kind == CURSOR_DEFAULT) {
        add_child(reader, node, node->children.items[0]);
        node->children.items[0] = NULL;
    }
    return node->children.count == 2 ? node : unsupported(node, "a range of cases");
}

static const Node *read_declarations(Reader *reader, ClangCursor cursor)
{
    Node *node = new_node(reader, NODE_BLOCK, cursor);
    CursorList children = reader_children(reader, cursor);
    for (int i = 0; i < children.count; i++)
        if (children.items[i].kind == CURSOR_VARIABLE)
            add_child(reader, node, reader_declaration(reader, children.items[i]));
    return node;
}

static const Node *read_known(Reader *reader, ClangCursor cursor)
{
    static const struct {
        int cursor;
        NodeKind node;
    } plain[] = {
        {CURSOR_SUBSCRIPT, NODE_SUBSCRIPT},
        {CURSOR_CONDITIONAL, NODE_CHOICE},
        {CURSOR_LIST, NODE_LIST},
        {CURSOR_BLOCK, NODE_BLOCK},
        {CURSOR_EMPTY, NODE_BLOCK},
        {CURSOR_IF, NODE_IF},
        {CURSOR_DO, NODE_DO},
        {CURSOR_SWITCH, NODE_SWITCH},
        {CURSOR_BREAK, NODE_BREAK},
        {CURSOR_CONTINUE, NODE_CONTINUE},
        {CURSOR_RETURN, NODE_RETURN},
    };
    for (int i = 0; i < COUNT_OF(plain); i++)
        if (plain[i].cursor == cursor.kind)
            return read_all(reader, plain[i].node, cursor);
    switch (cursor.kind) {
    case CURSOR_INTEGER:
    case CURSOR_REAL:
    case CURSOR_CHARACTER:
    case CURSOR_BOOLEAN:
    case CURSOR_SIZEOF:
        return read_constant(reader, cursor);
    case CURSOR_PARENTHESES:
        return read_node(reader, reader_children(reader, cursor).items[0]);
    case CURSOR_CAST:
        return read_cast(reader, cursor);
    case CURSOR_COMPOUND_LITERAL:
        return read_last(reader, NODE_CONVERT, cursor);
    case CURSOR_UNEXPOSED_STATEMENT:
    case CURSOR_LABEL:
        return read_last(reader, NODE_BLOCK, cursor);
    case CURSOR_UNEXPOSED_EXPRESSION:
        return read_unexposed(reader, cursor);
    case CURSOR_MEMBER:
        return read_lanes(reader, read_all(reader, NODE_LANES, cursor));
    case CURSOR_REFERENCE:
        return read_reference(reader, cursor);
    case CURSOR_CALL:
        return read_call(reader, cursor);
    case CURSOR_UNARY:
    case CURSOR_BINARY:
    case CURSOR_COMPOUND_ASSIGNMENT:
        return read_operator(reader, cursor);
    case CURSOR_FOR:
    case CURSOR_WHILE:
        return read_loop(reader, cursor);
    case CURSOR_CASE:
    case CURSOR_DEFAULT:
        return read_case(reader, cursor);
    case CURSOR_DECLARATIONS:
        return read_declarations(reader, cursor);
    default:
        return NULL;
    }
}

static const char *construct_name(Reader *reader, int kind)
{
    switch (kind) {
    case CURSOR_GOTO:
        return "goto";
    case CURSOR_ASSEMBLY:
        return "inline assembly";
    case CURSOR_STRING:
        return "a string";
    case CURSOR_STATEMENT_EXPRESSION:
        return "a block inside an expression";
    case CURSOR_SIZEOF:
        return "the size of an array of variable length";
    default:
        return arena_format(reader->arena, "the construct %s",
                            reader_text(reader, reader->clang.getCursorKindSpelling(kind)));
    }
}

static const Node *read_node(Reader *reader, ClangCursor cursor)
{
    if (reader->depth == DEEPEST_NODE)
        return unsupported(new_node(reader, NODE_UNSUPPORTED, cursor),
                           "nesting more than 600 operators and statements deep");
    reader->depth++;
    const Node *node = read_known(reader, cursor);
    reader->depth--;
    return node ? node
                : unsupported(new_node(reader, NODE_UNSUPPORTED, cursor),
                              construct_name(reader, cursor.kind));
}

static const Node *find_unsupported(const Node *node)
{
    const Node *found = node && node->kind == NODE_UNSUPPORTED ? node : NULL;
    for (int i = 0; node && !found && i < node->children.count; i++)
        found = find_unsupported(node->children.items[i]);
    return found;
}

static void read_function(Reader *reader, ClangCursor cursor, Node *function)
{
    const Libclang *clang = &reader->clang;
    function->kind = NODE_FUNCTION;
    function->type = reader_type(reader, clang->getCursorResultType(cursor));
    for (int i = 0; i < clang->Cursor_getNumArguments(cursor); i++)
        add_child(reader, function,
                  reader_declaration(reader, clang->Cursor_getArgument(cursor, i)));

    Outline outer = reader->outline, *outline = &reader->outline;
    *outline =
        outline_of(reader->arena, reader_text(reader, clang->getCursorPrettyPrinted(cursor, NULL)));
    CursorList children = reader_children(reader, cursor);
    int last = children.count - 1;
    while (children.items[last].kind != CURSOR_BLOCK && last)
        last--;
    const Node *body = read_node(reader, children.items[last]);
    /* Out of step, the outline would have given some node another's part. */
    if (outline->next_member != outline->members.count ||
        outline->next_loop != outline->loops.count) {
        const Node *cause = find_unsupported(body);
        body = cause ? cause
                     : unsupported(new_node(reader, NODE_UNSUPPORTED, cursor),
                                   "a swizzle inside sizeof, or one of all lanes inside a macro,");
    }
    add_child(reader, function, body);
    *outline = outer;
}

const Node *reader_declaration(Reader *reader, ClangCursor cursor)
{
    const Libclang *clang = &reader->clang;
    ClangCursor definition = clang->getCursorDefinition(cursor);
    cursor = clang->Cursor_isNull(definition) ? clang->getCanonicalCursor(cursor) : definition;
    for (int i = reader->declared.count - 1; i >= 0; i--)
        if (clang->equalCursors(reader->declared.items[i].cursor, cursor))
            return reader->declared.items[i].node;

    Node *node = new_node(reader, NODE_VARIABLE, cursor);
    node->text = reader_text(reader, clang->getCursorSpelling(cursor));
    LIST_PUSH(reader->arena, reader->declared, (Declared){cursor, node});
    if (cursor.kind == CURSOR_FUNCTION) {
        read_function(reader, cursor, node);
    } else if (cursor.kind == CURSOR_VARIABLE) {
        node->is_static = clang->Cursor_hasVarDeclGlobalStorage(cursor) == 1;
        node->is_external = clang->Cursor_getStorageClass(cursor) == CLANG_EXTERN &&
                            clang->Cursor_isNull(definition);
        ClangCursor value = clang->Cursor_getVarDeclInitializer(cursor);
        if (!clang->Cursor_isNull(value))
            add_child(reader, node, read_node(reader, value));
    }
    return node;
}
