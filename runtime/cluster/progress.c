#include "runtime/cluster/progress.h"

#include "runtime/cluster/agreement.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Our thread's pauses with messages about and without, and how long a wait is before it is odd. */
static const double busy_seconds = 2e-3, dozing_seconds = 0.1, stalled_seconds = 1;

static void note_end(Message *message)
{
    Transfer *transfer = message->context;
    Cluster *cluster = transfer->cluster;
    cluster->correspondents[message->peer].under_way--;
    transfer->next = cluster->ended;
    cluster->ended = transfer;
}

/* Hands the ranks what other threads have left for them. */
static void take_requests(Cluster *cluster, Diagnostic *cause)
{
    pthread_mutex_lock(&cluster->lock);
    Transfer *waiting = cluster->waiting;
    cluster->waiting = NULL;
    bool failed = cluster->cause.failed;
    pthread_mutex_unlock(&cluster->lock);
    if (failed)
        ranks_fail(cluster->ranks, cluster->cause.text);
    while (waiting) {
        Transfer *transfer = waiting;
        waiting = transfer->next;
        transfer->message.ended = note_end;
        transfer->message.context = transfer;
        cluster->correspondents[transfer->message.peer].under_way++;
        if (!ranks_start(cluster->ranks, &transfer->message, cause))
            note_end(&transfer->message);
    }
}

/* Returns whether any transfer ended. */
static bool advance(Cluster *cluster)
{
    Diagnostic cause;
    cause.failed = false;
    pthread_mutex_lock(&cluster->transport);
    take_requests(cluster, &cause);
    ranks_poll(cluster->ranks, &cause);
    Transfer *ended = cluster->ended;
    cluster->ended = NULL;
    double now = clock_seconds();
    bool is_stalled = now - cluster->last_news > stalled_seconds;
    if (is_stalled && !ended)
        agreement_ask(cluster);
    if (is_stalled || ended || !cluster->active)
        cluster->last_news = now;
    pthread_mutex_unlock(&cluster->transport);

    bool has_news = ended;
    while (ended) {
        Transfer *transfer = ended;
        ended = transfer->next;
        cluster->active--;
        transfer_finish(transfer, &cause);
    }
    return has_news;
}

void progress_start(Transfer *transfer)
{
    Cluster *cluster = transfer->cluster;
    pthread_mutex_lock(&cluster->lock);
    cluster->active++;
    transfer->next = cluster->waiting;
    cluster->waiting = transfer;
    if (cluster->is_dozing)
        pthread_cond_signal(&cluster->wake);
    pthread_mutex_unlock(&cluster->lock);
    if (cluster->any_thread)
        advance(cluster);
}

double cluster_poll(Cluster *cluster, double idle, bool is_application)
{
    bool is_ours = cluster->any_thread ? !is_application && cluster->active : is_application;
    if (!is_ours || cluster->size == 1)
        return INFINITY;
    return advance(cluster) ? -1 : ranks_patience(idle);
}

void cluster_fail(whet_runtime *runtime, const char *cause)
{
    Cluster *cluster = runtime->cluster;
    if (!cluster)
        return;
    pthread_mutex_lock(&cluster->lock);
    diagnose(&cluster->cause, NO_POSITION, "%s", cause);
    pthread_cond_signal(&cluster->wake);
    pthread_mutex_unlock(&cluster->lock);
}

static void *look_in(void *context)
{
    Cluster *cluster = context;
    const _Atomic int64_t *tallies = cluster->runtime->places->tallies;
    int64_t seen = 0;
    pthread_mutex_lock(&cluster->lock);
    while (!cluster->is_closing) {
        int64_t messages = tallies[TALLY_MESSAGES_SENT] + tallies[TALLY_MESSAGES_RECEIVED];
        cluster->is_dozing = !cluster->active && messages == seen;
        seen = messages;
        double until = clock_seconds() + (cluster->is_dozing ? dozing_seconds : busy_seconds);
        struct timespec deadline = {(time_t)until, (long)(1e9 * fmod(until, 1))};
        pthread_cond_clockwait(&cluster->wake, &cluster->lock, CLOCK_MONOTONIC, &deadline);
        cluster->is_dozing = false;
        pthread_mutex_unlock(&cluster->lock);
        advance(cluster);
        pthread_mutex_lock(&cluster->lock);
    }
    pthread_mutex_unlock(&cluster->lock);
    return NULL;
}

bool progress_open(Cluster *cluster, Failure *failure)
{
    cluster->last_news = clock_seconds();
    if (cluster->size == 1 || !cluster->any_thread)
        return true;
    int error = pthread_create(&cluster->thread, NULL, look_in, cluster);
    cluster->has_thread = !error;
    return !error ||
           failure_set(failure, WHET_NO_MEMORY, "cannot start a thread: %s", strerror(error));
}

void progress_close(Cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
    cluster->is_closing = true;
    pthread_cond_signal(&cluster->wake);
    pthread_mutex_unlock(&cluster->lock);
    if (cluster->has_thread)
        pthread_join(cluster->thread, NULL);
    advance(cluster);
}

Ranks *progress_borrow(Cluster *cluster)
{
    pthread_mutex_lock(&cluster->transport);
    take_requests(cluster, &(Diagnostic){0});
    return cluster->ranks;
}

void progress_return(Cluster *cluster)
{
    pthread_mutex_unlock(&cluster->transport);
}
