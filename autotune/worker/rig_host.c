/* Arrays in the worker's own memory. Inputs are read-only, every array lies between pages that
 * cannot be touched, and what is left of its own pages holds a canary. */
#include "autotune/data/judge.h"
#include "autotune/worker/rig.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* Address space only. It is wide enough for a row too many of a large matrix. */
#define GUARD_BYTES ((size_t)16 << 20)

typedef struct {
    char *pages;
    size_t bytes;
    char *array; /* where in them it is now; NULL before the first use */
} Region;

typedef struct {
    Region own;
    Region shared; /* of an input: the problem's pages, where it ends at the guard */
} HostArray;

/* For the signal handler, which can be given nothing. */
static const Rig *watched;

static const char *access_verb(const ucontext_t *context)
{
#ifdef __x86_64__
    return context->uc_mcontext.gregs[REG_ERR] & 2 ? "writes" : "reads";
#else
    (void)context;
    return "reaches";
#endif
}

static bool is_near(const Region *region, uintptr_t address)
{
    return region->array &&
           address - ((uintptr_t)region->pages - GUARD_BYTES) < region->bytes + 2 * GUARD_BYTES;
}

/* Answers in the faulting call's place if there is something to tell, and otherwise dies. */
static void explain_fault(int number, siginfo_t *fault, void *context)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken))
        pause();
    uintptr_t address = (uintptr_t)fault->si_addr;
    for (int i = 0; i < watched->problem.slot_count; i++) {
        const HostArray *array = (const HostArray *)watched->state + i;
        const Region *region = is_near(&array->own, address) ? &array->own : &array->shared;
        if (!is_near(region, address))
            continue;
        Reply reply = {0};
        judge_stray(&watched->problem.slots[i], (int64_t)(address - (uintptr_t)region->array),
                    access_verb(context), &reply.outcome);
        protocol_send(WORKER_SOCKET, &reply, sizeof reply);
        _exit(1);
    }
    if (fault->si_code == SI_KERNEL) {
        Reply reply = {0};
        outcome_fail(&reply.outcome, STATUS_CRASHED,
                     "it was killed by SIGSEGV for a wild pointer, or for a vector access that "
                     "needs an aligned one; existing source can ask for that with `align`");
        protocol_send(WORKER_SOCKET, &reply, sizeof reply);
        _exit(1);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static bool map_region(Region *region, size_t bytes, int protection, int flags, size_t offset)
{
    char *span = mmap(NULL, bytes + 2 * GUARD_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (span == MAP_FAILED)
        return false;
    region->bytes = bytes;
    region->pages = mmap(span + GUARD_BYTES, bytes, protection, flags | MAP_FIXED,
                         flags & MAP_ANONYMOUS ? -1 : WORKER_MEMORY, (off_t)offset);
    return region->pages != MAP_FAILED;
}

static bool map_array(HostArray *array, const Slot *slot)
{
    if (!map_region(&array->own, round_to_pages(slot->bytes + 4096 + 128), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, 0))
        return false;
    if (slot_is_written(slot))
        return true;
    size_t bytes = round_to_pages(slot->bytes + 1);
    if (!map_region(&array->shared, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE,
                    slot->initial + slot->bytes - bytes))
        return false;
    array->shared.array = array->shared.pages + bytes - slot->bytes;
    return true;
}

static bool host_open(Rig *rig)
{
    HostArray *arrays = ARENA_NEW(&rig->arena, HostArray, rig->problem.slot_count);
    rig->state = arrays;
    rig->arguments = ARENA_NEW(&rig->arena, Value, rig->problem.slot_count);
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        rig->arguments[i] = slot->value;
        if (slot->kind == ARGUMENT_ARRAY && !map_array(&arrays[i], slot))
            return diagnose(&rig->diagnostic, NO_POSITION, "cannot map '%s': %s", slot->name,
                            strerror(errno));
    }
    watched = rig;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = explain_fault, .sa_flags = SA_SIGINFO},
              NULL);
    return true;
}

/* As an allocator places them: small arrays anywhere, and large ones, which get pages of their own,
 * all at one offset. There loads may wait for streaming stores, at five times the cost. */
static size_t offset_in(const Region *region, const Slot *slot, int index, Placement placement)
{
    if (placement == PLACEMENT_GUARDED)
        return region->bytes - slot->bytes;
    enum { OWN_PAGES_BYTES = 128 << 10 }; /* glibc's M_MMAP_THRESHOLD */
    size_t lines = slot->bytes >= OWN_PAGES_BYTES ? 1 : 1 + (size_t)index * 23 % 64;
    return 64 * lines + (placement == PLACEMENT_MISALIGNED ? (size_t)type_bytes(slot->type) : 0);
}

static void lay_out(const Rig *rig, const Slot *slot, Region *region, size_t offset)
{
    int canary = slot_is_written(slot) ? OUTPUT_CANARY : INPUT_CANARY;
    region->array = region->pages + offset;
    memset(region->pages, canary, offset);
    memcpy(region->array, problem_initial(&rig->problem, slot), slot->bytes);
    memset(region->array + slot->bytes, canary, region->bytes - offset - slot->bytes);
}

static bool host_prepare(Rig *rig, const Code *code, Placement placement)
{
    /* Code that says what it expects gets no less. An array then ends near its guard, not at it. */
    size_t alignment = code->alignment ? (size_t)code->alignment : 1;
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        HostArray *array = (HostArray *)rig->state + i;
        Region *region = &array->own;
        if (slot->kind != ARGUMENT_ARRAY)
            continue;
        size_t offset = offset_in(region, slot, i, placement) / alignment * alignment;
        if (slot_is_written(slot)) {
            lay_out(rig, slot, region, offset);
        } else if (placement == PLACEMENT_GUARDED && slot->bytes % alignment == 0) {
            region = &array->shared;
        } else if (region->array != region->pages + offset) {
            mprotect(region->pages, region->bytes, PROT_READ | PROT_WRITE);
            lay_out(rig, slot, region, offset);
            mprotect(region->pages, region->bytes, PROT_READ);
        }
        rig->arguments[i].buffer = region->array;
    }
    return true;
}

static bool host_restore(Rig *rig, int index)
{
    const Slot *slot = &rig->problem.slots[index];
    memcpy(rig->arguments[index].buffer, problem_initial(&rig->problem, slot), slot->bytes);
    return true;
}

static bool host_judge(Rig *rig, Reply *reply)
{
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        const Region *region = &((const HostArray *)rig->state)[i].own;
        if (!slot_is_written(slot))
            continue;
        size_t before = (size_t)(region->array - region->pages);
        if (!judge_zone(slot, region->pages, before, -(int64_t)before, OUTPUT_CANARY,
                        &reply->outcome) ||
            !judge_zone(slot, region->array + slot->bytes, region->bytes - before - slot->bytes,
                        (int64_t)slot->bytes, OUTPUT_CANARY, &reply->outcome) ||
            !judge_array(&rig->problem, slot, region->array, &reply->outcome))
            break;
    }
    return true;
}

static const void *host_read(Rig *rig, int index)
{
    return rig->arguments[index].buffer;
}

const RigKind rig_host = {host_open, host_prepare, host_restore, host_judge, host_read};
