/* For each element, a storage knows the last task that writes it and those that read it since. They
 * are references, which lapse when a task finishes, so finishing never touches a storage. */
#include "runtime/task/scheduler.h"

#include <string.h>

enum { CELLS_BEFORE_SWEEPING = 256, FEW_CELLS = 16 };

typedef struct {
    Scheduler *scheduler;
    Task *task;
    uint64_t joined[READERS], join; /* the last one made, which the next cell may share */
} Newcomer;

void dependences_start(Storage *storage)
{
    box_map_start(&storage->users, &storage->frame, &(Users){0}, sizeof(Users));
    storage->users_to_sweep = CELLS_BEFORE_SWEEPING;
}

static void follow(const Scheduler *scheduler, uint64_t reference, Task *task)
{
    Task *earlier = task_find(scheduler, reference);
    if (earlier)
        task_order(earlier, task);
}

/* Returns the number of readers left. */
static int forget_finished(const Scheduler *scheduler, Users *users)
{
    if (!task_find(scheduler, users->writer))
        users->writer = 0;
    int count = 0;
    for (int i = 0; i < READERS && users->readers[i]; i++) {
        uint64_t reader = users->readers[i];
        users->readers[i] = 0;
        if (task_find(scheduler, reader))
            users->readers[count++] = reader;
    }
    return count;
}

static uint64_t join_readers(Newcomer *newcomer, const Users *users)
{
    if (memcmp(newcomer->joined, users->readers, sizeof users->readers) != 0) {
        Task *join = task_new_join(newcomer->task->runtime);
        for (int i = 0; i < READERS; i++)
            follow(newcomer->scheduler, users->readers[i], join);
        memcpy(newcomer->joined, users->readers, sizeof users->readers);
        newcomer->join = join->reference;
    }
    return newcomer->join;
}

static void add_reader(void *context, const Box *piece, void *value)
{
    (void)piece;
    Newcomer *newcomer = context;
    Users *users = value;
    uint64_t own = newcomer->task->reference;
    int count = forget_finished(newcomer->scheduler, users);
    if (users->writer == own || (count && users->readers[count - 1] == own))
        return;
    follow(newcomer->scheduler, users->writer, newcomer->task);
    if (count == READERS)
        *users = (Users){users->writer, {join_readers(newcomer, users), own}};
    else
        users->readers[count] = own;
}

static void add_writer(void *context, const Box *piece, void *value)
{
    (void)piece;
    const Newcomer *newcomer = context;
    Users *users = value;
    if (!users->readers[0]) /* as any reader follows the writer */
        follow(newcomer->scheduler, users->writer, newcomer->task);
    for (int i = 0; i < READERS && users->readers[i]; i++)
        follow(newcomer->scheduler, users->readers[i], newcomer->task);
    *users = (Users){.writer = newcomer->task->reference};
}

static void sweep(void *context, const Box *piece, void *value)
{
    (void)piece;
    forget_finished(context, value);
}

/* With no other task pending, all that a storage knows has lapsed. */
static void start_afresh(const Task *task)
{
    for (const Use *use = task->uses; use < task->uses + task->use_count; use++)
        if (use->storage->users.cell_count > FEW_CELLS) {
            box_map_release(&use->storage->users);
            dependences_start(use->storage);
        }
}

/* A task that touches no element still needs the storage, whose end is a write of all of it. */
static void mind_bystanders(Newcomer *newcomer, const Use *use)
{
    Users *bystanders = &use->storage->bystanders;
    if (bystanders->readers[0] && use->mode & WHET_WRITE &&
        box_equal(&use->box, &use->storage->frame)) {
        add_writer(newcomer, NULL, bystanders);
        bystanders->writer = 0;
    }
    if (box_is_empty(&use->box))
        add_reader(newcomer, NULL, bystanders);
}

void dependences_add(Task *task)
{
    if (!task->older)
        start_afresh(task);
    Newcomer newcomer = {task->runtime->scheduler, task};
    for (const Use *use = task->uses; use < task->uses + task->use_count; use++) {
        Storage *storage = use->storage;
        BoxMap *users = &storage->users;
        mind_bystanders(&newcomer, use);
        box_map_update(users, &use->box, use->mode & WHET_WRITE ? add_writer : add_reader,
                       &newcomer);
        if (users->cell_count > storage->users_to_sweep) {
            box_map_update(users, &storage->frame, sweep, newcomer.scheduler);
            storage->users_to_sweep = 2 * users->cell_count + CELLS_BEFORE_SWEEPING;
        }
    }
}
