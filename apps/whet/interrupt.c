#include "apps/whet/interrupt.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static volatile sig_atomic_t received, is_quiet;

static void end_now(int number)
{
    static const char words[] = "\nwhet: interrupted\n";
    ssize_t written = write(STDERR_FILENO, words, is_quiet ? 0 : sizeof words - 1);
    (void)number, (void)written;
    _exit(128 + received);
}

/* Ending abruptly is safe: results are committed one by one, and workers die with whet. */
static void request_stop(int number)
{
    if (!received)
        received = number;
    ualarm(600000, 0);
}

/* A handler, unlike SIG_IGN, is not handed down to compilers and workers. */
static void do_nothing(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

void interrupt_install(void)
{
    handle(SIGINT, request_stop);
    handle(SIGTERM, request_stop);
    handle(SIGALRM, end_now);
    handle(SIGPIPE, do_nothing);
    handle(SIGXFSZ, do_nothing);
}

int interrupt_signal(void)
{
    return received;
}

void interrupt_heeded(void)
{
    ualarm(0, 0);
}

void interrupt_end_quietly(void)
{
    is_quiet = 1;
    if (received)
        request_stop(received);
}
