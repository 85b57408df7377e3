/* The rules for attributes: where each may stand, on which types, with which others and with what values. */
#include "ir/typing.h"
#include "number/integer.h"
#include "verify/verifying.h"

/* Parameters and results */

typedef enum TypeNeed : uint8_t {
  ANY_TYPE,
  A_VALUE,
  AN_INTEGER,
  INTEGERS,
  A_POINTER,
  POINTERS,
  FLOATS
} TypeNeed;

static const char *const need_descriptions[] = {
    [A_VALUE] = "a value",     [AN_INTEGER] = "an integer", [INTEGERS] = "integers",
    [A_POINTER] = "a pointer", [POINTERS] = "pointers",     [FLOATS] = "floats",
};

static const TypeNeed type_needs[ATTRIBUTE_KEYWORD_COUNT] = {
    /* clang-format off */
    [ATTRIBUTE_NOUNDEF] = A_VALUE, [ATTRIBUTE_ALLOCALIGN] = AN_INTEGER, [ATTRIBUTE_SIGNEXT] = AN_INTEGER,
    [ATTRIBUTE_ZEROEXT] = AN_INTEGER, [ATTRIBUTE_RANGE] = INTEGERS, [ATTRIBUTE_NOFPCLASS] = FLOATS,
    [ATTRIBUTE_ALIGN] = POINTERS, [ATTRIBUTE_ALLOCPTR] = A_POINTER, [ATTRIBUTE_BYREF] = A_POINTER,
    [ATTRIBUTE_BYVAL] = A_POINTER, [ATTRIBUTE_CAPTURES] = A_POINTER, [ATTRIBUTE_DEAD_ON_RETURN] = A_POINTER,
    [ATTRIBUTE_DEAD_ON_UNWIND] = A_POINTER, [ATTRIBUTE_DEREFERENCEABLE] = A_POINTER,
    [ATTRIBUTE_DEREFERENCEABLE_OR_NULL] = A_POINTER, [ATTRIBUTE_ELEMENTTYPE] = A_POINTER,
    [ATTRIBUTE_INALLOCA] = A_POINTER, [ATTRIBUTE_INITIALIZES] = A_POINTER, [ATTRIBUTE_NEST] = A_POINTER,
    [ATTRIBUTE_NOALIAS] = A_POINTER, [ATTRIBUTE_NONNULL] = A_POINTER, [ATTRIBUTE_PREALLOCATED] = A_POINTER,
    [ATTRIBUTE_READNONE] = A_POINTER, [ATTRIBUTE_READONLY] = A_POINTER, [ATTRIBUTE_SRET] = A_POINTER,
    [ATTRIBUTE_SWIFTERROR] = A_POINTER, [ATTRIBUTE_WRITABLE] = A_POINTER,
    /* clang-format on */
};

static bool meets_need(const Module *module, TypeNeed need, Type type) {
  switch (need) {
  case A_VALUE: return type != TYPE_VOID;
  case AN_INTEGER: return type_is_integer(module, type) || type_kind(module, type) == KIND_BYTE;
  case INTEGERS: return type_scalar_kind(module, type) == KIND_INTEGER;
  case A_POINTER: return type_is_pointer(module, type);
  case POINTERS: return type_scalar_kind(module, type) == KIND_POINTER;
  case FLOATS: return type_holds_floats(module, type);
  default: return true;
  }
}

