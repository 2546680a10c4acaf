#include "backends/code.h"

#include "backends/backend.h"
#include "backends/cpu/instruction_sets.h"
#include "backends/fpga/fpga.h"
#include "backends/plan.h"
#include "backends/system/packer.h"

#include <assert.h>
#include <string.h>

/* Each passes a list's count. The second leaves its items to the caller. */
#define PASS_LIST(packer, list) VISIT_LIST(packer_pass_items, packer, list)
#define OPEN_LIST(packer, list) VISIT_LIST(packer_find_items, packer, list)
#define VISIT_LIST(visit, packer, list)                                                            \
    do {                                                                                           \
        PACKER_PASS(packer, (list).count);                                                         \
        (list).items = (__typeof__((list).items))visit(packer, (const void *)(list).items,         \
                                                       (list).count, sizeof *(list).items);        \
    } while (0)

static void pass_names(Packer *packer, NameList *names)
{
    OPEN_LIST(packer, *names);
    for (int i = 0; i < names->count; i++)
        packer_pass_text(packer, &names->items[i]);
}

static void pass_foreign(Packer *packer, Code *code)
{
    PACKER_PASS(packer, code->ending);
    pass_names(packer, &code->glue);
    PACKER_PASS(packer, code->outside);
    PACKER_PASS(packer, code->is_foreign);
    PACKER_PASS(packer, code->group_bytes);
    PACKER_PASS(packer, code->alignment);
    PASS_LIST(packer, code->bindings);
    OPEN_LIST(packer, code->symbols);
    for (int i = 0; i < code->symbols.count; i++) {
        SymbolBinding *symbol = &code->symbols.items[i];
        packer_pass_text(packer, &symbol->name);
        PACKER_PASS(packer, symbol->index);
        PACKER_PASS(packer, symbol->bytes);
    }
}

static void pass_design(Packer *packer, Code *code)
{
    int size = (int)code->wiring.size;
    PACKER_PASS(packer, size);
    code->wiring = (Bytes){packer_pass_items(packer, code->wiring.data, size, 1), (size_t)size};
    const char *image = code->image ? code->image : "";
    packer_pass_text(packer, &image);
    code->image = *image ? image : NULL;
}

static void pass_launches(Packer *packer, Code *code)
{
    OPEN_LIST(packer, code->passes);
    for (int i = 0; i < code->passes.count; i++) {
        Pass *pass = &code->passes.items[i];
        packer_pass_text(packer, &pass->name);
        PACKER_PASS(packer, pass->items);
        PACKER_PASS(packer, pass->counter_count);
    }
    OPEN_LIST(packer, code->launches);
    for (int i = 0; i < code->launches.count; i++) {
        Launch *launch = &code->launches.items[i];
        PACKER_PASS(packer, launch->pass);
        PACKER_PASS(packer, launch->groups);
        PACKER_PASS(packer, launch->first);
        packer_pass(packer, launch->counters,
                    (size_t)code->passes.items[launch->pass].counter_count * sizeof(int64_t));
    }
}

static void pass_code(Packer *packer, void *structure)
{
    Code *code = structure;
    PACKER_PASS(packer, code->key);
    pass_names(packer, &code->source.definitions);
    packer_pass_text(packer, &code->source.code);
    packer_pass_text(packer, &code->entry);
    packer_pass_text(packer, &code->compiler);
    pass_names(packer, &code->flags);
    PACKER_PASS(packer, code->alone);
    PACKER_PASS(packer, code->takes_offsets);
    pass_design(packer, code);
    pass_foreign(packer, code);
    PASS_LIST(packer, code->parameters);
    PASS_LIST(packer, code->temporaries);
    pass_launches(packer, code);
}

Bytes code_pack(Arena *arena, const Code *code)
{
    Code fields = *code;
    return packer_write(arena, pass_code, &fields);
}

const Code *code_unpack(Arena *arena, Bytes *packed)
{
    Code *code = ARENA_NEW(arena, Code, 1);
    size_t used = packer_read(arena, pass_code, code, packed->data);
    assert(used <= packed->size);
    *packed = (Bytes){(const char *)packed->data + used, packed->size - used};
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
