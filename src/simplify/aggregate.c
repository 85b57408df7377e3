/* Structs and arrays as values, and the arithmetic that returns its overflow in one. */
#include "simplify/subject.h"

static const IndexPathRow *path_of(const Function *fn, Operation operation) {
  return index_path_row(fn->module, operation.path);
}

static bool paths_overlap(const IndexPathRow *a, const IndexPathRow *b) {
  return !memcmp(a->indices, b->indices, MIN(a->count, b->count) * sizeof *a->indices);
}

/* Looks past the insertions into other places. */
static Value latest_holder(const Function *fn, Value aggregate, const IndexPathRow *path) {
  for (unsigned step = 0; step < LIMIT_LANE_STEPS && opcode_of(fn, aggregate) == OP_INSERTVALUE &&
                          !paths_overlap(path_of(fn, *operation_of(fn, aggregate)), path);
       step++)
    aggregate = operand(fn, aggregate, 0);
  return aggregate;
}

/* ---- Arithmetic with overflow ---- */

typedef struct Checked {
  Opcode op;
  Flags flag; /* The promise that the overflow breaks. */
} Checked;

static Checked checked_operation(Intrinsic intrinsic) {
  switch (intrinsic) {
  case INTRINSIC_SADD_WITH_OVERFLOW: return (Checked){OP_ADD, FLAG_NSW};
  case INTRINSIC_UADD_WITH_OVERFLOW: return (Checked){OP_ADD, FLAG_NUW};
  case INTRINSIC_SSUB_WITH_OVERFLOW: return (Checked){OP_SUB, FLAG_NSW};
  case INTRINSIC_USUB_WITH_OVERFLOW: return (Checked){OP_SUB, FLAG_NUW};
  case INTRINSIC_SMUL_WITH_OVERFLOW: return (Checked){OP_MUL, FLAG_NSW};
  case INTRINSIC_UMUL_WITH_OVERFLOW: return (Checked){OP_MUL, FLAG_NUW};
  default: return (Checked){};
  }
}

static bool never_overflows(const Function *fn, Value call, Checked checked) {
  Value left = operand(fn, call, 0), right = operand(fn, call, 1);
  return has_facts(fn, left) &&
         facts_binary_flags(checked.op, value_facts(fn, left), value_facts(fn, right)) & checked.flag;
}

/* x - x and x * 0, also where an undef operand can make them so. */
Value reduce_checked_arithmetic(const Subject *subject) {
  Function *fn = subject->fn;
  Opcode op = checked_operation(subject->operation.intrinsic).op;
  if (!op) return NO_VALUE;
  Value left = subject->operands[0], right = subject->operands[1];
  if (is_poison(fn, left) || is_poison(fn, right)) return value_poison(fn, subject->operation.type);
  bool is_zero = op == OP_SUB ? left == right : value_is_zero(fn, left) || value_is_zero(fn, right);
  return op != OP_ADD && (is_zero || is_undef(fn, left) || is_undef(fn, right))
             ? value_zero(fn, subject->operation.type)
             : NO_VALUE;
}

/* The left operands that do not overflow with a constant, which lie around 0 or at one end of the order. */
static Range safe_range(Checked checked, uint32_t width, uint64_t bits) {
  bool is_signed = checked.flag == FLAG_NSW;
  __int128 constant = is_signed ? sign_extend(bits, width) : (__int128)bits;
  __int128 least = is_signed ? -(__int128)sign_bit(width) : 0, greatest = low_bits(width - is_signed),
           low = least, high = greatest;
  if (checked.op != OP_MUL) {
    low -= checked.op == OP_ADD ? constant : -constant;
    high -= checked.op == OP_ADD ? constant : -constant;
  } else if (constant) {
    low = (constant > 0 ? least : greatest) / constant;
    high = (constant > 0 ? greatest : least) / constant;
  }
  return range_between(width, (uint64_t)MAX(low, least), (uint64_t)MIN(high, greatest));
}

/* A half of the result that is used alone, or a result without overflow, needs no intrinsic. */
static Value combine_checked_part(Builder *builder, Value call, Checked checked, bool is_overflow) {
  Function *fn = builder->fn;
  Value left = operand(fn, call, 0), right = operand(fn, call, 1);
  uint64_t constant;
  if (!is_overflow && never_overflows(fn, call, checked))
    return build_binary(builder, checked.op, left, right, checked.flag);
  if (!has_one_use(fn, call)) return NO_VALUE;
  if (!is_overflow) return build_binary(builder, checked.op, left, right, 0);
  if (checked.op != OP_SUB && is_constant(fn, left)) SWAP(left, right);
  if (as_bits(fn, right, &constant))
    return build_range_test(builder, left,
                            range_complement(safe_range(checked, width_of(fn, left), constant)));
  return checked.op == OP_SUB && checked.flag == FLAG_NUW ? build_compare(builder, ICMP_ULT, left, right)
                                                          : NO_VALUE;
}

