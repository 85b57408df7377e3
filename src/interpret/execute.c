/* Frames and control flow. A call of a defined function is a call in C, at most MAX_CALL_DEPTH deep. */
#include "interpret/machine.h"

void machine_stop(Machine *machine, Ending ending, const char *reason) {
  machine->ending = ending;
  machine->reason = reason;
  longjmp(machine->on_stop, 1);
}

void unsupported(Machine *machine, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  String reason = arena_format_list(machine->memory->arena, format, arguments);
  va_end(arguments);
  machine_stop(machine, ENDING_UNSUPPORTED, reason.bytes);
}

Object *machine_allocate(Machine *machine, ObjectKind kind, uint64_t size, uint64_t alignment) {
  Object *object = object_create(machine->memory, kind, size, alignment);
  if (!object) machine_stop(machine, ENDING_UNDECIDED, "it needs too much memory");
  return object;
}

/* ---- Registers ---- */

/* One more than there are values: the last is the size of the frame. */
static const uint32_t *registers_of(Machine *machine, const Function *fn) {
  Program *program = machine->program;
  array_extend(program->arena, &program->registers, (size_t)fn->global + 1);
  if (program->registers.items[fn->global]) return program->registers.items[fn->global];
  uint32_t *starts = arena_new(program->arena, uint32_t, fn->nodes.count + 1);
  for (Value value = (Value)1; value < fn->nodes.count; value++) {
    bool is_needed = is_constant(fn, value) ? has_uses(fn, value) : opcode_of(fn, value) != OP_ERASED;
    starts[value + 1] = starts[value] + (is_needed ? shape_of(machine, type_of(fn, value))->count : 0);
  }
  return program->registers.items[fn->global] = starts;
}

static Datum register_of(Machine *machine, Value value) {
  Frame *frame = machine->frame;
  Datum datum = {shape_of(machine, type_of(frame->fn, value)), frame->lanes + frame->registers[value]};
  if (is_constant(frame->fn, value) && !frame->is_ready[value]) {
    interpret_constant(machine, constant_of(frame->fn, value), datum);
    frame->is_ready[value] = true;
  }
  return datum;
}

/* ---- The stack ---- */

static Object *allocate_in_frame(Machine *machine, uint64_t size, uint64_t alignment) {
  Object *object = machine_allocate(machine, OBJECT_STACK, size, alignment);
  array_push(machine->memory->arena, &machine->frame->allocas, object->id);
  return object;
}

void free_allocas(Machine *machine, uint32_t kept) {
  IndexArray *allocas = &machine->frame->allocas;
  while (allocas->count > kept) object_at(machine->memory, (ObjectId)array_pop(allocas))->is_dead = true;
}

static Lane execute_alloca(Machine *machine, Operation operation, Lane count) {
  const Function *fn = machine->fn;
  Bits elements = decisive_bits(machine, count, "the size of an alloca is poison or undef");
  Bits size = MIN(elements, (Bits)UINT32_MAX) * size_of(machine, operation.source_type);
  Object *object =
      allocate_in_frame(machine, (uint64_t)MIN(size, (Bits)UINT32_MAX), UINT64_C(1) << operation.align_log2);
  object->name = symbol_text(fn->module, notes_of(fn, machine->instruction)->name);
  FOR_EACH_USE (use, fn, machine->instruction)
    object->is_dead |= intrinsic_of(fn, use_user(fn, use)) == INTRINSIC_LIFETIME_START;
  return object_pointer(object);
}

/* ---- Control flow ---- */

static void enter_block(Machine *machine, Block from, Block to) {
  Function *fn = machine->fn;
  Array(Datum) incoming = {};
  FOR_EACH_PHI (phi, fn, to) {
    Datum value = register_of(machine, phi_value_from(fn, phi, from));
    value.lanes = arena_copy(machine->stack, value.lanes, value.shape->count * sizeof(Lane));
    apply_float_flags(machine, flags_of(fn, phi), value);
    array_push(machine->stack, &incoming, value);
  }
  uint32_t position = 0;
  FOR_EACH_PHI (phi, fn, to) copy_lanes(register_of(machine, phi), incoming.items[position++].lanes);
}

