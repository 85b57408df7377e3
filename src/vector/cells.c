/* Turns accesses to fixed places into states. Whether anything else may touch those places is for
 * dependence.c to find out. */
#include "vector/cells.h"

#include "analysis/alias.h"

static uint32_t cell_of(const Model *model, Value access) {
  const Function *fn = model->fn;
  uint32_t index = 0;
  while (index < model->cells.count &&
         (model->cells.items[index].pointer != access_pointer(fn, access) ||
          access_type(fn, model->cells.items[index].store) != access_type(fn, access)))
    index++;
  return index;
}

CellTracker find_cells(Model *model) {
  const Function *fn = model->fn;
  FOR_EACH_LOOP_BLOCK (block, model->loop)
    FOR_EACH_INSTRUCTION (store, fn, block)
      if (opcode_of(fn, store) == OP_STORE && is_loop_invariant(fn, model->loop, access_pointer(fn, store)) &&
          cell_of(model, store) == model->cells.count && model->cells.count < MAX_CELLS)
        array_push(model->arena, &model->cells,
                   (Cell){.store = store,
                          .pointer = access_pointer(fn, store),
                          .align_log2 = operation_of(fn, store)->align_log2});
  return (CellTracker){.model = model};
}

static Formula add_state(CellTracker *tracker, Type type) {
  Function *fn = tracker->model->fn;
  Formula self = model_add_state(tracker->model, type, (State){.start = value_poison(fn, type)});
  tracker->lacks_states |= !self;
  return self ? self : formula_invariant(tracker->model->formulas, value_poison(fn, type));
}

/* What the cell holds at this point of the iteration. */
static Formula current_contents(CellTracker *tracker, uint32_t index) {
  Cell *cell = &tracker->model->cells.items[index];
  if (!tracker->contents[index])
    tracker->contents[index] = cell->contents =
        add_state(tracker, access_type(tracker->model->fn, cell->store));
  return tracker->contents[index];
}

/* One store stands for all, so it may claim only what each of them does. */
static void note_access(CellTracker *tracker, uint32_t index, Value access, Formula mask) {
  const Model *model = tracker->model;
  Cell *cell = &model->cells.items[index];
  tracker->is_accessed[index] |= mask == model->formulas->always && !model->formulas->is_after_exit;
  cell->align_log2 = MIN(cell->align_log2, operation_of(model->fn, access)->align_log2);
  cell->is_merged |=
      notes_of(model->fn, access)->attachments != notes_of(model->fn, cell->store)->attachments;
}

Formula read_cell(CellTracker *tracker, Value load, Formula mask) {
  uint32_t index = cell_of(tracker->model, load);
  if (index == tracker->model->cells.count) return nullptr;
  note_access(tracker, index, load, mask);
  Formula contents = current_contents(tracker, index);
  tracker->model->cells.items[index].is_read |= tracker->written[index] != tracker->model->formulas->always;
  return contents;
}

bool write_cell(CellTracker *tracker, Value store, Formula value, Formula mask) {
  Formulas *all = tracker->model->formulas;
  uint32_t index = cell_of(tracker->model, store);
  if (index == tracker->model->cells.count) return false;
  note_access(tracker, index, store, mask);
  tracker->contents[index] =
      mask == all->always ? value : formula_select(all, mask, value, current_contents(tracker, index));
  tracker->written[index] = tracker->written[index] ? formula_or(all, tracker->written[index], mask) : mask;
  return true;
}

/* A cell that only shows what another state holds needs no state of its own. */
static Formula state_that_becomes(const Model *model, Formula value) {
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].phi && model->states.items[i].next == value)
      return model->states.items[i].self;
  return nullptr;
}

static void set_update(CellTracker *tracker, Formula self, Formula next) {
  if (!tracker->lacks_states) tracker->model->states.items[self->number].next = next;
}

bool close_cells(CellTracker *tracker) {
  Model *model = tracker->model;
  Formulas *all = model->formulas;
  for (uint32_t i = 0; i < model->cells.count; i++) {
    Cell *cell = &model->cells.items[i];
    Type type = access_type(model->fn, cell->store);
    if (cell->is_read && !tracker->is_accessed[i] &&
        !is_dereferenceable(model->fn, cell->pointer, type_size(model->fn->module, type), cell->align_log2))
      return refuse(model, "it updates a fixed place that may not exist; use a local variable");
    Formula twin = cell->contents ? nullptr : state_that_becomes(model, tracker->contents[i]);
    if (!cell->contents) cell->contents = twin ? twin : add_state(tracker, type);
    if (!twin) set_update(tracker, cell->contents, tracker->contents[i]);
    cell->is_written = tracker->written[i] == all->always ? all->always : add_state(tracker, TYPE_I1);
    if (cell->is_written != all->always)
      set_update(tracker, cell->is_written,
                 formula_select(all, tracker->written[i], all->always, cell->is_written));
  }
  return !tracker->lacks_states || refuse(model, "it carries too many values");
}
