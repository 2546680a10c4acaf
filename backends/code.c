#include "backends/code.h"

#include "backends/backend.h"
#include "backends/cpu/instruction_sets.h"
#include "backends/fpga/fpga.h"
#include "backends/plan.h"

#include <assert.h>
#include <string.h>

/* One walk over a Code's fields serves to write it and to read it. */
typedef struct {
    Arena *arena;
    bool reading;
    char *bytes; /* NULL while only measuring */
    size_t used;
} Packer;

static void pass_bytes(Packer *packer, void *value, size_t size)
{
    if (size && packer->reading)
        memcpy(value, packer->bytes + packer->used, size);
    else if (size && packer->bytes)
        memcpy(packer->bytes + packer->used, value, size);
    packer->used += size;
}

static void pass_text(Packer *packer, const char **text)
{
    if (packer->reading) {
        *text = packer->bytes + packer->used;
        packer->used += strlen(*text) + 1;
    } else {
        pass_bytes(packer, (void *)*text, strlen(*text) + 1);
    }
}

/* Passes the count, and returns where the items are or will be. */
static void *pass_list(Packer *packer, void *items, int *count, size_t item_bytes)
{
    pass_bytes(packer, count, sizeof *count);
    return packer->reading ? arena_allocate(packer->arena, (size_t)*count * item_bytes) : items;
}

static void pass_names(Packer *packer, NameList *names)
{
    names->items =
        (const char **)pass_list(packer, (void *)names->items, &names->count, sizeof(char *));
    for (int i = 0; i < names->count; i++)
        pass_text(packer, &names->items[i]);
}

static void pass_foreign(Packer *packer, Code *code)
{
    pass_bytes(packer, code->ending, sizeof code->ending);
    pass_names(packer, &code->glue);
    pass_bytes(packer, &code->outside, sizeof code->outside);
    pass_bytes(packer, &code->is_foreign, sizeof code->is_foreign);
    pass_bytes(packer, &code->group_bytes, sizeof code->group_bytes);
    pass_bytes(packer, &code->alignment, sizeof code->alignment);
    code->bindings.items =
        pass_list(packer, code->bindings.items, &code->bindings.count, sizeof(ParameterBinding));
    pass_bytes(packer, code->bindings.items,
               (size_t)code->bindings.count * sizeof(ParameterBinding));
    code->symbols.items =
        pass_list(packer, code->symbols.items, &code->symbols.count, sizeof(SymbolBinding));
    for (int i = 0; i < code->symbols.count; i++) {
        SymbolBinding *symbol = &code->symbols.items[i];
        pass_text(packer, &symbol->name);
        pass_bytes(packer, &symbol->index, sizeof symbol->index);
        pass_bytes(packer, &symbol->bytes, sizeof symbol->bytes);
    }
}

static void pass_design(Packer *packer, Code *code)
{
    int size = (int)code->wiring.size;
    void *wiring = pass_list(packer, (void *)code->wiring.data, &size, 1);
    pass_bytes(packer, wiring, (size_t)size);
    code->wiring = (Bytes){wiring, (size_t)size};
    const char *image = code->image ? code->image : "";
    pass_text(packer, &image);
    code->image = *image ? image : NULL;
}

static void pass_code(Packer *packer, Code *code)
{
    pass_bytes(packer, &code->key, sizeof code->key);
    pass_names(packer, &code->source.definitions);
    pass_text(packer, &code->source.code);
    pass_text(packer, &code->entry);
    pass_text(packer, &code->compiler);
    pass_names(packer, &code->flags);
    pass_bytes(packer, &code->alone, sizeof code->alone);
    pass_bytes(packer, &code->takes_offsets, sizeof code->takes_offsets);
    pass_design(packer, code);
    pass_foreign(packer, code);

    code->parameters.items =
        pass_list(packer, code->parameters.items, &code->parameters.count, sizeof(Type));
    pass_bytes(packer, code->parameters.items, (size_t)code->parameters.count * sizeof(Type));
    code->temporaries.items =
        pass_list(packer, code->temporaries.items, &code->temporaries.count, sizeof(int64_t));
    pass_bytes(packer, code->temporaries.items, (size_t)code->temporaries.count * sizeof(int64_t));

    /* Field by field, as padding must not reach a key. */
    code->passes.items = pass_list(packer, code->passes.items, &code->passes.count, sizeof(Pass));
    for (int i = 0; i < code->passes.count; i++) {
        Pass *pass = &code->passes.items[i];
        pass_text(packer, &pass->name);
        pass_bytes(packer, pass->items, sizeof pass->items);
        pass_bytes(packer, &pass->counter_count, sizeof pass->counter_count);
    }
    code->launches.items =
        pass_list(packer, code->launches.items, &code->launches.count, sizeof(Launch));
    for (int i = 0; i < code->launches.count; i++) {
        Launch *launch = &code->launches.items[i];
        pass_bytes(packer, &launch->pass, sizeof launch->pass);
        pass_bytes(packer, launch->groups, sizeof launch->groups);
        pass_bytes(packer, launch->first, sizeof launch->first);
        pass_bytes(packer, launch->counters,
                   (size_t)code->passes.items[launch->pass].counter_count * sizeof(int64_t));
    }
}

Bytes code_pack(Arena *arena, const Code *code)
{
    Code fields = *code;
    Packer packer = {0};
    pass_code(&packer, &fields);
    packer = (Packer){.bytes = arena_allocate(arena, packer.used)};
    pass_code(&packer, &fields);
    return (Bytes){packer.bytes, packer.used};
}

