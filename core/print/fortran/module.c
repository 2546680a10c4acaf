/* Modules: of generated code, and of interfaces to it. */
#include "core/base/letters.h"
#include "core/print/fortran/writer.h"
#include "core/schedule/edit.h"

#include <ctype.h>
#include <string.h>

/* A literal's kind follows an underscore, as in 1.0_f64. */
static bool mentions(const char *code, const char *word)
{
    for (const char *at = code; (at = strstr(at, word)); at++) {
        bool is_kind = at > code + 1 && at[-1] == '_' && isdigit((unsigned char)at[-2]);
        if ((at == code || !letter_is_in_name(at[-1]) || is_kind) &&
            !letter_is_in_name(at[strlen(word)]))
            return true;
    }
    return false;
}

/* Compilers warn of what is imported and not used. */
static void use_mentioned(Writer *writer, const char *lead, const char *const *imports, int count,
                          const char *code)
{
    NameList used = {0};
    for (int i = 0; i < count; i++)
        if (mentions(code,
                     WRITER_FORMAT(writer, "%.*s", (int)strcspn(imports[i], " "), imports[i])))
            UNIT_PUSH(writer->unit, used, imports[i]);
    if (used.count)
        writer_line(writer, "%s, only: %s", lead, name_list_join(&writer->unit->arena, used));
}

static void use_kinds(Writer *writer, const char *code)
{
    static const char *const imports[] = {"c_int",
                                          "c_intptr_t",
                                          "c_loc",
                                          "i8 => c_int8_t",
                                          "i16 => c_int16_t",
                                          "i32 => c_int32_t",
                                          "i64 => c_int64_t",
                                          "f32 => c_float",
                                          "f64 => c_double"};
    use_mentioned(writer, "use, intrinsic :: iso_c_binding", imports, COUNT_OF(imports), code);
}

static const char *finish(Arena *arena, Writer *writer, const char *module, const char *procedures)
{
    const char *text = arena_format(arena, "module %s\n%s\ncontains\n%s\nend module %s\n", module,
                                    text_string(&writer->text), procedures, module);
    unit_release(writer->unit);
    return text;
}

const char *fortran_module(Arena *arena, const char *binding, const Source *sources, int count)
{
    static const char *const openmp[] = {"omp_get_max_threads", "omp_get_thread_num"};
    Unit unit = {0};
    Text code = {.arena = &unit.arena};
    NameList helpers = {0};
    for (int i = 0; i < count; i++) {
        text_append(&code, "\n%s", sources[i].code);
        for (int k = 0; k < sources[i].definitions.count; k++)
            if (!name_list_has(helpers, sources[i].definitions.items[k]))
                LIST_PUSH(&unit.arena, helpers, sources[i].definitions.items[k]);
    }
    for (int i = 0; i < helpers.count; i++)
        text_append(&code, "\n%s", helpers.items[i]);

    const char *function = fortran_identifier(arena, binding);
    Writer writer = {.unit = &unit, .text = {.arena = &unit.arena}, .indent = 1};
    use_kinds(&writer, text_string(&code));
    use_mentioned(&writer, "!$ use omp_lib", openmp, COUNT_OF(openmp), text_string(&code));
    writer_line(&writer, "implicit none");
    writer_line(&writer, "private");
    writer_line(&writer, "public :: %s", function);
    return finish(arena, &writer, arena_format(arena, "%s_code", function), text_string(&code));
}

static Writer entry_writer(const FortranEntry *entry, int indent)
{
    Writer writer = writer_new(entry->unit, entry->kernel, NULL,
                               fortran_identifier(&entry->unit->arena, entry->binding));
    writer.indent = indent;
    return writer;
}

