/* What keeps a function from being inlined, and what inlining does to the caller's attributes. */
#include "analysis/code_size.h"
#include "ipo/inline_call.h"
#include "ir/ir.h"

/* ---- The callee alone ---- */

/* Intrinsics that are about the very function that calls them. */
static bool is_tied_to_frame(String name) {
  static const char *const prefixes[] = {"llvm.localescape",
                                         "llvm.icall.branch.funnel",
                                         "llvm.experimental.deoptimize",
                                         "llvm.coro.",
                                         "llvm.gcroot",
                                         "llvm.eh.sjlj.",
                                         "llvm.seh."};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_starts_with(name, string_from(prefixes[i]))) return true;
  return false;
}

static void summarize_call(CalleeSummary *summary, const Function *fn, Value call) {
  const Module *module = fn->module;
  Global target = global_of(fn, call_callee(fn, call));
  Intrinsic intrinsic = intrinsic_of(fn, call);
  if (target == fn->global) summary->obstacle = "it is recursive";
  if (intrinsic == INTRINSIC_VA_START) summary->obstacle = "it reads variable arguments";
  if (intrinsic == INTRINSIC_UNKNOWN &&
      is_tied_to_frame(symbol_text(module, global_row(module, target)->name)))
    summary->obstacle = "it calls an intrinsic that needs its frame";
  summary->has_noduplicate_call |= call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NODUPLICATE);
  if (intrinsic) return;
  if (call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_RETURNS_TWICE))
    summary->obstacle = "it has a call that returns twice";
  summary->has_musttail_call |= operation_of(fn, call)->tail == TAIL_MUST;
  summary->passes_vectors |= type_is_vector(module, type_of(fn, call));
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++)
    summary->passes_vectors |= type_is_vector(module, type_of(fn, operand(fn, call, i)));
}

uint32_t inlined_size(const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  /* Writing half a 64-bit register clears the rest. */
  if (op == OP_RET || (op == OP_ZEXT && type_of(fn, operand(fn, value, 0)) == TYPE_I32)) return 0;
  /* The penalty stands for the registers that a call makes its caller save. */
  bool comes_back = is_call(fn, value) && !intrinsic_of(fn, value) &&
                    opcode_of(fn, next_instruction(fn, value)) != OP_UNREACHABLE;
  return instruction_size(fn, value) + (comes_back ? LIMIT_CALL_PENALTY : 0);
}

static void summarize_instruction(CalleeSummary *summary, const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  summary->size += inlined_size(fn, value);
  if (op == OP_INDIRECTBR || op == OP_CALLBR) summary->obstacle = "it has an indirect branch";
  if (type_of(fn, value) == TYPE_TOKEN) summary->obstacle = "it defines a token";
  if (is_call(fn, value)) summarize_call(summary, fn, value);
  summary->computes_floats |= is_call(fn, value) ||
                              type_is_float(type_scalar(fn->module, type_of(fn, value))) || op == OP_FCMP ||
                              op == OP_FPTOSI || op == OP_FPTOUI;
  if (op != OP_ALLOCA) return;
  summary->has_static_alloca |= is_static_alloca(fn, value);
  uint64_t count, bytes;
  if (!is_static_alloca(fn, value) || !value_as_unsigned(fn, operand(fn, value, 0), &count))
    summary->has_dynamic_alloca = true;
  else if (ckd_mul(&bytes, count, type_size(fn->module, operation_of(fn, value)->source_type)) ||
           ckd_add(&summary->stack_bytes, summary->stack_bytes, bytes))
    summary->stack_bytes = UINT64_MAX;
}

/* The branch compares a header phi, or its next value, with a constant. */
static bool tests_counter_against_constant(const Function *fn, const Loop *loop, Value branch) {
  if (opcode_of(fn, branch) != OP_BRANCH) return false;
  Value test = operand(fn, branch, 0);
  if (opcode_of(fn, test) != OP_ICMP || !is_constant(fn, operand(fn, test, 1))) return false;
  Value counter = operand(fn, test, 0);
  if (opcode_of(fn, counter) == OP_ADD) counter = operand(fn, counter, 0);
  return opcode_of(fn, counter) == OP_PHI && block_of(fn, counter) == loop->header &&
         operand_count(fn, counter) == 2 && phi_increment(fn, loop, counter);
}

/* Whether the loop is likely to be unrolled or vectorized: it counts to a constant, or has one exit and no
 * call. */
static bool may_be_expanded(const Function *fn, const Loop *loop, Arena *arena) {
  if (loop->height) return false;
  EdgeArray exits = loop_exit_edges(fn, loop, arena);
  for (uint32_t i = 0; i < exits.count; i++)
    if (tests_counter_against_constant(fn, loop, use_user(fn, exits.items[i]))) return true;
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (is_call(fn, value) && !intrinsic_of(fn, value)) return false;
  return exits.count == 1;
}

