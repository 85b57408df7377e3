/* How a loop's loads and stores become vector accesses, and in which order those may run.
 *
 * Vector code runs each stream for a whole block of iterations before the next stream. Any order of streams
 * that respects the dependences shorter than a block will do, so statements are reordered where that helps.
 */
#pragma once

#include "vector/strategy.h"

typedef enum StreamKind {
  STREAM_UNIFORM,     /* A load from one address. */
  STREAM_CONSECUTIVE, /* Forwards or backwards. */
  STREAM_INTERLEAVED, /* Members that lie within one stride: one wide access, and shuffles. */
  STREAM_APPENDED,    /* The stores of STRATEGY_COMPRESS. */
  STREAM_SCATTERED,   /* An address for each lane. */
  STREAM_CELL,        /* No access in the loop at all. */
} StreamKind;

typedef struct Stream Stream;

/* One load or store. */
typedef struct Transfer {
  Value instruction;
  Formula address, mask;
  Formula data; /* The load itself, or the value that is stored. */
  bool is_store;
  bool is_merged;  /* The alias metadata of `instruction` does not hold for it. */
  bool is_in_body; /* Each block of iterations performs it. */
  bool is_reread;  /* A load that is performed after the loop, too or only. */
  uint32_t order;  /* In the scalar iteration. */
  int64_t size;
  Expression start; /* Of an address that moves by a constant `stride`; otherwise null. */
  int64_t stride;
  Stream *stream;
  uint32_t slot; /* Its position within an interleaved stride. */
} Transfer;

/* The instruction whose alias metadata holds for the transfer, or none. */
static inline Value transfer_description(const Transfer *transfer) {
  return transfer->is_merged ? NO_VALUE : transfer->instruction;
}

typedef struct Dependence {
  const Stream *earlier;
  uint64_t distance; /* In iterations. */
} Dependence;

struct Stream {
  StreamKind kind;
  uint32_t number;
  Array(Transfer *)members; /* The one at the lowest address first. */
  uint32_t factor;   /* Elements in a stride. */
  bool reads_ahead; /* It may load from beyond an early exit, where there may be no object. */
  Array(Dependence) dependences;
};

static inline const Transfer *stream_leader(const Stream *stream) { return stream->members.items[0]; }

static inline bool stream_is_contiguous(const Stream *stream) {
  return stream->kind == STREAM_CONSECUTIVE || stream->kind == STREAM_INTERLEAVED;
}

/* Whether it is taken apart by halving its stride again and again. */
static inline bool stream_is_halved(const Stream *stream) {
  return !stream_leader(stream)->is_store && stream->factor > 2 && is_power_of_two(stream->factor);
}

/* With n iterations in a block, two stretches of memory conflict if
 *   -(below + below_rate * (n - 1)) < difference < above + above_rate * (n - 1) */
typedef struct OverlapCheck {
  Expression difference, below, above;
  int64_t below_rate, above_rate;
} OverlapCheck;

/* Two streams in one array whose distance grows by `rate` in each iteration, so that they pass each other
 * once. A block of n iterations is clear of that if it starts at a distance of at most `-(below + below_rate
 * * n)`, or at least `above + above_rate * n`. */
typedef struct Crossing {
  Expression distance;
  int64_t rate, below, below_rate, above, above_rate;
} Crossing;

typedef struct Memory {
  Array(Transfer *)transfers;
  Array(Stream *)streams;
  Array(OverlapCheck) checks;
  Array(Crossing) crossings;
  Map transfer_of_load; /* By formula: the position in `transfers`, from 1. */
  bool reads_ahead;
  bool loads_late;           /* Some loads are safe only in a block that is known not to leave. */
  bool leaves_last_store;    /* Appending skips stores that the last iteration overwrites or repeats. */
  bool reads_next_iteration; /* A wide load covers a gap that only a further iteration shows to exist. */
  bool bounds_count;         /* The checks hold only if the count of iterations is not absurdly large. */
  bool overwrites_reread;    /* Why `order_memory` failed, if this is set. */
} Memory;

static inline const Transfer *transfer_of(const Memory *memory, Formula load) {
  return memory->transfers.items[map_get(&memory->transfer_of_load, load->id) - 1];
}

/* The formulas that vector code evaluates... */
typedef struct Evaluated {
  FormulaSet body;     /* ...in each block of iterations, */
  FormulaSet tested;   /* of those, to learn whether the block stops, */
  FormulaSet searched; /* ...in searches, */
  FormulaSet reread;   /* ...and after the loop at all. */
} Evaluated;

/* streams.c */
bool find_streams(Model *model, const Strategies *strategies, const Target *target,
                  const Evaluated *evaluated, Memory *memory);

/* dependence.c */

/* Finds the dependences, and the run-time checks that rule out others. If `defers_stores`, a block must be
 * able to do all of its loads before any store. */
bool order_memory(Model *model, Memory *memory, bool defers_stores);
/* Whether some order of the streams is right for blocks of this many iterations. */
bool memory_allows_block(const Model *model, const Memory *memory, uint64_t iterations, bool defers_stores);