/* At most one attribute of each row may be in a set. The first kind in the table, 0, ends a row. */
static const AttributeKind exclusive_kinds[][7] = {
    {ATTRIBUTE_BYVAL, ATTRIBUTE_INALLOCA, ATTRIBUTE_PREALLOCATED, ATTRIBUTE_NEST, ATTRIBUTE_BYREF,
     ATTRIBUTE_SRET},
    {ATTRIBUTE_BYVAL, ATTRIBUTE_INALLOCA, ATTRIBUTE_PREALLOCATED, ATTRIBUTE_NEST, ATTRIBUTE_BYREF,
     ATTRIBUTE_INREG},
    {ATTRIBUTE_READNONE, ATTRIBUTE_READONLY, ATTRIBUTE_WRITEONLY},
    {ATTRIBUTE_READNONE, ATTRIBUTE_READONLY, ATTRIBUTE_WRITABLE},
    {ATTRIBUTE_INALLOCA, ATTRIBUTE_READONLY},
    {ATTRIBUTE_SRET, ATTRIBUTE_RETURNED},
    {ATTRIBUTE_ZEROEXT, ATTRIBUTE_SIGNEXT},
    {ATTRIBUTE_NOINLINE, ATTRIBUTE_ALWAYSINLINE},
    {ATTRIBUTE_OPTNONE, ATTRIBUTE_OPTDEBUG, ATTRIBUTE_OPTSIZE},
    {ATTRIBUTE_OPTNONE, ATTRIBUTE_OPTDEBUG, ATTRIBUTE_MINSIZE},
    {ATTRIBUTE_SANITIZE_REALTIME, ATTRIBUTE_SANITIZE_REALTIME_BLOCKING},
};

static const char *keyword(AttributeKind kind) { return attribute_table[kind].keyword; }

static void check_exclusions(Verifier *verifier, AttributeSet set) {
  for (size_t row = 0; row < COUNT_OF(exclusive_kinds); row++) {
    const AttributeKind *found = nullptr;
    for (const AttributeKind *kind = exclusive_kinds[row]; *kind; kind++) {
      if (!attributes_have(verifier->module, set, *kind)) continue;
      require(verifier, !found, "'%s' and '%s' exclude each other", keyword(*found), keyword(*kind));
      found = kind;
    }
  }
}

static void check_place(Verifier *verifier, AttributeKind kind, unsigned place) {
  const char *name = place == PLACE_FUNCTION ? "function" : place == PLACE_RESULT ? "result" : "parameter";
  require(verifier, attribute_table[kind].places & place, "'%s' does not apply to a %s", keyword(kind), name);
}

static void check_pointee(Verifier *verifier, Attribute attribute) {
  Type type = (Type)attribute.value;
  const TypeLayout *layout = type_layout(verifier->module, type);
  require(verifier, layout->is_sized, "the type in '%s' must have a size", keyword(attribute.kind));
  require(verifier, layout->size < UINT64_C(1) << 32, "the type in '%s' is too large",
          keyword(attribute.kind));
  require(verifier, attribute.kind != ATTRIBUTE_BYVAL || !(type_traits(verifier, type) & TRAIT_NOT_LOCAL),
          "the target type in 'byval' cannot live on the stack");
}

static void check_initialized_ranges(Verifier *verifier, Constant bounds) {
  Module *module = verifier->module;
  uint64_t count = type_element_count(module, constant_type(module, bounds));
  require(verifier, count, "'initializes' needs a range");
  int64_t previous = 0, bound = 0;
  for (uint64_t i = 0; i < count; i++, previous = bound)
    require(verifier,
            constant_as_signed(module, constant_element(module, bounds, i), &bound) &&
                (!i || bound > previous),
            "the ranges of 'initializes' must be in order, apart and not empty");
}

static void check_parameter_payload(Verifier *verifier, Attribute attribute, Type type) {
  const Module *module = verifier->module;
  switch (attribute.kind) {
  case ATTRIBUTE_ALIGN:
    require(verifier, is_power_of_two(attribute.value) && attribute.value <= UINT64_C(1) << MAX_ALIGN_LOG2,
            "an alignment must be a power of two up to 2^32");
    break;
  case ATTRIBUTE_BYVAL:
  case ATTRIBUTE_BYREF:
  case ATTRIBUTE_INALLOCA:
  case ATTRIBUTE_PREALLOCATED: check_pointee(verifier, attribute); break;
  case ATTRIBUTE_NOFPCLASS:
    require(verifier, attribute.value && attribute.value <= ALL_FLOAT_CLASSES, "'nofpclass' has a bad mask");
    break;
  case ATTRIBUTE_RANGE:
    require(verifier,
            type_row(module, constant_type(module, (Constant)attribute.value))->element ==
                type_scalar(module, type),
            "'range' must have the width of its value");
    break;
  case ATTRIBUTE_INITIALIZES: check_initialized_ranges(verifier, (Constant)attribute.value); break;
  default: break;
  }
}

