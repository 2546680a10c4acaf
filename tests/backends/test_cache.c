#include "backends/system/cache.h"

#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char block[100000];

static Key key_of(int number)
{
    Key key = {0};
    key_add(&key, &number, sizeof number);
    return key;
}

static void fields_of_a_key_stay_apart(void **state)
{
    (void)state;
    Key first = {0}, second = {0};
    key_add_text(&first, "ab");
    key_add_text(&first, "c");
    key_add_text(&second, "a");
    key_add_text(&second, "bc");
    assert_false(key_equal(&first, &second));
}

static void the_folder_follows_the_environment(void **state)
{
    (void)state;
    Cache cache;
    Diagnostic diagnostic = {0};
    setenv("HOME", scratch_path("home"), 1);
    setenv("XDG_CACHE_HOME", "", 1);
    unsetenv("WHET_CACHE");
    assert_true(cache_open(&cache, &diagnostic));
    assert_string_equal(cache.folder, scratch_path("home/.cache/whet"));
    setenv("XDG_CACHE_HOME", scratch_path("xdg"), 1);
    assert_true(cache_open(&cache, &diagnostic));
    assert_string_equal(cache.folder, scratch_path("xdg/whet"));

    setenv("WHET_CACHE", scratch_write("a file", ""), 1);
    assert_false(cache_open(&cache, &diagnostic));
    assert_contains(diagnostic.text, "set WHET_CACHE to a writable folder");
}

static void set_age(const char *path, time_t seconds)
{
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void the_least_recently_used_entries_go(void **state)
{
    (void)state;
    Cache cache;
    Diagnostic diagnostic = {0};
    setenv("WHET_CACHE", scratch_path("small"), 1);
    setenv("WHET_CACHE_MB", "1", 1);
    assert_true(cache_open(&cache, &diagnostic));
    unsetenv("WHET_CACHE_MB");
    const char *foreign = scratch_write("small/thesis.tex", "not ours");
    CachePath abandoned;
    assert_true(cache_scratch(&cache, &abandoned, &diagnostic));
    set_age(foreign, 1000000);
    set_age(abandoned.text, 1000000);

    Key favourite = key_of(0);
    for (int i = 0; i < 40; i++) {
        Key key = key_of(i);
        assert_true(cache_write(&cache, &key, &(Bytes){block, sizeof block}, 1, &diagnostic));
        CachePath path = cache_path(&cache, &key);
        set_age(path.text, 1000 - i);
        assert_true(cache_has(&cache, &favourite));
    }
    int kept = 0;
    for (int i = 0; i < 40; i++) {
        Key key = key_of(i);
        bool has = cache_has(&cache, &key);
        assert_true(i < 35 || has);
        kept += has;
    }
    assert_in_range(kept, 6, 10);
    assert_int_equal(access(foreign, F_OK), 0);
    assert_int_not_equal(access(abandoned.text, F_OK), 0);
}

static void readers_never_see_part_of_an_entry(void **state)
{
    (void)state;
    Cache cache;
    Diagnostic diagnostic = {0};
    setenv("WHET_CACHE", scratch_path("shared"), 1);
    assert_true(cache_open(&cache, &diagnostic));
    Key key = key_of(1);
    CachePath path = cache_path(&cache, &key);
    pid_t other = fork();
    memset(block, other ? 'a' : 'b', sizeof block);
    bool whole = true;
    for (int i = 0; i < 50 && whole; i++) {
        Arena arena = {0};
        Bytes read;
        whole = cache_write(&cache, &key, &(Bytes){block, sizeof block}, 1, &diagnostic) &&
                file_read(&arena, path.text, &read, &diagnostic) && read.size == sizeof block &&
                !memcmp(read.data, (const char *)read.data + 1, read.size - 1);
        arena_release(&arena);
    }
    if (!other)
        _exit(!whole);
    int status;
    assert_int_equal(waitpid(other, &status, 0), other);
    assert_true(whole && status == 0);
}

/* Each writer makes its entries look old at once, so that the others may remove them. */
static bool fill(const Cache *cache, int first, size_t bytes)
{
    for (int i = first; i < first + 150; i++) {
        Key key = key_of(i);
        if (!cache_write(cache, &key, &(Bytes){block, bytes}, 1, &(Diagnostic){0}))
            return false;
        CachePath path = cache_path(cache, &key);
        utimensat(AT_FDCWD, path.text, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0);
    }
    return true;
}

static void the_bound_holds_for_several_writers_of_small_entries(void **state)
{
    (void)state;
    enum { WRITERS = 4, BLOCK = 4096 };
    Cache cache;
    setenv("WHET_CACHE", scratch_path("crowded"), 1);
    assert_true(cache_open(&cache, &(Diagnostic){0}));
    cache.limit_bytes = 64 * BLOCK;
    for (int i = 0; i < WRITERS; i++)
        if (fork() == 0)
            _exit(!fill(&cache, 1000 * i, 10));
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    int kept = 0;
    for (int i = 0; i < 1000 * WRITERS; i++) {
        Key key = key_of(i);
        kept += cache_has(&cache, &key);
    }
    assert_in_range(kept, 48, 64);
}

static int links_left;

/* Takes the place of the C library's, and then answers as FAT and many shared folders do. */
int link(const char *from, const char *to)
{
    errno = EPERM;
    return links_left-- > 0 ? linkat(AT_FDCWD, from, AT_FDCWD, to, 0) : -1;
}

static void a_file_is_adopted_with_or_without_hard_links(void **state)
{
    (void)state;
    Cache cache;
    Diagnostic diagnostic = {0};
    setenv("WHET_CACHE", scratch_path("adopting"), 1);
    assert_true(cache_open(&cache, &diagnostic));
    for (int links = 0; links <= 2; links++) {
        const char *built = scratch_write("built", "code");
        Key keys[] = {key_of(2 * links), key_of(2 * links + 1)};
        links_left = links;
        assert_true(cache_adopt(&cache, built, keys, 2, &diagnostic));
        assert_int_equal(unlink(built), 0);
        for (int i = 0; i < 2; i++) {
            CachePath entry = cache_path(&cache, &keys[i]);
            struct stat facts;
            assert_string_equal(support_read(entry.text), "code");
            assert_int_equal(stat(entry.text, &facts), 0);
            assert_int_equal(facts.st_nlink, links == 2 ? 2 : 1);
        }
    }
}

static void writing_keeps_a_link_or_a_pipe(void **state)
{
    (void)state;
    const char *file = scratch_write("file", "old"), *link = scratch_path("link");
    assert_int_equal(symlink(file, link), 0);
    assert_true(file_write_text(link, "new", &(Diagnostic){0}));
    assert_string_equal(support_read(file), "new");

    const char *pipe = scratch_path("pipe");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    int end = open(pipe, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(file_write_text(pipe, "new", &(Diagnostic){0}));
    assert_int_equal(read(end, block, sizeof block), 3);
    close(end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_of_a_key_stay_apart),
        cmocka_unit_test(the_folder_follows_the_environment),
        cmocka_unit_test(the_least_recently_used_entries_go),
        cmocka_unit_test(the_bound_holds_for_several_writers_of_small_entries),
        cmocka_unit_test(readers_never_see_part_of_an_entry),
        cmocka_unit_test(a_file_is_adopted_with_or_without_hard_links),
        cmocka_unit_test(writing_keeps_a_link_or_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
