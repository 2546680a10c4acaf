/* Neighbouring calls of a sequence as one kernel, whose algorithm is their whet.call. */
#ifndef WHET_RUNTIME_FUSION_H
#define WHET_RUNTIME_FUSION_H

#include "runtime/call/call.h"

typedef LIST(Call) CallList;

/* Whether nothing but these calls of the sequence can ever see the storage again. */
typedef bool Privacy(void *context, const Storage *storage, const Call *calls, int count);

/* The calls, with each run that can be fused as one. What cannot stays as it is. */
CallList fusion_apply(Arena *arena, CallList calls, Privacy *is_private, void *context);

#endif
