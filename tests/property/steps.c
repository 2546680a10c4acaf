#include "tests/property/steps.h"
#include "core/analysis/access.h"

#include "core/ir/walk.h"

#include <stdio.h>

typedef struct {
    Schedule *schedule;
    Unit *unit;
    Random *random;
    StepKind kind;
    const int64_t (*sizes)[SIZE_COUNT];
    char *attempt;
    size_t attempt_bytes;
    StmtList loops;
} Step;

#define SAY(...) snprintf(step->attempt, step->attempt_bytes, __VA_ARGS__)
#define FORMAT(...) arena_format(&step->unit->arena, __VA_ARGS__)
#define CHANCE(percent) chance(step->random, percent)
#define BELOW(limit) random_below(step->random, limit)

static const Stmt *pick_among(Step *step, StmtList loops)
{
    return loops.count ? loops.items[BELOW(loops.count)] : NULL;
}

static const Stmt *pick_loop(Step *step)
{
    return pick_among(step, step->loops);
}

static const Stmt *pick_inside(Step *step, const Stmt *loop)
{
    return pick_among(step, stmt_collect(step->unit, loop->body, STMT_LOOP));
}

static bool is_short(const Stmt *loop)
{
    return expr_is_constant(loop->first) && expr_is_constant(loop->end);
}

/* Mostly a plain loop of constant extent, or mostly one that is not. */
static const char *pick_by_length(Step *step, bool wants_short)
{
    const Stmt *loop = pick_loop(step);
    for (int i = 0; i < 6 && (is_short(loop) != wants_short || loop->plan.mode != LOOP_SERIAL); i++)
        loop = pick_loop(step);
    return (CHANCE(10) ? pick_loop(step) : loop)->symbol->name;
}

static const char *pick_array(Step *step)
{
    NameList arrays = schedule_arrays(step->schedule);
    return arrays.items[BELOW(arrays.count)];
}

static const char *pick_temporary(Step *step)
{
    const Stmt *declaration =
        pick_among(step, stmt_collect(step->unit, step->schedule->kernel->body, STMT_DECLARE));
    return declaration ? declaration->array->name : pick_array(step);
}

typedef struct {
    Unit *unit;
    ArrayList arrays;
} Accessed;

static bool note_load(const Expr *expr, void *context)
{
    Accessed *accessed = context;
    if (expr_is_load(expr))
        UNIT_PUSH(accessed->unit, accessed->arrays, expr->array);
    return false;
}

static const Array *pick_accessed(Step *step, const Stmt *stmt)
{
    Accessed accessed = {.unit = step->unit};
    stmt_find_expr(stmt, note_load, &accessed);
    const Stmt *store = pick_among(step, stmt_collect(step->unit, stmt, STMT_STORE));
    bool may_be_written =
        step->kind <= STEP_STAGE_LAYOUT ||
        (step->kind == STEP_STAGE_BUFFERS && step->schedule->target->family == FAMILY_FPGA);
    if (!accessed.arrays.count || (may_be_written && CHANCE(35)))
        return store ? store->array : NULL;
    return accessed.arrays.items[BELOW(accessed.arrays.count)];
}

static const char *quote(Step *step, NameList names)
{
    Text text = {.arena = &step->unit->arena};
    for (int i = 0; i < names.count; i++)
        text_append(&text, "%s\"%s\"", i ? ", " : "", names.items[i]);
    return text_string(&text);
}

static void shuffle(Step *step, NameList names)
{
    for (int i = names.count - 1; i > 0; i--) {
        int other = BELOW(i + 1);
        const char *name = names.items[i];
        names.items[i] = names.items[other];
        names.items[other] = name;
    }
}

/* Loops that each lie inside the one before. */
static NameList pick_chain(Step *step, const Stmt *loop, int most, int skip_percent)
{
    NameList names = {0};
    while (loop && names.count < most) {
        UNIT_PUSH(step->unit, names, loop->symbol->name);
        loop =
            CHANCE(skip_percent) ? pick_inside(step, loop) : stmt_find_kind(loop->body, STMT_LOOP);
    }
    return names;
}

