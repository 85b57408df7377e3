/* Copies a callee in place of a call, and then goes over the copy: its allocas join the caller's, its returns
 * jump to what followed the call, and under an `invoke` whatever unwinds goes to that one's landing pad. */
#include "ipo/inline_call.h"

#include "analysis/alias.h"
#include "ipo/inline_debug.h"
#include "ipo/inline_scopes.h"
#include "scalar/bytes.h"

typedef struct Inlining {
  Function *fn, *callee;
  const CalleeSummary *summary;
  Value call;
  Arena *arena;
  Cloner cloner;
  bool keeps_tail_marks;

  /* Of the copy, in order. */
  ValueArray returns, calls, landing_pads, resumes;
  ValueArray unmarked_allocas; /* Those that get lifetime markers. */
  Value saved_stack;
} Inlining;

static Value call_intrinsic(Builder *builder, Intrinsic intrinsic, Value argument) {
  return build_intrinsic(builder, intrinsic, TYPE_VOID, &argument, 1, 0);
}

/* ---- Arguments ---- */

/* The copy that `byval` stands for. */
static Value copy_argument(Inlining *inlining, Value source, Type type, uint64_t alignment) {
  Function *fn = inlining->fn;
  const TypeLayout *layout = type_layout(fn->module, type);
  Operation alloca = {.op = OP_ALLOCA, .type = type_of(fn, source), .source_type = type};
  alloca.align_log2 = MAX(layout->preferred_align_log2, (uint8_t)floor_log2(alignment));
  Builder entry = {fn, position_at_start(fn, fn->entry), NO_METADATA};
  Value copy = build_unfolded(&entry, alloca, (Value[]){value_unsigned(fn, TYPE_I32, 1)}, 1);

  Builder builder = builder_before(fn, inlining->call);
  call_intrinsic(&builder, INTRINSIC_LIFETIME_START, copy);
  Value arguments[] = {copy, source, value_unsigned(fn, TYPE_I64, layout->store_size), value_bool(fn, false)};
  Value transfer = build_intrinsic(&builder, INTRINSIC_MEMCPY, TYPE_VOID, arguments, COUNT_OF(arguments), 0);
  set_aligned_argument(fn, transfer, 0, (AlignedPointer){copy, alloca.align_log2});
  set_aligned_argument(fn, transfer, 1, (AlignedPointer){source, known_align_log2(fn, source)});
  array_push(inlining->arena, &inlining->unmarked_allocas, copy);
  inlining->keeps_tail_marks = false;
  return copy;
}

static void map_arguments(Inlining *inlining) {
  Function *fn = inlining->fn;
  for (uint32_t i = 0; i < inlining->callee->argument_count; i++) {
    Value argument = operand(fn, inlining->call, i);
    uint32_t slot = SLOT_PARAMETER + i;
    Type copied = type_is_pointer(fn->module, type_of(fn, argument))
                      ? (Type)call_attribute_value(fn, inlining->call, slot, ATTRIBUTE_BYVAL, NO_TYPE)
                      : NO_TYPE;
    if (copied) {
      AttributeSet own = argument_attributes(inlining->callee, function_argument(inlining->callee, i));
      argument =
          copy_argument(inlining, argument, copied, attributes_value(fn->module, own, ATTRIBUTE_ALIGN, 1));
    }
    clone_map(&inlining->cloner, function_argument(inlining->callee, i), argument);
  }
}

/* ---- The copy ---- */

static bool has_lifetime_markers(const Function *fn, Value alloca) {
  FOR_EACH_USE (use, fn, alloca)
    if (is_lifetime_marker(fn, use_user(fn, use))) return true;
  return false;
}

/* Markers keep its slot free for other uses while the inlined code is not running. */
static void hoist_alloca(Inlining *inlining, Value alloca) {
  Function *fn = inlining->fn;
  if (!has_lifetime_markers(fn, alloca) && !operation_of(fn, alloca)->is_swifterror &&
      !function_has(fn, ATTRIBUTE_OPTNONE)) {
    Builder builder = {fn, position_after(fn, alloca), notes_of(fn, inlining->call)->location};
    call_intrinsic(&builder, INTRINSIC_LIFETIME_START, alloca);
    array_push(inlining->arena, &inlining->unmarked_allocas, alloca);
  }
  notes_of(fn, alloca)->location = NO_METADATA;
  instruction_move(fn, alloca, position_at_start(fn, fn->entry));
}

