/* Scalar replacement of aggregates: cuts each alloca into pieces, and promotes those that hold one value.
 *
 * A copy between two allocas becomes loads and stores when either is cut, which gives the other its pieces
 * too. Promotion frees the allocas whose addresses were kept in others, so the pass works in rounds. */
#include "analysis/alias.h"
#include "pass/limits.h"
#include "scalar/bytes.h"
#include "scalar/promote.h"
#include "scalar/slices.h"

typedef struct Splitter {
  Function *fn;
  Arena *arena;
  Arena *slice_arena; /* Released after each alloca. */
  Declarations declarations;
  ValueArray pending;
  Map is_pending;
  bool changed;
} Splitter;

static void enqueue(Splitter *splitter, Value value) {
  const Function *fn = splitter->fn;
  if (!is_static_alloca(fn, value) || map_get(&splitter->is_pending, value)) return;
  map_set(splitter->arena, &splitter->is_pending, value, true);
  array_push(splitter->arena, &splitter->pending, value);
}

/* ---- Loads and stores of whole aggregates ---- */

/* Counts down by the scalars and levels in the type; false if they are too many. */
static bool fits_in_fields(const Module *module, Type type, uint32_t *room) {
  if (!(*room)--) return false;
  for (uint64_t position = 0; type_is_aggregate(module, type) && position < type_element_count(module, type);
       position++)
    if (!fits_in_fields(module, type_element(module, type, position), room)) return false;
  return true;
}

static uint64_t field_offset(Module *module, Type type, uint32_t position) {
  return type_kind(module, type) == KIND_STRUCT ? type_layout(module, type)->offsets[position]
                                                : position * type_size(module, type_element(module, type, 0));
}

static Value load_fields(Builder *builder, Type type, AlignedPointer place) {
  Module *module = builder->fn->module;
  if (!type_is_aggregate(module, type)) return build_load(builder, type, place.pointer, place.align_log2);
  Value whole = value_poison(builder->fn, type);
  for (uint32_t position = 0; position < type_element_count(module, type); position++) {
    AlignedPointer field = build_aligned_offset(builder, place, field_offset(module, type, position));
    whole = build_insert_value(builder, whole,
                               load_fields(builder, type_element(module, type, position), field), position);
  }
  return whole;
}

static void store_fields(Builder *builder, Value value, AlignedPointer place) {
  Module *module = builder->fn->module;
  Type type = type_of(builder->fn, value);
  if (!type_is_aggregate(module, type))
    return (void)build_store(builder, value, place.pointer, place.align_log2);
  for (uint32_t position = 0; position < type_element_count(module, type); position++) {
    AlignedPointer field = build_aligned_offset(builder, place, field_offset(module, type, position));
    store_fields(builder, build_extract_value(builder, value, position), field);
  }
}

static bool split_aggregate_accesses(Splitter *splitter, const Slices *slices) {
  Function *fn = splitter->fn;
  for (const Slice *slice = slices->accesses.items; slice < slices->accesses.items + slices->accesses.count;
       slice++) {
    uint32_t room = LIMIT_AGGREGATE_FIELDS;
    if (!type_is_aggregate(fn->module, slice->type)) continue;
    if (!fits_in_fields(fn->module, slice->type, &room)) return false;
    Builder builder = builder_before(fn, slice->user);
    AlignedPointer place = {access_pointer(fn, slice->user), operation_of(fn, slice->user)->align_log2};
    if (opcode_of(fn, slice->user) == OP_STORE) store_fields(&builder, operand(fn, slice->user, 0), place);
    else value_replace_uses(fn, slice->user, load_fields(&builder, slice->type, place));
    instruction_erase(fn, slice->user);
    splitter->changed = true;
  }
  return true;
}

/* ---- Loads through phis and selects ---- */

/* Where the address that a choice takes from one operand can be loaded in its stead. */
static Position early_position(const Function *fn, Value choice, uint32_t position, Value load) {
  if (opcode_of(fn, choice) == OP_SELECT) return position_before(fn, load);
  return position_before_terminator(fn, phi_block(fn, choice, position));
}

/* Whether a load is reached from the start of its block for certain, with memory unchanged. */
static bool begins_block(const Function *fn, Value load, Block block) {
  if (block_of(fn, load) != block) return false;
  Value earlier = previous_instruction(fn, load);
  for (unsigned step = 0; earlier && opcode_of(fn, earlier) != OP_PHI;
       step++, earlier = previous_instruction(fn, earlier))
    if (step == LIMIT_EARLIER_ACCESS || effects_of(fn, earlier) & EFFECTS_OBSERVABLE) return false;
  return true;
}

