/* Numbers as people type them in options. Each function is false for any other text. */
#ifndef WHET_CORE_QUANTITY_H
#define WHET_CORE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

bool quantity_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value);

/* A positive number with a unit, or without one where `bare` says what that means in seconds. */
bool quantity_seconds(const char *text, double bare, double *seconds);

/* "4096", "64K", "512M" or "1.5G", which are powers of 1024. A failure leaves `*bytes` alone. */
bool quantity_bytes(const char *text, int64_t *bytes);

#endif
