/* Recognizes reductions, and brings them to the form `next = self op input`.
 *
 *   c ? (s + a) - b : s      becomes      s + (c ? a - b : 0) */
#include "vector/strategy.h"

#include "pass/limits.h"

typedef enum Identity { ZERO, ONE, ALL_ONES, LEAST, MOST } Identity;

static const struct {
  Opcode op;
  Intrinsic intrinsic, reduction;
  Identity identity;
  bool is_idempotent;
} combiners[] = {
    {OP_ADD, NOT_INTRINSIC, INTRINSIC_REDUCE_ADD, ZERO, false},
    {OP_MUL, NOT_INTRINSIC, INTRINSIC_REDUCE_MUL, ONE, false},
    {OP_AND, NOT_INTRINSIC, INTRINSIC_REDUCE_AND, ALL_ONES, true},
    {OP_OR, NOT_INTRINSIC, INTRINSIC_REDUCE_OR, ZERO, true},
    {OP_XOR, NOT_INTRINSIC, INTRINSIC_REDUCE_XOR, ZERO, false},
    {OP_FADD, NOT_INTRINSIC, INTRINSIC_REDUCE_FADD, ZERO, false},
    {OP_FMUL, NOT_INTRINSIC, INTRINSIC_REDUCE_FMUL, ONE, false},
    {OP_CALL, INTRINSIC_SMAX, INTRINSIC_REDUCE_SMAX, LEAST, true},
    {OP_CALL, INTRINSIC_SMIN, INTRINSIC_REDUCE_SMIN, MOST, true},
    {OP_CALL, INTRINSIC_UMAX, INTRINSIC_REDUCE_UMAX, ZERO, true},
    {OP_CALL, INTRINSIC_UMIN, INTRINSIC_REDUCE_UMIN, ALL_ONES, true},
    {OP_CALL, INTRINSIC_MAXNUM, INTRINSIC_REDUCE_FMAX, LEAST, true},
    {OP_CALL, INTRINSIC_MINNUM, INTRINSIC_REDUCE_FMIN, MOST, true},
    {OP_CALL, INTRINSIC_MAXIMUM, INTRINSIC_REDUCE_FMAXIMUM, LEAST, true},
    {OP_CALL, INTRINSIC_MINIMUM, INTRINSIC_REDUCE_FMINIMUM, MOST, true},
};

static Constant identity_constant(Module *module, Type type, Identity identity) {
  static const uint8_t fraction_bits[] = {
      [TYPE_HALF] = 10, [TYPE_BFLOAT] = 7, [TYPE_FLOAT] = 23, [TYPE_DOUBLE] = 52};
  uint32_t width = type_width(module, type);
  uint64_t sign = UINT64_C(1) << (width - 1);
  uint64_t bits[] = {[ZERO] = 0, [ONE] = 1, [ALL_ONES] = UINT64_MAX, [LEAST] = sign, [MOST] = sign - 1};
  if (type_is_float(type)) {
    uint64_t fraction = low_bits(fraction_bits[type]), infinity = (sign - 1) & ~fraction;
    bits[ZERO] = sign; /* Adding -0 keeps either zero. */
    bits[ONE] = infinity >> 1 & ~fraction;
    bits[LEAST] = sign | infinity;
    bits[MOST] = infinity;
  }
  return constant_unsigned(module, type, bits[identity]);
}

bool combiner_for(Module *module, Operation operation, Combiner *combiner) {
  if ((operation.op == OP_FADD || operation.op == OP_FMUL) && !(operation.flags & FLAG_REASSOC)) return false;
  /* Partial results may overflow, and an identity may be infinite, where the original order had neither. */
  operation.flags &= operation.op == OP_CALL ? FLAG_NNAN | FLAG_NSZ : FLAG_REASSOC | FLAG_CONTRACT | FLAG_NSZ;
  for (size_t i = 0; i < COUNT_OF(combiners); i++) {
    if (combiners[i].op != operation.op || combiners[i].intrinsic != operation.intrinsic) continue;
    *combiner = (Combiner){operation, combiners[i].reduction,
                           identity_constant(module, operation.type, combiners[i].identity),
                           .is_idempotent = combiners[i].is_idempotent};
    return true;
  }
  return false;
}

Value build_reduction(Builder *builder, const Combiner *combiner, Value vector) {
  Function *fn = builder->fn;
  Flags flags = combiner->operation.op == OP_FCMP ? FLAG_NNAN : combiner->operation.flags;
  Value arguments[] = {value_constant(fn, combiner->identity), vector};
  bool takes_start =
      combiner->reduction == INTRINSIC_REDUCE_FADD || combiner->reduction == INTRINSIC_REDUCE_FMUL;
  return build_intrinsic(builder, combiner->reduction, type_scalar(fn->module, type_of(fn, vector)),
                         arguments + !takes_start, 1U + takes_start, flags);
}

/* One link of a chain of updates, read as `earlier op input`. */
typedef struct Link {
  Operation operation;
  Formula earlier, input;
} Link;

typedef struct Chain {
  Formulas *all;
  Formula self;
  Combiner combiner;
  Formula identity;
  uint32_t fuel;
} Chain;

