/* Tests of several ranks: the test program starts itself again under mpirun, with the name of a
 * scene that every rank then plays. */
#ifndef WHET_TESTS_LAUNCH_H
#define WHET_TESTS_LAUNCH_H

#include "backends/system/process.h"

typedef struct {
    const char *name;
    void (*play)(const char *argument);
} Scene;

/* For the top of main. On a rank it plays the scene and exits. */
void launch_play_scene(int count, char **arguments, const Scene *scenes, int scene_count);

/* Returns mpirun once it has ended. One rank needs no launcher; otherwise the test is skipped
 * where there is no MPI. */
Process launch_try(int ranks, const char *scene, const char *argument);

/* Fails the test, with the ranks' output, unless all succeed. */
Process launch(int ranks, const char *scene, const char *argument);

/* A scene's assertion. */
#define require(condition) launch_require(condition, #condition, __FILE__, __LINE__)
#define require_contains(text, part)                                                               \
    launch_require(strstr(text, part) != NULL, text, __FILE__, __LINE__)
void launch_require(bool holds, const char *text, const char *file, int line);

#endif
