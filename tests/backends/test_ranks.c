#include "backends/ranks/ranks.h"
#include "tests/support/launch.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONG_BYTES = 1 << 20 };

static Diagnostic diagnostic;
static int rank, size;
static char long_data[LONG_BYTES];

static Ranks *join(void)
{
    diagnostic = (Diagnostic){0};
    Ranks *ranks = ranks_open((Watch){0}, &diagnostic);
    require(ranks != NULL);
    rank = ranks_facts(ranks)->rank;
    size = ranks_facts(ranks)->size;
    return ranks;
}

static void collectives(Ranks *ranks)
{
    for (int root = 0; root < size; root++) {
        int word = rank;
        require(ranks_broadcast(ranks, root, &word, sizeof word, &diagnostic) && word == root);
    }
    int all[8] = {0};
    all[rank] = 10 + rank;
    require(ranks_all_gather(ranks, all, sizeof(int), &diagnostic));
    for (int i = 0; i < size; i++)
        require(all[i] == 10 + i);
    require(ranks_agree(ranks, &diagnostic));
    Diagnostic mine = {0};
    if (rank >= size / 2)
        diagnose(&mine, NO_POSITION, "%d", rank);
    require(!ranks_agree(ranks, &mine) && strtol(mine.text, NULL, 10) == size / 2);
}

static void probe_for_all(Ranks *ranks)
{
    if (rank)
        require(ranks_send(ranks, 0, 7, long_data, (size_t)rank * 1000, &diagnostic));
    for (int left = rank ? 0 : size - 1; left; ranks_pause(1e-3)) {
        Envelope found;
        require(ranks_probe(ranks, RANK_ANY, 7, &found, &diagnostic));
        if (found.peer == RANK_NONE)
            continue;
        require(found.bytes == (size_t)found.peer * 1000);
        require(ranks_receive(ranks, found.peer, 7, long_data, found.bytes, &diagnostic));
        left--;
    }
}

static void wait_asleep(Ranks *ranks)
{
    clock_t before = clock();
    if (rank == 0)
        nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
    require(ranks_agree(ranks, &diagnostic));
    require(clock() - before < CLOCKS_PER_SEC / 10);
}

/* Rank 0 waits to receive and rank 2 to send, when rank 1 gives up. */
static void failure_spreads(void)
{
    Ranks *ranks = join();
    if (rank == 1)
        ranks_fail(ranks, "the disk is full");
    else if (rank == 2)
        require(!ranks_send(ranks, 1, 0, long_data, LONG_BYTES, &diagnostic) ||
                !ranks_agree(ranks, &diagnostic));
    else
        require(!ranks_receive(ranks, 1, 0, long_data, 8, &diagnostic));
    require(!ranks_close(ranks, &diagnostic));
    require_contains(diagnostic.text, "rank 1: the disk is full");
}

static void mismatches(void)
{
    Ranks *ranks = join();
    if (rank == 0)
        require(!ranks_receive(ranks, 1, 0, long_data, 8, &diagnostic));
    ranks_close(ranks, &diagnostic);
    if (rank == 0)
        require_contains(diagnostic.text, "from rank 1, which has closed");

    ranks = join();
    if (rank == 1)
        ranks_send(ranks, 0, 0, long_data, LONG_BYTES, &diagnostic);
    require(ranks_close(ranks, &diagnostic) == (rank != 0));
    if (rank == 0)
        require_contains(diagnostic.text, "without receiving a message from rank 1");

    for (size_t sent = 4; sent <= 12; sent += 8) {
        ranks = join();
        if (rank == 1)
            ranks_send(ranks, 0, 0, long_data, sent, &diagnostic);
        if (rank == 0)
            require(!ranks_receive(ranks, 1, 0, long_data, 8, &diagnostic));
        require(!ranks_close(ranks, &diagnostic));
        require_contains(diagnostic.text, sent < 8 ? "which sent fewer" : "which sent more");
    }
}

static void play_all(const char *count)
{
    Ranks *ranks = join();
    require(size == strtol(count, NULL, 10));
    const RankFacts *facts = ranks_facts(ranks);
    require(facts->host == 0 && facts->host_rank == rank && facts->host_size == size);
    collectives(ranks);
    probe_for_all(ranks);
    if (size > 1)
        wait_asleep(ranks);
    require(ranks_close(ranks, &diagnostic));
    if (size > 1) {
        failure_spreads();
        mismatches();
    }
}

static void one_process_needs_no_launcher(void **state)
{
    (void)state;
    play_all("1");
    assert_null(strstr(support_read("/proc/self/maps"), "libmpi"));
}

static void ranks_talk_and_hear_of_failure(void **state)
{
    (void)state;
    launch(3, "all", "3");
    if (support_full())
        launch(7, "all", "7");
}

static void launchers_are_read_from_the_environment(void **state)
{
    (void)state;
    setenv("SLURM_NTASKS", "17", 1);
    assert_int_equal(ranks_launched(), 1);
    setenv("SLURM_STEP_NUM_TASKS", "17", 1);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3,2(x3)", 1);
    setenv("SLURM_LOCALID", "1", 1);
    assert_int_equal(ranks_launched(), 17);
    for (char machine[] = "0"; *machine <= '6'; ++*machine) {
        setenv("SLURM_NODEID", machine, 1);
        assert_int_equal(ranks_launched_here().size, "4432221"[*machine - '0'] - '0');
        assert_int_equal(ranks_launched_here().rank, *machine < '6');
    }
}

static void devices_are_dealt_out(void **state)
{
    (void)state;
    for (int count = 1; count <= 5; count++)
        for (int ranks = 1; ranks <= 5; ranks++) {
            unsigned taken = 0;
            for (HostShare share = {0, ranks}; share.rank < ranks; share.rank++) {
                unsigned own = 0;
                for (int device = 0; device < count; device++)
                    own |= (unsigned)ranks_takes_device(share, device, count) << device;
                assert_true(own && (count < ranks || !(own & taken)));
                taken |= own;
            }
            assert_int_equal(taken, (1U << count) - 1);
        }
}

int main(int count, char **arguments)
{
    launch_play_scene(count, arguments, &(Scene){"all", play_all}, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_process_needs_no_launcher),
        cmocka_unit_test(ranks_talk_and_hear_of_failure),
        cmocka_unit_test(devices_are_dealt_out),
        cmocka_unit_test(launchers_are_read_from_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
