/* whet_call: checking what the application gives a kernel. */
#include "runtime/call/call.h"
#include "runtime/cluster/cluster.h"
#include "runtime/runtime.h"
#include "runtime/sequence/sequence.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

whet_arg whet_arg_array(whet_array *array)
{
    return (whet_arg){WHET_ARG_ARRAY, .array = array};
}

whet_arg whet_arg_integer(int64_t value)
{
    return (whet_arg){WHET_ARG_INTEGER, .integer = value};
}

whet_arg whet_arg_real(double value)
{
    return (whet_arg){WHET_ARG_REAL, .real = value};
}

__attribute__((format(printf, 3, 4))) static whet_status
refuse(const whet_kernel *kernel, const Argument *parameter, const char *format, ...)
{
    char text[512];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    return runtime_fail(kernel->runtime, WHET_INVALID, "%s: '%s' %s", kernel->signature->name,
                        parameter->name, text);
}

static whet_status refuse_count(const whet_kernel *kernel, int given)
{
    const Kernel *signature = kernel->signature;
    Arena arena = {0};
    NameList all = {0}, others = {0};
    for (int i = 0; i < signature->arguments.count; i++) {
        LIST_PUSH(&arena, all, signature->arguments.items[i].name);
        if (signature->arguments.items[i].kind != ARGUMENT_SIZE)
            LIST_PUSH(&arena, others, signature->arguments.items[i].name);
    }
    runtime_fail(kernel->runtime, WHET_INVALID, "%s was given %d argument%s, and takes (%s)%s",
                 signature->name, given, given == 1 ? "" : "s", name_list_join(&arena, all),
                 others.count == all.count
                     ? ""
                     : arena_format(&arena, " or (%s)", name_list_join(&arena, others)));
    arena_release(&arena);
    return WHET_INVALID;
}

static whet_status take_real(const whet_kernel *kernel, const Argument *parameter,
                             const whet_arg *given, Value *value)
{
    double real = given->kind == WHET_ARG_REAL ? given->real : (double)given->integer;
    if (parameter->type == TYPE_F64)
        value->f64 = real;
    else if (isfinite(real) && fabs(real) > FLT_MAX)
        return refuse(kernel, parameter, "is f32, which cannot hold %g", real);
    else
        value->f32 = (float)real;
    return WHET_OK;
}

static whet_status take_number(const whet_kernel *kernel, const Argument *parameter,
                               const whet_arg *given, Value *value)
{
    Type type = parameter->type;
    if (given->kind != WHET_ARG_INTEGER && given->kind != WHET_ARG_REAL)
        return refuse(kernel, parameter, "is a number, and was given something else");
    if (type_is_real(type))
        return take_real(kernel, parameter, given, value);
    bool is_real = given->kind == WHET_ARG_REAL;
    if (is_real && (given->real != floor(given->real) || fabs(given->real) >= 0x1p63))
        return refuse(kernel, parameter, "is an integer, and was given %g", given->real);
    int64_t integer = is_real ? (int64_t)given->real : given->integer;
    if (parameter->kind == ARGUMENT_SIZE && integer < 1)
        return refuse(kernel, parameter, "is a size, and was given %" PRId64 "; sizes start at 1",
                      integer);
    if (type_wrap(type, integer) != integer)
        return refuse(kernel, parameter, "is %s, which cannot hold %" PRId64, type_name(type),
                      integer);
    switch (type_bytes(type)) {
    case 1:
        value->u8 = (uint8_t)integer;
        break;
    case 2:
        value->u16 = (uint16_t)integer;
        break;
    case 4:
        value->u32 = (uint32_t)integer;
        break;
    default:
        value->i64 = integer;
    }
    return WHET_OK;
}

static whet_status take_array(const whet_kernel *kernel, const Argument *parameter,
                              const whet_arg *given, CallArgument *argument)
{
    if (given->kind != WHET_ARG_ARRAY)
        return refuse(kernel, parameter, "is an array, and was given something else");
    const whet_array *array = given->array;
    if (!array)
        return runtime_fail_null(kernel->runtime, kernel->signature->name, parameter->name);
    if (array->storage->runtime != kernel->runtime)
        return refuse(kernel, parameter, "was given an array of another runtime");
    if (array->storage->type != parameter->type)
        return refuse(kernel, parameter, "is an array of %s, and was given one of %s",
                      type_name(parameter->type), type_name(array->storage->type));
    int rank = parameter->array->rank;
    if (array->box.rank != (rank ? rank : 1) || (!rank && box_volume(&array->box) != 1))
        return refuse(kernel, parameter, "has rank %d, and was given an array of rank %d", rank,
                      array->rank);
    argument->storage = array->storage;
    argument->box = array->box;
    return WHET_OK;
}

