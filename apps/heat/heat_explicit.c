/* Heat diffusion in the explicit form: each rank has a slab of rows between two ghost rows, and
 * sends its outer rows to its neighbours. Messages are tasks, so the inner rows, which need no
 * ghosts, are computed while they travel. */
#include "apps/heat/plate.h"

/* Views of one rank's grid. Rows count from the first of its own. */
typedef struct {
    whet_array *cells, *top, *bottom, *ghost_above, *ghost_below;
    whet_array *reads[3], *writes[3]; /* for the inner rows, the top one and the bottom one */
} Slab;

static whet_array *band(whet_array *grid, int64_t first, int64_t rows, int64_t border)
{
    return whet_view(grid, (int64_t[]){1 + first - border, 1 - border},
                     (int64_t[]){rows + 2 * border, plate.n + 2 * border});
}

static Slab make_slab(whet_runtime *whet, int64_t first, int64_t rows)
{
    whet_array *grid = whet_new(whet, WHET_F32, 2, (int64_t[]){rows + 2, plate.n + 2});
    example_fill(whet, grid, plate_start, first, 0);
    Slab slab = {band(grid, 0, rows, 0), band(grid, 0, 1, 0), band(grid, rows - 1, 1, 0),
                 band(grid, -1, 1, 0), band(grid, rows, 1, 0)};
    const int64_t starts[] = {1, 0, rows - 1}, counts[] = {rows - 2, 1, 1};
    for (int i = 0; i < 3; i++) {
        slab.reads[i] = band(grid, starts[i], counts[i], 1);
        slab.writes[i] = band(grid, starts[i], counts[i], 0);
    }
    return slab;
}

/* NULL on all ranks but 0. */
static whet_array *gather(whet_runtime *whet, whet_array *cells)
{
    whet_send(cells, 0);
    if (whet_cluster_rank(whet) > 0)
        return NULL;
    whet_array *all = whet_new(whet, WHET_F32, 2, (int64_t[]){plate.n, plate.n});
    for (int from = 0; from < whet_cluster_size(whet); from++) {
        int64_t first = whet_block_start(whet, plate.n, from);
        int64_t rows = whet_block_start(whet, plate.n, from + 1) - first;
        whet_receive(whet_view(all, (int64_t[]){first, 0}, (int64_t[]){rows, plate.n}), from);
    }
    return all;
}

int main(int count, char **words)
{
    (void)count;
    whet_runtime *whet = example_open(words, "explicit", plate_options);
    int rank = whet_cluster_rank(whet), ranks = whet_cluster_size(whet);
    int above = rank > 0 ? rank - 1 : WHET_NOBODY,
        below = rank + 1 < ranks ? rank + 1 : WHET_NOBODY;
    if (plate.n < 3L * ranks)
        example_refuse("each rank needs three rows; give a --size of %d or more", 3 * ranks);
    int64_t first = whet_block_start(whet, plate.n, rank);
    int64_t rows = whet_block_start(whet, plate.n, rank + 1) - first;
    whet_kernel *diffuse = whet_load(whet, KERNELS "/diffuse.lua");
    Slab slabs[] = {make_slab(whet, first, rows), make_slab(whet, first, rows)};

    const Slab *now = &slabs[0];
    whet_named part = {"cells", now->cells, (int64_t[]){first, 0}, (int64_t[]){plate.n, plate.n}};
    for (int64_t step = plate_restore(whet, &part); step < plate.steps;) {
        const Slab *next = now == slabs ? &slabs[1] : &slabs[0];
        whet_send(now->top, above);
        whet_send(now->bottom, below);
        whet_receive(now->ghost_above, above);
        whet_receive(now->ghost_below, below);
        for (int i = 0; i < 3; i++)
            WHET_CALL(diffuse, i == 0 ? WHET_ALL : WHET_ANY, now->reads[i], next->writes[i]);
        now = next;
        part.array = now->cells;
        plate_save(whet, ++step, &part);
    }

    example_wait(whet);
    return plate_check(whet, gather(whet, now->cells));
}
