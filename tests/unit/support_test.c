/* Memory, containers and strings. The containers are compared with plain arrays under random edits. */
#include "support/array.h"
#include "support/buffer.h"
#include "support/map.h"
#include "support/unit.h"

static void assert_text(String string, const char *expected) {
  assert_int_equal(string.length, strlen(expected));
  assert_true(string_is(string, expected));
}

TEST(bit_helpers_hold_at_the_edges) {
  assert_false(is_power_of_two(0));
  assert_true(is_power_of_two(UINT64_C(1) << 63));
  assert_int_equal(floor_log2(UINT64_MAX), 63);
  assert_int_equal(round_up(17, 8), 24);
  assert_int_equal(low_bits(0), 0);
  assert_int_equal(low_bits(64), UINT64_MAX);
  assert_true(sign_extend(1, 1) == -1);
  assert_true(sign_extend(0x17f, 8) == 127);
}

TEST(strings_split_and_order) {
  String rest = STRING("a,,bc");
  assert_text(string_split(&rest, ','), "a");
  assert_text(string_split(&rest, ','), "");
  assert_text(string_split(&rest, ','), "bc");
  assert_text(rest, "");
  assert_true(string_compare(STRING("ab"), STRING("abc")) < 0);
  assert_true(string_compare(STRING("b"), STRING("abc")) > 0);
  assert_true(string_equal((String){}, STRING("")));
}

TEST(an_exhausted_heap_jumps_and_keeps_its_blocks) {
  static Heap heap;
  jmp_buf on_exhaustion;
  heap.on_exhaustion = &on_exhaustion;
  char *volatile kept = memcpy(heap_resize(&heap, nullptr, 3), "ok", 3);
  if (!setjmp(on_exhaustion)) {
    heap_resize(&heap, kept, SIZE_MAX);
    fail();
  }
  assert_string_equal(kept, "ok");
  heap_destroy(&heap);
  assert_null(heap.blocks);
}

TEST(releasing_an_arena_keeps_what_came_before_the_mark) {
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Random random = {1};
  String kept = arena_format(&arena, "%d apples", 12);
  for (int round = 0; round < 20; round++) {
    ArenaMark mark = arena_mark(&arena);
    for (int i = 0; i < 20; i++) {
      size_t size = random_below(&random, 1U << random_below(&random, 18));
      assert_int_equal((uintptr_t)memset(arena_allocate(&arena, size), 0xff, size) % ARENA_ALIGNMENT, 0);
    }
    arena_release(&arena, mark);
  }
  assert_text(kept, "12 apples");
  arena_destroy(&arena);
  assert_null(heap.blocks);
}

TEST(arrays_keep_their_items_as_they_grow) {
  Heap heap = {};
  Arena arena = {.heap = &heap};
  IndexArray array = {}, table = {};
  array_push(&arena, &array, 0);
  for (uint32_t i = 1; i < 1000; i++) array_push(&arena, &array, array_last(&array) + 3);
  for (uint32_t i = 0; i < array.count; i++) table_push(&heap, &table, array.items[i]);
  table_extend(&heap, &table, 1500);
  table_trim(&heap, &table);
  assert_int_equal(table.capacity, 1500);
  for (uint32_t i = 0; i < table.count; i++) assert_int_equal(table.items[i], i < 1000 ? 3 * i : 0);
  heap_destroy(&heap);
}

TEST(a_map_agrees_with_an_array) {
  enum { KEY_COUNT = 500 };
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Random random = {2};
  Map map = {};
  uint32_t expected[KEY_COUNT] = {};
  for (int step = 0; step < 5000; step++) {
    uint32_t key = random_below(&random, KEY_COUNT);
    assert_int_equal(map_get(&map, map_key_pair(key, 0)), expected[key]);
    expected[key] = random_below(&random, 4);
    map_set(&arena, &map, map_key_pair(key, 0), expected[key]);
  }
  heap_destroy(&heap);
}

static bool set_contains(const HashSet *set, uint64_t hash, uint32_t wanted) {
  HashProbe probe = hash_probe(set, hash);
  for (uint32_t index; (index = hash_probe_next(set, &probe));)
    if (index == wanted) return true;
  return false;
}

/* Few hashes, near the table's end, make long runs that wrap around. */
TEST(a_hash_set_survives_removal_among_collisions) {
  enum { INDEX_COUNT = 200 };
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Random random = {3};
  HashSet set = {};
  bool present[INDEX_COUNT] = {};
  for (int step = 0; step < 20000; step++) {
    uint32_t index = 1 + random_below(&random, INDEX_COUNT - 1), hash = index % 23 - 11;
    assert_int_equal(set_contains(&set, hash, index), present[index]);
    if (present[index]) hash_set_remove(&set, hash, index);
    else hash_set_add(&arena, &set, hash, index);
    present[index] = !present[index];
  }
  heap_destroy(&heap);
}

TEST(a_buffer_spells_numbers_as_printf_does) {
  Heap heap = {};
  Buffer buffer = {.heap = &heap}, expected = {.heap = &heap};
  Random random = {1};
  for (uint64_t i = 0; i < 20000; i++) {
    uint64_t numbers[] = {i, i * 10000, i * 100000000, random_next(&random) >> i % 64};
    for (size_t j = 0; j < COUNT_OF(numbers); j++) {
      buffer_add_unsigned(&buffer, numbers[j]);
      buffer_add_format(&expected, "%llu", (unsigned long long)numbers[j]);
    }
  }
  assert_true(string_equal(buffer_contents(&buffer), buffer_contents(&expected)));
  heap_destroy(&heap);
}

TEST(a_buffer_spells_extreme_numbers) {
  Heap heap = {};
  Buffer buffer = {.heap = &heap};
  buffer_add_unsigned(&buffer, UINT64_MAX);
  buffer_add_signed(&buffer, INT64_MIN);
  buffer_add_format(&buffer, " %s ", "and");
  buffer_add_signed(&buffer, 0);
  assert_text(buffer_contents(&buffer), "18446744073709551615-9223372036854775808 and 0");
  heap_destroy(&heap);
}

static void append_to(void *buffer, String bytes) { buffer_add(buffer, bytes); }

TEST(a_drained_buffer_stays_small_and_loses_nothing) {
  Heap heap = {};
  Buffer drained = {.heap = &heap}, expected = {.heap = &heap};
  Buffer buffer = {.heap = &heap, .sink = append_to, .sink_state = &drained};
  for (uint64_t i = 0; i < 200000; i++) {
    buffer_add_unsigned(&buffer, i);
    buffer_add_unsigned(&expected, i);
  }
  buffer_flush(&buffer);
  assert_true(string_equal(buffer_contents(&drained), buffer_contents(&expected)));
  assert_true(buffer.capacity < expected.length / 3);
  heap_destroy(&heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bit_helpers_hold_at_the_edges),
      cmocka_unit_test(strings_split_and_order),
      cmocka_unit_test(an_exhausted_heap_jumps_and_keeps_its_blocks),
      cmocka_unit_test(releasing_an_arena_keeps_what_came_before_the_mark),
      cmocka_unit_test(arrays_keep_their_items_as_they_grow),
      cmocka_unit_test(a_map_agrees_with_an_array),
      cmocka_unit_test(a_hash_set_survives_removal_among_collisions),
      cmocka_unit_test(a_buffer_spells_numbers_as_printf_does),
      cmocka_unit_test(a_buffer_spells_extreme_numbers),
      cmocka_unit_test(a_drained_buffer_stays_small_and_loses_nothing),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
