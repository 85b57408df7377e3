/* The rules for debug information nodes, each by itself: which tags it may have, and what kind of node each
 * of its references may name. */
#include "verify/verifying.h"

/* Sets of kinds. */
#define KIND(name) (UINT64_C(1) << METADATA_##name)
#define OPTIONAL KIND(NONE)
#define A_TYPE                                                                                               \
  (KIND(BASIC_TYPE) | KIND(FIXED_POINT_TYPE) | KIND(STRING_TYPE) | KIND(SUBRANGE_TYPE) |                     \
   KIND(DERIVED_TYPE) | KIND(COMPOSITE_TYPE) | KIND(SUBROUTINE_TYPE))
#define A_LOCAL_SCOPE (KIND(SUBPROGRAM) | KIND(LEXICAL_BLOCK) | KIND(LEXICAL_BLOCK_FILE))
#define A_SCOPE                                                                                              \
  (A_TYPE | A_LOCAL_SCOPE | KIND(FILE) | KIND(COMPILE_UNIT) | KIND(NAMESPACE) | KIND(MODULE) |               \
   KIND(COMMON_BLOCK))
#define A_VARIABLE (KIND(LOCAL_VARIABLE) | KIND(GLOBAL_VARIABLE))
#define COMPUTED (A_VARIABLE | KIND(EXPRESSION))
#define A_BOUND (COMPUTED | KIND(CONSTANT))
#define A_TEMPLATE_PARAMETER (KIND(TEMPLATE_TYPE_PARAMETER) | KIND(TEMPLATE_VALUE_PARAMETER))
#define A_MACRO (KIND(MACRO) | KIND(MACRO_FILE))
#define AN_ENTITY                                                                                            \
  (A_SCOPE | A_VARIABLE | A_TEMPLATE_PARAMETER | KIND(GENERIC) | KIND(SUBRANGE) | KIND(GENERIC_SUBRANGE) |   \
   KIND(ENUMERATOR) | KIND(LABEL) | KIND(OBJC_PROPERTY) | KIND(IMPORTED_ENTITY))
/* The field is null or a tuple, and the set is that of its operands. */
constexpr uint64_t LIST_OF = UINT64_C(1) << 63;

static_assert(METADATA_KIND_COUNT < 63, "a set of kinds fits in a word");

typedef struct Reference {
  uint32_t position;
  uint64_t kinds; /* 0 ends a list. */
} Reference;

#define REFERENCES(...) ((const Reference[]){__VA_ARGS__, {}})

