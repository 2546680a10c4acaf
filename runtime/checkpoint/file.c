#include "runtime/checkpoint/file.h"

#include "runtime/array/array.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every release must go on reading each version that has been written. */
enum { VERSION = 1 };

static const char magic[8] = {'W', 'H', 'E', 'T', 'C', 'K', 'P', 'T'};

typedef struct {
    char magic[8];
    uint32_t version, count;
    int64_t step;
} Head;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");
_Static_assert(sizeof(Head) == 24 && sizeof(SavedArray) == 144, "the format has no padding");
_Static_assert(LIMIT_RANK == 8, "the format has eight extents");

enum { BUFFER_BYTES = 1 << 18 };

static size_t element_bytes(const SavedArray *array)
{
    return (size_t)type_bytes(array_core_type((whet_type)array->type));
}

Box saved_frame(const SavedArray *array)
{
    return box_of_shape((int)array->rank, array->shape);
}

/* Each element is mixed with its position and the results are added, so that ranks can sum their
 * own parts, however an array is cut. The mix is that of SplitMix64 (Steele, Lea and Flood). */
static inline uint64_t sum_of_size(const char *data, size_t size, int64_t first, int64_t count)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t x = 0;
        memcpy(&x, data + (size_t)i * size, size);
        x += (uint64_t)(first + i + 1) * 0x9e3779b97f4a7c15;
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        sum += x ^ x >> 31;
    }
    return sum;
}

static uint64_t sum_elements(const void *data, size_t size, int64_t first, int64_t count)
{
    /* A constant size makes each copy a load. */
    return size == 8   ? sum_of_size(data, 8, first, count)
           : size == 4 ? sum_of_size(data, 4, first, count)
           : size == 2 ? sum_of_size(data, 2, first, count)
                       : sum_of_size(data, 1, first, count);
}

static size_t table_bytes(const CheckpointFile *file)
{
    return (size_t)file->count * sizeof(SavedArray);
}

static uint64_t sum_table(const Head *head, const CheckpointFile *file)
{
    return sum_elements(head, 8, 0, sizeof *head / 8) +
           sum_elements(file->arrays, 8, sizeof *head / 8, (int64_t)table_bytes(file) / 8);
}

static bool damaged(const CheckpointFile *file, const char *cause, Failure *failure)
{
    return failure_set(failure, WHET_INVALID,
                       "%s: the checkpoint is damaged: %s; restore an earlier one, or remove it to "
                       "start again",
                       file->path, cause);
}

