/* Parses a file, and finds its entry. */
#include "core/base/text.h"
#include "dsl/import/read/reader.h"

#include <stdlib.h>
#include <string.h>

const char *reader_text(Reader *reader, ClangString string)
{
    const char *text = reader->clang.getCString(string);
    text = arena_format(reader->arena, "%s", text ? text : "");
    reader->clang.disposeString(string);
    return text;
}

Position reader_position(Reader *reader, ClangLocation location)
{
    ClangString file;
    unsigned line, column;
    reader->clang.getPresumedLocation(location, &file, &line, &column);
    const char *name = reader_text(reader, file);
    return (Position){*name ? name : NULL, (int)line};
}

typedef struct {
    Arena *arena;
    CursorList found;
} Children;

static int add_cursor(ClangCursor cursor, ClangCursor parent, void *context)
{
    (void)parent;
    Children *children = context;
    LIST_PUSH(children->arena, children->found, cursor);
    return CLANG_CONTINUE;
}

CursorList reader_children(Reader *reader, ClangCursor cursor)
{
    Children children = {reader->arena};
    reader->clang.visitChildren(cursor, add_cursor, &children);
    return children.found;
}

static bool has_no_error(Reader *reader, void *parsed, Diagnostic *diagnostic)
{
    const Libclang *clang = &reader->clang;
    for (unsigned i = 0; i < clang->getNumDiagnostics(parsed) && !diagnostic->failed; i++) {
        void *message = clang->getDiagnostic(parsed, i);
        if (clang->getDiagnosticSeverity(message) >= CLANG_ERROR) {
            const char *text = reader_text(reader, clang->getDiagnosticSpelling(message));
            const char *remedy = strstr(text, "file not found") ? "name its folder with -I"
                                 : strstr(text, "undeclared") || strstr(text, "unknown type")
                                     ? "if it is a macro that the build defines, give it with -D"
                                     : "the file must compile as it is";
            diagnose(diagnostic, reader_position(reader, clang->getDiagnosticLocation(message)),
                     "%s; %s", text, remedy);
        }
        clang->disposeDiagnostic(message);
    }
    return !diagnostic->failed;
}

static const char *name_of(Reader *reader, ClangCursor cursor)
{
    return reader_text(reader, reader->clang.getCursorSpelling(cursor));
}

/* The kernels; in C, every function but main. */
static CursorList find_functions(Reader *reader, void *parsed)
{
    const Libclang *clang = &reader->clang;
    CursorList all = reader_children(reader, clang->getTranslationUnitCursor(parsed)), found = {0};
    for (int i = 0; i < all.count; i++) {
        ClangCursor cursor = all.items[i];
        if (cursor.kind != CURSOR_FUNCTION || !clang->isCursorDefinition(cursor) ||
            clang->Location_isInSystemHeader(clang->getCursorLocation(cursor)))
            continue;
        if (reader->is_opencl ? clang->getFunctionTypeCallingConv(clang->getCursorType(cursor)) !=
                                    CLANG_C_CONVENTION
                              : strcmp(name_of(reader, cursor), "main") != 0)
            LIST_PUSH(reader->arena, found, cursor);
    }
    return found;
}

static bool calls(const Node *node, const Node *function)
{
    bool found = node && node->kind == NODE_CALL && node->target == function;
    for (int i = 0; node && !found && i < node->children.count; i++)
        found = calls(node->children.items[i], function);
    return found;
}

static bool is_helper(Reader *reader, CursorList functions, int index)
{
    for (int i = 0; !reader->is_opencl && i < functions.count; i++)
        if (i != index && calls(reader_declaration(reader, functions.items[i]),
                                reader_declaration(reader, functions.items[index])))
            return true;
    return false;
}

static const ClangCursor *choose_entry(Reader *reader, CursorList functions,
                                       const SyntaxRequest *request, Diagnostic *diagnostic)
{
    const ClangCursor *entry = NULL;
    int matches = 0;
    Text names = {.arena = reader->arena};
    for (int i = 0; i < functions.count; i++) {
        const char *name = name_of(reader, functions.items[i]);
        text_append(&names, "%s%s", i ? ", " : "", name);
        if (request->entry ? strcmp(name, request->entry) == 0 : !is_helper(reader, functions, i)) {
            entry = &functions.items[i];
            matches++;
        }
    }
    Position file = {request->path, 0};
    const char *kind = reader->is_opencl ? "kernel" : "function";
    if (!functions.count)
        diagnose(diagnostic, file, "this file defines no %s; give the file that holds the loops",
                 reader->is_opencl ? kind : "function other than main");
    else if (!matches && request->entry)
        diagnose(diagnostic, file, "there is no %s '%s'; choose among %s", kind, request->entry,
                 text_string(&names));
    else if (matches != 1)
        diagnose(diagnostic, file, "this file has several %ss; choose with --entry among %s", kind,
                 text_string(&names));
    return diagnostic->failed ? NULL : entry;
}

static void read_required_items(Reader *reader, ClangCursor entry, int64_t items[3])
{
    static const char attribute[] = "reqd_work_group_size";
    const char *text = reader_text(reader, reader->clang.getCursorPrettyPrinted(entry, NULL));
    char *next = strstr(text, attribute);
    next = next ? next + strlen(attribute) : NULL;
    for (int i = 0; next && i < 3; i++)
        items[i] = strtoll(next + 1, &next, 10);
}

static bool read_entry(Reader *reader, void *parsed, const SyntaxRequest *request, Syntax *syntax,
                       Diagnostic *diagnostic)
{
    const ClangCursor *entry =
        choose_entry(reader, find_functions(reader, parsed), request, diagnostic);
    if (!entry)
        return false;
    *syntax = (Syntax){.entry = reader_declaration(reader, *entry)};
    read_required_items(reader, *entry, syntax->required_items);
    return true;
}

bool syntax_read(Arena *arena, const SyntaxRequest *request, Syntax *syntax, Diagnostic *diagnostic)
{
    Reader reader = {.arena = arena, .is_opencl = request->is_opencl};
    const Libclang *clang = &reader.clang;
    if (!libclang_load(&reader.clang, diagnostic))
        return false;
    NameList words = {0};
    LIST_PUSH(arena, words, request->is_opencl ? "-xcl" : "-xc");
    LIST_PUSH(arena, words, request->is_opencl ? "-cl-std=CL1.2" : "-std=gnu17");
    LIST_PUSH(arena, words, "-DNDEBUG");
    for (int i = 0; i < request->options.count; i++)
        LIST_PUSH(arena, words, request->options.items[i]);

    void *index = clang->createIndex(0, 0), *parsed = NULL;
    if (clang->parseTranslationUnit2(index, request->path, words.items, words.count, NULL, 0, 0,
                                     &parsed)) {
        diagnose(diagnostic, (Position){request->path, 0},
                 "libclang cannot parse this file; it must be C or OpenCL C, saved as UTF-8");
    } else {
        if (has_no_error(&reader, parsed, diagnostic))
            read_entry(&reader, parsed, request, syntax, diagnostic);
        clang->disposeTranslationUnit(parsed);
    }
    clang->disposeIndex(index);
    return !diagnostic->failed;
}