void check_parameter_attributes(Verifier *verifier, AttributeSet set, Type type, unsigned place) {
  if (!set ||
      !is_first_key(verifier, &verifier->checked_parameters[place == PLACE_RESULT], map_key_pair(set, type)))
    return;
  const AttributeSetRow *row = attribute_set_row(verifier->module, set);
  for (const Attribute *item = row->items; item < row->items + row->count && item->kind != ATTRIBUTE_STRING;
       item++) {
    check_place(verifier, item->kind, place);
    TypeNeed need = type_needs[item->kind];
    require(verifier, meets_need(verifier->module, need, type), "'%s' applies only to %s",
            keyword(item->kind), need_descriptions[need]);
    check_parameter_payload(verifier, *item, type);
  }
  require(verifier,
          !attributes_have(verifier->module, set, ATTRIBUTE_IMMARG) ||
              row->count == 1U + attributes_have(verifier->module, set, ATTRIBUTE_RANGE),
          "'immarg' excludes all attributes but 'range'");
  check_exclusions(verifier, set);
}

/* Functions */

#define BOOLEAN " true false"
#define DENORMAL_MODES " ieee preserve-sign positive-zero dynamic"

/* The values that string attributes may have, apart by spaces; null stands for a 32-bit decimal number. */
static const struct {
  const char *key, *values;
  bool is_pair;
} string_rules[] = {
    {.key = "frame-pointer", .values = "all non-leaf non-leaf-no-reserve none reserved"},
    {.key = "sign-return-address", .values = "none all non-leaf"},
    {.key = "sign-return-address-key", .values = "a_key b_key"},
    {.key = "branch-target-enforcement", .values = BOOLEAN},
    {.key = "branch-protection-pauth-lr", .values = BOOLEAN},
    {.key = "guarded-control-stack", .values = BOOLEAN},
    {.key = "less-precise-fpmad", .values = BOOLEAN},
    {.key = "no-infs-fp-math", .values = BOOLEAN},
    {.key = "no-nans-fp-math", .values = BOOLEAN},
    {.key = "no-signed-zeros-fp-math", .values = BOOLEAN},
    {.key = "no-jump-tables", .values = BOOLEAN},
    {.key = "no-inline-line-tables", .values = BOOLEAN},
    {.key = "profile-sample-accurate", .values = BOOLEAN},
    {.key = "use-sample-profile", .values = BOOLEAN},
    {.key = "denormal-fp-math", .values = DENORMAL_MODES, .is_pair = true},
    {.key = "denormal-fp-math-f32", .values = DENORMAL_MODES, .is_pair = true},
    {.key = "patchable-function-entry"},
    {.key = "patchable-function-prefix"},
    {.key = "warn-stack-size"},
};

static bool is_small_number(String text) {
  uint64_t number = 0;
  for (size_t i = 0; i < text.length; i++) {
    unsigned digit = hex_digit_value(text.bytes[i]);
    if (digit > 9 || (number = 10 * number + digit) > UINT32_MAX) return false;
  }
  return text.length;
}

