#include "autotune/counters/meter.h"

#include "autotune/counters/software.h"
#include "backends/system/watch.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Beside this, reading the counters costs nothing. */
static const double LEAST_SECONDS = 0.01;

void meter_open(Meter *meter, Arena *arena, const Device *device, Counters *counters)
{
    *meter = (Meter){0};
    memset(meter->descriptors, -1, sizeof meter->descriptors);
    bool for_papi[MOST_COUNTERS] = {false};
    const Target *target = &device->target;
    bool on_processor = target->family == FAMILY_CPU || target->is_cpu;
    for (int i = 0; i < counters->count; i++) {
        Counter *counter = &counters->items[i];
        Diagnostic absence = {0};
        if (*counter->missing)
            continue;
        if (target->family == FAMILY_FPGA) {
            diagnose(&absence, NO_POSITION, "whet counts nothing on an FPGA");
        } else if (counter_is_energy(counter->name)) {
            const EnergySource *source = on_processor ? &energy_rapl : &energy_nvml;
            meter->source_state = source->open(arena, device, &absence);
            meter->source = meter->source_state ? source : NULL;
            meter->energy = i;
        } else if (!on_processor) {
            diagnose(&absence, NO_POSITION,
                     "PAPI would count the host, where the kernel does not run; on this device "
                     "there is only `" ENERGY_COUNTER "`");
        } else if (software_event_exists(counter->name)) {
            meter->descriptors[i] = software_event_open(counter->name, &absence);
        } else {
            for_papi[i] = true;
        }
        snprintf(counter->missing, sizeof counter->missing, "%.390s", absence.text);
    }
    papi_open(&meter->papi, counters, for_papi);
}

static Counts read_totals(const Meter *meter)
{
    Counts totals;
    for (int i = 0; i < MOST_COUNTERS; i++)
        totals.values[i] =
            meter->descriptors[i] < 0 ? NAN : software_event_read(meter->descriptors[i]);
    papi_read(&meter->papi, &totals);
    return totals;
}

void meter_start(Meter *meter)
{
    if (meter->source)
        meter->source->start(meter->source_state);
    meter->start = clock_seconds();
    meter->at_start = read_totals(meter);
}

bool meter_is_ready(const Meter *meter)
{
    return clock_seconds() - meter->start >= LEAST_SECONDS &&
           (!meter->source || meter->source->is_ready(meter->source_state));
}

Counts meter_stop(const Meter *meter, int64_t calls)
{
    Counts counts = read_totals(meter);
    for (int i = 0; i < MOST_COUNTERS; i++)
        counts.values[i] = (counts.values[i] - meter->at_start.values[i]) / (double)calls;
    if (meter->source)
        counts.values[meter->energy] = meter->source->stop(meter->source_state) / (double)calls;
    return counts;
}
