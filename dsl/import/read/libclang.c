#include "dsl/import/read/libclang.h"

#include "core/base/arena.h"
#include "core/base/library.h"

#include <stdlib.h>

bool libclang_load(Libclang *clang, Diagnostic *diagnostic)
{
#define ROW(result, name, ...) {"clang_" #name, offsetof(Libclang, name)},
    static const LibraryFunction functions[] = {LIBCLANG_FUNCTIONS(ROW)};
#undef ROW
    static const char *const usual[] = {"libclang-19.so.19", "libclang.so.19.1", "libclang.so",
                                        NULL};
    const char *const chosen[] = {getenv("WHET_LIBCLANG"), NULL};
    Library library = {
        .title = "libclang 19",
        .remedy = "install the package libclang-19-dev, or name the library in WHET_LIBCLANG",
        .files = chosen[0] && *chosen[0] ? chosen : usual,
        .functions = functions,
        .function_count = COUNT_OF(functions),
    };
    return library_load(&library, clang, diagnostic);
}