static bool can_load_early(Function *fn, Value choice) {
  bool is_phi = opcode_of(fn, choice) == OP_PHI;
  if (operand_count(fn, choice) > LIMIT_PHI_WEB) return false;
  FOR_EACH_USE (use, fn, choice) {
    Value load = use_user(fn, use);
    if (opcode_of(fn, load) != OP_LOAD || !is_plain_access(fn, load) ||
        (is_phi && !begins_block(fn, load, block_of(fn, choice))))
      return false;
    for (uint32_t position = !is_phi; position < operand_count(fn, choice); position++) {
      Position early = early_position(fn, choice, position, load);
      if (is_phi && effects_of(fn, early.before) != EFFECT_CONTROLS) return false;
      if (!(is_phi && jump_target(fn, early.block)) &&
          !can_speculate_load_from(fn, load, operand(fn, choice, position), early))
        return false;
    }
  }
  return true;
}

static Value load_operand(Function *fn, Value choice, uint32_t position, Value load) {
  Builder builder = {fn, early_position(fn, choice, position, load), notes_of(fn, load)->location};
  return build_load(&builder, type_of(fn, load), operand(fn, choice, position),
                    operation_of(fn, load)->align_log2);
}

/* *phi(p, q) becomes phi(*p, *q), and likewise for a select. */
static Value load_early(Function *fn, Value choice, Value load) {
  if (opcode_of(fn, choice) == OP_SELECT) {
    Value if_true = load_operand(fn, choice, 1, load), if_false = load_operand(fn, choice, 2, load);
    Builder builder = builder_before(fn, load);
    return build_select(&builder, operand(fn, choice, 0), if_true, if_false);
  }
  Value phi = phi_create(fn, block_of(fn, choice), type_of(fn, load));
  for (uint32_t position = 0; position < operand_count(fn, choice); position++) {
    Block source = phi_block(fn, choice, position);
    Value loaded = phi_value_from(fn, phi, source);
    phi_add(fn, phi, loaded ? loaded : load_operand(fn, choice, position, load), source);
  }
  return phi;
}

static bool is_only_loaded(const Function *fn, Value pointer) {
  FOR_EACH_USE (use, fn, pointer)
    if (opcode_of(fn, use_user(fn, use)) != OP_LOAD) return false;
  return true;
}

/* &(c ? p : q)->field becomes c ? &p->field : &q->field, as after std::max on structs. */
static bool choose_fields_directly(Splitter *splitter, const Slices *slices) {
  Function *fn = splitter->fn;
  bool changed = false;
  for (const Value *choice = slices->choices.items; choice < slices->choices.items + slices->choices.count;
       choice++) {
    if (opcode_of(fn, *choice) != OP_SELECT) continue;
    FOR_EACH_USE (use, fn, *choice) {
      Value field = use_user(fn, use), arms[2];
      if (opcode_of(fn, field) != OP_GEP || operand_count(fn, field) != 2 ||
          !is_constant(fn, operand(fn, field, 1)) || !is_only_loaded(fn, field))
        continue;
      Builder builder = builder_before(fn, field);
      for (uint32_t i = 0; i < 2; i++)
        arms[i] = build(&builder, *operation_of(fn, field),
                        (Value[]){operand(fn, *choice, 1 + i), operand(fn, field, 1)}, 2);
      instruction_replace(fn, field, build_select(&builder, operand(fn, *choice, 0), arms[0], arms[1]));
      splitter->changed = changed = true;
    }
  }
  return changed;
}

static bool resolve_choices(Splitter *splitter, const Slices *slices) {
  Function *fn = splitter->fn;
  const Value *end = slices->choices.items + slices->choices.count;
  for (const Value *choice = slices->choices.items; choice < end; choice++)
    if (!can_load_early(fn, *choice)) return false;
  for (const Value *choice = slices->choices.items; choice < end; choice++) {
    if (!is_instruction(fn, *choice)) continue;
    FOR_EACH_USE (use, fn, *choice)
      instruction_replace(fn, use_user(fn, use), load_early(fn, *choice, use_user(fn, use)));
    instruction_erase(fn, *choice);
  }
  return splitter->changed = true;
}

/* ---- Rewriting accesses ---- */

/* The bytes that a slice and a piece share. */
typedef struct Share {
  const Piece *piece;
  uint64_t in_piece, in_slice, size;
  Type type; /* None for a copy or fill of memory. */
} Share;

static Share share_of(Module *module, const Slice *slice, const Piece *piece) {
  uint64_t begin = MAX(slice->begin, piece->begin), end = MIN(slice->end, piece->end);
  return (Share){piece, begin - piece->begin, begin - slice->begin, end - begin,
                 slice->type || piece->type ? shared_type(module, slice, piece) : NO_TYPE};
}

static AlignedPointer share_address(Builder *builder, Share share) {
  Value alloca = share.piece->alloca;
  return build_aligned_offset(
      builder, (AlignedPointer){alloca, operation_of(builder->fn, alloca)->align_log2}, share.in_piece);
}

