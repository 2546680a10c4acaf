/* The part of libclang's stable C interface that whet uses. It is declared here and loaded when
 * first needed, so whet builds and runs without it. */
#ifndef WHET_IMPORT_LIBCLANG_H
#define WHET_IMPORT_LIBCLANG_H

#include "core/base/diagnostic.h"

typedef struct {
    const void *data;
    unsigned flags;
} ClangString;

typedef struct {
    int kind, extra;
    const void *data[3];
} ClangCursor;

typedef struct {
    int kind;
    void *data[2];
} ClangType;

typedef struct {
    const void *data[2];
    unsigned offset;
} ClangLocation;

typedef struct {
    const void *data[2];
    unsigned begin, end;
} ClangRange;

enum {
    CURSOR_ENUM_CONSTANT = 7,
    CURSOR_FUNCTION = 8,
    CURSOR_VARIABLE = 9,
    CURSOR_PARAMETER = 10,
    CURSOR_UNEXPOSED_EXPRESSION = 100,
    CURSOR_REFERENCE = 101,
    CURSOR_MEMBER = 102,
    CURSOR_CALL = 103,
    CURSOR_INTEGER = 106,
    CURSOR_REAL = 107,
    CURSOR_STRING = 109,
    CURSOR_CHARACTER = 110,
    CURSOR_PARENTHESES = 111,
    CURSOR_UNARY = 112,
    CURSOR_SUBSCRIPT = 113,
    CURSOR_BINARY = 114,
    CURSOR_COMPOUND_ASSIGNMENT = 115,
    CURSOR_CONDITIONAL = 116,
    CURSOR_CAST = 117,
    CURSOR_COMPOUND_LITERAL = 118,
    CURSOR_LIST = 119,
    CURSOR_STATEMENT_EXPRESSION = 121,
    CURSOR_BOOLEAN = 130,
    CURSOR_SIZEOF = 136,
    CURSOR_UNEXPOSED_STATEMENT = 200,
    CURSOR_LABEL = 201,
    CURSOR_BLOCK = 202,
    CURSOR_CASE = 203,
    CURSOR_DEFAULT = 204,
    CURSOR_IF = 205,
    CURSOR_SWITCH = 206,
    CURSOR_WHILE = 207,
    CURSOR_DO = 208,
    CURSOR_FOR = 209,
    CURSOR_GOTO = 210,
    CURSOR_CONTINUE = 212,
    CURSOR_BREAK = 213,
    CURSOR_RETURN = 214,
    CURSOR_ASSEMBLY = 215,
    CURSOR_EMPTY = 230,
    CURSOR_DECLARATIONS = 231,
};

enum {
    CLANG_VOID = 2,
    CLANG_BOOL = 3,
    CLANG_FIRST_UNSIGNED = 4,
    CLANG_LAST_UNSIGNED = 11,
    CLANG_FIRST_SIGNED = 13,
    CLANG_LAST_SIGNED = 19,
    CLANG_FLOAT = 21,
    CLANG_DOUBLE = 22,
    CLANG_POINTER = 101,
    CLANG_RECORD = 105,
    CLANG_ENUM = 106,
    CLANG_CONSTANT_ARRAY = 112,
    CLANG_INCOMPLETE_ARRAY = 114,
    CLANG_VARIABLE_ARRAY = 115,
    CLANG_OPENCL_VECTOR = 176,
};

enum {
    CLANG_CONTINUE = 1,
    CLANG_ERROR = 3,
    CLANG_EVALUATED_INTEGER = 1,
    CLANG_EVALUATED_REAL = 2,
    CLANG_LAST_POSTFIX = 2,
    CLANG_C_CONVENTION = 1,
    CLANG_EXTERN = 2,
    CLANG_SPACE_LOCAL = 2,
    CLANG_SPACE_CONSTANT = 3,
};

typedef int ClangVisitor(ClangCursor cursor, ClangCursor parent, void *context);
typedef int ClangFieldVisitor(ClangCursor field, void *context);

