#include "block.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEGREE = 4 };

/* Gauss-Lobatto-Legendre quadrature on -1..1. */
static const double gll_points[] = {-1, -0.65465367070797714, 0, 0.65465367070797714, 1};
static const double gll_weights[] = {1.0 / 10, 49.0 / 90, 32.0 / 45, 49.0 / 90, 1.0 / 10};

/* The middle of the mesh is pushed so far, as a share of the edge, and the faces stay flat. That
 * changes nothing of the physics, and gives each of the nine derivatives a part in it. */
static const double bulge[3] = {0.02, -0.015, 0.025};

/* A step is this share of the time that a P-wave takes between the closest points. */
static const double COURANT_NUMBER = 0.35;

typedef struct {
    double position[3];
    double inverse[3][3], jacobian; /* of the map from an element's reference coordinates */
} Place;

/* `grid` counts points along each edge of the block. */
static Place place_at(const Block *block, const int grid[3])
{
    double edge = block->elements * ELEMENT_LENGTH, straight[3], sine[3], slope[3];
    for (int d = 0; d < 3; d++) {
        int element = grid[d] / DEGREE;
        straight[d] = ELEMENT_LENGTH * (element + (gll_points[grid[d] % DEGREE] + 1) / 2);
        sine[d] = sin(M_PI * straight[d] / edge);
    }
    Place place;
    double stretch = 1, half = ELEMENT_LENGTH / 2;
    for (int d = 0; d < 3; d++) {
        place.position[d] = straight[d] + edge * bulge[d] * sine[0] * sine[1] * sine[2];
        slope[d] = M_PI * cos(M_PI * straight[d] / edge) * sine[(d + 1) % 3] * sine[(d + 2) % 3];
        stretch += bulge[d] * slope[d];
    }
    /* The map's derivative is the identity plus one outer product, and so is its inverse. */
    for (int r = 0; r < 3; r++)
        for (int d = 0; d < 3; d++)
            place.inverse[r][d] = ((r == d) - bulge[r] * slope[d] / stretch) / half;
    place.jacobian = stretch * half * half * half;
    return place;
}

static int64_t grid_offset(const Block *block, const int grid[3])
{
    int64_t row = DEGREE * block->elements + 1;
    return grid[0] + row * (grid[1] + row * grid[2]);
}

static void set_properties(Block *block, int64_t point, const Place *place)
{
    double mu = DENSITY * S_SPEED * S_SPEED;
    for (int i = 0; i < JACOBIAN; i++)
        block->properties[i][point] = (float)place->inverse[i / 3][i % 3];
    block->properties[JACOBIAN][point] = (float)place->jacobian;
    block->properties[KAPPA][point] = (float)(DENSITY * P_SPEED * P_SPEED - 4 * mu / 3);
    block->properties[MU][point] = (float)mu;
}

/* Nodes are numbered as the elements first meet them. `numbers` gets one more than each. */
static void fill_elements(Block *block, int32_t *numbers, double *mass)
{
    int32_t count = 0;
    for (int64_t point = 0; point < block->nspec * POINTS; point++) {
        int element = (int)(point / POINTS), within = (int)(point % POINTS), grid[3];
        double weight = 1;
        for (int d = 0; d < 3; d++, element /= block->elements, within /= DEGREE + 1) {
            grid[d] = element % block->elements * DEGREE + within % (DEGREE + 1);
            weight *= gll_weights[within % (DEGREE + 1)];
        }
        int32_t *number = &numbers[grid_offset(block, grid)];
        if (!*number)
            *number = ++count;
        block->ibool[point] = *number - 1;
        Place place = place_at(block, grid);
        set_properties(block, point, &place);
        mass[*number - 1] += DENSITY * weight * place.jacobian;
    }
}

/* One lies above the other, each a third of the way in from its face. */
static void place_source_and_receiver(Block *block, const int32_t *numbers)
{
    int middle = block->elements / 2 * DEGREE, depth = block->elements / 3 * DEGREE;
    int grids[2][3] = {{middle, middle, depth}, {middle, middle, block->elements * DEGREE - depth}};
    block->source = numbers[grid_offset(block, grids[0])] - 1;
    block->receiver = numbers[grid_offset(block, grids[1])] - 1;
    Place from = place_at(block, grids[0]), to = place_at(block, grids[1]);
    double way[3], square = 0, edge = block->elements * ELEMENT_LENGTH, reflected = INFINITY;
    for (int d = 0; d < 3; d++) {
        way[d] = to.position[d] - from.position[d];
        square += way[d] * way[d];
    }
    block->distance = sqrt(square);
    for (int d = 0; d < 3; d++) {
        block->direction[d] = way[d] / block->distance;
        double across = from.position[d] + to.position[d];
        across = fmin(across, 2 * edge - across);
        reflected = fmin(reflected, sqrt(square - way[d] * way[d] + across * across));
    }
    block->detour = reflected - block->distance;
}

Block block_new(int elements)
{
    int64_t row = DEGREE * elements + 1;
    Block block = {
        .elements = elements,
        .nspec = (int64_t)elements * elements * elements,
        .nglob = row * row * row,
        .dt = (float)(COURANT_NUMBER * ELEMENT_LENGTH * (gll_points[1] + 1) / 2 / P_SPEED),
    };
    size_t points = (size_t)block.nspec * POINTS, nodes = (size_t)block.nglob;
    block.ibool = allocate(points, sizeof(int32_t));
    for (int i = 0; i < PROPERTIES; i++)
        block.properties[i] = allocate(points, sizeof(float));
    block.inverse_mass = allocate(3 * nodes, sizeof(float));

    int32_t *numbers = allocate(nodes, sizeof *numbers);
    double *mass = allocate(nodes, sizeof *mass);
    fill_elements(&block, numbers, mass);
    place_source_and_receiver(&block, numbers);
    for (size_t i = 0; i < 3 * nodes; i++)
        block.inverse_mass[i] = (float)(1 / mass[i / 3]);
    free(mass);
    free(numbers);
    return block;
}

void block_free(Block *block)
{
    free(block->ibool);
    for (int i = 0; i < PROPERTIES; i++)
        free(block->properties[i]);
    free(block->inverse_mass);
}

static float *new_field(const Block *block)
{
    return allocate(3 * (size_t)block->nglob, sizeof(float));
}

/* Ahead of a wave, zeros would turn into denormal numbers, on which processors are many times
 * slower. A shift far too small to matter keeps them away, as it does in SPECFEM3D. */
Fields fields_at_rest(const Block *block)
{
    Fields fields = {new_field(block), new_field(block), new_field(block)};
    for (int64_t i = 0; i < 3 * block->nglob; i++)
        fields.displ[i] = 1e-18F;
    return fields;
}

Fields fields_copy(const Block *block, Fields fields)
{
    size_t bytes = 3 * (size_t)block->nglob * sizeof(float);
    return (Fields){memcpy(new_field(block), fields.displ, bytes),
                    memcpy(new_field(block), fields.veloc, bytes),
                    memcpy(new_field(block), fields.accel, bytes)};
}

void fields_free(Fields fields)
{
    free(fields.displ);
    free(fields.veloc);
    free(fields.accel);
}