/* A `tail` call promises to leave its caller's stack alone, and that is now a larger one. */
static void adjust_call(Inlining *inlining, Value call) {
  Operation *operation = operation_of(inlining->fn, call);
  if (operation->op == OP_CALL && operation->tail != TAIL_NEVER)
    operation->tail = inlining->keeps_tail_marks && operation->tail ? TAIL_MAY : TAIL_NONE;
  array_push(inlining->arena, &inlining->calls, call);
}

static void adjust_copy(Inlining *inlining, Value first, Record first_record) {
  Function *fn = inlining->fn, *callee = inlining->callee;
  Relocator relocator = relocator_for(fn, inlining->call, callee, inlining->arena);
  for (Value value = first; value < fn->nodes.count; value++) {
    if (!is_instruction(fn, value)) continue;
    relocate_instruction(&relocator, value);
    Opcode op = opcode_of(fn, value);
    if (is_call(fn, value)) adjust_call(inlining, value);
    if (op == OP_RET) array_push(inlining->arena, &inlining->returns, value);
    if (op == OP_RESUME) array_push(inlining->arena, &inlining->resumes, value);
    if (op == OP_LANDINGPAD) array_push(inlining->arena, &inlining->landing_pads, value);
  }
  for (Record record = first_record; record < fn->records.count; record++)
    relocate_record(&relocator, record);
  if (!inlining->summary->has_static_alloca) return;
  FOR_EACH_INSTRUCTION (value, callee, callee->entry)
    if (is_static_alloca(callee, value)) hoist_alloca(inlining, copy_of(&inlining->cloner, value));
}

static void release_stack(const Inlining *inlining, Value before) {
  Builder builder = builder_before(inlining->fn, before);
  for (uint32_t i = 0; i < inlining->unmarked_allocas.count; i++)
    call_intrinsic(&builder, INTRINSIC_LIFETIME_END, inlining->unmarked_allocas.items[i]);
  if (inlining->saved_stack) call_intrinsic(&builder, INTRINSIC_STACKRESTORE, inlining->saved_stack);
}

/* ---- Unwinding ---- */

static void make_invoke(Inlining *inlining, Value call, Block handler, Block model) {
  Function *fn = inlining->fn;
  Block block = block_of(fn, call), rest = block_split(fn, next_instruction(fn, call));
  instruction_erase(fn, block_terminator(fn, block));
  uint32_t inputs = operand_count(fn, call) - 1;
  Value *operands = arena_new(inlining->arena, Value, inputs + 3);
  for (uint32_t i = 0; i < inputs; i++) operands[i] = operand(fn, call, i);
  operands[inputs] = block_label(fn, rest), operands[inputs + 1] = block_label(fn, handler);
  operands[inputs + 2] = call_callee(fn, call);
  Operation operation = {.op = OP_INVOKE, .type = type_of(fn, call), .shape = operation_of(fn, call)->shape};
  Value invoke = instruction_create(fn, operation, operands, inputs + 3);
  *notes_of(fn, invoke) = *notes_of(fn, call);
  notes_of(fn, invoke)->last_record = NO_RECORD;
  instruction_insert(fn, invoke, position_at_end(block));
  instruction_replace(fn, call, invoke);
  phis_copy_edge(fn, handler, block, model);
}

/* Intrinsics and inline assembly may not be invoked, unless the assembly says that it unwinds. */
static bool may_unwind(const Function *fn, Value call) {
  const ConstantRow *callee = constant_row(fn->module, constant_of(fn, call_callee(fn, call)));
  if (callee->kind == CONSTANT_INLINE_ASM) return callee->flags & ASM_MAY_UNWIND;
  return !intrinsic_of(fn, call) && effects_of(fn, call) & EFFECT_UNWINDS;
}

