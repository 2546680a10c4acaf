/* An array stays in the card's memory for as long as the same design gets it as the same argument.
 * What the design writes comes back only when the host, another argument or another design needs
 * it. */
#include "backends/fpga/context.h"

#include <pthread.h>

/* A process has one card, however many contexts stand for its units. The lock covers what is
 * programmed and the tenants of each context that is not running. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    Context *contexts;
} card = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static bool is_port(const Pin *pin)
{
    return pin->kind == PARAMETER_BUFFER && pin->argument >= 0 && pin->stripe == 0;
}

static bool move_port(Context *context, int first, Direction direction)
{
    const Wiring *wiring = &context->programmed->host.wiring;
    for (int unit = 0; unit < wiring->unit_count; unit++)
        for (int i = 0; i < wiring_portion(wiring, unit, first)->stripes; i++)
            if (!fpga_move_pin(context, unit, first + i, direction,
                               context->programmed->tenants[first].array))
                return false;
    return true;
}

static void fetch(Context *context, int pin)
{
    Tenant *tenant = &context->programmed->tenants[pin];
    context->has_lost |= tenant->is_ahead && !move_port(context, pin, FROM_DEVICE);
    tenant->is_ahead = false;
}

/* `spared` is a pin to leave alone, or -1. */
static void settle(Context *context, const char *start, size_t bytes, HostUse use, int spared)
{
    for (int i = 0; context->programmed && i < context->programmed->host.wiring.pin_count; i++) {
        Tenant *tenant = &context->programmed->tenants[i];
        if (i == spared || !tenant->array ||
            (uintptr_t)start >= (uintptr_t)tenant->array + tenant->bytes ||
            (uintptr_t)tenant->array >= (uintptr_t)start + bytes)
            continue;
        if (use != HOST_FREES)
            fetch(context, i);
        if (use != HOST_READS)
            *tenant = (Tenant){0};
    }
}

static bool check_losses(const Context *context)
{
    return !context->has_lost ||
           diagnose(context->diagnostic, NO_POSITION, "results on the card could not be fetched");
}

bool serve_settle(Context *context, const void *start, size_t bytes, HostUse use)
{
    if (!context->serves)
        return true;
    pthread_mutex_lock(&card.lock);
    settle(context, start, bytes, use, -1);
    bool settled = check_losses(context);
    pthread_mutex_unlock(&card.lock);
    return settled;
}

static void evict(Context *context)
{
    settle(context, NULL, UINTPTR_MAX, HOST_WRITES, -1);
    fpga_vacate(context);
}

static bool holds_other(const Context *context, const Module *module)
{
    return context->programmed &&
           !key_equal(&context->programmed->host.code->key, &module->host.code->key);
}

static bool claim(Context *context, Module *module)
{
    pthread_mutex_lock(&card.lock);
    for (Context *other = card.contexts; other;) {
        bool is_in_the_way = other->is_running && holds_other(other, module);
        if (is_in_the_way)
            pthread_cond_wait(&card.idle, &card.lock);
        other = is_in_the_way ? card.contexts : other->next;
    }
    for (Context *other = card.contexts; other; other = other->next)
        if (other == context ? other->programmed != module : holds_other(other, module))
            evict(other);
    context->is_running = check_losses(context) && fpga_program(context, module);
    pthread_mutex_unlock(&card.lock);
    return context->is_running;
}

static size_t array_bytes(const Portion *portion)
{
    return (size_t)(portion->shape[0] * portion->strides[0] * portion->element_bytes);
}

/* Outputs go in too, so that what a design leaves unwritten stays as it was. */
static bool lodge(Context *context, int index, char *array)
{
    const Wiring *wiring = &context->programmed->host.wiring;
    Tenant *tenant = &context->programmed->tenants[index];
    size_t bytes = array_bytes(wiring_portion(wiring, 0, index));
    settle(context, array, bytes, HOST_READS, index);
    if (tenant->array == array && !tenant->is_stale)
        return true;
    fetch(context, index);
    *tenant = (Tenant){array, bytes};
    bool moved = move_port(context, index, TO_DEVICE);
    tenant->array = moved ? array : NULL;
    return moved;
}

static bool shares_elements(const Wiring *wiring, int pin)
{
    for (int unit = 0; wiring->unit_count > 1 && unit < wiring->unit_count; unit++) {
        const Portion *portion = wiring_portion(wiring, unit, pin);
        for (int i = 0; i < portion->rank; i++) {
            int64_t first = portion->first[i], end = first + portion->extent[i];
            if ((first > 0 ? first : 0) < portion->kept_first[i] ||
                (end < portion->shape[i] ? end : portion->shape[i]) > portion->kept_end[i])
                return true;
        }
    }
    return false;
}

static bool run(Context *context, Module *module, const Value *arguments)
{
    const Wiring *wiring = &module->host.wiring;
    for (int i = 0; i < wiring->pin_count; i++)
        if (is_port(&wiring->pins[i]) &&
            !lodge(context, i, arguments[wiring->pins[i].argument].buffer))
            return false;
    if (!check_losses(context) || !context->kind->run(&module->host, arguments))
        return false;
    for (int i = 0; i < wiring->pin_count; i++) {
        Tenant *tenant = &module->tenants[i];
        if (!is_port(&wiring->pins[i]) || !wiring->pins[i].is_written)
            continue;
        settle(context, tenant->array, tenant->bytes, HOST_WRITES, i);
        tenant->is_ahead = true;
        tenant->is_stale = shares_elements(wiring, i);
    }
    return true;
}

int serve_launch(Context *context, Module *module, const Value *arguments)
{
    bool ran = claim(context, module) && run(context, module, arguments);
    pthread_mutex_lock(&card.lock);
    context->is_running = false;
    pthread_cond_broadcast(&card.idle);
    pthread_mutex_unlock(&card.lock);
    return ran ? RETURN_OK : LAUNCH_FAILED;
}

void serve_unload(Context *context, Module *module)
{
    pthread_mutex_lock(&card.lock);
    if (context->programmed == module)
        evict(context);
    pthread_mutex_unlock(&card.lock);
}

void serve_open(Context *context)
{
    pthread_mutex_lock(&card.lock);
    context->serves = true;
    context->next = card.contexts;
    card.contexts = context;
    pthread_mutex_unlock(&card.lock);
}

void serve_close(Context *context)
{
    pthread_mutex_lock(&card.lock);
    Context **link = &card.contexts;
    while (*link != context)
        link = &(*link)->next;
    *link = context->next;
    pthread_mutex_unlock(&card.lock);
}
