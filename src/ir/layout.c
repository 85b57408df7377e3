/* Measures types. Each is measured once, after its members, with an explicit stack. */
#include "ir/layout.h"

enum { AMX_BITS = 8192, AMX_ALIGN_LOG2 = 6 };

/* Also marks a type that is being measured, so that a struct that contains itself comes out unsized. */
static const TypeLayout UNSIZED = {};

const PointerRule *address_space_rule(const DataLayout *layout, uint32_t address_space) {
  for (uint32_t i = layout->pointers.count; i-- > 0;)
    if (layout->pointers.items[i].address_space == address_space) return &layout->pointers.items[i];
  return address_space_rule(layout, 0);
}

bool width_is_native(const Module *module, uint32_t width) {
  const IndexArray *widths = &module->layout->native_widths;
  for (uint32_t i = 0; i < widths->count; i++)
    if (widths->items[i] == width) return true;
  return false;
}

/* An integer follows the narrowest rule that covers it, or else the widest. A float or vector without a rule
 * of its own width is aligned to its size, rounded up to a power of two. */
static AlignmentRule alignment_rule(const DataLayout *layout, char kind, uint64_t bits) {
  AlignmentRule best = {};
  for (uint32_t i = 0; i < layout->alignments.count; i++) {
    AlignmentRule rule = layout->alignments.items[i];
    if (rule.kind != kind) continue;
    bool is_closer =
        best.width < bits ? rule.width >= best.width : rule.width >= bits && rule.width <= best.width;
    if (kind == 'i' ? is_closer : rule.width == bits) best = rule;
  }
  if (best.kind) return best;
  uint8_t natural = bits <= 8 ? 0 : (uint8_t)(floor_log2((bits + 7) / 8 - 1) + 1);
  return (AlignmentRule){.align_log2 = natural, .preferred_align_log2 = natural};
}

static TypeLayout sized(uint64_t bits, uint8_t align_log2, uint8_t preferred_align_log2) {
  uint64_t bytes = (bits + 7) / 8;
  return (TypeLayout){.bits = bits,
                      .store_size = bytes,
                      .size = round_up(bytes, UINT64_C(1) << align_log2),
                      .align_log2 = align_log2,
                      .preferred_align_log2 = preferred_align_log2,
                      .is_sized = true};
}

static TypeLayout by_rule(const DataLayout *layout, char kind, uint64_t bits) {
  AlignmentRule rule = alignment_rule(layout, kind, bits);
  return sized(bits, rule.align_log2, rule.preferred_align_log2);
}

static TypeLayout measure_pointer(const DataLayout *layout, uint32_t address_space) {
  const PointerRule *rule = address_space_rule(layout, address_space);
  return sized(rule->width, rule->align_log2, rule->preferred_align_log2);
}

/* Sizes wrap around as LLVM's do; no object that large can exist. */
static TypeLayout measure_array(const TypeLayout *element, uint64_t length) {
  if (!element->is_sized) return UNSIZED;
  TypeLayout array = *element;
  array.size = array.store_size = element->size * length;
  array.bits = 8 * array.size;
  array.offsets = nullptr;
  return array;
}

static TypeLayout measure_struct(Module *module, const TypeRow *row) {
  const DataLayout *layout = module->layout;
  if (row->is_opaque) return UNSIZED;
  uint64_t *offsets = arena_new(&module->arena, uint64_t, row->member_count);
  TypeLayout whole = {.offsets = offsets, .is_sized = true};
  bool is_uniform = true;
  for (uint32_t i = 0; i < row->member_count; i++) {
    const TypeLayout *field = layout->cache.items[row->members[i]];
    if (!field->is_sized) return UNSIZED;
    uint8_t align_log2 = row->is_packed ? 0 : field->align_log2;
    offsets[i] = round_up(whole.store_size, UINT64_C(1) << align_log2);
    whole.store_size = offsets[i] + field->size;
    whole.align_log2 = MAX(whole.align_log2, align_log2);
    whole.is_scalable |= field->is_scalable;
    is_uniform &= row->members[i] == row->members[0];
  }
  if (whole.is_scalable && !is_uniform) return UNSIZED;
  whole.store_size = round_up(whole.store_size, UINT64_C(1) << whole.align_log2);
  whole.bits = 8 * whole.store_size;
  whole.preferred_align_log2 = MAX(whole.align_log2, layout->aggregate_preferred_align_log2);
  if (!row->is_packed) whole.align_log2 = MAX(whole.align_log2, layout->aggregate_align_log2);
  whole.size = round_up(whole.store_size, UINT64_C(1) << whole.align_log2);
  return whole;
}

