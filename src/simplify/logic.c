/* Minimizes trees of and, or, xor and not on up to four values, by their truth tables.
 *
 * The search finds the shortest formula that reads each value once, and may use for free the instructions
 * that live on anyway. Reading once keeps undef from gaining a use; poison in any leaf poisons the whole
 * tree, so it cannot spread further. */
#include "simplify/subject.h"

enum { MAX_LEAVES = 4, MAX_PARTS = 20, ALWAYS = 0xFFFF, NEVER_FOUND = 99 };
typedef uint16_t Table;
static const Table leaf_tables[MAX_LEAVES] = {0xAAAA, 0xCCCC, 0xF0F0, 0xFF00};

typedef struct Part {
  Value value;
  Table table;
  uint8_t leaves;   /* A bit for each that it reads. */
  bool reads_twice; /* Some leaf, which may be undef. */
  bool is_operation;
  bool dies; /* With the root, unless it is used again. */
} Part;

typedef struct Tree {
  const Function *fn;
  unsigned depth_limit, leaf_count, part_count, not_count;
  bool root_reads_twice, is_too_large;
  Part parts[MAX_PARTS];
} Tree;

static bool is_logic(Opcode op) { return op == OP_AND || op == OP_OR || op == OP_XOR; }
static Table apply(Opcode op, Table a, Table b) { return op == OP_AND ? a & b : op == OP_OR ? a | b : a ^ b; }

static Part new_leaf(unsigned number) {
  return (Part){.table = leaf_tables[number], .leaves = (uint8_t)(1U << number)};
}

static Part read_part(Tree *tree, Value value, unsigned depth);

static Part read_operation(Tree *tree, Opcode op, Value left, Value right, unsigned depth) {
  Part a = read_part(tree, left, depth + 1), b = read_part(tree, right, depth + 1);
  return (Part){NO_VALUE,
                apply(op, a.table, b.table),
                a.leaves | b.leaves,
                a.reads_twice || b.reads_twice || a.leaves & b.leaves,
                true,
                false};
}

static Part read_part(Tree *tree, Value value, unsigned depth) {
  const Function *fn = tree->fn;
  if (value_is_all_ones(fn, value)) {
    tree->not_count++;
    return (Part){.table = ALWAYS};
  }
  for (unsigned i = 0; i < tree->part_count; i++)
    if (tree->parts[i].value == value) return tree->parts[i];
  Part part = {};
  if (is_logic(opcode_of(fn, value)) && depth < tree->depth_limit)
    part = read_operation(tree, opcode_of(fn, value), operand(fn, value, 0), operand(fn, value, 1), depth);
  else if (tree->leaf_count == MAX_LEAVES) tree->is_too_large = true;
  else part = new_leaf(tree->leaf_count++);
  part.value = value;
  if (tree->part_count == MAX_PARTS) tree->is_too_large = true;
  else tree->parts[tree->part_count++] = part;
  return part;
}

/* Reads as deep as the number of leaves allows; false if the tree has nothing to gain. */
static bool read_tree(Tree *tree, const Function *fn, Opcode op, Value left, Value right, Table *table) {
  if (!is_logic(opcode_of(fn, left)) && !is_logic(opcode_of(fn, right))) return false;
  tree->fn = fn;
  for (tree->depth_limit = LIMIT_TREE_DEPTH + 1; tree->depth_limit > 1; tree->depth_limit--) {
    tree->leaf_count = tree->part_count = tree->not_count = 0;
    tree->is_too_large = false;
    Part root = read_operation(tree, op, left, right, 0);
    *table = root.table;
    tree->root_reads_twice = root.reads_twice;
    if (!tree->is_too_large) return root.reads_twice || tree->not_count > 1;
  }
  return false;
}

static bool is_reusable(const Tree *tree, const Part *part) {
  return !part->reads_twice || is_never_undef(tree->fn, part->value);
}

Value reduce_logic(const Subject *subject) {
  Tree tree;
  Table table;
  if (!read_tree(&tree, subject->fn, subject->operation.op, subject->operands[0], subject->operands[1],
                 &table))
    return NO_VALUE;
  if (!table || table == ALWAYS) return value_signed(subject->fn, subject->operation.type, table ? -1 : 0);
  for (unsigned i = 0; i < tree.part_count; i++)
    if (tree.parts[i].table == table && is_reusable(&tree, &tree.parts[i])) return tree.parts[i].value;
  return NO_VALUE;
}

/* ---- Search ---- */

