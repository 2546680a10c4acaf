#include "runtime/sequence/fusion.h"

#include "core/base/text.h"
#include "dsl/kernel_file.h"
#include "runtime/array/replica.h"
#include "runtime/call/execution.h"
#include "runtime/cluster/cluster.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_CALLS = 32, LONGEST_NAME = 56 };

/* An array or a view that the calls use. */
typedef struct {
    CallArgument argument;
    int rank;
    bool starts_written; /* all of it, before any is read */
    bool is_read, is_written, is_temporary;
} Member;

typedef struct {
    Arena *arena;
    const Call *calls;
    int count;
    LIST(Member) members;
} Group;

typedef struct {
    Arena *arena;
    Privacy *is_private;
    void *context;
} Fuser;

static const Argument *parameter_of(const Call *call, int index)
{
    return &call->kernel->signature->arguments.items[index];
}

static int find_member(const Group *group, const CallArgument *argument)
{
    for (int i = 0; i < group->members.count; i++) {
        const CallArgument *member = &group->members.items[i].argument;
        if (member->storage == argument->storage && box_equal(&member->box, &argument->box))
            return i;
    }
    return -1;
}

/* Returns whether the call shares an array with those before it. */
static bool add_members(Group *group, const Call *call)
{
    const Footprint *footprints = kernel_part(call->sized, call->range)->footprints;
    int earlier = group->members.count;
    bool shares = false;
    for (int i = 0; i < call->count; i++) {
        const Array *array = parameter_of(call, i)->array;
        if (!array)
            continue;
        int index = find_member(group, &call->arguments[i]);
        shares |= index >= 0 && index < earlier;
        if (index < 0) {
            index = group->members.count;
            LIST_PUSH(group->arena, group->members,
                      (Member){call->arguments[i], array->rank,
                               array->kind != ARRAY_INPUT && box_is_empty(&footprints[i].read) &&
                                   box_equal(&footprints[i].written, &call->sized->shapes[i])});
        }
        group->members.items[index].is_read |= array->kind != ARRAY_OUTPUT;
        group->members.items[index].is_written |= array->kind != ARRAY_INPUT;
    }
    return shares;
}

/* As arguments of one kernel, views may overlap only if none of them is written. */
static bool members_are_apart(const Group *group)
{
    for (int i = 0; i < group->members.count; i++)
        for (int j = 0; j < i; j++) {
            const Member *one = &group->members.items[i], *other = &group->members.items[j];
            if (one->argument.storage == other->argument.storage &&
                (one->is_written || other->is_written) &&
                box_intersect(&one->argument.box, &other->argument.box, NULL))
                return false;
        }
    return true;
}

static bool is_fusible(const Call *call)
{
    const whet_runtime *runtime = call->kernel->runtime;
    for (int i = 0; i < call->count; i++) {
        const Argument *parameter = parameter_of(call, i);
        Value value = call->arguments[i].value;
        if (parameter->kind == ARGUMENT_SCALAR && type_is_real(parameter->type) &&
            !isfinite(parameter->type == TYPE_F32 ? value.f32 : value.f64))
            return false;
    }
    for (int i = 0; i < runtime->place_count; i++)
        if ((call->places & PLACE_BIT(i)) &&
            kernel_has_source(call->kernel->loaded, runtime->places[i].engine))
            return false;
    return kernel_gains_by_fusion(call->sized);
}

/* The most calls from the first that might be one kernel. */
static int measure_run(Arena *arena, const Call *calls, int count)
{
    Group group = {arena, calls};
    for (; group.count < count && group.count < MOST_CALLS; group.count++) {
        const Call *call = &calls[group.count];
        if (!is_fusible(call) || call->places != calls->places ||
            call->is_split != calls->is_split || call->is_named != calls->is_named ||
            (!add_members(&group, call) && group.count) || !members_are_apart(&group) ||
            group.members.count > LIMIT_ARGUMENTS)
            break;
    }
    return group.count;
}

static const char *shape_text(Arena *arena, const Member *member)
{
    Text text = {.arena = arena};
    const Range *ranges = member->argument.box.ranges;
    for (int i = 0; i < member->rank; i++)
        text_append(&text, "%s%" PRId64, i ? ", " : "", ranges[i].end - ranges[i].first);
    return arena_format(arena, "whet.%s, {%s}", type_name(member->argument.storage->type),
                        text_string(&text));
}

/* In hexadecimal, a number reaches Lua with all its bits. */
static void append_number(Text *text, const Argument *parameter, Value value)
{
    int unused_bits = 64 - 8 * type_bytes(parameter->type);
    if (type_is_real(parameter->type))
        text_append(text, "%a", parameter->type == TYPE_F32 ? value.f32 : value.f64);
    else
        text_append(text, "0x%" PRIx64,
                    (uint64_t)type_wrap(parameter->type,
                                        (int64_t)(value.u64 << unused_bits >> unused_bits)));
}

static void append_call(Text *text, const Group *group, int number)
{
    const Call *call = &group->calls[number];
    text_append(text, "  whet.scope('call%d', function() whet.call(callees[%d], {", number + 1,
                number + 1);
    for (int i = 0; i < call->count; i++) {
        text_append(text, "%s", i ? ", " : "");
        if (call->arguments[i].storage)
            text_append(text, "arrays[%d]", find_member(group, &call->arguments[i]) + 1);
        else
            append_number(text, parameter_of(call, i), call->arguments[i].value);
    }
    text_append(text, "}) end)\n");
}

