/* Knobs become features by their values alone, never their names. Each source of hints becomes one
 * more feature, the score that it gives a point, and the fit finds out how far to believe it. */
#include "autotune/search/surrogate.h"

enum {
    OBSERVATIONS = 256, /* a fit costs the cube of this */
    FIT_STEPS = 4,
    FIRST_FIT_STEPS = 10,
    TYPICAL_KNOBS = 7, /* for which the weights below hold; more knobs each matter less */
};

/* Prior weights: for any change of a knob without and with an order, a change from one end of its
 * range to the other, a change to or from a power of two, and a change in a source's score. */
static const float CHOICE = 0.3F, STEP = 0.07F, RANGE = 1, POWER = 0.15F, HINTED = 0.1F;
static const float TRUST = 0.2F; /* the share of a source's score expected to carry over */

typedef struct {
    int knob;
    float *values; /* for each of the knob's */
} Reading;

typedef struct {
    const History *history;
    float *scores;            /* by number in the history */
    GaussianProcess *process; /* scores the other points */
} Source;

struct Surrogate {
    Search *search;
    LIST(Feature) features; /* the readings', then one for each source */
    LIST(Reading) readings;
    LIST(Source) sources;
    Covariance covariance;
};

static float *add_reading(Surrogate *surrogate, int k, Feature feature)
{
    Arena *arena = surrogate->search->arena;
    int count = space_knobs(surrogate->search->space).items[k].count;
    Reading reading = {k, ARENA_NEW(arena, float, count)};
    LIST_PUSH(arena, surrogate->features, feature);
    LIST_PUSH(arena, surrogate->readings, reading);
    return reading.values;
}

static bool is_power_of_two(int64_t value)
{
    return value >= 0 && (value & (value - 1)) == 0;
}

static void add_readings(Surrogate *surrogate, int k, float share)
{
    const Knob *knob = &space_knobs(surrogate->search->space).items[k];
    bool ordered = knob->count > 2;
    double least = INFINITY, most = -INFINITY;
    int powers = 0;
    for (int i = 0; i < knob->count; i++) {
        ordered &= knob->values[i].kind == KNOB_INTEGER;
        least = fmin(least, (double)knob->values[i].integer);
        most = fmax(most, (double)knob->values[i].integer);
        powers += is_power_of_two(knob->values[i].integer);
    }
    float *identity =
        add_reading(surrogate, k, (Feature){.prior = share * (ordered ? STEP : CHOICE)});
    for (int i = 0; i < knob->count; i++)
        identity[i] = (float)i;
    if (!ordered || least == most)
        return;

    float *size = add_reading(surrogate, k, (Feature){.smooth = true, .prior = share * RANGE});
    double unit = fmax(least, 1);
    for (int i = 0; i < knob->count; i++)
        size[i] = (float)(log1p(((double)knob->values[i].integer - least) / unit) /
                          log1p((most - least) / unit));
    if (powers == 0 || powers == knob->count)
        return;

    float *power = add_reading(surrogate, k, (Feature){.prior = share * POWER});
    for (int i = 0; i < knob->count; i++)
        power[i] = is_power_of_two(knob->values[i].integer);
}

/* Writes the first `features` of a point, and returns the score that the hints among them promise.
 */
static float encode(const Surrogate *surrogate, const Point *point, int features, float *input)
{
    int f = 0;
    for (; f < surrogate->readings.count; f++) {
        const Reading *reading = &surrogate->readings.items[f];
        input[f] = reading->values[point->choice[reading->knob]];
    }
    float promised = 0;
    for (int s = 0; f < features; s++, f++) {
        const Source *source = &surrogate->sources.items[s];
        int number = point_set_find(&source->history->set, point);
        input[f] =
            number >= 0 ? source->scores[number] : gaussian_process_mean(source->process, input);
        promised += TRUST * input[f] / (float)surrogate->sources.count;
    }
    return promised;
}

typedef struct {
    const int *ranking;
    int count;
    float *scores; /* by number in the history */
} Scored;

/* Scores come from ranks, so that outliers and failures need no care and any objective will do. The
 * square root spreads out the best, where the differences matter. */