static bool read_link(const Chain *chain, Formula formula, Link *link) {
  Formulas *all = chain->all;
  StateSet state = chain->self->states;
  Operation operation = formula->operation;
  const Formula *operands = formula->operands;
  if (formula->kind != FORMULA_OPERATION || formula->operand_count < 2) return false;
  if (operation.intrinsic == INTRINSIC_FMULADD) {
    Operation product = {.op = OP_FMUL, .flags = operation.flags | FLAG_CONTRACT, .type = operation.type},
              sum = product;
    sum.op = OP_FADD;
    *link = (Link){sum, operands[2], formula_operation(all, product, operands, 2, nullptr)};
  } else if (operation.op == OP_SUB) {
    Formula zero = formula_constant(all, constant_zero(all->fn->module, operation.type));
    Formula negated = formula_operation(all, (Operation){.op = OP_SUB, .type = operation.type},
                                        (Formula[]){zero, operands[1]}, 2, nullptr);
    *link = (Link){{.op = OP_ADD, .type = operation.type}, operands[0], negated};
  } else if (operation.op == OP_FSUB) {
    operation.op = OP_FADD;
    *link = (Link){operation, operands[0], formula_unary(all, OP_FNEG, operation.type, operands[1])};
  } else {
    bool is_second = operands[1]->states & state;
    *link = (Link){operation, operands[is_second], operands[!is_second]};
  }
  return !(link->input->states & state);
}

/* The operation of the first link that is found. */
static bool find_combiner(Chain *chain, Formula formula) {
  while (formula_is(formula, OP_SELECT))
    formula = formula->operands[formula->operands[1] == chain->self ? 2 : 1];
  Link link;
  return read_link(chain, formula, &link) &&
         combiner_for(chain->all->fn->module, link.operation, &chain->combiner);
}

/* What the formula adds to the state, or null. */
static Formula contribution(Chain *chain, Formula formula) {
  Formulas *all = chain->all;
  if (formula == chain->self) return chain->identity;
  if (!chain->fuel) return nullptr;
  chain->fuel--;
  if (formula_is(formula, OP_SELECT)) {
    Formula if_true = contribution(chain, formula->operands[1]),
            if_false = contribution(chain, formula->operands[2]);
    if (!if_true || !if_false || formula->operands[0]->states & chain->self->states) return nullptr;
    chain->combiner.may_skip |= if_true == chain->identity || if_false == chain->identity;
    return formula_select(all, formula->operands[0], if_true, if_false);
  }
  Link link;
  Combiner own;
  if (!read_link(chain, formula, &link) || !combiner_for(all->fn->module, link.operation, &own))
    return nullptr;
  if (!operation_equal(own.operation, chain->combiner.operation)) return nullptr;
  Formula earlier = contribution(chain, link.earlier);
  chain->combiner.operation.flags &= own.operation.flags;
  if (!earlier || earlier == chain->identity) return earlier ? link.input : nullptr;
  /* Two inputs of `maxnum` that meet before the guard sees them could hide a signaling NaN. */
  bool is_maxnum = own.reduction == INTRINSIC_REDUCE_FMAX || own.reduction == INTRINSIC_REDUCE_FMIN;
  if (is_maxnum && !(own.operation.flags & FLAG_NNAN)) return nullptr;
  return formula_operation(all, own.operation, (Formula[]){earlier, link.input}, 2, nullptr);
}

/* A flag that stays set is an `or`, and one that stays clear an `and`, however that is spelled. The scalar
 * loop may have ignored a poison input once the flag was decided, hence the freeze. */
static bool match_flag(const Model *model, const State *state, Group *group) {
  Formulas *all = model->formulas;
  Formula values[MAX_STATES] = {}, given[2];
  for (uint32_t truth = 0; truth < 2; truth++) {
    values[state->self->number] = truth ? all->always : all->never;
    given[truth] = formula_substitute(all, state->next, values);
  }
  bool stays_set = given[true] == all->always;
  if (state->next->is_steered || (!stays_set && given[false] != all->never)) return false;
  group->input = formula_unary(all, OP_FREEZE, TYPE_I1, given[!stays_set]);
  return combiner_for(model->fn->module, (Operation){.op = stays_set ? OP_OR : OP_AND, .type = TYPE_I1},
                      &group->combiner);
}

bool match_reduction(const Model *model, const Target *target, const State *state, Group *group) {
  *group = (Group){.strategy = STRATEGY_REDUCE, .members = state->self->states};
  if (formula_type(state->self) == TYPE_I1 && match_flag(model, state, group)) return true;
  Chain chain = {.all = model->formulas, .self = state->self, .fuel = LIMIT_VECTOR_MATCH};
  if (!find_combiner(&chain, state->next)) return false;
  chain.identity = formula_constant(chain.all, chain.combiner.identity);
  if (!(group->input = contribution(&chain, state->next))) return false;
  /* A start value that is never updated meets no flag, so it may be a NaN, and keeps the sign of its zero. */
  if (chain.combiner.may_skip) chain.combiner.operation.flags &= (Flags) ~(FLAG_NNAN | FLAG_NSZ);
  group->combiner = chain.combiner;

  /* Where the machine is known, a selection does the float extremes better. */
  Operation operation = chain.combiner.operation;
  if (operation.op != OP_CALL || !type_is_float(operation.type) || operation.flags & FLAG_NNAN) return true;
  if (operation.intrinsic == INTRINSIC_MAXIMUM || operation.intrinsic == INTRINSIC_MINIMUM)
    return !target->name || target_has(target, TARGET_IEEE_MAXIMUM);
  /* `maxnum` is associative only as long as no signaling NaN takes part. */
  group->key = group->input;
  group->held = state->self;
  group->stops_at_nan = group->waits_for_number = true;
  return !target->name;
}
