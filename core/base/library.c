#include "core/base/library.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <string.h>

bool library_load(const Library *library, void *table, Diagnostic *diagnostic)
{
    bool is_present = library->may_be_preloaded && dlsym(RTLD_DEFAULT, library->functions[0].name);
    void *handle = is_present ? dlopen(NULL, RTLD_NOW) : NULL;
    char cause[512] = "";
    for (const char *const *file = library->files; *file && !handle; file++) {
        handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        if (!handle && !*cause)
            snprintf(cause, sizeof cause, "%s", dlerror());
    }
    if (!handle)
        return diagnose(diagnostic, NO_POSITION, "cannot load %s (%s); %s", library->title, cause,
                        library->remedy);
    for (int i = 0; i < library->function_count; i++) {
        void *address = dlsym(handle, library->functions[i].name);
        if (!address)
            return diagnose(diagnostic, NO_POSITION, "%s is too old: it lacks %s; %s",
                            library->title, library->functions[i].name, library->remedy);
        memcpy((char *)table + library->functions[i].offset, (const void *)&address,
               sizeof address);
    }
    return true;
}

bool library_of_c_has(const char *name)
{
    void *libraries = dlopen(LIBM_SO, RTLD_LAZY);
    bool has = libraries && dlsym(libraries, name);
    if (libraries)
        dlclose(libraries);
    return has;
}
