#ifndef SPECFEM_SUPPORT_H
#define SPECFEM_SUPPORT_H

#include <stddef.h>

/* Prints the message, and ends the program with status 2. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed, and aligned to a cache line. */
void *allocate(size_t count, size_t size);

double now_seconds(void);

#endif
