/* Finds what a load would read by searching backward for earlier accesses to its bytes, its providers.
 *
 * The search follows the only path up to the first join, and then every path. Crossing a block's phis
 * translates the address, and each block is searched for one address only. If all paths end in providers,
 * phis join their values; if all but those through one edge do, a load on that edge completes them. */
#include "analysis/library.h"
#include "fold/fold.h"
#include "pass/limits.h"
#include "pass/ssa.h"
#include "scalar/bytes.h"
#include "scalar/walk.h"

typedef enum Finding { NOTHING, PROVIDER, OBSTACLE } Finding;

/* The value is `constant`, or else lies `offset` bytes into what the instruction loads, stores or fills. */
typedef struct Provider {
  Value instruction, constant;
  uint64_t offset;
} Provider;

/* The question of what a location holds at the end of a block. */
typedef struct Visit {
  Block block;
  bool wants_store; /* The address is another iteration's, and a value carried from a load gains nothing. */
  Location location;
  Provider provider;
} Visit;

typedef struct LoadSearch {
  Walk *walk;
  Value load;
  Type type;
  uint32_t steps_left;
  bool is_invariant;
  Visit root; /* About the start of the first join. */
  uint32_t count;
  Visit visits[LIMIT_LOAD_BLOCKS];
} LoadSearch;

/* ---- One instruction ---- */

/* A quick test that spares most loads a closer look. */
static bool may_share_base(const Function *fn, Value pointer, Value base) {
  for (unsigned step = 0; step < LIMIT_POINTER_STEPS && pointer != base && opcode_of(fn, pointer) == OP_GEP;
       step++)
    pointer = operand(fn, pointer, 0);
  return pointer == base || (is_constant(fn, pointer) && is_constant(fn, base));
}

static Finding examine_access(LoadSearch *search, Value access, Visit *visit) {
  Function *fn = search->walk->fn;
  bool is_store = opcode_of(fn, access) == OP_STORE;
  uint64_t offset;
  if (!is_store && visit->wants_store && access != search->load) return NOTHING;
  if (!may_share_base(fn, access_pointer(fn, access), visit->location.address.base) &&
      (!is_store || types_keep_apart(&search->walk->aliases, attachment_of(fn, access, ATTACHMENT_TBAA),
                                     visit->location.type_tag)))
    return NOTHING;
  Location accessed;
  find_location(fn, access, &accessed);
  if (location_covers(&accessed, &visit->location, &offset)) {
    Constant stored = is_store ? constant_of(fn, operand(fn, access, 0)) : NO_CONSTANT;
    Constant folded =
        stored ? fold_load_from(fn->module, search->type, stored, (int64_t)offset) : NO_CONSTANT;
    if (folded || can_take_part(fn->module, access_type(fn, access), offset, search->type)) {
      visit->provider = (Provider){access, folded ? value_constant(fn, folded) : NO_VALUE, offset};
      return PROVIDER;
    }
  }
  return is_store && !search->is_invariant && may_alias(&search->walk->aliases, &accessed, &visit->location)
             ? OBSTACLE
             : NOTHING;
}

static bool copy_or_fill_provides(LoadSearch *search, Value call, Visit *visit) {
  Function *fn = search->walk->fn;
  Location written = location_of_argument(fn, call, 0);
  uint64_t offset;
  if (!location_covers(&written, &visit->location, &offset)) return false;
  if (is_memory_fill(fn, call)) {
    if (!type_is_bytes(fn->module, search->type)) return false;
    visit->provider = (Provider){.instruction = call};
    return true;
  }
  PointerOffset source = strip_constant_offsets(fn, operand(fn, call, 1));
  const GlobalRow *row = global_row(fn->module, global_of(fn, source.base));
  if (!row->is_constant || !global_has_definitive_initializer(fn->module, row)) return false;
  Constant folded =
      fold_load_from(fn->module, search->type, row->initializer, source.offset + (int64_t)offset);
  if (folded) visit->provider = (Provider){call, value_constant(fn, folded), 0};
  return folded;
}

