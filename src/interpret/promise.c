/* What attributes, attachments and assumptions say about values. Breaking a promise about the value makes it
 * poison; breaking `noundef` or `dereferenceable` is undefined behaviour. */
#include "interpret/machine.h"

typedef struct Promises {
  Constant range;  /* The array of its bounds. */
  Metadata ranges; /* Pairs of bounds, of which one holds. */
  uint64_t excluded_classes, alignment, dereferenceable, dereferenceable_or_null;
  bool is_nonnull, is_noundef;
} Promises;

static bool is_between(const Module *module, Lane lane, uint32_t width, Constant lower, Constant upper) {
  Bits start = bits_from_words(constant_words(constant_row(module, lower)), width);
  Bits end = bits_from_words(constant_words(constant_row(module, upper)), width);
  return !lane.open && ((lane.bits - start) & bits_mask(width)) < ((end - start) & bits_mask(width));
}

static bool is_in_ranges(Module *module, const Promises *promises, Lane lane, uint32_t width) {
  if (promises->range)
    return is_between(module, lane, width, constant_element(module, promises->range, 0),
                      constant_element(module, promises->range, 1));
  for (uint32_t i = 0; i + 1 < metadata_operand_count(module, promises->ranges); i += 2)
    if (is_between(module, lane, width,
                   metadata_as_constant(module, metadata_operand(module, promises->ranges, i)),
                   metadata_as_constant(module, metadata_operand(module, promises->ranges, i + 1))))
      return true;
  return !promises->ranges;
}

static unsigned possible_classes(Lane lane, const Slot *slot) {
  if (lane_is_nan(lane, slot) && lane.open & quiet_bit(slot->type)) return FLOAT_CLASS_NAN;
  if (!lane_is_nan(lane, slot) && lane.open & ~bits_sign(slot->width)) return FLOAT_CLASS_ALL;
  return float_classify(bits_as_float(lane.bits, slot->type)) |
         float_classify(bits_as_float(lane.bits ^ (lane.open & bits_sign(slot->width)), slot->type));
}

static bool keeps(Machine *machine, const Promises *promises, const Slot *slot, Lane lane) {
  if (slot->kind == KIND_INTEGER) return is_in_ranges(machine_module(machine), promises, lane, slot->width);
  if (slot->kind == KIND_FLOAT)
    return !promises->excluded_classes || !(possible_classes(lane, slot) & promises->excluded_classes);
  return (!promises->is_nonnull || lane.bits & ~lane.open) &&
         is_aligned(machine, lane, MAX(promises->alignment, UINT64_C(1)));
}

static void apply_promises(Machine *machine, const Promises *promises, Datum value) {
  for (uint32_t i = 0; i < value.shape->count; i++) {
    Lane *lane = &value.lanes[i];
    if (!keeps(machine, promises, &value.shape->slots[i], use_lane(machine, *lane))) *lane = POISON_LANE;
    if (promises->is_noundef && !lane_is_well_defined(*lane))
      undefined(machine, "a value that is promised to be noundef is poison or undef");
    uint64_t size = promises->dereferenceable;
    if (lane->bits || !lane_is_exact(*lane)) size = MAX(size, promises->dereferenceable_or_null);
    if (size) check_access(machine, *lane, size, 1, ACCESS_NONE);
  }
}

static Promises promises_of(Module *module, AttributeSet attributes) {
  Promises promises = {};
  const AttributeSetRow *row = attribute_set_row(module, attributes);
  for (const Attribute *attribute = row->items; attribute < row->items + row->count; attribute++) {
    switch (attribute->kind) {
    case ATTRIBUTE_RANGE: promises.range = (Constant)attribute->value; break;
    case ATTRIBUTE_NOFPCLASS: promises.excluded_classes = attribute->value; break;
    case ATTRIBUTE_SRET: /* Comes before the attributes that override it. */
      promises.alignment = UINT64_C(1) << type_layout(module, (Type)attribute->value)->align_log2;
      promises.dereferenceable = type_store_size(module, (Type)attribute->value);
      break;
    case ATTRIBUTE_ALIGN: promises.alignment = attribute->value; break;
    case ATTRIBUTE_DEREFERENCEABLE: promises.dereferenceable = attribute->value; break;
    case ATTRIBUTE_DEREFERENCEABLE_OR_NULL: promises.dereferenceable_or_null = attribute->value; break;
    case ATTRIBUTE_NONNULL: promises.is_nonnull = true; break;
    case ATTRIBUTE_NOUNDEF: promises.is_noundef = true; break;
    default: break;
    }
  }
  return promises;
}

