/* The rules for !tbaa: access tags, and the type nodes on the path from a tag's base to its accessed type.
 *
 *                first format                          sized format
 *   tag          base, accessed, offset [, constant]   base, accessed, offset, size [, constant]
 *   type node    name, (field, offset)...              parent, size, name, (field, offset, size)...
 *
 * In the first format a scalar's one field is its parent, and may leave out the offset. */
#include "verify/verifying.h"

typedef struct Format {
  uint32_t first_field, field_length, tag_length;
} Format;

static const Format first_format = {1, 2, 3}, sized_format = {3, 3, 4};

static bool is_tuple(const Module *module, Metadata node) {
  return metadata_kind(module, node) == METADATA_TUPLE;
}

static bool is_root(const Module *module, Metadata type) { return metadata_operand_count(module, type) < 2; }

static uint64_t number_at(Verifier *verifier, Metadata node, uint32_t position) {
  uint64_t number;
  require(verifier,
          metadata_as_unsigned(verifier->module, metadata_operand(verifier->module, node, position), &number),
          "offsets and sizes in type-based alias metadata must be integers");
  return number;
}

static void check_type_node(Verifier *verifier, Metadata type, Format format) {
  const Module *module = verifier->module;
  uint32_t count = metadata_operand_count(module, type);
  if (!is_first_key(verifier, &verifier->checked_type_nodes, map_key_pair(format.first_field, type))) return;
  if (count == 2) {
    require(verifier, is_tuple(module, metadata_operand(module, type, 1)),
            "a scalar type node must name its parent");
    return;
  }
  require(verifier, (count - format.first_field) % format.field_length == 0,
          "a type node has an incomplete field");
  uint64_t previous = 0;
  for (uint32_t field = format.first_field; field < count; field += format.field_length) {
    uint64_t offset = number_at(verifier, type, field + 1);
    require(verifier, is_tuple(module, metadata_operand(module, type, field)),
            "a field must have a type node");
    require(verifier, offset >= previous, "the fields of a type node must be in order");
    previous = offset;
  }
}

/* The type of the field that holds the offset, which becomes relative to it; the parent of a scalar. */
static Metadata enter_field(Verifier *verifier, Metadata type, Format format, uint64_t *offset) {
  const Module *module = verifier->module;
  uint32_t count = metadata_operand_count(module, type);
  if (count == 2) return metadata_operand(module, type, 1);
  if (count == format.first_field) return metadata_operand(module, type, 0);
  uint32_t low = 0, high = (count - format.first_field) / format.field_length;
  while (high - low > 1) {
    uint32_t middle = (low + high) / 2;
    if (number_at(verifier, type, format.first_field + middle * format.field_length + 1) <= *offset)
      low = middle;
    else high = middle;
  }
  uint32_t field = format.first_field + low * format.field_length;
  uint64_t start = number_at(verifier, type, field + 1);
  require(verifier, start <= *offset, "no field holds the offset of this access");
  *offset -= start;
  return metadata_operand(module, type, field);
}

void check_access_tag(Verifier *verifier, Metadata tag) {
  const Module *module = verifier->module;
  Metadata type = metadata_operand(module, tag, 0), accessed = metadata_operand(module, tag, 1);
  require(verifier, is_tuple(module, type) && is_tuple(module, accessed),
          "an access tag must begin with two type nodes");
  bool is_sized = metadata_operand_count(module, accessed) >= 3 &&
                  is_tuple(module, metadata_operand(module, accessed, 0));
  Format format = is_sized ? sized_format : first_format;
  uint32_t count = metadata_operand_count(module, tag);
  require(verifier,
          count == format.tag_length ||
              (count == format.tag_length + 1 && number_at(verifier, tag, count - 1) <= 1),
          "an access tag has the wrong operands");

  uint64_t offset = number_at(verifier, tag, 2);
  bool has_seen_accessed = false;
  for (uint32_t steps = 0; !is_root(module, type); steps++) {
    require(verifier, steps < module->metadata.rows.count, "type nodes cannot form a cycle");
    check_type_node(verifier, type, format);
    require(verifier, type != accessed || !offset, "an access must be at the start of its accessed type");
    has_seen_accessed |= type == accessed;
    if (is_sized && has_seen_accessed) break;
    type = enter_field(verifier, type, format, &offset);
  }
  require(verifier, has_seen_accessed, "the accessed type must be at that offset of the base type");
}
