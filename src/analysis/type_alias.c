/* A tag is (outer type, accessed type, offset, [constant]). A type is its name and then (type, offset) for
 * each field; a scalar type has its parent as its only field. Two accesses alias if one can be reached from
 * the other by descending through fields. Tags of any other shape rule nothing out. */
#include "analysis/type_alias.h"

#include "pass/limits.h"

typedef struct Tag {
  Metadata outer, accessed;
  uint64_t offset;
} Tag;

static uint64_t number_at(const Module *module, Metadata node, uint32_t position) {
  uint64_t number;
  return metadata_as_unsigned(module, metadata_operand(module, node, position), &number) ? number : 0;
}

static bool is_type(const Module *module, Metadata node) {
  return metadata_kind(module, metadata_operand(module, node, 0)) == METADATA_STRING;
}

static bool read_tag(const Module *module, Metadata node, Tag *tag) {
  *tag =
      (Tag){metadata_operand(module, node, 0), metadata_operand(module, node, 1), number_at(module, node, 2)};
  return is_type(module, tag->outer) && is_type(module, tag->accessed);
}

/* Lists a scalar type and its ancestors; none if they are too many. */
static uint32_t list_ancestors(const Module *module, Metadata type, Metadata ancestors[LIMIT_TYPE_DEPTH]) {
  uint32_t count = 0;
  for (; type; type = metadata_operand(module, type, 1)) {
    if (count == LIMIT_TYPE_DEPTH) return 0;
    ancestors[count++] = type;
  }
  return count;
}

static Metadata common_ancestor(const Module *module, Metadata a, Metadata b) {
  Metadata left[LIMIT_TYPE_DEPTH], right[LIMIT_TYPE_DEPTH], common = NO_METADATA;
  uint32_t left_count = list_ancestors(module, a, left), right_count = list_ancestors(module, b, right);
  for (; left_count && right_count && left[left_count - 1] == right[right_count - 1];
       left_count--, right_count--)
    common = left[left_count - 1];
  return common;
}

/* The field that holds the offset, which becomes relative to that field. */
static Metadata field_at(const Module *module, Metadata type, uint64_t *offset) {
  uint32_t low = 0, high = metadata_operand_count(module, type) / 2;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (number_at(module, type, 2 * middle + 2) <= *offset) low = middle;
    else high = middle;
  }
  *offset -= number_at(module, type, 2 * low + 2);
  return metadata_operand(module, type, 2 * low + 1);
}

typedef enum Containment { NOT_INSIDE, INSIDE_ELSEWHERE, INSIDE_OVERLAPPING } Containment;

static Containment containment(const Module *module, Tag whole, Tag part, Metadata common) {
  if (whole.outer == whole.accessed && whole.accessed == common) return INSIDE_OVERLAPPING;
  Metadata type = whole.outer;
  for (unsigned depth = 0; type; depth++, type = field_at(module, type, &whole.offset)) {
    if (depth == LIMIT_TYPE_DEPTH) return INSIDE_OVERLAPPING;
    if (type != part.outer) continue;
    bool overlaps = whole.offset == part.offset || type == whole.accessed || part.outer == part.accessed;
    return overlaps ? INSIDE_OVERLAPPING : INSIDE_ELSEWHERE;
  }
  return NOT_INSIDE;
}

bool type_tags_may_alias(const Module *module, Metadata a, Metadata b) {
  Tag left, right;
  if (a == b || !read_tag(module, a, &left) || !read_tag(module, b, &right)) return true;
  Metadata common = common_ancestor(module, left.accessed, right.accessed);
  if (!common) return true;
  Containment found = containment(module, left, right, common);
  if (found == NOT_INSIDE) found = containment(module, right, left, common);
  return found == INSIDE_OVERLAPPING;
}

bool type_tag_is_constant(const Module *module, Metadata tag) {
  Tag fields;
  return metadata_operand_count(module, tag) == 4 && read_tag(module, tag, &fields) &&
         number_at(module, tag, 3) & 1;
}