/* The names are libclang's, without `clang_`. */
#define LIBCLANG_FUNCTIONS(F)                                                                      \
    F(void *, createIndex, int, int)                                                               \
    F(void, disposeIndex, void *)                                                                  \
    F(int, parseTranslationUnit2, void *, const char *, const char *const *, int, void *,          \
      unsigned, unsigned, void **)                                                                 \
    F(void, disposeTranslationUnit, void *)                                                        \
    F(unsigned, getNumDiagnostics, void *)                                                         \
    F(void *, getDiagnostic, void *, unsigned)                                                     \
    F(int, getDiagnosticSeverity, void *)                                                          \
    F(ClangLocation, getDiagnosticLocation, void *)                                                \
    F(ClangString, getDiagnosticSpelling, void *)                                                  \
    F(void, disposeDiagnostic, void *)                                                             \
    F(const char *, getCString, ClangString)                                                       \
    F(void, disposeString, ClangString)                                                            \
    F(ClangCursor, getTranslationUnitCursor, void *)                                               \
    F(unsigned, visitChildren, ClangCursor, ClangVisitor *, void *)                                \
    F(ClangString, getCursorSpelling, ClangCursor)                                                 \
    F(ClangString, getCursorKindSpelling, int)                                                     \
    F(ClangString, getCursorPrettyPrinted, ClangCursor, void *)                                    \
    F(ClangLocation, getCursorLocation, ClangCursor)                                               \
    F(ClangRange, getCursorExtent, ClangCursor)                                                    \
    F(ClangLocation, getRangeStart, ClangRange)                                                    \
    F(unsigned, equalLocations, ClangLocation, ClangLocation)                                      \
    F(unsigned, equalRanges, ClangRange, ClangRange)                                               \
    F(void, getPresumedLocation, ClangLocation, ClangString *, unsigned *, unsigned *)             \
    F(int, Location_isInSystemHeader, ClangLocation)                                               \
    F(ClangCursor, getCursorReferenced, ClangCursor)                                               \
    F(ClangCursor, getCursorDefinition, ClangCursor)                                               \
    F(ClangCursor, getCanonicalCursor, ClangCursor)                                                \
    F(unsigned, isCursorDefinition, ClangCursor)                                                   \
    F(unsigned, equalCursors, ClangCursor, ClangCursor)                                            \
    F(int, Cursor_isNull, ClangCursor)                                                             \
    F(int, Cursor_getNumArguments, ClangCursor)                                                    \
    F(ClangCursor, Cursor_getArgument, ClangCursor, unsigned)                                      \
    F(ClangCursor, Cursor_getVarDeclInitializer, ClangCursor)                                      \
    F(int, Cursor_hasVarDeclGlobalStorage, ClangCursor)                                            \
    F(int, Cursor_getStorageClass, ClangCursor)                                                    \
    F(unsigned, Cursor_isBitField, ClangCursor)                                                    \
    F(void *, Cursor_Evaluate, ClangCursor)                                                        \
    F(int, EvalResult_getKind, void *)                                                             \
    F(long long, EvalResult_getAsLongLong, void *)                                                 \
    F(double, EvalResult_getAsDouble, void *)                                                      \
    F(void, EvalResult_dispose, void *)                                                            \
    F(int, getCursorBinaryOperatorKind, ClangCursor)                                               \
    F(ClangString, getBinaryOperatorKindSpelling, int)                                             \
    F(int, getCursorUnaryOperatorKind, ClangCursor)                                                \
    F(ClangString, getUnaryOperatorKindSpelling, int)                                              \
    F(ClangType, getCursorType, ClangCursor)                                                       \
    F(ClangType, getCursorResultType, ClangCursor)                                                 \
    F(ClangType, getCanonicalType, ClangType)                                                      \
    F(ClangString, getTypeSpelling, ClangType)                                                     \
    F(ClangType, getPointeeType, ClangType)                                                        \
    F(ClangType, getElementType, ClangType)                                                        \
    F(long long, getNumElements, ClangType)                                                        \
    F(long long, Type_getSizeOf, ClangType)                                                        \
    F(unsigned, Type_visitFields, ClangType, ClangFieldVisitor *, void *)                          \
    F(ClangCursor, getTypeDeclaration, ClangType)                                                  \
    F(ClangType, getEnumDeclIntegerType, ClangCursor)                                              \
    F(unsigned, getAddressSpace, ClangType)                                                        \
    F(unsigned, isConstQualifiedType, ClangType)                                                   \
    F(int, getFunctionTypeCallingConv, ClangType)

typedef struct {
#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-*) */
    LIBCLANG_FUNCTIONS(MEMBER)
#undef MEMBER
} Libclang;

/* From the file that $WHET_LIBCLANG names, or else from the usual places. */
bool libclang_load(Libclang *clang, Diagnostic *diagnostic);

#endif
