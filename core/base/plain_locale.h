/* libwhet lives in programs whose locale may write 2,5, or sort and capitalise otherwise. */
#ifndef WHET_CORE_PLAIN_LOCALE_H
#define WHET_CORE_PLAIN_LOCALE_H

#include <locale.h>

static inline void plain_locale_leave(const locale_t *outer)
{
    freelocale(uselocale(*outer));
}

/* Gives this thread the C locale until the block ends. It opens each way from the library into code
 * that runs Lua, prints source or reads numbers. The C locale is static, so this cannot fail. */
#define USE_PLAIN_LOCALE()                                                                         \
    const locale_t outer_locale __attribute__((cleanup(plain_locale_leave), unused)) =             \
        uselocale(newlocale(LC_ALL_MASK, "C", NULL))

#endif
