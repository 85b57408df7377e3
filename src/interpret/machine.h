/* What the parts of the interpreter share. Whatever cannot go on stops the machine, and does not return. */
#pragma once

#include "interpret/interpret.h"

enum { MAX_LANES = 4096, MAX_CALL_DEPTH = 100, MAX_NESTING = 64 };

typedef struct Frame {
  Function *fn;
  uint32_t depth;
  const uint32_t *registers;
  Lane *lanes;
  bool *is_ready;      /* By Value: the constants that have been evaluated. */
  IndexArray allocas;  /* ObjectIds. */
  ObjectId last_older; /* The newest object at the time of the call. */
  bool never_writes;   /* To such objects, by the function's attributes. */
} Frame;

static inline Module *machine_module(const Machine *machine) { return machine->program->module; }

[[noreturn]] static inline void undefined(Machine *machine, const char *reason) {
  machine_stop(machine, ENDING_UNDEFINED, reason);
}

[[noreturn, gnu::format(printf, 2, 3)]] void unsupported(Machine *machine, const char *format, ...);

/* ---- shape.c ---- */

const Shape *shape_of(Machine *machine, Type type);
/* The bytes between array elements, at the program's vscale. */
uint64_t size_of(Machine *machine, Type type);
uint64_t element_offset(Machine *machine, Type aggregate, uint64_t position);
/* Room on the machine's stack until the current instruction ends. */
Datum temporary_value(Machine *machine, Type type);
/* `bytes` are those of the whole value that the slot is a part of. */
void encode_lane(const Machine *machine, const Slot *slot, Lane lane, Byte *bytes);
Lane decode_lane(Machine *machine, const Slot *slot, const Byte *bytes);
/* The bytes are temporary. Padding is undef. */
Byte *encode_value(Machine *machine, Datum value);
void decode_value(Machine *machine, const Byte *bytes, Datum result);

static inline void copy_lanes(Datum to, const Lane *from) {
  memmove(to.lanes, from, to.shape->count * sizeof *from);
}

/* A scalar stands for a vector of itself. */
static inline Lane lane_at(Datum value, uint32_t position) {
  return value.lanes[value.shape->count > 1 ? position : 0];
}

/* ---- arithmetic.c ---- */

/* One use of a lane: a choosing run settles its open bits. */
Lane use_lane(Machine *machine, Lane lane);
/* Lets the bits be anything. */
Lane leave_open(Machine *machine, Lane lane, Bits bits);
/* The value of a lane that steers execution, and so must not be poison or undef. */
Bits decisive_bits(Machine *machine, Lane lane, const char *reason);
/* Applies `nnan`, `ninf` and `nsz` to a value that is only passed on. */
void apply_float_flags(Machine *machine, Flags flags, Datum value);
/* Lane by lane. */
void apply_primitive(Machine *machine, Primitive primitive, Flags flags, const Datum *operands, Datum result);
void apply_multiply_add(Machine *machine, Flags flags, const Datum *operands, Datum result);

/* ---- address.c ---- */

/* The address as a number, which for a private object depends on where it happens to be. */
Lane address_bits(Machine *machine, Lane pointer, uint32_t width);
Lane pointer_from_bits(Machine *machine, Lane number);
void compute_address(Machine *machine, Operation operation, const Datum *operands, uint32_t count,
                     Datum result);
void compare_pointers(Machine *machine, Operation operation, const Datum *operands, Datum result);
bool null_is_valid(const Machine *machine, Type pointer);
bool is_aligned(Machine *machine, Lane pointer, uint64_t alignment);

/* ---- value.c ---- */

void interpret_constant(Machine *machine, Constant constant, Datum result);
/* Any operation that is pure or divides. */
void interpret_operation(Machine *machine, Operation operation, const Datum *operands, uint32_t count,
                         Datum result);
Lane select_lane(Machine *machine, Lane condition, Lane if_true, Lane if_false, uint32_t width);

/* ---- access.c ---- */

/* The object that an access goes to, if the access is allowed. */
Object *check_access(Machine *machine, Lane pointer, uint64_t size, uint64_t alignment, Access access);
void load_value(Machine *machine, Lane pointer, uint64_t alignment, Datum result);
void store_value(Machine *machine, Lane pointer, uint64_t alignment, Datum value);
void store_unchecked(Machine *machine, Object *object, uint64_t address, Datum value);
void copy_memory(Machine *machine, Lane to, Lane from, uint64_t size, bool may_overlap);
void fill_memory(Machine *machine, Lane to, Lane byte, uint64_t size);
/* A load, store, `cmpxchg` or `atomicrmw`. */
void execute_access(Machine *machine, Operation operation, const Datum *operands, Datum result);

/* ---- promise.c ---- */

void apply_attributes(Machine *machine, AttributeSet attributes, Datum value);
/* Those of the current instruction, to its result. */
void apply_attachments(Machine *machine, Datum result);
void apply_assumption(Machine *machine, const Datum *operands);

/* ---- execute.c, call.c, intrinsic.c and library.c ---- */

/* These two return false if the callee unwinds. */
bool execute_function(Machine *machine, Function *fn, const Datum *arguments, Datum result);
bool execute_call(Machine *machine, const Datum *operands, Datum result);
void execute_intrinsic(Machine *machine, const Datum *arguments, Datum result);
void free_allocas(Machine *machine, uint32_t kept);
/* False if the function is none that the interpreter runs itself. */
bool execute_library_call(Machine *machine, String name, const Datum *arguments, Datum result);
bool is_stream_function(String name);
/* A covering run takes it that the C library accepts no poison, undef or null. */
void require_well_defined(Machine *machine, const Datum *arguments, uint32_t count);
