/* libwhet: tuned kernels inside applications, on any device. docs/runtime.md is the manual.
 *
 *     whet_runtime *whet = whet_open(NULL);
 *     whet_array *x = whet_wrap(whet, WHET_F32, 1, &n, xs);
 *     whet_array *y = whet_wrap(whet, WHET_F32, 1, &n, ys);
 *     WHET_CALL(whet_load(whet, "saxpy"), WHET_ANY, 2.0, x, y);
 *     if (whet_close(whet))
 *         fprintf(stderr, "%s\n", whet_error());
 *
 * Calls return at once and run as tasks, with the results that they would have one after another.
 *
 * A function that fails returns NULL or a status other than WHET_OK, and whet_error() says why.
 * Given the NULL of an earlier failure, a function fails too and keeps the message. whet_wait and
 * whet_close return the first failure since the last whet_wait, so one check at the end is enough.
 *
 * Any thread may call any function at any time, but nothing may be used while or after it is freed,
 * and a task may call only whet_error and the functions that describe an array.
 *
 * The library never prints or exits, but it aborts if malloc refuses it memory for its bookkeeping.
 *
 * Later releases only add. Functions, constants and the layout of structures stay as they are.
 * Enumerations may gain values, so take any status other than WHET_OK for a failure. */
#ifndef WHET_H
#define WHET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whet_runtime whet_runtime;
typedef struct whet_array whet_array;
typedef struct whet_kernel whet_kernel;
typedef struct whet_sequence whet_sequence;

typedef enum {
    WHET_OK = 0,
    WHET_INVALID = 1,     /* a mistake in the call, or in a kernel's name or source */
    WHET_UNAVAILABLE = 2, /* a device or a library is missing, or a file cannot be used */
    WHET_NO_MEMORY = 3,   /* on the host or on a device */
    WHET_FAILED = 4       /* a task, a build or a device failed */
} whet_status;

/* The message of this thread's last failure, or "". It lasts until the thread's next failure. */
const char *whet_error(void);

/* "0.1.0" */
const char *whet_version(void);

/* ---- The runtime and its devices ---- */

/* `devices` lists those that may run calls, as in "cpu,opencl:1,cuda,fpga:u280". NULL stands for
 * $WHET_DEVICES, or else for the processor and every GPU. */
whet_runtime *whet_open(const char *devices);

/* Waits for all tasks, brings wrapped memory up to date, writes the trace, and frees the runtime
 * with its arrays, kernels and sequences, whether or not it returns a failure. */
whet_status whet_close(whet_runtime *runtime);

/* Sets an option, such as "budget" to "5s" or "trace" to a file's name, before the first array or
 * kernel is made. The environment gives the defaults, as in $WHET_BUDGET and $WHET_TRACE. */
whet_status whet_set(whet_runtime *runtime, const char *option, const char *value);

/* Waits for all tasks. It moves no data: see whet_access. */
whet_status whet_wait(whet_runtime *runtime);

/* The name of a device, such as "opencl:1", and what it is. NULL past the last. */
int whet_device_count(const whet_runtime *runtime);
const char *whet_device_name(const whet_runtime *runtime, int index);
const char *whet_device_model(const whet_runtime *runtime, int index);

/* A total so far, such as "bytes_to_device", "bytes_from_device", "transfers" or "calls", for the
 * named device or, with NULL, for all. -1 after a failure. */
int64_t whet_counter(whet_runtime *runtime, const char *counter, const char *device);

/* ---- Arrays ---- */

typedef enum {
    WHET_I8 = 1,
    WHET_U8 = 2,
    WHET_I16 = 3,
    WHET_U16 = 4,
    WHET_I32 = 5,
    WHET_U32 = 6,
    WHET_I64 = 7,
    WHET_U64 = 8,
    WHET_F32 = 9,
    WHET_F64 = 10
} whet_type;

/* WHET_WRITE promises to set every element, so the old values are not fetched. */
typedef enum { WHET_READ = 1, WHET_WRITE = 2, WHET_READ_WRITE = 3 } whet_mode;

