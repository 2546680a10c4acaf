#include "core/base/names.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

bool name_list_has(NameList names, const char *name)
{
    for (int i = 0; i < names.count; i++)
        if (!strcmp(names.items[i], name))
            return true;
    return false;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

void name_list_sort(NameList names)
{
    if (names.count)
        qsort((void *)names.items, (size_t)names.count, sizeof(const char *), compare_names);
}

const char *name_list_join(Arena *arena, NameList names)
{
    Text text = {.arena = arena};
    for (int i = 0; i < names.count; i++)
        text_append(&text, "%s%s", i ? ", " : "", names.items[i]);
    return text_string(&text);
}

const char *name_list_text(Arena *arena, NameList names)
{
    return names.count ? name_list_join(arena, names) : "none";
}