/* What an object holds as it comes to life at this instruction, or none. */
static Value initial_contents(const LoadSearch *search, Value instruction, Value object) {
  Function *fn = search->walk->fn;
  bool is_started =
      intrinsic_of(fn, instruction) == INTRINSIC_LIFETIME_START && operand(fn, instruction, 0) == object;
  if (instruction != object && !is_started) return NO_VALUE;
  if (opcode_of(fn, object) == OP_ALLOCA) return value_undef(fn, search->type);
  uint64_t kind = allocation_kind(fn, object);
  if (!(kind & ALLOCATION_ALLOC) || type_kind(fn->module, search->type) == KIND_TARGET) return NO_VALUE;
  if (kind & ALLOCATION_UNINITIALIZED) return value_undef(fn, search->type);
  return kind & ALLOCATION_ZEROED ? value_zero(fn, search->type) : NO_VALUE;
}

static Finding examine(LoadSearch *search, Value instruction, Visit *visit) {
  Function *fn = search->walk->fn;
  Location *location = &visit->location;
  Opcode op = opcode_of(fn, instruction);
  if (op == OP_ALLOCA || opcode_form(op) == FORM_CALL) {
    Value initial = initial_contents(search, instruction, location->object);
    if (initial) visit->provider = (Provider){instruction, initial, 0};
    if (initial ||
        (is_plain_copy_or_fill(fn, instruction) && copy_or_fill_provides(search, instruction, visit)))
      return PROVIDER;
    if (intrinsic_of(fn, instruction) == INTRINSIC_NOALIAS_SCOPE_DECL)
      location->scopes = location->excluded_scopes = NO_METADATA;
  }
  /* Above the definition of a part of the address, the same name means another value. */
  if (address_mentions(&location->address, instruction)) return OBSTACLE;
  if (opcode_has(op, OPCODE_PURE | OPCODE_DIVIDES) || op == OP_JUMP || op == OP_BRANCH) return NOTHING;
  if (is_plain_access(fn, instruction)) return examine_access(search, instruction, visit);
  return !search->is_invariant && may_write(&search->walk->aliases, instruction, location) ? OBSTACLE
                                                                                           : NOTHING;
}

/* From `last` up to the phis of its block. */
static Finding scan(LoadSearch *search, Value last, Visit *visit) {
  const Function *fn = search->walk->fn;
  for (; last && opcode_of(fn, last) != OP_PHI; last = previous_instruction(fn, last)) {
    if (!search->steps_left) return OBSTACLE;
    search->steps_left--;
    Finding finding = examine(search, last, visit);
    if (finding != NOTHING) return finding;
  }
  return visit->block == fn->entry ? OBSTACLE : NOTHING;
}

/* ---- Across edges ---- */

static bool mentions_phi_of(const Function *fn, const Address *address, Block block) {
  for (uint32_t position = 0; position < address->term_count; position++)
    if (block_of(fn, address->terms[position].index) == block) return true;
  return block_of(fn, address->base) == block;
}

/* Turns a question about the start of a block into one about the end of its predecessor. */
static bool cross_edge(const LoadSearch *search, Visit *visit, Block predecessor) {
  Function *fn = search->walk->fn;
  Block block = visit->block;
  visit->block = predecessor;
  if (!mentions_phi_of(fn, &visit->location.address, block)) return true;
  if (!(search->walk->parts & PART_PARTIAL_LOADS) ||
      operand_count(fn, block_first(fn, block)) > LIMIT_LOAD_BLOCKS ||
      !address_cross_edge(fn, &visit->location.address, type_of(fn, visit->location.pointer), block,
                          predecessor))
    return false;
  visit->location.object = underlying_object(fn, visit->location.address.base);
  visit->wants_store |= dominates(search->walk->tree, block, predecessor);
  return true;
}

static bool ask_the_same(const Visit *a, const Visit *b) {
  return a->location.address.offset == b->location.address.offset &&
         addresses_are_parallel(&a->location.address, &b->location.address);
}

