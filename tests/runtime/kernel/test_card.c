/* Arrays stay on a simulated FPGA between calls, and its units share it. */
#include "backends/fpga/context.h"
#include "backends/fpga/xrt_api.h"
#include "runtime/kernel/queue.h"
#include "tests/runtime/kernel/trial.h"

#include <pthread.h>
#include <stdlib.h>

enum { N = 64, BYTES = 4 * N };

typedef struct {
    Engine *engine;
    LoadedKernel *kernel;
    Buffer x, y;
    Diagnostic diagnostic;
} Station;

static LoadedKernel *load_adder(int factor)
{
    Arena arena = {0};
    LoadedKernel *kernel = trial_load(
        "adder",
        arena_format(&arena,
                     "local x, y = k:input('x', whet.i32, {64}), k:inout('y', whet.i32, {64}) "
                     "k:algorithm(function() for i in loop('i', 0, 64) do "
                     "y[i] = y[i] + %d * x[i] end end) "
                     "k:schedule('fpga', {apply = function(s) "
                     "s:replicate((s:split('i', {parts = 2}))) end})",
                     factor));
    arena_release(&arena);
    return kernel;
}

static void copy_one(Station *unit, Buffer buffer, int index, int32_t *value, bool to_host)
{
    const int64_t one = 1;
    CopyEnd host = {value, true, 0, &one}, device = {buffer, false, index, &one};
    assert_works(engine_copy(unit->engine, to_host ? host : device, to_host ? device : host, 1,
                             &one, 4, &diagnostic));
}

static int32_t last_of(Station *unit, Buffer buffer)
{
    int32_t value = 0;
    copy_one(unit, buffer, N - 1, &value, true);
    return value;
}

/* x ends with 1, and all else is 0. */
static Station open_unit(const char *target, LoadedKernel *kernel)
{
    Station unit = {trial_engine(target, 0), kernel};
    for (int i = 0; i < 2; i++) {
        Buffer *buffer = i ? &unit.y : &unit.x;
        assert_works(*buffer = engine_allocate(unit.engine, BYTES, &diagnostic));
        assert_works(engine_fill(unit.engine, *buffer, 0, 0, BYTES, &diagnostic));
    }
    copy_one(&unit, unit.x, N - 1, &(int32_t){1}, false);
    return unit;
}

static void close_unit(Station *unit)
{
    assert_string_equal(unit->diagnostic.text, "");
    engine_release(unit->engine, unit->x);
    engine_release(unit->engine, unit->y);
    engine_close(unit->engine);
}

static void add(Station *unit, LoadedKernel *kernel, Buffer x, Buffer y)
{
    const int64_t extent = N;
    const SizedKernel *sized =
        kernel_bind(kernel, NULL, (const int64_t *[]){&extent, &extent}, &unit->diagnostic);
    const Operand operands[] = {{{.buffer = x}, .strides = {1}}, {{.buffer = y}, .strides = {1}}};
    PreparedKernel *prepared =
        kernel_prepare(kernel_part(sized, sized->range), unit->engine, operands,
                       &(KernelPolicy){.skip_validation = true}, &unit->diagnostic);
    if (prepared)
        kernel_launch(prepared, operands, &unit->diagnostic);
}

/* Stands between a context and its card. */
static struct {
    const HostKind *card;
    HostKind kind;
    size_t bytes;
} meter;

static bool move_and_count(Host *host, int unit, int pin, Direction direction)
{
    meter.bytes += host_buffer_bytes(host, unit, pin);
    return meter.card->move(host, unit, pin, direction);
}

static void start_meter(Context *context)
{
    meter.card = context->kind;
    meter.kind = *context->kind;
    meter.kind.move = move_and_count;
    meter.bytes = 0;
    context->kind = &meter.kind;
}

static void arrays_move_only_when_they_must(void **state)
{
    (void)state;
    LoadedKernel *once = load_adder(1), *tenfold = load_adder(10);
    Station unit = open_unit("fpga:u280", once);
    start_meter(unit.engine->context);
    for (int i = 0; i < 5; i++)
        add(&unit, once, unit.x, unit.y);
    assert_int_equal(meter.bytes, 2 * BYTES);
    assert_int_equal(last_of(&unit, unit.y), 5);
    assert_int_equal(last_of(&unit, unit.y), 5);
    assert_int_equal(meter.bytes, 3 * BYTES);

    copy_one(&unit, unit.x, N - 1, &(int32_t){2}, false);
    add(&unit, once, unit.x, unit.y);
    assert_int_equal(meter.bytes, 4 * BYTES);
    add(&unit, once, unit.y, unit.x);
    add(&unit, tenfold, unit.x, unit.y);
    kernel_release(tenfold);
    assert_int_equal(last_of(&unit, unit.x), 9);
    assert_int_equal(last_of(&unit, unit.y), 97);
    close_unit(&unit);
    kernel_release(once);
}

static void *add_often(void *context)
{
    Station *unit = context;
    for (int i = 0; i < 20; i++)
        add(unit, unit->kernel, unit->x, unit->y);
    return NULL;
}

static void units_run_at_once_or_take_turns_with_the_card(void **state)
{
    (void)state;
    LoadedKernel *once = load_adder(1), *tenfold = load_adder(10);
    Station units[] = {open_unit("fpga:u280/0", once), open_unit("fpga:u280/1", once),
                       open_unit("fpga:u280/1", tenfold)};
    pthread_t threads[COUNT_OF(units)];
    for (int i = 0; i < COUNT_OF(units); i++)
        pthread_create(&threads[i], NULL, add_often, &units[i]);
    for (int i = 0; i < COUNT_OF(units); i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < COUNT_OF(units); i++) {
        assert_int_equal(last_of(&units[i], units[i].y), i < 2 ? 20 : 200);
        close_unit(&units[i]);
    }
    kernel_release(once);
    kernel_release(tenfold);
}

static void the_same_goes_through_xrt(void **state)
{
    Arena arena = {0};
    bool has_xrt = xrt_find(&arena, FPGA_SOFTWARE_EMULATION, &(Diagnostic){0});
    arena_release(&arena);
    if (!has_xrt)
        skip();
    setenv("XCL_EMULATION_MODE", "sw_emu", 1);
    arrays_move_only_when_they_must(state);
    units_run_at_once_or_take_turns_with_the_card(state);
}

int main(void)
{
    unsetenv("WHET_CARD");
    unsetenv("XCL_EMULATION_MODE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_move_only_when_they_must),
        cmocka_unit_test(units_run_at_once_or_take_turns_with_the_card),
        cmocka_unit_test(the_same_goes_through_xrt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
