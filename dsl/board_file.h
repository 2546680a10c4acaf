/* Boards written in Lua: the shipped ones in dsl/lua/whet/boards/, and users' own. */
#ifndef WHET_DSL_BOARD_FILE_H
#define WHET_DSL_BOARD_FILE_H

#include "core/schedule/schedule.h"

/* `board` is a path if it holds a slash or ends in ".lua". Otherwise it names a file in a folder of
 * $WHET_BOARDS, or else a shipped board. Fills in the whole target: its family, language and board.
 * An unknown name fails with a list of the known ones. */
bool board_file_load(const char *board, Target *target, Diagnostic *diagnostic);

/* The shipped boards and those of $WHET_BOARDS, sorted by name. */
NameList board_file_names(Arena *arena);

/* Sets the clock that designs aim at, or says what range the board has. */
bool board_set_clock(Board *board, double megahertz, Diagnostic *diagnostic);

#endif
