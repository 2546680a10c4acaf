#include "runtime/cluster/directory.h"

#include "runtime/cluster/agreement.h"
#include "runtime/cluster/transfer.h"
#include "runtime/heap.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int64_t writer;    /* or EVERY_RANK */
    uint64_t copies[]; /* a bit for each rank that the writer has sent it to */
} Holding;

typedef struct {
    BoxMap holdings;
    int64_t number; /* unlike the storage's, the same on all ranks */
    int home;       /* of work that writes all of it; EVERY_RANK until there is some */

    bool is_tiled;
    int64_t tile[LIMIT_RANK];
    int down;    /* the dimension along which the grid of ranks has its rows */
    int columns; /* of that grid */
} Directory;

static size_t copies_bytes(const Cluster *cluster)
{
    return sizeof(uint64_t) * (((size_t)cluster->size + 63) / 64);
}

static Directory *directory_of(Cluster *cluster, Storage *storage)
{
    if (storage->cluster)
        return storage->cluster;
    size_t bytes = sizeof(Holding) + copies_bytes(cluster);
    Directory *directory = (Directory *)HEAP_NEW(char, sizeof *directory + bytes);
    Holding *first = (Holding *)(directory + 1);
    first->writer = directory->home = EVERY_RANK;
    box_map_start(&directory->holdings, &storage->frame, first, bytes);
    return storage->cluster = directory;
}

void cluster_forget(Storage *storage)
{
    Directory *directory = storage->cluster;
    if (directory)
        box_map_release(&directory->holdings);
    free(directory);
}

void cluster_advise_pages(const Cluster *cluster, const Storage *storage)
{
    const Directory *directory = storage->cluster;
    Box block = cluster_block(cluster, &storage->frame, cluster->rank);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = storage->element_bytes;
    size_t first = (size_t)box_offset(&block, &storage->frame) * size / page * page;
    madvise(storage->host, (size_t)box_volume(&storage->frame) * size, MADV_NOHUGEPAGE);
    if (!directory || !directory->is_tiled)
        madvise(storage->host + first, (size_t)box_volume(&block) * size, MADV_HUGEPAGE);
}

static void note_change(Cluster *cluster, Directory *directory, const Box *box, int from, int to)
{
    if (!directory->number)
        directory->number = ++cluster->directories;
    agreement_add(cluster, directory->number);
    agreement_add(cluster, (int64_t)from * (cluster->size + 1) + to);
    for (int i = 0; i < box->rank; i++) {
        agreement_add(cluster, box->ranges[i].first);
        agreement_add(cluster, box->ranges[i].end);
    }
}

typedef struct {
    Box box;
    int from;
} Shipment;

typedef struct {
    Arena arena;
    int to;
    LIST(Shipment) shipments;
} Fetch;

static void plan_shipment(void *context, const Box *piece, void *value)
{
    Fetch *fetch = context;
    Holding *holding = value;
    uint64_t *word = &holding->copies[fetch->to / 64], bit = (uint64_t)1 << fetch->to % 64;
    if (holding->writer == EVERY_RANK || holding->writer == fetch->to || *word & bit)
        return;
    *word |= bit;
    /* Pieces differ in who else has them, which is no reason for another message. */
    for (int i = fetch->shipments.count - 1; i >= 0; i--) {
        Shipment *earlier = &fetch->shipments.items[i];
        if (earlier->from != holding->writer)
            continue;
        Box hull = box_hull(&earlier->box, piece);
        if (box_volume(&hull) != box_volume(&earlier->box) + box_volume(piece))
            break;
        earlier->box = hull;
        return;
    }
    LIST_PUSH(&fetch->arena, fetch->shipments, (Shipment){*piece, (int)holding->writer});
}

void directory_fetch(Cluster *cluster, Storage *storage, const Box *box, int rank)
{
    if (rank == EVERY_RANK) {
        for (int each = 0; each < cluster->size; each++)
            directory_fetch(cluster, storage, box, each);
        return;
    }
    if (box_is_empty(box))
        return;
    Directory *directory = directory_of(cluster, storage);
    Fetch fetch = {.to = rank};
    box_map_update(&directory->holdings, box, plan_shipment, &fetch);
    for (int i = 0; i < fetch.shipments.count; i++) {
        const Shipment *shipment = &fetch.shipments.items[i];
        note_change(cluster, directory, &shipment->box, shipment->from, rank);
        if (shipment->from == cluster->rank)
            transfer_send(cluster, storage, &shipment->box, rank, CHANNEL_COMMON);
        if (rank != cluster->rank)
            continue;
        transfer_receive(cluster, storage, &shipment->box, shipment->from, CHANNEL_COMMON,
                         UPDATE_NONE);
        if (cluster->arrival_count < LIMIT_ARRIVALS)
            cluster->arrivals[cluster->arrival_count] = (Use){storage, shipment->box, WHET_WRITE};
        cluster->arrival_count += cluster->arrival_count <= LIMIT_ARRIVALS;
    }
    arena_release(&fetch.arena);
}

