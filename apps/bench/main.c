/* whet-bench: whet's exported kernels, and whet itself, beside their peers. */
#include "apps/bench/folder.h"
#include "apps/bench/table.h"
#include "autotune/measure/targets.h"
#include "backends/cpu/instruction_sets.h"
#include "core/base/text.h"

#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_MISTAKE = 2 };

static const char usage[] =
    "usage: whet-bench [CASE...] [OPTIONS]\n\n"
    "Tunes, exports, builds and checks each case, and times it beside its peers. A CASE is the\n"
    "start of a name, or a word of it after a hyphen, such as `small`; a kernel's whole name "
    "takes\n"
    "that kernel alone. With none, all of the target's cases run but the `patient` ones, which\n"
    "tune for ten minutes each. A missed goal is no failure.\n\n"
    "  --target NAME      cpu (the default), opencl[:N] or cuda[:N]\n"
    "  --budget N|TIME    for tuning each kernel (default: 110s, and 30s without a schedule);\n"
    "                     0 takes the winners in --db\n"
    "  --db FILE          keep the results of tuning, and build on those that are there\n"
    "  --knobs FILE       add each winner to this file, as results/knobs.jsonl holds them\n"
    "  --rounds N         of timing (default: 15); cases that count variants grow with it\n"
    "  --timeout SECONDS  for a peer to start, or to time one round (default: 900)\n"
    "  --size NAME=N,...  in place of the cases' own sizes, to which alone the goals apply\n"
    "  --isa avx2         holds whet and its peers to that instruction set\n"
    "  --peers DIR        an installation with MKL or a newer OpenBLAS in DIR/lib\n"
    "  --without PEER     leaves one out, such as Halide, whose autoschedulers take minutes\n"
    "  --spaces DIR       recorded spaces, as CSV files, for the case `search`\n"
    "  --t1 FILE          a T1 file for the case `spaces`\n"
    "  --calibration DIR  results of Vitis HLS, in hls_results.csv, for `fpga-calibration`\n";

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

/* Leaves `optind` at the first case. */
static bool parse_options(Bench *bench, int count, char **words, bool *wants_help)
{
    const char *rounds = "15", *timeout = "900";
    const char **values[] = {&bench->target,  &bench->budget, &bench->database, &rounds,
                             &bench->sizes,   &bench->spaces, &bench->t1,       &bench->calibration,
                             &bench->winners, &timeout,       &bench->peers,    &bench->isa,
                             &bench->without};
    static const struct option options[] = {
        {"target", required_argument, NULL, 0},
        {"budget", required_argument, NULL, 1},
        {"db", required_argument, NULL, 2},
        {"rounds", required_argument, NULL, 3},
        {"size", required_argument, NULL, 4},
        {"spaces", required_argument, NULL, 5},
        {"t1", required_argument, NULL, 6},
        {"calibration", required_argument, NULL, 7},
        {"knobs", required_argument, NULL, 8},
        {"timeout", required_argument, NULL, 9},
        {"peers", required_argument, NULL, 10},
        {"isa", required_argument, NULL, 11},
        {"without", required_argument, NULL, 12},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option = 0; (option = getopt_long(count, words, ":h", options, NULL)) >= 0;)
        if (option == 'h')
            *wants_help = true;
        else if (option < COUNT_OF(values))
            *values[option] = optarg;
        else
            return diagnose(&bench->diagnostic, NO_POSITION,
                            "'%s' is unknown or lacks its value; --help lists the options",
                            words[optind - 1]);
    if (!matches(rounds, "^[1-9][0-9]{0,2}$"))
        return diagnose(&bench->diagnostic, NO_POSITION, "--rounds cannot be '%s'; give 1 to 999",
                        rounds);
    if (!matches(timeout, "^[1-9][0-9]{0,5}$"))
        return diagnose(&bench->diagnostic, NO_POSITION,
                        "--timeout cannot be '%s'; give a whole number of seconds", timeout);
    bench->timeout = (int)strtol(timeout, NULL, 10);
    bench->rounds = (int)strtol(rounds, NULL, 10);
    return !bench->sizes || matches(bench->sizes, "^([a-z][a-z0-9]*=[1-9][0-9]{0,8}(,|$))+$") ||
           diagnose(&bench->diagnostic, NO_POSITION,
                    "--size cannot be '%s'; write it as n=124,ndat=1000", bench->sizes);
}

static bool starts_with(const char *name, const char *start, bool whole_words)
{
    size_t length = strlen(start);
    return strncmp(name, start, length) == 0 &&
           (!whole_words || !name[length] || name[length] == '-');
}