static bool assume(Step *step)
{
    int index = BELOW(SIZE_COUNT);
    int64_t least = step->sizes[0][index], divisor = 8;
    for (int i = 0; i < SIZE_SETS; i++) {
        least = step->sizes[i][index] < least ? step->sizes[i][index] : least;
        while (step->sizes[i][index] % divisor)
            divisor /= 2;
    }
    Unit *unit = step->unit;
    const Symbol *symbol = step->schedule->kernel->arguments.items[index].symbol;
    const Expr *size = expr_symbol(unit, symbol);
    const Expr *rest = expr_binary(unit, EXPR_MODULO, size, expr_index(unit, divisor));
    SAY("s:assume(whet.all(whet.le(%d, %s), whet.eq(%s %% %d, 0)))", (int)least, symbol->name,
        symbol->name, (int)divisor);
    return schedule_assume(
        step->schedule,
        expr_binary(unit, EXPR_AND,
                    expr_binary(unit, EXPR_LESS_EQUAL, expr_index(unit, least), size),
                    expr_binary(unit, EXPR_EQUAL, rest, expr_index(unit, 0))));
}

static bool split(Step *step)
{
    static const int factors[] = {1, 2, 2, 3, 4, 4, 4, 5, 8, 8, 16};
    const char *loop = pick_by_length(step, CHANCE(20));
    int factor = PICK(step->random, factors), shift = CHANCE(10) ? BELOW(4) : 0;
    SplitLoops result;
    if (CHANCE(12)) {
        SAY("s:split(\"%s\", {parts = %d})", loop, factor);
        return schedule_split_parts(step->schedule, loop, factor, &result);
    }
    SAY("s:split(\"%s\", {size = %d, shift = %d})", loop, factor, shift);
    return schedule_split_shifted(step->schedule, loop, factor, shift, &result);
}

static bool reorder(Step *step)
{
    NameList loops = pick_chain(step, pick_loop(step), 2 + BELOW(4), 30);
    shuffle(step, loops);
    SAY("s:reorder(%s)", quote(step, loops));
    return loops.count > 1 && schedule_reorder(step->schedule, loops);
}

static bool peel(Step *step)
{
    const char *loop = pick_loop(step)->symbol->name, *before = NULL, *after = NULL;
    int first = BELOW(3), last = BELOW(3);
    if (first == 2 && last) {
        SAY("s:peel(\"%s\", {align = %d})", loop, first * last + 1);
        return schedule_peel_to_multiple(step->schedule, loop, first * last + 1, &before);
    }
    SAY("s:peel(\"%s\", {first = %d, last = %d})", loop, first, last);
    return schedule_peel(step->schedule, loop, first, last, &before, &after);
}

static bool collapse(Step *step)
{
    NameList loops = pick_chain(step, pick_loop(step), 2 + CHANCE(20), 0);
    const char *result = NULL;
    SAY("s:collapse(%s)", quote(step, loops));
    return loops.count > 1 && schedule_collapse(step->schedule, loops, &result);
}

static bool fuse(Step *step)
{
    int first = BELOW(step->loops.count);
    const Stmt *loop = step->loops.items[first];
    int next = first + 1 + stmt_collect(step->unit, loop->body, STMT_LOOP).count;
    if (next == step->loops.count)
        return false;
    const char *names[] = {loop->symbol->name, step->loops.items[next]->symbol->name};
    SAY("s:fuse(\"%s\", \"%s\")", names[0], names[1]);
    return schedule_fuse(step->schedule, (NameList){names, 2, 2});
}

static bool fission(Step *step)
{
    const Stmt *loop = pick_loop(step), *inner = pick_inside(step, loop);
    NameList first_nest = {0};
    if (loop && (!inner || CHANCE(20))) {
        const char *array = pick_array(step);
        SAY("s:fission(\"%s\", {store = \"%s\"})", loop->symbol->name, array);
        return schedule_fission_at_store(step->schedule, loop->symbol->name, array, &first_nest);
    }
    if (!inner)
        return false;
    bool after = CHANCE(50);
    SAY("s:fission(\"%s\", \"%s\", {after = %s})", loop->symbol->name, inner->symbol->name,
        after ? "true" : "false");
    return (after ? schedule_fission_after : schedule_fission)(step->schedule, loop->symbol->name,
                                                               inner->symbol->name, &first_nest);
}