/* An array of zeros, with up to 8 dimensions, of which the last is contiguous. */
whet_array *whet_new(whet_runtime *runtime, whet_type type, int rank, const int64_t *shape);

/* An array over the caller's memory. Until whet_free or whet_close brings that memory up to date,
 * the caller touches it only as whet_access allows. */
whet_array *whet_wrap(whet_runtime *runtime, whet_type type, int rank, const int64_t *shape,
                      void *memory);

/* The `shape` elements from `first` of an array or a view, as an array that shares them. */
whet_array *whet_view(whet_array *array, const int64_t *first, const int64_t *shape);

/* Frees a view, or an array with its views. Tasks that use it still run. For a wrapped array it
 * waits for them and brings the memory up to date. NULL is allowed. */
whet_status whet_free(whet_array *array);

/* Waits for the tasks that conflict, brings the elements to the host, and returns the address of
 * the first. The caller may use them as `mode` says until the next call or task that conflicts. */
void *whet_access(whet_array *array, whet_mode mode);

/* Dimensions count from 0. A stride is the distance in elements between neighbours in memory. */
whet_type whet_element_type(const whet_array *array);
int whet_rank(const whet_array *array);
int64_t whet_extent(const whet_array *array, int dimension);
int64_t whet_stride(const whet_array *array, int dimension);

/* ---- Kernels ---- */

/* A kernel file, or a shipped kernel by its name. A kernel lasts as long as its runtime. */
whet_kernel *whet_load(whet_runtime *runtime, const char *name);

/* The text of a kernel file. */
whet_kernel *whet_load_lua(whet_runtime *runtime, const char *source);

/* Existing OpenCL C: its text, or the name of a file that ends in ".cl".
 *
 *     arguments  the parameters of `entry`: "size n, f32 a, in f32 x[n], inout f32 y[n]"
 *     global     the work-items: "n" or "m, n"
 *     local      a group's: "16, 16", or NULL to let the driver choose
 *     regions    the rows that item i of the last axis touches: "x[i - 1 : i + 1], y[i]";
 *                or NULL, and then a call cannot be split */
whet_kernel *whet_load_opencl(whet_runtime *runtime, const char *source, const char *entry,
                              const char *arguments, const char *global, const char *local,
                              const char *regions);

typedef enum { WHET_ARG_ARRAY = 1, WHET_ARG_INTEGER = 2, WHET_ARG_REAL = 3 } whet_arg_kind;

/* One argument of a call. A number is converted to its parameter's type, if it fits. */
typedef struct {
    whet_arg_kind kind;
    whet_array *array;
    int64_t integer;
    double real;
} whet_arg;

whet_arg whet_arg_array(whet_array *array);
whet_arg whet_arg_integer(int64_t value);
whet_arg whet_arg_real(double value);

/* Where a call runs: one of these, a device's name, or a list of names to split it across. */
#define WHET_ANY "any" /* on the device that would finish it first */
#define WHET_ALL "all" /* split across all devices by their speed */

/* Queues a call. `arguments` are the kernel's, in the order declared; all the sizes may be left
 * out, if they follow from the arrays' shapes. */
whet_status whet_call(whet_kernel *kernel, const char *where, int count, const whet_arg *arguments);

/* ---- Tasks on the host ---- */

typedef struct {
    whet_array *array;
    whet_mode mode;
} whet_use;

/* `data` holds the address of the first element of each array used. Any result but 0 is a failure.
 */
typedef int (*whet_function)(void *context, void *const *data);

/* Queues a function, for one of the runtime's threads or, once it has proved brief, a caller's. It
 * gets a copy of the `context_bytes` at `context`, or the pointer itself if that is 0. `name` is
 * for messages and the trace. */
whet_status whet_task(whet_runtime *runtime, const char *name, whet_function function,
                      void *context, size_t context_bytes, int count, const whet_use *uses);

/* ---- Sequences ---- */

/* Between these two, this thread's calls are recorded and not run, and so are its replays. It may
 * not queue other tasks or access arrays. */
