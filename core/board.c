#include "core/board.h"

const char *const vendor_names[] = {"amd", "altera", 0};
const char *const resource_names[] = {"dsp", "bram18k", "uram", "lut", "ff", 0};
const char *const bank_kind_names[] = {"hbm", "ddr", 0};

void resources_add(Resources *sum, Resources more, int64_t times)
{
    for (int i = 0; i < RESOURCE_COUNT; i++)
        sum->of[i] += more.of[i] * times;
}

Resources board_budget(const Board *board, int die)
{
    Resources budget;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        budget.of[i] = (int64_t)((double)board->dies[die].of[i] * board->ceiling[i]);
    return budget;
}
