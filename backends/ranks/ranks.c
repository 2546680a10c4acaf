#include "backends/ranks/ranks.h"

#include "backends/ranks/module.h"
#include "backends/system/companion.h"
#include "core/base/library.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* On the wire, a caller's tag comes after those of notices and collectives. */
enum { WIRE_NOTICE = 0, WIRE_SHIFT = 2 };

static const char unmatched_remedy[] =
    "each send needs a receive, and what is collective needs all ranks";

/* The last notice that a rank sends to each other one is that it has closed. */
typedef struct {
    enum { NOTICE_REMARK, NOTICE_FAILED, NOTICE_CLOSED } kind;
    int64_t sent; /* messages to this peer so far */
    Remark remark;
    char cause[1024];
} Notice;

typedef struct {
    int64_t sent, received; /* messages started, but for notices */
    int64_t sent_to_us;     /* known once it has closed */
    bool closed;
} Peer;

struct Ranks {
    RankFacts facts;
    Watch watch;
    const MpiModule *module;
    Link *link; /* NULL for one rank */
    Peer *peers;
    const Peer *unheard; /* one whose message was thrown away */
    int closed_peers, pending;
    bool closing, cancelled;
    Diagnostic failure;
    RemarkListener *listener;
    void *listener_context;
};

/* A message of our own: a notice, or one that nobody wants and its sender must be rid of. */
typedef struct {
    Message message;
    Ranks *ranks;
    Notice notice;
} Errand;

static const MpiModule *load_module(int launched, Diagnostic *diagnostic)
{
    static const char remedy[] = "install MPI (Debian: libopenmpi-dev openmpi-bin) and build whet "
                                 "again, or start one process";
    char path[PATH_MAX];
    if (!companion_find("whet-mpi.so", path)) {
        diagnose(diagnostic, NO_POSITION,
                 "this is one of %d ranks, but whet was built without MPI (%s is missing); %s",
                 launched, path, remedy);
        return NULL;
    }
    const MpiModule *(*entry)(void) = NULL;
    Library library = {"whet's MPI module", remedy, (const char *const[]){path, NULL},
                       &(LibraryFunction){MPI_MODULE_ENTRY, 0}, 1};
    return library_load(&library, (void *)&entry, diagnostic) ? entry() : NULL;
}

static void release(Ranks *ranks)
{
    if (ranks->link)
        ranks->module->close(ranks->link);
    free(ranks->peers);
    free(ranks);
}

static bool connect_ranks(Ranks *ranks, int launched, Diagnostic *diagnostic)
{
    ranks->module = load_module(launched, diagnostic);
    if (!ranks->module)
        return false;
    int error = ranks->module->open(&ranks->link, &ranks->facts);
    if (error) {
        char cause[512];
        ranks->module->explain(error, cause, sizeof cause);
        return diagnose(diagnostic, NO_POSITION, "cannot start MPI: %s", cause);
    }
    if (ranks->facts.size == 1)
        return diagnose(diagnostic, NO_POSITION,
                        "the launcher started %d processes, but MPI sees this one alone; use the "
                        "mpirun of the MPI that whet was built with, or srun --mpi=pmix",
                        launched);
    ranks->facts.tag_count -= WIRE_SHIFT;
    ranks->peers = calloc((size_t)ranks->facts.size, sizeof(Peer));
    return ranks->peers || diagnose(diagnostic, NO_POSITION, "out of memory");
}

Ranks *ranks_open(Watch watch, Diagnostic *diagnostic)
{
    Ranks *ranks = calloc(1, sizeof *ranks);
    if (!ranks) {
        diagnose(diagnostic, NO_POSITION, "out of memory");
        return NULL;
    }
    ranks->watch = watch;
    ranks->facts = (RankFacts){.size = 1, .host_size = 1, .tag_count = 32000, .any_thread = true};
    int launched = ranks_launched();
    if (launched == 1 || connect_ranks(ranks, launched, diagnostic))
        return ranks;
    release(ranks);
    return NULL;
}

const RankFacts *ranks_facts(const Ranks *ranks)
{
    return &ranks->facts;
}

static bool healthy(const Ranks *ranks, Diagnostic *diagnostic)
{
    return !ranks->failure.failed || diagnose(diagnostic, NO_POSITION, "%s", ranks->failure.text);
}

static bool check_mpi(Ranks *ranks, int error)
{
    if (error) {
        char cause[512] = "MPI failed: ";
        size_t length = strlen(cause);
        ranks->module->explain(error, cause + length, sizeof cause - length);
        ranks_fail(ranks, cause);
    }
    return !error;
}

/* The tag is that of the wire while the module holds the message. */
static bool post(Ranks *ranks, Message *message)
{
    message->state = MESSAGE_PENDING;
    if (!check_mpi(ranks, ranks->module->start(ranks->link, message))) {
        message->state = MESSAGE_LOST;
        return false;
    }
    ranks->pending++;
    if (message->tag != WIRE_NOTICE) {
        Peer *peer = &ranks->peers[message->peer];
        ++*(message->sending ? &peer->sent : &peer->received);
    }
    return true;
}