whet_status whet_record(whet_runtime *runtime);
whet_sequence *whet_record_end(whet_runtime *runtime);

/* Specialises the calls for their sizes and scalars, and fuses those that it can. An array of
 * whet_new that only passes values between fused calls needs no memory if it is freed first. */
whet_status whet_finalise(whet_sequence *sequence);

/* Queues the recorded calls `times` over. */
whet_status whet_replay(whet_sequence *sequence, int64_t times);

/* How many calls one replay queues. */
int whet_sequence_length(whet_sequence *sequence);

void whet_sequence_free(whet_sequence *sequence);

/* ---- Clusters: see docs/cluster.md ----
 *
 * Under mpirun or srun, the option "cluster" says how the ranks work together:
 *
 *     implicit  the default. All ranks make the same calls in the same order, from one thread, and
 *               share the arrays. WHET_ALL splits a call across the ranks; any other call, and a
 *               task that writes, runs on the rank whose block it writes.
 *     explicit  Each rank has arrays and calls of its own, and sends what others need.
 *     none      The runtime ignores the other ranks.
 *
 * After a failure on one rank no more messages pass, and what waits for one fails too. */

/* This process's number from 0, and how many there are: 0 and 1 with no launcher. Like making an
 * array, they fix the options. -1 after a failure. */
int whet_cluster_rank(whet_runtime *runtime);
int whet_cluster_size(whet_runtime *runtime);

/* Where a rank's block of `extent` rows starts. It ends where that of rank + 1 starts. */
int64_t whet_block_start(whet_runtime *runtime, int64_t extent, int rank);

/* Implicit: deals out tiles of this shape to the ranks in turn, in place of one block of rows each.
 * It moves nothing, but decides where later calls that are not split will run. */
whet_status whet_distribute(whet_array *array, const int64_t *tile);

/* Implicit: whet_access for one rank alone, which spares the others the messages and the memory.
 * All call it. The others' `*address` is NULL. */
whet_status whet_access_on(whet_array *array, whet_mode mode, int rank, void **address);

/* Explicit: each of these queues tasks and returns at once. One rank's sends to another meet that
 * one's receives in the order queued. With WHET_NOBODY for a rank, nothing happens. */
#define WHET_NOBODY (-1)
whet_status whet_send(whet_array *array, int to);
whet_status whet_receive(whet_array *array, int from);

/* Explicit: all ranks queue these in one order, for arrays of one shape. Before whet_all_gather
 * each has its own block of rows, and after it all have all. A reduction has the same bits on every
 * rank.
 */
typedef enum { WHET_SUM = 1, WHET_MIN = 2, WHET_MAX = 3 } whet_reduction;
whet_status whet_broadcast(whet_array *array, int root);
whet_status whet_all_gather(whet_array *array);
whet_status whet_all_reduce(whet_array *array, whet_reduction reduction);

/* ---- Checkpoints ---- */

/* An array or a view, under a name of up to 63 bytes. With explicit ranks it may be this rank's
 * part of a larger array: the part that starts at `first`, of one whose shape is `whole`. If those
 * are NULL, rank 0 saves it and all restore it. */
typedef struct {
    const char *name;
    whet_array *array;
    const int64_t *first, *whole;
} whet_named;

/* Waits for all tasks, and replaces the file with the arrays and `step`, or leaves it as it was.
 * All ranks call it, with a path that they all see. */
whet_status whet_checkpoint(whet_runtime *runtime, const char *path, int64_t step, int count,
                            const whet_named *arrays);

/* Sets the arrays and `*step`, on any devices and any number of ranks. A damaged file is refused
 * and changes nothing. It returns WHET_UNAVAILABLE only if there is no file, which alone of all
 * failures whet_wait and whet_close do not repeat: a first run need not check. */
whet_status whet_restore(whet_runtime *runtime, const char *path, int64_t *step, int count,
                         const whet_named *arrays);

#ifdef __cplusplus
}
#endif

/* ---- whet_call, with up to 24 arrays and numbers written as they are ---- */

