#include "apps/whet/progress.h"

#include "apps/whet/interrupt.h"
#include "autotune/tuning/words.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double terminal_period = 0.2, plain_period = 4;

static bool is_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

static const char *describe(Arena *arena, const TuneProgress *tuning, const char *activity)
{
    Text line = {.arena = arena};
    if (tuning->tried > 0)
        text_append(&line, "%d tried, %d valid, ", tuning->tried, tuning->valid);
    if (tuning->best_seconds > 0)
        text_append(&line, "best %s%s, ", words_time(arena, tuning->best_seconds),
                    tuning->basis == BASIS_MODEL ? " by the model" : "");
    double left = ceil(tuning->end - clock_seconds());
    if (left > 0)
        text_append(&line, left < 120 ? "%.0f s left, " : "%.0f min left, ",
                    left < 120 ? left : left / 60);
    text_append(&line, "%s", activity);
    return text_string(&line);
}

static void show(Progress *progress, const char *activity)
{
    Arena arena = {0};
    const char *line = describe(&arena, &progress->tuning, activity);
    const char *subject = progress->subject ? progress->subject : "";
    struct winsize window = {0};
    progress->on_screen = is_terminal();
    if (progress->on_screen) {
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79,
                arena_format(&arena, "%s%s", subject, line));
    } else {
        bool bare = strcmp(line, activity) == 0;
        if (!bare || !progress->said_activity)
            fprintf(stderr, "%s%s\n", subject, line);
        progress->said_activity = bare;
    }
    arena_release(&arena);
}

bool progress_update(void *context, const char *activity)
{
    Progress *progress = context;
    double now = clock_seconds();
    if (now >= progress->next) {
        if (progress->next > 0)
            show(progress, activity);
        progress->next = now + (is_terminal() ? terminal_period : plain_period);
    }
    return !interrupt_signal();
}

void progress_clear(Progress *progress)
{
    if (progress->on_screen)
        fputs("\r\033[K", stderr);
    progress->on_screen = false;
}
