/* Loads and stores, as far as no other access has to be known. */
#include "analysis/pointer.h"
#include "fold/fold.h"
#include "simplify/subject.h"

/* Numbers and vectors of them that fill their bytes, so that memory holds exactly their bits. */
static bool is_plain_data(Module *module, Type type) {
  TypeKind kind = type_scalar_kind(module, type);
  return (kind == KIND_INTEGER || kind == KIND_FLOAT) && is_power_of_two(type_width(module, type)) &&
         type_width(module, type) >= 8 && type_scalar(module, type) != TYPE_PPC_FP128;
}

static bool is_simple_access(const Function *fn, Value access) {
  return !operation_of(fn, access)->is_volatile && !operation_of(fn, access)->ordering;
}

/* An access through `c ? p : null` is one through p, and a store needs no bitcast. */
Value combine_access(Builder *builder, Value access) {
  Function *fn = builder->fn;
  uint32_t position = opcode_of(fn, access) == OP_STORE;
  Value address = operand(fn, access, position), stored = operand(fn, access, 0);
  for (uint32_t arm = 1; arm < 3 && opcode_of(fn, address) == OP_SELECT; arm++)
    if (value_is_zero(fn, operand(fn, address, arm)) && null_is_invalid(fn, type_of(fn, address)) &&
        is_simple_access(fn, access)) {
      operand_set(fn, access, position, operand(fn, address, 3 - arm));
      return access;
    }
  if (!position || opcode_of(fn, stored) != OP_BITCAST || !is_simple_access(fn, access) ||
      !is_plain_data(fn->module, type_of(fn, stored)) ||
      !is_plain_data(fn->module, type_of(fn, operand(fn, stored, 0))))
    return NO_VALUE;
  operand_set(fn, access, 0, operand(fn, stored, 0));
  return access;
}

/* A load that is only bitcast loads the other type. */
Value combine_loaded_bits(Builder *builder, Value cast) {
  Function *fn = builder->fn;
  Value load = operand(fn, cast, 0);
  if (opcode_of(fn, load) != OP_LOAD || !has_one_use(fn, load) || !is_simple_access(fn, load) ||
      !is_plain_data(fn->module, type_of(fn, load)) || !is_plain_data(fn->module, type_of(fn, cast)))
    return NO_VALUE;
  Builder at_load = builder_before(fn, load);
  Operation operation = *operation_of(fn, load);
  operation.type = type_of(fn, cast);
  Value retyped = build_unfolded(&at_load, operation, (Value[]){operand(fn, load, 0)}, 1);
  static const AttachmentKind kept[] = {ATTACHMENT_TBAA, ATTACHMENT_ALIAS_SCOPE, ATTACHMENT_NOALIAS,
                                        ATTACHMENT_NONTEMPORAL, ATTACHMENT_ACCESS_GROUP};
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    attachment_set(fn, retyped, kept[i], attachment_of(fn, load, kept[i]));
  return retyped;
}

/* ---- Tests of a constant table's entries ---- */

typedef struct Lookup {
  Constant table;
  Value index;
  uint64_t offset, stride, count;
} Lookup;

/* A load at `table + offset + index * stride`. Any index but the first `count` makes the load undefined,
 * since the index is too narrow to wrap around, or promises not to. */
static bool as_lookup(Function *fn, Value load, Lookup *lookup) {
  if (opcode_of(fn, load) != OP_LOAD || !is_simple_access(fn, load) ||
      !type_is_integer(fn->module, type_of(fn, load)))
    return false;
  Value pointer = operand(fn, load, 0);
  if (opcode_of(fn, pointer) != OP_GEP || !is_constant(fn, operand(fn, pointer, 0))) return false;
  Address address = address_of(fn, pointer);
  const GlobalRow *global = global_row(fn->module, global_of(fn, address.base));
  AddressTerm term = address.terms[0];
  if (address.term_count != 1 || !global->is_constant ||
      !global_has_definitive_initializer(fn->module, global) || term.scale <= 0 || address.offset < 0 ||
      address.offset >= term.scale || !is_narrow_integer(fn, term.index))
    return false;
  uint64_t size = type_size(fn->module, global->value_type),
           end = (uint64_t)address.offset + type_store_size(fn->module, type_of(fn, load));
  *lookup = (Lookup){global->initializer, term.index, (uint64_t)address.offset, (uint64_t)term.scale, 0};
  if (size < end) return false;
  lookup->count = (size - end) / lookup->stride + 1;
  uint32_t width = width_of(fn, term.index);
  bool cannot_wrap =
      width + floor_log2(lookup->stride) + 1 < pointer_rule(fn->module, type_of(fn, pointer))->index_width ||
      (flags_of(fn, pointer) & FLAG_NUSW &&
       operand(fn, pointer, operand_count(fn, pointer) - 1) == term.index);
  return cannot_wrap && lookup->count <= 64 && width >= 8;
}

/* The indices that pass, or that fail, as one range that takes in all invalid indices beyond an end. */
static bool indices_as_range(uint64_t passing, uint64_t count, uint32_t width, Range *range) {
  if (passing & 1) {
    bool found = indices_as_range(~passing & low_bits((unsigned)count), count, width, range);
    *range = range_complement(*range);
    return found;
  }
  uint64_t first = passing ? trailing_zeros(passing) : 0, last = passing ? floor_log2(passing) : 0;
  *range = passing ? range_between(width, first, last + 1 == count && first < last ? UINT64_MAX : last)
                   : range_empty(width);
  return !(passing >> first & ((passing >> first) + 1));
}

/* `table[i] & mask == C`, or a truncation to the low bit, becomes a test of i, or of bit i of a constant. */
Value combine_table_lookup(Builder *builder, Value compare) {
  Function *fn = builder->fn;
  Value tested = operand(fn, compare, 0),
        load = opcode_of(fn, tested) == OP_AND ? operand(fn, tested, 0) : tested;
  uint64_t mask = UINT64_MAX, constant = 0, entry, passing = 0;
  Lookup lookup;
  bool is_low_bit = opcode_of(fn, compare) == OP_TRUNC;
  if (!is_boolean(fn, compare) || !as_lookup(fn, load, &lookup) || !is_narrow_integer(fn, load) ||
      (!is_low_bit && !as_bits(fn, operand(fn, compare, 1), &constant)) ||
      (load != tested && !as_bits(fn, operand(fn, tested, 1), &mask)))
    return NO_VALUE;
  if (is_low_bit) mask &= 1;
  Range range = range_where(is_low_bit ? ICMP_NE : predicate_of(fn, compare), width_of(fn, load), constant);
  for (uint64_t i = 0; i < lookup.count; i++) {
    Constant loaded = fold_load_from(fn->module, type_of(fn, load), lookup.table,
                                     (int64_t)(lookup.offset + i * lookup.stride));
    if (!loaded || !constant_as_unsigned(fn->module, loaded, &entry)) return NO_VALUE;
    passing |= (uint64_t)range_has(range, entry & mask) << i;
  }
  if (indices_as_range(passing, lookup.count, width_of(fn, lookup.index), &range))
    return build_range_test(builder, lookup.index, range);
  Type type = lookup.count <= 32 ? TYPE_I32 : TYPE_I64;
  if (!has_one_use(fn, load) || !has_one_use(fn, tested) ||
      !width_is_native(fn->module, type_width(fn->module, type)))
    return NO_VALUE;
  Value bit = build_binary(builder, OP_LSHR, value_unsigned(fn, type, passing),
                           build_resize(builder, lookup.index, type, false), 0);
  return build_cast(builder, OP_TRUNC, bit, TYPE_I1, 0);
}
