/* Runs a function as the Language Reference says, with poison, undefined behaviour and provenance.
 *
 * Where the Reference leaves a choice, a run does one of two things. A covering run follows all choices at
 * once: it marks the bits that they can change as open, takes what may be poison for poison, and gives up if
 * a choice would decide a branch or an address. A choosing run picks at random, and keeps only undef open. So
 * whatever a choosing run does is possible, and whatever a covering run rules out is impossible. */
#pragma once

#include <setjmp.h>

#include "interpret/memory.h"
#include "ir/ir.h"

typedef struct Machine Machine;

/* What the interpreter remembers about a module from run to run. Start one with the first three fields. */
typedef struct Program {
  Module *module;
  Arena *arena;
  uint32_t vscale;
  Array(const Shape *)shapes; /* By Type. */
  Array(const uint32_t *)registers; /* By Global, then by Value: where its lanes start in a frame. */
} Program;

typedef enum EventKind {
  EVENT_CALL,
  EVENT_VOLATILE_LOAD,
  EVENT_VOLATILE_STORE,
  EVENT_RETURN,
  EVENT_UNWIND
} EventKind;

/* Something that the world outside the module can see. */
typedef struct Event {
  EventKind kind;
  String callee; /* Empty if the call is indirect: then the last operand is its target. */
  /* A call's arguments; a load's address and size; a store's address and value; the returned value. */
  const Datum *operands;
  uint32_t operand_count;
  bool may_be_read_ahead; /* A volatile load of a vector. */
  bool is_library_call;   /* An optimizer knows what it does, and may call something else instead. */
} Event;

/* The world outside the module. Its functions may stop the machine. */
typedef struct Environment {
  /* A value for a part of the image that is read for the first time. */
  Lane (*invent)(Machine *machine, const Slot *slot, const Object *object, uint64_t address);
  /* Fills in the result of a call, and returns false if the call unwinds. */
  bool (*observe)(Machine *machine, const Event *event, Datum result);
} Environment;

typedef enum Ending {
  ENDING_NORMAL, /* It returned, unwound, or called something that never returns. */
  ENDING_UNDEFINED,
  ENDING_UNDECIDED, /* A covering run met a choice that it cannot follow both ways. */
  ENDING_EXHAUSTED,
  ENDING_UNSUPPORTED,
  ENDING_INTERRUPTED, /* By the environment. */
} Ending;

/* Start one with the fields of the first group, and use it for one run. */
struct Machine {
  Program *program;
  Memory *memory;
  const Environment *environment;
  Arena *stack; /* For frames and temporary values. */
  bool is_covering;
  uint64_t random;
  int64_t steps_left;

  const char *reason; /* For an ending that is not normal. */
  Function *fn;       /* With the next, what is being executed. */
  Value instruction;
  bool relies_on_no_overlap; /* It met a promise about aliasing, which the interpreter does not check. */

  struct Frame *frame;
  Map object_by_global, global_by_object;
  GlobalArray uninitialized;
  Metadata type_tag; /* Of the last access that had one. */
  struct {
    uint32_t iteration;
    Map by_access, first_use,
        first_write; /* Iterations: the last of an instruction, and the first at an address. */
  } parallel;
  Ending ending;
  jmp_buf on_stop;
};

/* `choose_arguments` fills in the lanes of each argument in turn, and may use all of the machine. */
typedef void ArgumentChooser(Machine *machine, uint32_t position, Datum argument);
Ending machine_run(Machine *machine, Function *fn, ArgumentChooser *choose_argument);

/* ---- For environments ---- */

[[noreturn]] void machine_stop(Machine *machine, Ending ending, const char *reason);

static inline void machine_spend(Machine *machine, uint64_t steps) {
  if ((machine->steps_left -= (int64_t)steps) < 0)
    machine_stop(machine, ENDING_EXHAUSTED, "it runs for too long");
}

Object *machine_allocate(Machine *machine, ObjectKind kind, uint64_t size, uint64_t alignment);
/* What the object shows where nothing was stored. */
Byte background_byte(Machine *machine, const Object *object, uint64_t address);
/* What a load would give. Checks nothing. */
Byte current_byte(Machine *machine, const Object *object, uint64_t address);
/* Whether a lane of a parameter or result keeps the promises of these attributes, and so is not poison. */
bool attributes_admit(Machine *machine, AttributeSet attributes, const Slot *slot, Lane lane);
