#include "apps/whet/filter.h"
#include "apps/whet/output.h"
#include "autotune/report/page.h"

#include <string.h>

static ExitStatus run_report(Call *call)
{
    ResultFilter filter;
    FILE *file = filter_open(call, &filter) ? output_open(call) : NULL;
    if (!file)
        return EXIT_MISTAKE;
    /* The page may be passed on, so it does not say in which folder the database lies. */
    const char *path = call->arguments.database, *slash = strrchr(path, '/');
    int problems = 0;
    if (!output_close(call, file,
                      page_write(file, call->database, &filter, slash ? slash + 1 : path,
                                 call_watch(call), &problems, &call->diagnostic)))
        return EXIT_MISTAKE;
    progress_clear(&call->progress);
    if (problems == 0)
        call_note(call, "no result in %s matches, so the report is empty", path);
    if (call->json)
        command_print_json(json_pack("{so si}", "file", json_from_text(call->arguments.out),
                                     "problems", problems));
    else
        call_note(call, "wrote %s; open it in a browser", call->arguments.out);
    return EXIT_OK;
}

const Command report_command = {
    .name = "report",
    .operand = "[KERNEL...]",
    .synopsis = "--out FILE.html",
    .summary = "draw the recorded results on one page",
    .description =
        "Writes one HTML file that needs no network: the winners, how each search went, which\n"
        "knobs matter, rooflines, time against resources on each board, the failures, every\n"
        "result and the winners' source. It shows each problem of which `whet results`, with the\n"
        "same KERNEL and options, would list a result. It runs nothing.",
    .example = "whet report --out report.html",
    .options = OPTION_OUT | OPTION_FILTER | OPTION_TARGET | OPTION_SIZE | OPTION_THREADS |
               OPTION_BASIS | OPTION_DB | OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_report,
};