/* The position of the label that a branch or switch takes. */
static uint32_t taken_label(Machine *machine, Opcode op, const Datum *operands, uint32_t count) {
  if (op == OP_JUMP) return 0;
  Bits chosen = decisive_bits(machine, operands[0].lanes[0], "it branches on poison or undef");
  if (op == OP_BRANCH) return chosen ? 1 : 2;
  for (uint32_t i = 2; i < count; i += 2)
    if (operands[i].lanes[0].bits == chosen) return i + 1;
  return 1;
}

/* Where execution goes after an instruction: to `next`, or with none out of the function. */
typedef struct Transfer {
  Value next;
  bool unwinds;
} Transfer;

static Transfer jump(Machine *machine, uint32_t label_position) {
  Function *fn = machine->fn;
  Block target = block_of(fn, operand(fn, machine->instruction, label_position));
  enter_block(machine, block_of(fn, machine->instruction), target);
  Value first = block_first(fn, target);
  while (opcode_of(fn, first) == OP_PHI) first = next_instruction(fn, first);
  return (Transfer){.next = first};
}

static Transfer execute_instruction(Machine *machine, Datum returned) {
  Function *fn = machine->fn;
  Value value = machine->instruction;
  Operation operation = *operation_of(fn, value);
  uint32_t count = operand_count(fn, value);
  Datum result = register_of(machine, value),
        *operands = arena_allocate(machine->stack, count * sizeof(Datum));
  for (uint32_t i = 0; i < count; i++) operands[i] = register_of(machine, operand(fn, value, i));
  machine_spend(machine, 1 + result.shape->count / 2 + count / 8);
  switch (operation.op) {
  case OP_RET:
    if (count) copy_lanes(returned, operands[0].lanes);
    return (Transfer){};
  case OP_RESUME: return (Transfer){.unwinds = true};
  case OP_JUMP:
  case OP_BRANCH:
  case OP_SWITCH: return jump(machine, taken_label(machine, operation.op, operands, count));
  case OP_INVOKE: return jump(machine, count - (execute_call(machine, operands, result) ? 3 : 2));
  case OP_CALL:
    if (!execute_call(machine, operands, result)) return (Transfer){.unwinds = true};
    break;
  case OP_UNREACHABLE: undefined(machine, "it reaches `unreachable`");
  case OP_ALLOCA: result.lanes[0] = execute_alloca(machine, operation, operands[0].lanes[0]); break;
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW:
    execute_access(machine, operation, operands, result);
    apply_attachments(machine, result);
    break;
  case OP_FENCE: break;
  case OP_LANDINGPAD: /* There is one exception, which every pad catches. */
    for (uint32_t i = 0; i < result.shape->count; i++) result.lanes[i] = lane_of(1);
    break;
  default:
    if (!opcode_has(operation.op, OPCODE_PURE | OPCODE_DIVIDES))
      unsupported(machine, "it uses `%s`", opcode_table[operation.op].keyword);
    interpret_operation(machine, operation, operands, count, result);
  }
  return (Transfer){.next = next_instruction(fn, value)};
}

/* ---- Functions ---- */

