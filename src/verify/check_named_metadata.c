/* The rules for named metadata, module flags above all. */
#include "verify/verifying.h"

typedef enum FlagBehaviour {
  BEHAVIOUR_ERROR = 1,
  BEHAVIOUR_WARNING,
  BEHAVIOUR_REQUIRE,
  BEHAVIOUR_OVERRIDE,
  BEHAVIOUR_APPEND,
  BEHAVIOUR_APPEND_UNIQUE,
  BEHAVIOUR_MAX,
  BEHAVIOUR_MIN,
} FlagBehaviour;

static bool is_integer(const Module *module, Metadata node) {
  return constant_kind(module, metadata_as_constant(module, node)) == CONSTANT_INTEGER;
}

static void check_call_graph_profile(Verifier *verifier, Metadata edges) {
  const Module *module = verifier->module;
  for (uint32_t i = 0; i < metadata_operand_count(module, edges); i++) {
    Metadata edge = metadata_operand(module, edges, i);
    require(verifier,
            metadata_operand_count(module, edge) == 3 &&
                is_integer(module, metadata_operand(module, edge, 2)),
            "an edge of a call graph profile must be two functions and a count");
  }
}

static void check_flag_value(Verifier *verifier, uint64_t behaviour, String key, Metadata value) {
  const Module *module = verifier->module;
  if (behaviour == BEHAVIOUR_MAX || behaviour == BEHAVIOUR_MIN ||
      is_among(key, "wchar_size SemanticInterposition"))
    require(verifier, is_integer(module, value), "this module flag must be an integer");
  if (behaviour == BEHAVIOUR_APPEND || behaviour == BEHAVIOUR_APPEND_UNIQUE)
    require(verifier, metadata_kind(module, value) >= METADATA_TUPLE,
            "a module flag that appends must be a node");
  if (string_is(key, "CG Profile")) check_call_graph_profile(verifier, value);
}

static void check_requirement(Verifier *verifier, const Map *values, Metadata pair) {
  const Module *module = verifier->module;
  require(verifier, metadata_operand_count(module, pair) == 2, "a requirement must be a key and a value");
  Metadata actual = map_get(values, metadata_operand(module, pair, 0));
  require(verifier, actual && actual == metadata_operand(module, pair, 1),
          "a module flag lacks its required value");
}

static void check_module_flags(Verifier *verifier, MetadataArray flags) {
  const Module *module = verifier->module;
  Map values = {};
  MetadataArray requirements = {};
  for (uint32_t i = 0; i < flags.count; i++) {
    Metadata flag = verifier->node = flags.items[i];
    Metadata key = metadata_operand(module, flag, 1), value = metadata_operand(module, flag, 2);
    uint64_t behaviour;
    require(verifier,
            metadata_operand_count(module, flag) == 3 && metadata_kind(module, key) == METADATA_STRING &&
                metadata_as_unsigned(module, metadata_operand(module, flag, 0), &behaviour) &&
                behaviour >= BEHAVIOUR_ERROR && behaviour <= BEHAVIOUR_MIN,
            "a module flag must be a behaviour from 1 to 8, a string and a value");
    check_flag_value(verifier, behaviour, metadata_as_string(module, key), value);
    if (behaviour == BEHAVIOUR_REQUIRE) {
      array_push(&verifier->arena, &requirements, value);
    } else {
      require(verifier, !map_get(&values, key), "two module flags have the same key");
      map_set(&verifier->arena, &values, key, value);
    }
  }
  require(verifier,
          !module_flag(module, "aarch64-elf-pauthabi-platform") ==
              !module_flag(module, "aarch64-elf-pauthabi-version"),
          "the platform and the version of the pointer authentication ABI go together");
  for (uint32_t i = 0; i < requirements.count; i++)
    check_requirement(verifier, &values, verifier->node = requirements.items[i]);
}

static void check_operand(Verifier *verifier, String name, Metadata node) {
  const Module *module = verifier->module;
  verifier->node = node;
  if (is_among(name, "llvm.ident llvm.commandline"))
    require(verifier,
            metadata_operand_count(module, node) == 1 &&
                metadata_kind(module, metadata_operand(module, node, 0)) == METADATA_STRING,
            "each entry of !%.*s must be one string", STRING_ARGUMENTS(name));
  if (string_is(name, "llvm.errno.tbaa")) check_access_tag(verifier, node);
  check_metadata_graph(verifier, node, true);
}

void check_named_metadata(Verifier *verifier) {
  const Module *module = verifier->module;
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    NamedMetadata named = module->named_metadata.items[i];
    String name = symbol_text(module, named.name);
    require(verifier, named.operands.count || !string_is(name, "llvm.errno.tbaa"),
            "!llvm.errno.tbaa cannot be empty");
    for (uint32_t j = 0; j < named.operands.count; j++)
      check_operand(verifier, name, named.operands.items[j]);
    if (string_is(name, "llvm.module.flags")) check_module_flags(verifier, named.operands);
    verifier->node = NO_METADATA;
  }
}
