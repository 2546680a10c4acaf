#include "apps/whet/export_json.h"

static json_t *sizes_object(Call *call, const ExportPart *part, const int64_t *sizes)
{
    return sizes ? json_loads(sizes_json(&call->arena, part->setup.kernel, sizes), 0, NULL)
                 : json_null();
}

/* Adds those that the array lacks. */
static void add_sizes(Call *call, json_t *array, const ExportPart *part, SizesList list)
{
    for (int i = 0; i < list.count; i++) {
        json_t *sizes = sizes_object(call, part, list.items[i]);
        bool is_new = true;
        for (size_t k = 0; k < json_array_size(array); k++)
            is_new &= !json_equal(json_array_get(array, k), sizes);
        if (is_new)
            json_array_append(array, sizes);
        json_decref(sizes);
    }
}

static json_t *version_object(Call *call, const ExportPart *part, const Version *version)
{
    return json_pack("{so so? sb so ss? sb}", "sizes", sizes_object(call, part, version->sizes),
                     "knobs", version->knobs ? json_loads(version->knobs, 0, NULL) : NULL, "tuned",
                     version->tuned, "seconds",
                     version->seconds > 0 ? json_real(version->seconds) : json_null(), "isa",
                     part->set ? part->set->name : NULL, "validated", !part->only_built);
}

static json_t *kernel_object(Call *call, const char *function, const ExportPart *parts, int count)
{
    json_t *versions = json_array(), *validated = json_array(), *skipped = json_array();
    for (const ExportPart *part = parts; part < parts + count; part++) {
        for (int k = 0; k < part->versions.count; k++)
            json_array_append_new(versions, version_object(call, part, &part->versions.items[k]));
        add_sizes(call, validated, part, part->validated);
        add_sizes(call, skipped, part, part->skipped);
    }
    return json_pack("{ss ss so so so}", "kernel", parts->setup.kernel->name, "function", function,
                     "versions", versions, "validated", validated, "skipped", skipped);
}

static json_t *library_object(Call *call, const char *name, const Device *device, NameList files,
                              const char *build)
{
    json_t *paths = json_array();
    for (int i = 0; i < files.count; i++)
        json_array_append_new(paths,
                              json_from_text(arena_format(&call->arena, "%s/%s",
                                                          call->arguments.out, files.items[i])));
    return json_pack("{ss so so so so}", "library", name, "target",
                     json_from_text(call->arguments.target), "device",
                     json_from_text(device->model), "files", paths, "build", json_from_text(build));
}

void export_print_json(Call *call, const Export *export)
{
    NameList files = {0};
    for (int i = 0; i < export->files.count; i++)
        LIST_PUSH(&call->arena, files, export->files.items[i].name);
    json_t *kernels = json_array();
    for (int i = 0; i < export->kernels.count; i++) {
        const ExportKernel *kernel = &export->kernels.items[i];
        json_array_append_new(kernels, kernel_object(call, kernel->function, kernel->parts.items,
                                                     kernel->parts.count));
    }
    json_t *object = library_object(call, export->name, &export->kernels.items[0].setup->device,
                                    files, export->build);
    if (export->kernels.count == 1)
        json_object_update(object, json_array_get(kernels, 0));
    else
        json_object_set(object, "kernels", kernels);
    json_decref(kernels);
    command_print_json(object);
}

json_t *export_json_of_version(Call *call, const Setup *setup, const char *function,
                               Version version, NameList files, const char *build)
{
    ExportPart part = {.setup = *setup};
    LIST_PUSH(&call->arena, part.versions, version);
    LIST_PUSH(&call->arena, part.validated, setup->sizes);
    json_t *object = library_object(call, function, &setup->device, files, build);
    json_object_update_new(object, kernel_object(call, function, &part, 1));
    return object;
}