/* What the callee passes on joins the handler just after its `landingpad`. */
static void redirect_resumes(Inlining *inlining, Block handler, Value pad) {
  Function *fn = inlining->fn;
  Block body = block_split(fn, next_instruction(fn, pad)), model = block_of(fn, inlining->call);
  ValueArray outer = {};
  for (Value value = block_first(fn, handler); !is_terminator(fn, value); value = next_instruction(fn, value))
    array_push(inlining->arena, &outer, value);
  for (uint32_t i = 0; i < outer.count; i++) {
    Value value = outer.items[i], joined = phi_create(fn, body, type_of(fn, value));
    value_replace_uses(fn, value, joined);
    phi_add(fn, joined, value, handler);
    outer.items[i] = joined;
  }
  /* Only now are the handler's phis final: one may take another's value around a loop. */
  for (uint32_t i = 0; i < inlining->resumes.count; i++) {
    Value resume = inlining->resumes.items[i];
    Block block = block_of(fn, resume);
    for (uint32_t j = 0; j < outer.count; j++) {
      Value value = operand(fn, outer.items[j], 0);
      phi_add(fn, outer.items[j], value == pad ? operand(fn, resume, 0) : phi_value_from(fn, value, model),
              block);
    }
    Metadata location = notes_of(fn, resume)->location;
    instruction_erase(fn, resume);
    Value jump = append_jump(fn, block, body);
    notes_of(fn, jump)->location = location;
  }
}

/* The callee's own pads must also stop for whatever the caller's handler catches. */
static void redirect_unwinding(Inlining *inlining) {
  Function *fn = inlining->fn;
  Block handler = invoke_unwind_block(fn, inlining->call), model = block_of(fn, inlining->call);
  Value pad = first_after_phis(fn, handler);
  for (uint32_t i = 0; i < inlining->landing_pads.count; i++) {
    Value inner = inlining->landing_pads.items[i];
    for (uint32_t j = 0; j < operand_count(fn, pad); j++) operand_append(fn, inner, operand(fn, pad, j));
    operation_of(fn, inner)->is_cleanup |= operation_of(fn, pad)->is_cleanup;
  }
  /* From the last, so that no split moves more than the code up to the previous one. */
  for (uint32_t i = inlining->calls.count; i-- > 0;) {
    Value *call = &inlining->calls.items[i];
    if (opcode_of(fn, *call) != OP_CALL || !may_unwind(fn, *call)) continue;
    Block block = block_of(fn, *call);
    make_invoke(inlining, *call, handler, model);
    *call = block_terminator(fn, block);
  }
  if (inlining->resumes.count) redirect_resumes(inlining, handler, pad);
}

/* ---- Control flow ---- */

/* Returns what the callee returns. */
static Value copy_straight_body(Inlining *inlining) {
  Function *callee = inlining->callee;
  Position position = position_before(inlining->fn, inlining->call);
  Value exit = block_terminator(callee, callee->entry);
  for (Value value = block_first(callee, callee->entry); value != exit;
       value = next_instruction(callee, value))
    clone_instruction(&inlining->cloner, value, position);
  clone_records(&inlining->cloner, exit, position);
  return operand_count(callee, exit) ? clone_operand(&inlining->cloner, operand(callee, exit, 0)) : NO_VALUE;
}

/* Makes the call the last instruction of its block, or the last but a jump, and returns the block that it
 * returns to, which has no other predecessor and no phis. */
static Block split_after_call(Function *fn, Value call) {
  if (opcode_of(fn, call) == OP_CALL) return block_split(fn, next_instruction(fn, call));
  return edge_split(fn, block_of(fn, call), invoke_normal_block(fn, call));
}

static Value join_returns(Inlining *inlining, Block after) {
  Function *fn = inlining->fn;
  Type type = type_of(fn, inlining->call);
  Value result = NO_VALUE;
  if (type != TYPE_VOID && !inlining->returns.count) result = value_poison(fn, type);
  if (type != TYPE_VOID && inlining->returns.count > 1) {
    result = phi_create(fn, after, type);
    /* For the edge from the call, which has yet to go. */
    phi_add(fn, result, value_poison(fn, type), block_of(fn, inlining->call));
  }
  for (uint32_t i = 0; i < inlining->returns.count; i++) {
    Value exit = inlining->returns.items[i];
    Block block = block_of(fn, exit);
    if (type != TYPE_VOID && inlining->returns.count > 1) phi_add(fn, result, operand(fn, exit, 0), block);
    else if (type != TYPE_VOID) result = operand(fn, exit, 0);
    Metadata location = notes_of(fn, exit)->location;
    release_stack(inlining, exit);
    instruction_erase(fn, exit);
    Value jump = append_jump(fn, block, after);
    notes_of(fn, jump)->location = location;
  }
  return result;
}