/* ---- Extraction and insertion ---- */

static Value reduce_extraction(const Subject *subject) {
  Function *fn = subject->fn;
  const IndexPathRow *path = path_of(fn, subject->operation);
  Value holder = latest_holder(fn, subject->operands[0], path);
  if (opcode_of(fn, holder) == OP_INSERTVALUE)
    return operation_of(fn, holder)->path == subject->operation.path ? operand(fn, holder, 1) : NO_VALUE;
  if (is_constant(fn, holder) && holder != subject->operands[0])
    return simplify_operation(fn, subject->operation, &holder, 1);
  Checked checked = checked_operation(intrinsic_of(fn, holder));
  return checked.op && path->indices[0] && never_overflows(fn, holder, checked)
             ? value_zero(fn, subject->operation.type)
             : NO_VALUE;
}

/* The aggregate of this type whose element at the path this is, or none. */
static Value extracted_from(const Function *fn, Value element, IndexPath path, Type type) {
  if (opcode_of(fn, element) != OP_EXTRACTVALUE || operation_of(fn, element)->path != path) return NO_VALUE;
  return type_of(fn, operand(fn, element, 0)) == type ? operand(fn, element, 0) : NO_VALUE;
}

/* An aggregate that is taken apart and put together again is itself. */
static Value reduce_insertion(const Subject *subject) {
  const Function *fn = subject->fn;
  Type type = subject->operation.type;
  Value rest = subject->operands[0], element = subject->operands[1];
  if (is_poison(fn, element) || (is_undef(fn, element) && is_never_poison(fn, rest))) return rest;
  Value whole = extracted_from(fn, element, subject->operation.path, type);
  uint64_t count = type_element_count(fn->module, type), covered = 0;
  IndexPath path = subject->operation.path;
  for (unsigned step = 0; whole && step < LIMIT_LANE_STEPS; step++) {
    const IndexPathRow *row = index_path_row(fn->module, path);
    if (row->count == 1 && row->indices[0] < 64) covered |= UINT64_C(1) << row->indices[0];
    if (rest == whole || is_poison(fn, rest) || (count <= 64 && covered == low_bits((unsigned)count)))
      return whole;
    if (opcode_of(fn, rest) != OP_INSERTVALUE)
      return is_undef(fn, rest) && is_never_poison(fn, whole) ? whole : NO_VALUE;
    path = operation_of(fn, rest)->path;
    if (extracted_from(fn, operand(fn, rest, 1), path, type) != whole) break;
    rest = operand(fn, rest, 0);
  }
  return NO_VALUE;
}

Value reduce_aggregate(const Subject *subject) {
  return (subject->operation.op == OP_EXTRACTVALUE ? reduce_extraction : reduce_insertion)(subject);
}

/* (c ? {a, b} : {d, e}).0 is c ? a : d. */
static Value extract_from_arms(Builder *builder, Operation extraction, Value select) {
  Function *fn = builder->fn;
  Value if_true = simplify_operation(fn, extraction, (Value[]){operand(fn, select, 1)}, 1);
  Value if_false = simplify_operation(fn, extraction, (Value[]){operand(fn, select, 2)}, 1);
  return if_true && if_false ? build_select(builder, operand(fn, select, 0), if_true, if_false) : NO_VALUE;
}

Value combine_aggregate(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Operation operation = *operation_of(fn, instruction);
  const IndexPathRow *path = path_of(fn, operation);
  Value source = operand(fn, instruction, 0), holder = source;
  if (operation.op == OP_EXTRACTVALUE) holder = latest_holder(fn, source, path);
  else if (opcode_of(fn, source) == OP_INSERTVALUE && operation_of(fn, source)->path == operation.path)
    holder = operand(fn, source, 0);
  if (holder != source) {
    operand_set(fn, instruction, 0, holder);
    return instruction;
  }
  if (operation.op == OP_INSERTVALUE) return NO_VALUE;
  const IndexPathRow *inserted =
      opcode_of(fn, source) == OP_INSERTVALUE ? path_of(fn, *operation_of(fn, source)) : path;
  if (inserted->count < path->count && paths_overlap(inserted, path)) {
    operation.path = index_path(fn->module, path->indices + inserted->count, path->count - inserted->count);
    return build(builder, operation, (Value[]){operand(fn, source, 1)}, 1);
  }
  if (opcode_of(fn, source) == OP_SELECT) return extract_from_arms(builder, operation, source);
  Checked checked = checked_operation(intrinsic_of(fn, source));
  return checked.op ? combine_checked_part(builder, source, checked, path->indices[0]) : NO_VALUE;
}
