#include "compare/compare.h"

#include <inttypes.h>

#include "compare/trial.h"
#include "text/writer.h"

enum {
  STEPS_PER_INPUT = 1500, /* On average. */
  RUN_SHARE = 16,         /* One run may take this fraction of all steps, and less once some have run out. */
  IMPATIENT_RUNS = 2,
  ATTEMPTS_PER_INPUT = 4,
  MAX_SLOWDOWN = 50,
  SPARE_STEPS = 200000,
  DEFAULT_VSCALE = 2,
};

/* The work on one function. */
typedef struct Check {
  Function *before, *after;
  Program *programs; /* Of both. */
  const CompareOptions *options;
  Arena *trial_arena, *stack;
  bool has_wide_addresses;
  NumberArray mentioned;
  int64_t steps_left, longest_run; /* Of those that came to their end. */
  uint32_t exhausted;              /* Runs of the original. */
  uint32_t inputs;
  uint64_t random, good_plan; /* Of an input that served, chosen in proportion to the steps that it took. */
  int64_t useful_steps;
  Buffer *report;
  Buffer obstacle; /* Why the last input was no use. */
} Check;

typedef enum TrialResult { TRIAL_SAME, TRIAL_DIFFERENT, TRIAL_USELESS } TrialResult;

/* ---- One input ---- */

static Lane invent(Machine *machine, const Slot *slot, const Object *object, uint64_t address) {
  Trial *trial = trial_of(machine);
  Lane lane = draw_element(&trial->inputs, machine, slot);
  if (machine->is_covering)
    array_push(trial->arena, &trial->inventions,
               (Invention){*slot, lane, object->id, object->epoch, address});
  return lane;
}

/* Unless another pointer may lead there too, nothing may write to the object of a `readonly` argument. */
static void protect_argument(Machine *machine, uint32_t position, Datum argument) {
  const Function *fn = machine->fn;
  AttributeSet attributes = argument_attributes(fn, function_argument(fn, position));
  Object *object = argument.shape->count ? object_at(machine->memory, argument.lanes[0].object) : nullptr;
  if (object && object->kind == OBJECT_INPUT &&
      (!object->is_public || !trial_of(machine)->inputs.may_overlap))
    object->is_constant |= attributes_have(fn->module, attributes, ATTRIBUTE_READONLY) ||
                           attributes_have(fn->module, attributes, ATTRIBUTE_READNONE);
}

static void draw_argument(Machine *machine, uint32_t position, Datum argument) {
  Trial *trial = trial_of(machine);
  draw_value(&trial->inputs, machine,
             argument_attributes(machine->fn, function_argument(machine->fn, position)), argument);
  argument.lanes = arena_copy(trial->arena, argument.lanes, argument.shape->count * sizeof(Lane));
  array_push(trial->arena, &trial->arguments, argument);
  protect_argument(machine, position, argument);
}

static void repeat_argument(Machine *machine, uint32_t position, Datum argument) {
  Datum drawn = trial_of(machine)->arguments.items[position];
  if (drawn.shape->count != argument.shape->count)
    machine_stop(machine, ENDING_UNSUPPORTED, "its type has changed");
  memcpy(argument.lanes, drawn.lanes, argument.shape->count * sizeof(Lane));
  protect_argument(machine, position, argument);
}

static bool breaks_unchecked_promise(const Trial *trial, const Machine *machine) {
  for (uint32_t i = 0; i < trial->memory.objects.count; i++) {
    const Object *object = trial->memory.objects.items[i];
    if (object->is_invariant && (object->is_written || trial->memory.epoch)) return true;
  }
  return trial->inputs.has_overlap && machine->relies_on_no_overlap;
}

/* Whatever went wrong at the end, a call before it might not have returned, so up to there the trace holds.
 */
static void keep_certain_events(Trial *trial) {
  while (trial->trace.count && !array_last(&trial->trace).may_not_return) trial->trace.count--;
}

static void restart_memory(Memory *memory) {
  memory->epoch = 0;
  for (uint32_t i = 0; i < memory->objects.count; i++) {
    Object *object = memory->objects.items[i];
    if (object->is_private || (object->kind == OBJECT_GLOBAL && object->is_constant)) continue;
    overwrite_object(object, 0, 0);
    object->is_dead = false;
  }
  tighten_objects(memory);
}

static TrialResult give_up(Check *check, const char *prefix, const char *reason) {
  check->obstacle.length = 0;
  buffer_add_format(&check->obstacle, "%s%s", prefix, reason);
  return TRIAL_USELESS;
}

static void describe_failure(const Trial *trial, const Machine *machine) {
  Buffer *out = trial->difference;
  buffer_add_text(out, "  before: ");
  describe_event(out, &trial->memory, &trial->trace.items[trial->matched].event);
  buffer_add_text(out, "\n  after:  ");
  if (machine->ending == ENDING_NORMAL) buffer_add_text(out, "does not get that far");
  else if (machine->ending == ENDING_EXHAUSTED)
    buffer_add_format(out, "is not done after %d times as many steps", MAX_SLOWDOWN);
  else buffer_add_format(out, "has undefined behaviour: %s", machine->reason);
  if (!machine->instruction) return;
  buffer_add_text(out, "\n  at:     ");
  text_write_instruction(machine->fn, machine->instruction, out);
}

