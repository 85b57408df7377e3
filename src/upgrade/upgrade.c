#include "upgrade/upgrade.h"

#include "ir/debug_info.h"
#include "ir/edit.h"
#include "ir/strip_debug.h"

enum {
  ARGUMENTS = MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ_WRITE),
  INACCESSIBLE = MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_READ_WRITE)
};

const OldMemoryAttribute old_memory_attributes[OLD_MEMORY_ATTRIBUTE_COUNT] = {
    {"readnone", 20, 0},
    {"readonly", 21, MEMORY_READS_ALL},
    {"writeonly", 52, MEMORY_WRITES_ALL},
    {"argmemonly", 45, ARGUMENTS},
    {"inaccessiblememonly", 49, INACCESSIBLE},
    {"inaccessiblemem_or_argmemonly", 50, ARGUMENTS | INACCESSIBLE},
};

/* LLVM 14 merged these two flags differently when it linked modules. */
static Metadata upgraded_module_flag(Module *module, Metadata flag) {
  enum { BEHAVIOUR, KEY, VALUE, FLAG_LENGTH };
  enum { MERGE_IS_ERROR = 1, MERGE_TO_MAX = 7, MERGE_TO_MIN = 8 };
  String key = metadata_as_string(module, metadata_operand(module, flag, KEY));
  uint64_t old, new = string_is(key, "PIC Level")   ? MERGE_TO_MIN
                      : string_is(key, "PIE Level") ? MERGE_TO_MAX
                                                    : 0;
  if (!new || metadata_operand_count(module, flag) != FLAG_LENGTH ||
      !metadata_as_unsigned(module, metadata_operand(module, flag, BEHAVIOUR), &old) ||
      (old != MERGE_IS_ERROR && old != MERGE_TO_MAX))
    return flag;
  Metadata operands[] = {metadata_constant(module, constant_unsigned(module, TYPE_I32, new)),
                         metadata_operand(module, flag, KEY), metadata_operand(module, flag, VALUE)};
  return metadata_tuple(module, operands, FLAG_LENGTH);
}

static void upgrade_module_flags(Module *module) {
  NamedMetadata *flags = named_metadata_find(module, STRING("llvm.module.flags"));
  for (uint32_t i = 0; flags && i < flags->operands.count; i++)
    flags->operands.items[i] = upgraded_module_flag(module, flags->operands.items[i]);
}

/* A scalar type, !{!"int", !parent[, i64 is_constant]}, was once its own access tag. */
static bool is_scalar_access_tag(const Module *module, Metadata tag) {
  return metadata_kind(module, metadata_operand(module, tag, 0)) == METADATA_STRING;
}

static Metadata upgraded_access_tag(Module *module, Metadata old) {
  bool has_flag = metadata_operand_count(module, old) == 3;
  Metadata type =
      has_flag ? metadata_tuple(module, (const Metadata *)metadata_row(module, old)->fields, 2) : old;
  Metadata operands[] = {type, type, metadata_constant(module, constant_zero(module, TYPE_I64)),
                         metadata_operand(module, old, 2)};
  return metadata_tuple(module, operands, has_flag ? 4 : 3);
}

static bool has_scalar_access_tags(const Module *module) {
  for (Attachments list = NO_ATTACHMENTS; list < module->attachments.rows.count; list++)
    if (is_scalar_access_tag(module, attachments_get(module, list, ATTACHMENT_TBAA))) return true;
  return false;
}

static void upgrade_access_tags(Module *module) {
  if (!has_scalar_access_tags(module)) return;
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    Function *fn = global_row(module, global)->body;
    for (Value value = NO_VALUE; fn && value < fn->nodes.count; value++) {
      Metadata tag = attachment_of(fn, value, ATTACHMENT_TBAA);
      if (is_scalar_access_tag(module, tag))
        attachment_set(fn, value, ATTACHMENT_TBAA, upgraded_access_tag(module, tag));
    }
  }
}

static bool has_debug_nodes(const Module *module) {
  for (Metadata node = NO_METADATA; node < module->metadata.rows.count; node++)
    if (metadata_kind(module, node) > METADATA_TUPLE) return true;
  return false;
}

static void drop_debug_info_of_other_versions(Module *module, const DiagnosticSink *sink) {
  uint64_t version = 0;
  metadata_as_unsigned(module, module_flag(module, "Debug Info Version"), &version);
  if (version == DEBUG_INFO_VERSION || !has_debug_nodes(module) || !module_strip_debug(module)) return;
  diagnose(sink, (Diagnostic){.severity = SEVERITY_WARNING,
                              .file = symbol_text(module, module->identifier),
                              .message = STRING("ignoring debug information, since the module flag "
                                                "\"Debug Info Version\" is not 3")});
}

void upgrade_module(Module *module, const DiagnosticSink *sink) {
  upgrade_intrinsics(module);
  upgrade_access_tags(module);
  upgrade_module_flags(module);
  drop_debug_info_of_other_versions(module, sink);
}