static const char *write_kernel(const Group *group)
{
    Arena *arena = group->arena;
    Text text = {.arena = arena}, name = {.arena = arena}, temporaries = {.arena = arena};
    for (int i = 0; i < group->count; i++)
        text_append(&name, "_%s", group->calls[i].kernel->signature->name);
    text_append(&text,
                "local whet = require 'whet'\nlocal k = whet.kernel 'fused%.*s'\n"
                "local callees, arrays = {}, {}\n"
                "for i = 1, %d do callees[i] = require('" CALLEE_MODULE "' .. i) end\n",
                LONGEST_NAME, text_string(&name), group->count);
    for (int i = 0; i < group->members.count; i++) {
        const Member *member = &group->members.items[i];
        const char *maker = member->is_temporary                         ? "whet.array"
                            : !member->is_written                        ? "k:input"
                            : member->starts_written || !member->is_read ? "k:output"
                                                                         : "k:inout";
        text_append(member->is_temporary ? &temporaries : &text, "arrays[%d] = %s('a%d', %s)\n",
                    i + 1, maker, i + 1, shape_text(arena, member));
    }
    text_append(&text, "k:algorithm(function()\n%s", text_string(&temporaries));
    for (int i = 0; i < group->count; i++)
        append_call(&text, group, i);
    text_append(&text, "end)\nreturn k\n");
    return text_string(&text);
}

static bool bind(const Group *group, LoadedKernel *loaded, Call *fused)
{
    CallArgument *arguments = ARENA_NEW(group->arena, CallArgument, group->members.count);
    int64_t extents[LIMIT_ARGUMENTS][LIMIT_RANK];
    const int64_t *shapes[LIMIT_ARGUMENTS];
    *fused = *group->calls;
    fused->count = 0;
    fused->arguments = arguments;
    for (int i = 0; i < group->members.count; i++) {
        const Member *member = &group->members.items[i];
        if (member->is_temporary)
            continue;
        const Box *box = &member->argument.box;
        for (int j = 0; j < box->rank; j++)
            extents[fused->count][j] = box->ranges[j].end - box->ranges[j].first;
        shapes[fused->count] = extents[fused->count];
        arguments[fused->count++] = member->argument;
    }
    fused->sized = kernel_bind(loaded, NULL, shapes, &(Diagnostic){0});
    if (fused->sized)
        fused->range = fused->sized->range;
    return fused->sized;
}

/* A split call is taken to be shared evenly. */
static bool fits_its_devices(const whet_runtime *runtime, const Call *fused)
{
    Use held[fused->count + 1];
    int count = call_holdings(fused, kernel_part(fused->sized, fused->range), held);
    int64_t bytes = replicas_least_bytes(held, count) /
                    (fused->is_split ? __builtin_popcountll(fused->places) : 1);
    for (int i = 1; i < runtime->place_count; i++)
        if (fused->places & PLACE_BIT(i) && bytes > runtime->places[i].capacity)
            return false;
    return true;
}

/* Calls that worked apart must not fail when they are replayed, as they would if the fused formula
 * could not be validated on random data. */
static bool can_be_prepared(const whet_runtime *runtime, const Call *fused, Arena *arena)
{
    Operand *operands = ARENA_NEW(arena, Operand, fused->count);
    for (int i = 0; i < fused->count; i++)
        box_strides(&fused->sized->shapes[i], operands[i].strides);
    return kernel_prepare(kernel_part(fused->sized, fused->range),
                          runtime->places[__builtin_ctzll(fused->places)].engine, operands,
                          &runtime->options.policy, &(Diagnostic){0});
}

typedef enum { FUSED, TOO_MANY, UNFIT } Attempt;

static Attempt fuse(const Fuser *fuser, const Call *calls, int count, Call *fused)
{
    Group group = {fuser->arena, calls, count};
    LoadedKernel *callees[MOST_CALLS];
    for (int i = 0; i < count; i++) {
        add_members(&group, &calls[i]);
        callees[i] = calls[i].kernel->loaded;
    }
    for (int i = 0; i < group.members.count; i++) {
        Member *member = &group.members.items[i];
        member->is_temporary =
            member->starts_written &&
            fuser->is_private(fuser->context, member->argument.storage, calls, count);
    }
    whet_runtime *runtime = calls->kernel->runtime;
    LoadedKernel *loaded = kernel_compose(write_kernel(&group), callees, count, &(Diagnostic){0});

    /* Ranks must decide alike, and none has room for the whole call. */
    bool has_ranks = cluster_is_implicit(runtime);
    Attempt attempt = FUSED;
    if (!loaded || !bind(&group, loaded, fused) ||
        ((fused->is_split || has_ranks) && fused->sized->indivisible) ||
        (!has_ranks && !fits_its_devices(runtime, fused)))
        attempt = TOO_MANY;
    else if (!has_ranks && !can_be_prepared(runtime, fused, fuser->arena))
        attempt = UNFIT;
    if (attempt == FUSED)
        fused->kernel = kernel_adopt(runtime, loaded);
    else
        kernel_release(loaded);
    return attempt;
}

CallList fusion_apply(Arena *arena, CallList calls, Privacy *is_private, void *context)
{
    Fuser fuser = {arena, is_private, context};
    CallList result = {0};
    for (int first = 0, count; first < calls.count; first += count) {
        Arena scratch = {0};
        count = measure_run(&scratch, &calls.items[first], calls.count - first);
        arena_release(&scratch);
        Call fused;
        Attempt attempt = TOO_MANY;
        while (count > 1 &&
               (attempt = fuse(&fuser, &calls.items[first], count, &fused)) == TOO_MANY)
            count--;
        count = count ? count : 1;
        for (int i = 0; i < (attempt == FUSED ? 1 : count); i++)
            LIST_PUSH(arena, result, attempt == FUSED ? fused : calls.items[first + i]);
    }
    return result;
}