static void check_string_attribute(Verifier *verifier, Attribute attribute) {
  String key = symbol_text(verifier->module, attribute.key);
  String value = symbol_text(verifier->module, (Symbol)attribute.value), rest = value;
  require(verifier,
          value.length ||
              !is_among(key, "alloc-variant-zeroed patchable-function-entry-section modular-format"),
          "\"%.*s\" needs a value", STRING_ARGUMENTS(key));
  for (size_t i = 0; i < COUNT_OF(string_rules); i++) {
    if (!string_is(key, string_rules[i].key)) continue;
    const char *values = string_rules[i].values;
    bool is_valid = !values ? is_small_number(value)
                    : string_rules[i].is_pair
                        ? is_among(string_split(&rest, ','), values) && is_among(rest, values)
                        : is_among(value, values);
    require(verifier, is_valid, "\"%s\" cannot be \"%.*s\"", string_rules[i].key, STRING_ARGUMENTS(value));
  }
}

/* At most one string attribute of each row may be in a set. */
static const char *const exclusive_keys[] = {
    "aarch64_pstate_sm_enabled aarch64_pstate_sm_compatible",
    "aarch64_new_za aarch64_in_za aarch64_out_za aarch64_inout_za aarch64_preserves_za "
    "aarch64_za_state_agnostic",
    "aarch64_new_zt0 aarch64_in_zt0 aarch64_out_zt0 aarch64_inout_zt0 aarch64_preserves_zt0 "
    "aarch64_za_state_agnostic",
};

static void check_string_exclusions(Verifier *verifier, const AttributeSetRow *row) {
  for (size_t i = 0; i < COUNT_OF(exclusive_keys); i++) {
    uint32_t count = 0;
    for (const Attribute *item = row->items; item < row->items + row->count; item++)
      count += is_among(symbol_text(verifier->module, item->key), exclusive_keys[i]);
    require(verifier, count <= 1, "these attributes exclude each other: %s", exclusive_keys[i]);
  }
}

static void check_allocation_kind(Verifier *verifier, uint64_t kind) {
  enum { ALLOC = 1, REALLOC = 2, FREE = 4, UNINITIALIZED = 8, ZEROED = 16, ALIGNED = 32 };
  require(verifier, is_power_of_two(kind & (ALLOC | REALLOC | FREE)),
          "'allockind' needs exactly one of alloc, realloc and free");
  require(verifier, !(kind & FREE) || kind == FREE, "'allockind' can say nothing more of free");
  require(verifier, !(kind & UNINITIALIZED && kind & ZEROED),
          "memory cannot be both zeroed and uninitialized");
  require(verifier, kind < 2 * ALIGNED, "'allockind' has a bad mask");
}

static void check_scale_range(Verifier *verifier, uint32_t least, uint32_t most) {
  require(verifier, is_power_of_two(least) && (!most || (is_power_of_two(most) && least <= most)),
          "'vscale_range' needs powers of two, in order");
}

static void check_function_set(Verifier *verifier, AttributeSet set) {
  const Module *module = verifier->module;
  const AttributeSetRow *row = attribute_set_row(module, set);
  for (const Attribute *item = row->items; item < row->items + row->count; item++) {
    if (item->kind == ATTRIBUTE_STRING) check_string_attribute(verifier, *item);
    else check_place(verifier, item->kind, PLACE_FUNCTION);
    if (item->kind == ATTRIBUTE_ALLOCKIND) check_allocation_kind(verifier, item->value);
    if (item->kind == ATTRIBUTE_VSCALE_RANGE)
      check_scale_range(verifier, (uint32_t)(item->value >> 32), (uint32_t)item->value);
  }
  check_string_exclusions(verifier, row);
  check_exclusions(verifier, set);
  require(verifier,
          !attributes_have(module, set, ATTRIBUTE_OPTNONE) ||
              attributes_have(module, set, ATTRIBUTE_NOINLINE),
          "'optnone' needs 'noinline'");
}

static void check_size_parameter(Verifier *verifier, const TypeRow *signature, uint32_t position) {
  require(verifier,
          position < signature->member_count &&
              type_is_integer(verifier->module, signature->members[position]),
          "'allocsize' must name integer parameters");
}

