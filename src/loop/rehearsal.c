#include "loop/rehearsal.h"

#include "analysis/alias.h"
#include "analysis/code_size.h"
#include "pass/what_if.h"

typedef struct BlockVisit {
  uint32_t iteration; /* The last in which the block may run. */
  Block target;       /* Where it then goes, if that is decided. */
} BlockVisit;

typedef struct Run {
  Rehearsal *rehearsal;
  Function *fn;
  const Loop *loop;
  uint32_t size, steps;
  bool goes_round, decides_an_exit; /* In the current iteration. */
} Run;

static Constant constant_now(const Run *run, Value value) {
  return supposed_constant(run->fn, run->rehearsal->constants, value);
}

static Constant merged_constant(const Run *run, Value phi) {
  Constant merged = NO_CONSTANT;
  for (uint32_t i = 0; i < operand_count(run->fn, phi); i++) {
    BlockVisit visit = run->rehearsal->visits[phi_block(run->fn, phi, i)];
    if (visit.iteration != run->rehearsal->iteration ||
        (visit.target && visit.target != block_of(run->fn, phi)))
      continue;
    Constant incoming = constant_now(run, operand(run->fn, phi, i));
    if (!incoming || (merged && merged != incoming)) return NO_CONSTANT;
    merged = incoming;
  }
  return merged;
}

/* Constant offsets fold into addresses, and the elements of a local array may become registers. */
static bool is_free(const Run *run, Value value) {
  if (!is_plain_access(run->fn, value))
    return is_constant_offset_supposing(run->fn, run->rehearsal->constants, value);
  Value pointer = access_pointer(run->fn, value);
  return is_constant_offset_supposing(run->fn, run->rehearsal->constants, pointer) &&
         opcode_of(run->fn, operand(run->fn, pointer, 0)) == OP_ALLOCA;
}

static void follow_terminator(Run *run, Block block) {
  Function *fn = run->fn;
  Value terminator = block_terminator(fn, block);
  Block target = target_supposing(fn, run->rehearsal->constants, terminator);
  if (!target) run->size += instruction_size(fn, terminator);
  run->rehearsal->visits[block].target = target;
  FOR_EACH_SUCCESSOR (successor, fn, block) {
    if (!loop_contains(run->loop, successor)) run->decides_an_exit |= target != NO_BLOCK;
    else if (target && target != successor) continue;
    else if (successor == run->loop->header) run->goes_round = true;
    else run->rehearsal->visits[successor].iteration = run->rehearsal->iteration;
  }
}

static void run_iteration(Run *run) {
  Function *fn = run->fn;
  Rehearsal *rehearsal = run->rehearsal;
  run->goes_round = run->decides_an_exit = false;
  rehearsal->visits[run->loop->header].iteration = ++rehearsal->iteration;
  FOR_EACH_LOOP_BLOCK (block, run->loop) {
    if (rehearsal->visits[block].iteration != rehearsal->iteration) continue;
    FOR_EACH_INSTRUCTION (value, fn, block) {
      run->steps++;
      if (is_terminator(fn, value)) {
        follow_terminator(run, block);
      } else if (opcode_of(fn, value) != OP_PHI) {
        rehearsal->constants[value] = fold_supposing(fn, rehearsal->constants, value);
        if (!rehearsal->constants[value] && !is_free(run, value)) run->size += instruction_size(fn, value);
      } else if (block != run->loop->header) {
        rehearsal->constants[value] = merged_constant(run, value);
      }
    }
  }
}

/* All phis read before any is written. Returns whether one is constant. */
static bool enter_header(const Run *run, Block from, ConstantArray *incoming) {
  bool has_constant = false;
  uint32_t position = incoming->count = 0;
  FOR_EACH_PHI (phi, run->fn, run->loop->header)
    array_push(run->rehearsal->arena, incoming, constant_now(run, phi_value_from(run->fn, phi, from)));
  FOR_EACH_PHI (phi, run->fn, run->loop->header)
    has_constant |= (run->rehearsal->constants[phi] = incoming->items[position++]) != NO_CONSTANT;
  return has_constant;
}

static Forecast run_to_end(Run *run, uint32_t known_trips, uint32_t size_limit) {
  ConstantArray incoming = {};
  Block from = loop_entering_block(run->fn, run->loop), latch = loop_latch(run->fn, run->loop);
  for (uint32_t trips = 1; enter_header(run, from, &incoming) || known_trips; trips++, from = latch) {
    run_iteration(run);
    if (run->size > size_limit) break;
    if (!run->goes_round || trips == known_trips) return (Forecast){trips, run->size};
    if (run->steps > LIMIT_REHEARSAL_STEPS + size_limit || !(known_trips || run->decides_an_exit)) break;
  }
  return (Forecast){};
}

Forecast rehearse_loop(Rehearsal *rehearsal, const Loop *loop, uint32_t known_trips, uint32_t size_limit) {
  Function *fn = rehearsal->fn;
  if (loop->block_count > 2 && loop->forest->has_irreducible_cycle) return (Forecast){};
  if (!rehearsal->constants) {
    rehearsal->constants = arena_new(rehearsal->arena, Constant, fn->nodes.count);
    rehearsal->visits = arena_new(rehearsal->arena, BlockVisit, fn->blocks.count);
  }
  Forecast forecast =
      run_to_end(&(Run){.rehearsal = rehearsal, .fn = fn, .loop = loop}, known_trips, size_limit);
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) rehearsal->constants[value] = NO_CONSTANT;
  return forecast;
}
