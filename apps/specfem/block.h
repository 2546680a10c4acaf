/* A cube of rock with free faces, as a mesh of curved spectral elements. Units are SI. */
#ifndef SPECFEM_BLOCK_H
#define SPECFEM_BLOCK_H

#include <stdint.h>

#define ELEMENT_LENGTH 100.0
#define DENSITY 2300.0
#define P_SPEED 2800.0
#define S_SPEED 1500.0

enum { POINTS = 125 /* of an element */ };

/* In the order of sem_elastic's arguments, after the nine derivatives from xix to gammaz. */
enum { JACOBIAN = 9, KAPPA, MU, PROPERTIES };

typedef struct {
    int elements; /* along an edge */
    int64_t nspec, nglob;
    int32_t *ibool;                /* [nspec][POINTS] */
    float *properties[PROPERTIES]; /* each [nspec][POINTS] */
    float *inverse_mass;           /* [nglob][3] */
    float dt;

    int64_t source, receiver;      /* nodes */
    double distance, direction[3]; /* from the one to the other */
    double detour;                 /* by how much the shortest way over a face is longer */
} Block;

Block block_new(int elements);
void block_free(Block *block);

/* The state of the wave. Each is [nglob][3]. */
typedef struct {
    float *displ, *veloc, *accel;
} Fields;

Fields fields_at_rest(const Block *block);
Fields fields_copy(const Block *block, Fields fields);
void fields_free(Fields fields);

#endif
