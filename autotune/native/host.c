/* The wrapper includes no header, and all its names start with `whet_`, so that it meets neither
 * the source's names nor the knobs' macros. */
#include "autotune/native/host.h"

#include "autotune/native/includes.h"
#include "autotune/native/routine.h"
#include "backends/cpu/compilers.h"
#include "core/base/letters.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Unit *unit;
    const Native *native;
    const int64_t *sizes;
    bool is_cpp, fixes_sizes;
    const char *callee;
    bool *by_address; /* of each parameter */
} Wrapper;

static bool is_buffer(const Native *native, const NativeParameter *parameter)
{
    return parameter->kind == PASS_SCRATCH || parameter->kind == PASS_TEXT ||
           (parameter->kind == PASS_ARGUMENT &&
            native->kernel->arguments.items[parameter->argument].kind == ARGUMENT_ARRAY);
}

/* A number is volatile, or the compiler would specialise the source for it, as it cannot in the
 * program that the source came from. */
static void declare_parameter(Text *text, const Wrapper *wrapper, int index)
{
    const NativeParameter *parameter = &wrapper->native->parameters.items[index];
    const Expr *number = parameter->number;
    if (parameter->kind == PASS_SCRATCH) {
        text_append(text, "    static char whet_p%d[%" PRId64 "] __attribute__((aligned(64)));\n",
                    index, number->integer);
        return;
    }
    if (parameter->kind == PASS_TEXT) {
        text_append(text, "    char whet_p%d[] = {", index);
        for (const char *at = parameter->text; *at; at++)
            text_append(text, "(char)%d, ", *at);
        text_append(text, "0};\n");
        return;
    }
    bool is_array = is_buffer(wrapper->native, parameter);
    const char *type = compiler_type(parameter->type);
    if (number && number->kind == EXPR_REAL)
        text_append(text, "    volatile %s whet_v%d = %a;\n", type, index, number->real);
    else if (number)
        text_append(text, "    volatile %s whet_v%d = %" PRId64 ";\n", type, index,
                    number->integer);
    text_append(text, "    %s %swhet_p%d = (%s%s)whet_%s%d;\n", type, is_array ? "*" : "", index,
                type, is_array ? " *" : "", number ? "v" : "",
                number ? index : parameter->argument);
}

static void append_size_test(Text *text, const Wrapper *wrapper)
{
    const Kernel *kernel = wrapper->native->kernel;
    for (int i = 0, size = 0; wrapper->fixes_sizes && i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            text_append(text, "    if (whet_%d != %" PRId64 ")\n        return %d;\n", i,
                        wrapper->sizes[size++], RETURN_BAD_SIZE);
}

static void append_function(Text *text, const Wrapper *wrapper, const char *name)
{
    const Native *native = wrapper->native;
    const Kernel *kernel = native->kernel;
    if (wrapper->is_cpp)
        text_append(text, "struct whet_pointer {\n    void *whet_address;\n"
                          "    template <class whet_type> operator whet_type *() const\n    {\n"
                          "        return (whet_type *)whet_address;\n    }\n};\n\nextern \"C\" ");
    text_append(text, "int %s(", name);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        const Array *array = argument->array;
        text_append(text, "%s%s%s %swhet_%d", i ? ", " : "",
                    array && array->kind == ARRAY_INPUT ? "const " : "",
                    compiler_type(argument->type), array ? "*" : "", i);
    }
    text_append(text, ")\n{\n");
    append_size_test(text, wrapper);
    for (int i = 0; i < native->parameters.count; i++)
        declare_parameter(text, wrapper, i);
    text_append(text, "    ");
    if (native->returns >= 0)
        text_append(text, "*whet_%d = ", native->returns);
    text_append(text, "%s(", wrapper->callee);
    for (int i = 0; i < native->parameters.count; i++) {
        text_append(text, "%s", i ? ", " : "");
        if (!is_buffer(native, &native->parameters.items[i]))
            text_append(text, "%swhet_p%d", wrapper->by_address[i] ? "&" : "", i);
        else if (wrapper->is_cpp)
            text_append(text, "whet_pointer{whet_p%d}", i);
        else
            text_append(text, "(void *)whet_p%d", i);
    }
    for (int i = 0; native->language == NATIVE_FORTRAN && i < native->parameters.count; i++)
        if (native->parameters.items[i].kind == PASS_TEXT) /* its length follows unseen */
            text_append(text, ", sizeof whet_p%d - 1", i);
    text_append(text, ");\n    return 0;\n}\n");
}

