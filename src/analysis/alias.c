/* Asks the cheapest questions first: offsets from one base, then objects, then metadata. */
#include "analysis/alias.h"

#include "analysis/escape.h"
#include "analysis/type_alias.h"
#include "pass/limits.h"

/* ---- Locations ---- */

static void read_metadata(const Function *fn, Value access, Location *location) {
  const AttachmentsRow *row = attachments_row(fn->module, notes_of(fn, access)->attachments);
  for (uint32_t position = 0; position < row->count; position++) {
    Attachment item = row->items[position];
    if (item.kind == ATTACHMENT_TBAA) location->type_tag = item.node;
    if (item.kind == ATTACHMENT_ALIAS_SCOPE) location->scopes = item.node;
    if (item.kind == ATTACHMENT_NOALIAS) location->excluded_scopes = item.node;
  }
}

static void locate(Function *fn, Value pointer, uint64_t size, Value access, Location *location) {
  location->pointer = pointer;
  location->size = size > INT32_MAX && size != SIZE_ANYWHERE ? SIZE_ONWARD : size;
  location->type_tag = location->scopes = location->excluded_scopes = NO_METADATA;
  location->is_at_any_time = false;
  find_address(fn, pointer, &location->address);
  location->object = underlying_object(fn, location->address.base);
  read_metadata(fn, access, location);
}

Location location_at(Function *fn, Value pointer, uint64_t size, Value access) {
  Location location = {};
  locate(fn, pointer, size, access, &location);
  return location;
}

void find_location(Function *fn, Value access, Location *location) {
  Opcode op = opcode_of(fn, access);
  Type type = op == OP_LOAD || op == OP_STORE ? access_type(fn, access) : type_of(fn, operand(fn, access, 1));
  const TypeLayout *layout = type_layout(fn->module, type);
  uint64_t size = layout->is_sized && !layout->is_scalable ? layout->store_size : SIZE_ONWARD;
  locate(fn, access_pointer(fn, access), size, access, location);
}

Location location_of_argument(Function *fn, Value call, uint32_t position) {
  uint64_t size = SIZE_ANYWHERE;
  if (is_memory_copy(fn, call) || is_memory_fill(fn, call))
    size = value_as_unsigned(fn, operand(fn, call, 2), &size) ? MIN(size, SIZE_ONWARD) : SIZE_ONWARD;
  return location_at(fn, operand(fn, call, position), size, call);
}

/* ---- Offsets ---- */

/* Whether `size` bytes end by the time that `distance` is reached. */
static bool ends_within(uint64_t size, int64_t distance) {
  return size < SIZE_ONWARD && distance >= 0 && size <= (uint64_t)distance;
}

/* The bits of the scales that do not cancel between two addresses. */
static uint64_t uncancelled_scales(const Address *a, const Address *b) {
  uint64_t bits = 0;
  for (const AddressTerm *term = a->terms; term < a->terms + a->term_count; term++) {
    uint64_t scale = (uint64_t)term->scale;
    for (const AddressTerm *other = b->terms; other < b->terms + b->term_count; other++)
      if (other->index == term->index && other->is_unsigned == term->is_unsigned)
        scale -= (uint64_t)other->scale;
    bits |= scale;
  }
  return bits;
}

/* a[i].x and a[j].y: the distance is known modulo the power of two that divides all strides. */
static bool strides_keep_apart(const Location *a, const Location *b) {
  uint64_t bits = uncancelled_scales(&a->address, &b->address) | uncancelled_scales(&b->address, &a->address);
  uint64_t period = bits & -bits, distance = (uint64_t)(b->address.offset - a->address.offset) & (period - 1);
  return period && a->size <= distance && b->size <= period - distance;
}

/* s->count and s->items[byte]: a narrow unsigned index reaches only so far, and never backward. */
static bool bounds_keep_apart(const Function *fn, const Location *fixed, const Location *indexed) {
  const AddressTerm *term = indexed->address.terms;
  if (fixed->address.term_count || indexed->address.term_count != 1 || !term->is_unsigned ||
      term->scale < 0 || term->scale > UINT16_MAX)
    return false;
  uint32_t width = width_of(fn, term->index);
  if (width + 32 > pointer_rule(fn->module, type_of(fn, indexed->pointer))->index_width) return false;
  int64_t distance = indexed->address.offset - fixed->address.offset;
  return ends_within(fixed->size, distance) ||
         ends_within(indexed->size, -distance - term->scale * (int64_t)low_bits(width));
}

