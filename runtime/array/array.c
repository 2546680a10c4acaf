/* The application's handles on storages. */
#include "runtime/array/array.h"

#include "runtime/array/replica.h"
#include "runtime/cluster/cluster.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"
#include "runtime/sequence/sequence.h"

#include <inttypes.h>
#include <search.h>

static const Type core_types[] = {
    [WHET_I8] = TYPE_I8,   [WHET_U8] = TYPE_U8,   [WHET_I16] = TYPE_I16, [WHET_U16] = TYPE_U16,
    [WHET_I32] = TYPE_I32, [WHET_U32] = TYPE_U32, [WHET_I64] = TYPE_I64, [WHET_U64] = TYPE_U64,
    [WHET_F32] = TYPE_F32, [WHET_F64] = TYPE_F64,
};

Type array_core_type(whet_type type)
{
    return core_types[type];
}

/* Far beyond any machine, and far from overflow. */
static const int64_t limit_bytes = INT64_C(1) << 56;

static whet_status check_shape(whet_runtime *runtime, const char *function, whet_type type,
                               int rank, const int64_t *shape)
{
    whet_status status = runtime_enter(runtime, function);
    if (status)
        return status;
    if (type < WHET_I8 || type > WHET_F64)
        return runtime_fail(runtime, WHET_INVALID, "%s: %d is no type; give one such as WHET_F32",
                            function, (int)type);
    if (rank < 0 || rank > LIMIT_RANK)
        return runtime_fail(runtime, WHET_INVALID, "%s: the rank is %d; give from 0 to %d",
                            function, rank, LIMIT_RANK);
    if (rank && !shape)
        return runtime_fail(runtime, WHET_INVALID, "%s: the shape is NULL", function);
    int64_t bytes = type_bytes(core_types[type]);
    for (int i = 0; i < rank; i++) {
        if (shape[i] < 0)
            return runtime_fail(runtime, WHET_INVALID,
                                "%s: dimension %d has the negative extent %" PRId64, function, i,
                                shape[i]);
        if (shape[i] > limit_bytes / bytes)
            return runtime_fail(runtime, WHET_NO_MEMORY,
                                "%s: the array would have more than 2^56 bytes; extents must be "
                                "int64_t",
                                function);
        bytes *= shape[i] ? shape[i] : 1;
    }
    return runtime_start(runtime);
}

static whet_array *add_handle(Storage *storage, const Box *box, int rank, bool is_view)
{
    whet_runtime *runtime = storage->runtime;
    whet_array *array = heap_resize(NULL, sizeof *array);
    pthread_mutex_lock(&runtime->arrays_lock);
    *array = (whet_array){storage, *box, rank, is_view, .next = storage->handles};
    if (array->next)
        array->next->previous = array;
    storage->handles = array;
    if (!is_view) {
        storage->next = runtime->storages;
        if (storage->next)
            storage->next->previous = storage;
        runtime->storages = storage;
    }
    pthread_mutex_unlock(&runtime->arrays_lock);
    return array;
}

whet_array *whet_new(whet_runtime *runtime, whet_type type, int rank, const int64_t *shape)
{
    if (check_shape(runtime, "whet_new", type, rank, shape))
        return NULL;
    Box frame = box_of_shape(rank, shape);
    Failure failure;
    Storage *storage = storage_new(runtime, core_types[type], &frame, &failure);
    if (storage)
        return add_handle(storage, &frame, rank, false);
    runtime_fail(runtime, failure.status, "whet_new: %s", failure.diagnostic.text);
    return NULL;
}

static uintptr_t memory_end(const Storage *storage)
{
    return (uintptr_t)storage->host + (size_t)box_volume(&storage->frame) * storage->element_bytes;
}

/* Memories that overlap count as equal. */
static int compare_memories(const void *first, const void *second)
{
    const Storage *a = first, *b = second;
    return ((uintptr_t)a->host >= memory_end(b)) - (memory_end(a) <= (uintptr_t)b->host);
}

/* The number of an array that has some of the same memory, or 0. */
static int64_t claim_memory(Storage *storage)
{
    whet_runtime *runtime = storage->runtime;
    if (box_is_empty(&storage->frame))
        return 0;
    pthread_mutex_lock(&runtime->arrays_lock);
    Storage **found = (Storage **)tsearch(storage, &runtime->wrapped, compare_memories);
    int64_t other = found && *found != storage ? (*found)->number : 0;
    pthread_mutex_unlock(&runtime->arrays_lock);
    return other;
}

whet_array *whet_wrap(whet_runtime *runtime, whet_type type, int rank, const int64_t *shape,
                      void *memory)
{
    if (check_shape(runtime, "whet_wrap", type, rank, shape))
        return NULL;
    if (!memory || (uintptr_t)memory % (size_t)type_bytes(core_types[type])) {
        runtime_fail(runtime, WHET_INVALID, "whet_wrap: the memory is %s",
                     memory ? "not aligned for its elements"
                            : "NULL, or a Fortran array that is not contiguous");
        return NULL;
    }
    Box frame = box_of_shape(rank, shape);
    Storage *storage = storage_wrap(runtime, core_types[type], &frame, memory);
    int64_t other = claim_memory(storage);
    if (!other)
        return add_handle(storage, &frame, rank, false);
    storage_destroy(storage);
    runtime_fail(runtime, WHET_INVALID,
                 "whet_wrap: array %" PRId64 " already wraps some of this memory; take a view of "
                 "it, or free it first",
                 other);
    return NULL;
}

