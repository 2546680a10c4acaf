#include "core/base/diagnostic.h"

#include "core/base/quote.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void append(Diagnostic *diagnostic, const char *lead,
                                                         Position position, const char *format,
                                                         va_list arguments)
{
    size_t used = strlen(diagnostic->text);
    char *end = diagnostic->text + used;
    size_t room = sizeof diagnostic->text - used;
    if (position.file && position.line)
        snprintf(end, room, "%s%s:%d: ", lead, position.file, position.line);
    else if (position.file)
        snprintf(end, room, "%s%s: ", lead, position.file);
    else
        snprintf(end, room, "%s", lead);
    used = strlen(end);
    vsnprintf(end + used, room - used, format, arguments);
    quote_for_terminal(end);
}

bool diagnose(Diagnostic *diagnostic, Position position, const char *format, ...)
{
    if (diagnostic->failed)
        return false;
    diagnostic->failed = true;
    diagnostic->text[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append(diagnostic, "", position, format, arguments);
    va_end(arguments);
    return false;
}

bool diagnose_note(Diagnostic *diagnostic, Position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(diagnostic, "\n  ", position, format, arguments);
    va_end(arguments);
    return false;
}
