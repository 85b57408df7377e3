/* The IR core against simple models of it, on seeded random functions. */
#include "support/unit.h"

#include "analysis/loops.h"
#include "ir/ir.h"

enum { TRIALS = 300, MOST_BLOCKS = 14 };

static Function *new_function(Module *module) {
  Global global = global_create(module, symbol_intern(module, STRING("f")), 0);
  global_row(module, global)->value_type =
      type_function(module, TYPE_VOID, (Type[]){TYPE_I1, TYPE_I32}, 2, false);
  global_append(module, global, GLOBAL_FUNCTION);
  return function_create(module, global);
}

/* Every block but the entry has a phi, which lists one constant for each edge. */
static Function *random_graph(Module *module, Random *random) {
  Function *fn = new_function(module);
  uint32_t count = 2 + random_below(random, MOST_BLOCKS - 1);
  for (uint32_t i = 0; i < count; i++) block_create(fn, NO_BLOCK);
  FOR_EACH_BLOCK (block, fn)
    if (block != fn->entry) phi_create(fn, block, TYPE_I32);
  FOR_EACH_BLOCK (block, fn) {
    Block a = 2 + random_below(random, count - 1), b = 2 + random_below(random, count - 1);
    uint32_t kind = random_below(random, 8);
    if (kind == 0) append_unreachable(fn, block);
    else if (kind < 3) append_jump(fn, block, a);
    else append_branch(fn, block, function_argument(fn, 0), a, b);
    FOR_EACH_SUCCESSOR (successor, fn, block)
      phi_add(fn, block_first(fn, successor), value_unsigned(fn, TYPE_I32, block), block);
  }
  return fn;
}

/* The blocks that `from` leads to without passing `barrier`, as bits. */
static uint64_t reached(const Function *fn, Block from, Block barrier) {
  uint64_t set = from == barrier ? 0 : UINT64_C(1) << from;
  for (uint64_t before = 0; before != set;) {
    before = set;
    FOR_EACH_BLOCK (block, fn)
      FOR_EACH_SUCCESSOR (successor, fn, block)
        if (set >> block & 1 && successor != barrier) set |= UINT64_C(1) << successor;
  }
  return set;
}

TEST(dominance_means_that_no_path_goes_around) {
  Random random = {1};
  for (int trial = 0; trial < TRIALS; trial++) {
    Heap heap = {};
    Function *fn = random_graph(module_create(&heap), &random);
    const Dominators *tree = dominators_compute(fn, &fn->module->arena);
    uint64_t reachable = reached(fn, fn->entry, NO_BLOCK);
    FOR_EACH_BLOCK (above, fn) {
      uint64_t dominated = reachable & ~reached(fn, fn->entry, above);
      assert_int_equal(is_reachable(tree, above), reachable >> above & 1);
      FOR_EACH_BLOCK (below, fn) assert_int_equal(dominates(tree, above, below), dominated >> below & 1);
    }
    heap_destroy(&heap);
  }
}

static bool is_in_natural_loop(const Function *fn, const Dominators *tree, Block header, Block block) {
  FOR_EACH_PREDECESSOR (latch, fn, header)
    if (dominates(tree, header, latch) && is_reachable(tree, block) &&
        (block == header || reached(fn, block, header) >> latch & 1))
      return true;
  return false;
}

TEST(a_loop_is_what_reaches_a_back_edge) {
  Random random = {2};
  for (int trial = 0; trial < TRIALS; trial++) {
    Heap heap = {};
    Function *fn = random_graph(module_create(&heap), &random);
    const Dominators *tree = dominators_compute(fn, &fn->module->arena);
    const Loops *forest = loops_compute(fn, tree, &fn->module->arena);
    FOR_EACH_BLOCK (header, fn) {
      const Loop *loop = innermost_loop(forest, header);
      assert_int_equal(loop && loop->header == header, is_in_natural_loop(fn, tree, header, header));
      if (!loop || loop->header != header) continue;
      uint64_t listed = 0;
      FOR_EACH_LOOP_BLOCK (block, loop) listed |= UINT64_C(1) << block;
      assert_int_equal(loop->blocks[0], header);
      FOR_EACH_BLOCK (block, fn) {
        assert_int_equal(loop_contains(loop, block), is_in_natural_loop(fn, tree, header, block));
        assert_int_equal(loop_contains(loop, block), listed >> block & 1);
      }
    }
    heap_destroy(&heap);
  }
}

