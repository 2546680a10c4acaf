/* Existing source: its includes, a Fortran procedure's declarations, and the marks with which an
 * application describes OpenCL C. */
#include "autotune/native/includes.h"
#include "autotune/native/lines.h"
#include "autotune/native/routine.h"
#include "core/base/text.h"
#include "runtime/kernel/marks.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

#include <lauxlib.h>
#include <string.h>

static const char *read_text(Arena *arena, const char *path)
{
    Bytes bytes;
    FUZZ_REQUIRE(file_read(arena, path, &bytes, &(Diagnostic){0}));
    return bytes.data;
}

static Bytes sample_includes(Arena *arena, Random *random)
{
    (void)arena, (void)random;
    return fuzz_text("R\"(\n"
                     "/* #include \"absent.h\"\n"
                     " */\n"
                     "#pragma once\n"
                     "#define TILE \\\n  4 /* two\n lines */\n"
                     "#if TILE > 2\n"
                     "#  include \"outer.h\" // both\n"
                     "#else\n"
                     "#include <inner.h>\n"
                     "#endif\n"
                     "#undef TILE\n"
                     "      include 'inner.h' ! /* no comment\n"
                     "      use Shapes, only: n\n"
                     "char quote = '\"', *text = \"/* \\\" \";\n"
                     ")\"\n");
}

/* The headers include one another, and the input too. */
static bool read_includes(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    static const char *folder;
    if (!folder) {
        scratch_write("outer.h", "#pragma once\n#include \"inner.h\"\n#include \"main.c\"");
        scratch_write("inner.h", "#include \"outer.h\"\r\n#include \"inner.h\"\r\n");
        scratch_write("shapes.mod", "\x1F\x8B");
        folder = scratch_path("");
    }
    bool is_read = true;
    for (NativeLanguage language = 0; is_read && language < NATIVE_NONE; language++) {
        Native native = {.language = language, .folder = folder};
        LIST_PUSH(arena, native.files, path);
        LIST_PUSH(arena, native.include, ".");
        LIST_PUSH(arena, native.macros, (Macro){"TILE", "8"});
        NativeFiles *files = native_files_open();
        const Gathered *gathered = native_gather(files, &native, diagnostic);
        is_read = gathered;
        if (gathered) {
            const char *text = native_define(arena, &native, gathered->text);
            FUZZ_REQUIRE(text[strlen(text) - 1] == '\n');
            FUZZ_REQUIRE(!strstr(native_readable(arena, text), "\n#line "));
        }
        native_files_close(files);
    }
    return is_read;
}

const FuzzSubject fuzz_includes = {
    "includes",
    "main.c",
    200,
    sample_includes,
    "# \n#include \n#define \n#endif \n \r \\\n \" ' < > /* */ // ! use include TILE once "
    "\"outer.h\" \"main.c\" <inner.h> \"\" R\"( )\"",
    read_includes,
    .takes_any_text = true};

static Bytes sample_fortran(Arena *arena, Random *random)
{
    (void)arena;
    return fuzz_text(random_below(random, 2)
                         ? "module filters\n"
                           "  interface\n    subroutine blur(a)\n    end\n  end interface\n"
                           "contains\n"
                           "  pure subroutine Blur(n, & ! the size\n"
                           "      & x, y) bind(c, name = 'Bl&\n&ur')\n"
                           "    integer(8), value :: n; real, dimension(0:, :) :: x\n"
                           "    real(kind = 8) :: y(n, min(n, 2):)\n"
                           "  end subroutine\nend module\n"
                         : "C     FUNCTION BLUR(A)\n"
                           "      REAL*8 FUNCTION BLUR(N,\n"
                           "     1   X, Y)\n"
                           "      INTEGER N\n      VALUE N\n      DIMENSION X(N), Y(:)\n"
                           "   10 BLUR = X(1)\n      END\n");
}

static const char *describe_routine(Arena *arena, const char *source, bool is_fixed_form)
{
    Routine routine;
    Text text = {.arena = arena};
    if (routine_find(arena, source, is_fixed_form, "blur", &routine)) {
        text_append(&text, "%d %s", routine.is_function, routine.symbol);
        for (int i = 0; i < routine.dummies.count; i++)
            text_append(&text, ", %s %d %d", routine.dummies.items[i].name,
                        routine.dummies.items[i].by_value, routine.dummies.items[i].assumes_shape);
    }
    return text_string(&text);
}

/* In either form, comments between the lines change nothing. */
static bool read_fortran(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    const char *source = native_plain_text(arena, read_text(arena, path));
    Text commented = {.arena = arena};
    for (const char *line = source; *line; line = line_next(line))
        text_append(&commented, "%.*s! subroutine blur(it's &\n\n", (int)(line_next(line) - line),
                    line);
    bool is_found = false;
    for (int is_fixed_form = 0; is_fixed_form < 2; is_fixed_form++) {
        const char *routine = describe_routine(arena, source, is_fixed_form);
        FUZZ_REQUIRE(
            strcmp(routine, describe_routine(arena, text_string(&commented), is_fixed_form)) == 0);
        is_found |= *routine != '\0';
    }
    return is_found || diagnose(diagnostic, (Position){path, 0}, "there is no procedure");
}

const FuzzSubject fuzz_fortran = {
    "fortran",
    "blur.f90",
    1000,
    sample_fortran,
    "( ) , : :: ; & &\n \n \t ! ' \" = * subroutine function blur end module interface contains "
    "value dimension( real bind(c) x n",
    read_fortran};

/* The arguments, the global and local extents and the regions, each on its line. */
static Bytes sample_marks(Arena *arena, Random *random)
{
    (void)arena;
    return fuzz_text(random_below(random, 2)
                         ? "size n, size long m, float a, in f32 x[m][n + 2], out f32 y[m][n], "
                           "local int t[2 * (n / 4)],\nn, m\n4, 2\nx[i - 1 : i + 1], y[i]"
                         : "inout u8 x[n], size n\nn % 7 - -1");
}

/* Marks that are accepted become Lua that compiles, and then a kernel or a message. */
static bool read_marks(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    char *rest = (char *)read_text(arena, path);
    KernelSource source = {.opencl = "kernel void marked() {}\n", .entry = "marked"};
    source.arguments = strsep(&rest, "\n");
    source.global = strsep(&rest, "\n");
    source.local = strsep(&rest, "\n");
    source.regions = rest;
    Marked marked;
    if (!marks_read(arena, &source, &marked, diagnostic))
        return false;
    const char *texts[] = {marked.pattern, marked.lua};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        lua_State *lua = luaL_newstate();
        FUZZ_REQUIRE(luaL_loadstring(lua, texts[i]) == LUA_OK ||
                     strstr(lua_tostring(lua, -1), "overflow"));
        lua_close(lua);
        KernelFile *file = kernel_file_open_text(source.entry, texts[i], diagnostic);
        if (!file)
            return false;
        kernel_file_close(file);
    }
    return true;
}

const FuzzSubject fuzz_marks = {
    "marks",
    "marked",
    600,
    sample_marks,
    "( ) [ ] , : + - -- * / % \n size in out inout local f32 uint n m i x end ENV item [n] (n)",
    read_marks};
