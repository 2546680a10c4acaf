/* What the printer of an FPGA design keeps, beside a Printer. */
#ifndef WHET_CORE_PRINT_HARDWARE_H
#define WHET_CORE_PRINT_HARDWARE_H

#include "core/analysis/facts.h"
#include "core/lower/fpga/design.h"
#include "core/print/printer.h"

/* A symbol or an array that a function made from the code here could take as a parameter. */
typedef struct {
    const Symbol *symbol;
    const Array *array;
} Visible;

struct Hardware {
    const char *entry;
    const Design *design;
    bool is_hls;
    NameList parameters; /* their names, in the design's order */
    LIST(Visible) visible;
    Text functions; /* those that are finished */
    NameList labels, function_names;
    const Facts *facts; /* of the loops around the place */
    bool is_flattened;  /* the loop around the place, into the next */
    int loops_around;   /* in this function */
    const Stmt *alone;  /* the statement that is this function's whole body */
};

/* design.c */
const char *hardware_port_name(Printer *printer, const Port *port, int stripe);
const char *hardware_declarator(Printer *printer, const Array *array, const char *name);

/* Prints `body` as a function of its own, and returns the call. */
const char *hardware_outline(Printer *printer, const char *name, const Stmt *body);

/* directives.c. These print nothing where the language has no such directive. */
void directives_for_interface(Printer *printer);
void directives_for_array(Printer *printer, const Array *array, const char *name);
void directives_before_loop(Printer *printer, const Stmt *loop);
void directives_in_loop(Printer *printer, const Stmt *loop);

#endif
