#include "apps/whet/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool output_is_same_file(const char *first, const char *second)
{
    struct stat one, other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool is_database(const char *path)
{
    static const char signature[] = "SQLite format 3";
    char start[sizeof signature] = "";
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool read = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return read && memcmp(start, signature, sizeof start) == 0;
}

static bool refuse(Call *call)
{
    return diagnose(&call->diagnostic, (Position){call->arguments.out, 0},
                    "cannot write: %s; name another file with --out", strerror(errno));
}

FILE *output_open(Call *call)
{
    const char *path = call->arguments.out;
    if (!path)
        return stdout;
    /* The first test also spares the open database, whose locks any close would drop. */
    bool is_own = output_is_same_file(path, call->arguments.database);
    if (is_own || is_database(path)) {
        diagnose(&call->diagnostic, (Position){path, 0}, "this is %s; name another file with --out",
                 is_own ? "the database itself" : "a database");
        return NULL;
    }
    FILE *file = fopen(path, "we");
    if (!file)
        refuse(call);
    return file;
}

bool output_close(Call *call, FILE *file, bool written)
{
    if (file == stdout)
        return written;
    bool arrived = !ferror(file);
    return (fclose(file) == 0 && arrived) ? written : refuse(call);
}