static void check_closed(Ranks *ranks, int rank)
{
    const Peer *peer = &ranks->peers[rank];
    if (peer->closed && peer->received > peer->sent_to_us) {
        char cause[256];
        snprintf(cause, sizeof cause,
                 "waited for a message from rank %d, which has closed without sending it; %s", rank,
                 unmatched_remedy);
        ranks_fail(ranks, cause);
    }
}

static void take_notice(Ranks *ranks, int from, const Notice *notice)
{
    if (notice->kind == NOTICE_FAILED) {
        diagnose(&ranks->failure, NO_POSITION, "rank %d: %s", from, notice->cause);
    } else if (notice->kind == NOTICE_CLOSED) {
        ranks->peers[from].closed = true;
        ranks->peers[from].sent_to_us = notice->sent;
        ranks->closed_peers++;
        check_closed(ranks, from);
    } else if (ranks->listener && !ranks->failure.failed) {
        ranks->listener(ranks->listener_context, from, &notice->remark);
    }
}

static void end_errand(Message *message)
{
    Errand *errand = message->context;
    if (message->data != &errand->notice)
        free(message->data);
    else if (!message->sending && message->state == MESSAGE_DONE)
        take_notice(errand->ranks, message->peer, &errand->notice);
    free(errand);
}

/* Receives what `envelope` names, or sends the notice to its peer. */
static bool run_errand(Ranks *ranks, Envelope envelope, const Notice *notice)
{
    Errand *errand = calloc(1, sizeof *errand);
    if (!errand)
        return false;
    void *data = envelope.tag == WIRE_NOTICE ? &errand->notice : malloc(envelope.bytes + 1);
    errand->ranks = ranks;
    errand->message = (Message){notice != NULL, envelope.peer, envelope.tag, data,
                                envelope.bytes, end_errand,    errand};
    if (notice)
        errand->notice = *notice;
    if (data && post(ranks, &errand->message))
        return true;
    end_errand(&errand->message);
    return false;
}

static void notify_all(Ranks *ranks, const char *cause)
{
    Notice notice = {.kind = cause ? NOTICE_FAILED : NOTICE_CLOSED};
    snprintf(notice.cause, sizeof notice.cause, "%s", cause ? cause : "");
    size_t bytes = offsetof(Notice, cause) + strlen(notice.cause);
    for (int rank = 0; rank < ranks->facts.size; rank++)
        if (rank != ranks->facts.rank) {
            notice.sent = ranks->peers[rank].sent;
            run_errand(ranks, (Envelope){rank, WIRE_NOTICE, bytes}, &notice);
        }
}

void ranks_fail(Ranks *ranks, const char *cause)
{
    if (ranks->failure.failed)
        return;
    if (!ranks->link) {
        diagnose(&ranks->failure, NO_POSITION, "%s", cause);
        return;
    }
    diagnose(&ranks->failure, NO_POSITION, "rank %d: %s", ranks->facts.rank, cause);
    if (!ranks->closing)
        notify_all(ranks, cause);
}

void ranks_listen(Ranks *ranks, RemarkListener *listener, void *context)
{
    ranks->listener = listener;
    ranks->listener_context = context;
}

void ranks_remark(Ranks *ranks, int to, const Remark *remark)
{
    if (!ranks->closing && !ranks->failure.failed)
        run_errand(ranks, (Envelope){to, WIRE_NOTICE, offsetof(Notice, cause)},
                   &(Notice){.kind = NOTICE_REMARK, .remark = *remark});
}

bool ranks_start(Ranks *ranks, Message *message, Diagnostic *diagnostic)
{
    assert(message->peer >= 0 && message->peer < ranks->facts.size);
    assert(message->peer != ranks->facts.rank);
    assert(message->tag >= TAG_COLLECTIVE && message->tag < ranks->facts.tag_count);
    message->state = MESSAGE_LOST;
    if (!healthy(ranks, diagnostic))
        return false;
    message->tag += WIRE_SHIFT;
    if (!post(ranks, message))
        return healthy(ranks, diagnostic);
    check_closed(ranks, message->peer);
    return true;
}

static void check_size(Ranks *ranks, Message *message)
{
    if (message->arrived == message->bytes)
        return;
    char cause[200];
    snprintf(cause, sizeof cause,
             "expected %zu bytes from rank %d, which sent %s; both must name as many",
             message->bytes, message->peer, message->arrived < message->bytes ? "fewer" : "more");
    ranks_fail(ranks, cause);
    message->state = MESSAGE_LOST;
}

static void end_message(Ranks *ranks, Message *message)
{
    ranks->pending--;
    if (!message->sending && message->state == MESSAGE_LOST && message->tag != WIRE_NOTICE)
        ranks->peers[message->peer].received--;
    else if (!message->sending)
        check_size(ranks, message);
    message->tag -= WIRE_SHIFT;
    if (message->ended)
        message->ended(message);
}