static void summarize_shape(CalleeSummary *summary, Function *callee, Arena *arena) {
  Arena *scratch = &callee->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  const Dominators *tree = dominators_compute(callee, scratch);
  const Loops *forest = loops_compute(callee, tree, scratch);
  summary->blocks = arena_copy(arena, tree->reverse_postorder, tree->count * sizeof(Block));
  summary->block_count = tree->count;
  summary->is_reducible = !forest->has_irreducible_cycle;
  summary->has_cycle = forest->count || forest->has_irreducible_cycle;
  for (uint32_t i = 0; i < forest->count; i++) {
    if (!may_be_expanded(callee, forest->loops[i], scratch)) continue;
    FOR_EACH_LOOP_BLOCK (block, forest->loops[i])
      FOR_EACH_INSTRUCTION (value, callee, block) summary->expanding_size += instruction_size(callee, value);
  }
  arena_release(scratch, mark);
}

const CalleeSummary *summarize_callee(Function *callee, Arena *arena) {
  CalleeSummary *summary = arena_new(arena, CalleeSummary, 1);
  summary->is_straight = opcode_of(callee, block_terminator(callee, callee->entry)) == OP_RET;
  if (summary->is_straight) summary->blocks = &callee->entry, summary->block_count = 1;
  else summarize_shape(summary, callee, arena);
  for (uint32_t i = 0; i < summary->block_count; i++) {
    if (block_row(callee, summary->blocks[i])->address) summary->obstacle = "it takes the address of a block";
    FOR_EACH_INSTRUCTION (value, callee, summary->blocks[i]) summarize_instruction(summary, callee, value);
  }
  if (summary->has_musttail_call &&
      type_row(callee->module, function_global(callee)->value_type)->is_variadic)
    summary->obstacle = "it forwards variable arguments";
  return summary;
}

/* ---- Attributes ---- */

/* These change what code means or how it is checked, so caller and callee must agree on them. */
static const AttributeKind equal_kinds[] = {ATTRIBUTE_SANITIZE_ADDRESS,
                                            ATTRIBUTE_SANITIZE_HWADDRESS,
                                            ATTRIBUTE_SANITIZE_MEMTAG,
                                            ATTRIBUTE_SANITIZE_MEMORY,
                                            ATTRIBUTE_SANITIZE_THREAD,
                                            ATTRIBUTE_SANITIZE_TYPE,
                                            ATTRIBUTE_SANITIZE_REALTIME,
                                            ATTRIBUTE_SANITIZE_REALTIME_BLOCKING,
                                            ATTRIBUTE_SANITIZE_NUMERICAL_STABILITY,
                                            ATTRIBUTE_SANITIZE_ALLOC_TOKEN,
                                            ATTRIBUTE_SAFESTACK,
                                            ATTRIBUTE_SHADOWCALLSTACK,
                                            ATTRIBUTE_NOPROFILE};
static const char *const equal_keys[] = {
    "target-cpu",          "denormal-fp-math",        "denormal-fp-math-f32",       "use-soft-float",
    "sign-return-address", "sign-return-address-key", "branch-protection-pauth-lr", "guarded-control-stack",
    "ptrauth-returns",     "ptrauth-auth-traps",      "use-sample-profile"};

/* The caller keeps these only if the callee has them too. */
static const char *const promised_keys[] = {"less-precise-fpmad", "no-infs-fp-math",
                                            "no-nans-fp-math",    "no-signed-zeros-fp-math",
                                            "unsafe-fp-math",     "approx-func-fp-math"};
/* And gains these from it. */
static const AttributeKind inherited_kinds[] = {
    ATTRIBUTE_NOIMPLICITFLOAT, ATTRIBUTE_SPECULATIVE_LOAD_HARDENING, ATTRIBUTE_NULL_POINTER_IS_VALID};
static const char *const inherited_keys[] = {"no-jump-tables", "probe-stack", "stack-probe-size"};

static bool lists_feature(String list, String feature) {
  while (list.length)
    if (string_equal(string_split(&list, ','), feature)) return true;
  return false;
}

/* A feature that only the caller turns off may be one that the callee has from its processor. */
static bool lists_all(String list, String wanted, char sign) {
  while (wanted.length) {
    String feature = string_split(&wanted, ',');
    if (feature.length && feature.bytes[0] == sign && !lists_feature(list, feature)) return false;
  }
  return true;
}

/* Features of these targets only add instructions. Elsewhere one may change the meaning of code, as
 * `thumb-mode` does. */
