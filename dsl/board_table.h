/* The table that a board file returns. docs/fpga-model.md lists its fields. */
#ifndef WHET_DSL_BOARD_TABLE_H
#define WHET_DSL_BOARD_TABLE_H

#include "dsl/state/session.h"

/* Reads the value on top of the stack into a zeroed board, all but its name. Raises a mistake at
 * the line of `file` that holds the field at fault. */
void board_table_read(lua_State *lua, const SourceFile *file, Board *board);

#endif
