/* Regroups trees of one associative operation, so that constants fold, equal terms combine, and the terms
 * that a loop does not change meet outside it.
 *
 * A tree is rebuilt only where that saves work, since it loses its wrap flags. Floats take part only with
 * both `reassoc` and `nsz`. */
#include <stdlib.h>

#include "pass/limits.h"
#include "pass/pass.h"
#include "simplify/builder.h"

typedef struct Term {
  Value value;
  uint32_t rank;     /* 0 for a constant, and then by the depth of the loop that computes it. */
  uint32_t position; /* In the original. */
  int64_t count;     /* Negative if it is subtracted. */
} Term;

typedef struct Tree {
  Function *fn;
  const Loops *loops;
  Value root;
  Opcode op;
  Flags flags;
  uint32_t rank;
  uint32_t varying_operations; /* Those that have a term of the root's rank below them. */
  uint32_t count;
  Term terms[LIMIT_REGROUPED_TERMS];
} Tree;

/* The operation of the trees that the instruction can belong to, or OP_ERASED. */
static Opcode family_of(const Function *fn, Value value) {
  const Flags needed = FLAG_REASSOC | FLAG_NSZ;
  Opcode op = opcode_of(fn, value);
  if (op == OP_FADD || op == OP_FMUL) return (flags_of(fn, value) & needed) == needed ? op : OP_ERASED;
  if (op == OP_SUB) return OP_ADD;
  return opcode_has(op, OPCODE_ASSOCIATES) && width_of(fn, value) > 1 ? op : OP_ERASED;
}

static bool is_inner_node(const Function *fn, Value value) {
  if (!family_of(fn, value) || !has_one_use(fn, value)) return false;
  Value user = use_user(fn, node_of(fn, value)->first_use);
  return family_of(fn, user) == family_of(fn, value) && block_of(fn, user) == block_of(fn, value);
}

static uint32_t rank_of(const Tree *tree, Value value) {
  const Function *fn = tree->fn;
  if (is_constant(fn, value)) return 0;
  const Loop *loop = innermost_loop(tree->loops, block_of(fn, value));
  while (loop && !loop_contains(loop, block_of(fn, tree->root))) loop = loop->parent;
  return loop ? loop->depth + 1 : 1;
}

/* Returns the highest rank below the value, or UINT32_MAX if the tree is too large. `room` bounds the depth.
 */
static uint32_t collect(Tree *tree, Value value, int64_t sign, uint32_t room) {
  const Function *fn = tree->fn;
  if (!room || tree->count == LIMIT_REGROUPED_TERMS) return UINT32_MAX;
  if (value != tree->root && !is_inner_node(fn, value)) {
    tree->terms[tree->count] = (Term){value, rank_of(tree, value), tree->count, sign};
    return tree->terms[tree->count++].rank;
  }
  tree->flags &= flags_of(fn, value);
  uint32_t left = collect(tree, operand(fn, value, 0), sign, room - 1);
  if (left == UINT32_MAX) return left;
  uint32_t right =
      collect(tree, operand(fn, value, 1), opcode_of(fn, value) == OP_SUB ? -sign : sign, room - 1);
  tree->varying_operations += MAX(left, right) == tree->rank;
  return MAX(left, right);
}

/* x + x + x has one term, x & x too, and x ^ x none. Returns whether that saves an operation. */
static bool merge_equal_terms(Tree *tree) {
  bool saves = false;
  if (tree->op == OP_MUL || tree->op == OP_FMUL || tree->op == OP_FADD) return false;
  for (Term *term = tree->terms; term < tree->terms + tree->count; term++)
    for (Term *twin = term + 1; twin < tree->terms + tree->count && term->count; twin++) {
      if (twin->value != term->value || !twin->count) continue;
      term->count = tree->op == OP_ADD ? term->count + twin->count : tree->op != OP_XOR;
      twin->count = 0;
      saves |= llabs(term->count) != 2;
    }
  return saves;
}

/* Invariants first, then constants if they can join them, then what varies, and constants last otherwise. */
static int compare_terms(const void *left, const void *right) {
  const Term *a = left, *b = right;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  if ((a->count < 0) != (b->count < 0)) return a->count < 0 ? 1 : -1;
  return a->position < b->position ? -1 : 1;
}

static Value append_term(const Tree *tree, Builder *builder, Value sum, Term term) {
  Function *fn = tree->fn;
  Type type = type_of(fn, term.value);
  if (!term.count) return sum;
  if (llabs(term.count) > 1 || (!sum && term.count < 0)) {
    term.value = build_binary(builder, OP_MUL, term.value, value_signed(fn, type, term.count), 0);
    term.count = 1;
  }
  return sum ? build_binary(builder, term.count < 0 ? OP_SUB : tree->op, sum, term.value, tree->flags)
             : term.value;
}

static Value rebuild(Tree *tree) {
  Builder builder = builder_before(tree->fn, tree->root);
  qsort(tree->terms, tree->count, sizeof *tree->terms, compare_terms);
  Value constant = NO_VALUE, sum = NO_VALUE;
  for (const Term *term = tree->terms; term < tree->terms + tree->count; term++) {
    if (constant && sum && term->rank == tree->rank && term[-1].rank < tree->rank) {
      sum = append_term(tree, &builder, sum, (Term){.value = constant, .count = 1});
      constant = NO_VALUE;
    }
    if (term->rank) sum = append_term(tree, &builder, sum, *term);
    else constant = append_term(tree, &builder, constant, *term);
  }
  if (constant) sum = append_term(tree, &builder, sum, (Term){.value = constant, .count = 1});
  return sum ? sum : value_zero(tree->fn, type_of(tree->fn, tree->root));
}

static bool regroup(Function *fn, const Loops *loops, Value root) {
  Tree tree = {.fn = fn, .loops = loops, .root = root, .op = family_of(fn, root), .flags = FAST_MATH_FLAGS};
  tree.rank = rank_of(&tree, root);
  if (collect(&tree, root, 1, LIMIT_REGROUPED_TERMS) == UINT32_MAX) return false;
  uint32_t constants = 0, variables = 0;
  for (const Term *term = tree.terms; term < tree.terms + tree.count; term++) {
    constants += !term->rank;
    variables += term->rank == tree.rank;
  }
  /* i + n + 1 is one address or one instruction as it stands. */
  uint32_t needed = variables + (constants == 1 && tree.op == OP_ADD);
  if (!merge_equal_terms(&tree) && constants < 2 && !(tree.rank > 1 && tree.varying_operations > needed))
    return false;
  value_replace_uses(fn, root, rebuild(&tree));
  erase_if_dead(fn, root);
  return true;
}

bool reassociate_pass(PassContext *context, Function *fn) {
  const Dominators *tree = dominators_of(context, fn);
  bool changed = false;
  for (uint32_t position = 0; position < tree->count; position++)
    FOR_EACH_INSTRUCTION (root, fn, tree->reverse_postorder[position])
      if (family_of(fn, root) && !is_inner_node(fn, root) &&
          (is_inner_node(fn, operand(fn, root, 0)) || is_inner_node(fn, operand(fn, root, 1))))
        changed |= REWRITE(context, regroup(fn, loops_of(context, fn), root));
  return changed;
}
