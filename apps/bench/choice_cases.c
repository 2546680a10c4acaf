/* How often `whet tune` names the right winner, or a tie, among variants whose times are known. */
#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/space/random.h"
#include "backends/system/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NEIGHBOURS = 256, COPIES = 10, LONGEST_SPELL_MS = 200, CHURNED_BYTES = 1 << 20 };

static const double GOAL = 0.95;

/* To whet, this process is another program that takes every core in spells. */
typedef struct {
    pthread_t threads[MOST_NEIGHBOURS];
    int count;
    double start;
    atomic_bool stops;
} Neighbours;

static void *come_and_go(void *context)
{
    Neighbours *neighbours = context;
    Arena arena = {0};
    volatile char *memory = arena_allocate(&arena, CHURNED_BYTES);
    Random random = {1};
    double end = neighbours->start;
    for (bool busy = true; !neighbours->stops; busy = !busy) {
        end += 1e-3 * (1 + random_below(&random, LONGEST_SPELL_MS));
        while (clock_seconds() < end) {
            for (int i = 0; busy && i < CHURNED_BYTES; i += 64)
                memory[i]++;
            if (!busy)
                usleep(1000);
        }
    }
    arena_release(&arena);
    return NULL;
}

static void invite(Neighbours *neighbours, int count)
{
    neighbours->start = clock_seconds();
    while (neighbours->count < count && neighbours->count < MOST_NEIGHBOURS &&
           pthread_create(&neighbours->threads[neighbours->count], NULL, come_and_go, neighbours) ==
               0)
        neighbours->count++;
}

static void dismiss(Neighbours *neighbours)
{
    neighbours->stops = true;
    while (neighbours->count > 0)
        pthread_join(neighbours->threads[--neighbours->count], NULL);
}

typedef struct {
    int runs, right, told_apart, tied;
} Tally;

/* The sizes give calls of about 5 us, 0.2 ms and 6 ms. */
static json_t *tune_once(Bench *bench, const char *kernel, int run, const char *steps,
                         const char *copies)
{
    static const char *const sizes[] = {"n=50", "n=2000", "n=60000"};
    const char *database = arena_format(&bench->arena, "%s/choice.db", bench->folder);
    const char *compiler =
        arena_format(&bench->arena, COMPILER_KNOB "=%s", bench->host.compilers[0].name);
    json_t *result =
        program_whet(bench,
                     WORDS("tune", kernel, "--size", sizes[run % COUNT_OF(sizes)], "--knob", steps,
                           "--knob", copies, "--knob", compiler, "--strategy", "exhaustive",
                           "--threads", "1", "--db", database),
                     &(Execution){0});
    unlink(database);
    return result;
}

static bool add_run(Bench *bench, const char *kernel, Tally *tally)
{
    int run = tally->runs++;
    json_t *pair =
        tune_once(bench, kernel, run, run % 2 ? "STEPS=100,110" : "STEPS=110,100", "COPY=0");
    json_t *copies =
        pair ? tune_once(bench, kernel, run, "STEPS=100", "COPY=0,1,2,3,4,5,6,7,8,9") : NULL;
    const json_t *knobs = json_object_get(json_object_get(pair, "best"), "knobs");
    bool right = json_integer_value(json_object_get(knobs, "STEPS")) == 100;
    tally->right += right;
    tally->told_apart += right && json_integer_value(json_object_get(pair, "ties")) == 0;
    tally->tied += json_integer_value(json_object_get(copies, "ties")) == COPIES - 1;
    json_decref(pair);
    json_decref(copies);
    return copies;
}

static void print_share(Arena *arena, const char *subject, int count, int runs, double goal)
{
    table_row((Row){subject, arena_format(arena, "%d of %d", count, runs),
                    .goal = {(double)count / runs, goal}});
}

bool run_choices(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    const char *kernel = program_input(bench, "known_times.lua", source_known_times);
    bool is_busy = strstr(self->name, "busy"), ran = kernel;
    table_heading("%s: runs of `whet tune` from an empty database%s", self->name,
                  is_busy ? ", while another process comes and goes on every core" : "");
    Neighbours neighbours = {0};
    invite(&neighbours, is_busy ? bench->host.target.threads : 0);
    Tally tally = {0};
    while (ran && tally.runs < bench->rounds * 4 / 3)
        ran = add_run(bench, kernel, &tally);
    dismiss(&neighbours);
    if (!ran)
        return false;
    print_share(arena, "of two 10% apart, the faster wins", tally.right, tally.runs, GOAL);
    print_share(arena, "and is not called a tie", tally.told_apart, tally.runs, 0);
    print_share(arena, "ten identical variants all tie", tally.tied, tally.runs, GOAL);
    return true;
}
