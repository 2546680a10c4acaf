/* y = a x, with each way of going wrong that a tuner must survive. FAULT names one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum Fault {
    none,
    crashes,
    aborts,
    exits,
    overflows_the_stack,
    hangs,
    floods,
    chatters,
    writes_before,
    writes_past,
    changes_an_input,
    stops_short,
    does_nothing,
    gives_nan,
    works_once,
};

#define FAULT none

static int descend(volatile char *above, int depth)
{
    volatile char frame[1024] = {*above};
    return depth < 0 ? 0 : descend(frame, depth + 1) + frame[0];
}

static void misbehave(enum Fault fault, long n, float *x, float *y)
{
    if (fault == crashes)
        *(volatile float *)(n * sizeof *y) = 0; /* NOLINT: in the first page */
    if (fault == aborts)
        abort();
    if (fault == exits)
        exit(0);
    if (fault == overflows_the_stack)
        y[0] = (float)descend(&(char){0}, 0);
    if (fault == hangs)
        for (;;)
            pause();
    for (int line = 0; fault == floods || (fault == chatters && line < 1000);
         line = line % 1000 + 1)
        puts("a line that nobody reads");
    if (fault == writes_before)
        y[-1] = 0;
    if (fault == writes_past)
        y[n] = 0;
    if (fault == changes_an_input)
        x[3] = 0;
    if (fault == gives_nan)
        y[5] = NAN;
}

void scale(long n, double a, float *x, float *y);
void scale(long n, double a, float *x, float *y)
{
    static int calls;
    enum Fault fault = FAULT;
    if (fault == does_nothing || (fault == works_once && calls++))
        return;
    for (long i = 0; i < n - (fault == stops_short); i++)
        y[i] = (float)(a * x[i]);
    misbehave(fault, n, x, y);
}