static bool features_only_add(const Module *module) {
  String triple = symbol_text(module, module->triple);
  return string_starts_with(triple, STRING("x86_64")) || string_starts_with(triple, STRING("aarch64")) ||
         string_starts_with(triple, STRING("arm64")) || string_starts_with(triple, STRING("amdgcn"));
}

static bool features_allow(const Module *module, AttributeSet outer, AttributeSet inner,
                           bool passes_vectors) {
  String caller = attributes_string(module, outer, "target-features");
  String callee = attributes_string(module, inner, "target-features");
  if (string_equal(caller, callee)) return true;
  /* Rust names SSE2 on its intrinsics, and not on their callers. */
  bool needs_only_baseline = string_starts_with(symbol_text(module, module->triple), STRING("x86_64")) &&
                             lists_all(STRING("+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"), callee, '+');
  return !passes_vectors && features_only_add(module) &&
         (needs_only_baseline || lists_all(caller, callee, '+')) && lists_all(callee, caller, '-');
}

/* Most functions of a module have the same ones, and they come last in a set. */
static bool same_string_attributes(const Module *module, AttributeSet a, AttributeSet b) {
  const AttributeSetRow *first = attribute_set_row(module, a), *second = attribute_set_row(module, b);
  for (uint32_t i = first->count, j = second->count;; i--, j--) {
    Attribute one = i ? first->items[i - 1] : (Attribute){}, other = j ? second->items[j - 1] : (Attribute){};
    if (one.kind != ATTRIBUTE_STRING || other.kind != ATTRIBUTE_STRING)
      return one.kind != ATTRIBUTE_STRING && other.kind != ATTRIBUTE_STRING;
    if (one.key != other.key || one.value != other.value) return false;
  }
}

/* Whether `outer` has each of the string attributes of `inner` that begin with the prefix. */
static bool prefixed_keys_allow(Module *module, AttributeSet outer, AttributeSet inner, String prefix) {
  const AttributeSetRow *row = attribute_set_row(module, inner);
  for (uint32_t i = 0; i < row->count; i++)
    if (string_starts_with(symbol_text(module, row->items[i].key), prefix) &&
        attributes_with(module, outer, row->items[i]) != outer)
      return false;
  return true;
}

static bool attributes_allow(Module *module, AttributeSet outer, AttributeSet inner, bool passes_vectors) {
  for (size_t i = 0; i < COUNT_OF(equal_kinds); i++)
    if (attributes_have(module, outer, equal_kinds[i]) != attributes_have(module, inner, equal_kinds[i]))
      return false;
  if (same_string_attributes(module, outer, inner)) return true;
  for (size_t i = 0; i < COUNT_OF(equal_keys); i++)
    if (!string_equal(attributes_string(module, outer, equal_keys[i]),
                      attributes_string(module, inner, equal_keys[i])))
      return false;
  return features_allow(module, outer, inner, passes_vectors) &&
         prefixed_keys_allow(module, outer, inner, STRING("no-builtin")) &&
         prefixed_keys_allow(module, outer, inner, STRING("aarch64_")) &&
         prefixed_keys_allow(module, inner, outer, STRING("aarch64_"));
}

static const char *call_obstacle(const Function *caller, Value call, const CalleeSummary *summary) {
  static const AttributeKind kinds[] = {ATTRIBUTE_INALLOCA, ATTRIBUTE_PREALLOCATED, ATTRIBUTE_SWIFTERROR};
  if (opcode_of(caller, call) == OP_CALLBR || call_shape_of(caller, call)->bundle_count)
    return "the call has bundles or labels";
  if (opcode_of(caller, call) == OP_INVOKE &&
      opcode_of(caller, first_after_phis(caller, invoke_unwind_block(caller, call))) != OP_LANDINGPAD)
    return "the call unwinds to a funclet";
  if (summary->has_musttail_call && operation_of(caller, call)->tail == TAIL_MUST)
    return "its tail calls would be lost";
  for (uint32_t i = 0; i < call_argument_count(caller, call); i++) {
    if (!type_is_pointer(caller->module, type_of(caller, operand(caller, call, i)))) continue;
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
      if (call_has(caller, call, SLOT_PARAMETER + i, kinds[k]))
        return "an argument is passed in a special way";
    if (call_has(caller, call, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL) &&
        type_row(caller->module, type_of(caller, operand(caller, call, i)))->address_space !=
            caller->module->layout->alloca_address_space)
      return "an argument is copied to another address space";
  }
  return nullptr;
}

