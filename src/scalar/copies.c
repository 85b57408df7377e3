/* Removes the copies that pass data through temporaries.
 *
 * Each rewrite starts from a memcpy and the last instruction that wrote its source. They leave the temporary
 * unread, for `dse` to erase. */
#include "pass/limits.h"
#include "pass/pass.h"
#include "scalar/bytes.h"
#include "scalar/fills.h"
#include "scalar/paths.h"

typedef struct Copy {
  Aliases *aliases;
  PassContext *context;
  Value call;
  Location destination, source;
} Copy;

/* The last instruction to write the location, or to create its object, if that is the same on all paths to
 * `reader`; otherwise none. */
static Value last_writer(Aliases *aliases, const Dominators *tree, Value reader, const Location *location) {
  const Function *fn = aliases->fn;
  Block block = block_of(fn, reader);
  Value earlier = previous_instruction(fn, reader);
  bool passed_join = false;
  for (unsigned step = 0; step < LIMIT_PATH_STEPS; step++, earlier = previous_instruction(fn, earlier)) {
    if (!earlier) {
      passed_join |= !sole_predecessor(fn, block);
      if (!(block = immediate_dominator(tree, block))) break;
      earlier = block_terminator(fn, block);
    }
    if (earlier != location->object && !may_write(aliases, earlier, location)) continue;
    return !passed_join || is_untouched_between(aliases, earlier, reader, location, ACCESS_WRITE) ? earlier
                                                                                                  : NO_VALUE;
  }
  return NO_VALUE;
}

static void drop_alias_claims(Function *fn, Value instruction) {
  static const AttachmentKind kinds[] = {ATTACHMENT_TBAA, ATTACHMENT_TBAA_STRUCT, ATTACHMENT_ALIAS_SCOPE,
                                         ATTACHMENT_NOALIAS};
  for (size_t position = 0; position < COUNT_OF(kinds) && notes_of(fn, instruction)->attachments; position++)
    attachment_set(fn, instruction, kinds[position], NO_METADATA);
}

/* ---- Reading from further back ---- */

/* Whether a copy or fill wrote all of the location, and at which offset of what it wrote. */
static bool wrote_all_of(Function *fn, Value writer, const Location *location, uint64_t *offset) {
  if (!is_plain_copy_or_fill(fn, writer)) return false;
  Location written = location_of_argument(fn, writer, 0);
  return location_covers(&written, location, offset);
}

/* b = a; c = b  becomes  b = a; c = a,  and likewise for a fill. */
static bool read_from_origin(Copy *copy, Value writer) {
  Function *fn = copy->aliases->fn;
  uint64_t offset;
  if (!wrote_all_of(fn, writer, &copy->source, &offset) ||
      intrinsic_of(fn, copy->call) == INTRINSIC_MEMCPY_INLINE)
    return false;
  Intrinsic intrinsic = INTRINSIC_MEMSET;
  AlignedPointer origin = aligned_argument(fn, writer, 1);
  Builder builder = builder_before(fn, copy->call);
  if (is_memory_copy(fn, writer)) {
    Location read = location_at(fn, origin.pointer, offset + copy->source.size, NO_VALUE);
    if (may_alias(copy->aliases, &read, &copy->source) || intrinsic_of(fn, writer) == INTRINSIC_MEMMOVE ||
        !is_untouched_between(copy->aliases, writer, copy->call, &read, ACCESS_WRITE))
      return false;
    intrinsic = may_alias(copy->aliases, &read, &copy->destination) ? INTRINSIC_MEMMOVE : INTRINSIC_MEMCPY;
    origin = build_aligned_offset(&builder, origin, offset);
  }
  build_memory_call(&builder, intrinsic, aligned_argument(fn, copy->call, 0), origin,
                    operand(fn, copy->call, 2));
  instruction_erase(fn, copy->call);
  return true;
}

/* A store within the source of a copy. */
typedef struct Piece {
  Value store;
  uint64_t offset, size;
} Piece;

/* Adds the store in the order of offsets, unless it is no plain part of the source or a later one overlaps
 * it. Returns how many bytes it added. */
