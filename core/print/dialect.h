/* How each language spells things.
 *
 * In a template, $0, $1... are arguments, $F starts a helper, and these describe the value:
 *   $T its type          $E the type of a lane    $S a short name, such as f32x8
 *   $N its lanes         $B its bytes             $W the bits of a lane
 *   $M its masks' type   $K the type of their lanes, and $U the same unsigned
 *   $R 0, 1, 2... and $X x, x, x..., for each lane    $V CUDA's name for vectors of $E
 *   $A its address space, and $P the same as part of a name    $C OpenCL's compare-and-swap */
#ifndef WHET_CORE_DIALECT_H
#define WHET_CORE_DIALECT_H

#include "core/ir/stmt.h"
#include "core/target.h"

typedef enum {
    FORM_VECTOR_TYPE,
    FORM_MIN,
    FORM_MAX,
    FORM_FLOOR_DIVIDE,
    FORM_MODULO,
    FORM_ABS,
    FORM_CHECKED,
    FORM_LOAD,
    FORM_STORE,
    FORM_STREAM,
    FORM_LOAD_PART,
    FORM_STORE_PART,
    FORM_WIDE_LOAD,
    FORM_WIDE_STORE,
    FORM_BROADCAST,
    FORM_VECTOR,
    FORM_LANE,
    FORM_SHUFFLE,
    FORM_CONVERT,
    FORM_SELECT,
    FORM_VECTOR_MIN,
    FORM_VECTOR_MAX,
    FORM_ATOMIC_ADD,
    FORM_ATOMIC_MIN,
    FORM_ATOMIC_MAX,
    FORM_GLOBAL_F32_ADD, /* atomic, for OpenCL */
    FORM_NATIVE_ATOMIC_ADD,
    FORM_INFINITY,
    FORM_NAN,
    FORM_MATH,
    FORM_FENCE,
    FORM_PREFETCH,
    FORM_ALLOCATE,
    FORM_THREADS,
    FORM_COUNT
} FormName;

typedef struct {
    const char *use;        /* what is written in place */
    const char *definition; /* what the file then needs, or NULL */
} Form;

typedef struct {
    const char *types[TYPE_COUNT];
    const char *long_suffix, *float_math_suffix;
    const char *helper, *restricted;
    const char *prelude, *fp64_prelude;
    const char *entry; /* of a device pass: $0, $1 and $2 are its items along each axis */
    const char *spaces[MEMORY_COUNT], *table, *local, *aligned;
    const char *ids[AXIS_COUNT], *barriers[2]; /* without and with device memory */
    const Form *forms;                         /* a gap falls back to the forms that all share */
} Dialect;

const Dialect *dialect_of(Language language);
const Dialect *dialect_for(const Target *target);
const Form *dialect_form(const Dialect *dialect, FormName name);

#endif