static const Reference *const references[METADATA_KIND_COUNT] = {
    /* clang-format off */
    [METADATA_LOCATION] = REFERENCES(
        {DI_LOCATION_SCOPE, A_LOCAL_SCOPE}, {DI_LOCATION_INLINED_AT, OPTIONAL | KIND(LOCATION)}),
    [METADATA_GLOBAL_VARIABLE_EXPRESSION] = REFERENCES(
        {DI_GLOBAL_EXPRESSION_VAR, KIND(GLOBAL_VARIABLE)},
        {DI_GLOBAL_EXPRESSION_EXPR, OPTIONAL | KIND(EXPRESSION)}),
    [METADATA_SUBRANGE] = REFERENCES(
        {DI_SUBRANGE_COUNT, OPTIONAL | A_BOUND}, {DI_SUBRANGE_LOWER_BOUND, OPTIONAL | A_BOUND},
        {DI_SUBRANGE_UPPER_BOUND, OPTIONAL | A_BOUND}, {DI_SUBRANGE_STRIDE, OPTIONAL | A_BOUND}),
    [METADATA_GENERIC_SUBRANGE] = REFERENCES(
        {DI_GENERIC_SUBRANGE_COUNT, OPTIONAL | COMPUTED}, {DI_GENERIC_SUBRANGE_LOWER_BOUND, COMPUTED},
        {DI_GENERIC_SUBRANGE_UPPER_BOUND, OPTIONAL | COMPUTED}, {DI_GENERIC_SUBRANGE_STRIDE, COMPUTED}),
    [METADATA_SUBRANGE_TYPE] = REFERENCES({DI_SUBRANGE_TYPE_BASE_TYPE, OPTIONAL | A_TYPE}),
    [METADATA_BASIC_TYPE] = REFERENCES({DI_BASIC_SIZE, OPTIONAL | KIND(CONSTANT)}),
    [METADATA_DERIVED_TYPE] = REFERENCES(
        {DI_DERIVED_FILE, OPTIONAL | KIND(FILE)}, {DI_DERIVED_SCOPE, OPTIONAL | A_SCOPE},
        {DI_DERIVED_BASE_TYPE, OPTIONAL | A_TYPE}, {DI_DERIVED_SIZE, OPTIONAL | A_BOUND}),
    [METADATA_COMPOSITE_TYPE] = REFERENCES(
        {DI_COMPOSITE_FILE, OPTIONAL | KIND(FILE)}, {DI_COMPOSITE_SCOPE, OPTIONAL | A_SCOPE},
        {DI_COMPOSITE_BASE_TYPE, OPTIONAL | A_TYPE}, {DI_COMPOSITE_SIZE, OPTIONAL | A_BOUND},
        {DI_COMPOSITE_ELEMENTS, LIST_OF | ~OPTIONAL}, {DI_COMPOSITE_VTABLE_HOLDER, OPTIONAL | A_TYPE},
        {DI_COMPOSITE_TEMPLATE_PARAMS, LIST_OF | A_TEMPLATE_PARAMETER},
        {DI_COMPOSITE_DISCRIMINATOR, OPTIONAL | KIND(DERIVED_TYPE)}),
    [METADATA_SUBROUTINE_TYPE] = REFERENCES({DI_SUBROUTINE_TYPES, LIST_OF | OPTIONAL | A_TYPE}),
    [METADATA_COMPILE_UNIT] = REFERENCES(
        {DI_UNIT_FILE, KIND(FILE)}, {DI_UNIT_ENUMS, LIST_OF | KIND(COMPOSITE_TYPE)},
        {DI_UNIT_RETAINED_TYPES, LIST_OF | A_TYPE | KIND(SUBPROGRAM)},
        {DI_UNIT_GLOBALS, LIST_OF | KIND(GLOBAL_VARIABLE_EXPRESSION)},
        {DI_UNIT_IMPORTS, LIST_OF | KIND(IMPORTED_ENTITY)}, {DI_UNIT_MACROS, LIST_OF | A_MACRO}),
    [METADATA_SUBPROGRAM] = REFERENCES(
        {DI_SUBPROGRAM_FILE, OPTIONAL | KIND(FILE)}, {DI_SUBPROGRAM_SCOPE, OPTIONAL | A_SCOPE},
        {DI_SUBPROGRAM_TYPE, OPTIONAL | KIND(SUBROUTINE_TYPE)},
        {DI_SUBPROGRAM_CONTAINING_TYPE, OPTIONAL | A_TYPE}, {DI_SUBPROGRAM_UNIT, OPTIONAL | KIND(COMPILE_UNIT)},
        {DI_SUBPROGRAM_TEMPLATE_PARAMS, LIST_OF | A_TEMPLATE_PARAMETER},
        {DI_SUBPROGRAM_DECLARATION, OPTIONAL | KIND(SUBPROGRAM)},
        {DI_SUBPROGRAM_RETAINED_NODES, LIST_OF | A_VARIABLE | KIND(LABEL) | KIND(IMPORTED_ENTITY) | A_TYPE |
                                       KIND(GLOBAL_VARIABLE_EXPRESSION)},
        {DI_SUBPROGRAM_THROWN_TYPES, LIST_OF | A_TYPE}),
    [METADATA_LEXICAL_BLOCK] = REFERENCES({DI_LEXICAL_BLOCK_SCOPE, A_LOCAL_SCOPE}),
    [METADATA_LEXICAL_BLOCK_FILE] = REFERENCES({DI_LEXICAL_BLOCK_FILE_SCOPE, A_LOCAL_SCOPE}),
    [METADATA_COMMON_BLOCK] = REFERENCES(
        {DI_COMMON_BLOCK_SCOPE, OPTIONAL | A_SCOPE},
        {DI_COMMON_BLOCK_DECLARATION, OPTIONAL | KIND(GLOBAL_VARIABLE)}),
    [METADATA_NAMESPACE] = REFERENCES({DI_NAMESPACE_SCOPE, OPTIONAL | A_SCOPE}),
    [METADATA_MODULE] = REFERENCES({DI_MODULE_NAME, KIND(STRING)}),
    [METADATA_TEMPLATE_TYPE_PARAMETER] = REFERENCES({DI_TEMPLATE_TYPE_TYPE, OPTIONAL | A_TYPE}),
    [METADATA_TEMPLATE_VALUE_PARAMETER] = REFERENCES({DI_TEMPLATE_VALUE_TYPE, OPTIONAL | A_TYPE}),
    [METADATA_GLOBAL_VARIABLE] = REFERENCES(
        {DI_GLOBAL_SCOPE, OPTIONAL | A_SCOPE}, {DI_GLOBAL_FILE, OPTIONAL | KIND(FILE)},
        {DI_GLOBAL_TYPE, OPTIONAL | A_TYPE}, {DI_GLOBAL_DECLARATION, OPTIONAL | KIND(DERIVED_TYPE)}),
    [METADATA_LOCAL_VARIABLE] = REFERENCES(
        {DI_LOCAL_SCOPE, A_LOCAL_SCOPE}, {DI_LOCAL_FILE, OPTIONAL | KIND(FILE)},
        {DI_LOCAL_TYPE, OPTIONAL | (A_TYPE & ~KIND(SUBROUTINE_TYPE))}),
    [METADATA_LABEL] = REFERENCES({DI_LABEL_SCOPE, A_LOCAL_SCOPE}, {DI_LABEL_FILE, OPTIONAL | KIND(FILE)}),
    [METADATA_OBJC_PROPERTY] = REFERENCES(
        {DI_OBJC_PROPERTY_TYPE, OPTIONAL | A_TYPE}, {DI_OBJC_PROPERTY_FILE, OPTIONAL | KIND(FILE)}),
    [METADATA_IMPORTED_ENTITY] = REFERENCES(
        {DI_IMPORT_SCOPE, OPTIONAL | A_SCOPE}, {DI_IMPORT_ENTITY, OPTIONAL | AN_ENTITY}),
    [METADATA_MACRO] = REFERENCES({DI_MACRO_NAME, KIND(STRING)}),
    [METADATA_MACRO_FILE] = REFERENCES(
        {DI_MACRO_FILE_FILE, OPTIONAL | KIND(FILE)}, {DI_MACRO_FILE_NODES, LIST_OF | A_MACRO}),
    /* clang-format on */
};