const char *inlining_obstacle(const Function *caller, Value call, const Function *callee,
                              const CalleeSummary *summary, bool is_forced) {
  const GlobalRow *outer = function_global(caller), *inner = function_global(callee);
  if (summary->obstacle) return summary->obstacle;
  if (!is_forced && global_is_interposable(caller->module, inner)) return "the linker may replace it";
  if (inner->calling_convention != call_shape_of(caller, call)->calling_convention)
    return "the conventions differ";
  if (function_has(callee, ATTRIBUTE_NAKED) || function_has(callee, ATTRIBUTE_PRESPLITCOROUTINE) ||
      function_has(callee, ATTRIBUTE_RETURNS_TWICE) || inner->prologue)
    return "it needs a frame of its own";
  if (inner->personality && outer->personality && inner->personality != outer->personality)
    return "the personalities differ";
  if (inner->garbage_collector != outer->garbage_collector) return "the garbage collectors differ";
  if (function_has(caller, ATTRIBUTE_STRICTFP) != function_has(callee, ATTRIBUTE_STRICTFP) &&
      (summary->computes_floats || function_has(callee, ATTRIBUTE_STRICTFP)))
    return "only one of the two is strict about floats";
  if (!is_forced && !attributes_allow(caller->module, function_attributes(caller),
                                      function_attributes(callee), summary->passes_vectors))
    return "their attributes conflict";
  return call_obstacle(caller, call, summary);
}

static AttributeSet with_stronger_protector(Module *module, AttributeSet outer, AttributeSet inner) {
  static const AttributeKind strongest_first[] = {ATTRIBUTE_SSPREQ, ATTRIBUTE_SSPSTRONG, ATTRIBUTE_SSP};
  AttributeKind strongest = ATTRIBUTE_STRING;
  for (size_t i = 0; i < COUNT_OF(strongest_first); i++) {
    AttributeKind kind = strongest_first[i];
    if (attributes_have(module, outer, kind))
      return strongest == ATTRIBUTE_STRING ? outer
                                           : attributes_with(module, attributes_without(module, outer, kind),
                                                             (Attribute){.kind = strongest});
    if (strongest == ATTRIBUTE_STRING && attributes_have(module, inner, kind)) strongest = kind;
  }
  /* A caller without a protector may have good reason. */
  return outer;
}

/* The longer of two decimal numbers is the larger, and a function without the attribute has no limit. */
static AttributeSet with_wider_vectors(Module *module, AttributeSet outer, AttributeSet inner) {
  static const char key[] = "min-legal-vector-width";
  const Attribute *wanted = attributes_find_string(module, inner, key);
  if (!attributes_find_string(module, outer, key)) return outer;
  if (!wanted) return attributes_without_string(module, outer, key);
  String own = attributes_string(module, outer, key), other = attributes_string(module, inner, key);
  bool is_wider = other.length != own.length ? other.length > own.length : string_compare(other, own) > 0;
  return is_wider ? attributes_with(module, outer, *wanted) : outer;
}

static AttributeSet merge_string_attributes(Module *module, AttributeSet outer, AttributeSet inner) {
  for (size_t i = 0; i < COUNT_OF(promised_keys); i++)
    if (!string_is(attributes_string(module, inner, promised_keys[i]), "true"))
      outer = attributes_without_string(module, outer, promised_keys[i]);
  for (size_t i = 0; i < COUNT_OF(inherited_keys); i++) {
    const Attribute *inherited = attributes_find_string(module, inner, inherited_keys[i]);
    if (inherited && !attributes_find_string(module, outer, inherited_keys[i]))
      outer = attributes_with(module, outer, *inherited);
  }
  return with_wider_vectors(module, outer, inner);
}

void merge_inlined_attributes(Function *caller, const Function *callee, const CalleeSummary *summary) {
  Module *module = caller->module;
  GlobalRow *row = function_global(caller);
  if (!row->personality) row->personality = function_global(callee)->personality;
  AttributeSet outer = function_attributes(caller), inner = function_attributes(callee);
  if (outer == inner) return;
  for (size_t i = 0; i < COUNT_OF(inherited_kinds); i++)
    if (attributes_have(module, inner, inherited_kinds[i]))
      outer = attributes_with(module, outer, (Attribute){.kind = inherited_kinds[i]});
  if (summary->has_cycle && !attributes_have(module, inner, ATTRIBUTE_MUSTPROGRESS))
    outer = attributes_without(module, outer, ATTRIBUTE_MUSTPROGRESS);
  outer = with_stronger_protector(module, outer, inner);
  if (!same_string_attributes(module, outer, inner)) outer = merge_string_attributes(module, outer, inner);
  if (outer != function_attributes(caller))
    row->attributes = attribute_list_with_slot(module, row->attributes, SLOT_FUNCTION, outer);
}