static bool shift_loop(Step *step)
{
    const Stmt *outer = pick_loop(step), *inner = CHANCE(50) ? pick_inside(step, outer) : NULL;
    const char *loop = (inner ? inner : outer)->symbol->name,
               *per = inner ? outer->symbol->name : NULL;
    int count = 1 + BELOW(3);
    if (count == 3 && inner) {
        SAY("s:absorb(\"%s\")", loop);
        return schedule_absorb(step->schedule, loop);
    }
    SAY("s:shift(\"%s\", %d, %s)", loop, count, per ? FORMAT("\"%s\"", per) : "nil");
    return schedule_shift(step->schedule, loop, count, per);
}

static bool shrink(Step *step)
{
    const char *array = pick_temporary(step);
    SAY("s:shrink(\"%s\")", array);
    return schedule_shrink(step->schedule, array);
}

static bool compute_at(Step *step)
{
    const char *array = pick_temporary(step), *loop = pick_loop(step)->symbol->name;
    SAY("s:compute_at(\"%s\", \"%s\")", array, loop);
    return schedule_compute_at(step->schedule, array, loop);
}

static const char *pick_order(Step *step, const Array *array, StageOptions *options)
{
    Text text = {.arena = &step->unit->arena};
    int start = BELOW(array->rank), stride = CHANCE(50) ? 1 : array->rank - 1;
    for (int i = 0; i < array->rank; i++) {
        UNIT_PUSH(step->unit, options->order, 1 + (start + i * stride) % array->rank);
        text_append(&text, "%d, ", options->order.items[i]);
    }
    return FORMAT(", order = {%s}", text_string(&text));
}

static bool stage(Step *step)
{
    const Stmt *loop = step->kind <= STEP_STAGE_LAYOUT && CHANCE(8) ? NULL : pick_loop(step);
    const Stmt *lines = step->kind == STEP_STAGE_LINES ? loop : NULL;
    if (lines && !(loop = stmt_find_kind(lines->body, STMT_LOOP)))
        return false;
    const Stmt *body = loop ? loop->body : step->schedule->kernel->body;
    const Array *array = pick_accessed(step, body);
    if (!array)
        return false;
    bool is_gpu = step->schedule->target->family == FAMILY_GPU;
    StageOptions options = {.memory = is_gpu && CHANCE(60) ? MEMORY_LOCAL
                                      : CHANCE(60)         ? MEMORY_AUTOMATIC
                                                           : (Memory)BELOW(MEMORY_GLOBAL + 1),
                            .buffers = step->kind == STEP_STAGE_BUFFERS ? 2 : 1,
                            .slide = step->kind == STEP_STAGE_SLIDE || lines,
                            .lines = lines ? lines->symbol->name : NULL,
                            .without_halo = CHANCE(10)};
    options.pad = CHANCE(20) ? 1 + BELOW(3) : 0;
    const char *arrangement = "";
    if (step->kind == STEP_STAGE_LAYOUT) {
        options.layout = pick_chain(step, stmt_find_kind(body, STMT_LOOP), 6, 0);
        shuffle(step, options.layout);
        options.layout.count -= options.layout.count > 1 && CHANCE(30);
        arrangement = FORMAT(", layout = {%s}", quote(step, options.layout));
    } else if (array->rank > 1 && !lines && CHANCE(40)) {
        arrangement = pick_order(step, array, &options);
    }
    const Stmt *along =
        CHANCE(20) ? pick_among(step, stmt_collect(step->unit, body, STMT_LOOP)) : NULL;
    if (along) {
        bool moves = CHANCE(50);
        *(moves ? &options.along : &options.still) = along->symbol->name;
        arrangement =
            FORMAT("%s, %s = \"%s\"", arrangement, moves ? "along" : "still", along->symbol->name);
    }
    const char *slide = lines ? FORMAT("\"%s\"", options.lines) : options.slide ? "true" : "false";
    SAY("s:stage(\"%s\", %s, {memory = \"%s\", pad = %d, buffers = %d, slide = %s, halo = %s%s})",
        array->name, loop ? FORMAT("\"%s\"", loop->symbol->name) : "nil",
        memory_name(options.memory), (int)options.pad, options.buffers, slide,
        options.without_halo ? "false" : "true", arrangement);
    Staged staged = {0};
    return (step->kind != STEP_STAGE_LAYOUT || options.layout.count) &&
           schedule_stage(step->schedule, array->name, loop ? loop->symbol->name : NULL, &options,
                          &staged);
}