/* Adds the question for one incoming edge, unless it has been asked. */
static bool ask_predecessor(LoadSearch *search, const Visit *from, Block predecessor) {
  const Dominators *tree = search->walk->tree;
  if (predecessor < tree->block_limit && !is_reachable(tree, predecessor)) return true;
  if (search->count == LIMIT_LOAD_BLOCKS || !search->steps_left) return false;
  search->steps_left--;
  Visit *added = &search->visits[search->count];
  *added = *from;
  if (!cross_edge(search, added, predecessor)) return false;
  for (const Visit *visit = search->visits; visit < added; visit++)
    if (visit->block == predecessor)
      return ask_the_same(visit, added) && (added->location.scopes || added->location.excluded_scopes ||
                                            !(visit->location.scopes || visit->location.excluded_scopes));
  search->count++;
  return true;
}

/* Whether all paths that enter the root through this predecessor have providers. */
static bool search_through(LoadSearch *search, Block first) {
  Function *fn = search->walk->fn;
  uint32_t next = search->count;
  if (!ask_predecessor(search, &search->root, first)) return false;
  for (; next < search->count; next++) {
    /* The list keeps the question as it was asked: a scan may forget scopes. */
    Visit visit = search->visits[next];
    Finding finding = scan(search, block_terminator(fn, visit.block), &visit);
    search->visits[next].provider = visit.provider;
    if (finding == OBSTACLE) return false;
    if (finding == PROVIDER) continue;
    if (visit.block == search->root.block) {
      if (!ask_the_same(&visit, &search->root) || visit.location.scopes != search->root.location.scopes ||
          visit.location.excluded_scopes != search->root.location.excluded_scopes)
        return false;
      continue;
    }
    FOR_EACH_PREDECESSOR (predecessor, fn, visit.block)
      if (!ask_predecessor(search, &visit, predecessor)) return false;
  }
  return true;
}

/* Follows the only path from an access. Leaves the root at the provider, or at the start of a join. */
static Finding search_single_path(LoadSearch *search, Value access) {
  Function *fn = search->walk->fn;
  Visit *root = &search->root;
  Finding finding = scan(search, previous_instruction(fn, access), root);
  for (Block above; finding == NOTHING && (above = sole_predecessor(fn, root->block));)
    finding = cross_edge(search, root, above) ? scan(search, block_terminator(fn, above), root) : OBSTACLE;
  return finding;
}

/* ---- Making the value ---- */

static Value provided_value(LoadSearch *search, Provider provider, Position position) {
  Function *fn = search->walk->fn;
  Builder builder = {fn, position, notes_of(fn, search->load)->location};
  Value source = provider.instruction;
  if (provider.constant) return provider.constant;
  if (is_memory_fill(fn, source)) return build_repeated_byte(&builder, operand(fn, source, 1), search->type);
  if (opcode_of(fn, source) == OP_STORE) {
    source = operand(fn, source, 0);
  } else if (!attachment_of(fn, source, ATTACHMENT_NOUNDEF) && source != search->load) {
    /* A claim that only made the earlier result poison would now reach the later load's users. */
    static const AttachmentKind claims[] = {ATTACHMENT_RANGE, ATTACHMENT_NONNULL, ATTACHMENT_ALIGN};
    for (const AttachmentKind *kind = claims; kind < claims + COUNT_OF(claims); kind++)
      if (attachment_of(fn, source, *kind) &&
          (type_of(fn, source) != search->type ||
           attachment_of(fn, source, *kind) != attachment_of(fn, search->load, *kind)))
        attachment_set(fn, source, *kind, NO_METADATA);
  }
  return build_extract_bytes(&builder, source, provider.offset, search->type);
}

static Value join_providers(LoadSearch *search, Block extra_block, Value extra) {
  Function *fn = search->walk->fn;
  const Visit *only = nullptr;
  uint32_t providers = extra != NO_VALUE;
  for (const Visit *visit = search->visits; visit < search->visits + search->count; visit++)
    if (visit->provider.instruction) providers++, only = visit;
  if (providers == 1 && only && only->provider.instruction != search->load)
    return provided_value(search, only->provider, position_before(fn, search->load));
  SsaUpdater ssa = ssa_start(fn, search->walk->arena, search->type, notes_of(fn, search->load)->name);
  if (extra) ssa_define(&ssa, extra_block, extra);
  for (const Visit *visit = search->visits; visit < search->visits + search->count; visit++)
    if (visit->provider.instruction)
      ssa_define(&ssa, visit->block,
                 provided_value(search, visit->provider, position_before_terminator(fn, visit->block)));
  Value value = ssa_value_at_start(&ssa, search->root.block);
  return value == search->load ? NO_VALUE : value;
}