static const char *interface_of(const FortranEntry *entry, const char *function)
{
    Writer writer = entry_writer(entry, 2);
    writer_line(&writer, "function %s(%s) result(status) bind(C, name=\"%s\")", function,
                name_list_join(&writer.unit->arena, writer.argument_names), entry->binding);
    writer.indent++;
    writer_line(&writer, "import");
    writer_declare_arguments(&writer, writer_type(TYPE_INDEX), "value");
    writer_line(&writer, "integer(c_int) :: status");
    writer.indent--;
    writer_line(&writer, "end function %s", function);
    return text_string(&writer.text);
}

/* Its arrays are of assumed size, as bounds made of default integers could overflow. */
static const char *subroutine_of(const FortranEntry *entry, const char *function)
{
    Writer writer = entry_writer(entry, 1);
    NameList dummies = {0}, actuals = {0};
    for (int i = 0; i < entry->kernel->arguments.count; i++) {
        const char *name = writer.argument_names.items[i];
        UNIT_PUSH(entry->unit, dummies, name);
        UNIT_PUSH(entry->unit, actuals,
                  entry->kernel->arguments.items[i].kind == ARGUMENT_SIZE
                      ? WRITER_FORMAT(&writer, "int(%s, i64)", name)
                      : name);
    }
    UNIT_PUSH(entry->unit, dummies, "stat");
    writer_line(&writer, "recursive subroutine run_%s(%s)", function,
                name_list_join(&writer.unit->arena, dummies));
    writer.indent++;
    writer.assumes_sizes = true;
    writer_declare_arguments(&writer, "integer", "intent(in)");
    writer_line(&writer, "integer, intent(out), optional :: stat");
    writer_line(&writer, "call whet_settle(\"%s\", %s(%s), stat)", function, function,
                name_list_join(&writer.unit->arena, actuals));
    writer.indent--;
    writer_line(&writer, "end subroutine run_%s", function);
    return text_string(&writer.text);
}

static const char settle[] =
    "  recursive subroutine whet_settle(kernel, status, stat)\n"
    "    use, intrinsic :: iso_fortran_env, only: error_unit\n"
    "    character(*), intent(in) :: kernel\n"
    "    integer(c_int), intent(in) :: status\n"
    "    integer, intent(out), optional :: stat\n"
    "    character(*), parameter :: causes(3) = [character(40) :: \"a size is out of range\", &\n"
    "        \"memory ran out\", \"the device cannot run it\"]\n"
    "    if (present(stat)) then\n"
    "      stat = status\n"
    "    else if (status /= 0) then\n"
    "      write (error_unit, \"(3a)\") kernel, \": \", trim(causes(min(status, 3)))\n"
    "      error stop 1\n"
    "    end if\n"
    "  end subroutine whet_settle\n";

const char *fortran_bindings(Arena *arena, const char *library, const FortranEntry *entries,
                             int count)
{
    Unit unit = {0};
    Text interfaces = {.arena = &unit.arena}, subroutines = {.arena = &unit.arena};
    const char **functions = UNIT_NEW(&unit, const char *, count);
    for (int i = 0; i < count; i++) {
        functions[i] = fortran_identifier(&unit.arena, entries[i].binding);
        text_append(&interfaces, "%s%s", i ? "\n" : "", interface_of(&entries[i], functions[i]));
        text_append(&subroutines, "\n%s", subroutine_of(&entries[i], functions[i]));
    }
    text_append(&subroutines, "\n%s", settle);

    Writer writer = {.unit = &unit, .text = {.arena = &unit.arena}, .indent = 1};
    use_kinds(&writer, text_string(&interfaces));
    writer_line(&writer, "implicit none");
    writer_line(&writer, "private");
    for (int i = 0; i < count; i++)
        writer_line(&writer, "public :: %s, run_%s", functions[i], functions[i]);
    text_append(&writer.text, "\n  interface\n%s  end interface\n", text_string(&interfaces));
    return finish(arena, &writer,
                  arena_format(arena, "%s_module", fortran_identifier(arena, library)),
                  text_string(&subroutines));
}
