/* Expressions. They are immutable and interned: equal expressions of a unit are one pointer, and
 * a large one is a graph, so walk it with core/ir/walk.h, which meets each node once. */
#ifndef WHET_CORE_EXPR_H
#define WHET_CORE_EXPR_H

#include "core/ir/type.h"
#include "core/ir/unit.h"

typedef struct Array Array;

typedef enum {
    SYMBOL_SIZE,   /* a size argument */
    SYMBOL_SCALAR, /* a scalar argument */
    SYMBOL_LOOP,   /* a loop's counter */
    SYMBOL_VALUE,  /* named by lowering */
} SymbolKind;

typedef struct {
    SymbolKind kind;
    Type type;
    int lanes;
    int id;
    const char *name;         /* what schedules and messages call it: "pass1.j", "j.outer" */
    const char *stem;         /* the author's name, from which generated code takes its own: "j" */
    bool is_derived;          /* made by whet from another loop, so generated code numbers it */
    int64_t minimum, maximum; /* of a size: 1 and LIMIT_SIZE, unless the kernel narrows them */
} Symbol;

#define LIMIT_SIZE ((int64_t)1 << 40)

typedef enum {
    EXPR_INTEGER, /* also booleans */
    EXPR_REAL,
    EXPR_SYMBOL,
    EXPR_LOAD,        /* the operands are the subscripts */
    EXPR_PADDED_LOAD, /* the subscripts, then the value that is read outside the bounds */
    EXPR_CAST,        /* as in C */
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_BIT_NOT,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,       /* reals; between integers, made by lowering, it rounds to zero */
    EXPR_FLOOR_DIVIDE, /* integers, rounding down */
    EXPR_MODULO,       /* integers, with the divisor's sign */
    EXPR_MIN,          /* a < b ? a : b */
    EXPR_MAX,          /* a > b ? a : b */
    EXPR_BIT_AND,
    EXPR_BIT_OR,
    EXPR_BIT_XOR,
    EXPR_SHIFT_LEFT,  /* the count is taken modulo the type's width */
    EXPR_SHIFT_RIGHT, /* likewise; arithmetic on signed types */
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_AND,    /* the second operand is evaluated only if needed */
    EXPR_OR,     /* likewise */
    EXPR_SELECT, /* likewise for the two choices */
    EXPR_CALL,

    /* Made by lowering only. By then a load has one subscript, the offset of its first lane; on a
     * GPU it may read narrow elements as 32-bit words. A comparison of vectors is a vector of
     * signed integers, all ones where it holds. */
    EXPR_REMAINDER,    /* C's % */
    EXPR_PARTIAL_LOAD, /* offset, count: lanes from `count` on are zero, and are not read */
    EXPR_BROADCAST,
    EXPR_VECTOR,  /* an operand for each lane */
    EXPR_SHUFFLE, /* two vectors, then for each lane a constant index into both */
    EXPR_LANE,    /* a vector and a constant index */
    EXPR_CHECKED, /* subscript, extent, number of the check: the subscript, or 0 if outside */
    EXPR_KIND_COUNT
} ExprKind;

typedef enum {
    MATH_ABS, /* the only one that takes integers too */
    MATH_SQRT,
    MATH_EXP,
    MATH_EXP2,
    MATH_LOG,
    MATH_LOG2,
    MATH_LOG10,
    MATH_SIN,
    MATH_COS,
    MATH_TAN,
    MATH_ASIN,
    MATH_ACOS,
    MATH_ATAN,
    MATH_SINH,
    MATH_COSH,
    MATH_TANH,
    MATH_ERF,
    MATH_FLOOR,
    MATH_CEIL,
    MATH_ROUND,
    MATH_TRUNC,
    MATH_POW,
    MATH_ATAN2,
    MATH_COUNT
} MathFunction;

struct Expr {
    ExprKind kind;
    Type type;
    int lanes; /* 1 until lowering makes vectors */
    union {
        int64_t integer;
        double real; /* already rounded to the type */
        const Symbol *symbol;
        const Array *array;
        MathFunction function;
    };
    int count;
    const Expr *const *operands;

    /* Filled in by expr_intern. */
    int id; /* the order of creation, which is the same in every run */
    int depth;
    bool has_load;
    uint64_t symbol_mask; /* bit `id % 64` of every symbol inside, to skip subtrees quickly */
    uint64_t hash;
};

typedef LIST(const Expr *) ExprList;
typedef LIST(const Symbol *) SymbolList;

/* Copies the name. */
Symbol *symbol_new(Unit *unit, SymbolKind kind, Type type, const char *name);

const char *math_name(MathFunction function); /* "sqrt" */
int math_arity(MathFunction function);

/* The unit's one node that equals `model`. It folds nothing. */
const Expr *expr_intern(Unit *unit, const Expr *model);

/* The constructors fold constants. Operands must already have one type: see expr_cast. */
const Expr *expr_integer(Unit *unit, Type type, int64_t value);
const Expr *expr_index(Unit *unit, int64_t value);
const Expr *expr_bool(Unit *unit, bool value);
const Expr *expr_real(Unit *unit, Type type, double value);
const Expr *expr_zero(Unit *unit, Type type);
const Expr *expr_symbol(Unit *unit, const Symbol *symbol);
const Expr *expr_cast(Unit *unit, Type type, const Expr *value);
const Expr *expr_unary(Unit *unit, ExprKind kind, const Expr *value);
const Expr *expr_binary(Unit *unit, ExprKind kind, const Expr *left, const Expr *right);
const Expr *expr_select(Unit *unit, const Expr *condition, const Expr *chosen,
                        const Expr *otherwise);
const Expr *expr_call(Unit *unit, MathFunction function, const Expr *const *arguments);

/* One subscript of TYPE_INDEX for each dimension, counted from 0. */
const Expr *expr_load(Unit *unit, const Array *array, const Expr *const *subscripts);
const Expr *expr_padded_load(Unit *unit, const Array *array, const Expr *const *subscripts,
                             const Expr *outside);

/* `model` with as many other operands, folded. */
const Expr *expr_rebuild(Unit *unit, const Expr *model, const Expr *const *operands);

bool expr_is_constant(const Expr *expr);
bool expr_is_integer(const Expr *expr, int64_t value);
bool expr_is_load(const Expr *expr); /* of any of the three kinds */
bool expr_is_comparison(const Expr *expr);

#endif