bool attributes_admit(Machine *machine, AttributeSet attributes, const Slot *slot, Lane lane) {
  Promises promises = promises_of(machine_module(machine), attributes);
  return keeps(machine, &promises, slot, lane) && (lane.bits || !promises.dereferenceable);
}

void apply_attributes(Machine *machine, AttributeSet attributes, Datum value) {
  if (!attributes) return;
  Promises promises = promises_of(machine_module(machine), attributes);
  apply_promises(machine, &promises, value);
}

static uint64_t attached_number(const Machine *machine, AttachmentKind kind) {
  const Module *module = machine_module(machine);
  uint64_t number = 0;
  metadata_as_unsigned(
      module, metadata_operand(module, attachment_of(machine->fn, machine->instruction, kind), 0), &number);
  return number;
}

void apply_attachments(Machine *machine, Datum result) {
  const Function *fn = machine->fn;
  Value value = machine->instruction;
  if (!notes_of(fn, value)->attachments) return;
  Promises promises = {.ranges = attachment_of(fn, value, ATTACHMENT_RANGE),
                       .alignment = attached_number(machine, ATTACHMENT_ALIGN),
                       .dereferenceable = attached_number(machine, ATTACHMENT_DEREFERENCEABLE),
                       .dereferenceable_or_null =
                           attached_number(machine, ATTACHMENT_DEREFERENCEABLE_OR_NULL),
                       .is_nonnull = attachment_of(fn, value, ATTACHMENT_NONNULL),
                       .is_noundef = attachment_of(fn, value, ATTACHMENT_NOUNDEF)};
  apply_promises(machine, &promises, result);
}

static void assume_bundle(Machine *machine, String tag, const Datum *inputs, uint32_t count) {
  if (string_is(tag, "ignore") || string_is(tag, "cold") || !count) return;
  Promises promises = {.is_noundef = true, .is_nonnull = string_is(tag, "nonnull")};
  Datum subject = temporary_value(machine, inputs[0].shape->type);
  copy_lanes(subject, inputs[0].lanes);
  const char *reason = "it assumes something of poison or undef";
  if (string_is(tag, "separate_storage")) {
    if (inputs[0].lanes[0].object == inputs[1].lanes[0].object) undefined(machine, "an assumption is false");
    return;
  }
  if (string_is(tag, "align")) {
    promises.alignment = (uint64_t)decisive_bits(machine, inputs[1].lanes[0], reason);
    if (!is_power_of_two(promises.alignment)) unsupported(machine, "it assumes an odd alignment");
    if (count > 2) subject.lanes[0].bits -= decisive_bits(machine, inputs[2].lanes[0], reason);
  } else if (string_is(tag, "dereferenceable")) {
    promises.dereferenceable = (uint64_t)decisive_bits(machine, inputs[1].lanes[0], reason);
  } else if (!promises.is_nonnull && !string_is(tag, "noundef")) {
    unsupported(machine, "it assumes \"%.*s\"", STRING_ARGUMENTS(tag));
  }
  apply_promises(machine, &promises, subject);
}

void apply_assumption(Machine *machine, const Datum *operands) {
  if (!decisive_bits(machine, operands[0].lanes[0], "it assumes poison or undef"))
    undefined(machine, "an assumption is false");
  const CallShapeRow *shape = call_shape_of(machine->fn, machine->instruction);
  const Datum *inputs = operands + shape->argument_count;
  for (const Bundle *bundle = shape->bundles; bundle < shape->bundles + shape->bundle_count; bundle++) {
    assume_bundle(machine, symbol_text(machine_module(machine), bundle->tag), inputs, bundle->input_count);
    inputs += bundle->input_count;
  }
}
