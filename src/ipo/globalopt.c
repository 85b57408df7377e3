/* Simplifies the variables that the module keeps to itself: one that is never changed becomes a constant, and
 * one that is never read loses its stores. */
#include "analysis/alias.h"
#include "analysis/call_graph.h"
#include "analysis/escape.h"
#include "pass/pass.h"

enum {
  USED_FOR_READING = 1 << 0,
  USED_FOR_WRITING = 1 << 1, /* Other than to store its initializer. */
  USED_FOR_ADDRESS = 1 << 2, /* Its address may be compared. */
  USED_INDIRECTLY = 1 << 3,  /* It has stores that cannot simply be erased. */
  USED_ANYHOW = (1 << 4) - 1,
};

typedef struct Store {
  Function *fn;
  Value instruction;
  Global variable;
} Store;

typedef struct Census {
  Module *module;
  Arena *arena;
  uint8_t *usage; /* By Global. */
  Array(Store) stores;
  GlobalFinder exposed;
} Census;

/* `is_certain` says that the pointer can point into nothing else. */
static unsigned usage_by_store(Census *census, Function *fn, Value store, Global variable, bool is_certain) {
  Value value = operand(fn, store, 0);
  /* A leak checker takes a pointer in a global as proof that its memory is still wanted. */
  bool may_be_root = type_is_pointer(fn->module, type_of(fn, value)) && !is_constant(fn, value);
  if (!is_certain || function_has(fn, ATTRIBUTE_OPTNONE)) return USED_FOR_WRITING | USED_INDIRECTLY;
  array_push(census->arena, &census->stores, (Store){fn, store, variable});
  bool restores = global_of(fn, operand(fn, store, 1)) == variable &&
                  constant_of(fn, value) == global_row(fn->module, variable)->initializer;
  return restores ? 0 : may_be_root ? USED_FOR_WRITING | USED_INDIRECTLY : USED_FOR_WRITING;
}

static unsigned usage_by_call(const Function *fn, Value call, uint32_t position) {
  if (position >= call_argument_count(fn, call) || call_captures(fn, call, position)) return USED_ANYHOW;
  Access access = call_argument_access(fn, call, position);
  return (access & ACCESS_READ ? USED_FOR_READING : 0U) |
         (access & ACCESS_WRITE ? USED_FOR_WRITING | USED_INDIRECTLY : 0U) |
         (intrinsic_of(fn, call) ? 0U : USED_FOR_ADDRESS);
}

static unsigned usage_by(Census *census, Function *fn, Use use, Global variable, bool is_certain) {
  Value user = use_user(fn, use);
  if (effects_of(fn, user) & EFFECT_ORDERED) return USED_ANYHOW;
  switch (opcode_of(fn, user)) {
  case OP_LOAD: return USED_FOR_READING;
  case OP_STORE:
    return use_position(fn, use) ? usage_by_store(census, fn, user, variable, is_certain) : USED_ANYHOW;
  case OP_ICMP: return USED_FOR_ADDRESS;
  default: return is_call(fn, user) ? usage_by_call(fn, user, use_position(fn, use)) : USED_ANYHOW;
  }
}

static void follow_address(Census *census, Function *fn, Value address, Global variable) {
  typedef struct Derived {
    Value pointer;
    bool is_certain;
  } Derived;
  Array(Derived) pending = {};
  Map is_seen = {};
  uint8_t *usage = &census->usage[variable];
  uint32_t merged_uses = 0;
  for (Derived next = {address, true}; *usage != USED_ANYHOW; next = array_pop(&pending)) {
    FOR_EACH_USE (use, fn, next.pointer) {
      Value user = use_user(fn, use);
      Opcode op = opcode_of(fn, user);
      bool merges = op == OP_PHI || op == OP_SELECT;
      if (!next.is_certain && ++merged_uses > LIMIT_ESCAPE_USES) {
        *usage = USED_ANYHOW;
      } else if (!merges && op != OP_GEP && intrinsic_of(fn, user) != INTRINSIC_THREADLOCAL_ADDRESS) {
        *usage |= (uint8_t)usage_by(census, fn, use, variable, next.is_certain);
      } else if (!merges || !map_get(&is_seen, user)) {
        if (merges) map_set(census->arena, &is_seen, user, true);
        array_push(census->arena, &pending, (Derived){user, next.is_certain && !merges});
      }
    }
    if (!pending.count) break;
  }
}

static void count_uses_in(Census *census, Function *fn) {
  FOR_EACH_USED_CONSTANT (value, fn) {
    const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
    for (; row->kind == CONSTANT_EXPRESSION && row->op == OP_GEP;
         row = constant_row(fn->module, constant_operands(row)[0]))
      for (uint32_t i = 1; i < row->count; i++)
        find_globals_in_constant(&census->exposed, constant_operands(row)[i]);
    if (row->kind == CONSTANT_GLOBAL) follow_address(census, fn, value, row->global);
    else find_globals_in_constant(&census->exposed, constant_of(fn, value));
  }
}

/* Code outside the module may find a variable by its section. Returns whether any is a candidate. */
static bool start_census(Census *census) {
  const Module *module = census->module;
  census->usage = arena_allocate(census->arena, module->globals.rows.count);
  memset(census->usage, USED_ANYHOW, module->globals.rows.count);
  bool has_candidates = false;
  FOR_EACH_GLOBAL (global, module, GLOBAL_VARIABLE) {
    const GlobalRow *row = global_row(module, global);
    if (!global_is_local(row) || row->section || !global_has_definitive_initializer(module, row)) continue;
    if (row->is_constant && row->unnamed_address == ADDRESS_UNNAMED) continue;
    census->usage[global] = 0;
    has_candidates = true;
  }
  return has_candidates;
}

bool optimize_globals(PassContext *context) {
  Module *module = context->module;
  Census census = {
      .module = module, .arena = context->scratch, .exposed = {.module = module, .arena = context->scratch}};
  if (!start_census(&census)) return false;
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) {
      find_globals_in_fields(&census.exposed, global);
      if (global_row(module, global)->body) count_uses_in(&census, global_row(module, global)->body);
    }
  for (uint32_t i = 0; i < census.exposed.found.count; i++)
    census.usage[census.exposed.found.items[i]] = USED_ANYHOW;

  bool changed = false;
  for (uint32_t i = 0; i < census.stores.count; i++) {
    Store store = census.stores.items[i];
    unsigned usage = census.usage[store.variable];
    if (usage & USED_FOR_WRITING && usage & (USED_FOR_READING | USED_INDIRECTLY)) continue;
    instruction_erase(store.fn, store.instruction);
    changed = true;
  }
  FOR_EACH_GLOBAL (global, module, GLOBAL_VARIABLE) {
    GlobalRow *row = global_row(module, global);
    bool becomes_constant = !row->is_constant && !(census.usage[global] & USED_FOR_WRITING);
    bool becomes_unnamed =
        row->unnamed_address != ADDRESS_UNNAMED && !(census.usage[global] & USED_FOR_ADDRESS);
    if (becomes_constant) row->is_constant = true;
    if (becomes_unnamed) row->unnamed_address = ADDRESS_UNNAMED;
    changed |= becomes_constant || becomes_unnamed;
  }
  return changed;
}