#ifdef __cplusplus

#include <type_traits>

inline whet_arg whet_arg_of(whet_array *array)
{
    return whet_arg_array(array);
}

template <typename Number> whet_arg whet_arg_of(Number number)
{
    return std::is_integral<Number>::value ? whet_arg_integer(static_cast<int64_t>(number))
                                           : whet_arg_real(static_cast<double>(number));
}

template <typename... Arguments>
whet_status WHET_CALL(whet_kernel *kernel, const char *where, Arguments... arguments)
{
    const whet_arg list[] = {whet_arg_of(arguments)...};
    return whet_call(kernel, where, static_cast<int>(sizeof...(arguments)), list);
}

#else

#define WHET_CALL(kernel, where, ...)                                                              \
    whet_call(kernel, where, WHET_COUNT_(__VA_ARGS__),                                             \
              (const whet_arg[]){WHET_EACH_(WHET_COUNT_(__VA_ARGS__), __VA_ARGS__)})

/* clang-format off */
#define WHET_ARG(x) _Generic((x), whet_array *: whet_arg_array, float: whet_arg_real, \
    double: whet_arg_real, long double: whet_arg_real, default: whet_arg_integer)(x)
#define WHET_COUNT_(...) WHET_25TH_(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, \
    12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define WHET_25TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, ...) y
#define WHET_EACH_(count, ...) WHET_PASTE_(count, __VA_ARGS__)
#define WHET_PASTE_(count, ...) WHET_##count##_(__VA_ARGS__)
#define WHET_1_(x) WHET_ARG(x)
#define WHET_2_(x, ...) WHET_ARG(x), WHET_1_(__VA_ARGS__)
#define WHET_3_(x, ...) WHET_ARG(x), WHET_2_(__VA_ARGS__)
#define WHET_4_(x, ...) WHET_ARG(x), WHET_3_(__VA_ARGS__)
#define WHET_5_(x, ...) WHET_ARG(x), WHET_4_(__VA_ARGS__)
#define WHET_6_(x, ...) WHET_ARG(x), WHET_5_(__VA_ARGS__)
#define WHET_7_(x, ...) WHET_ARG(x), WHET_6_(__VA_ARGS__)
#define WHET_8_(x, ...) WHET_ARG(x), WHET_7_(__VA_ARGS__)
#define WHET_9_(x, ...) WHET_ARG(x), WHET_8_(__VA_ARGS__)
#define WHET_10_(x, ...) WHET_ARG(x), WHET_9_(__VA_ARGS__)
#define WHET_11_(x, ...) WHET_ARG(x), WHET_10_(__VA_ARGS__)
#define WHET_12_(x, ...) WHET_ARG(x), WHET_11_(__VA_ARGS__)
#define WHET_13_(x, ...) WHET_ARG(x), WHET_12_(__VA_ARGS__)
#define WHET_14_(x, ...) WHET_ARG(x), WHET_13_(__VA_ARGS__)
#define WHET_15_(x, ...) WHET_ARG(x), WHET_14_(__VA_ARGS__)
#define WHET_16_(x, ...) WHET_ARG(x), WHET_15_(__VA_ARGS__)
#define WHET_17_(x, ...) WHET_ARG(x), WHET_16_(__VA_ARGS__)
#define WHET_18_(x, ...) WHET_ARG(x), WHET_17_(__VA_ARGS__)
#define WHET_19_(x, ...) WHET_ARG(x), WHET_18_(__VA_ARGS__)
#define WHET_20_(x, ...) WHET_ARG(x), WHET_19_(__VA_ARGS__)
#define WHET_21_(x, ...) WHET_ARG(x), WHET_20_(__VA_ARGS__)
#define WHET_22_(x, ...) WHET_ARG(x), WHET_21_(__VA_ARGS__)
#define WHET_23_(x, ...) WHET_ARG(x), WHET_22_(__VA_ARGS__)
#define WHET_24_(x, ...) WHET_ARG(x), WHET_23_(__VA_ARGS__)
/* clang-format on */

#endif

#endif
