/* The search itself fills a batch with random points, so this strategy has nothing to add. */
#include "autotune/search/strategy.h"

const Strategy strategy_random = {.name = "random", .summary = "uniform draws, none repeated"};
