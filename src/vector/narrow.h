/* Arithmetic on small integers. */
#pragma once

#include "vector/strategy.h"

/* Computes what is stored in the narrowest types that give the same result. */
void narrow_stored_values(Model *model);
/* Turns a sum of small terms into one of the kinds of GroupedSum, if it is one. */
void match_grouped_sum(Formulas *all, const Target *target, Group *group);