#define TAGS(...) ((const uint16_t[]){__VA_ARGS__, 0})

/* What the first field of these kinds may be. */
static const uint16_t *const tags[METADATA_KIND_COUNT] = {
    [METADATA_BASIC_TYPE] = TAGS(DW_TAG_base_type, DW_TAG_unspecified_type, DW_TAG_string_type),
    [METADATA_FIXED_POINT_TYPE] = TAGS(DW_TAG_base_type),
    [METADATA_STRING_TYPE] = TAGS(DW_TAG_string_type),
    [METADATA_DERIVED_TYPE] =
        TAGS(DW_TAG_member, DW_TAG_pointer_type, DW_TAG_typedef, DW_TAG_const_type, DW_TAG_reference_type,
             DW_TAG_rvalue_reference_type, DW_TAG_inheritance, DW_TAG_volatile_type, DW_TAG_restrict_type,
             DW_TAG_ptr_to_member_type, DW_TAG_immutable_type, DW_TAG_atomic_type, DW_TAG_LLVM_ptrauth_type,
             DW_TAG_variable, DW_TAG_friend, DW_TAG_set_type, DW_TAG_template_alias),
    [METADATA_COMPOSITE_TYPE] =
        TAGS(DW_TAG_structure_type, DW_TAG_array_type, DW_TAG_union_type, DW_TAG_enumeration_type,
             DW_TAG_class_type, DW_TAG_variant_part, DW_TAG_variant, DW_TAG_namelist),
    [METADATA_TEMPLATE_VALUE_PARAMETER] =
        TAGS(DW_TAG_template_value_parameter, DW_TAG_GNU_template_template_param,
             DW_TAG_GNU_template_parameter_pack),
    [METADATA_IMPORTED_ENTITY] = TAGS(DW_TAG_imported_module, DW_TAG_imported_declaration),
    [METADATA_MACRO] = TAGS(DW_MACINFO_define, DW_MACINFO_undef),
    [METADATA_MACRO_FILE] = TAGS(DW_MACINFO_start_file),
};

static bool is_tag_among(uint32_t tag, const uint16_t *allowed) {
  while (*allowed && *allowed != tag) allowed++;
  return *allowed;
}

static bool fits(const Module *module, Metadata node, uint64_t kinds) {
  if (!(kinds & LIST_OF)) return kinds >> metadata_kind(module, node) & 1;
  const MetadataRow *row = metadata_row(module, node);
  if (row->kind != METADATA_TUPLE) return !node;
  for (uint32_t i = 0; i < row->count; i++)
    if (!(kinds >> metadata_kind(module, (Metadata)row->fields[i]) & 1)) return false;
  return true;
}