static Scored score_results(Arena *arena, History *history)
{
    Scored scored = {.scores = ARENA_NEW(arena, float, history->costs.count)};
    const int *ranking = scored.ranking = history_ranking(history, &scored.count);
    const double *costs = history->costs.items;
    int count = scored.count;
    double mean = 0, mean_square = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && costs[ranking[end]] == costs[ranking[first]])
            end++;
        double score = -sqrt((first + end + 1) / (2.0 * (count + 1)));
        for (int i = first; i < end; i++)
            scored.scores[ranking[i]] = (float)score;
        mean += score * (end - first) / count;
        mean_square += score * score * (end - first) / count;
    }
    double spread = sqrt(fmax(mean_square - mean * mean, 1e-6));
    for (int i = 0; i < count; i++)
        scored.scores[ranking[i]] = (float)((scored.scores[ranking[i]] - mean) / spread);
    return scored;
}

/* Of a long history it takes the best results, and as many spread evenly over the rest. */
static GaussianProcess *learn(const Surrogate *surrogate, Arena *arena, Covariance *covariance,
                              const History *history, Scored scored, int steps)
{
    int kept = scored.count < OBSERVATIONS ? scored.count : OBSERVATIONS, half = kept / 2;
    float *inputs = ARENA_NEW(arena, float, (kept * covariance->count));
    float *outputs = ARENA_NEW(arena, float, kept);
    for (int i = 0; i < kept; i++) {
        int64_t rank =
            i < half ? i : half + (int64_t)(i - half) * (scored.count - half) / (kept - half);
        int number = scored.ranking[rank];
        Point point = point_set_at(&history->set, number);
        outputs[i] = scored.scores[number] -
                     encode(surrogate, &point, covariance->count, &inputs[i * covariance->count]);
    }
    return gaussian_process_fit(arena, covariance, inputs, outputs, kept, steps);
}

static void add_source(Surrogate *surrogate, History *history)
{
    Arena *arena = surrogate->search->arena;
    Scored scored = score_results(arena, history);
    Covariance *covariance = ARENA_NEW(arena, Covariance, 1);
    *covariance = covariance_create(arena, surrogate->features.items, surrogate->readings.count);
    Source source = {history, scored.scores,
                     learn(surrogate, arena, covariance, history, scored, FIRST_FIT_STEPS)};
    LIST_PUSH(arena, surrogate->sources, source);
    LIST_PUSH(arena, surrogate->features,
              (Feature){.smooth = true, .trend = true, .prior = HINTED});
}

Surrogate *surrogate_create(Search *search)
{
    Surrogate *surrogate = ARENA_NEW(search->arena, Surrogate, 1);
    surrogate->search = search;
    KnobList knobs = space_knobs(search->space);
    int varying = 0;
    for (int k = 0; k < knobs.count; k++)
        varying += knobs.items[k].count > 1;
    for (int k = 0; k < knobs.count; k++)
        if (knobs.items[k].count > 1)
            add_readings(surrogate, k, TYPICAL_KNOBS / (float)varying);
    for (int s = 0; s < SEARCH_MAX_SOURCES; s++)
        if (search->sources[s].costs.count > 1)
            add_source(surrogate, &search->sources[s]);
    surrogate->covariance =
        covariance_create(search->arena, surrogate->features.items, surrogate->features.count);
    return surrogate;
}

bool surrogate_has_hints(const Surrogate *surrogate)
{
    return surrogate->sources.count > 0;
}

Belief surrogate_update(Surrogate *surrogate)
{
    Search *search = surrogate->search;
    Scored scored = score_results(&search->scratch, &search->history);
    return (Belief){
        .process = learn(surrogate, &search->scratch, &surrogate->covariance, &search->history,
                         scored, FIT_STEPS),
        .best_score = scored.count ? scored.scores[scored.ranking[0]] : 1,
    };
}

Prediction surrogate_predict(const Surrogate *surrogate, Belief belief, const Point *point)
{
    Search *search = surrogate->search;
    float *input = ARENA_NEW(&search->scratch, float, surrogate->features.count);
    float promised = encode(surrogate, point, surrogate->features.count, input);
    Prediction prediction = gaussian_process_predict(belief.process, input, search->wanted);
    prediction.mean += promised;
    return prediction;
}
