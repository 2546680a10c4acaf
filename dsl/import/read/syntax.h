/* A function of C or OpenCL C, and all that it uses, as a small tree that owes nothing to libclang.
 * Macros are expanded, and every implicit conversion is a node. */
#ifndef WHET_IMPORT_SYNTAX_H
#define WHET_IMPORT_SYNTAX_H

#include "core/ir/type.h"
#include "core/schedule/schedule.h"

enum { MOST_LANES = 16 };

typedef enum { CTYPE_OTHER, CTYPE_VOID, CTYPE_NUMBER, CTYPE_POINTER, CTYPE_ARRAY } CTypeKind;

/* A vector is a number of several lanes, and so is a struct whose fields have one type. */
typedef struct CType {
    CTypeKind kind;
    const char *spelling;
    bool is_constant, is_local, has_variable_length;
    Type number;
    int lanes, width; /* a vector of three takes the room of four */
    NameList fields;  /* of a struct */
    const struct CType *element;
    const char *extent; /* of an array: "16" or "n + 1"; NULL if left open */
} CType;

typedef enum {
    NODE_UNSUPPORTED, /* `text` names the construct */
    NODE_CONSTANT,
    NODE_REFERENCE, /* to the variable `target` */
    NODE_CONVERT,
    NODE_REINTERPRET,
    NODE_PREFIX, /* `text` is the operator, here and in the next three */
    NODE_POSTFIX,
    NODE_BINARY,
    NODE_ASSIGN, /* "" for a plain one, "+" for += */
    NODE_CHOICE,
    NODE_SUBSCRIPT,
    NODE_LANES, /* `text` is a swizzle or a field, of a value or through a pointer */
    NODE_LIST,
    NODE_CALL, /* of `target`, or without one of the built-in function `text` */

    NODE_BLOCK,
    NODE_VARIABLE, /* `text` is its name, and any child its first value */
    NODE_IF,
    NODE_FOR, /* start, condition, step and body; NULL where one is left out */
    NODE_DO,  /* body, condition */
    NODE_SWITCH,
    NODE_CASE, /* value (NULL for the default), statement */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_FUNCTION, /* the parameters, then the body; `type` is the result's */
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    Position position;
    const CType *type;
    const char *text;
    int64_t integer;
    double real;
    bool is_static;   /* a variable that outlives the call */
    bool is_external; /* and is defined in another file */
    const Node *target;
    LIST(const Node *) children;
};

/* Whether a variable is constant, with a value that the file gives. */
bool node_is_fixed(const Node *variable);

typedef struct {
    const char *path;
    const char *entry; /* NULL: the only kernel, or the only function that no other calls */
    bool is_opencl;
    NameList options; /* -D and -I, each with its value in one word */
} SyntaxRequest;

typedef struct {
    const Node *entry;
    int64_t required_items[3]; /* by reqd_work_group_size; else zeros */
} Syntax;

bool syntax_read(Arena *arena, const SyntaxRequest *request, Syntax *syntax,
                 Diagnostic *diagnostic);

#endif
