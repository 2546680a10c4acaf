#include "backends/system/companion.h"

#include "core/base/arena.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In a build, from the installed library, and from the installed program. */
static const char *const folders[] = {"", "whet/", PRIVATE_FROM_PROGRAM "/"};

bool companion_self(char path[PATH_MAX])
{
    Dl_info found;
    struct link_map *object;
    if (!dladdr1((const void *)folders, &found, (void **)&object, RTLD_DL_LINKMAP) ||
        !*object->l_name)
        return realpath("/proc/self/exe", path);

    /* A library's name may be relative to a folder that the program has since left. */
    char origin[PATH_MAX], file[2 * PATH_MAX];
    if (dlinfo(object, RTLD_DI_ORIGIN, origin))
        return false;
    snprintf(file, sizeof file, "%s/%s", origin, basename(object->l_name));
    return realpath(file, path);
}

bool companion_find(const char *name, char path[PATH_MAX])
{
    char self[PATH_MAX];
    int length = companion_self(self) ? (int)(strrchr(self, '/') + 1 - self) : 0;
    for (int i = 0; length && i < COUNT_OF(folders); i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s%s", length, self, folders[i], name);
        if (realpath(candidate, path))
            return true;
    }
    snprintf(path, PATH_MAX, "%.*s%s", length, self, name);
    return length && access(path, F_OK) == 0;
}