static Overlap overlap_from_one_base(const Function *fn, const Location *a, const Location *b) {
  if (a->size == SIZE_ANYWHERE || b->size == SIZE_ANYWHERE) return OVERLAP_POSSIBLE;
  if (!addresses_are_parallel(&a->address, &b->address))
    return strides_keep_apart(a, b) || bounds_keep_apart(fn, a, b) || bounds_keep_apart(fn, b, a)
               ? OVERLAP_NONE
               : OVERLAP_POSSIBLE;
  int64_t distance = b->address.offset - a->address.offset;
  if (ends_within(a->size, distance) || ends_within(b->size, -distance)) return OVERLAP_NONE;
  return location_has_size(a) && location_has_size(b) ? OVERLAP_CERTAIN : OVERLAP_POSSIBLE;
}

/* ---- Objects ---- */

static Escape cached_escape(Aliases *aliases, Value object) {
  Escape escape = (Escape)map_get(&aliases->escapes, object);
  if (!escape) map_set(aliases->arena, &aliases->escapes, object, escape = escape_of(aliases->fn, object));
  return escape;
}

bool is_private_object(Aliases *aliases, Value object) {
  return is_local_object(aliases->fn, object) && cached_escape(aliases, object) != ESCAPES_ANYHOW;
}

/* Whether `other` cannot lead to the identified object, as that is new or was never published. */
static bool cannot_reach(Aliases *aliases, const Location *other, Value object) {
  const Function *fn = aliases->fn;
  Opcode op = opcode_of(fn, other->object);
  uint64_t size;
  if (location_has_size(other) && object_size(fn, object, &size) && size < other->size) return true;
  if (op == OP_ARGUMENT || constant_kind(fn->module, constant_of(fn, other->object)) == CONSTANT_GLOBAL)
    return is_local_object(fn, object);
  bool is_from_outside =
      op == OP_LOAD || op == OP_INTTOPTR || op == OP_EXTRACTVALUE || opcode_form(op) == FORM_CALL;
  return is_from_outside && is_private_object(aliases, object);
}

static bool objects_are_apart(Aliases *aliases, const Location *a, const Location *b) {
  if (a->object == b->object) return false;
  bool a_is_identified = is_identified_object(aliases->fn, a->object);
  bool b_is_identified = is_identified_object(aliases->fn, b->object);
  if (a_is_identified == b_is_identified) return a_is_identified;
  return a_is_identified ? cannot_reach(aliases, b, a->object) : cannot_reach(aliases, a, b->object);
}

/* ---- Metadata ---- */

/* A scope's promise covers one execution of its declaration, so between iterations it is void if the
 * declaration is repeated. */
static bool scope_spans_iterations(Aliases *aliases, Metadata scope) {
  const Function *fn = aliases->fn;
  if (!aliases->knows_scopes) {
    aliases->knows_scopes = true;
    for (Value value = NO_VALUE; value < fn->nodes.count; value++) {
      if (intrinsic_of(fn, value) != INTRINSIC_NOALIAS_SCOPE_DECL || !is_call(fn, value)) continue;
      Metadata list = constant_row(fn->module, constant_of(fn, operand(fn, value, 0)))->metadata;
      Metadata declared = metadata_operand(fn->module, list, 0);
      map_set(aliases->arena, &aliases->scope_declarations, declared,
              map_get(&aliases->scope_declarations, declared) ? UINT32_MAX : value);
    }
  }
  uint32_t declaration = map_get(&aliases->scope_declarations, scope);
  if (declaration == UINT32_MAX) return false;
  Block block = block_of(fn, (Value)declaration);
  return !declaration || block == fn->entry ||
         (aliases->loop && block && !loop_contains(aliases->loop, block));
}

static bool list_contains(const MetadataRow *list, uint32_t item) {
  for (uint32_t position = 0; position < list->count; position++)
    if (list->fields[position] == item) return true;
  return false;
}

