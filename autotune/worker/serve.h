/* The worker's own end. */
#ifndef WHET_AUTOTUNE_SERVE_H
#define WHET_AUTOTUNE_SERVE_H

/* Answers requests on WORKER_SOCKET until it closes. The process must then end. */
void worker_serve(void);

#endif
