/* Follows the contents of a loop's cells while its body is translated, in order. */
#pragma once

#include "vector/model.h"

enum { MAX_CELLS = 8 };

typedef struct CellTracker {
  Model *model;
  /* By cell, as the iteration has left it so far. `contents` is null until the first access. */
  Formula contents[MAX_CELLS], written[MAX_CELLS];
  bool is_accessed[MAX_CELLS]; /* Whenever an iteration starts. */
  bool lacks_states;
} CellTracker;

CellTracker find_cells(Model *model);
/* What the load reads, or null if it is not of a cell. */
Formula read_cell(CellTracker *tracker, Value load, Formula mask);
/* False if the store is not to a cell. */
bool write_cell(CellTracker *tracker, Value store, Formula value, Formula mask);
/* Completes the cells' states, once the other states have their updates. */
bool close_cells(CellTracker *tracker);