static bool is_named(const Case *candidate, const char *name)
{
    if (candidate->baseline.budget)
        return strcmp(name, candidate->name) == 0 ||
               strcmp(name, strrchr(candidate->name, '-') + 1) == 0;
    bool is_kernel = false;
    for (int i = 0; case_at(i); i++)
        is_kernel |= starts_with(case_at(i)->name, name, true);
    for (const char *word = candidate->name; !is_kernel && (word = strchr(word, '-'));)
        if (starts_with(++word, name, true))
            return true;
    return starts_with(candidate->name, name, is_kernel);
}

static bool is_chosen(const Bench *bench, const Case *candidate, NameList names)
{
    const Target *target = &bench->device.target;
    unsigned on_device = target->is_cpu ? ON_CPU_DEVICE : ON_GPU;
    bool named = names.count == 0 && !candidate->baseline.budget;
    for (int i = 0; i < names.count; i++)
        named |= is_named(candidate, names.items[i]);
    return named && candidate->targets & (target->family == FAMILY_CPU ? ON_CPU : on_device);
}

static const char *case_names(Bench *bench, NameList names)
{
    Text text = {.arena = &bench->arena};
    for (int i = 0; case_at(i); i++)
        if (is_chosen(bench, case_at(i), names))
            text_append(&text, " %s", case_at(i)->name);
    return text_string(&text);
}

static bool check_names(Bench *bench, NameList names)
{
    for (int i = 0; i < names.count; i++)
        if (!*case_names(bench, (NameList){&names.items[i], 1, 1}))
            return diagnose(&bench->diagnostic, NO_POSITION, "there is no case '%s'; %s has:%s",
                            names.items[i], bench->target, case_names(bench, (NameList){0}));
    return true;
}

static bool check_peers(Bench *bench)
{
    return !bench->peers ||
           access(arena_format(&bench->arena, "%s/lib", bench->peers), X_OK) == 0 ||
           diagnose(&bench->diagnostic, NO_POSITION,
                    "--peers: '%s' has no folder lib; name the top of the installation",
                    bench->peers);
}

/* The peers all have a setting for AVX2, and none for the older sets. */
static bool hold_to_isa(Bench *bench)
{
    InstructionSets sets = {0};
    if (!bench->isa)
        return true;
    if (strcmp(bench->isa, "avx2") != 0)
        return diagnose(&bench->diagnostic, NO_POSITION, "--isa cannot be '%s'; give avx2",
                        bench->isa);
    if (!instruction_sets_parse(&bench->arena, &bench->device, bench->isa, &sets,
                                &bench->diagnostic))
        return false;
    if (!instruction_set_runs(sets.items[0], &bench->host))
        return diagnose(&bench->diagnostic, NO_POSITION, "this processor lacks AVX2");
    instruction_set_apply(sets.items[0], &bench->host);
    return true;
}

static bool prepare_files(Bench *bench)
{
    Arena *arena = &bench->arena;
    char self[4096] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return diagnose(&bench->diagnostic, NO_POSITION, "cannot find whet: %s", strerror(errno));
    if (!bench_folder_open(bench))
        return false;
    bench->whet = arena_format(arena, "%.*swhet", (int)(basename(self) - self), self);
    if (!bench->database)
        bench->database = arena_format(arena, "%s/whet.db", bench->folder);
    return true;
}

static int run_cases(Bench *bench, NameList names)
{
    int status = EXIT_SUCCESS;
    table_begin(bench);
    for (int i = 0; case_at(i); i++) {
        const Case *next = case_at(i);
        if (is_chosen(bench, next, names) && !next->run(bench, next)) {
            table_note("FAILED: %s", bench->diagnostic.text);
            status = EXIT_FAILURE;
        }
        bench->diagnostic = (Diagnostic){0};
    }
    bench_folder_close(bench);
    return status;
}

int main(int count, char **words)
{
    mallopt(M_TRIM_THRESHOLD, 32 << 20); /* as whet does, whose work some cases time in place */
    setenv("WHET_ROOFLINE", "0", 1);     /* the cases measure their own */
    Bench bench = {.target = "cpu"};
    bool wants_help = false;
    bool ready = parse_options(&bench, count, words, &wants_help) &&
                 target_find("cpu", 0, &bench.host, &bench.diagnostic) &&
                 target_find(bench.target, 0, &bench.device, &bench.diagnostic) &&
                 check_peers(&bench) && hold_to_isa(&bench);
    NameList names = {(const char **)words + optind, count - optind, count - optind};
    int status = EXIT_SUCCESS;
    if (ready && wants_help) {
        printf("%s\nThe cases for %s:%s\n", usage, bench.target, case_names(&bench, (NameList){0}));
    } else if (ready && check_names(&bench, names) && prepare_files(&bench)) {
        status = run_cases(&bench, names);
    } else {
        fprintf(stderr, "whet-bench: %s\n", bench.diagnostic.text);
        status = EXIT_MISTAKE;
    }
    arena_release(&bench.arena);
    return status;
}
