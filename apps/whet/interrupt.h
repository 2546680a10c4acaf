/* Ctrl-C and its kin. Work that waits sees the request and winds up; anything else is ended. */
#ifndef WHET_APPS_INTERRUPT_H
#define WHET_APPS_INTERRUPT_H

/* Also makes a closed pipe and an oversized file into errors of the write. */
void interrupt_install(void);

/* The signal that asked whet to stop, or 0. */
int interrupt_signal(void);

/* Says that the work has wound up, so that what remains to be printed is not cut short. */
void interrupt_heeded(void);

/* From here on a signal, even an earlier one, soon ends the process, and without a word. */
void interrupt_end_quietly(void);

#endif
