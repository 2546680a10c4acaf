#include "runtime/task/scheduler.h"

#include "backends/system/watch.h"
#include "runtime/cluster/cluster.h"
#include "runtime/heap.h"
#include "runtime/timeline.h"

#include <math.h>
#include <sched.h>
#include <time.h>

enum { STACK_BYTES = 16 << 20 }; /* variants keep temporaries on the stack */

enum { HELPED_JOBS = 4 }; /* for each one queued, so that a backlog shrinks */

/* Waking a thread costs as much as many small tasks, so one stays awake for this long. */
static const double watch_seconds = 50e-6;

struct Sleeper {
    bool (*is_over)(const Scheduler *, const void *);
    const void *context;
    pthread_cond_t wake;
    bool is_woken;
    Sleeper *next;
};

static _Thread_local bool is_own_thread;

bool scheduler_owns_this_thread(void)
{
    return is_own_thread;
}

/* One thread is woken at a time, and it wakes the next if there is more to do. */
static void wake_if_needed(Lane *lane)
{
    if (!lane->jobs.count || lane->searching || !lane->sleeping)
        return;
    lane->sleeping--;
    lane->searching++;
    lane->wakes++;
    pthread_cond_signal(&lane->wake);
}

static bool goes_before(const Job *job, const Job *other)
{
    return job->is_urgent != other->is_urgent ? job->is_urgent : job->serial < other->serial;
}

void scheduler_queue(Scheduler *scheduler, int lane, Job *job)
{
    Lane *queue = &scheduler->lanes[lane];
    HEAP_PUSH(queue->jobs, job);
    Job **jobs = queue->jobs.items;
    int index = queue->jobs.count - 1;
    for (; index && goes_before(job, jobs[(index - 1) / 2]); index = (index - 1) / 2)
        jobs[index] = jobs[(index - 1) / 2];
    jobs[index] = job;
    scheduler->active_jobs++;
    atomic_store_explicit(&queue->has_jobs, true, memory_order_relaxed);
    wake_if_needed(queue);
}

void scheduler_post(Scheduler *scheduler, int lane, Job *job)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler_queue(scheduler, lane, job);
    pthread_mutex_unlock(&scheduler->lock);
}

static Job *take_oldest(Lane *lane)
{
    Job **jobs = lane->jobs.items;
    int count = --lane->jobs.count, index = 0;
    Job *oldest = jobs[0], *last = jobs[count];
    for (int child = 1; child < count; index = child, child = 2 * child + 1) {
        child += child + 1 < count && goes_before(jobs[child + 1], jobs[child]);
        if (!goes_before(jobs[child], last))
            break;
        jobs[index] = jobs[child];
    }
    jobs[index] = last;
    if (!count)
        atomic_store_explicit(&lane->has_jobs, false, memory_order_relaxed);
    return oldest;
}

static void watch_for_jobs(Lane *lane)
{
    lane->is_watched = true;
    pthread_mutex_unlock(&lane->scheduler->lock);
    double end = clock_seconds() + watch_seconds;
    Cluster *cluster = lane->scheduler->runtime->cluster;
    do
        if (!cluster || cluster_poll(cluster, INFINITY, false) > 0)
            sched_yield();
    while (!atomic_load_explicit(&lane->has_jobs, memory_order_relaxed) && clock_seconds() < end);
    pthread_mutex_lock(&lane->scheduler->lock);
    lane->is_watched = false;
}

/* `end` is a time on the clock, or INFINITY. */
static void doze(Scheduler *scheduler, pthread_cond_t *wake, double end)
{
    if (isinf(end)) {
        pthread_cond_wait(wake, &scheduler->lock);
        return;
    }
    struct timespec time = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    pthread_cond_clockwait(wake, &scheduler->lock, CLOCK_MONOTONIC, &time);
}

/* Lets go of the lock meanwhile. Returns when to poll again; `since` is that of the last news. */
static double poll_ranks(Scheduler *scheduler, double *since)
{
    Cluster *cluster = scheduler->runtime->cluster;
    if (!cluster)
        return INFINITY;
    pthread_mutex_unlock(&scheduler->lock);
    double patience = cluster_poll(cluster, clock_seconds() - *since, !is_own_thread);
    pthread_mutex_lock(&scheduler->lock);
    double now = clock_seconds();
    *since = patience < 0 ? now : *since;
    return now + fmax(patience, 0);
}

static bool has_idle_core(const Scheduler *scheduler)
{
    const Lane *narrow = &scheduler->lanes[0], *wide = &scheduler->lanes[LANE_WIDE];
    return narrow->searching + narrow->sleeping && wide->searching + wide->sleeping;
}

static void wait_for_wake(Lane *lane)
{
    Scheduler *scheduler = lane->scheduler;
    if (has_idle_core(scheduler))
        scheduler->poller = pthread_self();
    for (double since = clock_seconds(); !lane->wakes && !scheduler->is_stopping;) {
        bool polls = pthread_equal(scheduler->poller, pthread_self()) && has_idle_core(scheduler);
        double end = polls ? poll_ranks(scheduler, &since) : INFINITY;
        if (!lane->wakes && !scheduler->is_stopping)
            doze(scheduler, &lane->wake, end);
    }
}

/* NULL when it is time to stop. */
static Job *next_job(Lane *lane)
{
    Scheduler *scheduler = lane->scheduler;
    if (!lane->jobs.count && !lane->is_watched)
        watch_for_jobs(lane);
    while (!lane->jobs.count && !scheduler->is_stopping) {
        lane->searching--;
        lane->sleeping++;
        wait_for_wake(lane);
        lane->wakes--;
    }
    return lane->jobs.count ? take_oldest(lane) : NULL;
}

