/* Has libwhet tune and call scale.lua, under the locale that the environment names. */
#include <whet.h>

#include <locale.h>
#include <stdio.h>

int main(void)
{
    setlocale(LC_ALL, "");
    const int64_t n = 100;
    double x[100], y[100];
    for (int i = 0; i < n; i++) {
        x[i] = i;
        y[i] = 1;
    }
    whet_runtime *whet = whet_open("cpu");
    whet_set(whet, "budget", "2");
    WHET_CALL(whet_load(whet, "scale.lua"), WHET_ANY, whet_wrap(whet, WHET_F64, 1, &n, x),
              whet_wrap(whet, WHET_F64, 1, &n, y));
    if (whet_close(whet)) {
        fprintf(stderr, "%s\n", whet_error());
        return 1;
    }
    printf("whet %s: %g\n", whet_version(), y[99]);
    return 0;
}
