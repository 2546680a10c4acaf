#include "autotune/export/versions.h"

#include "autotune/tuning/recall.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/words.h"
#include "core/base/text.h"

#include <inttypes.h>

enum { MOST_GENERAL_TRIES = 32 };

typedef struct {
    Arena *arena;
    const Setup *setup;
    Database *database;
    VersionList *versions;
    Version general;
    int64_t general_bytes; /* of the problem whose results chose it */
} Chooser;

static void release(Version *version)
{
    if (version->unit)
        unit_release(version->unit);
    version->program = NULL;
}

/* Leaves the version without a program if the variant does not serve `sizes`, or with NULL, every
 * size. False for a mistake in the file. */
static bool make_version(Chooser *chooser, const Variants *variants, const Point *point,
                         const int64_t *sizes, Version *version)
{
    const char *compiler = variants_compiler(variants, point);
    *version = (Version){
        .sizes = sizes,
        .knobs = variants_knobs(variants, chooser->arena, point),
        .compiler = compiler ? arena_format(chooser->arena, "%s", compiler) : NULL,
        .unit = ARENA_NEW(chooser->arena, Unit, 1),
    };
    Schedule *schedule;
    TraceStatus status = variants_trace(variants, version->unit, point, &schedule);
    if (status == TRACE_OK && (sizes || schedule->assumptions.count == 0))
        version->program =
            lower(schedule, &(LowerOptions){.sizes = sizes, .typical = variants->sizes});
    if (!version->program)
        release(version);
    return status != TRACE_MISTAKE && setup_continues(chooser->setup, "generating");
}

static bool make_first(Chooser *chooser, const Variants *variants, PointList points,
                       const int64_t *sizes, Version *version)
{
    *version = (Version){0};
    for (int i = 0; i < points.count && i < MOST_GENERAL_TRIES && !version->program; i++) {
        if (!make_version(chooser, variants, &points.items[i], sizes, version)) {
            release(version);
            return false;
        }
    }
    return true;
}

static bool add_tuned(Chooser *chooser, const Variants *variants, History *history)
{
    PointList points = {0};
    LIST_PUSH(&history->arena, points, entry_point(history->winner));
    Version version;
    if (!make_first(chooser, variants, points, variants->sizes, &version))
        return false;
    version.tuned = true;
    version.seconds = history->winner->seconds;
    if (version.program)
        LIST_PUSH(chooser->arena, *chooser->versions, version);
    if (history->problem.bytes < chooser->general_bytes)
        return true;

    EntryList ranking = history_by_speed(history, &history->arena);
    for (int i = 0; i < ranking.count && i < MOST_GENERAL_TRIES; i++)
        LIST_PUSH(&history->arena, points, entry_point(ranking.items[i]));
    if (!make_first(chooser, variants, points, NULL, &version))
        return false;
    if (version.program) {
        release(&chooser->general);
        chooser->general = version;
        chooser->general.tuned = true;
        chooser->general_bytes = history->problem.bytes;
    }
    return true;
}

static bool add_guessed(Chooser *chooser, Variants *variants)
{
    Version version;
    if (!make_first(chooser, variants, recall_guesses(variants, chooser->arena), variants->sizes,
                    &version))
        return false;
    if (version.program)
        LIST_PUSH(chooser->arena, *chooser->versions, version);
    return true;
}

/* Sizes that the user asked for get a version even if they are not tuned. */
static bool add_specialised(Chooser *chooser, Variants *variants, bool asked)
{
    History history = {0};
    bool added = recall_history(&history, chooser->database, variants, RECALL_ANY_DATA);
    if (added && history.winner)
        added = add_tuned(chooser, variants, &history);
    else if (added && asked)
        added = add_guessed(chooser, variants);
    history_release(&history);
    return added;
}

static bool add_all_tuned(Chooser *chooser)
{
    const Setup *setup = chooser->setup;
    SizesList recorded;
    bool added = recall_sizes(chooser->database, setup, chooser->arena, &recorded);
    for (int i = 0; added && i < recorded.count; i++) {
        /* The options, or an edit, may leave no variant at sizes that were once tuned. */
        Variants variants;
        if (variants_open(&variants, setup, recorded.items[i]))
            added = add_specialised(chooser, &variants, false);
        else
            *setup->diagnostic = (Diagnostic){0};
        variants_close(&variants);
    }
    return added;
}

static bool make_plain(Arena *arena, const Setup *setup, const int64_t *sizes, Version *version)
{
    *version = (Version){.sizes = sizes, .unit = ARENA_NEW(arena, Unit, 1)};
    Schedule *plain = setup_trace_reference(setup, version->unit);
    version->program = plain ? lower(plain, &(LowerOptions){.sizes = sizes}) : NULL;
    return version->program || setup_fail(setup, version->unit);
}

static bool asks_for_sizes(const Setup *setup)
{
    return setup->options.sizes.count > 0 || setup->options.data;
}

static bool make_untuned_general(Chooser *chooser, Variants *variants)
{
    Version *general = &chooser->general;
    if (!make_first(chooser, variants, recall_guesses(variants, chooser->arena), NULL, general))
        return false;
    return general->program || make_plain(chooser->arena, chooser->setup, NULL, general);
}

bool versions_plain(VersionList *versions, Arena *arena, const Setup *setup)
{
    bool specialises = asks_for_sizes(setup) && kernel_size_count(setup->kernel) > 0;
    bool made = true;
    for (int i = specialises ? 0 : 1; made && i < 2; i++) {
        Version version;
        made = make_plain(arena, setup, i ? NULL : setup->sizes, &version);
        LIST_PUSH(arena, *versions, version);
    }
    return made;
}

bool versions_choose(VersionList *versions, Arena *arena, const Setup *setup, Database *database)
{
    Chooser chooser = {.arena = arena, .setup = setup, .database = database, .versions = versions};
    bool asked = asks_for_sizes(setup);
    Variants variants;
    bool chosen = variants_open(&variants, setup, setup->sizes) &&
                  (asked ? add_specialised(&chooser, &variants, true) : add_all_tuned(&chooser)) &&
                  (chooser.general.program || make_untuned_general(&chooser, &variants));
    variants_close(&variants);

    /* With no sizes, the general version is the specialised one. */
    if (kernel_size_count(setup->kernel) == 0) {
        versions_release(*versions);
        versions->count = 0;
    }
    LIST_PUSH(arena, *versions, chooser.general);
    return chosen;
}

void versions_release(VersionList versions)
{
    for (int i = 0; i < versions.count; i++)
        release(&versions.items[i]);
}

const char *version_describe(Arena *arena, const Setup *setup, const Version *version)
{
    const char *sizes = version->sizes ? sizes_words(arena, setup->kernel, version->sizes) : NULL;
    const char *knobs = version->knobs ? words_settings_of_text(arena, version->knobs) : "";
    const char *standing = version->tuned || !version->knobs ? "" : " (not tuned)";
    if (version->seconds > 0)
        standing = arena_format(arena, " (%s, measured)", words_time(arena, version->seconds));
    if (!*knobs)
        knobs = version->knobs ? "no knobs" : "the plain algorithm";
    return arena_format(arena, "%s: %s%s", sizes ? sizes : "any size", knobs, standing);
}

const char *version_entry(Arena *arena, const Version *version, const char *function)
{
    Text entry = {.arena = arena};
    text_append(&entry, "%s_%s", function, version->sizes ? "at" : "general");
    for (int i = 0; version->sizes && i < kernel_size_count(version->program->kernel); i++)
        text_append(&entry, "%c%" PRId64, i ? 'x' : '_', version->sizes[i]);
    return text_string(&entry);
}