/* Takes in notices and, once nobody will receive them, all messages: MPI cannot call a send off. */
static void take_unexpected(Ranks *ranks)
{
    bool all = ranks->failure.failed || ranks->closing;
    Envelope found;
    while (check_mpi(ranks,
                     ranks->module->probe(ranks->link, RANK_ANY, all ? -1 : WIRE_NOTICE, &found)) &&
           found.peer != RANK_NONE && run_errand(ranks, found, NULL))
        if (found.tag != WIRE_NOTICE)
            ranks->unheard = &ranks->peers[found.peer];
}

bool ranks_poll(Ranks *ranks, Diagnostic *diagnostic)
{
    if (!ranks->link)
        return healthy(ranks, diagnostic);
    if (ranks->failure.failed && !ranks->cancelled) {
        ranks->module->cancel_receives(ranks->link);
        ranks->cancelled = true;
    }
    take_unexpected(ranks);
    Message *ended = NULL;
    check_mpi(ranks, ranks->module->collect(ranks->link, &ended));
    while (ended) {
        Message *message = ended;
        ended = message->next;
        end_message(ranks, message);
    }
    return healthy(ranks, diagnostic);
}

double ranks_patience(double idle)
{
    /* An answer that is about to come costs less to spin for than a sleep does. */
    return idle < 2e-5 ? 0 : fmin(idle / 8, idle < 1 ? 1e-3 : 4e-3);
}

void ranks_pause(double idle)
{
    double seconds = ranks_patience(idle);
    if (seconds > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

static void poll_and_pause(Ranks *ranks, double start, const Message *awaited)
{
    Diagnostic ignored;
    ignored.failed = false;
    ranks_poll(ranks, &ignored);
    if (awaited && awaited->state != MESSAGE_PENDING)
        return;
    if (!ranks->failure.failed && !watch_continues(ranks->watch, "waiting for a rank", &ignored))
        ranks_fail(ranks, ignored.text);
    ranks_pause(clock_seconds() - start);
}

/* Returns when the message has ended, even on failure. */
static bool await_end(Ranks *ranks, Message *message, Diagnostic *diagnostic)
{
    for (double start = clock_seconds(); message->state == MESSAGE_PENDING;)
        poll_and_pause(ranks, start, message);
    return healthy(ranks, diagnostic);
}

static bool may_still_send(const Ranks *ranks, int from)
{
    for (int rank = 0; ranks->link && rank < ranks->facts.size; rank++) {
        const Peer *peer = &ranks->peers[rank];
        if (rank != ranks->facts.rank && (from == RANK_ANY || from == rank) &&
            (!peer->closed || peer->received < peer->sent_to_us))
            return true;
    }
    return false;
}

bool ranks_probe(Ranks *ranks, int from, int tag, Envelope *found, Diagnostic *diagnostic)
{
    *found = (Envelope){.peer = RANK_NONE};
    if (!ranks_poll(ranks, diagnostic))
        return false;
    if (!may_still_send(ranks, from))
        return diagnose(diagnostic, NO_POSITION, "no rank is left to send a message");
    check_mpi(ranks, ranks->module->probe(ranks->link, from, tag + WIRE_SHIFT, found));
    found->tag = tag;
    return healthy(ranks, diagnostic);
}

bool ranks_send(Ranks *ranks, int to, int tag, const void *data, size_t bytes,
                Diagnostic *diagnostic)
{
    Message message = {true, to, tag, (void *)data, bytes};
    return ranks_start(ranks, &message, diagnostic) && await_end(ranks, &message, diagnostic);
}

bool ranks_receive(Ranks *ranks, int from, int tag, void *data, size_t bytes,
                   Diagnostic *diagnostic)
{
    Message message = {false, from, tag, data, bytes};
    return ranks_start(ranks, &message, diagnostic) && await_end(ranks, &message, diagnostic);
}

static bool all_settled(const Ranks *ranks)
{
    if (ranks->pending || ranks->closed_peers < ranks->facts.size - 1)
        return false;
    return !may_still_send(ranks, RANK_ANY);
}

bool ranks_close(Ranks *ranks, Diagnostic *diagnostic)
{
    if (ranks->link) {
        ranks->closing = true;
        notify_all(ranks, NULL);
        for (double start = clock_seconds(); !all_settled(ranks);)
            poll_and_pause(ranks, start, NULL);
    }
    if (ranks->unheard) /* only now, as a failure elsewhere would be its cause */
        diagnose(&ranks->failure, NO_POSITION,
                 "rank %d: closed without receiving a message from rank %d; %s", ranks->facts.rank,
                 (int)(ranks->unheard - ranks->peers), unmatched_remedy);
    bool succeeded = healthy(ranks, diagnostic);
    release(ranks);
    return succeeded;
}