const Code *code_unpack(Arena *arena, Bytes *packed)
{
    Packer packer = {.arena = arena, .reading = true, .bytes = (char *)packed->data};
    Code *code = ARENA_NEW(arena, Code, 1);
    pass_code(&packer, code);
    assert(packer.used <= packed->size);
    *packed = (Bytes){packer.bytes + packer.used, packed->size - packer.used};
    return code;
}

const Code *code_copy(Arena *arena, const Code *code)
{
    Bytes packed = code_pack(arena, code);
    return code_unpack(arena, &packed);
}

void code_set_key(Code *code, const Device *device)
{
    Arena arena = {0};
    code->key = (Key){0};
    Bytes packed = code_pack(&arena, code);
    key_add(&code->key, packed.data, packed.size);
    arena_release(&arena);

    key_add_text(&code->key, device->backend);
    key_add_text(&code->key, device->model);
    key_add_text(&code->key, device->driver);
    for (const char *const *flag = backend_named(device->backend)->flags; *flag; flag++)
        key_add_text(&code->key, *flag);
    if (device->target.language == LANGUAGE_HLS)
        for (const SimulationHeader *header = simulation_headers; header->name; header++)
            key_add_text(&code->key, header->text);
    const Compiler *compiler = device_compiler(device, code->compiler);
    if (compiler)
        key_add_text(&code->key, compiler->identity.text);
}

Code code_start(Arena *arena, const Device *device, const Kernel *kernel, const char *compiler)
{
    Code code = {.compiler = ""};
    if (device->target.family == FAMILY_CPU)
        code.compiler = compiler ? compiler : device->compilers[0].name;
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        LIST_PUSH(arena, code.parameters,
                  argument->kind == ARGUMENT_ARRAY ? PARAMETER_ARRAY : argument->type);
    }
    return code;
}

const Code *code_emit(Arena *arena, const Device *device, Unit *unit, const Program *program,
                      const int64_t *sizes, const char *compiler)
{
    if (device->target.language == LANGUAGE_FORTRAN)
        return code_from_fortran(arena, device, program->kernel,
                                 print_program(unit, program, CODE_ENTRY).code, CODE_ENTRY,
                                 instruction_set_device_flags(&unit->arena, device));
    Code code = code_start(&unit->arena, device, program->kernel, compiler);
    code.entry = CODE_ENTRY;
    code.takes_offsets = program->takes_offsets;
    code.flags = instruction_set_device_flags(&unit->arena, device);
    if (device->target.family == FAMILY_GPU && !plan_launches(&code, unit, program, sizes))
        return NULL;
    if (device->target.family == FAMILY_FPGA)
        fpga_emit(&code, unit, program, sizes);
    else
        code.source = print_program(unit, program, code.entry);
    code_set_key(&code, device);
    return code_copy(arena, &code);
}

static const Code *from_text(Arena *arena, const Device *device, Code code, const char *text,
                             const char *entry, NameList flags)
{
    code.source.code = text;
    code.entry = entry;
    code.flags = flags;
    code.alone = true;
    code_set_key(&code, device);
    return code_copy(arena, &code);
}

const Code *code_from_c(Arena *arena, const Device *device, const Kernel *kernel, const char *text,
                        const char *entry, const char *compiler, NameList flags)
{
    return from_text(arena, device, code_start(arena, device, kernel, compiler), text, entry,
                     flags);
}

const Code *code_from_fortran(Arena *arena, const Device *device, const Kernel *kernel,
                              const char *text, const char *entry, NameList flags)
{
    Code code = code_start(arena, device, kernel, FORTRAN_COMPILER);
    memcpy(code.ending, "f90", sizeof code.ending);
    return from_text(arena, device, code, text, entry, flags);
}

static int64_t whole_number(Value value, Type type)
{
    switch (type) {
    case TYPE_I8:
        return value.i8;
    case TYPE_U8:
        return value.u8;
    case TYPE_I16:
        return value.i16;
    case TYPE_U16:
        return value.u16;
    case TYPE_I32:
        return value.i32;
    case TYPE_U32:
        return value.u32;
    default:
        return value.i64;
    }
}

/* Every host here is little-endian, so a narrower integer is the start of a wider one. */
Value code_bind(const Code *code, const ParameterBinding *binding, const Value *arguments,
                size_t *bytes)
{
    Type type = (Type)binding->type;
    *bytes = type == PARAMETER_ARRAY ? sizeof(Buffer) : (size_t)type_bytes(type);
    if (binding->kind != BINDING_ARGUMENT)
        return binding->number;
    Value value = arguments[binding->index];
    if (type == PARAMETER_ARRAY)
        return value;
    Type given = code->parameters.items[binding->index];
    if (!type_is_real(type))
        return (Value){.i64 = whole_number(value, given)};
    double real = given == TYPE_F32   ? value.f32
                  : given == TYPE_F64 ? value.f64
                                      : (double)whole_number(value, given);
    return type == TYPE_F32 ? (Value){.f32 = (float)real} : (Value){.f64 = real};
}

const char *code_describe_misfit(Arena *arena, const Code *code, int parameter)
{
    const ParameterBinding *binding = &code->bindings.items[parameter];
    Type type = binding->type == TYPE_INDEX ? TYPE_I64 : (Type)binding->type;
    return arena_format(arena,
                        "parameter %d of %s does not take the %s that it would be given; list the "
                        "entry's own parameters in `args`, with types such as {n, whet.i32}",
                        parameter + 1, code->entry,
                        binding->kind == BINDING_LOCAL ? "local memory"
                        : type == PARAMETER_ARRAY      ? "array"
                                                       : type_name(type));
}
