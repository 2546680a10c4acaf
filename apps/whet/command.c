#include "apps/whet/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *command_usage(Arena *arena, const Command *command)
{
    return arena_format(arena, "whet %s%s%s%s%s [OPTIONS]", command->name,
                        command->operand ? " " : "", command->operand ? command->operand : "",
                        command->synopsis ? " " : "", command->synopsis ? command->synopsis : "");
}

Watch call_watch(Call *call)
{
    return (Watch){progress_update, &call->progress};
}

SetupOptions call_setup_options(Call *call)
{
    const Arguments *arguments = &call->arguments;
    return (SetupOptions){
        .kernel = arguments->operand,
        .target = arguments->target,
        .threads = arguments->threads,
        .instruction_set = arguments->instruction_sets,
        .language = arguments->language,
        .sizes = arguments->sizes,
        .knobs = arguments->knobs,
        .data = arguments->data,
        .timeout = arguments->timeout,
        .clock_mhz = arguments->clock_mhz,
        .has_basis = arguments->given & OPTION_BASIS,
        .basis = arguments->basis,
        .counters = arguments->counters,
        .objective = arguments->objective,
        .watch = call_watch(call),
    };
}

bool call_open_variants(Call *call)
{
    SetupOptions options = call_setup_options(call);
    return setup_open(&call->setup, &options, &call->diagnostic) &&
           variants_open(&call->variants, &call->setup, call->setup.sizes);
}

bool call_open_database(Call *call, DatabaseUse use)
{
    call->database =
        database_open(call->arguments.database, use, call_watch(call), &call->diagnostic);
    return call->database;
}

void call_close(Call *call)
{
    progress_clear(&call->progress);
    database_close(call->database);
    variants_close(&call->variants);
    setup_close(&call->setup);
    arena_release(&call->arena);
}

void call_note(Call *call, const char *format, ...)
{
    progress_clear(&call->progress);
    va_list values;
    va_start(values, format);
    fputs("whet: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

void call_note_schedule(Call *call)
{
    Family family = call->setup.device.target.family;
    if (!call->setup.native_files && !kernel_file_has_schedule(call->setup.file, family))
        call_note(call,
                  "%s has no \"%s\" schedule, so whet derives one; 'whet show --stage schedule' "
                  "prints it",
                  call->setup.kernel->name, family_names[family]);
}

bool name_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), tail = strlen(ending);
    return length >= tail && strcasecmp(name + length - tail, ending) == 0;
}

void command_print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_STYLE);
    putchar('\n');
    json_decref(value);
}