/* ---- Partial redundancy ---- */

/* Whether the load runs whenever the root is entered. Sets `is_on_spine` if no branch lies between the two.
 */
static bool is_anticipated(const LoadSearch *search, bool *is_on_spine) {
  const Function *fn = search->walk->fn;
  bool is_certain = true;
  Value earlier = previous_instruction(fn, search->load);
  *is_on_spine = false;
  for (Block block = block_of(fn, search->load);; earlier = block_terminator(fn, block)) {
    for (; earlier; earlier = previous_instruction(fn, earlier))
      is_certain &= !(effects_of(fn, earlier) & EFFECTS_LEAVING);
    if (block == search->root.block) break;
    if (opcode_of(fn, block_first(fn, block)) == OP_PHI ||
        !jump_target(fn, block = sole_predecessor(fn, block)))
      return false;
  }
  *is_on_spine = true;
  return is_certain;
}

static bool is_above_root(const LoadSearch *search, Value value) {
  Block block = block_of(search->walk->fn, value), root = search->root.block;
  return !block || (block != root && dominates(search->walk->tree, block, root));
}

static bool can_recompute(const LoadSearch *search, Value value, unsigned depth) {
  const Function *fn = search->walk->fn;
  if (is_above_root(search, value)) return true;
  if (opcode_of(fn, value) == OP_PHI) return block_of(fn, value) == search->root.block;
  if (!depth || !opcode_has(opcode_of(fn, value), OPCODE_PURE) || opcode_of(fn, value) == OP_FREEZE ||
      operand_count(fn, value) > LIMIT_FOLDED_OPERANDS)
    return false;
  for (uint32_t position = 0; position < operand_count(fn, value); position++)
    if (!can_recompute(search, operand(fn, value, position), depth - 1)) return false;
  return true;
}

/* What the value will be once the root is entered from the builder's block. */
static Value recompute(const LoadSearch *search, Builder *builder, Value value) {
  Function *fn = builder->fn;
  if (is_above_root(search, value)) return value;
  if (opcode_of(fn, value) == OP_PHI) return phi_value_from(fn, value, builder->position.block);
  Value operands[LIMIT_FOLDED_OPERANDS];
  uint32_t count = operand_count(fn, value);
  for (uint32_t position = 0; position < count; position++)
    operands[position] = recompute(search, builder, operand(fn, value, position));
  return build(builder, *operation_of(fn, value), operands, count);
}

static Value complete_with_load(LoadSearch *search, Block missing) {
  Function *fn = search->walk->fn;
  Value load = search->load, pointer = operand(fn, load, 0);
  Block root = search->root.block;
  bool is_on_spine, is_certain = is_anticipated(search, &is_on_spine);
  if (!is_on_spine || !can_recompute(search, pointer, LIMIT_RECOMPUTED_DEPTH) || block_is_pad(fn, root))
    return NO_VALUE;
  if (!is_certain && !(is_above_root(search, pointer) &&
                       can_speculate_load(fn, load, position_before_terminator(fn, missing))))
    return NO_VALUE;
  if (!jump_target(fn, missing)) {
    if (dominates(search->walk->tree, root, missing) || !edge_can_split(fn, missing, root)) return NO_VALUE;
    missing = edge_split(fn, missing, root);
  }
  Builder builder = {fn, position_before_terminator(fn, missing), notes_of(fn, load)->location};
  pointer = recompute(search, &builder, pointer);
  Value added = build_unfolded(&builder, *operation_of(fn, load), &pointer, 1);
  attachment_set(fn, added, ATTACHMENT_TBAA, attachment_of(fn, load, ATTACHMENT_TBAA));
  attachment_set(fn, added, ATTACHMENT_RANGE, attachment_of(fn, load, ATTACHMENT_RANGE));
  if (!is_certain) prepare_for_speculation(fn, added);
  walk_state(search->walk, added)->is_placed = true;
  return join_providers(search, missing, added);
}

