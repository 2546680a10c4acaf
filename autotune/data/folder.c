#include "autotune/data/folder.h"

#include "autotune/data/element.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char *file_name(Arena *arena, const char *folder, const char *name, bool after_update)
{
    return arena_format(arena, "%s/%s%s.npy", folder, name, after_update ? "_out" : "");
}

const char *folder_file(Arena *arena, const char *folder, const Argument *argument, bool expected)
{
    ArrayKind role = argument->kind == ARGUMENT_ARRAY ? argument->array->kind : ARRAY_INPUT;
    if (argument->kind == ARGUMENT_SIZE || role == (expected ? ARRAY_INPUT : ARRAY_OUTPUT))
        return NULL;
    return file_name(arena, folder, argument->name, expected && role == ARRAY_INOUT);
}

bool folder_read_header(const char *path, const Argument *argument, NpyHeader *header,
                        Diagnostic *diagnostic)
{
    if (!npy_read_header(path, header, diagnostic))
        return false;
    Position place = {path, 0};
    if (header->type != argument->type)
        return diagnose(diagnostic, place,
                        "it holds %s, but '%s' has the type %s; save it with astype('%s')",
                        npy_type_name(header->type), argument->name, type_name(argument->type),
                        npy_type_name(argument->type));
    int rank = argument->kind == ARGUMENT_ARRAY ? argument->array->rank : 0;
    ShapeText shape = npy_shape_text(header->rank, header->shape);
    if (!rank && (header->rank > 1 || header->elements != 1))
        return diagnose(diagnostic, place,
                        "its shape is %s, but '%s' is one value; save it with the shape (1,)",
                        shape.text, argument->name);
    if (rank && header->rank != rank)
        return diagnose(diagnostic, place,
                        "its shape is %s, but '%s' has %d dimension%s; reshape it to match",
                        shape.text, argument->name, rank, rank == 1 ? "" : "s");
    return true;
}

static bool load_file(const char *path, const Argument *argument, const Slot *slot, void *values,
                      Diagnostic *diagnostic)
{
    NpyHeader header;
    if (!folder_read_header(path, argument, &header, diagnostic))
        return false;
    if (memcmp(header.shape, slot->shape, (size_t)slot->rank * sizeof(int64_t)) != 0)
        return diagnose(diagnostic, (Position){path, 0},
                        "its shape is %s, but at these sizes '%s' has the shape %s; the files must "
                        "agree with each other and with any --size",
                        npy_shape_text(header.rank, header.shape).text, slot->name,
                        npy_shape_text(slot->rank, slot->shape).text);
    if (slot->column_major && slot->rank > 1)
        header = npy_transposed(&header);
    return npy_read_data(path, &header, values, diagnostic);
}

/* An optional file in another letter case would otherwise be passed over in silence. */
static bool check_spelling(const char *folder, const char *path, Diagnostic *diagnostic)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return diagnose(diagnostic, (Position){folder, 0},
                        "cannot read this folder: %s; --data names a folder of .npy files",
                        strerror(errno));
    const char *name = path + strlen(folder) + 1;
    struct dirent *entry;
    while ((entry = readdir(listing)) && strcasecmp(entry->d_name, name) != 0)
        continue;
    if (entry)
        diagnose(diagnostic, (Position){folder, 0}, "cannot open %s; if %s is meant, %s", name,
                 entry->d_name, strcmp(entry->d_name, name) ? "rename it" : "mend that link");
    closedir(listing);
    return !entry;
}

static bool belongs_to_another(const Kernel *kernel, const char *folder, const char *path)
{
    const char *name = path + strlen(folder) + 1;
    size_t length = strlen(name) - strlen(".npy");
    for (int i = 0; i < kernel->arguments.count; i++) {
        const char *other = kernel->arguments.items[i].name;
        if (strlen(other) == length && !strncasecmp(other, name, length) &&
            strncmp(other, name, length) != 0)
            return true;
    }
    return false;
}

bool folder_load(Problem *problem, Unit *unit, const Kernel *kernel, const char *folder,
                 Diagnostic *diagnostic)
{
    for (int i = 0; i < 2 * problem->slot_count; i++) {
        const Argument *argument = &kernel->arguments.items[i / 2];
        Slot *slot = &problem->slots[i / 2];
        bool expected = i % 2, is_array = slot->kind == ARGUMENT_ARRAY;
        const char *path = folder_file(&unit->arena, folder, argument, expected);
        if (!path)
            continue;
        if (access(path, F_OK) == 0) {
            void *values = expected   ? problem_result(problem, slot)
                           : is_array ? problem_initial(problem, slot)
                                      : &slot->value;
            if (!load_file(path, argument, slot, values, diagnostic))
                return false;
            slot->given = expected;
        } else if (!belongs_to_another(kernel, folder, path) &&
                   !check_spelling(folder, path, diagnostic)) {
            return false;
        } else if (is_array && !expected) {
            return diagnose(diagnostic, (Position){path, 0},
                            "there is no such file; the folder needs one for each input array");
        }
    }
    return true;
}

bool problem_write_results(const Problem *problem, const char *folder, Diagnostic *diagnostic)
{
    assert(problem->has_expected && "only the reference tells which elements are never written");
    Arena arena = {0};
    bool written = folder_make(folder, diagnostic);
    for (int i = 0; i < problem->slot_count && written; i++) {
        const Slot *slot = &problem->slots[i];
        if (!slot_is_written(slot))
            continue;
        void *result = problem_result(problem, slot);
        const void *initial = problem_initial(problem, slot);
        for (int64_t j = 0; slot->role == ARRAY_OUTPUT && j < slot->elements; j++)
            if (element_same(slot->type, result, initial, j))
                element_set_integer(slot->type, result, j, 0);
        written = (slot->column_major ? npy_write_columns : npy_write)(
            file_name(&arena, folder, slot->name, slot->role == ARRAY_INOUT), slot->type,
            slot->rank ? slot->rank : 1, slot->rank ? slot->shape : &slot->elements, result,
            diagnostic);
    }
    arena_release(&arena);
    return written;
}