static Value load_piece(Builder *builder, const Piece *piece) {
  return build_load(builder, piece->type, piece->alloca,
                    operation_of(builder->fn, piece->alloca)->align_log2);
}

static Value read_share(Builder *builder, Share share) {
  if (share.piece->type)
    return build_extract_bytes(builder, load_piece(builder, share.piece), share.in_piece, share.type);
  AlignedPointer place = share_address(builder, share);
  return build_load(builder, share.type, place.pointer, place.align_log2);
}

static void write_share(Builder *builder, Share share, Value value) {
  const Piece *piece = share.piece;
  if (piece->type) {
    bool is_whole = share.size == piece->end - piece->begin;
    Value old = is_whole ? value_poison(builder->fn, piece->type) : load_piece(builder, piece);
    value = build_insert_bytes(builder, old, share.in_piece, value);
    share.in_piece = 0;
  }
  AlignedPointer place = share_address(builder, share);
  build_store(builder, value, place.pointer, place.align_log2);
}

static void rewrite_fill(Builder *builder, Value fill, Share share) {
  Function *fn = builder->fn;
  Value byte = operand(fn, fill, 1);
  if (share.type) return write_share(builder, share, build_repeated_byte(builder, byte, share.type));
  build_memory_call(builder, intrinsic_of(fn, fill), share_address(builder, share),
                    (AlignedPointer){.pointer = byte},
                    value_unsigned(fn, type_of(fn, operand(fn, fill, 2)), share.size));
}

static void rewrite_copy(Builder *builder, const Slice *slice, Share share) {
  Function *fn = builder->fn;
  bool is_source = slice->position;
  if (is_source && !share.piece->is_written) return;
  AlignedPointer other =
      build_aligned_offset(builder, aligned_argument(fn, slice->user, !is_source), share.in_slice);
  if (!share.type) {
    AlignedPointer own = share_address(builder, share);
    build_memory_call(builder, intrinsic_of(fn, slice->user), is_source ? other : own,
                      is_source ? own : other,
                      value_unsigned(fn, type_of(fn, operand(fn, slice->user, 2)), share.size));
  } else if (is_source) {
    build_store(builder, read_share(builder, share), other.pointer, other.align_log2);
  } else {
    write_share(builder, share, build_load(builder, share.type, other.pointer, other.align_log2));
  }
}

static void rewrite_slice(Splitter *splitter, const Slices *slices, const Slice *slice) {
  Function *fn = splitter->fn;
  Value user = slice->user;
  Builder builder = builder_before(fn, user);
  Opcode op = opcode_of(fn, user);
  Value loaded = op == OP_LOAD
                     ? value_zero(fn, type_is_integer(fn->module, slice->type) ? slice->type : TYPE_I8)
                     : NO_VALUE;
  FOR_EACH_PIECE (piece, slices, slice) {
    Share share = share_of(fn->module, slice, piece);
    if (!piece->is_read) continue;
    if (op == OP_LOAD) {
      Value part = read_share(&builder, share);
      loaded = share.type == slice->type ? part : build_insert_bytes(&builder, loaded, share.in_slice, part);
    } else if (op == OP_STORE) {
      write_share(&builder, share,
                  build_extract_bytes(&builder, operand(fn, user, 0), share.in_slice, share.type));
    } else if (is_memory_fill(fn, user)) {
      rewrite_fill(&builder, user, share);
    } else {
      rewrite_copy(&builder, slice, share);
    }
  }
  if (is_memory_copy(fn, user))
    enqueue(splitter, strip_constant_offsets(fn, operand(fn, user, !slice->position)).base);
  if (loaded) value_replace_uses(fn, user, loaded);
  instruction_erase(fn, user);
}

/* ---- One alloca ---- */

static void create_piece(Splitter *splitter, Value alloca, const Slices *slices, Piece *piece) {
  Function *fn = splitter->fn;
  Operation operation = *operation_of(fn, alloca);
  operation.source_type =
      piece->type ? piece->type : type_array(fn->module, TYPE_I8, piece->end - piece->begin);
  operation.align_log2 = align_log2_after(operation.align_log2, piece->begin);
  Builder builder = builder_before(fn, alloca);
  piece->alloca = build_unfolded(&builder, operation, (Value[]){value_unsigned(fn, TYPE_I32, 1)}, 1);
  notes_of(fn, piece->alloca)->name = notes_of(fn, alloca)->name;
  FOR_EACH_DECLARATION (whole, &splitter->declarations, alloca) {
    Record part = declare_variable_piece(fn, whole, piece->alloca, piece->begin, piece->end - piece->begin);
    if (part) add_declaration(&splitter->declarations, splitter->arena, piece->alloca, part);
  }
  for (uint32_t position = 0; position < slices->addresses.count && !piece->type; position++) {
    Value marker = slices->addresses.items[position];
    if (!is_lifetime_marker(fn, marker)) continue;
    Value copy = instruction_copy(fn, marker);
    operand_set(fn, copy, 0, piece->alloca);
    instruction_insert(fn, copy, position_before(fn, marker));
  }
}