typedef struct {
    int rank;
    size_t copies_bytes;
} Claim;

static void set_writer(void *context, const Box *piece, void *value)
{
    (void)piece;
    const Claim *claim = context;
    Holding *holding = value;
    holding->writer = claim->rank;
    memset(holding->copies, 0, claim->copies_bytes);
}

void directory_claim(Cluster *cluster, Storage *storage, const Box *box, int rank)
{
    if (box_is_empty(box))
        return;
    Directory *directory = directory_of(cluster, storage);
    note_change(cluster, directory, box, rank, rank);
    box_map_update(&directory->holdings, box, set_writer, &(Claim){rank, copies_bytes(cluster)});
}

void directory_deal_tiles(Cluster *cluster, Storage *storage, const int64_t *tile)
{
    Directory *directory = directory_of(cluster, storage);
    int cut = 0;
    directory->down = 0;
    for (int i = storage->frame.rank - 1; i >= 0; i--) {
        directory->tile[i] = tile[i];
        if (tile[i] < storage->frame.ranges[i].end) {
            directory->down = i;
            cut++;
        }
    }
    /* The squarest grid, as a tile then goes to the fewest ranks. */
    directory->columns = 1;
    for (int columns = 2; cut > 1 && columns * columns <= cluster->size; columns++)
        if (cluster->size % columns == 0)
            directory->columns = columns;
    directory->is_tiled = true;
    storage_advise_pages(storage);
}

static int home_of_element(const Cluster *cluster, const Storage *storage, const int64_t *element)
{
    const Directory *directory = storage->cluster;
    if (!directory->is_tiled) {
        int64_t rows = storage->frame.ranges[0].end, least = rows / cluster->size;
        int64_t longer = rows % cluster->size, row = element[0];
        return (int)(row < longer * (least + 1) ? row / (least + 1) : (row - longer) / least);
    }
    int64_t row = element[directory->down] / directory->tile[directory->down], column = 0;
    for (int i = directory->down + 1; i < storage->frame.rank; i++)
        column += element[i] / directory->tile[i];
    return (int)(row % (cluster->size / directory->columns) * directory->columns +
                 column % directory->columns);
}

int directory_home(Cluster *cluster, Storage *storage, const Box *box)
{
    Directory *directory = directory_of(cluster, storage);
    if (box_equal(box, &storage->frame)) { /* the array is itself a tile */
        if (directory->home == EVERY_RANK)
            directory->home = (int)(cluster->homes++ % cluster->size);
        return directory->home;
    }
    int64_t middle[LIMIT_RANK] = {0};
    for (int i = 0; i < box->rank; i++)
        middle[i] = box->ranges[i].first + (box->ranges[i].end - box->ranges[i].first - 1) / 2;
    return home_of_element(cluster, storage, middle);
}

static void visit_tiles(Cluster *cluster, Storage *storage, Box box, int dimension,
                        PieceVisitor *visitor, void *context)
{
    if (dimension == box.rank) {
        int64_t corner[LIMIT_RANK] = {0};
        for (int i = 0; i < box.rank; i++)
            corner[i] = box.ranges[i].first;
        visitor(context, &box, home_of_element(cluster, storage, corner));
        return;
    }
    int64_t tile = ((const Directory *)storage->cluster)->tile[dimension];
    Range all = box.ranges[dimension], *range = &box.ranges[dimension];
    for (; range->first < all.end; range->first = range->end) {
        int64_t length = tile - range->first % tile;
        range->end = length < all.end - range->first ? range->first + length : all.end;
        visit_tiles(cluster, storage, box, dimension + 1, visitor, context);
    }
}

static void visit_blocks(const Cluster *cluster, const Storage *storage, const Box *box,
                         PieceVisitor *visitor, void *context)
{
    for (int rank = 0; rank < cluster->size; rank++) {
        Box block = cluster_block(cluster, &storage->frame, rank);
        if (box_intersect(&block, box, &block))
            visitor(context, &block, rank);
    }
}

void directory_visit_homes(Cluster *cluster, Storage *storage, const Box *box,
                           PieceVisitor *visitor, void *context)
{
    if (directory_of(cluster, storage)->is_tiled)
        visit_tiles(cluster, storage, *box, 0, visitor, context);
    else
        visit_blocks(cluster, storage, box, visitor, context);
}

typedef struct {
    Cluster *cluster;
    Storage *storage;
    PieceVisitor *visitor;
    void *context;
} Visit;

static void visit_holding(void *context, const Box *piece, const void *value)
{
    const Visit *visit = context;
    const Holding *holding = value;
    if (holding->writer == EVERY_RANK)
        visit_blocks(visit->cluster, visit->storage, piece, visit->visitor, visit->context);
    else
        visit->visitor(visit->context, piece, (int)holding->writer);
}

void directory_visit_holders(Cluster *cluster, Storage *storage, const Box *box,
                             PieceVisitor *visitor, void *context)
{
    if (!box_is_empty(box))
        box_map_read(&directory_of(cluster, storage)->holdings, box, visit_holding,
                     &(Visit){cluster, storage, visitor, context});
}
