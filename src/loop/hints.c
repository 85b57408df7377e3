#include "loop/hints.h"

/* 0 if the hint is absent, and 1 if it has no operand. */
static uint64_t hint_value(const Module *module, Metadata id, const char *name) {
  Metadata hint = loop_hint(module, id, name);
  uint64_t value = hint != NO_METADATA;
  metadata_as_unsigned(module, metadata_operand(module, hint, 1), &value);
  return value;
}

UnrollHints unroll_hints(const Function *fn, const Loop *loop) {
  const Module *module = fn->module;
  Metadata id = loop_id(fn, loop);
  UnrollHints hints = {
      .wants_all = hint_value(module, id, "llvm.loop.unroll.full"),
      .forbids_remainder = hint_value(module, id, "llvm.loop.unroll.runtime.disable"),
      .count = (uint32_t)hint_value(module, id, "llvm.loop.unroll.count"),
      .is_vectorized = hint_value(module, id, "llvm.loop.isvectorized"),
      .wants_vectors = hint_value(module, id, "llvm.loop.vectorize.enable") ||
                       hint_value(module, id, "llvm.loop.vectorize.width") > 1,
  };
  hints.is_requested =
      hints.wants_all || hints.count > 1 || hint_value(module, id, "llvm.loop.unroll.enable");
  hints.is_disabled = hints.count == 1 || hint_value(module, id, "llvm.loop.unroll.disable") ||
                      (!hints.is_requested && hint_value(module, id, "llvm.loop.disable_nonforced"));
  return hints;
}

void disable_unrolling(Function *fn, Block latch) {
  Module *module = fn->module;
  Value back_edge = block_terminator(fn, latch);
  Metadata name = metadata_string(module, STRING("llvm.loop.unroll.disable"));
  Metadata id = attachment_of(fn, back_edge, ATTACHMENT_LOOP);
  attachment_set(fn, back_edge, ATTACHMENT_LOOP,
                 loop_id_with_hint(module, id, metadata_tuple(module, &name, 1)));
}
