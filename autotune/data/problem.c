#include "autotune/data/problem.h"

#include "autotune/data/algorithm_key.h"
#include "autotune/data/defaults.h"
#include "autotune/data/element.h"
#include "autotune/data/folder.h"
#include "core/ir/dump.h"
#include "core/ir/walk.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The data, the expected values and a worker's own arrays must all fit the host's memory. */
enum { COPIES_HELD = 3 };

bool slot_is_written(const Slot *slot)
{
    return slot->kind == ARGUMENT_ARRAY && slot->role != ARRAY_INPUT;
}

ElementName slot_element_name(const Slot *slot, int64_t index)
{
    ElementName name;
    size_t used = (size_t)snprintf(name.text, sizeof name.text, "%s", slot->name);
    int64_t before = 1;
    for (int i = 0; i < slot->rank; before *= slot->shape[i++]) {
        int64_t stride = slot->column_major ? before : slot->elements / before / slot->shape[i];
        used += (size_t)snprintf(name.text + used, sizeof name.text - used, "[%" PRId64 "]",
                                 slot->lower_bounds[i] + index / stride % slot->shape[i]);
    }
    return name;
}

size_t round_to_pages(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

void *problem_initial(const Problem *problem, const Slot *slot)
{
    return problem->memory + slot->initial;
}

void *problem_expected(const Problem *problem, const Slot *slot)
{
    return problem->memory + slot->expected;
}

void *problem_result(const Problem *problem, const Slot *slot)
{
    return problem->memory + slot->result;
}

/* An inner dimension's extent with the gap after it, which a variant must leave alone. 0 where the
 * array has no elements. */
static int64_t room_in(Unit *unit, const Kernel *kernel, const Array *array, const int64_t *sizes,
                       int place)
{
    const Expr *outer = kernel_evaluate(unit, kernel, sizes, array->strides[place - 1]);
    const Expr *own = kernel_evaluate(unit, kernel, sizes, array->strides[place]);
    return outer->kind == EXPR_INTEGER && own->kind == EXPR_INTEGER && own->integer > 0 &&
                   outer->integer / own->integer > 0
               ? outer->integer / own->integer
               : 0;
}

/* `*total` is the bytes of the arrays so far, in a type that cannot overflow. */
static bool shape_slot(Slot *slot, Unit *unit, const Kernel *kernel, const Array *array,
                       const int64_t *sizes, double *total, Diagnostic *diagnostic)
{
    slot->role = array->kind;
    slot->rank = array->rank;
    slot->column_major = array->column_major;
    double elements = 1;
    for (int i = 0; i < array->rank; i++) {
        int place = array_dimension(array, i);
        const Expr *extent = kernel_evaluate(unit, kernel, sizes, array->shape[place]);
        const Expr *lowest = kernel_evaluate(unit, kernel, sizes, array->lower_bounds[place]);
        slot->lower_bounds[i] = lowest->kind == EXPR_INTEGER ? lowest->integer : 0;
        if (extent->kind != EXPR_INTEGER || extent->integer < 0)
            return diagnose(diagnostic, array->position,
                            "at these sizes dimension %d of '%s', %s, is %s; choose other sizes",
                            i + 1, slot->name, dump_expr(unit, array->shape[place]),
                            extent->kind == EXPR_INTEGER ? "negative" : "a division by zero");
        slot->shape[i] = place ? room_in(unit, kernel, array, sizes, place) : 0;
        if (!slot->shape[i])
            slot->shape[i] = extent->integer;
        elements *= (double)slot->shape[i];
    }
    *total += elements * type_bytes(slot->type);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (COPIES_HELD * *total > memory)
        return diagnose(diagnostic, array->position,
                        "with '%s' the arrays take %.3g GB at these sizes, and validating needs %d "
                        "times that, but this machine has %.3g GB; choose smaller sizes",
                        slot->name, 1e-9 * *total, COPIES_HELD, 1e-9 * memory);
    slot->elements = (int64_t)elements;
    slot->bytes = (size_t)slot->elements * (size_t)type_bytes(slot->type);
    return true;
}

static size_t reserve(Problem *problem, size_t bytes)
{
    problem->memory_bytes += round_to_pages(bytes + 1);
    return problem->memory_bytes - bytes;
}

int array_crossings(const Kernel *kernel, const Array *array)
{
    bool both = array->kind == ARRAY_INOUT &&
                (stmt_is_empty(kernel->body) || stmt_reads(kernel->body, array));
    return both ? 2 : 1;
}

static bool describe_slots(Problem *problem, Unit *unit, const Kernel *kernel, const int64_t *sizes,
                           Diagnostic *diagnostic)
{
    const int64_t *size = sizes;
    double total = 0;
    for (int i = 0; i < problem->slot_count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        Slot *slot = &problem->slots[i];
        snprintf(slot->name, sizeof slot->name, "%s", argument->name);
        slot->kind = argument->kind;
        slot->type = argument->type;
        if (argument->kind == ARGUMENT_SIZE) {
            slot->value.i64 = *size++;
        } else if (argument->kind == ARGUMENT_SCALAR && type_is_real(slot->type)) {
            element_set_real(slot->type, &slot->value, 0, argument->default_value->real);
        } else if (argument->kind == ARGUMENT_SCALAR) {
            element_set_integer(slot->type, &slot->value, 0, argument->default_value->integer);
        } else {
            if (!shape_slot(slot, unit, kernel, argument->array, sizes, &total, diagnostic))
                return false;
            slot->initial = reserve(problem, slot->bytes);
            if (slot_is_written(slot)) {
                slot->expected = reserve(problem, slot->bytes);
                slot->result = reserve(problem, slot->bytes);
            }
            problem->traffic_bytes +=
                (int64_t)slot->bytes * array_crossings(kernel, argument->array);
        }
    }
    return true;
}

/* Pages cost nothing until they are touched, which most runs never do to the results. */
static bool map_memory(Problem *problem, Diagnostic *diagnostic)
{
    reserve(problem, 0);
    void *memory = MAP_FAILED;
    problem->descriptor = memfd_create("whet-problem", MFD_CLOEXEC);
    if (problem->descriptor >= 0 && !ftruncate(problem->descriptor, (off_t)problem->memory_bytes))
        memory = mmap(NULL, problem->memory_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                      problem->descriptor, 0);
    if (memory == MAP_FAILED)
        return diagnose(diagnostic, NO_POSITION,
                        "cannot get memory for the arrays: %s; choose smaller sizes",
                        strerror(errno));
    problem->memory = memory;
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->kind != ARGUMENT_ARRAY)
            continue;
        size_t slack = round_to_pages(slot->bytes + 1) - slot->bytes;
        memset(problem->memory + slot->initial - slack, INPUT_CANARY, slack);
        if (slot->role == ARRAY_OUTPUT)
            elements_poison(slot->type, problem_initial(problem, slot), slot->elements);
    }
    return true;
}

