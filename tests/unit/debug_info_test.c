/* The schema of debug information and the keyword tables agree with themselves. */
#include "support/unit.h"

#include "ir/debug_info.h"

TEST(each_position_belongs_to_one_field_of_the_right_family) {
  for (unsigned kind = METADATA_TUPLE + 1; kind < METADATA_KIND_COUNT; kind++) {
    const DebugNodeInfo *info = &debug_node_table[kind];
    uint64_t taken = 0;
    FOR_EACH_DEBUG_FIELD (field, kind) {
      uint64_t positions = low_bits(field->kind == FIELD_WIDE ? 2 : field->kind != FIELD_LIST)
                           << field->position;
      assert_false(taken & positions);
      taken |= positions;
      assert_int_equal(field->kind >= FIELD_NODE, field->position >= info->first_reference);
      assert_ptr_equal(debug_field_find((MetadataKind)kind, field->keyword), field);
    }
    assert_int_equal(taken, low_bits(info->position_count));
    assert_true(info->position_count <= MAX_DEBUG_POSITIONS);
    assert_int_equal(debug_kind_find(info->keyword), kind);
  }
}

TEST(words_and_numbers_lead_to_each_other) {
  for (unsigned table = 0; table < KEYWORD_TABLE_COUNT; table++) {
    for (uint32_t number = 0, found; number < 256; number++) {
      String word = keyword_for((KeywordTable)table, number);
      assert_int_equal(keyword_find((KeywordTable)table, word, &found), word.length != 0);
      if (word.length) assert_int_equal(found, number);
    }
  }
}

TEST(a_set_is_taken_apart_into_its_largest_words) {
  uint32_t bits = DIFlagPublic | DIFlagVector | 1U << 21;
  assert_true(string_is(keyword_take(KEYWORDS_DEBUG_FLAG, &bits), "DIFlagPublic"));
  assert_true(string_is(keyword_take(KEYWORDS_DEBUG_FLAG, &bits), "DIFlagVector"));
  assert_int_equal(keyword_take(KEYWORDS_DEBUG_FLAG, &bits).length, 0);
  assert_int_equal(bits, 1U << 21);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_position_belongs_to_one_field_of_the_right_family),
      cmocka_unit_test(words_and_numbers_lead_to_each_other),
      cmocka_unit_test(a_set_is_taken_apart_into_its_largest_words),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
