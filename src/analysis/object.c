/* What is known about the object behind a pointer: its kind, size and alignment, and whether it may be read
 * where the program would not have read it. */
#include "analysis/alias.h"
#include "pass/limits.h"

static bool is_argument_with(const Function *fn, Value value, AttributeKind kind) {
  return opcode_of(fn, value) == OP_ARGUMENT &&
         attributes_have(fn->module, argument_attributes(fn, value), kind);
}

/* The number that an argument's or a call result's attribute, or a load's attachment, gives; or 0. */
static uint64_t annotated_number(const Function *fn, Value value, AttributeKind kind,
                                 AttachmentKind attachment) {
  if (opcode_of(fn, value) == OP_ARGUMENT)
    return attributes_value(fn->module, argument_attributes(fn, value), kind, 0);
  if (is_call(fn, value)) return call_attribute_value(fn, value, SLOT_RESULT, kind, 0);
  uint64_t number;
  Metadata node = attachment_of(fn, value, attachment);
  return node && metadata_as_unsigned(fn->module, metadata_operand(fn->module, node, 0), &number) ? number
                                                                                                  : 0;
}

/* The type that a pointer argument is declared to point to, or none. */
static Type argument_pointee(const Function *fn, Value value, AttributeKind kind) {
  if (opcode_of(fn, value) != OP_ARGUMENT) return NO_TYPE;
  Type type = (Type)attributes_value(fn->module, argument_attributes(fn, value), kind, NO_TYPE);
  return type && type_has_fixed_size(fn->module, type) ? type : NO_TYPE;
}

/* Null unless the value is the address of a global variable. */
static const GlobalRow *variable_of(const Function *fn, Value value) {
  Global global = global_of(fn, value);
  return global && global_row(fn->module, global)->kind == GLOBAL_VARIABLE ? global_row(fn->module, global)
                                                                           : nullptr;
}

bool is_local_object(const Function *fn, Value object) {
  if (is_call(fn, object)) return call_has(fn, object, SLOT_RESULT, ATTRIBUTE_NOALIAS);
  return opcode_of(fn, object) == OP_ALLOCA || is_argument_with(fn, object, ATTRIBUTE_NOALIAS) ||
         is_argument_with(fn, object, ATTRIBUTE_BYVAL);
}

bool is_identified_object(const Function *fn, Value object) {
  Global global = global_of(fn, object);
  if (!global) return is_local_object(fn, object);
  GlobalKind kind = global_row(fn->module, global)->kind;
  return kind == GLOBAL_VARIABLE || kind == GLOBAL_FUNCTION;
}

bool is_constant_object(const Function *fn, Value object) {
  const GlobalRow *variable = variable_of(fn, object);
  if (variable) return variable->is_constant;
  return is_argument_with(fn, object, ATTRIBUTE_NOALIAS) && is_argument_with(fn, object, ATTRIBUTE_READONLY);
}

bool is_writable_object(const Function *fn, Value object) {
  if (opcode_of(fn, object) == OP_ARGUMENT)
    return is_argument_with(fn, object, ATTRIBUTE_BYVAL) ||
           (is_argument_with(fn, object, ATTRIBUTE_WRITABLE) &&
            is_argument_with(fn, object, ATTRIBUTE_NOALIAS));
  return is_local_object(fn, object);
}

/* `allocsize` names the argument with the element size, and perhaps one with the count. */
static bool allocation_factors(const Function *fn, Value call, Value *count, Value *element) {
  uint64_t packed = call_attribute_value(fn, call, SLOT_FUNCTION, ATTRIBUTE_ALLOCSIZE, UINT64_MAX);
  uint32_t size_position = (uint32_t)(packed >> 32), count_position = (uint32_t)packed;
  uint32_t arguments = call_argument_count(fn, call);
  if (size_position >= arguments || (count_position >= arguments && count_position != UINT32_MAX))
    return false;
  *element = operand(fn, call, size_position);
  *count = count_position == UINT32_MAX ? NO_VALUE : operand(fn, call, count_position);
  return true;
}

static bool allocation_size(const Function *fn, Value call, uint64_t *size) {
  Value count, element;
  uint64_t number = 1;
  return allocation_factors(fn, call, &count, &element) && value_as_unsigned(fn, element, size) &&
         (!count || value_as_unsigned(fn, count, &number)) && !ckd_mul(size, *size, number);
}

bool object_size_factors(Function *fn, Value object, Value *count, Value *element) {
  if (is_call(fn, object) && allocation_factors(fn, object, count, element)) {
    if (!*count) *count = value_unsigned(fn, TYPE_I64, 1);
    return true;
  }
  Type type = operation_of(fn, object)->source_type;
  if (opcode_of(fn, object) != OP_ALLOCA || !type_has_fixed_size(fn->module, type)) return false;
  *count = operand(fn, object, 0);
  *element = value_unsigned(fn, TYPE_I64, type_size(fn->module, type));
  return true;
}