static TrialResult judge(Check *check, Trial *trial, const Machine *machine) {
  if (machine->ending == ENDING_UNSUPPORTED || machine->ending == ENDING_UNDECIDED)
    return give_up(check, "after the change, ", machine->reason);
  if (trial->matched == trial->trace.count) return TRIAL_SAME;
  if (machine->ending != ENDING_INTERRUPTED) describe_failure(trial, machine);
  text_write_global_name(check->before->module, check->before->global, check->report);
  buffer_add_text(check->report, " differs:\n");
  describe_inputs(check->report, trial, check->before);
  buffer_add(check->report, buffer_contents(trial->difference));
  buffer_add_char(check->report, '\n');
  return TRIAL_DIFFERENT;
}

static TrialResult run_both(Check *check, Trial *trial, int64_t steps) {
  Machine machine = {&check->programs[0], &trial->memory,      &trial->environment,
                     check->stack,        .is_covering = true, .steps_left = steps};
  trial->environment = (Environment){invent, record_event};
  Ending ending = machine_run(&machine, check->before, draw_argument);
  int64_t taken = steps - MAX(machine.steps_left, 0);
  check->steps_left -= taken;
  check->exhausted += ending == ENDING_EXHAUSTED;
  if (ending == ENDING_NORMAL) check->longest_run = MAX(check->longest_run, taken);
  if (ending != ENDING_NORMAL) keep_certain_events(trial);
  if (!trial->trace.count || ending == ENDING_UNSUPPORTED)
    return give_up(check, "", machine.reason ? machine.reason : "it never returns");
  if (breaks_unchecked_promise(trial, &machine))
    return give_up(check, "", "it breaks its own promises about memory");

  restart_memory(&trial->memory);
  trial->environment.observe = replay_event;
  machine = (Machine){&check->programs[1],
                      &trial->memory,
                      &trial->environment,
                      check->stack,
                      .random = random_next(&trial->inputs.random),
                      .steps_left = taken * MAX_SLOWDOWN + SPARE_STEPS};
  machine_run(&machine, check->after, repeat_argument);
  return judge(check, trial, &machine);
}

/* ---- One function ---- */

static uint32_t vscale_of(const Function *fn) {
  uint64_t range = attributes_value(fn->module, function_attributes(fn), ATTRIBUTE_VSCALE_RANGE, 0);
  uint32_t least = (uint32_t)(range >> 32), most = (uint32_t)range;
  return most == 1 ? 1 : MAX(least, (uint32_t)DEFAULT_VSCALE);
}

static int64_t steps_in_all(const CompareOptions *options) {
  return (int64_t)options->input_count * STEPS_PER_INPUT;
}

/* Runs are cut short, so that an endless loop leaves steps for other inputs. But if the first few all take
 * too long, the function may be like that on any input, and one run gets as many steps as all of them
 * together. */
static int64_t steps_for_run(Check *check) {
  int64_t all = steps_in_all(check->options);
  if (check->exhausted == IMPATIENT_RUNS && !check->longest_run) {
    check->steps_left += all;
    return all;
  }
  return MAX(check->longest_run + check->longest_run / 2,
             MAX(all / RUN_SHARE >> MIN(check->exhausted / 2, 3U), (int64_t)STEPS_PER_INPUT));
}

/* The more inputs are of no use, the more often a plan that has served is taken again. */
static TrialResult try_input(Check *check, Trial *trial, uint64_t seed, uint32_t number) {
  bool repeats = check->inputs && random_below(&check->random, number + number / 4) < number - check->inputs;
  uint64_t plan = repeats ? check->good_plan : random_next(&check->random);
  trial->inputs = inputs_start(seed, plan, number, check->mentioned, check->exhausted);
  trial->memory.is_vast = trial->inputs.wants_vast_buffers && check->has_wide_addresses;
  int64_t allowed = steps_for_run(check), steps_before = check->steps_left;
  TrialResult result = run_both(check, trial, allowed);
  if (result == TRIAL_USELESS) return result;
  int64_t taken = steps_before - check->steps_left + 1;
  check->inputs++;
  check->useful_steps += taken;
  if (random_next(&check->random) % (uint64_t)check->useful_steps < (uint64_t)taken) check->good_plan = plan;
  return result;
}

/* An input that is of no use is replaced, if any has served. */
static bool wants_input(const Check *check, uint64_t number) {
  uint64_t wanted = check->options->input_count;
  return check->steps_left > 0 && check->inputs < wanted &&
         number < (check->inputs ? ATTEMPTS_PER_INPUT * wanted : wanted);
}