static whet_status take_arguments(const whet_kernel *kernel, int count, const whet_arg *given,
                                  CallArgument *arguments)
{
    const Argument *parameters = kernel->signature->arguments.items;
    int parameter_count = kernel->signature->arguments.count, sizes = 0;
    for (int i = 0; i < parameter_count; i++)
        sizes += parameters[i].kind == ARGUMENT_SIZE;
    if ((count != parameter_count && count != parameter_count - sizes) || (count && !given))
        return refuse_count(kernel, given ? count : 0);
    whet_status status = WHET_OK;
    for (int i = 0; i < parameter_count && !status; i++) {
        arguments[i].value.u64 = 0;
        arguments[i].storage = NULL;
        if (parameters[i].kind == ARGUMENT_ARRAY)
            status = take_array(kernel, &parameters[i], given++, &arguments[i]);
        else if (parameters[i].kind == ARGUMENT_SCALAR || count == parameter_count)
            status = take_number(kernel, &parameters[i], given++, &arguments[i].value);
    }
    return status;
}

static whet_status check_overlaps(const Call *call)
{
    const Argument *parameters = call->kernel->signature->arguments.items;
    for (int i = 0; i < call->count; i++) {
        const CallArgument *written = &call->arguments[i];
        if (!written->storage || parameters[i].array->kind == ARRAY_INPUT)
            continue;
        for (int j = 0; j < call->count; j++)
            if (j != i && call->arguments[j].storage == written->storage &&
                box_intersect(&written->box, &call->arguments[j].box, NULL))
                return refuse(call->kernel, &parameters[i],
                              "is written, and shares elements with '%s'; give arrays that do not "
                              "overlap",
                              parameters[j].name);
    }
    return WHET_OK;
}

static whet_status bind_sizes(Call *call, CallArgument *arguments)
{
    int64_t values[call->count + 1], extents[call->count + 1][LIMIT_RANK];
    const int64_t *shapes[call->count + 1];
    const Argument *parameters = call->kernel->signature->arguments.items;
    for (int i = 0; i < call->count; i++) {
        const Box *box = &arguments[i].box;
        values[i] = parameters[i].kind == ARGUMENT_SIZE ? arguments[i].value.i64 : 0;
        shapes[i] = arguments[i].storage ? extents[i] : NULL;
        for (int j = 0; shapes[i] && j < box->rank; j++)
            extents[i][j] = box->ranges[j].end - box->ranges[j].first;
    }
    Diagnostic diagnostic;
    diagnostic.failed = false;
    call->sized = kernel_bind(call->kernel->loaded, values, shapes, &diagnostic);
    if (!call->sized)
        return runtime_fail(call->kernel->runtime, WHET_INVALID, "%s", diagnostic.text);
    call->range = call->sized->range;
    for (int i = 0; i < call->count; i++)
        if (parameters[i].kind == ARGUMENT_SIZE)
            arguments[i].value.i64 = call->sized->values[i];
    return WHET_OK;
}

static whet_status take_places(Call *call, const char *where)
{
    const whet_kernel *kernel = call->kernel;
    whet_runtime *runtime = kernel->runtime;
    call->is_split = where && strcmp(where, WHET_ANY) != 0;
    if (!call->is_split || !strcmp(where, WHET_ALL)) {
        uint64_t listed = kernel->suited & runtime->listed;
        call->places = listed ? listed : kernel->suited & -kernel->suited;
        return WHET_OK;
    }
    call->is_named = true;
    call->places = places_named(runtime, where);
    if (!call->places)
        return WHET_UNAVAILABLE;
    call->is_split = call->places & (call->places - 1);
    uint64_t unsuited = call->places & ~kernel->suited;
    if (unsuited)
        return runtime_fail(runtime, WHET_UNAVAILABLE,
                            "%s cannot run on %s: it has no source for such a device, or uses a "
                            "type that the device lacks",
                            kernel->signature->name,
                            runtime->places[__builtin_ctzll(unsuited)].name);
    return WHET_OK;
}

whet_status call_dispatch(const Call *call)
{
    for (int i = 0; i < call->count; i++) {
        const Storage *storage = call->arguments[i].storage;
        if (storage && storage->is_wrapped && storage->is_freed)
            return refuse(call->kernel, &call->kernel->signature->arguments.items[i],
                          "is a wrapped array that has been freed");
    }
    if (cluster_is_implicit(call->kernel->runtime))
        cluster_call(call->kernel->runtime->cluster, call);
    else
        call_submit(call);
    return WHET_OK;
}

whet_status whet_call(whet_kernel *kernel, const char *where, int count, const whet_arg *arguments)
{
    if (!kernel)
        return runtime_fail_null(NULL, "whet_call", "the kernel");
    CallArgument taken[kernel->signature->arguments.count + 1];
    Call call = {kernel, .count = kernel->signature->arguments.count, .arguments = taken};
    whet_status status = runtime_enter(kernel->runtime, "whet_call");
    status = status ? status : take_places(&call, where);
    status = status ? status : take_arguments(kernel, count, arguments, taken);
    status = status ? status : check_overlaps(&call);
    status = status ? status : bind_sizes(&call, taken);
    return sequence_capture(&call, status) || status ? status : call_dispatch(&call);
}
