/* Pushes a complement or a negation into an expression that absorbs it: ~(a < b | ~c) is a >= b & c.
 *
 * A recipe says how one operation is flipped. The growth in instructions is measured
 * first, so that nothing is built in vain. Flipped operations lose their flags. */
#include "simplify/subject.h"

typedef enum Flip { COMPLEMENT, NEGATION } Flip;
enum { IMPOSSIBLE = 100, MAX_RECIPES = 2 };

/* An operation that gives the flipped value, once the operands marked in `flipped` are flipped too. */
typedef struct Recipe {
  Operation operation;
  Value operands[3];
  uint32_t count;
  unsigned flipped;
} Recipe;

static Intrinsic opposite_extreme(Intrinsic intrinsic) {
  switch (intrinsic) {
  case INTRINSIC_SMAX: return INTRINSIC_SMIN;
  case INTRINSIC_SMIN: return INTRINSIC_SMAX;
  case INTRINSIC_UMAX: return INTRINSIC_UMIN;
  case INTRINSIC_UMIN: return INTRINSIC_UMAX;
  default: return NOT_INTRINSIC;
  }
}

static Recipe binary_recipe(Type type, Opcode op, Value left, Value right, unsigned flipped) {
  return (Recipe){{.op = op, .type = type}, {left, right}, 2, flipped};
}

static unsigned complement_recipes(const Function *fn, Recipe same, Recipe recipes[MAX_RECIPES]) {
  Value a = same.operands[0], b = same.operands[1];
  Operation *operation = &recipes[0].operation;
  recipes[0] = same;
  switch (operation->op) {
  case OP_AND:
  case OP_OR:
    recipes[0] = binary_recipe(operation->type, operation->op == OP_AND ? OP_OR : OP_AND, a, b, 3);
    return 1;
  case OP_SUB: recipes[0] = binary_recipe(operation->type, OP_ADD, a, b, 1); return 1;
  case OP_ICMP:
  case OP_FCMP: operation->predicate = predicate_inverse(operation->predicate); return 1;
  case OP_ASHR:
  case OP_SEXT: recipes[0].flipped = 1; return 1;
  case OP_CALL:
    recipes[0].flipped = 3;
    return (operation->intrinsic = opposite_extreme(operation->intrinsic)) &&
           is_ordinary_call(fn->module, *operation);
  default: return 0;
  }
}

static unsigned negation_recipes(Function *fn, Recipe same, Recipe recipes[MAX_RECIPES]) {
  Value a = same.operands[0], b = same.operands[1];
  Operation *operation = &recipes[0].operation;
  uint64_t constant;
  recipes[0] = same;
  switch (operation->op) {
  case OP_SUB: recipes[0] = binary_recipe(operation->type, OP_SUB, b, a, 0); return 1;
  case OP_SHL: recipes[0].flipped = 1; return 1;
  case OP_ZEXT:
  case OP_SEXT: operation->op = operation->op == OP_ZEXT ? OP_SEXT : OP_ZEXT; return is_boolean(fn, a);
  case OP_LSHR:
  case OP_ASHR:
    operation->op = operation->op == OP_LSHR ? OP_ASHR : OP_LSHR;
    return as_bits(fn, b, &constant) && constant == width_of(fn, a) - 1;
  case OP_XOR:
    recipes[0] = binary_recipe(operation->type, OP_ADD, a, value_unsigned(fn, operation->type, 1), 0);
    return value_is_all_ones(fn, b);
  default: return 0;
  }
}

