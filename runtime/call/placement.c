#include "runtime/call/placement.h"

#include "backends/system/watch.h"
#include "runtime/array/coherence.h"
#include "runtime/call/execution.h"
#include "runtime/heap.h"

#include <math.h>

enum { SIZE_CLASSES = 32, FIRST_SAMPLES = 4, SAMPLING_PERIOD = 32 };

/* What is assumed. Only the first is ever replaced by a measurement. */
static const double processor_seconds_per_work = 1e-10;
static const double launch_seconds = 1e-5, seconds_per_byte = 1e-10;
static const double long_seconds = 1e-2;

/* A presumption may be wrong, so a place is tried once that would add a small part to the time. */
static const double trial_fraction = 0.02, building_seconds = 0.1;

/* Of one kernel at one place, for amounts of work within a factor of 4. */
typedef struct {
    double seconds_per_work;
    int64_t samples, calls;

    /* What calls have lost by running elsewhere, because their data was there. Once it exceeds the
     * cost of moving, they move: never more than twice as bad as knowing the future. */
    double regret;

    double untried_seconds; /* that calls have run elsewhere */
} Speed;

struct Speeds {
    pthread_mutex_t lock;
    Speed table[][SIZE_CLASSES]; /* by place */
};

Speeds *speeds_new(int place_count)
{
    size_t bytes = sizeof(Speeds) + sizeof(Speed[SIZE_CLASSES]) * (size_t)place_count;
    Speeds *speeds = (Speeds *)HEAP_NEW(char, bytes);
    pthread_mutex_init(&speeds->lock, NULL);
    return speeds;
}

void speeds_free(Speeds *speeds)
{
    pthread_mutex_destroy(&speeds->lock);
    free(speeds);
}

static int size_class(double work)
{
    int class = ilogb(work) / 2;
    return class < SIZE_CLASSES ? class : SIZE_CLASSES - 1;
}

static Speed *speed_of(const Call *call, int place, double work)
{
    return &call->kernel->speeds->table[place][size_class(work)];
}

/* A first run is slow for reasons of its own, so a single sample is not believed. */
static bool is_measured(const Speed *speed)
{
    return speed->samples > 1;
}

/* What is measured at one place suggests a time for another that has yet to run such a call. */
static double expected_seconds(const Call *call, const Place *place, double work)
{
    const Speed *own = speed_of(call, place->index, work);
    if (is_measured(own))
        return own->seconds_per_work * work;
    const whet_runtime *runtime = place->runtime;
    double on_processor = INFINITY;
    for (int i = 0; i < runtime->place_count; i++)
        if (is_measured(speed_of(call, i, work)))
            on_processor = fmin(on_processor, speed_of(call, i, work)->seconds_per_work *
                                                  place_presumed_speed(&runtime->places[i]));
    if (isinf(on_processor))
        on_processor = processor_seconds_per_work;
    return on_processor * work / place_presumed_speed(place) + (place->index ? launch_seconds : 0);
}

static double queue_seconds(const Place *place, double own_seconds, double now)
{
    double usual = place->usual_seconds ? place->usual_seconds : own_seconds;
    int threads = place->index ? 1 : place->runtime->options.threads;
    return usual * place->queued / threads + fmax(0, place->busy_until - now);
}

double placement_moving_seconds(int64_t bytes)
{
    return bytes ? launch_seconds + (double)bytes * seconds_per_byte : 0;
}

Placement placement_choose(const Call *call, double work, const Use *uses, int count)
{
    const whet_runtime *runtime = call->kernel->runtime;
    double now = clock_seconds(), running[LIMIT_PLACES], least = INFINITY;
    Placement best = {__builtin_ctzll(call->places)};
    pthread_mutex_lock(&call->kernel->speeds->lock);
    for (int i = 0; i < runtime->place_count; i++) {
        const Place *place = &runtime->places[i];
        running[i] = INFINITY;
        if (!(call->places & PLACE_BIT(i)) || place->is_lost)
            continue;
        const Speed *speed = speed_of(call, i, work);
        running[i] = expected_seconds(call, place, work);
        double moving = placement_moving_seconds(coherence_missing_bytes(place, uses, count));
        double finish =
            queue_seconds(place, running[i], now) + running[i] + fmax(0, moving - speed->regret);
        if (!is_measured(speed) && !place->queued &&
            speed->untried_seconds * trial_fraction > building_seconds + moving + running[i])
            finish = 0;
        best.is_guess |= !is_measured(speed) && place->queued;
        if (finish < least) {
            least = finish;
            best.place = i;
        }
    }
    for (int i = 0; i < runtime->place_count && isfinite(least); i++) {
        Speed *speed = speed_of(call, i, work);
        speed->untried_seconds += running[best.place];
        speed->regret =
            i == best.place ? 0 : fmax(0, speed->regret + running[best.place] - running[i]);
    }
    pthread_mutex_unlock(&call->kernel->speeds->lock);
    return best;
}

bool placement_wants_time(const Call *call, double work, Placement placement)
{
    pthread_mutex_lock(&call->kernel->speeds->lock);
    Speed *speed = speed_of(call, placement.place, work);
    bool wanted = speed->calls++ % SAMPLING_PERIOD == 0 || speed->samples < FIRST_SAMPLES ||
                  speed->seconds_per_work * work > long_seconds;
    pthread_mutex_unlock(&call->kernel->speeds->lock);
    return wanted;
}

void placement_learn(const Call *call, double work, Placement placement, double seconds)
{
    Place *place = &call->kernel->runtime->places[placement.place];
    pthread_mutex_lock(&call->kernel->speeds->lock);
    Speed *speed = speed_of(call, place->index, work);
    if (seconds) {
        /* Disturbances only ever slow a run, so a slow one counts for little. */
        double measured = seconds / work, known = speed->seconds_per_work;
        bool replaces = !speed->samples++ || measured < known;
        speed->seconds_per_work = replaces ? measured : fmin(measured, 1.25 * known);
    }
    double expected = expected_seconds(call, place, work);
    pthread_mutex_unlock(&call->kernel->speeds->lock);
    double usual = place->usual_seconds;
    place->usual_seconds = usual ? 0.75 * usual + 0.25 * expected : expected;
    if (place->index)
        place->busy_until = seconds ? 0 : fmax(place->busy_until, clock_seconds()) + expected;
}
