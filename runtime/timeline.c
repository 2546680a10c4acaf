#include "runtime/timeline.h"

#include "backends/system/watch.h"
#include "runtime/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct Timeline {
    pthread_mutex_t lock;
    FILE *file;
    char *path;
    double opened;
    int process;
};

static bool refuse(const char *path, Failure *failure)
{
    return failure_set(failure, WHET_UNAVAILABLE, "%s: cannot write the trace: %s", path,
                       strerror(errno));
}

Timeline *timeline_open(const char *path, Failure *failure)
{
    FILE *file = fopen(path, "we");
    if (!file) {
        refuse(path, failure);
        return NULL;
    }
    Timeline *timeline = HEAP_NEW(Timeline, 1);
    *timeline = (Timeline){PTHREAD_MUTEX_INITIALIZER, file, heap_copy(path, strlen(path) + 1),
                           clock_seconds(), (int)getpid()};
    fprintf(file,
            "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"whet\"}}",
            timeline->process);
    return timeline;
}

bool timeline_close(Timeline *timeline, Failure *failure)
{
    if (!timeline)
        return true;
    bool written = fputs("]\n", timeline->file) >= 0 && !ferror(timeline->file);
    written = (fclose(timeline->file) == 0 && written) || refuse(timeline->path, failure);
    free(timeline->path);
    free(timeline);
    return written;
}

double timeline_now(const Timeline *timeline)
{
    return timeline ? clock_seconds() : 0;
}

/* Bytes that are not UTF-8 become question marks. */
static void put_text(FILE *file, const char *key, const char *text)
{
    json_t *string = json_string(text);
    if (!string) {
        char *plain = heap_copy(text, strlen(text) + 1);
        for (char *letter = plain; *letter; letter++)
            if (*letter & 0x80)
                *letter = '?';
        string = json_string(plain);
        free(plain);
    }
    fprintf(file, "\"%s\":", key);
    json_dumpf(string, file, JSON_ENCODE_ANY);
    json_decref(string);
}

static int64_t nanoseconds(const Timeline *timeline, double time)
{
    return (int64_t)((time - timeline->opened) * 1e9);
}

/* Written from integers, as the application's locale may have a decimal comma. */
static void put_microseconds(FILE *file, const char *key, int64_t time)
{
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, time / 1000, (int)(time % 1000));
}

static FILE *begin_event(Timeline *timeline, char phase, const char *name)
{
    pthread_mutex_lock(&timeline->lock);
    fprintf(timeline->file, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,", phase, timeline->process,
            (int)gettid());
    put_text(timeline->file, "name", name);
    return timeline->file;
}

static void end_event(Timeline *timeline, const char *ending)
{
    fputs(ending, timeline->file);
    pthread_mutex_unlock(&timeline->lock);
}

void timeline_name_thread(Timeline *timeline, const char *name, int number)
{
    if (!timeline)
        return;
    char text[128];
    snprintf(text, sizeof text, "%s, thread %d", name, number);
    FILE *file = begin_event(timeline, 'M', "thread_name");
    fputs(",\"args\":{", file);
    put_text(file, "name", number < 0 ? name : text);
    end_event(timeline, "}}");
}

static void put_details(FILE *file, const Event *event)
{
    const struct {
        const char *key, *text;
        int64_t number;
    } details[] = {
        {"task", .number = (int64_t)event->task},
        {"after", .number = (int64_t)event->after},
        {"device", event->device},
        {"array", .number = event->array},
        {"region", event->region},
        {"bytes", .number = event->bytes},
        {"knobs", event->knobs},
        {"origin", event->origin},
    };
    const char *separator = "";
    for (size_t i = 0; i < sizeof details / sizeof *details; i++) {
        if (!details[i].text && !details[i].number)
            continue;
        fputs(separator, file);
        separator = ",";
        if (details[i].text)
            put_text(file, details[i].key, details[i].text);
        else
            fprintf(file, "\"%s\":%" PRId64, details[i].key, details[i].number);
    }
}

void timeline_add(Timeline *timeline, const Event *event)
{
    if (!timeline)
        return;
    int64_t start = nanoseconds(timeline, event->started);
    int64_t end = nanoseconds(timeline, clock_seconds());
    FILE *file = begin_event(timeline, 'X', event->name);
    put_microseconds(file, "ts", start);
    put_microseconds(file, "dur", end - start);
    fprintf(file, ",\"cat\":\"%s\",\"args\":{", event->category);
    put_details(file, event);
    end_event(timeline, "}}");
}

void timeline_add_overlapping(Timeline *timeline, const char *name, double started, uint64_t task)
{
    double times[] = {started, timeline_now(timeline)};
    for (int i = 0; i < 2 && timeline; i++) {
        FILE *file = begin_event(timeline, i ? 'e' : 'b', name ? name : "task");
        put_microseconds(file, "ts", nanoseconds(timeline, times[i]));
        fprintf(file, ",\"cat\":\"task\",\"id\":%" PRIu64, task);
        end_event(timeline, "}");
    }
}