static bool place(Step *step)
{
    const char *array = pick_temporary(step);
    Memory memory = BELOW(MEMORY_GLOBAL + 1);
    SAY("s:place(\"%s\", \"%s\")", array, memory_name(memory));
    return schedule_place(step->schedule, array, memory);
}

static bool prefetch(Step *step)
{
    const Stmt *loop = pick_loop(step);
    const Array *array = pick_accessed(step, loop->body);
    int distance = 1 + BELOW(8);
    if (!array)
        return false;
    const Stmt *inner = CHANCE(50) ? pick_inside(step, loop) : NULL;
    const char *along = inner ? inner->symbol->name : NULL;
    SAY("s:prefetch(\"%s\", \"%s\", %d, %s)", array->name, loop->symbol->name, distance,
        along ? FORMAT("\"%s\"", along) : "nil");
    return schedule_prefetch(step->schedule, array->name, loop->symbol->name, distance, along);
}

static bool stream(Step *step)
{
    const char *array = pick_array(step);
    SAY("s:stream(\"%s\")", array);
    return schedule_stream(step->schedule, array);
}

static bool unroll(Step *step)
{
    int factor = CHANCE(65) ? 0 : 1 + BELOW(4);
    const char *loop = pick_by_length(step, !factor);
    SAY("s:unroll(\"%s\", %d)", loop, factor);
    return schedule_unroll(step->schedule, loop, factor);
}

static const char *pick_reduce(Step *step, ReduceChoices *reduce)
{
    if (CHANCE(35))
        return "";
    ReduceChoice *choice = UNIT_NEW(step->unit, ReduceChoice, 1);
    choice->method = CHANCE(40) ? REDUCE_PRIVATE : REDUCE_PRIVATE + BELOW(REDUCE_COUNT - 1);
    *reduce = (ReduceChoices){choice, 1};
    ArrayList written = shared_arrays_written(step->unit, step->schedule->kernel->body);
    if (!written.count || CHANCE(70))
        return FORMAT("reduce = \"%s\", ", reduce_method_name(choice->method));
    choice->array = written.items[BELOW(written.count)]->name;
    return FORMAT("reduce = {%s = \"%s\"}, ", choice->array, reduce_method_name(choice->method));
}

static bool vectorize(Step *step)
{
    ReduceChoices reduce = {0};
    const char *loop = pick_by_length(step, CHANCE(80)), *method = pick_reduce(step, &reduce);
    SAY("s:vectorize(\"%s\", {%s})", loop, method);
    return schedule_vectorize(step->schedule, loop, reduce);
}

static bool parallel(Step *step)
{
    ReduceChoices reduce = {0};
    const char *loop = pick_by_length(step, false), *method = pick_reduce(step, &reduce);
    bool dynamic = CHANCE(25);
    SAY("s:parallel(\"%s\", {%sdynamic = %s})", loop, method, dynamic ? "true" : "false");
    return schedule_parallel(step->schedule, loop, reduce, dynamic);
}

static bool bind_to_axis(Step *step)
{
    ReduceChoices reduce = {0};
    bool is_item = CHANCE(55);
    Axis axis = (is_item ? AXIS_ITEM_X : AXIS_GROUP_X) + (CHANCE(60) ? 0 : 1 + CHANCE(25));
    const char *loop = pick_by_length(step, is_item), *method = pick_reduce(step, &reduce);
    SAY("s:bind(\"%s\", \"%s\", {%s})", loop, axis_name(axis), method);
    return schedule_bind(step->schedule, loop, axis, reduce);
}

