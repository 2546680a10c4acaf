/* Tracing small kernels that are given as text. */
#ifndef WHET_TESTS_FIXTURE_H
#define WHET_TESTS_FIXTURE_H

#include "dsl/kernel_file.h"
#include "tests/support/support.h"

extern const Target fixture_cpu, fixture_gpu;

/* The target of a shipped board. */
Target fixture_board(const char *name);

/* The declarations on line 1 of every fixture, which are
 *   sizes n, m; scalar c (f64); inputs x[n], w[m][n] (f64), g[n] (f32), p[n] (i32), b[n] (u8);
 *   outputs y[n], z[m][n] (f64), h[n] (f32), q[n] (i32), d[n] (u8); in-out a[n] (f64). */
extern const char fixture_declarations[];

/* Files whose given text starts on line 1. The string lasts until the next call. */
const char *fixture_top(const char *text);       /* before an empty algorithm */
const char *fixture_algorithm(const char *text); /* as the algorithm */

typedef struct {
    TraceStatus status;
    char text[8192]; /* the IR, or the message */
} Traced;

/* Traces the file's variant with the first value of each knob; without a schedule, its algorithm.
 */
Traced fixture_trace(const char *source, const Target *target);

void fixture_expect_ir(const char *source, const char *ir);

/* The message must start with the file and `line` (0: none), and hold `wording`. */
void fixture_expect_failure(const char *source, TraceStatus status, int line, const char *wording);

typedef struct {
    const char *text, *ir;
} IrCase;

typedef struct {
    const char *text;
    int line;
    const char *wording;
} MistakeCase;

/* `wrap` makes each case's text a file. */
typedef const char *Wrapper(const char *text);
void fixture_check_ir(Wrapper *wrap, const IrCase *cases, int count);
void fixture_check_mistakes(Wrapper *wrap, const MistakeCase *cases, int count);

#endif