/* Lets go of the lock meanwhile. */
static void run_job(Lane *lane, Job *job)
{
    Scheduler *scheduler = lane->scheduler;
    uintptr_t sort = lane == scheduler->lanes ? job->sort : 0;
    lane->searching--;
    wake_if_needed(lane);
    pthread_mutex_unlock(&scheduler->lock);
    double started = sort ? clock_seconds() : 0;
    Task *finished = job->run(job);
    double seconds = sort ? clock_seconds() - started : 0;
    pthread_mutex_lock(&scheduler->lock);
    if (sort && finished)
        brevity_learn(&scheduler->brevity, sort, seconds, !is_own_thread);
    scheduler->active_jobs--;
    lane->searching++; /* so that no other thread is woken for the first successor */
    if (finished)
        task_retire(finished);
}

void scheduler_offer_help(Scheduler *scheduler)
{
    scheduler->lanes->searching++;
}

void scheduler_help(Scheduler *scheduler)
{
    Lane *lane = scheduler->lanes;
    for (int i = 0; i < HELPED_JOBS && lane->jobs.count &&
                    brevity_holds(&scheduler->brevity, lane->jobs.items[0]->sort);
         i++)
        run_job(lane, take_oldest(lane));
    lane->searching--;
    wake_if_needed(lane);
}

static void *serve(void *argument)
{
    Lane *lane = argument;
    Scheduler *scheduler = lane->scheduler;
    is_own_thread = true;
    pthread_mutex_lock(&scheduler->lock);
    timeline_name_thread(scheduler->runtime->timeline, lane->name,
                         lane == scheduler->lanes ? lane->named_threads++ : -1);
    lane->searching++;
    for (Job *job = next_job(lane); job; job = next_job(lane))
        run_job(lane, job);
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

static bool start_lane(Lane *lane, const char *name, int threads, Failure *failure)
{
    lane->name = name;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t stack_bytes = 0;
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    if (stack_bytes < STACK_BYTES)
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = 0;
    for (int i = 0; i < threads && !error; i++) {
        pthread_t thread;
        error = pthread_create(&thread, &attributes, serve, lane);
        if (!error)
            HEAP_PUSH(lane->threads, thread);
    }
    pthread_attr_destroy(&attributes);
    return !error || failure_set(failure, WHET_UNAVAILABLE,
                                 "cannot start a thread for %s: %s; lower the option `threads`",
                                 name, strerror(error));
}

bool scheduler_start(whet_runtime *runtime, int threads, Failure *failure)
{
    Scheduler *scheduler = runtime->scheduler = HEAP_NEW(Scheduler, 1);
    scheduler->runtime = runtime;
    scheduler->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    for (int i = 0; i <= LANE_WIDE; i++) {
        scheduler->lanes[i].scheduler = scheduler;
        pthread_cond_init(&scheduler->lanes[i].wake, NULL);
    }
    bool started = start_lane(&scheduler->lanes[LANE_WIDE], "cpu, all threads", 1, failure);
    for (int i = 0; i < runtime->place_count && started; i++)
        started =
            start_lane(&scheduler->lanes[i], runtime->places[i].name, i ? 1 : threads, failure);
    if (!started)
        scheduler_stop(runtime);
    return started;
}

void scheduler_stop(whet_runtime *runtime)
{
    Scheduler *scheduler = runtime->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_stopping = true;
    for (int i = 0; i <= LANE_WIDE; i++)
        pthread_cond_broadcast(&scheduler->lanes[i].wake);
    pthread_mutex_unlock(&scheduler->lock);
    for (Lane *lane = scheduler->lanes; lane <= &scheduler->lanes[LANE_WIDE]; lane++) {
        for (int i = 0; i < lane->threads.count; i++)
            pthread_join(lane->threads.items[i], NULL);
        free(lane->threads.items);
        free((void *)lane->jobs.items);
        pthread_cond_destroy(&lane->wake);
    }
    while (scheduler->spent) {
        Task *task = scheduler->spent;
        scheduler->spent = task->next;
        free(task);
    }
    free(scheduler->slots.items);
    free(scheduler->free_slots.items);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
    runtime->scheduler = NULL;
}

void scheduler_rouse(Scheduler *scheduler)
{
    for (Sleeper *sleeper = scheduler->sleepers; sleeper; sleeper = sleeper->next)
        if (!sleeper->is_woken && sleeper->is_over(scheduler, sleeper->context)) {
            sleeper->is_woken = true;
            pthread_cond_signal(&sleeper->wake);
        }
}

bool scheduler_sleep(Scheduler *scheduler, bool (*is_over)(const Scheduler *, const void *),
                     const void *context, double seconds)
{
    if (is_over(scheduler, context))
        return true;
    Sleeper sleeper = {is_over, context, PTHREAD_COND_INITIALIZER, .next = scheduler->sleepers};
    scheduler->sleepers = &sleeper;
    double end = seconds ? clock_seconds() + seconds : INFINITY;
    for (double since = clock_seconds(); !sleeper.is_woken && clock_seconds() < end;) {
        double next_poll = poll_ranks(scheduler, &since);
        if (!sleeper.is_woken)
            doze(scheduler, &sleeper.wake, fmin(end, next_poll));
    }
    Sleeper **link = &scheduler->sleepers;
    while (*link != &sleeper)
        link = &(*link)->next;
    *link = sleeper.next;
    pthread_cond_destroy(&sleeper.wake);
    return sleeper.is_woken;
}
