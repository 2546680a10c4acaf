/* A wave from a point force through a block of rock, on kernels that whet exported. */
#include "physics.h"
#include "stepper.h"
#include "support.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In a smaller block, echoes reach the receiver along with the P-wave. */
enum { LEAST_ELEMENTS = 9, MOST_ELEMENTS = 100 };
enum { STEPS_BETWEEN_ENERGIES = 25, TIMED_ROUNDS = 5, STEPS_IN_ROUND = 3 };

static const char usage[] =
    "usage: specfem [--elements N] [--out FILE]\n\n"
    "  --elements N  along each edge of the block (default: %d, for which it was tuned)\n"
    "  --out FILE    for the seismogram (default: seismogram.txt)\n\n"
    "`./run specfem` also takes --target cpu|opencl[:N], and --budget for tuning each kernel.\n";

typedef struct {
    int elements;
    const char *path;
} Options;

typedef struct {
    int samples;                 /* the first is at time 0, and one follows each step */
    int clean_samples;           /* before the first echo's peak is half a period away */
    double *displacement;        /* of the receiver, away from the source */
    double *exact;               /* without echoes */
    double energy, energy_drift; /* when the source ends; the largest change since, as a share */
} Record;

static Options parse_options(int count, char **words)
{
    static const struct option known[] = {{"elements", required_argument, NULL, 'e'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    Options options = {ELEMENTS, "seismogram.txt"};
    for (int option = 0; (option = getopt_long(count, words, ":h", known, NULL)) >= 0;) {
        if (option == 'h') {
            printf(usage, ELEMENTS);
            exit(0);
        } else if (option == 'o') {
            options.path = optarg;
        } else if (option == 'e') {
            char *end = NULL;
            long elements = strtol(optarg, &end, 10);
            if (*end || elements < LEAST_ELEMENTS || elements > MOST_ELEMENTS)
                fail("--elements cannot be '%s'; give %d to %d", optarg, LEAST_ELEMENTS,
                     MOST_ELEMENTS);
            options.elements = (int)elements;
        } else {
            fail("'%s' is unknown or lacks its value; --help lists the options", words[optind - 1]);
        }
    }
    if (optind < count)
        fail("'%s' is not an option; --help lists them", words[optind]);
    return options;
}

static int steps_until(const Block *block, double time)
{
    return (int)ceil(time / block->dt);
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double error, double other)
{
    return isnan(error) || error > other ? error : other;
}

/* After the source ends, the wave has time to cross the block. */
static Record simulate(const Block *block, Fields fields, Stepper *stepper)
{
    int count = steps_until(block, SOURCE_END + block->elements * ELEMENT_LENGTH / P_SPEED);
    Step *steps = allocate((size_t)count, sizeof *steps);
    for (int i = 0; i < count; i++)
        for (int d = 0; d < 3; d++)
            steps[i].force[d] = (float)(source_force((i + 1.0) * block->dt) * block->direction[d]);

    Record record = {
        .samples = count + 1,
        .clean_samples = steps_until(
            block, SOURCE_PEAK + (block->distance + block->detour) / P_SPEED - PERIOD / 2),
        .displacement = allocate((size_t)count + 1, sizeof(double)),
        .exact = allocate((size_t)count + 1, sizeof(double)),
    };
    for (int done = 0, next = steps_until(block, SOURCE_END); done < count;) {
        stepper->advance(stepper, steps + done, next - done);
        stepper->fetch(stepper);
        double energy = wave_energy(block, fields);
        record.energy = done ? record.energy : energy;
        record.energy_drift = worse(record.energy_drift, fabs(energy / record.energy - 1));
        done = next;
        next = done + STEPS_BETWEEN_ENERGIES < count ? done + STEPS_BETWEEN_ENERGIES : count;
    }
    for (int i = 1; i <= count; i++) {
        for (int d = 0; d < 3; d++)
            record.displacement[i] += steps[i - 1].recorded[d] * block->direction[d];
        record.exact[i] = exact_displacement(block->distance, i * (double)block->dt);
    }
    free(steps);
    return record;
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void write_seismogram(const char *path, const Block *block, const Record *record)
{
    FILE *file = open_file(path, "w");
    fprintf(file,
            "# time (s), the displacement %.0f m from the source (m), and the exact one in "
            "rock without faces\n",
            block->distance);
    for (int i = 0; i < record->samples; i++)
        fprintf(file, "%.5f % .5e % .5e\n", i * (double)block->dt, record->displacement[i],
                record->exact[i]);
    if (fclose(file))
        fail("cannot write %s: %s", path, strerror(errno));
    printf("seismogram     %s\n", path);
}

/* Ends a line of the report. */
static bool verdict(double error, double limit)
{
    printf("%.2g%% (at most %g%%): %s\n", 100 * error, 100 * limit,
           error <= limit ? "ok" : "FAILED");
    return error <= limit;
}

static bool check_physics(const Block *block, const Record *record)
{
    Peak peak = highest_peak(record->displacement, record->clean_samples, block->dt),
         exact = highest_peak(record->exact, record->clean_samples, block->dt);
    /* The near field delays the peak a little, by as much as the exact solution shows. */
    double expected = block->distance / P_SPEED, arrival = peak.time - (exact.time - expected);
    printf("energy         %.4g J once the source has ended, and changes by ", record->energy);
    bool ok = verdict(record->energy_drift, 1e-4);
    printf("P-wave         arrives after %.4f s for %.4f s, off by ", arrival, expected);
    ok &= verdict(fabs(arrival / expected - 1), 0.01);
    printf("its peak       %.4g m for %.4g m, off by ", peak.height, exact.height);
    return verdict(fabs(peak.height / exact.height - 1), 0.05) && ok;
}

static double largest_difference(const float *values, const float *expected, int64_t count)
{
    double difference = 0, magnitude = 0;
    for (int64_t i = 0; i < count; i++) {
        difference = worse(difference, fabsf(values[i] - expected[i]));
        magnitude = fmax(magnitude, fabsf(expected[i]));
    }
    return difference / magnitude;
}

/* Both go on from the same state, in turns, and each one's fastest round counts. */
static bool compare_with_plain(const Block *block, Fields fields, Stepper *tuned)
{
    Fields other = fields_copy(block, fields);
    Stepper *steppers[] = {tuned, stepper_plain(block, other)};
    double seconds[] = {INFINITY, INFINITY};
    Step steps[STEPS_IN_ROUND] = {0};
    for (int turn = 0; turn < 2 * TIMED_ROUNDS; turn++) {
        double start = now_seconds();
        steppers[turn % 2]->advance(steppers[turn % 2], steps, STEPS_IN_ROUND);
        seconds[turn % 2] = fmin(seconds[turn % 2], (now_seconds() - start) / STEPS_IN_ROUND);
    }
    tuned->fetch(tuned);
    printf("plain kernels  give a velocity that differs by ");
    bool ok = verdict(largest_difference(fields.veloc, other.veloc, 3 * block->nglob), 1e-4);
    for (int i = 0; i < 2; i++)
        printf("%s     %7.3f ms, %6.3g million elements a second, on %s\n",
               i ? "plain step" : "tuned step", 1e3 * seconds[i],
               1e-6 * (double)block->nspec / seconds[i], steppers[i]->place);
    printf("speed-up       %.1f\n", seconds[1] / seconds[0]);
    steppers[1]->close(steppers[1]);
    fields_free(other);
    return ok;
}

int main(int count, char **words)
{
    Options options = parse_options(count, words);
    fclose(open_file(options.path, "a")); /* fails now, and keeps an earlier run's until the end */
    Block block = block_new(options.elements);
    Fields fields = fields_at_rest(&block);
    Stepper *stepper = stepper_tuned(&block, fields);
    printf("block          %lld elements and %lld nodes, in steps of %.3g ms\n",
           (long long)block.nspec, (long long)block.nglob, 1e3 * block.dt);
    fflush(stdout);

    Record record = simulate(&block, fields, stepper);
    write_seismogram(options.path, &block, &record);
    bool ok = check_physics(&block, &record);
    ok &= compare_with_plain(&block, fields, stepper);

    free(record.displacement);
    free(record.exact);
    stepper->close(stepper);
    fields_free(fields);
    block_free(&block);
    return ok ? 0 : 1;
}
