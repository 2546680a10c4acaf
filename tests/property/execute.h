/* Runs a trial's code on a device, with its arrays between guards. */
#ifndef WHET_TESTS_EXECUTE_H
#define WHET_TESTS_EXECUTE_H

#include "backends/backend.h"
#include "tests/property/trial.h"

typedef struct {
    const Backend *backend;
    Context *context;
    Diagnostic diagnostic; /* the context's */
    bool is_host;
} Runner;

/* Launches at one set of sizes and compares. Returns false after reporting a failure. */
bool execute_trial(Runner *runner, Trial *trial, int set, const Code *code, Module *module);

#endif