static bool pipeline(Step *step)
{
    const Stmt *loop = pick_loop(step);
    while (stmt_find_kind(loop->body, STMT_LOOP) && CHANCE(70))
        loop = pick_inside(step, loop);
    ReduceChoice *choice = UNIT_NEW(step->unit, ReduceChoice, 1);
    choice->method = CHANCE(75) ? REDUCE_PRIVATE : REDUCE_SERIAL;
    int interval = CHANCE(8) ? PIPELINE_OFF : CHANCE(75) ? 1 : 2 + BELOW(6);
    SAY("s:pipeline(\"%s\", %s, {reduce = \"%s\"})", loop->symbol->name,
        interval < 0 ? "false" : FORMAT("%d", interval), reduce_method_name(choice->method));
    return schedule_pipeline(step->schedule, loop->symbol->name, interval,
                             (ReduceChoices){choice, 1});
}

static bool dataflow(Step *step)
{
    const char *loop = (CHANCE(50) ? step->loops.items[0] : pick_loop(step))->symbol->name;
    SAY("s:dataflow(\"%s\")", loop);
    return schedule_dataflow(step->schedule, loop);
}

static bool split_for_units(Step *step)
{
    const char *loop = step->loops.items[0]->symbol->name;
    int parts = 1 + BELOW(4);
    SplitLoops result;
    SAY("s:split(\"%s\", {parts = %d})", loop, parts);
    return step->loops.items[0] == step->schedule->kernel->body &&
           schedule_split_parts(step->schedule, loop, parts, &result);
}

static bool replicate(Step *step)
{
    const char *loop = step->loops.items[0]->symbol->name;
    SAY("s:replicate(\"%s\")", loop);
    return schedule_replicate(step->schedule, loop, (NumberList){0});
}

static bool partition(Step *step)
{
    PartitionRequest request = {.array = pick_temporary(step)};
    request.partition.kind = PARTITION_CYCLIC + BELOW(3);
    request.partition.factor = 1 + BELOW(4);
    SAY("s:partition(\"%s\", {kind = \"%s\", factor = %d})", request.array,
        partition_kind_name(request.partition.kind), (int)request.partition.factor);
    return schedule_partition(step->schedule, request);
}

/* Mostly of an array that has been staged, as only its copies can move whole words. */
static bool port(Step *step)
{
    static const char *const kinds[] = {"axi", "ram", "fifo"};
    const Stmt *loop = pick_loop(step);
    for (int i = 0; i < 6 && !loop->plan.is_copy; i++)
        loop = pick_loop(step);
    const Array *array = pick_accessed(step, loop);
    const Stmt *store = stmt_find_kind(loop, STMT_STORE);
    if (store && (!array || array->is_buffer))
        array = store->array;
    if (!array)
        return false;
    PortRequest request = {.array = array->name, .kind = CHANCE(90) ? PORT_AXI : 1 + BELOW(2)};
    NumberList banks = {0};
    Text options = {.arena = &step->unit->arena};
    if (request.kind == PORT_AXI) {
        request.bits = 64 << BELOW(4);
        text_append(&options, "width = %d, bank = {", request.bits);
        for (int i = CHANCE(80) ? 1 : 2 + BELOW(2); i > 0; i--) {
            UNIT_PUSH(step->unit, banks, i % 2);
            text_append(&options, "%d%s", i % 2 + 1, i > 1 ? ", " : "}");
        }
        UNIT_PUSH(step->unit, request.banks, banks);
    }
    SAY("s:port(\"%s\", \"%s\", {%s})", array->name, kinds[request.kind], text_string(&options));
    return schedule_port(step->schedule, request);
}

static const struct {
    const char *name;
    bool (*attempt)(Step *);
} steps[STEP_COUNT] = {
    {"assume", assume},         {"split", split},
    {"reorder", reorder},       {"peel", peel},
    {"collapse", collapse},     {"fuse", fuse},
    {"fission", fission},       {"shift", shift_loop},
    {"shrink", shrink},         {"compute_at", compute_at},
    {"stage", stage},           {"layout", stage},
    {"slide", stage},           {"buffers", stage},
    {"place", place},           {"prefetch", prefetch},
    {"stream", stream},         {"unroll", unroll},
    {"vectorize", vectorize},   {"parallel", parallel},
    {"bind", bind_to_axis},     {"lines", stage},
    {"pipeline", pipeline},     {"dataflow", dataflow},
    {"units", split_for_units}, {"replicate", replicate},
    {"partition", partition},   {"port", port},
};

