/* Intrinsics with old names or signatures.
 *
 * Each outdated declaration is replaced by a new one at the end of the module, as in LLVM. One walk then
 * rewrites the calls, and the old declarations go unless something else mentions them. */
#include "upgrade/upgrade.h"

#include "ir/ir.h"

typedef enum Change {
  KEEP_ARGUMENTS,
  ADD_FALSE,      /* For each of the flags that were added at the end. */
  DROP_SIZE,      /* lifetime.start(4, %p) -> lifetime.start(%p) */
  MOVE_ALIGNMENT, /* masked.load(%p, 4, ...) -> masked.load(align 4 %p, ...) */
} Change;

typedef struct OldSignature {
  Intrinsic intrinsic;
  uint8_t old_count, new_count; /* Of parameters. */
  Change change;
  uint8_t dropped; /* The position of the parameter that went. */
  uint8_t aligned; /* A bit for each parameter that takes the alignment. */
} OldSignature;

enum { MOST_PARAMETERS = 5 };

static const OldSignature old_signatures[] = {
    {INTRINSIC_LIFETIME_START, 2, 1, DROP_SIZE, 0, 0},
    {INTRINSIC_LIFETIME_END, 2, 1, DROP_SIZE, 0, 0},
    {INTRINSIC_MASKED_LOAD, 4, 3, MOVE_ALIGNMENT, 1, 1},
    {INTRINSIC_MASKED_GATHER, 4, 3, MOVE_ALIGNMENT, 1, 1},
    {INTRINSIC_MASKED_STORE, 4, 3, MOVE_ALIGNMENT, 2, 2},
    {INTRINSIC_MASKED_SCATTER, 4, 3, MOVE_ALIGNMENT, 2, 2},
    {INTRINSIC_MEMCPY, 5, 4, MOVE_ALIGNMENT, 3, 3},
    {INTRINSIC_MEMMOVE, 5, 4, MOVE_ALIGNMENT, 3, 3},
    {INTRINSIC_MEMSET, 5, 4, MOVE_ALIGNMENT, 3, 1},
    {INTRINSIC_CTLZ, 1, 2, ADD_FALSE, 0, 0},
    {INTRINSIC_CTTZ, 1, 2, ADD_FALSE, 0, 0},
    {INTRINSIC_OBJECTSIZE, 2, 4, ADD_FALSE, 0, 0},
    {INTRINSIC_OBJECTSIZE, 3, 4, ADD_FALSE, 0, 0},
};

typedef struct Outdated {
  Global global, replacement; /* A debug intrinsic has no replacement. */
  Symbol name, new_name;
  Intrinsic intrinsic;
  Type type;
  OldSignature signature;
  bool is_still_mentioned;
} Outdated;

typedef struct Upgrade {
  Module *module;
  Array(Outdated) outdated;
  Map positions; /* By Global: in `outdated`, from 1. */
} Upgrade;

/* ---- Declarations ---- */

RecordKind record_kind_of_intrinsic(String name) {
  static const char *const names[RECORD_KIND_COUNT] = {[RECORD_VALUE] = "llvm.dbg.value",
                                                       [RECORD_DECLARE] = "llvm.dbg.declare",
                                                       [RECORD_ASSIGN] = "llvm.dbg.assign",
                                                       [RECORD_LABEL] = "llvm.dbg.label"};
  if (!string_starts_with(name, STRING("llvm.dbg."))) return RECORD_ERASED;
  for (unsigned kind = 0; kind < RECORD_KIND_COUNT; kind++)
    if (names[kind] && string_is(name, names[kind])) return (RecordKind)kind;
  return RECORD_ERASED;
}

