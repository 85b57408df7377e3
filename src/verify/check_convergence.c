/* The rules for convergence control tokens, in a function that has any. */
#include "verify/verifying.h"

typedef enum Control { NO_CONTROL, CONTROL_ENTRY, CONTROL_ANCHOR, CONTROL_LOOP } Control;

static Control control_of(const Function *fn, Value value) {
  if (calls_intrinsic_named(fn, value, "llvm.experimental.convergence.entry")) return CONTROL_ENTRY;
  if (calls_intrinsic_named(fn, value, "llvm.experimental.convergence.anchor")) return CONTROL_ANCHOR;
  return calls_intrinsic_named(fn, value, "llvm.experimental.convergence.loop") ? CONTROL_LOOP : NO_CONTROL;
}

/* Returns whether the call is convergent. */
static bool check_controlled_call(Verifier *verifier, Value call, bool follows_convergent_call) {
  const Function *fn = verifier->fn;
  Control control = control_of(fn, call);
  uint32_t first, count;
  bool has_token = find_bundle(fn, call, "convergencectrl", &first, &count);
  bool is_convergent = call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_CONVERGENT);
  if (has_token) {
    require(verifier, control_of(fn, operand(fn, call, first)),
            "a convergence token must come from a control intrinsic");
    require(verifier, is_convergent || intrinsic_of(fn, call),
            "only a convergent call can take a convergence token");
  }
  if (control)
    require(verifier, has_token == (control == CONTROL_LOOP),
            "of the control intrinsics, exactly the one for loops takes a token");
  else
    require(verifier, has_token || !is_convergent, "controlled and uncontrolled convergence cannot be mixed");
  if (control == CONTROL_ENTRY)
    require(verifier, function_has(fn, ATTRIBUTE_CONVERGENT) && block_of(fn, call) == fn->entry,
            "this intrinsic belongs in the entry block of a convergent function");
  if (control == CONTROL_ENTRY || control == CONTROL_LOOP)
    require(verifier, !follows_convergent_call, "this must be the first convergent call of its block");
  return is_convergent || control;
}

void check_convergence(Verifier *verifier) {
  const Function *fn = verifier->fn;
  FOR_EACH_BLOCK (block, fn) {
    bool has_convergent_call = false;
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      verifier->instruction = instruction;
      if (is_call(fn, instruction))
        has_convergent_call |= check_controlled_call(verifier, instruction, has_convergent_call);
    }
  }
}