static void add_flag(Code *code, Unit *unit, const char *flag)
{
    UNIT_PUSH(unit, code->flags, flag);
}

static void wrap_c(Code *code, Wrapper *wrapper)
{
    const Native *native = wrapper->native;
    const char *source = code->source.code;
    wrapper->is_cpp =
        native_ends_in(native, (const char *[]){"cpp", "cc", "cxx", "C", "hpp", NULL}) ||
        (strstr(source, "extern \"C\"") && !strstr(source, "__cplusplus"));
    if (wrapper->is_cpp) {
        memcpy(code->ending, "cpp", sizeof code->ending);
        add_flag(code, wrapper->unit, "-lstdc++");
    }
    Text text = {.arena = &wrapper->unit->arena};
    bool clashes = !strcmp(native->entry, code->entry);
    wrapper->callee =
        clashes ? arena_format(text.arena, "whet_original_%s", native->entry) : native->entry;
    if (clashes)
        text_append(&text, "#define %s %s\n", native->entry, wrapper->callee);
    text_append(&text, "%s#line 1 \"the call that `args` describes\"\n", source);
    if (clashes)
        text_append(&text, "#undef %s\n", native->entry);
    append_function(&text, wrapper, code->entry);
    code->source.code = text_string(&text);
}

static const char *fortran_type(Arena *arena, Type type)
{
    return arena_format(arena, "%s(%d)", type_is_real(type) ? "real" : "integer", type_bytes(type));
}

/* Lines that are continued so mean the same in fixed form and in free form. */
static void append_list(Text *text, const char *opening, int count, const char *closing)
{
    text_append(text, "      %-66s&\n", opening);
    for (int i = 0; i < count; i++)
        text_append(text, "     & whet_%-3d%-57s&\n", i, i + 1 < count ? "," : "");
    text_append(text, "     & %s\n", closing);
}

static void declare_dummy(Text *text, Wrapper *wrapper, int index)
{
    const Native *native = wrapper->native;
    const NativeParameter *parameter = &native->parameters.items[index];
    const Array *array = parameter->kind == PASS_ARGUMENT
                             ? native->kernel->arguments.items[parameter->argument].array
                             : NULL;
    text_append(text, "      %s :: whet_%d", fortran_type(text->arena, parameter->type), index);
    for (int i = array ? array->rank - 1 : -1; i >= 0; i--)
        text_append(text, "%s%" PRId64 "%s", i == array->rank - 1 ? "(" : ",",
                    kernel_evaluate(wrapper->unit, native->kernel, wrapper->sizes, array->shape[i])
                        ->integer,
                    i ? "" : ")");
    text_append(text, "\n");
}

/* Only Fortran can make the descriptors that arrays of assumed shape are passed by. */
static const char *describe_shapes(Code *code, Wrapper *wrapper, const Routine *routine)
{
    const Native *native = wrapper->native;
    Arena *arena = &wrapper->unit->arena;
    Text text = {.arena = arena};
    int count = native->parameters.count;
    const char *symbol = arena_format(arena, "whet_%.40s", code->entry);
    const char *kind = routine->is_function ? "function" : "subroutine";
    text_append(&text, "%s#line 1 \"the call that `args` describes\"\n", code->source.code);
    append_list(&text, arena_format(arena, "%s %s(", kind, symbol), count, ") bind(c)");
    text_append(&text, "      %-66s&\n     & whet_entry => %s\n",
                arena_format(arena, "use %s, only:", routine->module), native->entry);
    if (routine->is_function)
        text_append(
            &text, "      %s :: %s\n",
            fortran_type(arena, native->returns < 0
                                    ? TYPE_F64
                                    : native->kernel->arguments.items[native->returns].type),
            symbol);
    for (int i = 0; i < count; i++) {
        declare_dummy(&text, wrapper, i);
        wrapper->by_address[i] = true;
    }
    append_list(&text,
                routine->is_function ? arena_format(arena, "%s = whet_entry(", symbol)
                                     : "call whet_entry(",
                count, ")");
    text_append(&text, "      end %s\n", kind);
    code->source.code = text_string(&text);
    wrapper->fixes_sizes = true;
    return letters_lower(arena, symbol);
}