/* What the name may have become, or nothing. It counts only if nanopt knows an intrinsic by it. */
static String renamed(Module *module, String name) {
  static const struct {
    const char *old, *new;
  } prefixes[] = {{"llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."},
                  {"llvm.experimental.vector.", "llvm.vector."},
                  {"llvm.experimental.stepvector", "llvm.stepvector"},
                  {"llvm.wasm.fma.", "llvm.wasm.relaxed.madd."},
                  {"llvm.wasm.fms.", "llvm.wasm.relaxed.nmadd."},
                  {"llvm.wasm.", "llvm.wasm.relaxed."}};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (!string_starts_with(name, string_from(prefixes[i].old))) continue;
    String rest = string_skip(name, strlen(prefixes[i].old));
    return arena_format(&module->scratch, "%s%.*s", prefixes[i].new, STRING_ARGUMENTS(rest));
  }
  return (String){};
}

/* The old position of a parameter, which is past the old ones if it was added. */
static uint32_t old_position(OldSignature signature, uint32_t position) {
  return position + (signature.new_count < signature.old_count && position >= signature.dropped);
}

static void upgrade_type(Module *module, Outdated *outdated) {
  const TypeRow *old = type_row(module, outdated->type);
  for (const OldSignature *signature = old_signatures; signature < old_signatures + COUNT_OF(old_signatures);
       signature++) {
    if (signature->intrinsic != outdated->intrinsic || signature->old_count != old->member_count) continue;
    Type parameters[MOST_PARAMETERS];
    for (uint32_t i = 0; i < signature->new_count; i++)
      parameters[i] = i < old->member_count ? old->members[old_position(*signature, i)] : TYPE_I1;
    outdated->signature = *signature;
    outdated->type = type_function(module, old->element, parameters, signature->new_count, old->is_variadic);
  }
}

static Outdated form_under_name(Module *module, String name, Type type) {
  Outdated form = {.intrinsic = intrinsic_from_name(name), .type = type};
  upgrade_type(module, &form);
  form.new_name =
      symbol_intern(module, form.intrinsic == INTRINSIC_UNKNOWN
                                ? unmodelled_intrinsic_name(module, name, type)
                                : intrinsic_name(module, &module->scratch, form.intrinsic, form.type));
  return form;
}

/* Without a new name, nanopt cannot tell what it is today. */
static Outdated current_form(Module *module, Symbol name, Type type) {
  String text = symbol_text(module, name);
  Outdated form = form_under_name(module, text, type);
  String other = form.new_name ? (String){} : renamed(module, text);
  if (other.length) form = form_under_name(module, other, type);
  form.name = name;
  return form;
}

/* None if a declaration of another type has the name. */
static Global declare_replacement(Module *module, const Outdated *outdated) {
  AttributeList attributes = outdated->intrinsic == INTRINSIC_UNKNOWN
                                 ? global_row(module, outdated->global)->attributes
                                 : intrinsic_attributes(module, outdated->intrinsic);
  Global global = intrinsic_declare_named(module, outdated->new_name, outdated->type, attributes);
  return global_row(module, global)->value_type == outdated->type ? global : NO_GLOBAL;
}

Global declare_current_intrinsic(Module *module, Symbol name, Type function_type) {
  Outdated form = current_form(module, name, function_type);
  return form.new_name ? declare_replacement(module, &form) : NO_GLOBAL;
}

static void examine_declaration(Upgrade *upgrade, Global global) {
  Module *module = upgrade->module;
  GlobalRow *row = global_row(module, global);
  Outdated outdated = {.name = row->name};
  if (!record_kind_of_intrinsic(symbol_text(module, row->name))) {
    outdated = current_form(module, row->name, row->value_type);
    if (!outdated.new_name) return;
    if (outdated.type == row->value_type && outdated.new_name == row->name) {
      if (row->intrinsic != INTRINSIC_UNKNOWN) row->attributes = intrinsic_attributes(module, row->intrinsic);
      return;
    }
  }
  outdated.global = global;
  global_rename(module, global, NO_SYMBOL);
  array_push(&module->scratch, &upgrade->outdated, outdated);
  map_set(&module->scratch, &upgrade->positions, global, upgrade->outdated.count);
}