bool object_size(const Function *fn, Value object, uint64_t *size) {
  Module *module = fn->module;
  if (is_call(fn, object)) return allocation_size(fn, object, size);
  uint64_t count = 1;
  Type type = argument_pointee(fn, object, ATTRIBUTE_BYVAL);
  const GlobalRow *variable = variable_of(fn, object);
  if (variable && variable->initializer && !global_is_interposable(module, variable))
    type = variable->value_type;
  if (opcode_of(fn, object) == OP_ALLOCA && value_as_unsigned(fn, operand(fn, object, 0), &count))
    type = operation_of(fn, object)->source_type;
  return type && type_has_fixed_size(module, type) && !ckd_mul(size, type_size(module, type), count);
}

static uint64_t base_alignment(const Function *fn, Value base) {
  if (opcode_of(fn, base) == OP_ALLOCA) return UINT64_C(1) << operation_of(fn, base)->align_log2;
  const GlobalRow *variable = variable_of(fn, base);
  if (!variable) return MAX(annotated_number(fn, base, ATTRIBUTE_ALIGN, ATTACHMENT_ALIGN), 1);
  if (variable->alignment) return variable->alignment;
  return UINT64_C(1) << type_layout(fn->module, variable->value_type)->align_log2;
}

uint8_t known_align_log2(Function *fn, Value pointer) {
  Address address = address_of(fn, pointer);
  uint64_t bits = base_alignment(fn, address.base) | (uint64_t)address.offset;
  for (uint32_t position = 0; position < address.term_count; position++)
    bits |= (uint64_t)address.terms[position].scale;
  return (uint8_t)trailing_zeros(bits);
}

static uint64_t dereferenceable_bytes(const Function *fn, Value base) {
  Module *module = fn->module;
  uint64_t size;
  if (opcode_of(fn, base) == OP_ALLOCA) return object_size(fn, base, &size) ? size : 0;
  const GlobalRow *variable = variable_of(fn, base);
  if (variable) {
    bool exists =
        variable->linkage != LINKAGE_EXTERN_WEAK && type_has_fixed_size(module, variable->value_type);
    return exists ? type_store_size(module, variable->value_type) : 0;
  }
  Type pointee = argument_pointee(fn, base, ATTRIBUTE_BYVAL);
  if (!pointee) pointee = argument_pointee(fn, base, ATTRIBUTE_SRET);
  if (pointee) return type_store_size(module, pointee);
  return annotated_number(fn, base, ATTRIBUTE_DEREFERENCEABLE, ATTACHMENT_DEREFERENCEABLE);
}

bool is_dereferenceable(Function *fn, Value pointer, uint64_t size, uint8_t align_log2) {
  PointerOffset place = strip_constant_offsets(fn, pointer);
  uint64_t bytes = dereferenceable_bytes(fn, place.base);
  return place.offset >= 0 && size <= bytes && (uint64_t)place.offset <= bytes - size &&
         known_align_log2(fn, pointer) >= align_log2;
}

/* A sanitizer would report a read that the program never made. */
static bool is_sanitized(const Function *fn) {
  return function_has(fn, ATTRIBUTE_SANITIZE_ADDRESS) || function_has(fn, ATTRIBUTE_SANITIZE_HWADDRESS) ||
         function_has(fn, ATTRIBUTE_SANITIZE_THREAD) || function_has(fn, ATTRIBUTE_SANITIZE_MEMTAG);
}

/* Searches back along the only path to the position, up to anything that may free memory. */
static bool was_accessed_before(Function *fn, Value pointer, uint64_t size, uint8_t align_log2,
                                Position position) {
  Block block = position.block;
  Value earlier = position.before ? previous_instruction(fn, position.before) : block_terminator(fn, block);
  for (unsigned step = 0; step < LIMIT_EARLIER_ACCESS; step++, earlier = previous_instruction(fn, earlier)) {
    if (!earlier) {
      if (!(block = sole_predecessor(fn, block))) return false;
      if (!(earlier = block_terminator(fn, block))) return false;
    }
    if (!is_plain_access(fn, earlier)) {
      if (effects_of(fn, earlier) & EFFECT_WRITES && !is_lifetime_marker(fn, earlier)) return false;
    } else if (access_pointer(fn, earlier) == pointer &&
               operation_of(fn, earlier)->align_log2 >= align_log2 &&
               type_store_size(fn->module, access_type(fn, earlier)) >= size) {
      return true;
    }
  }
  return false;
}

bool can_speculate_load_from(Function *fn, Value load, Value pointer, Position position) {
  Type type = type_of(fn, load);
  if (!is_plain_access(fn, load) || !type_has_fixed_size(fn->module, type) || is_sanitized(fn)) return false;
  uint64_t size = type_store_size(fn->module, type);
  uint8_t align_log2 = operation_of(fn, load)->align_log2;
  return is_dereferenceable(fn, pointer, size, align_log2) ||
         was_accessed_before(fn, pointer, size, align_log2, position);
}

bool can_speculate_load(Function *fn, Value load, Position position) {
  return can_speculate_load_from(fn, load, operand(fn, load, 0), position);
}
