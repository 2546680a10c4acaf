#include "apps/whet/command.h"

#include "apps/whet/interrupt.h"
#include "autotune/space/restrict.h"
#include "autotune/tuning/knobs.h"
#include "autotune/tuning/words.h"
#include "dsl/t1/t1.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static void list_points(Call *call, Space *space)
{
    Point point;
    const char *separator = "[";
    for (bool more = space_first(space, &point); more && !ferror(stdout) && !interrupt_signal();
         more = space_next(space, &point)) {
        Arena arena = {0};
        json_t *knobs = knobs_json(space_knobs(space), &point);
        if (call->json) {
            fputs(separator, stdout);
            json_dumpf(knobs, stdout, JSON_STYLE);
            separator = ",\n ";
        } else {
            puts(words_settings(&arena, knobs));
        }
        json_decref(knobs);
        arena_release(&arena);
    }
    if (call->json)
        puts("]");
}

static void print_count(Call *call, KnobList knobs, SpaceSize size)
{
    if (call->json) {
        json_t *values = json_object();
        for (const Knob *knob = knobs.items; knob < knobs.items + knobs.count; knob++) {
            json_t *array = json_array();
            for (int i = 0; i < knob->count; i++)
                json_array_append_new(array, knobs_value_json(knob->values[i]));
            json_object_set_new(values, knob->name, array);
        }
        printf("{\"count\": %.0f, \"exact\": %s, \"knobs\": %s}\n", size.count,
               size.exact ? "true" : "false", json_to_text(&call->arena, values));
        return;
    }
    printf(size.exact ? "%.0f valid configuration%s\n" : "about %.2g valid configuration%s\n",
           size.count, words_plural(size.count > 1 ? 2 : 1));
    for (const Knob *knob = knobs.items; knob < knobs.items + knobs.count; knob++) {
        printf("  %-12s", knob->name);
        for (int i = 0; i < knob->count; i++)
            printf("%c%s", i ? ',' : ' ', knob_value_text(&call->arena, knob->values[i]));
        putchar('\n');
    }
}

/* That of a T1 file or of a kernel; NULL on a mistake. */
static Space *open_space(Call *call)
{
    const Arguments *arguments = &call->arguments;
    const char *ending = strrchr(arguments->operand, '.');
    if (!ending || strcasecmp(ending, ".json") != 0)
        return call_open_variants(call) ? call->variants.space : NULL;
    KnobList listed, knobs;
    ConstraintList constraints;
    if (!t1_read(&call->arena, arguments->operand, &listed, &constraints, &call->diagnostic) ||
        !restrict_knobs(&call->arena, listed, arguments->knobs.items, arguments->knobs.count,
                        &knobs, &call->diagnostic))
        return NULL;
    return space_create(&call->arena, knobs, constraints, &call->diagnostic);
}

static ExitStatus run_space(Call *call)
{
    Space *space = open_space(call);
    if (!space)
        return EXIT_MISTAKE;
    if (call->arguments.given & OPTION_LIST) {
        list_points(call, space);
    } else {
        SpaceSize size = space_count(space);
        if (!space_error(space))
            print_count(call, space_knobs(space), size);
    }
    if (space_error(space))
        call->diagnostic = *space_error(space);
    return space_error(space) ? EXIT_MISTAKE : EXIT_OK;
}

const Command space_command = {
    .name = "space",
    .operand = "KERNEL|FILE.T1.json",
    .summary = "count or list the valid configurations",
    .description =
        "Counts the combinations of knob values that meet every constraint, and shows each\n"
        "knob's values. A space too large to count is estimated, and said to be.",
    .example = "whet space gemm_f32 --knob compiler=clang --list",
    .options = OPTIONS_VARIANTS | OPTION_LIST | OPTION_JSON,
    .run = run_space,
};
