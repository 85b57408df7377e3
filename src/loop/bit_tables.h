/* Replaces eight steps of a shift register, as in a bitwise CRC, by a look into a table. */
#pragma once

#include "analysis/evolution.h"

/* For a simple loop of one block that leaves only at its end. The loop stays, for `loop-deletion`. */
bool tabulate_bit_loop(Evolutions *all, const Loop *loop);
