/* Means over the kernels that have no schedule, and over small products. */
#include "apps/bench/programs.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"

#include <math.h>
#include <string.h>

static const char NO_DIRECTIVES[] = "the design with no directives";

static const struct {
    const char *rival;
    double goal;
} means[] = {{"plain loops", 3},    {"Polly", 1},
             {"OpenBLAS", 0.7},     {"one item for each output", 2},
             {SMALL_PRODUCTS, 1.3}, {SMALL_PRODUCTS_ON_ALL, 1.3},
             {NO_DIRECTIVES, 20}};

/* False if no case met that rival. */
static bool print_mean(Bench *bench, const char *rival, double goal)
{
    Arena *arena = &bench->arena;
    const Standing *least = NULL;
    double logarithms = 0;
    int count = 0;
    for (int i = 0; i < bench->standings.count; i++) {
        const Standing *standing = &bench->standings.items[i];
        if (strcmp(standing->rival, rival) != 0)
            continue;
        count++;
        logarithms += log(standing->ratio);
        least = !least || standing->ratio < least->ratio ? standing : least;
    }
    if (!least)
        return false;
    double mean = exp(logarithms / count);
    table_row((Row){arena_format(arena, "%s, %d case%s", rival, count, words_plural(count)),
                    .ratio = words_figure(arena, mean), .goal = {mean, bench->sizes ? 0 : goal}});
    table_note("the least is %s, of %s", words_figure(arena, least->ratio), least->kernel);
    return true;
}

bool run_suite_means(Bench *bench, const Case *self)
{
    table_heading("%s: geometric means over the cases above", self->name);
    bool any = false;
    for (int i = 0; i < COUNT_OF(means); i++)
        any |= print_mean(bench, means[i].rival, means[i].goal);
    bench->standings.count = 0;
    if (!any)
        table_note("none of them ran; name `%.*s` for them all", (int)strcspn(self->name, "_"),
                   self->name);
    return true;
}

/* 0 on failure. */
static double modelled_seconds(Bench *bench, const Case *row, const char *option)
{
    Execution execution = {0};
    if (!program_run(bench,
                     WORDS(bench->whet, "tune", row->name, "--target=fpga:u280", "--size",
                           row->sizes, "--db", bench->database, "--json", option),
                     &execution))
        return 0;
    json_t *result = json_loads(execution.output, 0, NULL);
    double seconds = json_number_value(json_object_get(json_object_get(result, "best"), "seconds"));
    json_decref(result);
    return seconds;
}

bool run_suite_on_board(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    const char *budget = arena_format(arena, "--budget=%s", case_budget(bench, self));
    table_heading("%s: times by the model, beside %s", self->name, NO_DIRECTIVES);
    for (int i = 0; case_at(i); i++) {
        const Case *row = case_at(i);
        if (!row->in_suite || row->targets != ON_CPU)
            continue;
        double tuned = modelled_seconds(bench, row, budget);
        double plain = tuned > 0 ? modelled_seconds(bench, row, "--knob=level=plain") : 0;
        if (plain == 0)
            return false;
        table_row((Row){row->name, words_time(arena, tuned),
                        .ratio = words_figure(arena, plain / tuned)});
        LIST_PUSH(arena, bench->standings, ((Standing){NO_DIRECTIVES, row->name, plain / tuned}));
    }
    return run_suite_means(bench, self);
}
