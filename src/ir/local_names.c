#include "ir/local_names.h"

#include "support/buffer.h"

static bool claim(LocalNames *state, Symbol name) {
  if (state->claims.items[name] == state->round) return false;
  state->claims.items[name] = state->round;
  return true;
}

static Symbol claim_with_suffix(LocalNames *state, Module *module, Symbol base, uint32_t *last_suffix) {
  Buffer text = {.heap = module->heap};
  Symbol name;
  do {
    text.length = 0;
    buffer_add(&text, symbol_text(module, base));
    buffer_add_unsigned(&text, ++*last_suffix);
    name = symbol_intern(module, buffer_contents(&text));
    array_extend(state->arena, &state->claims, module->symbols.rows.count);
  } while (!claim(state, name));
  buffer_free(&text);
  return name;
}

static Symbol wanted_name(const Function *fn, Value value) {
  Symbol name = notes_of(fn, value)->name;
  if (!name) return NO_SYMBOL;
  const Node *node = node_of(fn, value);
  if (node->operation.op == OP_LABEL) return block_is_erased(fn, node->block) ? NO_SYMBOL : name;
  bool is_placed = node->operation.op == OP_ARGUMENT || (node->block && node->operation.op != OP_ERASED);
  return is_placed && node->operation.type != TYPE_VOID ? name : NO_SYMBOL;
}

const Symbol *local_names_assign(LocalNames *state, const Function *fn) {
  state->round++;
  state->names.count = 0;
  array_extend(state->arena, &state->names, fn->nodes.count);
  array_extend(state->arena, &state->claims, fn->module->symbols.rows.count);
  Symbol *names = state->names.items;

  bool has_repeats = false;
  for (Value value = 1; value < fn->nodes.count; value++) {
    Symbol name = wanted_name(fn, value);
    if (!name) continue;
    if (claim(state, name)) names[value] = name;
    else has_repeats = true;
  }

  uint32_t last_suffix = 0;
  for (Value value = 1; has_repeats && value < fn->nodes.count; value++) {
    Symbol name = names[value] ? NO_SYMBOL : wanted_name(fn, value);
    if (name) names[value] = claim_with_suffix(state, fn->module, name, &last_suffix);
  }
  return names;
}