static void set_key(Problem *problem, const Kernel *kernel)
{
    Key *key = &problem->key;
    *key = algorithm_key(kernel);
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        int64_t facts[] = {slot->kind, slot->type, slot->role, slot->value.i64, slot->given};
        key_add(key, facts, sizeof facts);
        key_add(key, slot->shape, sizeof slot->shape);
        if (slot->kind == ARGUMENT_ARRAY && slot->role != ARRAY_OUTPUT)
            key_add(key, problem_initial(problem, slot), slot->bytes);
        if (slot->given)
            key_add(key, problem_result(problem, slot), slot->bytes);
    }
}

static bool fill(Problem *problem, Unit *unit, const Kernel *kernel, const ProblemOptions *options,
                 Diagnostic *diagnostic)
{
    if (options->folder)
        return folder_load(problem, unit, kernel, options->folder, diagnostic);
    defaults_fill(problem, unit, kernel, options->sizes, options->seed);
    problem->random = !options->fill;
    return !options->fill || options->fill(options->context, problem, diagnostic);
}

bool problem_open(Problem *problem, Unit *unit, const Kernel *kernel, const ProblemOptions *options,
                  Diagnostic *diagnostic)
{
    *problem = (Problem){.slot_count = kernel->arguments.count, .descriptor = -1};
    problem->slots = calloc((size_t)problem->slot_count + 1, sizeof(Slot));
    if (!problem->slots)
        return diagnose(diagnostic, NO_POSITION, "out of memory");
    if (!describe_slots(problem, unit, kernel, options->sizes, diagnostic) ||
        !map_memory(problem, diagnostic) || !fill(problem, unit, kernel, options, diagnostic)) {
        problem_close(problem);
        return false;
    }
    set_key(problem, kernel);
    return true;
}

void problem_close(Problem *problem)
{
    if (problem->memory)
        munmap(problem->memory, problem->memory_bytes);
    if (problem->slots && problem->descriptor >= 0)
        close(problem->descriptor);
    free(problem->slots);
    *problem = (Problem){0};
}