static bool transfer(const CheckpointFile *file, bool writing, void *data, size_t bytes,
                     int64_t offset, Failure *failure)
{
    for (size_t done = 0; done < bytes;) {
        char *rest = (char *)data + done;
        off_t at = offset + (off_t)done;
        ssize_t count = writing ? pwrite(file->descriptor, rest, bytes - done, at)
                                : pread(file->descriptor, rest, bytes - done, at);
        if (count == 0 && !writing)
            return damaged(file, "it is cut short", failure);
        if (count <= 0 && errno != EINTR)
            return failure_set(failure, WHET_FAILED, "%s: cannot %s the checkpoint: %s", file->path,
                               writing ? "write" : "read", strerror(errno));
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool checkpoint_file_plan(CheckpointFile *file, int count, Failure *failure)
{
    file->count = count;
    file->arrays = calloc((size_t)count + 1, sizeof(SavedArray));
    file->offsets = calloc((size_t)count + 1, sizeof(int64_t));
    return (file->arrays && file->offsets) ||
           failure_set(failure, WHET_NO_MEMORY, "%s: out of memory", file->path);
}

bool checkpoint_file_place(CheckpointFile *file, Failure *failure)
{
    file->offsets[0] = (int64_t)(sizeof(Head) + table_bytes(file) + sizeof file->table_sum);
    for (int i = 0; i < file->count; i++) {
        const SavedArray *array = &file->arrays[i];
        int64_t bytes = (int64_t)element_bytes(array);
        bool overflows = false;
        for (uint32_t dimension = 0; dimension < array->rank; dimension++)
            overflows |= __builtin_mul_overflow(bytes, array->shape[dimension], &bytes);
        if (overflows || __builtin_add_overflow(file->offsets[i], bytes, &file->offsets[i + 1]))
            return failure_set(failure, WHET_INVALID, "%s: '%s' is too large for a checkpoint",
                               file->path, array->name);
    }
    return true;
}

static bool is_sound(const SavedArray *array)
{
    bool sound = array->name[0] && !array->name[SAVED_NAME_BYTES - 1] && array->type >= WHET_I8 &&
                 array->type <= WHET_F64 && array->rank <= LIMIT_RANK;
    for (uint32_t dimension = 0; dimension < LIMIT_RANK; dimension++)
        sound &= dimension < array->rank ? array->shape[dimension] >= 0 : !array->shape[dimension];
    return sound;
}

static bool read_head(const CheckpointFile *file, int64_t size, Head *head, Failure *failure)
{
    size_t present = size < (int64_t)sizeof magic ? (size_t)size : sizeof magic;
    if (!transfer(file, false, head->magic, present, 0, failure))
        return false;
    if (memcmp(head->magic, magic, present) != 0)
        return failure_set(failure, WHET_INVALID,
                           "%s: this is not a checkpoint of whet's, or its start is damaged",
                           file->path);
    if (!transfer(file, false, head, sizeof *head, 0, failure))
        return false;
    if (head->version != VERSION)
        return failure_set(failure, WHET_INVALID,
                           "%s: the checkpoint has format %" PRIu32 ", and this whet reads format "
                           "%d; a later whet wrote it, or it is damaged",
                           file->path, head->version, VERSION);
    return head->count <= LIMIT_SAVED_ARRAYS || damaged(file, "its table is too long", failure);
}

static bool read_table(CheckpointFile *file, int64_t size, Failure *failure)
{
    Head head;
    if (!read_head(file, size, &head, failure) ||
        !checkpoint_file_plan(file, (int)head.count, failure) ||
        !transfer(file, false, file->arrays, table_bytes(file), sizeof head, failure) ||
        !transfer(file, false, &file->table_sum, sizeof file->table_sum,
                  (int64_t)(sizeof head + table_bytes(file)), failure))
        return false;
    file->step = head.step;
    if (file->table_sum != sum_table(&head, file))
        return damaged(file, "its table has the wrong sum", failure);
    for (int i = 0; i < file->count; i++)
        if (!is_sound(&file->arrays[i]))
            return damaged(file, "its table describes no array", failure);
    if (!checkpoint_file_place(file, failure))
        return false;
    int64_t end = file->offsets[file->count];
    return size == end ||
           damaged(file, size < end ? "it is cut short" : "it goes on past its end", failure);
}

bool checkpoint_file_open(CheckpointFile *file, const char *path, Failure *failure)
{
    file->path = path;
    /* A pipe would otherwise wait for a writer. */
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (file->descriptor < 0 || fstat(file->descriptor, &facts))
        return failure_set(failure, errno == ENOENT ? WHET_UNAVAILABLE : WHET_FAILED,
                           "%s: cannot open the checkpoint: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return failure_set(failure, WHET_INVALID, "%s: this is not a file, as a checkpoint is",
                           path);
    return read_table(file, facts.st_size, failure);
}

bool checkpoint_file_sum(const CheckpointFile *file, int array, int share, int shares,
                         uint64_t *sum, Failure *failure)
{
    int64_t size = (int64_t)element_bytes(&file->arrays[array]), most = BUFFER_BYTES / size;
    int64_t count = (file->offsets[array + 1] - file->offsets[array]) / size;
    int64_t first = count / shares * share;
    int64_t end = share == shares - 1 ? count : first + count / shares;
    char *buffer = malloc(BUFFER_BYTES);
    bool fine = buffer || failure_set(failure, WHET_NO_MEMORY, "%s: out of memory", file->path);
    for (*sum = 0; fine && first < end; first += most) {
        int64_t length = end - first < most ? end - first : most;
        fine = transfer(file, false, buffer, (size_t)(length * size),
                        file->offsets[array] + first * size, failure);
        *sum += fine ? sum_elements(buffer, (size_t)size, first, length) : 0;
    }
    free(buffer);
    return fine;
}

bool checkpoint_file_compare(const CheckpointFile *file, int array, uint64_t sum, Failure *failure)
{
    if (sum == file->arrays[array].sum)
        return true;
    char cause[SAVED_NAME_BYTES + 48] = "the elements of '";
    strcat(strcat(cause, file->arrays[array].name), "' have the wrong sum");
    return damaged(file, cause, failure);
}

/* Moves each run of elements that lie together in both the file and the memory. It writes if there
 * is a `sum` to add to. */
static bool transfer_part(const CheckpointFile *file, const SavedPart *part, uint64_t *sum,
                          Failure *failure)
{
    const Box *box = &part->box, frame = saved_frame(&file->arrays[part->array]);
    size_t size = element_bytes(&file->arrays[part->array]);
    int64_t strides[LIMIT_RANK], run = 1, volume = box_volume(box);
    box_strides(&frame, strides);
    int outer = box->rank;
    for (; outer && strides[outer - 1] == run && part->strides[outer - 1] == run; outer--)
        run *= box->ranges[outer - 1].end - box->ranges[outer - 1].first;
    for (int64_t done = 0; done < volume; done += run) {
        int64_t saved = box_offset(box, &frame), held = 0, rest = done / run;
        for (int dimension = outer - 1; dimension >= 0; dimension--) {
            int64_t extent = box->ranges[dimension].end - box->ranges[dimension].first;
            saved += rest % extent * strides[dimension];
            held += rest % extent * part->strides[dimension];
            rest /= extent;
        }
        char *data = (char *)part->first + (size_t)held * size;
        if (!transfer(file, sum != NULL, data, (size_t)run * size,
                      file->offsets[part->array] + saved * (int64_t)size, failure))
            return false;
        if (sum)
            *sum += sum_elements(data, size, saved, run);
    }
    return true;
}

bool checkpoint_file_read(const CheckpointFile *file, const SavedPart *part, Failure *failure)
{
    return transfer_part(file, part, NULL, failure);
}

bool checkpoint_file_write(CheckpointFile *file, const SavedPart *part, Failure *failure)
{
    return transfer_part(file, part, &file->arrays[part->array].sum, failure);
}

bool checkpoint_file_write_table(const CheckpointFile *file, Failure *failure)
{
    Head head = {.version = VERSION, .count = (uint32_t)file->count, .step = file->step};
    memcpy(head.magic, magic, sizeof magic);
    uint64_t sum = sum_table(&head, file);
    return transfer(file, true, &head, sizeof head, 0, failure) &&
           transfer(file, true, file->arrays, table_bytes(file), sizeof head, failure) &&
           transfer(file, true, &sum, sizeof sum, (int64_t)(sizeof head + table_bytes(file)),
                    failure);
}

void checkpoint_file_close(CheckpointFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->arrays);
    free(file->offsets);
    *file = (CheckpointFile){.descriptor = -1};
}
