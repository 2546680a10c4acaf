#include "backends/ranks/module.h"

#include <limits.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct Link {
    MPI_Comm communicator;
    int count, capacity;
    MPI_Request *requests;
    Message **messages;
    int *indices;
    MPI_Status *statuses;
};

enum { ERROR_FINALISED = -1, ERROR_MEMORY = -2, PIECE_BYTES = 1 << 30 };

static atomic_int open_links;
static pid_t starter;

/* Finalising waits for the other ranks. One that leaves with a link open must not: the launcher
 * then sees it go, and ends the job. */
static void finalise(void)
{
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (!finalised && !open_links && getpid() == starter)
        MPI_Finalize();
}

static int start_mpi(int *threads)
{
    int started = 0, finalised = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    if (finalised)
        return ERROR_FINALISED;
    if (started)
        return MPI_Query_thread(threads);
    int error = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, threads);
    if (error)
        return error;
    starter = getpid();
    atexit(finalise);
    /* MPICH reports a request's error to these, and not to the request's own communicator. */
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

static int describe(MPI_Comm communicator, RankFacts *facts)
{
    int *last_tag = NULL, known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&last_tag, &known);
    facts->tag_count = known ? *last_tag : SHRT_MAX;
    MPI_Comm_rank(communicator, &facts->rank);
    MPI_Comm_size(communicator, &facts->size);
    MPI_Comm host;
    int error =
        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, facts->rank, MPI_INFO_NULL, &host);
    if (error)
        return error;
    MPI_Comm_rank(host, &facts->host_rank);
    MPI_Comm_size(host, &facts->host_size);
    facts->host = facts->rank;
    error = MPI_Bcast(&facts->host, 1, MPI_INT, 0, host);
    MPI_Comm_free(&host);
    return error;
}

static int open_link(Link **link, RankFacts *facts)
{
    int threads = MPI_THREAD_SINGLE;
    MPI_Comm communicator;
    int error = start_mpi(&threads);
    error = error ? error : MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
    if (error)
        return error;
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    facts->any_thread = threads == MPI_THREAD_MULTIPLE;
    error = describe(communicator, facts);
    *link = error ? NULL : calloc(1, sizeof **link);
    if (!*link) {
        MPI_Comm_free(&communicator);
        return error ? error : ERROR_MEMORY;
    }
    (*link)->communicator = communicator;
    open_links++;
    return 0;
}

static void close_link(Link *link)
{
    MPI_Comm_free(&link->communicator);
    free((void *)link->requests);
    free((void *)link->messages);
    free(link->indices);
    free(link->statuses);
    free(link);
    open_links--;
}

static void *resized(void *items, int count, size_t item_bytes, bool *fits)
{
    void *moved = realloc(items, (size_t)count * item_bytes);
    *fits = *fits && moved;
    return moved ? moved : items;
}

static bool make_room(Link *link)
{
    if (link->count < link->capacity)
        return true;
    int capacity = 2 * link->capacity + 16;
    bool fits = true;
    link->requests =
        (MPI_Request *)resized((void *)link->requests, capacity, sizeof(MPI_Request), &fits);
    link->messages =
        (Message **)resized((void *)link->messages, capacity, sizeof(Message *), &fits);
    link->indices = resized(link->indices, capacity, sizeof(int), &fits);
    link->statuses = resized(link->statuses, capacity, sizeof(MPI_Status), &fits);
    if (fits)
        link->capacity = capacity;
    return fits;
}

/* MPI counts in an int, so a long message is one item of a type made for it. */
static MPI_Datatype type_of_size(size_t bytes)
{
    MPI_Datatype piece, whole;
    MPI_Type_contiguous(PIECE_BYTES, MPI_BYTE, &piece);
    int counts[] = {(int)(bytes / PIECE_BYTES), (int)(bytes % PIECE_BYTES)};
    MPI_Aint offsets[] = {0, (MPI_Aint)(bytes - bytes % PIECE_BYTES)};
    MPI_Type_create_struct(2, counts, offsets, (MPI_Datatype[]){piece, MPI_BYTE}, &whole);
    MPI_Type_commit(&whole);
    MPI_Type_free(&piece);
    return whole;
}