/* Use lists hold exactly the operands, and phis list exactly the edges. */
static void assert_consistent(const Function *fn) {
  uint32_t operands = 0, uses = 0;
  for (Value value = 1; value < fn->nodes.count; value++) {
    operands += operand_count(fn, value);
    FOR_EACH_USE (use, fn, value) {
      assert_int_equal(operand(fn, use_user(fn, use), use_position(fn, use)), value);
      uses++;
    }
  }
  assert_int_equal(uses, operands);
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_PHI (phi, fn, block) {
      uint64_t balance = 0;
      FOR_EACH_PREDECESSOR (predecessor, fn, block) balance += hash_mix(0, predecessor);
      for (uint32_t i = 0; i < operand_count(fn, phi); i++) balance -= hash_mix(0, phi_block(fn, phi, i));
      assert_int_equal(balance, 0);
    }
}

static void edit_at_random(Function *fn, Random *random) {
  Block block = 1 + random_below(random, fn->blocks.count - 1);
  if (block_is_erased(fn, block)) return;
  Use edge = edge_at_or_after(fn, block, NO_USE);
  Block successor = edge ? edge_target(fn, edge) : NO_BLOCK, predecessor = sole_predecessor(fn, block);
  switch (random_below(random, 6)) {
  case 0: block_split(fn, block_terminator(fn, block)); break;
  case 1:
    if (successor) edge_split(fn, block, successor);
    break;
  case 2:
    if (successor) terminator_become_jump(fn, block, successor);
    break;
  case 3:
    if (predecessor && predecessor != block && jump_target(fn, predecessor))
      block_merge_into_predecessor(fn, block);
    break;
  case 4: erase_unreachable_blocks(fn); break;
  default: function_compact(fn);
  }
}

TEST(edits_keep_uses_and_phis_in_step) {
  Random random = {3};
  for (int trial = 0; trial < TRIALS; trial++) {
    Heap heap = {};
    Function *fn = random_graph(module_create(&heap), &random);
    for (int edit = 0; edit < 20; edit++) {
      edit_at_random(fn, &random);
      assert_consistent(fn);
    }
    heap_destroy(&heap);
  }
}

TEST(debug_records_follow_replacements_and_outlive_their_place) {
  Heap heap = {};
  Function *fn = new_function(module_create(&heap));
  Block block = block_create(fn, NO_BLOCK);
  Value argument = function_argument(fn, 1), values[2];
  for (int i = 0; i < 2; i++) {
    values[i] = instruction_create(fn, (Operation){.op = OP_FREEZE, .type = TYPE_I32}, &argument, 1);
    instruction_insert(fn, values[i], position_at_end(block));
    record_insert(fn, (RecordRow){.kind = RECORD_VALUE, .value_count = 1}, &values[i],
                  position_at_end(block));
  }
  append_unreachable(fn, block);
  instruction_replace(fn, values[0], argument);
  instruction_erase(fn, values[1]);
  function_compact(fn);

  Value terminator = block_first(fn, fn->entry);
  Record first = record_after(fn, terminator, NO_RECORD), second = record_after(fn, terminator, first);
  assert_int_equal(record_value(fn, first, 0), argument);
  assert_int_equal(record_value(fn, second, 0), value_poison(fn, TYPE_I32));
  assert_int_equal(record_after(fn, terminator, second), NO_RECORD);
  assert_false(has_uses(fn, argument));
  heap_destroy(&heap);
}

TEST(layouts_follow_the_string) {
  Heap heap = {};
  Module *module = module_create(&heap);
  Type members[] = {TYPE_I8, TYPE_I64, TYPE_X86_FP80, type_pointer(module, 3)},
       record = type_struct(module, members, 4, false);
  assert_int_equal(type_layout(module, record)->offsets[1], 4);
  assert_null(module_set_layout(module, STRING("e-p3:32:32-i64:64-f80:128-n8:16:32:64-ni:3")));
  const TypeLayout *layout = type_layout(module, record);
  assert_memory_equal(layout->offsets, ((uint64_t[]){0, 8, 16, 32}), 4 * sizeof(uint64_t));
  assert_int_equal(layout->size, 48);
  assert_int_equal(type_size(module, type_struct(module, members, 4, true)), 29);
  assert_int_equal(type_size(module, type_vector(module, TYPE_FLOAT, 3)), 16);
  assert_int_equal(type_store_size(module, type_integer(module, 33)), 5);
  assert_true(pointer_rule(module, members[3])->is_non_integral);
  assert_non_null(module_set_layout(module, STRING("i64:12")));

  Type cyclic = type_identified_struct(module, NO_SYMBOL);
  type_set_body(module, cyclic, &cyclic, 1, false);
  assert_false(type_layout(module, cyclic)->is_sized);
  heap_destroy(&heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dominance_means_that_no_path_goes_around),
      cmocka_unit_test(a_loop_is_what_reaches_a_back_edge),
      cmocka_unit_test(edits_keep_uses_and_phis_in_step),
      cmocka_unit_test(debug_records_follow_replacements_and_outlive_their_place),
      cmocka_unit_test(layouts_follow_the_string),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