/* In code that never runs, a call may be its own argument. */
static void replace_result(Function *fn, Value call, Value result) {
  if (result) value_replace_uses(fn, call, result == call ? value_poison(fn, type_of(fn, call)) : result);
}

static void inline_in_place(Inlining *inlining) {
  Function *fn = inlining->fn;
  /* The records that precede the call must come to precede the copy, so a stand-in takes them over. */
  Value anchor = NO_VALUE;
  if (notes_of(fn, inlining->call)->last_record) {
    anchor = instruction_create(fn, (Operation){.op = OP_FENCE, .type = TYPE_VOID}, nullptr, 0);
    instruction_insert(fn, anchor, position_before(fn, inlining->call));
    SWAP(notes_of(fn, anchor)->last_record, notes_of(fn, inlining->call)->last_record);
  }
  Value first = fn->nodes.count;
  Record first_record = MAX(fn->records.count, 1U);
  Value result = copy_straight_body(inlining);
  adjust_copy(inlining, first, first_record);
  release_stack(inlining, inlining->call);
  replace_result(fn, inlining->call, result);
  instruction_erase(fn, inlining->call);
  if (anchor) instruction_erase(fn, anchor);
}

static void inline_as_blocks(Inlining *inlining) {
  Function *fn = inlining->fn;
  Value call = inlining->call;
  Block after = split_after_call(fn, call);
  Value first = fn->nodes.count;
  Record first_record = MAX(fn->records.count, 1U);
  Block entry = fn->blocks.count;
  inlining->cloner.prunes = inlining->summary->is_reducible;
  clone_blocks(&inlining->cloner, inlining->summary->blocks, inlining->summary->block_count,
               block_row(fn, block_of(fn, call))->next);
  adjust_copy(inlining, first, first_record);
  /* Outside loops, scopes gain too little for what their declarations cost. */
  if (inlining->summary->has_cycle) add_argument_scopes(&inlining->cloner, call, inlining->summary);
  if (opcode_of(fn, call) == OP_INVOKE) redirect_unwinding(inlining);
  replace_result(fn, call, join_returns(inlining, after));

  Metadata location = notes_of(fn, call)->location;
  Block head = block_of(fn, call);
  terminator_erase(fn, head);
  if (opcode_of(fn, call) == OP_CALL) instruction_erase(fn, call);
  Value jump = append_jump(fn, head, entry);
  notes_of(fn, jump)->location = location;
}

ValueArray inline_call(Function *caller, Value call, Function *callee, const CalleeSummary *summary,
                       Arena *arena) {
  Inlining inlining = {.fn = caller, .callee = callee, .summary = summary, .call = call, .arena = arena};
  inlining.cloner = cloner_from(callee, caller, arena);
  inlining.cloner.folds = true;
  bool is_plain_call = opcode_of(caller, call) == OP_CALL;
  TailKind tail = is_plain_call ? operation_of(caller, call)->tail : TAIL_NONE;
  inlining.keeps_tail_marks = tail == TAIL_MAY || tail == TAIL_MUST;
  merge_inlined_attributes(caller, callee, summary);
  map_arguments(&inlining);
  if (summary->has_dynamic_alloca) {
    Builder builder = builder_before(caller, call);
    Type stack = type_pointer(caller->module, caller->module->layout->alloca_address_space);
    inlining.saved_stack = build_intrinsic(&builder, INTRINSIC_STACKSAVE, stack, nullptr, 0, 0);
  }
  if (summary->is_straight && is_plain_call) inline_in_place(&inlining);
  else inline_as_blocks(&inlining);
  return inlining.calls;
}
