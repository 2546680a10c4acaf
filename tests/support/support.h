/* What every test program includes: cmocka, scratch files, and the reference data.
 * The macros TEST_SOURCE_DIR and TEST_BUILD_DIR name the checkout and the build folder. */
#ifndef WHET_TESTS_SUPPORT_H
#define WHET_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Strings returned here live until the program ends. */

/* A path in the program's scratch folder, which is made on first use and removed at exit. The
 * folder's name holds a space. From then on WHET_DB, WHET_CACHE and WHET_LOCK point into it. */
const char *scratch_path(const char *name);

/* Writes a scratch file, making the folders that `name` mentions, and returns its path. */
const char *scratch_write(const char *name, const char *text);

/* A whole file as text. The test fails if it cannot be read. */
const char *support_read(const char *path);

/* A path in the reference data, ../shared. The test is skipped if it is not there. */
const char *support_shared(const char *name);

/* Whether slow and exhaustive checks are wanted: WHET_TEST_FULL=1. */
bool support_full(void);

#define assert_contains(text, part) support_contains(text, part, __FILE__, __LINE__)
void support_contains(const char *text, const char *part, const char *file, int line);

#endif