whet_status array_enter(const whet_array *array, const char *function)
{
    return array ? runtime_enter(array->storage->runtime, function)
                 : runtime_fail_null(NULL, function, "the array");
}

whet_status array_enter_unrecorded(const whet_array *array, const char *function)
{
    return array ? sequence_enter_unrecorded(array->storage->runtime, function)
                 : array_enter(array, function);
}

whet_array *whet_view(whet_array *array, const int64_t *first, const int64_t *shape)
{
    if (array_enter(array, "whet_view"))
        return NULL;
    whet_runtime *runtime = array->storage->runtime;
    if (array->rank && (!first || !shape)) {
        runtime_fail(runtime, WHET_INVALID, "whet_view: `%s` is NULL", first ? "shape" : "first");
        return NULL;
    }
    Box box = array->box;
    for (int i = 0; i < array->rank; i++) {
        int64_t extent = whet_extent(array, i);
        if (first[i] < 0 || shape[i] < 0 || shape[i] > extent - first[i]) {
            runtime_fail(runtime, WHET_INVALID,
                         "whet_view: %" PRId64 " elements from %" PRId64 " are outside dimension "
                         "%d, which has %" PRId64,
                         shape[i], first[i], i, extent);
            return NULL;
        }
        box.ranges[i].first += first[i];
        box.ranges[i].end = box.ranges[i].first + shape[i];
    }
    return add_handle(array->storage, &box, array->rank, true);
}

static whet_status access_on_all_ranks(const Use *use)
{
    if (cluster_is_implicit(use->storage->runtime))
        cluster_access(use->storage->runtime->cluster, use);
    return array_access(use);
}

static whet_status free_storage(Storage *storage)
{
    whet_runtime *runtime = storage->runtime;
    whet_status status = WHET_OK;
    if (storage->is_wrapped) {
        status = access_on_all_ranks(&(Use){storage, storage->frame, WHET_READ_WRITE});
        replicas_drop(storage);
    }
    storage->is_freed = true;
    pthread_mutex_lock(&runtime->arrays_lock);
    if (storage->is_wrapped && !box_is_empty(&storage->frame))
        tdelete(storage, &runtime->wrapped, compare_memories);
    *(storage->previous ? &storage->previous->next : &runtime->storages) = storage->next;
    if (storage->next)
        storage->next->previous = storage->previous;
    while (storage->handles) {
        whet_array *array = storage->handles;
        storage->handles = array->next;
        free(array);
    }
    pthread_mutex_unlock(&runtime->arrays_lock);
    storage_release(storage);
    return status;
}

whet_status whet_free(whet_array *array)
{
    whet_status status = array ? array_enter(array, "whet_free") : WHET_OK;
    if (!array || status)
        return status;
    Storage *storage = array->storage;
    if (!array->is_view)
        return free_storage(storage);
    pthread_mutex_lock(&storage->runtime->arrays_lock);
    *(array->previous ? &array->previous->next : &storage->handles) = array->next;
    if (array->next)
        array->next->previous = array->previous;
    pthread_mutex_unlock(&storage->runtime->arrays_lock);
    free(array);
    return WHET_OK;
}

void arrays_free_all(whet_runtime *runtime)
{
    while (runtime->storages)
        free_storage(runtime->storages);
}

void *whet_access(whet_array *array, whet_mode mode)
{
    if (array_enter_unrecorded(array, "whet_access"))
        return NULL;
    if (mode < WHET_READ || mode > WHET_READ_WRITE) {
        runtime_fail(array->storage->runtime, WHET_INVALID,
                     "whet_access: the mode is %d; give WHET_READ, WHET_WRITE or WHET_READ_WRITE",
                     (int)mode);
        return NULL;
    }
    if (access_on_all_ranks(&(Use){array->storage, array->box, mode}))
        return NULL;
    return storage_address(array->storage, &array->box);
}

whet_type whet_element_type(const whet_array *array)
{
    for (int type = WHET_I8; array && type <= WHET_F64; type++)
        if (core_types[type] == array->storage->type)
            return (whet_type)type;
    runtime_fail_null(NULL, "whet_element_type", "the array");
    return 0;
}

int whet_rank(const whet_array *array)
{
    if (!array)
        runtime_fail_null(NULL, "whet_rank", "the array");
    return array ? array->rank : -1;
}

static whet_status check_dimension(const whet_array *array, int dimension, const char *function)
{
    if (!array)
        return runtime_fail_null(NULL, function, "the array");
    if (dimension < 0 || dimension >= array->rank)
        return runtime_fail(array->storage->runtime, WHET_INVALID,
                            "%s: an array of rank %d has no dimension %d; they count from 0",
                            function, array->rank, dimension);
    return WHET_OK;
}

int64_t whet_extent(const whet_array *array, int dimension)
{
    if (check_dimension(array, dimension, "whet_extent"))
        return -1;
    return array->box.ranges[dimension].end - array->box.ranges[dimension].first;
}

int64_t whet_stride(const whet_array *array, int dimension)
{
    if (check_dimension(array, dimension, "whet_stride"))
        return -1;
    int64_t strides[LIMIT_RANK];
    box_strides(&array->storage->frame, strides);
    return strides[dimension];
}