static int start(Link *link, Message *message)
{
    if (!make_room(link))
        return ERROR_MEMORY;
    bool is_long = message->bytes > INT_MAX;
    MPI_Datatype type = is_long ? type_of_size(message->bytes) : MPI_BYTE;
    int count = is_long ? 1 : (int)message->bytes;
    MPI_Request *request = &link->requests[link->count];
    int error = message->sending ? MPI_Isend(message->data, count, type, message->peer,
                                             message->tag, link->communicator, request)
                                 : MPI_Irecv(message->data, count, type, message->peer,
                                             message->tag, link->communicator, request);
    if (is_long)
        MPI_Type_free(&type);
    if (!error)
        link->messages[link->count++] = message;
    return error;
}

static size_t bytes_of(const MPI_Status *status)
{
    MPI_Count bytes = 0;
    MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (size_t)bytes;
}

static int probe(Link *link, int from, int tag, Envelope *found)
{
    int waiting = 0;
    MPI_Status status;
    int error = MPI_Iprobe(from < 0 ? MPI_ANY_SOURCE : from, tag < 0 ? MPI_ANY_TAG : tag,
                           link->communicator, &waiting, &status);
    *found = error || !waiting ? (Envelope){.peer = RANK_NONE}
                               : (Envelope){status.MPI_SOURCE, status.MPI_TAG, bytes_of(&status)};
    return error;
}

/* Returns an error other than a message that was too long, which its size shows. */
static int record_end(Message *message, const MPI_Status *status, int error)
{
    int cancelled = 0, kind = MPI_SUCCESS;
    MPI_Error_class(error, &kind);
    if (kind == MPI_ERR_TRUNCATE) {
        message->arrived = SIZE_MAX;
        message->state = MESSAGE_DONE;
        return 0;
    }
    if (!message->sending) {
        MPI_Test_cancelled(status, &cancelled);
        message->arrived = cancelled ? 0 : bytes_of(status);
    }
    message->state = error || cancelled ? MESSAGE_LOST : MESSAGE_DONE;
    return error;
}

static int collect(Link *link, Message **ended)
{
    int count = 0, first_error = 0, kept = 0;
    *ended = NULL;
    int error = link->count ? MPI_Testsome(link->count, link->requests, &count, link->indices,
                                           link->statuses)
                            : 0;
    if ((error && error != MPI_ERR_IN_STATUS) || count <= 0)
        return error;
    for (int i = count - 1; i >= 0; i--) {
        Message *message = link->messages[link->indices[i]];
        link->messages[link->indices[i]] = NULL;
        int own = record_end(message, &link->statuses[i], error ? link->statuses[i].MPI_ERROR : 0);
        first_error = own ? own : first_error;
        message->next = *ended;
        *ended = message;
    }
    for (int i = 0; i < link->count; i++)
        if (link->messages[i]) {
            link->requests[kept] = link->requests[i];
            link->messages[kept++] = link->messages[i];
        }
    link->count = kept;
    return first_error;
}

static void cancel_receives(Link *link)
{
    for (int i = 0; i < link->count; i++)
        if (!link->messages[i]->sending)
            MPI_Cancel(&link->requests[i]);
}

static void explain(int error, char *text, size_t size)
{
    char words[MPI_MAX_ERROR_STRING] = "out of memory";
    int length = 0;
    if (error > 0)
        MPI_Error_string(error, words, &length);
    snprintf(text, size, "%s",
             error == ERROR_FINALISED ? "the program has called MPI_Finalize; call it last"
                                      : words);
}

const MpiModule *whet_mpi_module_1(void)
{
    static const MpiModule module = {open_link, close_link,      start,  probe,
                                     collect,   cancel_receives, explain};
    return &module;
}