/* Whether in some domain all of one access's scopes are excluded by the other. */
static bool scopes_keep_apart(Aliases *aliases, const Location *inside, const Location *outside) {
  if (!inside->scopes || !outside->excluded_scopes) return false;
  const Module *module = aliases->fn->module;
  const MetadataRow *scopes = metadata_row(module, inside->scopes);
  const MetadataRow *excluded = metadata_row(module, outside->excluded_scopes);
  if (scopes->count > LIMIT_SCOPES || excluded->count > LIMIT_SCOPES) return false;
  bool spans_time = inside->is_at_any_time || outside->is_at_any_time;
  for (uint32_t first = 0; first < scopes->count; first++) {
    Metadata domain = metadata_operand(module, (Metadata)scopes->fields[first], 1);
    bool is_covered = true;
    for (uint32_t position = 0; position < scopes->count && is_covered; position++) {
      Metadata scope = (Metadata)scopes->fields[position];
      if (metadata_operand(module, scope, 1) == domain)
        is_covered =
            list_contains(excluded, scope) && (!spans_time || scope_spans_iterations(aliases, scope));
    }
    if (is_covered) return true;
  }
  return false;
}

bool types_keep_apart(Aliases *aliases, Metadata a, Metadata b) {
  enum { UNKNOWN, APART, ALIASED };
  if (!a || !b || a == b) return false;
  uint64_t key = map_key_pair(MIN(a, b), MAX(a, b));
  uint32_t answer = map_get(&aliases->type_pairs, key);
  if (answer == UNKNOWN) {
    /* The type sanitizer is there to see the accesses that break the rules. */
    bool is_trusted = !function_has(aliases->fn, ATTRIBUTE_SANITIZE_TYPE);
    answer = is_trusted && !type_tags_may_alias(aliases->fn->module, a, b) ? APART : ALIASED;
    map_set(aliases->arena, &aliases->type_pairs, key, answer);
  }
  return answer == APART;
}

static bool metadata_keeps_apart(Aliases *aliases, const Location *a, const Location *b) {
  return types_keep_apart(aliases, a->type_tag, b->type_tag) || scopes_keep_apart(aliases, a, b) ||
         scopes_keep_apart(aliases, b, a);
}

Overlap overlap_of(Aliases *aliases, const Location *a, const Location *b) {
  if (!a->size || !b->size) return OVERLAP_NONE;
  if (a->address.base == b->address.base) {
    Overlap overlap = overlap_from_one_base(aliases->fn, a, b);
    if (overlap != OVERLAP_POSSIBLE) return overlap;
  }
  return objects_are_apart(aliases, a, b) || metadata_keeps_apart(aliases, a, b) ? OVERLAP_NONE
                                                                                 : OVERLAP_POSSIBLE;
}

/* ---- Instructions ---- */

static Access argument_access(const Function *fn, Value call, uint32_t position) {
  uint32_t slot = SLOT_PARAMETER + position;
  if (call_has(fn, call, slot, ATTRIBUTE_READONLY)) return ACCESS_READ;
  if (call_has(fn, call, slot, ATTRIBUTE_WRITEONLY)) return ACCESS_WRITE;
  return call_has(fn, call, slot, ATTRIBUTE_READNONE) ? ACCESS_NONE : ACCESS_READ_WRITE;
}

static bool arguments_may_access(Aliases *aliases, Value call, const Location *location, Access allowed,
                                 Access ways) {
  Function *fn = aliases->fn;
  for (uint32_t position = 0; position < call_argument_count(fn, call); position++) {
    if (type_scalar_kind(fn->module, type_of(fn, operand(fn, call, position))) != KIND_POINTER) continue;
    /* The copy for `byval` is made by the caller, whatever the callee does. */
    Access access = call_has(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_BYVAL)
                        ? ACCESS_READ
                        : allowed & argument_access(fn, call, position);
    if (!(access & ways)) continue;
    Location passed = location_of_argument(fn, call, position);
    if (may_alias(aliases, &passed, location)) return true;
  }
  return false;
}

/* errno is an `int` that is neither on the stack nor newly allocated. */
static bool may_be_errno(const Function *fn, const Location *location) {
  if (location_has_size(location) && location->size > sizeof(int32_t)) return false;
  return is_instruction(fn, location->object) ? !is_local_object(fn, location->object) : true;
}

/* What a call may do to the location other than through its arguments. */
static Access indirect_access(Aliases *aliases, Value call, MemoryEffects effects, const Location *location) {
  const Function *fn = aliases->fn;
  Access access = memory_access(effects, MEMORY_OTHER);
  if (access != ACCESS_READ_WRITE && may_be_errno(fn, location))
    access |= memory_access(effects, MEMORY_ERRNO);
  if (!access || !is_private_object(aliases, location->object)) return access;
  if (opcode_of(fn, location->object) == OP_ALLOCA)
    return intrinsic_of(fn, call) == INTRINSIC_STACKRESTORE && !is_static_alloca(fn, location->object)
               ? access
               : ACCESS_NONE;
  /* An allocator initializes its result, and a second return comes after unseen stores. */
  return location->object == call || call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_RETURNS_TWICE) ? access
                                                                                                : ACCESS_NONE;
}