static unsigned find_recipes(Function *fn, Flip flip, Value value, Recipe recipes[MAX_RECIPES]) {
  Recipe same = {*operation_of(fn, value), {NO_VALUE}, operand_count(fn, value), 0};
  if (same.count > COUNT_OF(same.operands) || !is_lanewise(fn->module, same.operation)) return 0;
  for (uint32_t i = 0; i < same.count; i++) same.operands[i] = operand(fn, value, i);
  Opcode op = same.operation.op;
  if (op != OP_FCMP) same.operation.flags = 0;
  if (op == OP_SELECT || op == OP_TRUNC) {
    recipes[0] = same;
    recipes[0].flipped = op == OP_SELECT ? 6 : 1;
    return 1;
  }
  if (op != OP_ADD && op != (flip == COMPLEMENT ? OP_XOR : OP_MUL))
    return (flip == COMPLEMENT ? complement_recipes(fn, same, recipes) : negation_recipes(fn, same, recipes));
  for (unsigned i = 0; i < 2; i++)
    recipes[i] = binary_recipe(same.operation.type, op == OP_ADD ? OP_SUB : op, same.operands[i],
                               same.operands[1 - i], 1);
  return 2;
}

/* The value of which this one is the flip, or none. */
static Value unflipped(const Function *fn, Flip flip, Value value) {
  if (flip == COMPLEMENT) return as_not(fn, value);
  return opcode_of(fn, value) == OP_SUB && value_is_zero(fn, operand(fn, value, 0)) ? operand(fn, value, 1)
                                                                                    : NO_VALUE;
}

/* The instructions gained if one use of the value is replaced by its flip, and the best way to do it. */
static int growth_of(Function *fn, Flip flip, Value value, unsigned depth, Recipe *best) {
  if (is_constant(fn, value)) return is_literal(fn, value) ? 0 : IMPOSSIBLE;
  if (unflipped(fn, flip, value)) return -has_one_use(fn, value);
  if (depth == LIMIT_TREE_DEPTH || !has_one_use(fn, value)) return IMPOSSIBLE;
  Recipe recipes[MAX_RECIPES];
  int least = IMPOSSIBLE;
  for (unsigned r = 0, count = find_recipes(fn, flip, value, recipes); r < count; r++) {
    int growth = 0;
    for (uint32_t i = 0; i < recipes[r].count && growth < IMPOSSIBLE / 2; i++)
      if (recipes[r].flipped >> i & 1)
        growth += growth_of(fn, flip, recipes[r].operands[i], depth + 1, nullptr);
    if (growth >= least) continue;
    least = growth;
    if (best) *best = recipes[r];
  }
  return least;
}

/* Plans are made before anything is built, since new instructions add uses. */
typedef struct Plan {
  Value value;
  Recipe recipe; /* Without operands if the value is a constant or a flip already. */
  struct Plan *operands[3];
} Plan;

static Plan *make_plan(Function *fn, Flip flip, Value value, unsigned depth) {
  Plan *plan = arena_new(&fn->module->scratch, Plan, 1);
  plan->value = value;
  growth_of(fn, flip, value, depth, &plan->recipe);
  for (uint32_t i = 0; i < plan->recipe.count; i++)
    if (plan->recipe.flipped >> i & 1)
      plan->operands[i] = make_plan(fn, flip, plan->recipe.operands[i], depth + 1);
  return plan;
}

static Value carry_out(Builder *builder, Flip flip, Plan *plan) {
  Function *fn = builder->fn;
  Recipe *recipe = &plan->recipe;
  if (is_constant(fn, plan->value))
    return build_binary(builder, OP_SUB,
                        value_signed(fn, type_of(fn, plan->value), flip == COMPLEMENT ? -1 : 0), plan->value,
                        0);
  if (!recipe->count) return unflipped(fn, flip, plan->value);
  for (uint32_t i = 0; i < recipe->count; i++)
    if (plan->operands[i]) recipe->operands[i] = carry_out(builder, flip, plan->operands[i]);
  return build_like(builder, recipe->operation, recipe->operation.type, recipe->operands, recipe->count);
}

/* Replaces one or two values by their flips, if that grows the code by no more than `allowance`. */
static bool flip_values(Builder *builder, Flip flip, Value *values, unsigned count, int allowance) {
  Function *fn = builder->fn;
  for (unsigned i = 0; i < count && allowance > -IMPOSSIBLE / 2; i++)
    allowance -= growth_of(fn, flip, values[i], 0, nullptr);
  if (allowance < 0) return false;
  ArenaMark mark = arena_mark(&fn->module->scratch);
  Plan *plans[] = {make_plan(fn, flip, values[0], 0),
                   count > 1 ? make_plan(fn, flip, values[1], 0) : nullptr};
  for (unsigned i = 0; i < count; i++) values[i] = carry_out(builder, flip, plans[i]);
  arena_release(&fn->module->scratch, mark);
  return true;
}