/* Returns whether it found a difference. */
static bool try_inputs(Check *check) {
  String name = function_name(check->before);
  uint64_t seed = check->random = hash_bytes(check->options->seed, name.bytes, name.length);
  Buffer difference = {.heap = check->stack->heap};
  TrialResult result = TRIAL_USELESS;
  for (uint32_t number = 0; wants_input(check, number); number++) {
    Trial trial = {
        .arena = check->trial_arena, .memory.arena = check->trial_arena, .difference = &difference};
    result = try_input(check, &trial, seed, number);
    arena_release(check->trial_arena, (ArenaMark){});

    bool had_no_input =
        !trial.inputs.drawn && trial.trace.count <= 1 && (check->longest_run || !check->exhausted);
    if (result == TRIAL_DIFFERENT || had_no_input) break;
  }
  buffer_free(&difference);
  return result == TRIAL_DIFFERENT;
}

/* What lasts from one function to the next. */
typedef struct Session {
  Arena arena, trial_arena, stack;
  Program programs[2];
  const CompareOptions *options;
  Comparison *comparison;
  bool has_wide_addresses;
} Session;

static void omit(Session *session, const Function *fn, String reason) {
  Buffer *out = &session->comparison->omissions;
  session->comparison->unchecked++;
  text_write_global_name(fn->module, fn->global, out);
  buffer_add_format(out, " is not checked: %.*s\n", STRING_ARGUMENTS(reason));
}

static void check_bodies(Session *session, Function *before, Function *after) {
  Comparison *comparison = session->comparison;
  for (Program *program = session->programs; program < session->programs + 2; program++)
    if (program->vscale != vscale_of(before))
      *program = (Program){program->module, &session->arena, .vscale = vscale_of(before)};
  Check check = {before,
                 after,
                 session->programs,
                 session->options,
                 &session->trial_arena,
                 &session->stack,
                 session->has_wide_addresses,
                 .steps_left = steps_in_all(session->options),
                 .report = &comparison->differences,
                 .obstacle.heap = session->arena.heap};
  collect_numbers(&session->arena, before, &check.mentioned);
  collect_numbers(&session->arena, after, &check.mentioned);
  if (try_inputs(&check) && !comparison->differing++) comparison->first_differing = before->global;
  comparison->inputs += check.inputs;
  if (check.inputs) comparison->checked++;
  else
    omit(session, before,
         check.obstacle.length ? buffer_contents(&check.obstacle) : STRING("no input was tried"));
  buffer_free(&check.obstacle);
}

static void check_function(Session *session, Global global) {
  const GlobalRow *row = global_row(session->programs[0].module, global);
  if (!row->body || global_is_local(row)) return;
  Module *module = session->programs[1].module;
  const GlobalRow *other =
      global_row(module, global_find(module, symbol_find(module, function_name(row->body))));
  if (!row->name) omit(session, row->body, STRING("it has no name"));
  else if (!other->body && !global_is_discardable(row)) omit(session, row->body, STRING("it is gone"));
  else if (!other->body) return;
  else if (other->body->argument_count != row->body->argument_count)
    omit(session, row->body, STRING("its type has changed"));
  else if (function_has(row->body, ATTRIBUTE_NAKED)) omit(session, row->body, STRING("it is naked"));
  else check_bodies(session, row->body, other->body);
}

static bool has_only_wide_pointers(Module *module) {
  for (Type type = TYPE_VOID; type < module->types.rows.count; type++)
    if (type_is_pointer(module, type) && pointer_rule(module, type)->index_width < 64) return false;
  return true;
}

void compare_function(Module *before, Global function, Module *after, const CompareOptions *options,
                      Comparison *comparison) {
  Arena empty = {.heap = before->heap};
  Session session = {empty,
                     empty,
                     empty,
                     {{.module = before}, {.module = after}},
                     options,
                     comparison,
                     has_only_wide_pointers(before)};
  FOR_EACH_GLOBAL (global, before, GLOBAL_FUNCTION)
    if (!function || global == function) check_function(&session, global);
  arena_destroy(&session.arena);
  arena_destroy(&session.trial_arena);
  arena_destroy(&session.stack);
}

void compare_modules(Module *before, Module *after, const CompareOptions *options, Comparison *comparison) {
  compare_function(before, NO_GLOBAL, after, options, comparison);
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

String comparison_report(Comparison *comparison) {
  Buffer *out = &comparison->omissions;
  buffer_add(out, buffer_contents(&comparison->differences));
  buffer_add_format(out, "Tested %u function%s on %" PRIu64 " input%s: ", comparison->checked,
                    plural(comparison->checked), comparison->inputs, plural(comparison->inputs));
  if (comparison->differing) buffer_add_format(out, "found a difference in %u", comparison->differing);
  else buffer_add_text(out, comparison->checked ? "found no difference" : "nothing could be checked");
  if (comparison->unchecked)
    buffer_add_format(out, "; %u function%s not checked", comparison->unchecked,
                      plural(comparison->unchecked));
  buffer_add_text(out, ".\n");
  return buffer_contents(out);
}
