#include "backends/fpga/simulation.h"

#include "backends/fpga/foreign.h"
#include "backends/fpga/fpga.h"
#include "backends/system/process.h"
#include "core/base/text.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Address space only. On-chip memories are local arrays, of tens of megabytes on a large part. */
#define STACK_BYTES ((size_t)1 << 30)
#define GUARD_BYTES ((size_t)16 << 20)

const char *const simulation_flags[] = {
    "-std=gnu++14", "-O2", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno", "-w", NULL,
};

bool simulation_find_compiler(char *path, size_t size, Diagnostic *diagnostic)
{
    const char *named = getenv("WHET_CXX");
    if (named && *named)
        return process_find_program(named, path, size) ||
               diagnose(
                   diagnostic, NO_POSITION,
                   "WHET_CXX is '%s', which is not a program; name a C++ compiler, or unset it",
                   named);
    return process_find_program("g++", path, size) || process_find_program("clang++", path, size) ||
           diagnose(diagnostic, NO_POSITION,
                    "no C++ compiler was found, so no design can be validated; install g++, or "
                    "name one in WHET_CXX");
}

const char *simulation_caller(Arena *arena, const char *entry, const Wiring *wiring)
{
    Text text = {.arena = arena};
    text_append(&text,
                "#include <stdint.h>\n\n"
                "// Becomes whichever kind of pointer a parameter is.\n"
                "struct whet_pointer {\n"
                "    void *address;\n"
                "    template <typename T> operator T *() const { return (T *)address; }\n"
                "};\n\n"
                "extern \"C\" void whet_simulate(const char *whet_values)\n{\n"
                "    %s(",
                entry);
    for (int i = 0; i < wiring->pin_count; i++) {
        const Pin *pin = &wiring->pins[i];
        text_append(&text, "%s*(const %s *)(whet_values + %d)", i ? ",\n        " : "",
                    pin->kind == PARAMETER_BUFFER ? "whet_pointer" : print_c_type(pin->type),
                    8 * i);
    }
    text_append(&text, ");\n}\n");
    return text_string(&text);
}

const char *const *simulation_command(Arena *arena, const Device *device, const Code *const *codes,
                                      int count, const char *folder, const char *output,
                                      Diagnostic *diagnostic)
{
    assert(count == 1);
    const Code *code = codes[0];
    char *compiler = arena_allocate(arena, PATH_MAX);
    if (!simulation_find_compiler(compiler, PATH_MAX, diagnostic))
        return NULL;
    const char *stand_ins = arena_format(arena, "%s/stand-ins", folder);
    if (!folder_make(stand_ins, diagnostic))
        return NULL;
    for (const SimulationHeader *header = code->is_foreign ? foreign_simulation_headers
                                                           : simulation_headers;
         header->name; header++)
        if (!file_write_text(arena_format(arena, "%s/%s", stand_ins, header->name), header->text,
                             diagnostic))
            return NULL;
    Wiring wiring = wiring_unpack(arena, code);
    const char *source =
        arena_format(arena, "%s/%s", folder, fpga_source_name(arena, device, code));
    const char *text = arena_format(arena, "%s\n%s", print_file(arena, &code->source, 1),
                                    simulation_caller(arena, code->entry, &wiring));
    if (!file_write_text(source, text, diagnostic))
        return NULL;

    NameList line = {0};
    LIST_PUSH(arena, line, compiler);
    for (const char *const *flag = simulation_flags; *flag; flag++)
        LIST_PUSH(arena, line, *flag);
    for (int i = 0; i < code->flags.count; i++)
        LIST_PUSH(arena, line, code->flags.items[i]);
    const char *vitis = code->is_foreign ? foreign_vitis_headers(arena) : NULL;
    if (vitis)
        LIST_PUSH(arena, line, arena_format(arena, "-isystem%s", vitis));
    /* A kernel may share its name with a function of the C library. */
    const char *rest[] = {
        "-fPIC",   "-shared", "-pipe", "-Wl,-Bsymbolic", code->is_foreign ? "-idirafter" : "-I",
        stand_ins, "-o",      output,  source,           NULL};
    for (int i = 0; i < COUNT_OF(rest); i++)
        LIST_PUSH(arena, line, rest[i]);
    return line.items;
}

