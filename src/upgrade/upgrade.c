#include "upgrade/upgrade.h"

#include "ir/debug_info.h"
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
  drop_debug_info_of_other_versions(module, sink);
}