static uint64_t add_piece(const Copy *copy, Value store, Piece *pieces, uint32_t *count) {
  Function *fn = copy->aliases->fn;
  if (opcode_of(fn, store) != OP_STORE || !is_plain_access(fn, store) ||
      !type_is_bytes(fn->module, access_type(fn, store)))
    return 0;
  Location written = location_of(fn, store);
  Piece piece = {.store = store, .size = written.size};
  if (!location_covers(&copy->source, &written, &piece.offset)) return 0;
  for (uint32_t i = 0; i < *count; i++)
    if (pieces[i].offset < piece.offset + piece.size && piece.offset < pieces[i].offset + pieces[i].size)
      return 0;
  uint32_t place = (*count)++;
  for (; place && pieces[place - 1].offset > piece.offset; place--) pieces[place] = pieces[place - 1];
  pieces[place] = piece;
  return piece.size;
}

/* t.a = x; t.b = y; u = t  becomes  ...; u.a = x; u.b = y.  One wide load of several recent stores would
 * stall. */
static bool repeat_stores(Copy *copy, Value writer) {
  Function *fn = copy->aliases->fn;
  Piece pieces[LIMIT_FORWARDED_STORES + 1];
  uint32_t count = 0;
  uint64_t left = copy->source.size;
  if (intrinsic_of(fn, copy->call) != INTRINSIC_MEMCPY || left > LIMIT_VALUE_BYTES / 2) return false;
  while (left && count < LIMIT_FORWARDED_STORES) {
    uint64_t added = add_piece(copy, writer, pieces, &count);
    if (!added) break;
    left -= added;
    if (left) writer = last_writer(copy->aliases, dominators_of(copy->context, fn), writer, &copy->source);
  }
  if (2 * left >= copy->source.size) return false;
  pieces[count] = (Piece){.offset = copy->source.size};
  Builder builder = builder_before(fn, copy->call);
  AlignedPointer destination = aligned_argument(fn, copy->call, 0),
                 source = aligned_argument(fn, copy->call, 1);
  uint64_t done = 0;
  for (const Piece *piece = pieces; piece <= pieces + count; done = piece->offset + piece->size, piece++) {
    if (done < piece->offset)
      build_memory_call(&builder, INTRINSIC_MEMCPY, build_aligned_offset(&builder, destination, done),
                        build_aligned_offset(&builder, source, done),
                        value_unsigned(fn, type_of(fn, operand(fn, copy->call, 2)), piece->offset - done));
    if (!piece->store) continue;
    AlignedPointer place = build_aligned_offset(&builder, destination, piece->offset);
    build_store(&builder, operand(fn, piece->store, 0), place.pointer, place.align_log2);
  }
  instruction_erase(fn, copy->call);
  return true;
}

/* A `byval` argument is copied anyway, so it may come from where the temporary did. */
static bool forward_arguments(Aliases *aliases, const Dominators *tree, Value call) {
  Function *fn = aliases->fn;
  bool changed = false;
  for (uint32_t position = 0; position < call_argument_count(fn, call); position++) {
    Value pointer = operand(fn, call, position);
    if (opcode_of(fn, pointer) != OP_ALLOCA) continue;
    Type type = (Type)call_attribute_value(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_BYVAL, NO_TYPE);
    uint64_t alignment = call_attribute_value(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_ALIGN, 0),
             offset;
    if (!type || !alignment) continue;
    Location passed = location_at(fn, pointer, type_size(fn->module, type), NO_VALUE);
    Value writer = last_writer(aliases, tree, call, &passed);
    if (intrinsic_of(fn, writer) != INTRINSIC_MEMCPY || !wrote_all_of(fn, writer, &passed, &offset) || offset)
      continue;
    AlignedPointer origin = aligned_argument(fn, writer, 1);
    Location read = location_at(fn, origin.pointer, passed.size, NO_VALUE);
    if (origin.align_log2 < floor_log2(alignment) || type_of(fn, origin.pointer) != type_of(fn, pointer) ||
        !is_untouched_between(aliases, writer, call, &read, ACCESS_WRITE))
      continue;
    operand_set(fn, call, position, origin.pointer);
    drop_alias_claims(fn, call);
    changed = true;
  }
  return changed;
}

/* ---- Temporaries that need not exist ---- */

/* The instructions that use an alloca other than to compute addresses and mark its lifetime. Fails if they
 * are too many, or the address goes where it cannot be followed. */