static void check_references(Verifier *verifier, const MetadataRow *row) {
  for (const Reference *reference = references[row->kind]; reference && reference->kinds; reference++) {
    if (fits(verifier->module, (Metadata)row->fields[reference->position], reference->kinds)) continue;
    FOR_EACH_DEBUG_FIELD (field, row->kind)
      require(verifier, field->position != reference->position,
              "'%s' is missing or names the wrong kind of node", field->keyword.bytes);
  }
}

static void check_reference_flags(Verifier *verifier, uint32_t flags) {
  require(verifier, !(flags & DIFlagLValueReference && flags & DIFlagRValueReference),
          "the flags name two kinds of reference");
}

static void check_derived_type(Verifier *verifier, const uint32_t *fields) {
  uint32_t tag = fields[DI_DERIVED_TAG];
  require(
      verifier,
      fields[DI_DERIVED_DWARF_ADDRESS_SPACE] == DEBUG_ABSENT ||
          is_tag_among(tag, TAGS(DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type)),
      "only a pointer or a reference can have an address space");
  require(verifier, tag != DW_TAG_variable || fields[DI_DERIVED_FLAGS] & DIFlagStaticMember,
          "a variable within a type must be static");
  require(verifier,
          tag != DW_TAG_ptr_to_member_type ||
              fits(verifier->module, (Metadata)fields[DI_DERIVED_EXTRA_DATA], OPTIONAL | A_TYPE),
          "a pointer to a member must name a type");
}

static void check_composite_type(Verifier *verifier, const uint32_t *fields) {
  uint32_t tag = fields[DI_COMPOSITE_TAG];
  check_reference_flags(verifier, fields[DI_COMPOSITE_FLAGS]);
  require(verifier, !(fields[DI_COMPOSITE_FLAGS] & DIFlagReservedBit4), "the flags have a reserved bit set");
  if (tag == DW_TAG_array_type)
    require(verifier, fields[DI_COMPOSITE_BASE_TYPE], "an array needs a base type");
  else
    require(verifier,
            !fields[DI_COMPOSITE_DATA_LOCATION] && !fields[DI_COMPOSITE_ASSOCIATED] &&
                !fields[DI_COMPOSITE_ALLOCATED] && !fields[DI_COMPOSITE_RANK],
            "only an array can have 'dataLocation', 'associated', 'allocated' or 'rank'");
  require(verifier, tag == DW_TAG_variant_part || !fields[DI_COMPOSITE_DISCRIMINATOR],
          "only a variant part can have a discriminator");
  if (fields[DI_COMPOSITE_FLAGS] & DIFlagVector)
    require(verifier, metadata_operand_count(verifier->module, (Metadata)fields[DI_COMPOSITE_ELEMENTS]) == 1,
            "a vector must have one subrange");
}

static void check_subrange(Verifier *verifier, Metadata count, Metadata upper_bound) {
  int64_t number;
  require(verifier, !count || !upper_bound, "a subrange cannot have both a count and an upper bound");
  require(verifier,
          !constant_as_signed(verifier->module, metadata_as_constant(verifier->module, count), &number) ||
              number >= -1,
          "a subrange's count must be at least -1");
}

static void check_checksum(Verifier *verifier, const uint32_t *fields) {
  static const size_t digit_counts[] = {[CSK_MD5] = 32, [CSK_SHA1] = 40, [CSK_SHA256] = 64};
  uint32_t kind = fields[DI_FILE_CHECKSUMKIND];
  String digits = metadata_as_string(verifier->module, (Metadata)fields[DI_FILE_CHECKSUM]);
  require(verifier, kind < COUNT_OF(digit_counts) && digits.length == digit_counts[kind],
          "a checksum has the wrong length");
}

static bool is_definition(const Module *module, Metadata subprogram) {
  return debug_number(module, subprogram, DI_SUBPROGRAM_SP_FLAGS) & DISPFlagDefinition;
}

static void check_subprogram(Verifier *verifier, Metadata node, const MetadataRow *row) {
  const uint32_t *fields = row->fields;
  Metadata declaration = (Metadata)fields[DI_SUBPROGRAM_DECLARATION];
  check_reference_flags(verifier, fields[DI_SUBPROGRAM_FLAGS]);
  require(verifier, fields[DI_SUBPROGRAM_FILE] || !fields[DI_SUBPROGRAM_LINE], "a line needs a file");
  require(verifier, !declaration || !is_definition(verifier->module, declaration),
          "'declaration' names a definition");
  if (is_definition(verifier->module, node))
    require(verifier, row->is_distinct && fields[DI_SUBPROGRAM_UNIT],
            "a definition must be distinct and have a unit");
  else
    require(verifier,
            !fields[DI_SUBPROGRAM_UNIT] && !declaration &&
                !(fields[DI_SUBPROGRAM_FLAGS] & DIFlagAllCallsDescribed),
            "only a definition can have a unit, a declaration or described calls");
}

