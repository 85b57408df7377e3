/* Loops whose first iterations differ from the rest: `if (best < 0 || x[i] > x[best]) best = i;` */
#pragma once

#include "vector/model.h"

/* Gives a simpler model that holds once scalar code has run far enough: see `Model.awaited`. False if there
 * is none. */
bool model_warmed_up(const Model *model, Model *warm);