/* Signatures */

static const AttributeKind once_only_kinds[] = {ATTRIBUTE_NEST,       ATTRIBUTE_RETURNED,
                                                ATTRIBUTE_SRET,       ATTRIBUTE_SWIFTSELF,
                                                ATTRIBUTE_SWIFTASYNC, ATTRIBUTE_SWIFTERROR};

static void check_once_only(Verifier *verifier, AttributeList list) {
  const AttributeListRow *row = attribute_list_row(verifier->module, list);
  for (size_t i = 0; i < COUNT_OF(once_only_kinds); i++) {
    uint32_t count = 0;
    for (uint32_t slot = SLOT_PARAMETER; slot < row->count; slot++)
      count += attributes_have(verifier->module, row->slots[slot], once_only_kinds[i]);
    require(verifier, count <= 1, "only one parameter can be '%s'", keyword(once_only_kinds[i]));
  }
}

static void check_parameter_roles(Verifier *verifier, const TypeRow *signature, AttributeList list,
                                  uint32_t position) {
  const Module *module = verifier->module;
  AttributeSet set = attribute_slot(module, list, SLOT_PARAMETER + position);
  Type type = signature->members[position];
  check_parameter_attributes(verifier, set, type, PLACE_PARAMETER);
  if (attributes_have(module, set, ATTRIBUTE_RETURNED))
    require(verifier,
            type == signature->element ||
                (type_is_vector(module, type) && cast_is_valid(module, OP_BITCAST, type, signature->element)),
            "a 'returned' parameter must have the result's type");
  require(verifier, position < 2 || !attributes_have(module, set, ATTRIBUTE_SRET),
          "only the first or second parameter can be 'sret'");
  require(verifier,
          position + 1 == signature->member_count || !attributes_have(module, set, ATTRIBUTE_INALLOCA),
          "only the last parameter can be 'inalloca'");
  if (!attributes_have(module, set, ATTRIBUTE_WRITABLE)) return;
  uint64_t effects = attributes_value(module, attribute_slot(module, list, SLOT_FUNCTION), ATTRIBUTE_MEMORY,
                                      MEMORY_ANYTHING);
  require(verifier, memory_access((MemoryEffects)effects, MEMORY_ARGUMENTS) & ACCESS_WRITE,
          "'writable' needs a function that may write to its arguments");
}

void check_signature_attributes(Verifier *verifier, Type function_type, AttributeList list, bool is_intrinsic,
                                bool is_assembly) {
  const Module *module = verifier->module;
  const TypeRow *signature = type_row(module, function_type);
  check_parameter_attributes(verifier, attribute_slot(module, list, SLOT_RESULT), signature->element,
                             PLACE_RESULT);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    AttributeSet set = attribute_slot(module, list, SLOT_PARAMETER + i);
    if (!set) continue;
    check_parameter_roles(verifier, signature, list, i);
    require(verifier, is_intrinsic || !attributes_have(module, set, ATTRIBUTE_IMMARG),
            "'immarg' is only for intrinsics");
    require(verifier, is_intrinsic || is_assembly || !attributes_have(module, set, ATTRIBUTE_ELEMENTTYPE),
            "'elementtype' is only for intrinsics and inline assembly");
  }
  check_once_only(verifier, list);

  AttributeSet set = attribute_slot(module, list, SLOT_FUNCTION);
  if (is_first_visit(verifier, &verifier->checked_function_attributes, set))
    check_function_set(verifier, set);
  if (!attributes_have(module, set, ATTRIBUTE_ALLOCSIZE)) return;
  uint64_t positions = attributes_value(module, set, ATTRIBUTE_ALLOCSIZE, 0);
  check_size_parameter(verifier, signature, (uint32_t)(positions >> 32));
  if ((uint32_t)positions != UINT32_MAX) check_size_parameter(verifier, signature, (uint32_t)positions);
}
