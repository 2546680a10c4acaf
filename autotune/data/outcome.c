#include "autotune/data/outcome.h"

#include "core/base/quote.h"

#include <stdarg.h>
#include <stdio.h>

bool outcome_fail(Outcome *outcome, Status status, const char *format, ...)
{
    outcome->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    va_end(arguments);
    quote_for_terminal(outcome->message);
    return false;
}

const char *status_name(Status status)
{
    static const char *const names[STATUS_COUNT] = {"ok",      "rejected", "build_failed",
                                                    "crashed", "timeout",  "wrong"};
    return names[status];
}

const char *basis_name(Basis basis)
{
    static const char *const names[BASIS_COUNT] = {"measured", "report", "model"};
    return names[basis];
}

const char *reference_name(ReferenceKind kind)
{
    static const char *const names[] = {"algorithm", "files", "first_variant"};
    return names[kind];
}
