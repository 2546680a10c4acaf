#include "tests/support/launch.h"

#include "backends/ranks/ranks.h"
#include "backends/system/companion.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { SKIPPED = 77, SECONDS_ALLOWED = 320 };

static void play(const Scene *scene, const char *argument)
{
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable(); /* for what MPI leaks in starting */
    Diagnostic diagnostic = {0};
    Ranks *ranks = ranks_open((Watch){0}, &diagnostic);
    require(ranks && ranks_close(ranks, &diagnostic));
    __lsan_enable();
    scene->play(argument);
    require(!__lsan_do_recoverable_leak_check());
#else
    scene->play(argument);
#endif
}

void launch_play_scene(int count, char **arguments, const Scene *scenes, int scene_count)
{
    for (int i = 0; count == 3 && i < scene_count; i++)
        if (!strcmp(arguments[1], scenes[i].name)) {
            play(&scenes[i], arguments[2]);
            exit(0);
        }
}

Process launch_try(int ranks, const char *scene, const char *argument)
{
    char self[PATH_MAX], count[16];
    assert_true(companion_self(self));
    snprintf(count, sizeof count, "%d", ranks);
    scratch_path("");
    const char *script = TEST_SOURCE_DIR "/tests/support/on_ranks.sh";
    const char *arguments[] = {"/bin/bash", script, count, self, scene, argument, NULL};
    Command command = {.arguments = ranks == 1 ? arguments + 3 : arguments,
                       .settings = (const char *[]){"TEST_BUILD_DIR=" TEST_BUILD_DIR, NULL}};
    Process process;
    Diagnostic diagnostic = {0};
    assert_true(process_start(&process, &command, &diagnostic));
    process_finish(&process, SECONDS_ALLOWED);
    if (WIFEXITED(process.status) && WEXITSTATUS(process.status) == SKIPPED)
        skip();
    return process;
}

Process launch(int ranks, const char *scene, const char *argument)
{
    Process process = launch_try(ranks, scene, argument);
    if (!process_succeeded(&process))
        fail_msg("%s %s on %d ranks:\n%s", scene, argument, ranks, process.text);
    return process;
}

void launch_require(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not as required: %s\n", file, line, text);
    _exit(1);
}
