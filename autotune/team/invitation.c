#include "autotune/team/invitation.h"

#include "autotune/data/folder.h"

#include <string.h>
#include <unistd.h>

static const char fpga_prefix[] = "fpga:";

void parcels_pass(Letter *letter, Parcels *parcels)
{
    LETTER_PASS(letter, parcels->count);
    if (letter->reading)
        parcels->items = ARENA_NEW(&letter->arena, Parcel, parcels->count + 1);
    for (int i = 0; i < parcels->count; i++) {
        letter_pass_text(letter, &parcels->items[i].name);
        letter_pass_bytes(letter, &parcels->items[i].contents);
    }
}

bool parcels_write(Parcels parcels, const char *folder, Diagnostic *diagnostic)
{
    Arena arena = {0};
    bool written = true;
    for (int i = 0; written && i < parcels.count; i++) {
        const char *path = arena_format(&arena, "%s/%s", folder, parcels.items[i].name);
        written = folder_make(arena_format(&arena, "%.*s", path_folder_length(path) - 1, path),
                              diagnostic) &&
                  file_write(path, &parcels.items[i].contents, 1, diagnostic);
    }
    arena_release(&arena);
    return written;
}

static Key key_of_counters(const Counters *counters)
{
    Key key = {0};
    for (int i = 0; i < counters->count; i++)
        key_add_text(&key, *counters->items[i].missing ? "" : counters->items[i].name);
    return key;
}

static bool generate_sample(Variants *variants, Key *sample)
{
    Arena arena = {0};
    PointList guesses = variants_guesses(variants, &arena);
    Generated generated = {0};
    bool sound =
        guesses.count == 0 || variants_generate(variants, &arena, guesses.items, &generated);
    *sample = generated.key;
    arena_release(&arena);
    return sound;
}

/* Modules lie in the kernel's folder, or below it. The texts are those that the leader has read. */
static Parcels pack_kernel(Arena *arena, const Setup *setup)
{
    Parcels parcels = {0};
    const char *kernel = setup->options.kernel;
    size_t length = (size_t)path_folder_length(kernel);
    const SourceFile *source = kernel_file_source(setup->file, 0);
    bool is_file = strcmp(source->name, kernel) == 0;
    for (int i = 0; is_file && (source = kernel_file_source(setup->file, i)); i++)
        if (strncmp(source->name, kernel, length) == 0 && access(source->name, F_OK) == 0)
            LIST_PUSH(arena, parcels,
                      (Parcel){source->name + length, {source->text, source->length}});
    return parcels;
}

static bool pack_file(Arena *arena, const char *path, Parcels *parcels, Diagnostic *diagnostic)
{
    Parcel parcel = {path + path_folder_length(path)};
    if (access(path, F_OK) != 0)
        return true;
    if (!file_read(arena, path, &parcel.contents, diagnostic))
        return false;
    LIST_PUSH(arena, *parcels, parcel);
    return true;
}

/* NULL unless the target names a board's file. */
static const char *board_path(const char *target)
{
    bool is_path = strchr(target, '/') || strstr(target, ".lua");
    return is_path && strncmp(target, fpga_prefix, strlen(fpga_prefix)) == 0
               ? target + strlen(fpga_prefix)
               : NULL;
}

bool invitation_make(Invitation *invitation, Arena *arena, Variants *variants, const Key *problem)
{
    const Setup *setup = variants->setup;
    *invitation =
        (Invitation){setup->options, setup->device, key_of_counters(&setup->counters), *problem};
    const char *board = board_path(setup->options.target);
    if (!generate_sample(variants, &invitation->sample))
        return false;
    invitation->kernel = pack_kernel(arena, setup);
    return !board || pack_file(arena, board, &invitation->board, setup->diagnostic);
}