bool simulation_load(Simulation *simulation, const Host *host)
{
    simulation->library = dlopen(host->build, RTLD_NOW | RTLD_LOCAL);
    void *call = simulation->library ? dlsym(simulation->library, "whet_simulate") : NULL;
    simulation->call = (void (*)(const Value *))call;
    return call || diagnose(host->diagnostic, NO_POSITION, "cannot load the build: %s", dlerror());
}

void simulation_unload(Simulation *simulation)
{
    if (simulation->library)
        dlclose(simulation->library);
    *simulation = (Simulation){0};
}

typedef struct {
    const Simulation *simulation;
    const Host *host;
    const Value *arguments;
} Job;

static void *call_units(void *context)
{
    const Job *job = context;
    const Wiring *wiring = &job->host->wiring;
    Arena arena = {0};
    Value *values = ARENA_NEW(&arena, Value, wiring->pin_count + 1);
    for (int unit = 0; unit < wiring->unit_count; unit++) {
        for (int pin = 0; pin < wiring->pin_count; pin++)
            values[pin] = host_value(job->host, unit, pin, job->arguments);
        job->simulation->call(values);
    }
    arena_release(&arena);
    return NULL;
}

bool simulation_run(const Simulation *simulation, const Host *host, const Value *arguments)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    Job job = {simulation, host, arguments};
    int error = pthread_create(&thread, &attributes, call_units, &job);
    pthread_attr_destroy(&attributes);
    if (error)
        return diagnose(host->diagnostic, NO_POSITION, "cannot start the simulation: %s",
                        strerror(error));
    pthread_join(thread, NULL);
    return true;
}

/* Without XRT, each buffer ends at pages that cannot be touched, so that a burst past its end
 * fails here as it might on a card. */
typedef struct {
    char *span;
    size_t bytes;
} Mapping;

typedef struct {
    Simulation simulation;
    LIST(Mapping) mappings;
} Plain;

static void *map_guarded(Host *host, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    Mapping mapping = {.bytes = usable + 2 * GUARD_BYTES};
    mapping.span =
        mmap(NULL, mapping.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping.span != MAP_FAILED)
        LIST_PUSH(&host->arena, ((Plain *)host->state)->mappings, mapping);
    if (mapping.span != MAP_FAILED &&
        mprotect(mapping.span + GUARD_BYTES, usable, PROT_READ | PROT_WRITE) == 0)
        return mapping.span + GUARD_BYTES + usable - bytes;
    diagnose(host->diagnostic, NO_POSITION, "cannot map a unit's buffer: %s", strerror(errno));
    return NULL;
}

static bool plain_open(Host *host)
{
    Plain *plain = ARENA_NEW(&host->arena, Plain, 1);
    host->state = plain;
    const Wiring *wiring = &host->wiring;
    for (int i = 0; i < wiring->unit_count * wiring->pin_count; i++) {
        int unit = i / wiring->pin_count, pin = i % wiring->pin_count;
        if (wiring->pins[pin].kind != PARAMETER_BUFFER)
            continue;
        host->memory[i] = map_guarded(host, host_buffer_bytes(host, unit, pin));
        if (!host->memory[i])
            return false;
    }
    return simulation_load(&plain->simulation, host);
}

static void plain_close(Host *host)
{
    Plain *plain = host->state;
    simulation_unload(&plain->simulation);
    for (int i = 0; i < plain->mappings.count; i++)
        munmap(plain->mappings.items[i].span, plain->mappings.items[i].bytes);
}

static bool plain_move(Host *host, int unit, int pin, Direction direction)
{
    (void)host, (void)unit, (void)pin, (void)direction;
    return true;
}

static bool plain_run(Host *host, const Value *arguments)
{
    return simulation_run(&((const Plain *)host->state)->simulation, host, arguments);
}

const HostKind host_simulation = {NULL, plain_open, plain_close, plain_move, plain_run};