static bool call_may_access(Aliases *aliases, Value call, const Location *location, Access ways) {
  Function *fn = aliases->fn;
  if (intrinsic_of(fn, call) == INTRINSIC_ASSUME) return false;
  if (is_lifetime_marker(fn, call)) {
    if (!(ways & ACCESS_WRITE)) return false;
    Location whole;
    locate(fn, operand(fn, call, 0), SIZE_ANYWHERE, NO_VALUE, &whole);
    return may_alias(aliases, &whole, location);
  }
  if (call == location->object && is_local_object(fn, call)) return ways & ACCESS_WRITE;
  Location tags = {};
  read_metadata(fn, call, &tags);
  if (!is_memory_copy(fn, call) && !is_memory_fill(fn, call) &&
      metadata_keeps_apart(aliases, &tags, location))
    return false;
  MemoryEffects effects = call_memory_effects(fn, call);
  return indirect_access(aliases, call, effects, location) & ways ||
         arguments_may_access(aliases, call, location, memory_access(effects, MEMORY_ARGUMENTS), ways);
}

static bool is_constant_location(const Function *fn, const Location *location) {
  return is_constant_object(fn, location->object) ||
         (location->type_tag && type_tag_is_constant(fn->module, location->type_tag));
}

static bool instruction_may_access(Aliases *aliases, Value instruction, const Location *location,
                                   Access ways) {
  Function *fn = aliases->fn;
  Operation operation = *operation_of(fn, instruction);
  Access access = ACCESS_READ_WRITE;
  switch (operation.op) {
  case OP_LOAD: access = ACCESS_READ; break;
  case OP_STORE: access = ACCESS_WRITE; break;
  case OP_ATOMICRMW:
  case OP_CMPXCHG: break;
  case OP_FENCE: return !is_private_object(aliases, location->object);
  default:
    if (is_call(fn, instruction)) return call_may_access(aliases, instruction, location, ways);
    return effects_of(fn, instruction) & (EFFECT_READS | EFFECT_WRITES);
  }
  if (operation.ordering > ORDERING_UNORDERED && !is_private_object(aliases, location->object)) return true;
  if (!(access & ways)) return false;
  Location accessed;
  find_location(fn, instruction, &accessed);
  return may_alias(aliases, &accessed, location);
}

bool may_access(Aliases *aliases, Value instruction, const Location *location, Access ways) {
  if (opcode_has(opcode_of(aliases->fn, instruction), OPCODE_PURE | OPCODE_DIVIDES)) return false;
  return instruction_may_access(aliases, instruction, location, ways) &&
         (ways != ACCESS_WRITE || !is_constant_location(aliases->fn, location));
}

static bool may_write_when(Aliases *aliases, Value writer, Location location, bool anywhere) {
  if (anywhere) location = location_anywhere(location);
  return may_write(aliases, writer, &location);
}

bool may_clobber(Aliases *aliases, Value writer, Value reader, bool anywhere) {
  Function *fn = aliases->fn;
  if (!(effects_of(fn, writer) & EFFECT_WRITES) || intrinsic_of(fn, writer) == INTRINSIC_ASSUME) return false;
  if (opcode_of(fn, reader) == OP_LOAD)
    return !attachment_of(fn, reader, ATTACHMENT_INVARIANT_LOAD) &&
           may_write_when(aliases, writer, location_of(fn, reader), anywhere);
  if (!is_call(fn, reader)) return true;
  MemoryEffects reads = call_memory_effects(fn, reader) & MEMORY_READS_ALL;
  if (reads & ~MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ)) {
    if (anywhere || opcode_of(fn, writer) != OP_STORE || !is_plain_access(fn, writer)) return true;
    Location written = location_of(fn, writer);
    return may_read(aliases, reader, &written);
  }
  for (uint32_t position = 0; position < call_argument_count(fn, reader); position++)
    if (type_scalar_kind(fn->module, type_of(fn, operand(fn, reader, position))) == KIND_POINTER &&
        may_write_when(aliases, writer, location_of_argument(fn, reader, position), anywhere))
      return true;
  return false;
}
