/* What the vendors' tools write: xclbins and reports. */
#include "backends/fpga/vendor/report.h"
#include "backends/fpga/xclbin.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/fixture.h"

#include <math.h>

static const Pin pins[] = {{"n", PARAMETER_VALUE, TYPE_I64}, {"x", PARAMETER_BUFFER, TYPE_F32}};
static const int dies[] = {0, 0}, banks[] = {-1, 0, -1, 1};
static const Wiring wiring = {2, 2, 1, 250, pins, dies, banks};

static Bytes sample_xclbin(Arena *arena, Random *random)
{
    (void)random;
    return xclbin_describe(arena, &(Board){.bank_count = 2}, "copy", &wiring);
}

static bool read_xclbin(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    Xclbin xclbin;
    if (!xclbin_read(arena, path, &xclbin, diagnostic))
        return false;
    for (uint32_t kind = 0; kind <= XCLBIN_CLOCKS; kind++) {
        Bytes section = xclbin_section(&xclbin, kind);
        const char *start = section.data, *file = xclbin.file.data;
        FUZZ_REQUIRE(!section.size ||
                     (start >= file && (size_t)(start - file) + section.size <= xclbin.file.size));
    }
    return xclbin_check_units(&xclbin, path, "copy", wiring.unit_count, diagnostic);
}

const FuzzSubject fuzz_xclbin = {"xclbin", "copy.xclbin", 1500, sample_xclbin, NULL, read_xclbin};

static bool read_report(const Board *board, const char *path, Diagnostic *diagnostic)
{
    Estimate estimate;
    if (!report_read(path, board, &wiring, &estimate, diagnostic))
        return false;
    /* These are ranked, and go into JSON. */
    FUZZ_REQUIRE(isfinite(estimate.seconds) && estimate.seconds >= 0);
    FUZZ_REQUIRE(!estimate.cycles || estimate.seconds > 0);
    FUZZ_REQUIRE(isfinite(estimate.clock_mhz) && estimate.clock_mhz > 0);
    FUZZ_REQUIRE(isfinite(estimate.utilisation) && estimate.fits == !*estimate.refusal);
    return true;
}

static Bytes sample_synthesis(Arena *arena, Random *random)
{
    (void)arena, (void)random;
    return fuzz_text(
        "<profile><UserAssignments><TopModelName>copy</TopModelName>"
        "<TargetClockPeriod>4</TargetClockPeriod><ClockUncertainty>1.08</ClockUncertainty>"
        "</UserAssignments><PerformanceEstimates><SummaryOfTimingAnalysis>"
        "<EstimatedClockPeriod>2.9</EstimatedClockPeriod></SummaryOfTimingAnalysis>"
        "<SummaryOfOverallLatency><Average-caseLatency>900</Average-caseLatency>"
        "</SummaryOfOverallLatency><SummaryOfLoopLatency><i><TripCount>8</TripCount>"
        "<Latency>2 ~ 80</Latency><j><TripCount><range><max>4</max></range></TripCount>"
        "<PipelineII>1</PipelineII></j></i></SummaryOfLoopLatency></PerformanceEstimates>"
        "<AreaEstimates><Resources><DSP>5</DSP><LUT>700</LUT></Resources></AreaEstimates>"
        "<ModuleInformation><Module><Name>load</Name></Module></ModuleInformation></profile>");
}

static bool read_synthesis(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    static Target target;
    (void)arena;
    if (!target.board.die_count)
        target = fixture_board("u50");
    return read_report(&target.board, path, diagnostic);
}

const FuzzSubject fuzz_synthesis = {
    "synthesis",
    "csynth.xml",
    1000,
    sample_synthesis,
    "undef ? - N/A ~ <a/> <![CDATA[1]]> <!--x--> &amp; &#0; &x; <TripCount/> <range/> < > /",
    read_synthesis};

static Bytes sample_aoc(Arena *arena, Random *random)
{
    (void)arena, (void)random;
    return fuzz_text("; ALUTs ; 21% ;\n; Dedicated logic registers ; 12% ;\n"
                     "; Memory blocks ; 30% ;\n; DSP blocks ; 4% ;\nActual clock freq: 312.5\n");
}

static bool read_aoc(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    static Target target;
    (void)arena;
    if (!target.board.die_count)
        target = fixture_board("ia420f");
    FUZZ_REQUIRE(isfinite(report_altera_clock(path)));
    return read_report(&target.board, path, diagnostic);
}

const FuzzSubject fuzz_aoc = {"aoc", "aoc.log", 300, sample_aoc, "; % : nan inf - \n", read_aoc};
