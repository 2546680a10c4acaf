#include "backends/system/process.h"

#include "tests/support/support.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static Command script(const char **line, const char *text)
{
    line[0] = "/bin/sh", line[1] = "-c", line[2] = text, line[3] = NULL;
    return (Command){.arguments = line};
}

static void arguments_and_settings_arrive_as_they_are(void **state)
{
    (void)state;
    setenv("WHET_PROBE", "old", 1);
    Command command = {.arguments =
                           (const char *[]){"/bin/sh", "-c", "echo \"$0|$WHET_PROBE\" >&2; exit 3",
                                            "a b; $(c) *", NULL},
                       .settings = (const char *[]){"WHET_PROBE=new", NULL}};
    Process process;
    assert_true(process_start(&process, &command, &(Diagnostic){0}));
    assert_false(process_finish(&process, 100));
    assert_string_equal(process.text, "a b; $(c) *|new\n");
    char end[128];
    process_describe_end(&process, end, sizeof end);
    assert_string_equal(end, "exited with status 3");
}

static void output_is_bounded_and_never_blocks(void **state)
{
    (void)state;
    const char *line[4];
    Command command = script(line, "yes | head -c 3000000");
    Process process;
    assert_true(process_start(&process, &command, &(Diagnostic){0}));
    assert_true(process_finish(&process, 100));
    assert_int_equal(strlen(process.text), sizeof process.text - 1);
}

static void one_among_very_many_places_is_followed(void **state)
{
    (void)state;
    static Process places[2 * LIMIT_PROCESSES];
    Process *last = &places[2 * LIMIT_PROCESSES - 1];
    const char *line[4];
    Command command = script(line, "echo here");
    assert_true(process_start(last, &command, &(Diagnostic){0}));
    while (last->id)
        process_poll(places, 2 * LIMIT_PROCESSES, -1, 1);
    assert_string_equal(last->text, "here\n");
}

static void a_missing_program_is_named(void **state)
{
    (void)state;
    Process process;
    Diagnostic diagnostic = {0};
    assert_false(process_start(&process, &(Command){.arguments = (const char *[]){"/no/cc", NULL}},
                               &diagnostic));
    assert_contains(diagnostic.text, "/no/cc: cannot start it: No such file");
}

/* A child and a grandchild that hold a pipe, which therefore closes when both are gone. */
static bool start_family(Process *process, int pipe_end)
{
    const char *line[4];
    Command command = script(line, "sleep 100 & echo started >&3; sleep 100");
    command.descriptors[command.descriptor_count++] = pipe_end;
    return process_start(process, &command, &(Diagnostic){0});
}

static void assert_family_ends(int pipe_end)
{
    char byte;
    assert_int_equal(poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, 20000), 1);
    assert_int_equal(read(pipe_end, &byte, 1), 0);
    close(pipe_end);
}

static void the_time_limit_ends_the_whole_group(void **state)
{
    (void)state;
    int ends[2];
    char word[16];
    assert_int_equal(pipe(ends), 0);
    Process process;
    assert_true(start_family(&process, ends[1]));
    close(ends[1]);
    assert_int_equal(read(ends[0], word, sizeof word), 8);
    assert_false(process_finish(&process, 0.05));
    assert_family_ends(ends[0]);
}

static void children_die_with_a_killed_parent(void **state)
{
    (void)state;
    int ends[2];
    char word[16];
    assert_int_equal(pipe(ends), 0);
    pid_t parent = fork();
    if (!parent) {
        Process process;
        if (start_family(&process, ends[1]) && read(ends[0], word, sizeof word) == 8)
            raise(SIGKILL);
        _exit(1);
    }
    close(ends[1]);
    int status;
    assert_int_equal(waitpid(parent, &status, 0), parent);
    assert_true(WIFSIGNALED(status));
    assert_family_ends(ends[0]);
}

static void waiting_for_a_core_is_counted(void **state)
{
    (void)state;
    if (access("/proc/self/schedstat", R_OK))
        skip();
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const char *line[4];
    Command command = script(line, "while :; do :; done");
    Process rivals[2];
    for (int i = 0; i < 2; i++)
        assert_true(process_start(&rivals[i], &command, &(Diagnostic){0}));
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    double waited = 0;
    for (int i = 0; i < 1000 && waited < 0.02; i++) {
        usleep(10000);
        waited = process_seconds_kept_waiting(&rivals[0]);
    }
    process_stop(&rivals[0]);
    process_stop(&rivals[1]);
    assert_true(waited >= 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_and_settings_arrive_as_they_are),
        cmocka_unit_test(output_is_bounded_and_never_blocks),
        cmocka_unit_test(one_among_very_many_places_is_followed),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(the_time_limit_ends_the_whole_group),
        cmocka_unit_test(children_die_with_a_killed_parent),
        cmocka_unit_test(waiting_for_a_core_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