static Value search_all_paths(LoadSearch *search) {
  Walk *walk = search->walk;
  Block missing = NO_BLOCK;
  bool may_insert = walk->parts & PART_PARTIAL_LOADS && !walk_state(walk, search->load)->is_placed,
       has_provider = false;
  FOR_EACH_PREDECESSOR (predecessor, walk->fn, search->root.block) {
    uint32_t count = search->count;
    if (search_through(search, predecessor)) continue;
    if (missing || !may_insert) return NO_VALUE;
    missing = predecessor;
    search->count = count;
  }
  for (const Visit *visit = search->visits; visit < search->visits + search->count; visit++) {
    if (visit->block == missing) return NO_VALUE;
    has_provider |= visit->provider.instruction != NO_VALUE;
  }
  if (!has_provider) return NO_VALUE;
  return missing ? complete_with_load(search, missing) : join_providers(search, NO_BLOCK, NO_VALUE);
}

/* Null if the access has no fixed size. */
static LoadSearch *start_search(Walk *walk, Value access, uint32_t steps) {
  Function *fn = walk->fn;
  if (!walk->load_search) walk->load_search = arena_allocate(walk->arena, sizeof(LoadSearch));
  LoadSearch *search = walk->load_search;
  search->walk = walk;
  search->load = access;
  search->type = access_type(fn, access);
  search->steps_left = steps;
  search->count = 0;
  search->root = (Visit){.block = block_of(fn, access)};
  find_location(fn, access, &search->root.location);
  search->is_invariant =
      opcode_of(fn, access) == OP_LOAD && attachment_of(fn, access, ATTACHMENT_INVARIANT_LOAD);
  return location_has_size(&search->root.location) ? search : nullptr;
}

Value find_loaded_value(Walk *walk, Value load) {
  LoadSearch *search = start_search(walk, load, LIMIT_LOAD_STEPS);
  if (!search) return NO_VALUE;
  Finding finding = search_single_path(search, load);
  if (finding == PROVIDER && search->root.provider.instruction != load)
    return provided_value(search, search->root.provider, position_before(walk->fn, load));
  return finding == NOTHING && walk->parts & PART_GLOBAL_MEMORY ? search_all_paths(search) : NO_VALUE;
}

/* Whether the stored value was loaded from the same pointer, or is stored there elsewhere too. */
static bool was_there(const Function *fn, Value store) {
  Value stored = operand(fn, store, 0), pointer = operand(fn, store, 1);
  unsigned steps = 0;
  FOR_EACH_USE (use, fn, pointer) {
    Value other = use_user(fn, use);
    if (++steps > LIMIT_NEARBY) break;
    if (other != store && opcode_of(fn, other) == OP_STORE && operand(fn, other, 0) == stored) return true;
  }
  return opcode_of(fn, stored) == OP_LOAD && operand(fn, stored, 0) == pointer;
}

/* Whether a later load that would heed the store might, by its type, look past the earlier access. */
static bool may_change_type(const Function *fn, Value earlier, Value store) {
  Metadata old = attachment_of(fn, earlier, ATTACHMENT_TBAA);
  return old != attachment_of(fn, store, ATTACHMENT_TBAA) && (old || opcode_of(fn, earlier) == OP_LOAD);
}

bool store_repeats_contents(Walk *walk, Value store) {
  Function *fn = walk->fn;
  Value stored = operand(fn, store, 0);
  bool is_likely = was_there(fn, store);
  if (!is_likely && !(walk->is_fresh && is_constant(fn, stored))) return false;
  LoadSearch *search = start_search(walk, store, is_likely ? LIMIT_LOAD_STEPS : LIMIT_NEARBY);
  if (!search) return false;
  /* A store may give memory a new type, so earlier stores of other types count against it. */
  search->root.location.type_tag = NO_METADATA;
  if (search_single_path(search, store) != PROVIDER) return false;
  Provider provider = search->root.provider;
  if (may_change_type(fn, provider.instruction, store)) return false;
  if (provider.constant) return provider.constant == stored;
  Value source = provider.instruction;
  if (is_memory_fill(fn, source)) return repeated_byte_of(fn, stored) == operand(fn, source, 1);
  return stored == (opcode_of(fn, source) == OP_STORE ? operand(fn, source, 0) : source);
}