/* The function with these leaves fixed, each to its bit of `assignment`. */
static Table restricted(Table table, unsigned leaves, unsigned assignment) {
  for (unsigned leaf = 0; leaf < MAX_LEAVES; leaf++) {
    if (!(leaves >> leaf & 1)) continue;
    unsigned distance = 1U << leaf;
    unsigned half =
        assignment >> leaf & 1 ? (table & leaf_tables[leaf]) >> distance : table & (Table)~leaf_tables[leaf];
    table = (Table)(half | half << distance);
  }
  return table;
}

static unsigned leaves_of(Table table) {
  unsigned leaves = 0;
  for (unsigned leaf = 0; leaf < MAX_LEAVES; leaf++)
    leaves |= (unsigned)(restricted(table, 1U << leaf, 0) != table) << leaf;
  return leaves;
}

/* Splits a function into `left op right`, where `left` reads just these leaves and `right` none of them. */
static bool split(Table table, Opcode op, unsigned leaves, Table sides[2]) {
  for (unsigned side = 0; side < 2; side++) {
    unsigned fixed = side ? leaves : ~leaves & 15;
    sides[side] = restricted(table, fixed, 0);
    for (unsigned assignment = fixed; assignment && op != OP_XOR; assignment = (assignment - 1) & fixed)
      sides[side] = apply(op == OP_AND ? OP_OR : OP_AND, sides[side], restricted(table, fixed, assignment));
  }
  if (op == OP_XOR && table & 1) sides[1] = (Table)~sides[1];
  return apply(op, sides[0], sides[1]) == table;
}

typedef struct Formula {
  unsigned cost;
  Value existing;
  Opcode op; /* With ALWAYS on the right for a `not`. */
  Table sides[2];
} Formula;

static Formula best_formula(const Tree *tree, Table table, bool may_invert) {
  Formula best = {.cost = NEVER_FOUND};
  unsigned leaves = leaves_of(table), lowest = leaves & -leaves;
  for (unsigned i = 0; i < tree->part_count; i++) {
    const Part *part = &tree->parts[i];
    if (part->table == table && !part->dies && !part->reads_twice) return (Formula){.existing = part->value};
  }
  if (may_invert)
    best = (Formula){
        1 + best_formula(tree, (Table)~table, false).cost, NO_VALUE, OP_XOR, {(Table)~table, ALWAYS}};
  for (unsigned left = (leaves - 1) & leaves; left; left = (left - 1) & leaves)
    for (Opcode op = OP_AND; op <= OP_XOR && left & lowest; op++) {
      Formula formula = {.op = op};
      if (!split(table, op, left, formula.sides)) continue;
      for (int turn = 0; turn <= (op == OP_XOR); turn++) {
        formula.cost = 1 + best_formula(tree, formula.sides[0], true).cost +
                       best_formula(tree, formula.sides[1], true).cost;
        if (formula.cost < best.cost) best = formula;
        formula.sides[0] = (Table)~formula.sides[0];
        formula.sides[1] = (Table)~formula.sides[1];
      }
    }
  return best;
}

static Value build_formula(Builder *builder, const Tree *tree, Table table, bool may_invert) {
  Formula formula = best_formula(tree, table, may_invert);
  if (formula.existing) return formula.existing;
  if (formula.sides[1] == ALWAYS)
    return build_not(builder, build_formula(builder, tree, formula.sides[0], false));
  Value left = build_formula(builder, tree, formula.sides[0], true);
  return build_binary(builder, formula.op, left, build_formula(builder, tree, formula.sides[1], true), 0);
}

/* A part that several others use dies if they all do. Users stand after their operands among the parts. */
static unsigned count_dying(Tree *tree, Value root) {
  const Function *fn = tree->fn;
  unsigned count = 1;
  for (unsigned i = tree->part_count; i--;) {
    Part *part = &tree->parts[i];
    if (!part->is_operation) continue;
    part->dies = true;
    FOR_EACH_USE (use, fn, part->value) {
      unsigned user = i + 1;
      while (user < tree->part_count && tree->parts[user].value != use_user(fn, use)) user++;
      if (!(part->dies = user < tree->part_count ? tree->parts[user].dies : use_user(fn, use) == root)) break;
    }
    count += part->dies;
  }
  return count;
}

Value combine_logic(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Tree tree;
  Table table;
  if (!read_tree(&tree, fn, opcode_of(fn, instruction), operand(fn, instruction, 0),
                 operand(fn, instruction, 1), &table) ||
      !leaves_of(table))
    return NO_VALUE;
  unsigned dying = count_dying(&tree, instruction), cost = best_formula(&tree, table, true).cost;
  /* One instruction is a gain even if nothing else dies, if it reads a leaf less often. */
  bool gains = cost < dying || (cost == 1 && tree.root_reads_twice);
  return gains ? build_formula(builder, &tree, table, true) : NO_VALUE;
}
