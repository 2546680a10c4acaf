/* Calls the export of scale.lua, as C or as C++. */
#include "scale.h"

#include <stdio.h>

static int check(int64_t n)
{
    static double x[1003], y[1003];
    for (int i = 0; i < 1003; i++) {
        x[i] = i;
        y[i] = 1;
    }
    if (scale(n, x + 1, y + 1) != 0)
        return 1;
    for (int i = 0; i < 1003; i++)
        if (y[i] != (i >= 1 && i <= n ? 2.5 * i + 1 : 1))
            return 1;
    return 0;
}

int main(void)
{
    static const int64_t sizes[] = {1, 33, 200, 999, 1000};
    for (int i = 0; i < 5; i++)
        if (check(sizes[i]) != 0)
            return printf("wrong at n = %d\n", (int)sizes[i]);
    return scale(-1, NULL, NULL) != 1;
}