/* The target types that LLVM gives a size. Zero bits stands for a pointer. */
static TypeLayout measure_target(const Module *module, const TypeRow *row) {
  static const struct {
    const char *prefix;
    uint32_t bits;
    bool is_scalable;
  } families[] = {
      {"spirv.", 0, false},
      {"dx.", 0, false},
      {"aarch64.svcount", 16, true},
      {"riscv.vector.tuple", 64, true},
      {"amdgcn.named.barrier", 128, false},
      {"llvm.test.vectorelement", 32, false},
  };
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    if (!string_starts_with(symbol_text(module, row->name), string_from(families[i].prefix))) continue;
    TypeLayout layout = families[i].bits ? by_rule(module->layout, 'v', families[i].bits)
                                         : measure_pointer(module->layout, 0);
    layout.is_scalable = families[i].is_scalable;
    return layout;
  }
  return UNSIZED;
}

/* The type's parts are in the cache. */
static TypeLayout measure(Module *module, const TypeRow *row) {
  const DataLayout *layout = module->layout;
  switch (row->kind) {
  case KIND_INTEGER:
  case KIND_BYTE: return by_rule(layout, 'i', row->width);
  case KIND_FLOAT: return by_rule(layout, 'f', row->width);
  case KIND_POINTER: return measure_pointer(layout, row->address_space);
  case KIND_X86_AMX: return sized(AMX_BITS, AMX_ALIGN_LOG2, AMX_ALIGN_LOG2);
  case KIND_ARRAY: return measure_array(layout->cache.items[row->element], row->length);
  case KIND_STRUCT: return measure_struct(module, row);
  case KIND_TARGET: return measure_target(module, row);
  case KIND_VECTOR: {
    TypeLayout vector = by_rule(layout, 'v', layout->cache.items[row->element]->bits * row->length);
    vector.is_scalable = row->is_scalable;
    return vector;
  }
  default: return UNSIZED;
  }
}

/* The types that must be measured first, by position; none after the last. */
static Type part_of(const TypeRow *row, uint32_t position) {
  if (row->kind == KIND_STRUCT) return position < row->member_count ? row->members[position] : NO_TYPE;
  return !position && (row->kind == KIND_ARRAY || row->kind == KIND_VECTOR) ? row->element : NO_TYPE;
}

static void measure_with_parts(Module *module, Type root) {
  typedef struct Visit {
    Type type;
    uint32_t next_part;
  } Visit;
  DataLayout *layout = module->layout;
  ArenaMark mark = arena_mark(&module->scratch);
  Array(Visit) stack = {};
  array_extend(&module->arena, &layout->cache, module->types.rows.count);
  array_push(&module->scratch, &stack, (Visit){root, 0});
  while (stack.count) {
    Visit *visit = &array_last(&stack);
    const TypeRow *row = type_row(module, visit->type);
    layout->cache.items[visit->type] = &UNSIZED;
    Type part = part_of(row, visit->next_part++);
    if (!part) {
      TypeLayout measured = measure(module, row);
      layout->cache.items[array_pop(&stack).type] = arena_copy(&module->arena, &measured, sizeof measured);
    } else if (!layout->cache.items[part]) {
      array_push(&module->scratch, &stack, (Visit){part, 0});
    }
  }
  arena_release(&module->scratch, mark);
}

const TypeLayout *type_layout_uncached(Module *module, Type type) {
  measure_with_parts(module, type);
  return module->layout->cache.items[type];
}