/* A select takes the opposite condition if that is shorter, or makes it a logical `and` or `or`. */
static Value swap_arms(Builder *builder, Value select) {
  Function *fn = builder->fn;
  Value condition = operand(fn, select, 0), if_true = operand(fn, select, 1),
        if_false = operand(fn, select, 2);
  int allowance = -1;
  if (is_boolean(fn, select)) {
    if (value_is_all_ones(fn, if_true) || value_is_zero(fn, if_false)) return NO_VALUE;
    allowance += value_is_zero(fn, if_true) || value_is_all_ones(fn, if_false);
  }
  if (is_constant(fn, condition) || !flip_values(builder, COMPLEMENT, &condition, 1, allowance))
    return NO_VALUE;
  return build(builder, *operation_of(fn, select), (Value[]){condition, if_false, if_true}, 3);
}

Value combine_flips(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Operation operation = *operation_of(fn, instruction);
  if (operation.op == OP_CALL && !opposite_extreme(operation.intrinsic)) return NO_VALUE;
  Value v[] = {operand(fn, instruction, 0), operand(fn, instruction, 1)};
  if (type_scalar_kind(fn->module, type_of(fn, v[0])) != KIND_INTEGER) return NO_VALUE;
  switch (operation.op) {
  case OP_SUB:
    if (flip_values(builder, NEGATION, &v[1], 1, value_is_zero(fn, v[0]) ? 0 : -1))
      return build_binary(builder, OP_ADD, v[0], v[1], 0);
    return flip_values(builder, COMPLEMENT, v, 2, -1) ? build_binary(builder, OP_SUB, v[1], v[0], 0)
                                                      : NO_VALUE;
  case OP_XOR:
    return flip_values(builder, COMPLEMENT, v, 2, as_not(fn, instruction) ? 0 : -1)
               ? build_binary(builder, OP_XOR, v[0], v[1], 0)
               : NO_VALUE;
  case OP_ICMP:
    return flip_values(builder, COMPLEMENT, v, 2, -1)
               ? build_compare(builder, predicate_swapped(operation.predicate), v[0], v[1])
               : NO_VALUE;
  case OP_SELECT: return swap_arms(builder, instruction);
  default:
    if (!flip_values(builder, COMPLEMENT, v, 2, -2)) return NO_VALUE;
    return build_not(
        builder,
        operation.op == OP_CALL
            ? build_intrinsic(builder, opposite_extreme(operation.intrinsic), operation.type, v, 2, 0)
            : build_binary(builder, operation.op == OP_AND ? OP_OR : OP_AND, v[0], v[1], 0));
  }
}

/* A branch on `!c` becomes one on `c`, with its targets and their weights, the last two entries, swapped. */
Value combine_branch(Builder *builder, Value branch) {
  Function *fn = builder->fn;
  Value condition = as_not(fn, operand(fn, branch, 0)), if_true = operand(fn, branch, 1);
  if (!condition) return NO_VALUE;
  operand_set(fn, branch, 0, condition);
  operand_set(fn, branch, 1, operand(fn, branch, 2));
  operand_set(fn, branch, 2, if_true);
  Metadata profile = attachment_of(fn, branch, ATTACHMENT_PROF), entries[4];
  uint32_t count = profile ? metadata_operand_count(fn->module, profile) : 0;
  if (count < 3 || count > COUNT_OF(entries)) return branch;
  for (uint32_t i = 0; i < count; i++) entries[i] = metadata_operand(fn->module, profile, i);
  SWAP(entries[count - 2], entries[count - 1]);
  attachment_set(fn, branch, ATTACHMENT_PROF, metadata_tuple(fn->module, entries, count));
  return branch;
}