/* Cutting gains nothing if it leaves one piece of memory as large as the alloca. */
static bool is_worth_cutting(const Slices *slices, uint64_t size) {
  const Piece *piece = slices->pieces.items;
  return slices->pieces.count != 1 || piece->type || piece->end - piece->begin < size || !piece->is_read ||
         !piece->is_written;
}

static bool prepare_slices(Splitter *splitter, Value alloca, uint64_t size, Slices *slices) {
  Function *fn = splitter->fn;
  if (!find_slices(fn, splitter->slice_arena, alloca, size, slices)) return false;
  if (choose_fields_directly(splitter, slices) &&
      !find_slices(fn, splitter->slice_arena, alloca, size, slices))
    return false;
  if (slices->choices.count &&
      !(resolve_choices(splitter, slices) && find_slices(fn, splitter->slice_arena, alloca, size, slices)))
    return false;
  if (slices->has_aggregate_access && !(split_aggregate_accesses(splitter, slices) &&
                                        find_slices(fn, splitter->slice_arena, alloca, size, slices)))
    return false;
  return choose_pieces(fn, splitter->slice_arena, alloca, slices) && is_worth_cutting(slices, size);
}

static bool holds_a_scalar(const Function *fn, Value alloca) {
  Type promoted = promoted_type(fn, alloca);
  return promoted && !type_is_aggregate(fn->module, promoted);
}

static bool split_alloca(Splitter *splitter, Value alloca) {
  Function *fn = splitter->fn;
  uint64_t size;
  Slices slices;
  if (holds_a_scalar(fn, alloca) || operation_of(fn, alloca)->is_swifterror ||
      !object_size(fn, alloca, &size) || size > INT32_MAX || !prepare_slices(splitter, alloca, size, &slices))
    return false;
  for (uint32_t position = 0; position < slices.pieces.count; position++)
    if (slices.pieces.items[position].is_read)
      create_piece(splitter, alloca, &slices, &slices.pieces.items[position]);
  for (uint32_t position = 0; position < slices.accesses.count; position++)
    rewrite_slice(splitter, &slices, &slices.accesses.items[position]);
  while (slices.addresses.count) instruction_erase(fn, array_pop(&slices.addresses));
  FOR_EACH_DECLARATION (record, &splitter->declarations, alloca) record_row(fn, record)->kind = RECORD_ERASED;
  instruction_erase(fn, alloca);
  return true;
}

/* ---- Rounds ---- */

static void split_allocas(PassContext *context, Splitter *splitter) {
  Function *fn = splitter->fn;
  FOR_EACH_INSTRUCTION (value, fn, fn->entry)
    if (opcode_of(fn, value) == OP_ALLOCA && !holds_a_scalar(fn, value)) enqueue(splitter, value);
  for (uint32_t next = 0; next < splitter->pending.count; next++) {
    Value alloca = splitter->pending.items[next];
    map_set(splitter->arena, &splitter->is_pending, alloca, false);
    ArenaMark mark = arena_mark(splitter->slice_arena);
    if (opcode_of(fn, alloca) == OP_ALLOCA && REWRITE(context, split_alloca(splitter, alloca)))
      splitter->changed = true;
    arena_release(splitter->slice_arena, mark);
  }
  splitter->pending.count = 0;
}

bool sroa_pass(PassContext *context, Function *fn) {
  Value first = block_first(fn, fn->entry);
  while (first && opcode_of(fn, first) != OP_ALLOCA) first = next_instruction(fn, first);
  if (!first) return false;
  Splitter splitter = {.fn = fn,
                       .arena = context->scratch,
                       .slice_arena = &fn->module->scratch,
                       .changed = prune_unreachable(context, fn)};
  splitter.declarations = find_declarations(fn, splitter.arena);
  for (unsigned round = 0; round < LIMIT_SPLIT_ROUNDS; round++) {
    split_allocas(context, &splitter);
    ValueArray promotable = {};
    bool has_others = false;
    FOR_EACH_INSTRUCTION (value, fn, fn->entry) {
      if (opcode_of(fn, value) != OP_ALLOCA) continue;
      if (REWRITE(context, promoted_type(fn, value))) array_push(splitter.arena, &promotable, value);
      else has_others = true;
    }
    if (!promotable.count) break;
    promote_allocas(context, fn, promotable, &splitter.declarations);
    splitter.changed = true;
    if (!has_others) break;
    splitter.declarations = find_declarations(fn, splitter.arena);
  }
  return splitter.changed;
}