static bool list_accessors(Aliases *aliases, Value alloca, ValueArray *accessors) {
  const Function *fn = aliases->fn;
  Value pointers[LIMIT_TEMPORARY_USES] = {alloca};
  if (!is_static_alloca(fn, alloca) || !is_private_object(aliases, alloca)) return false;
  for (uint32_t next = 0, count = 1, steps = 1; next < count; next++)
    FOR_EACH_USE (use, fn, pointers[next]) {
      Value user = use_user(fn, use);
      Opcode op = opcode_of(fn, user);
      if (++steps > LIMIT_TEMPORARY_USES ||
          (op != OP_GEP && op != OP_LOAD && op != OP_STORE && !is_call(fn, user)))
        return false;
      if (op == OP_GEP) pointers[count++] = user;
      else if (!is_lifetime_marker(fn, user)) array_push(aliases->arena, accessors, user);
      if (is_call(fn, user) &&
          call_attribute_value(fn, user, SLOT_PARAMETER + use_position(fn, use), ATTRIBUTE_CAPTURES,
                               CAPTURES_ANYTHING) &&
          !call_has(fn, user, SLOT_PARAMETER + use_position(fn, use), ATTRIBUTE_BYVAL))
        return false;
    }
  return true;
}

static bool is_whole_alloca(const Function *fn, const Location *location) {
  uint64_t size;
  return opcode_of(fn, location->pointer) == OP_ALLOCA && object_size(fn, location->pointer, &size) &&
         size == location->size;
}

static void erase_lifetime_markers(Function *fn, Value alloca) {
  FOR_EACH_USE (use, fn, alloca)
    if (is_lifetime_marker(fn, use_user(fn, use))) instruction_erase(fn, use_user(fn, use));
}

static void replace_temporary(Copy *copy, Value temporary, Value replacement, ValueArray accessors) {
  Function *fn = copy->aliases->fn;
  for (uint32_t position = 0; position < accessors.count; position++)
    drop_alias_claims(fn, accessors.items[position]);
  instruction_erase(fn, copy->call);
  erase_lifetime_markers(fn, temporary);
  instruction_replace(fn, temporary, replacement);
}

/* A temporary that only ever holds a copy of constant memory is that memory. */
static bool use_constant_source(Copy *copy) {
  Function *fn = copy->aliases->fn;
  Value temporary = copy->destination.pointer, source = copy->source.pointer;
  ValueArray accessors = {};
  if (!is_whole_alloca(fn, &copy->destination) || !is_constant(fn, source) ||
      !is_constant_object(fn, copy->source.object) || type_of(fn, source) != type_of(fn, temporary) ||
      !is_dereferenceable(fn, source, copy->source.size, operation_of(fn, temporary)->align_log2) ||
      !list_accessors(copy->aliases, temporary, &accessors))
    return false;
  Location whole = location_at(fn, temporary, SIZE_ANYWHERE, NO_VALUE);
  for (uint32_t position = 0; position < accessors.count; position++)
    if (accessors.items[position] != copy->call &&
        (may_write(copy->aliases, accessors.items[position], &whole) ||
         effects_of(fn, accessors.items[position]) & EFFECT_ORDERED))
      return false;
  replace_temporary(copy, temporary, source, accessors);
  return true;
}

typedef struct Filling {
  const Copy *copy;
  Location destination;
  bool is_visible; /* To the caller or another thread. */
} Filling;

static bool notices_early_write(Value instruction, void *state) {
  const Filling *filling = state;
  Aliases *aliases = filling->copy->aliases;
  Effects effects = effects_of(aliases->fn, instruction);
  return (filling->is_visible && effects & EFFECTS_LEAVING) ||
         may_access(aliases, instruction, &filling->destination, ACCESS_READ_WRITE);
}

/* The first of the accessors, if all of them precede the copy in its block; otherwise none. */
static Value first_accessor(const Copy *copy, ValueArray accessors) {
  const Function *fn = copy->aliases->fn;
  uint32_t left = accessors.count;
  Value earlier = copy->call;
  for (unsigned step = 0; earlier && step < LIMIT_PATH_STEPS;
       step++, earlier = previous_instruction(fn, earlier)) {
    for (uint32_t position = 0; position < accessors.count; position++)
      left -= accessors.items[position] == earlier;
    if (!left) return earlier;
  }
  return NO_VALUE;
}

/* Whether the temporary holds nothing from an earlier time round. */
static bool is_fresh_at(const Copy *copy, Value first) {
  const Function *fn = copy->aliases->fn;
  const Loops *loops = loops_of(copy->context, fn);
  if (!loops->has_irreducible_cycle && !innermost_loop(loops, block_of(fn, first))) return true;
  return intrinsic_of(fn, last_writer(copy->aliases, dominators_of(copy->context, fn), first,
                                      &copy->source)) == INTRINSIC_LIFETIME_START;
}