static void check_local_scope(Verifier *verifier, Metadata scope) {
  require(verifier,
          metadata_kind(verifier->module, scope) != METADATA_SUBPROGRAM ||
              is_definition(verifier->module, scope),
          "a local scope must be within a definition");
}

static void check_particulars(Verifier *verifier, Metadata node, const MetadataRow *row) {
  const uint32_t *fields = row->fields;
  switch (row->kind) {
  case METADATA_LOCATION: check_local_scope(verifier, (Metadata)fields[DI_LOCATION_SCOPE]); break;
  case METADATA_LEXICAL_BLOCK: check_local_scope(verifier, (Metadata)fields[DI_LEXICAL_BLOCK_SCOPE]); break;
  case METADATA_EXPRESSION:
    require(verifier, debug_expression_is_valid(row), "the expression is malformed");
    break;
  case METADATA_ASSIGN_ID: require(verifier, row->is_distinct, "a DIAssignID must be distinct"); break;
  case METADATA_GENERIC: require(verifier, fields[DI_GENERIC_TAG], "a node needs a tag"); break;
  case METADATA_SUBRANGE:
    check_subrange(verifier, (Metadata)fields[DI_SUBRANGE_COUNT], (Metadata)fields[DI_SUBRANGE_UPPER_BOUND]);
    break;
  case METADATA_GENERIC_SUBRANGE:
    check_subrange(verifier, (Metadata)fields[DI_GENERIC_SUBRANGE_COUNT],
                   (Metadata)fields[DI_GENERIC_SUBRANGE_UPPER_BOUND]);
    break;
  case METADATA_DERIVED_TYPE: check_derived_type(verifier, fields); break;
  case METADATA_COMPOSITE_TYPE: check_composite_type(verifier, fields); break;
  case METADATA_SUBROUTINE_TYPE: check_reference_flags(verifier, fields[DI_SUBROUTINE_FLAGS]); break;
  case METADATA_FILE: check_checksum(verifier, fields); break;
  case METADATA_SUBPROGRAM: check_subprogram(verifier, node, row); break;
  case METADATA_GLOBAL_VARIABLE:
    require(verifier, fields[DI_GLOBAL_TYPE] || !fields[DI_GLOBAL_IS_DEFINITION],
            "a defined variable needs a type");
    break;
  case METADATA_COMPILE_UNIT:
    require(verifier, row->is_distinct, "a compile unit must be distinct");
    require(verifier, debug_reference(verifier->module, (Metadata)fields[DI_UNIT_FILE], DI_FILE_FILENAME),
            "a compile unit needs a file name");
    break;
  default: break;
  }
}

static void check_node(Verifier *verifier, Metadata node, bool allows_locations) {
  const Module *module = verifier->module;
  const MetadataRow *row = metadata_row(module, node);
  verifier->node = node;
  verifier->is_in_debug_info = row->kind >= METADATA_TUPLE;
  for (uint32_t i = metadata_first_reference(row); !allows_locations && i < row->count; i++)
    require(verifier, metadata_kind(module, (Metadata)row->fields[i]) != METADATA_LOCATION,
            "a DILocation cannot stand here");
  if (row->kind <= METADATA_TUPLE) return;
  require(verifier, row->count >= debug_node_table[row->kind].position_count, "the node lacks fields");
  require(verifier, !tags[row->kind] || is_tag_among(row->fields[0], tags[row->kind]),
          "the tag does not suit the node");
  check_references(verifier, row);
  check_particulars(verifier, node, row);
}

void check_metadata_graph(Verifier *verifier, Metadata root, bool allows_locations) {
  if (!verifier->is_whole_module || verifier->metadata.is_seen[root]) return;
  Metadata outer_node = verifier->node;
  bool was_in_debug_info = verifier->is_in_debug_info;
  metadata_walk_add(&verifier->metadata, root);
  for (Metadata node; (node = metadata_walk_next(&verifier->metadata));)
    check_node(verifier, node, allows_locations);
  verifier->node = outer_node;
  verifier->is_in_debug_info = was_in_debug_info;
}