/* ---- Calls ---- */

/* Looks through the casts and empty offsets of typed pointers. */
static Value underlying_pointer(const Function *fn, Value pointer) {
  enum { MOST_STEPS = 64 };
  for (uint32_t step = 0; step < MOST_STEPS; step++) {
    Opcode op = opcode_of(fn, pointer);
    if (op != OP_BITCAST && op != OP_ADDRSPACECAST && op != OP_GEP) break;
    for (uint32_t i = 1; i < operand_count(fn, pointer); i++)
      if (!value_is_zero(fn, operand(fn, pointer, i))) return pointer;
    pointer = operand(fn, pointer, 0);
  }
  return pointer;
}

/* False if the argument is no valid alignment. */
static bool move_alignment(Function *fn, Value call, OldSignature signature, AttributeSet *slots) {
  Module *module = fn->module;
  uint64_t alignment;
  if (!value_as_unsigned(fn, operand(fn, call, signature.dropped), &alignment)) return false;
  if (!alignment &&
      (signature.intrinsic == INTRINSIC_MASKED_GATHER || signature.intrinsic == INTRINSIC_MASKED_SCATTER)) {
    Type vector = type_of(fn, signature.intrinsic == INTRINSIC_MASKED_GATHER ? call : operand(fn, call, 0));
    alignment = UINT64_C(1) << type_layout(module, type_scalar(module, vector))->align_log2;
  }
  if (alignment && (!is_power_of_two(alignment) || alignment > UINT32_MAX)) return false;
  for (uint32_t i = 0; alignment && i < signature.new_count; i++)
    if (signature.aligned >> i & 1)
      slots[SLOT_PARAMETER + i] = attributes_with(module, slots[SLOT_PARAMETER + i],
                                                  (Attribute){.kind = ATTRIBUTE_ALIGN, .value = alignment});
  return true;
}

/* Of the call's attributes, LLVM keeps only those of the three that copy and fill memory. */
static void copy_attributes(const Function *fn, Value call, OldSignature signature, AttributeSet *slots) {
  if (signature.old_count != MOST_PARAMETERS) return;
  for (uint32_t slot = 0; slot < SLOT_PARAMETER + (uint32_t)signature.new_count; slot++)
    slots[slot] = attribute_slot(
        fn->module, call_shape_of(fn, call)->attributes,
        slot < SLOT_PARAMETER ? slot : SLOT_PARAMETER + old_position(signature, slot - SLOT_PARAMETER));
}

static void rewrite_call(Function *fn, Value call, const Outdated *outdated) {
  Module *module = fn->module;
  OldSignature signature = outdated->signature;
  Value operands[MOST_PARAMETERS];
  AttributeSet slots[SLOT_PARAMETER + MOST_PARAMETERS] = {};
  for (uint32_t i = 0; i < signature.new_count; i++)
    operands[i] =
        i < signature.old_count ? operand(fn, call, old_position(signature, i)) : value_bool(fn, false);
  copy_attributes(fn, call, signature, slots);
  if (signature.change == MOVE_ALIGNMENT && !move_alignment(fn, call, signature, slots)) return;

  CallShapeRow shape = {.function_type = outdated->type,
                        .argument_count = signature.new_count,
                        .attributes = attribute_list(module, slots, COUNT_OF(slots))};
  Global callee = outdated->replacement;
  if (signature.change == DROP_SIZE) {
    /* Today only an alloca has a lifetime. */
    operands[0] = underlying_pointer(fn, operands[0]);
    if (opcode_of(fn, operands[0]) != OP_ALLOCA) {
      instruction_erase(fn, call);
      return;
    }
    shape.function_type = type_function(module, TYPE_VOID, (Type[]){type_of(fn, operands[0])}, 1, false);
    callee = intrinsic_declare(module, signature.intrinsic, shape.function_type);
  }
  operands[signature.new_count] = value_constant(fn, global_row(module, callee)->address);
  Operation operation = {
      .op = OP_CALL, .type = type_of(fn, call), .shape = call_shape(module, &shape, nullptr)};
  if (signature.change == MOVE_ALIGNMENT) operation.tail = operation_of(fn, call)->tail;
  Value replacement = instruction_create(fn, operation, operands, signature.new_count + 1U);
  NodeNotes notes = *notes_of(fn, call);
  *notes_of(fn, replacement) =
      (NodeNotes){.name = notes.name, .location = notes.location, .attachments = notes.attachments};
  instruction_insert(fn, replacement, position_after(fn, call));
  instruction_replace(fn, call, replacement);
}