/* f(&temporary); x = temporary  becomes  f(&x).  */
static bool fill_destination_directly(Copy *copy) {
  Aliases *aliases = copy->aliases;
  Function *fn = aliases->fn;
  Value temporary = copy->source.pointer, target = copy->destination.pointer,
        object = copy->destination.object;
  ValueArray accessors = {};
  if (!is_whole_alloca(fn, &copy->source) || object == temporary ||
      type_of(fn, target) != type_of(fn, temporary) || !list_accessors(aliases, temporary, &accessors))
    return false;
  Value first = first_accessor(copy, accessors);
  if (!first || first == copy->call || !is_fresh_at(copy, first)) return false;
  bool is_result = opcode_of(fn, object) == OP_ARGUMENT &&
                   attributes_have(fn->module, argument_attributes(fn, object), ATTRIBUTE_DEAD_ON_UNWIND);
  Filling filling = {
      copy, location_at(fn, target, copy->source.size, NO_VALUE),
      !(is_private_object(aliases, object) && (is_result || opcode_of(fn, object) == OP_ALLOCA))};
  if (!is_writable_object(fn, object) ||
      !is_dereferenceable(fn, target, copy->source.size, operation_of(fn, temporary)->align_log2) ||
      notices_early_write(first, &filling) ||
      !paths_are_clear(fn, first, copy->call, notices_early_write, &filling))
    return false;
  /* The address must stand before all of the temporary's own address computations. */
  PointerOffset place = strip_constant_offsets(fn, target);
  if (is_instruction(fn, place.base) && !is_static_alloca(fn, place.base)) return false;
  if (is_instruction(fn, place.base)) instruction_move(fn, place.base, position_at_start(fn, fn->entry));
  Builder builder = {.fn = fn, .position = position_after(fn, temporary)};
  replace_temporary(copy, temporary, build_byte_offset(&builder, place.base, (uint64_t)place.offset),
                    accessors);
  return true;
}

/* ---- The pass ---- */

static bool is_uninitialized(const Function *fn, Value writer, const Location *location) {
  if (opcode_of(fn, location->object) != OP_ALLOCA) return false;
  return writer == location->object ||
         (intrinsic_of(fn, writer) == INTRINSIC_LIFETIME_START && operand(fn, writer, 0) == location->object);
}

static bool simplify_copy(PassContext *context, Aliases *aliases, Value call) {
  Function *fn = aliases->fn;
  Copy copy = {aliases, context, call, location_of_argument(fn, call, 0), location_of_argument(fn, call, 1)};
  if (use_constant_source(&copy) || fill_destination_directly(&copy)) return true;
  copy.source.type_tag = copy.source.scopes = copy.source.excluded_scopes = NO_METADATA;
  Value writer = last_writer(aliases, dominators_of(context, fn), call, &copy.source);
  if (is_uninitialized(fn, writer, &copy.source)) {
    instruction_erase(fn, call);
    return true;
  }
  if (read_from_origin(&copy, writer) || repeat_stores(&copy, writer)) return true;
  if (intrinsic_of(fn, call) != INTRINSIC_MEMMOVE || may_alias(aliases, &copy.destination, &copy.source))
    return false;
  Builder builder = builder_before(fn, call);
  build_memory_call(&builder, INTRINSIC_MEMCPY, aligned_argument(fn, call, 0), aligned_argument(fn, call, 1),
                    operand(fn, call, 2));
  instruction_erase(fn, call);
  return true;
}

bool memcpyopt_pass(PassContext *context, Function *fn) {
  Aliases aliases = {.fn = fn, .arena = context->scratch};
  const Dominators *tree = dominators_of(context, fn);
  ValueArray calls = {};
  bool changed = false;
  if (attributes_allow_builtin(fn->module, function_attributes(fn), STRING("memset")))
    FOR_EACH_BLOCK (block, fn) changed |= REWRITE(context, merge_fills(fn, block));
  for (uint32_t position = 0; position < tree->count; position++)
    FOR_EACH_INSTRUCTION (value, fn, tree->reverse_postorder[position])
      if (is_call(fn, value) && (!intrinsic_of(fn, value) || is_memory_copy(fn, value)))
        array_push(context->scratch, &calls, value);
  for (uint32_t position = 0; position < calls.count; position++) {
    Value call = calls.items[position];
    if (!intrinsic_of(fn, call)) changed |= REWRITE(context, forward_arguments(&aliases, tree, call));
    else if (is_plain_copy_or_fill(fn, call))
      changed |= REWRITE(context, simplify_copy(context, &aliases, call));
  }
  return changed;
}
