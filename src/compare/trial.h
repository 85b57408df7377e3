/* One input, given to both versions of a function.
 *
 * The original runs first, covering all its choices, and leaves a trace of the events that the outside world
 * sees. The other version then runs with random choices, and is held to that trace event by event. The two
 * number their private objects differently, so these are paired up where the trace first shows them. */
#pragma once

#include "compare/inputs.h"

/* An object as it was at an event, with copies of its pages. */
typedef Array(Object) Snapshot;

typedef struct Observation {
  Event event; /* With copies of its operands. */
  Snapshot visible;
  IndexArray overwritten; /* The objects that the callee changes. */
  bool sees_public, overwrites_public;
  bool unwinds, may_not_return;
  bool is_replaceable; /* A call that an optimizer may drop, or spell otherwise. */
  Datum result;
} Observation;

/* A value that was made up, for the report. */
typedef struct Invention {
  Slot slot;
  Lane lane;
  ObjectId object;
  uint32_t epoch;
  uint64_t address;
} Invention;

typedef struct Counterpart {
  ObjectId object;
  uint64_t shift; /* From an address in the original's object to one in this. */
} Counterpart;

typedef struct Trial {
  Environment environment; /* First, so that `trial_of` can find the rest. */
  Arena *arena;
  Memory memory;
  Inputs inputs;
  Array(Datum) arguments;
  Array(Invention) inventions;
  Array(Observation) answers; /* Of the functions that only read, which leave no trace. */
  Map answer_by_question;

  Array(Observation) trace;
  IndexArray exposed; /* The objects besides the public ones that the outside has got hold of. */

  uint32_t matched; /* How much of the trace the second run has repeated. */
  Array(Counterpart) counterparts; /* By the original's ObjectId. */
  Buffer *difference;
} Trial;

static inline Trial *trial_of(const Machine *machine) { return (Trial *)machine->environment; }

/* ---- record.c ---- */

bool record_event(Machine *machine, const Event *event, Datum result);
/* Makes up the result of a call that changes nothing. Equal calls get equal answers. */
void answer_call(Machine *machine, const Event *event, Datum result);
/* Gives the result, if an attribute says which argument it is. */
bool returns_argument(Machine *machine, const Event *event, Datum result);
bool is_answered(Machine *machine, const Event *event);
bool only_reads(const Machine *machine, const Event *event);
/* What happens to memory when the event's callee writes wherever it may. */
void overwrite_object(Object *object, uint32_t epoch, uint64_t image_shift);
void overwrite_public_objects(Memory *memory, uint32_t epoch);

/* ---- replay.c ---- */

/* At a difference, describes it and interrupts the machine. */
bool replay_event(Machine *machine, const Event *event, Datum result);

/* ---- describe.c ---- */

void describe_lane(Buffer *out, const Memory *memory, const Slot *slot, Lane lane);
void describe_address(Buffer *out, const Object *object, uint64_t address);
void describe_bytes(Buffer *out, const Byte *bytes, uint32_t count);
/* Such as "calls @f(1, 2)". */
void describe_event(Buffer *out, const Memory *memory, const Event *event);
/* Indented lines: the arguments, the memory that was read, and what calls returned. */
void describe_inputs(Buffer *out, const Trial *trial, const Function *fn);