static void receive_argument(Machine *machine, Value argument, Datum given) {
  Module *module = machine_module(machine);
  AttributeSet attributes = argument_attributes(machine->fn, argument);
  Datum received = register_of(machine, argument);
  copy_lanes(received, given.lanes);
  Type copied = (Type)attributes_value(module, attributes, ATTRIBUTE_BYVAL, NO_TYPE);
  if (copied) {
    uint64_t natural = UINT64_C(1) << type_layout(module, copied)->align_log2,
             size = size_of(machine, copied);
    Object *copy =
        allocate_in_frame(machine, size, attributes_value(module, attributes, ATTRIBUTE_ALIGN, natural));
    received.lanes[0] = object_pointer(copy);
    copy_memory(machine, received.lanes[0], given.lanes[0], size, false);
  }
  apply_attributes(machine, attributes, received);
  machine->relies_on_no_overlap |=
      machine->frame->depth && attributes_have(module, attributes, ATTRIBUTE_NOALIAS);
}

static Frame new_frame(Machine *machine, Function *fn) {
  const Frame *caller = machine->frame;
  Frame frame = {.fn = fn, .depth = caller ? caller->depth + 1 : 0, .registers = registers_of(machine, fn)};
  if (frame.depth > MAX_CALL_DEPTH) machine_stop(machine, ENDING_UNDECIDED, "its calls nest too deeply");
  machine_spend(machine, fn->nodes.count / 64);
  frame.lanes = arena_allocate(machine->stack, frame.registers[fn->nodes.count] * sizeof(Lane));
  frame.is_ready = arena_new(machine->stack, bool, fn->nodes.count);
  frame.never_writes =
      !(attributes_value(fn->module, function_attributes(fn), ATTRIBUTE_MEMORY, MEMORY_ANYTHING) &
        MEMORY_WRITES_ALL);
  frame.last_older = (ObjectId)machine->memory->objects.count;
  return frame;
}

bool execute_function(Machine *machine, Function *fn, const Datum *arguments, Datum result) {
  Frame frame = new_frame(machine, fn), *caller = machine->frame;
  Value call = machine->instruction;
  machine->frame = &frame;
  machine->fn = fn;
  machine->instruction = NO_VALUE;
  for (uint32_t i = 0; i < fn->argument_count; i++)
    receive_argument(machine, function_argument(fn, i), arguments[i]);
  Transfer transfer = {.next = block_first(fn, fn->entry)};
  while (transfer.next) {
    ArenaMark mark = arena_mark(machine->stack);
    machine->instruction = transfer.next;
    transfer = execute_instruction(machine, result);
    arena_release(machine->stack, mark);
  }
  if (function_has(fn, transfer.unwinds ? ATTRIBUTE_NOUNWIND : ATTRIBUTE_NORETURN))
    undefined(machine, "it leaves a function in a way that its attributes deny");
  if (!transfer.unwinds)
    apply_attributes(machine, attribute_slot(fn->module, function_global(fn)->attributes, SLOT_RESULT),
                     result);
  free_allocas(machine, 0);
  machine->frame = caller;
  if (caller) {
    machine->fn = caller->fn;
    machine->instruction = call;
  }
  return !transfer.unwinds;
}

static void run_from_outside(Machine *machine, Function *fn, ArgumentChooser *choose_argument) {
  machine->fn = fn;
  Datum *arguments = arena_new(machine->stack, Datum, fn->argument_count);
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    arguments[i] = temporary_value(machine, type_of(fn, function_argument(fn, i)));
    choose_argument(machine, i, arguments[i]);
  }
  Datum result = temporary_value(machine, type_row(fn->module, function_global(fn)->value_type)->element);
  bool returns = execute_function(machine, fn, arguments, result);
  Event event = {returns ? EVENT_RETURN : EVENT_UNWIND, .operands = &result, returns};
  machine->environment->observe(machine, &event, (Datum){});
}

Ending machine_run(Machine *machine, Function *fn, ArgumentChooser *choose_argument) {
  ArenaMark mark = arena_mark(machine->stack), scratch_mark = arena_mark(&fn->module->scratch);
  if (!setjmp(machine->on_stop)) run_from_outside(machine, fn, choose_argument);
  arena_release(machine->stack, mark);
  arena_release(&fn->module->scratch, scratch_mark);
  machine->frame = nullptr;
  return machine->ending;
}
