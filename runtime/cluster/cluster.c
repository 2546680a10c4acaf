/* A runtime joins the other ranks, and leaves them. */
#include "runtime/cluster/agreement.h"
#include "runtime/cluster/progress.h"
#include "runtime/heap.h"
#include "runtime/task/scheduler.h"

#include <sched.h>
#include <stdio.h>

static void release(Cluster *cluster)
{
    pthread_mutex_destroy(&cluster->queueing);
    pthread_mutex_destroy(&cluster->transport);
    pthread_mutex_destroy(&cluster->lock);
    pthread_cond_destroy(&cluster->wake);
    free(cluster->correspondents);
    free(cluster);
}

static Cluster *make_cluster(whet_runtime *runtime, Ranks *ranks)
{
    const RankFacts *facts = ranks_facts(ranks);
    Cluster *cluster = HEAP_NEW(Cluster, 1);
    cluster->runtime = runtime;
    cluster->mode = runtime->options.cluster;
    cluster->rank = facts->rank;
    cluster->size = facts->size;
    cluster->tag_count = facts->tag_count;
    cluster->any_thread = facts->any_thread;
    cluster->correspondents = HEAP_NEW(Correspondent, facts->size);
    cluster->ranks = ranks;
    pthread_mutex_init(&cluster->queueing, NULL);
    pthread_mutex_init(&cluster->transport, NULL);
    pthread_mutex_init(&cluster->lock, NULL);
    pthread_cond_init(&cluster->wake, NULL);
    ranks_listen(ranks, agreement_hear, cluster);
    return cluster;
}

/* Ranks that the launcher has not bound to cores of their own would each take them all. A quicker
 * rank may have failed already, which the ranks remember and report later. */
static void share_cores(RuntimeOptions *options, Ranks *ranks)
{
    const RankFacts *facts = ranks_facts(ranks);
    struct {
        int host;
        cpu_set_t cores;
    } *all = HEAP_NEW(__typeof__(*all), facts->size), *ours = &all[facts->rank];
    ours->host = facts->host;
    sched_getaffinity(0, sizeof ours->cores, &ours->cores);
    ranks_all_gather(ranks, all, sizeof *all, &(Diagnostic){0});
    int sharers = 0, cores = CPU_COUNT(&ours->cores);
    for (int rank = 0; rank < facts->size; rank++) {
        cpu_set_t common;
        CPU_AND(&common, &ours->cores, &all[rank].cores);
        sharers += all[rank].host == ours->host && CPU_COUNT(&common);
    }
    if (!options->threads && sharers > 1)
        options->threads = cores > sharers ? cores / sharers : 1;
    free(all);
}

/* "run.json" becomes "run.3.json". */
static void name_trace(RuntimeOptions *options, int rank)
{
    const char *name = options->trace, *slash = strrchr(name, '/');
    const char *dot = strrchr(slash ? slash : name, '.');
    int stem = dot ? (int)(dot - name) : (int)strlen(name);
    size_t size = strlen(name) + 16;
    char *own = heap_resize(NULL, size);
    snprintf(own, size, "%.*s.%d%s", stem, name, rank, name + stem);
    free(options->trace);
    options->trace = own;
}

bool cluster_open(whet_runtime *runtime, Failure *failure)
{
    ClusterMode mode = runtime->options.cluster;
    if (runtime->cluster || mode == CLUSTER_NONE ||
        (mode == CLUSTER_IMPLICIT && ranks_launched() == 1))
        return true;
    Diagnostic diagnostic = {0};
    Ranks *ranks = ranks_open((Watch){0}, &diagnostic);
    if (!ranks)
        return failure_set(failure, WHET_UNAVAILABLE, "%s", diagnostic.text);
    Cluster *cluster = make_cluster(runtime, ranks);
    if (cluster->size > 1 && runtime->options.trace)
        name_trace(&runtime->options, cluster->rank);
    share_cores(&runtime->options, ranks);
    runtime->cluster = cluster; /* even if it fails, as the others would not meet it again */
    return progress_open(cluster, failure);
}

void cluster_close(whet_runtime *runtime)
{
    Cluster *cluster = runtime->cluster;
    if (!cluster)
        return;
    progress_close(cluster);
    runtime->cluster = NULL;
    Diagnostic diagnostic = {0};
    if (!ranks_close(cluster->ranks, &diagnostic) && cluster->size > 1)
        runtime_keep_failure(runtime, WHET_FAILED, diagnostic.text);
    release(cluster);
}

void cluster_begin(Cluster *cluster)
{
    pthread_mutex_lock(&cluster->queueing);
}

void cluster_end(Cluster *cluster)
{
    agreement_end_operation(cluster);
    if (cluster->mode == CLUSTER_IMPLICIT) {
        /* So a rank that waits long for another, which is building say, does not queue on and on.
         */
        Scheduler *scheduler = cluster->runtime->scheduler;
        pthread_mutex_lock(&scheduler->lock);
        scheduler->self_sufficient = scheduler->submitted;
        pthread_mutex_unlock(&scheduler->lock);
    }
    pthread_mutex_unlock(&cluster->queueing);
    cluster_poll(cluster, 0, true);
}

int64_t cluster_block_start(int64_t extent, int rank, int size)
{
    int64_t longer = extent % size;
    return extent / size * rank + (rank < longer ? rank : longer);
}

Box cluster_block(const Cluster *cluster, const Box *box, int rank)
{
    Box block = *box;
    int64_t first = box->ranges[0].first, rows = box->ranges[0].end - first;
    block.ranges[0] = (Range){first + cluster_block_start(rows, rank, cluster->size),
                              first + cluster_block_start(rows, rank + 1, cluster->size)};
    return block;
}

static int size_of(const whet_runtime *runtime)
{
    return runtime->cluster ? runtime->cluster->size : 1;
}

whet_status cluster_check_rank(whet_runtime *runtime, const char *function, int rank)
{
    if (rank >= 0 && rank < size_of(runtime))
        return WHET_OK;
    return runtime_fail(runtime, WHET_INVALID, "%s: there is no rank %d; they run from 0 to %d",
                        function, rank, size_of(runtime) - 1);
}

static bool has_started(whet_runtime *runtime, const char *function)
{
    return !runtime_enter(runtime, function) && !runtime_start(runtime);
}

int whet_cluster_rank(whet_runtime *runtime)
{
    if (!has_started(runtime, "whet_cluster_rank"))
        return -1;
    return runtime->cluster ? runtime->cluster->rank : 0;
}

int whet_cluster_size(whet_runtime *runtime)
{
    return has_started(runtime, "whet_cluster_size") ? size_of(runtime) : -1;
}

int64_t whet_block_start(whet_runtime *runtime, int64_t extent, int rank)
{
    if (!has_started(runtime, "whet_block_start"))
        return -1;
    if (extent < 0) {
        runtime_fail(runtime, WHET_INVALID, "whet_block_start: the extent is negative");
        return -1;
    }
    if (rank != size_of(runtime) && cluster_check_rank(runtime, "whet_block_start", rank))
        return -1;
    return cluster_block_start(extent, rank, size_of(runtime));
}