const char *step_name(StepKind kind)
{
    return steps[kind].name;
}

int steps_plan(Random *random, Family family, StepKind kinds[MOST_STEPS])
{
    /* The chance of each step, in percent, on a CPU, a GPU and an FPGA. */
    static const struct {
        StepKind kind;
        int percent[FAMILY_COUNT];
    } plan[] = {
        {STEP_ASSUME, {10, 10, 10}},     {STEP_SHIFT, {15, 10, 15}},
        {STEP_FUSE, {35, 25, 35}},       {STEP_SHRINK, {50, 30, 50}},
        {STEP_FISSION, {20, 15, 20}},    {STEP_COLLAPSE, {8, 8, 8}},
        {STEP_SPLIT, {85, 100, 85}},     {STEP_SPLIT, {55, 75, 55}},
        {STEP_SPLIT, {25, 35, 25}},      {STEP_REORDER, {60, 60, 60}},
        {STEP_REORDER, {25, 25, 25}},    {STEP_PEEL, {10, 6, 10}},
        {STEP_COLLAPSE, {8, 8, 8}},      {STEP_UNITS, {0, 0, 60}},
        {STEP_COMPUTE_AT, {60, 60, 60}}, {STEP_STAGE_LINES, {0, 0, 50}},
        {STEP_BIND, {0, 90, 0}},         {STEP_BIND, {0, 60, 0}},
        {STEP_STAGE, {45, 50, 85}},      {STEP_STAGE_LAYOUT, {18, 12, 18}},
        {STEP_STAGE_SLIDE, {15, 8, 30}}, {STEP_STAGE_BUFFERS, {8, 25, 35}},
        {STEP_STAGE, {15, 15, 85}},      {STEP_PLACE, {15, 15, 15}},
        {STEP_PREFETCH, {10, 4, 3}},     {STEP_STREAM, {15, 4, 3}},
        {STEP_BIND, {0, 90, 0}},         {STEP_BIND, {0, 60, 0}},
        {STEP_VECTORIZE, {70, 25, 10}},  {STEP_UNROLL, {45, 30, 45}},
        {STEP_PARALLEL, {40, 0, 0}},     {STEP_VECTORIZE, {20, 0, 10}},
        {STEP_UNROLL, {15, 10, 15}},     {STEP_PIPELINE, {0, 0, 85}},
        {STEP_PIPELINE, {0, 0, 40}},     {STEP_DATAFLOW, {0, 0, 60}},
        {STEP_REPLICATE, {0, 0, 80}},    {STEP_PARTITION, {0, 0, 15}},
        {STEP_PORT, {0, 0, 90}},         {STEP_PORT, {0, 0, 80}},
        {STEP_PORT, {0, 0, 60}},
    };
    int count = 0;
    for (int i = 0; i < COUNT_OF(plan); i++)
        if (chance(random, plan[i].percent[family]))
            kinds[count++] = plan[i].kind;
    for (int swaps = count && chance(random, 35) ? 1 + random_below(random, 4) : 0; swaps;
         swaps--) {
        int first = random_below(random, count), second = random_below(random, count);
        StepKind kind = kinds[first];
        kinds[first] = kinds[second];
        kinds[second] = kind;
    }
    return count;
}

bool steps_try(Schedule *schedule, Random *random, StepKind kind, SizeSets sizes, char *attempt,
               size_t attempt_bytes)
{
    Step step = {.schedule = schedule,
                 .unit = schedule->unit,
                 .random = random,
                 .kind = kind,
                 .sizes = (const int64_t(*)[SIZE_COUNT])sizes,
                 .attempt = attempt,
                 .attempt_bytes = attempt_bytes,
                 .loops = stmt_collect(schedule->unit, schedule->kernel->body, STMT_LOOP)};
    bool accepted = step.loops.count && steps[kind].attempt(&step);
    schedule->unit->diagnostic = (Diagnostic){0};
    return accepted;
}
