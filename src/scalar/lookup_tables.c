/* Replaces a switch that only chooses constants by arithmetic on its subject, or by a load from a table. */
#include "pass/limits.h"
#include "scalar/flow.h"

enum { FEWEST_CASES = 3, LEAST_DENSITY_PERCENT = 40 };

typedef struct Lookup {
  Function *fn;
  Value terminator;
  Block block, join;
  int64_t least;
  uint32_t length;
  bool default_is_constant, default_is_impossible;
} Lookup;

/* The predecessor through which a target of the switch enters the join without doing anything, or none. */
static Block way_to_join(const Lookup *lookup, Block target) {
  if (target == lookup->join) return lookup->block;
  bool is_empty = is_terminator(lookup->fn, block_first(lookup->fn, target));
  return is_empty && jump_target(lookup->fn, target) == lookup->join ? target : NO_BLOCK;
}

/* A table is data that the linker can fill in. */
static bool fits_in_table(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind != CONSTANT_GLOBAL) return row->kind >= CONSTANT_INTEGER && row->kind <= CONSTANT_POISON;
  const GlobalRow *global = global_row(module, row->global);
  return !global->thread_local_mode && global->dll_storage != DLL_IMPORT && !global->intrinsic;
}

static bool brings_constants(const Lookup *lookup, Block target) {
  const Function *fn = lookup->fn;
  Block way = way_to_join(lookup, target);
  if (!way) return false;
  FOR_EACH_PHI (phi, fn, lookup->join) {
    TypeKind kind = type_kind(fn->module, type_of(fn, phi));
    if ((kind != KIND_INTEGER && kind != KIND_FLOAT && kind != KIND_POINTER) || width_of(fn, phi) > 64 ||
        !fits_in_table(fn->module, constant_of(fn, phi_value_from(fn, phi, way))))
      return false;
  }
  return true;
}

static bool plan_lookup(Lookup *lookup) {
  const Function *fn = lookup->fn;
  uint32_t count = switch_case_count(fn, lookup->terminator);
  if (count < FEWEST_CASES || count > LIMIT_PHI_SIZE) return false;
  Block first = switch_case_block(fn, lookup->terminator, 0),
        otherwise = label_operand(fn, lookup->terminator, 1);
  lookup->join = has_phis(fn, first) ? first : jump_target(fn, first);
  if (!lookup->join || !has_phis(fn, lookup->join) || has_huge_phis(fn, lookup->join)) return false;
  int64_t greatest = INT64_MIN, number;
  lookup->least = INT64_MAX;
  for (uint32_t index = 0; index < count; index++) {
    if (!value_as_signed(fn, switch_case_value(fn, lookup->terminator, index), &number) ||
        !brings_constants(lookup, switch_case_block(fn, lookup->terminator, index)))
      return false;
    lookup->least = MIN(lookup->least, number);
    greatest = MAX(greatest, number);
  }
  lookup->default_is_constant = brings_constants(lookup, otherwise);
  lookup->default_is_impossible = is_unreachable_end(fn, otherwise);
  bool may_have_holes = lookup->default_is_constant || lookup->default_is_impossible;
  if (may_have_holes && lookup->least > 0 && lookup->least < FEWEST_CASES) lookup->least = 0;
  uint64_t span = (uint64_t)greatest - (uint64_t)lookup->least;
  lookup->length = (uint32_t)span + 1;
  return span < (may_have_holes ? MAX(count * 100 / LEAST_DENSITY_PERCENT, 8U) : count);
}

static Constant *list_entries(const Lookup *lookup, Arena *arena, Value phi) {
  Function *fn = lookup->fn;
  Constant *entries = arena_new(arena, Constant, lookup->length);
  Block hole = lookup->default_is_constant ? label_operand(fn, lookup->terminator, 1)
                                           : switch_case_block(fn, lookup->terminator, 0);
  Constant filler = constant_of(fn, phi_value_from(fn, phi, way_to_join(lookup, hole)));
  for (uint32_t position = 0; position < lookup->length; position++) entries[position] = filler;
  for (uint32_t index = 0; index < switch_case_count(fn, lookup->terminator); index++) {
    int64_t number = 0;
    value_as_signed(fn, switch_case_value(fn, lookup->terminator, index), &number);
    Block way = way_to_join(lookup, switch_case_block(fn, lookup->terminator, index));
    entries[(uint64_t)number - (uint64_t)lookup->least] = constant_of(fn, phi_value_from(fn, phi, way));
  }
  return entries;
}

/* `first + step * index`, or bits of one word, if the entries allow. */
static Value compute_entry(Builder *builder, const Constant *entries, uint32_t length, Value index) {
  Function *fn = builder->fn;
  Type type = constant_type(fn->module, entries[0]);
  uint32_t width = type_width(fn->module, type);
  uint64_t first = 0, step = 0, packed = 0, number;
  bool is_linear = true, is_small = length * width <= 64 && width_is_native(fn->module, 64);
  for (uint32_t position = 0; position < length; position++) {
    if (!constant_as_unsigned(fn->module, entries[position], &number)) return NO_VALUE;
    if (position == 0) first = number;
    if (position == 1) step = number - first;
    is_linear &= number == ((first + step * position) & low_bits(width));
    if (is_small) packed |= number << position * width;
  }
  if (is_linear) {
    Value scaled = build_binary(builder, OP_MUL, build_resize(builder, index, type, false),
                                value_unsigned(fn, type, step), 0);
    return build_binary(builder, OP_ADD, scaled, value_unsigned(fn, type, first), 0);
  }
  if (!is_small) return NO_VALUE;
  Value shift = build_binary(builder, OP_MUL, build_resize(builder, index, TYPE_I64, false),
                             value_unsigned(fn, TYPE_I64, width), 0);
  return build_resize(builder, build_binary(builder, OP_LSHR, value_unsigned(fn, TYPE_I64, packed), shift, 0),
                      type, false);
}

bool build_lookup_tables(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Lookup lookup = {.fn = fn, .terminator = block_terminator(fn, block), .block = block};
  if (!plan_lookup(&lookup) ||
      string_is(attributes_string(fn->module, function_attributes(fn), "no-jump-tables"), "true"))
    return false;
  Value subject = operand(fn, lookup.terminator, 0);
  Type type = type_of(fn, subject);
  Builder builder = builder_before(fn, lookup.terminator);
  Value index = build_binary(&builder, OP_ADD, subject, value_unsigned(fn, type, -(uint64_t)lookup.least), 0);
  Value is_inside = lookup.default_is_impossible ? value_bool(fn, true)
                                                 : build_compare(&builder, ICMP_ULE, index,
                                                                 value_unsigned(fn, type, lookup.length - 1));
  Block inside = block_create(fn, block_row(fn, block)->next),
        otherwise = label_operand(fn, lookup.terminator, 1);
  builder.position = position_before(fn, append_jump(fn, inside, lookup.join));
  FOR_EACH_PHI (phi, fn, lookup.join) {
    const Constant *entries = list_entries(&lookup, flow->arena, phi);
    Value entry = compute_entry(&builder, entries, lookup.length, index);
    phi_add(fn, phi,
            entry ? entry
                  : build_table_lookup(&builder, STRING("switch.table"), entries, lookup.length, index),
            inside);
  }
  flow_revisit_successors(flow, block);
  terminator_become_jump(fn, block, otherwise);
  instruction_erase(fn, block_terminator(fn, block));
  Value branch = append_branch(fn, block, is_inside, inside, otherwise);
  notes_of(fn, branch)->location = builder.location;
  return true;
}