static Outdated *outdated_at(const Upgrade *upgrade, Constant address) {
  const ConstantRow *row = constant_row(upgrade->module, address);
  uint32_t position = row->kind == CONSTANT_GLOBAL ? map_get(&upgrade->positions, row->global) : 0;
  return position ? &upgrade->outdated.items[position - 1] : nullptr;
}

static void upgrade_calls(const Upgrade *upgrade, Function *fn) {
  for (Value value = NO_VALUE; value < fn->nodes.count; value++) {
    Outdated *outdated = is_constant(fn, value) ? outdated_at(upgrade, constant_of(fn, value)) : nullptr;
    if (!outdated) continue;
    ValueArray calls = {};
    FOR_EACH_USE (use, fn, value) {
      Value user = use_user(fn, use);
      if (is_call(fn, user) && use_position(fn, use) == operand_count(fn, user) - 1 && call_target(fn, user))
        array_push(&fn->module->scratch, &calls, user);
    }
    for (uint32_t i = 0; outdated->replacement && i < calls.count; i++) {
      if (outdated->signature.change == KEEP_ARGUMENTS)
        call_set_callee(fn, calls.items[i], outdated->replacement);
      else if (opcode_of(fn, calls.items[i]) == OP_CALL) rewrite_call(fn, calls.items[i], outdated);
    }
    outdated->is_still_mentioned |= has_uses(fn, value);
  }
}

static void note_mentions(const Upgrade *upgrade, const Constant *constants, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Outdated *outdated = outdated_at(upgrade, constants[i]);
    if (outdated) outdated->is_still_mentioned = true;
  }
}

static void replace_outdated(Upgrade *upgrade) {
  Module *module = upgrade->module;
  Outdated *const first = upgrade->outdated.items, *const end = first + upgrade->outdated.count;
  for (Outdated *outdated = first; outdated < end; outdated++)
    if (outdated->new_name) outdated->replacement = declare_replacement(module, outdated);
  for (Global global = NO_GLOBAL; global < module->globals.rows.count; global++) {
    const GlobalRow *row = global_row(module, global);
    note_mentions(upgrade, (Constant[]){row->initializer, row->prefix, row->prologue, row->personality}, 4);
    if (row->body) upgrade_calls(upgrade, row->body);
  }
  for (Constant constant = NO_CONSTANT; constant < module->constants.rows.count; constant++) {
    const ConstantRow *row = constant_row(module, constant);
    note_mentions(upgrade, constant_operands(row), constant_operand_count(row));
  }
  for (const Outdated *outdated = first; outdated < end; outdated++) {
    if (outdated->is_still_mentioned) global_rename(module, outdated->global, outdated->name);
    else global_erase(module, outdated->global);
  }
}

void upgrade_intrinsics(Module *module) {
  ArenaMark mark = arena_mark(&module->scratch);
  Upgrade upgrade = {.module = module};
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION)
    if (global_row(module, global)->intrinsic && !global_row(module, global)->body)
      examine_declaration(&upgrade, global);
  if (upgrade.outdated.count) replace_outdated(&upgrade);
  arena_release(&module->scratch, mark);
}
