/* Calls: finds the callee, and holds the arguments and the result to the attributes of both ends. What the
 * module does not define, and the interpreter does not know, is left to the environment. */
#include "fold/fold.h"
#include "interpret/machine.h"

static AttributeSet site_attributes(const Machine *machine, uint32_t slot) {
  return attribute_slot(machine_module(machine), call_shape_of(machine->fn, machine->instruction)->attributes,
                        slot);
}

/* A defined function applies its own attributes. */
static void apply_both(Machine *machine, const GlobalRow *callee, uint32_t slot, Datum value) {
  apply_attributes(machine, site_attributes(machine, slot), value);
  if (!callee->body)
    apply_attributes(machine, attribute_slot(machine_module(machine), callee->attributes, slot), value);
}

/* The empty row for inline assembly, and for a function that came from outside as a pointer. */
static const GlobalRow *find_callee(Machine *machine, Lane pointer) {
  Module *module = machine_module(machine);
  const CallShapeRow *shape = call_shape_of(machine->fn, machine->instruction);
  if (constant_kind(module, constant_of(machine->fn, call_callee(machine->fn, machine->instruction))) ==
      CONSTANT_INLINE_ASM)
    return global_row(module, NO_GLOBAL);
  decisive_bits(machine, pointer, "it calls poison or undef");
  const Object *object = object_at(machine->memory, pointer.object);
  if (object && object->kind == OBJECT_INPUT) return global_row(module, NO_GLOBAL);
  const GlobalRow *row = global_row(module, (Global)map_get(&machine->global_by_object, pointer.object));
  if (!object || row->kind != GLOBAL_FUNCTION || pointer.bits != object->anchor)
    undefined(machine, "it calls something that is no function");
  if (row->value_type != shape->function_type)
    unsupported(machine, "it calls a function through another type");
  if (row->calling_convention != shape->calling_convention && !row->intrinsic)
    undefined(machine, "it calls a function with the wrong convention");
  return row;
}

/* The outside sees the contents of a `byval` argument, and not its address. */
static void load_copied_arguments(Machine *machine, Datum *arguments, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Type type = (Type)call_attribute_value(machine->fn, machine->instruction, SLOT_PARAMETER + i,
                                           ATTRIBUTE_BYVAL, NO_TYPE);
    if (!type) continue;
    Lane pointer = arguments[i].lanes[0];
    load_value(machine, pointer, 1, arguments[i] = temporary_value(machine, type));
  }
}

static bool call_outside(Machine *machine, const GlobalRow *callee, Datum *operands, Datum result) {
  const Function *fn = machine->fn;
  Value call = machine->instruction;
  uint32_t count = call_argument_count(fn, call);
  Event event = {EVENT_CALL, symbol_text(fn->module, callee->name), .operands = operands, count};
  load_copied_arguments(machine, operands, count);
  if (callee->name && is_builtin_call(fn, call_shape_of(fn, call), callee)) {
    event.is_library_call = is_stream_function(event.callee);
    if (event.is_library_call) require_well_defined(machine, operands, count);
    else if (execute_library_call(machine, event.callee, operands, result)) return true;
  }
  if (call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_ALLOCKIND) ||
      call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_ALLOCSIZE) ||
      call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_RETURNS_TWICE))
    unsupported(machine, "it calls an allocator of its own, or a function that returns twice");
  if (attributes_find_string(fn->module, attribute_slot(fn->module, callee->attributes, SLOT_FUNCTION),
                             "modular-format"))
    event.is_library_call = true;
  const ConstantRow *target = constant_row(fn->module, constant_of(fn, call_callee(fn, call)));
  if (target->kind == CONSTANT_INLINE_ASM) {
    String text = symbol_text(fn->module, constant_as_inline_asm(target).text);
    event.callee = arena_format(machine->memory->arena, "asm \"%.*s\"", STRING_ARGUMENTS(text));
  } else if (!callee->name) {
    operands[event.operand_count++] = operands[operand_count(fn, call) - 1];
  }
  return machine->environment->observe(machine, &event, result);
}

/* `tail` promises that the callee leaves the caller's stack alone. */
static void check_tail_mark(Machine *machine, const Datum *arguments) {
  const Function *fn = machine->fn;
  Value call = machine->instruction;
  if (opcode_of(fn, call) != OP_CALL || operation_of(fn, call)->tail != TAIL_MAY) return;
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++) {
    const Object *object =
        arguments[i].shape->count ? object_at(machine->memory, arguments[i].lanes[0].object) : nullptr;
    if (object && object->kind == OBJECT_STACK && object->id > machine->frame->last_older &&
        memory_access(call_memory_effects(fn, call), MEMORY_ARGUMENTS) && call_argument_access(fn, call, i) &&
        !call_has(fn, call, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL))
      undefined(machine, "it gives a tail call access to its stack");
  }
}

bool execute_call(Machine *machine, const Datum *operands, Datum result) {
  const Function *fn = machine->fn;
  Value call = machine->instruction;
  uint32_t count = operand_count(fn, call);
  const GlobalRow *callee = find_callee(machine, operands[count - 1].lanes[0]);
  Datum *arguments = arena_copy(machine->stack, operands, count * sizeof *operands);
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++) {
    arguments[i].lanes =
        arena_copy(machine->stack, operands[i].lanes, operands[i].shape->count * sizeof(Lane));
    if (!call_has(fn, call, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL))
      apply_both(machine, callee, SLOT_PARAMETER + i, arguments[i]);
  }
  machine->relies_on_no_overlap |=
      attachment_of(fn, call, ATTACHMENT_NOALIAS) || attachment_of(fn, call, ATTACHMENT_TBAA);

  /* Another module may have the definition that is used. */
  if (callee->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
    unsupported(machine, "it calls an available_externally function");
  if (!callee->body) check_tail_mark(machine, arguments);
  bool returns = true;
  if (callee->intrinsic) execute_intrinsic(machine, arguments, result);
  else if (callee->body) returns = execute_function(machine, callee->body, arguments, result);
  else returns = call_outside(machine, callee, arguments, result);

  if (call_has(fn, call, SLOT_FUNCTION, returns ? ATTRIBUTE_NORETURN : ATTRIBUTE_NOUNWIND)) {
    if (returns && !callee->body) machine_stop(machine, ENDING_NORMAL, nullptr);
    undefined(machine, "a call ends in a way that its attributes deny");
  }
  if (!returns) return false;
  if (!callee->intrinsic) apply_float_flags(machine, flags_of(fn, call), result);
  apply_both(machine, callee, SLOT_RESULT, result);
  apply_attachments(machine, result);
  return true;
}