static bool wrap_fortran(Code *code, Wrapper *wrapper, Diagnostic *diagnostic)
{
    const Native *native = wrapper->native;
    Arena *arena = &wrapper->unit->arena;
    bool is_fixed = native_ends_in(native, (const char *[]){"f", "F", "for", "FOR", "f77", NULL});
    memcpy(code->ending, is_fixed ? "F\0\0" : "F90", sizeof code->ending);
    Routine routine;
    if (!routine_find(arena, code->source.code, is_fixed, native->entry, &routine))
        return diagnose(diagnostic, native->position,
                        "the source defines no subroutine or function '%s'; name one with `entry`",
                        native->entry);
    if (routine.dummies.count != native->parameters.count)
        return diagnose(diagnostic, native->position,
                        "'%s' has %d arguments, and would be given %d; list them in `args`",
                        native->entry, routine.dummies.count, native->parameters.count);
    if (native->returns >= 0 && !routine.is_function)
        return diagnose(diagnostic, native->position,
                        "'%s' is a subroutine, with no result; remove `returns`", native->entry);
    bool assumes_shape = false, has_extras = false;
    for (int i = 0; i < routine.dummies.count; i++) {
        wrapper->by_address[i] = !routine.dummies.items[i].by_value;
        assumes_shape |= routine.dummies.items[i].assumes_shape;
        has_extras |= native->parameters.items[i].kind == PASS_TEXT ||
                      native->parameters.items[i].kind == PASS_SCRATCH;
    }
    if (assumes_shape && has_extras)
        return diagnose(diagnostic, native->position,
                        "'%s' takes arrays of assumed shape, beside which whet passes no text or "
                        "scratch; add a procedure that supplies those, and name it with `entry`",
                        native->entry);
    if (assumes_shape && !routine.module)
        return diagnose(diagnostic, native->position,
                        "'%s' takes arrays of assumed shape, and no module gives its interface; "
                        "add a module procedure that calls it, and name that with `entry`",
                        native->entry);
    const char *symbol = assumes_shape ? describe_shapes(code, wrapper, &routine) : routine.symbol;
    if (!strcmp(symbol, code->entry))
        return diagnose(diagnostic, native->position,
                        "the source already binds the name '%s'; give the kernel another name",
                        symbol);

    Text glue = {.arena = arena};
    wrapper->callee = "whet_original";
    text_append(&glue, "%s whet_original(",
                native->returns < 0
                    ? "void"
                    : compiler_type(native->kernel->arguments.items[native->returns].type));
    for (int i = 0; i < native->parameters.count; i++) {
        const NativeParameter *parameter = &native->parameters.items[i];
        bool is_pointer = wrapper->by_address[i] || is_buffer(native, parameter);
        text_append(&glue, "%s%s", i ? ", " : "",
                    is_pointer ? "void *" : compiler_type(parameter->type));
    }
    for (int i = 0; i < native->parameters.count; i++)
        text_append(&glue, "%s",
                    native->parameters.items[i].kind == PASS_TEXT ? ", __SIZE_TYPE__" : "");
    text_append(&glue, ") __asm__(%s);\n\n", quote_for_c(arena, symbol));
    append_function(&glue, wrapper, code->entry);
    LIST_PUSH(arena, code->glue, text_string(&glue));
    return true;
}

bool native_wrap_host(Code *code, Unit *unit, const Native *native, const int64_t *sizes,
                      bool *fixes_sizes, Diagnostic *diagnostic)
{
    Wrapper wrapper = {unit, native, sizes, .fixes_sizes = native->uses_sizes,
                       .by_address = UNIT_NEW(unit, bool, native->parameters.count + 1)};
    for (int i = 0; i < native->parameters.count; i++)
        wrapper.by_address[i] = native->parameters.items[i].by_address;

    /* As in a program, the source's functions then call each other, and may be inlined, even where
     * the C library has one of the same name. */
    add_flag(code, unit, "-fno-semantic-interposition");
    add_flag(code, unit, "-Wl,-Bsymbolic");
    code->alignment = native->alignment;
    if (native->language == NATIVE_C)
        wrap_c(code, &wrapper);
    else if (!wrap_fortran(code, &wrapper, diagnostic))
        return false;
    *fixes_sizes = wrapper.fixes_sizes;
    return true;
}