bool invitation_add_data(Invitation *invitation, Arena *arena, const Setup *setup)
{
    const char *folder = setup->options.data;
    bool read = true, is_packed = invitation->data.count > 0;
    for (int i = 0; !is_packed && read && i < setup->kernel->arguments.count; i++) {
        const Argument *argument = &setup->kernel->arguments.items[i];
        const char *given = folder_file(arena, folder, argument, false);
        const char *expected = folder_file(arena, folder, argument, true);
        read = (!given || pack_file(arena, given, &invitation->data, setup->diagnostic)) &&
               (!expected || pack_file(arena, expected, &invitation->data, setup->diagnostic));
    }
    invitation->has_data = true;
    return read;
}

void invitation_pass(Letter *letter, Invitation *invitation)
{
    LETTER_PASS(letter, *invitation);
    letter_pass_options(letter, &invitation->options);
    parcels_pass(letter, &invitation->kernel);
    parcels_pass(letter, &invitation->board);
    parcels_pass(letter, &invitation->data);
}

static bool lie_beside(Parcels parcels, const char *path)
{
    Arena arena = {0};
    bool same = true;
    for (int i = 0; same && i < parcels.count; i++) {
        const Parcel *parcel = &parcels.items[i];
        Bytes here;
        same =
            file_read(&arena,
                      arena_format(&arena, "%.*s%s", path_folder_length(path), path, parcel->name),
                      &here, &(Diagnostic){0}) &&
            here.size == parcel->contents.size &&
            memcmp(here.data, parcel->contents.data, here.size) == 0;
    }
    arena_release(&arena);
    return same;
}

bool invitation_unpack(const Invitation *invitation, Arena *arena, const char *folder,
                       SetupOptions *options, Diagnostic *diagnostic)
{
    *options = invitation->options;
    const char *kernel = arena_format(arena, "%s/kernel", folder);
    const char *board = arena_format(arena, "%s/board", folder);
    const char *data = arena_format(arena, "%s/data", folder);
    if (!lie_beside(invitation->kernel, options->kernel)) {
        options->original = options->kernel;
        options->kernel = arena_format(arena, "%s/%s", kernel, invitation->kernel.items->name);
    }
    if (invitation->board.count)
        options->target =
            arena_format(arena, "%s%s/%s", fpga_prefix, board, invitation->board.items->name);
    if (invitation->has_data)
        options->data = data;
    return (!options->original || parcels_write(invitation->kernel, kernel, diagnostic)) &&
           parcels_write(invitation->board, board, diagnostic) && folder_make(data, diagnostic) &&
           parcels_write(invitation->data, data, diagnostic);
}

static bool have_same_compilers(const Device *one, const Device *other)
{
    bool same = one->compiler_count == other->compiler_count;
    for (int i = 0; same && i < one->compiler_count; i++)
        same = key_equal(&one->compilers[i].identity, &other->compilers[i].identity);
    return same;
}

bool invitation_check_device(const Invitation *invitation, const Setup *setup)
{
    const Device *own = &setup->device, *wanted = &invitation->device;
    Diagnostic *diagnostic = setup->diagnostic;
    Key counters = key_of_counters(&setup->counters);
    if (strcmp(own->model, wanted->model) != 0 || strcmp(own->driver, wanted->driver) != 0)
        return diagnose(diagnostic, NO_POSITION,
                        "its device is %s (%s), unlike rank 0's; tune for that in a job of its own",
                        own->model, own->driver);
    if (own->target.threads != wanted->target.threads)
        return diagnose(diagnostic, NO_POSITION,
                        "its device has %d threads, and rank 0's has %d; give the ranks equal "
                        "shares of their hosts",
                        own->target.threads, wanted->target.threads);
    if (!have_same_compilers(own, wanted))
        return diagnose(diagnostic, NO_POSITION,
                        "its compilers are not rank 0's; install the same ones on every host");
    return key_equal(&counters, &invitation->counters) ||
           diagnose(diagnostic, NO_POSITION, "it has other counters than rank 0");
}

bool invitation_check_code(const Invitation *invitation, Variants *variants)
{
    Key sample;
    return generate_sample(variants, &sample) &&
           (key_equal(&sample, &invitation->sample) ||
            diagnose(variants->setup->diagnostic, NO_POSITION,
                     "the same knobs give other code there than on rank 0; existing source and "
                     "its headers must be the same, at the same paths, on every host"));
}
