/* What the parts of the verifier share.
 *
 * A broken rule ends the check at once, by `longjmp`, so each rule may rely on those before it. Whatever is
 * interned (a constant, a call's shape, a metadata node) is checked once, however often it is used. */
#pragma once

#include "analysis/dominators.h"
#include "ir/ir.h"
#include "ir/metadata_walk.h"
#include "support/buffer.h"

enum { MAX_ALIGN_LOG2 = 32, ALL_FLOAT_CLASSES = 0x3FF };

/* A set of handles. */
typedef Array(uint64_t) HandleSet;

typedef struct Verifier {
  Module *module;
  Arena arena; /* What concerns only one function is in the module's scratch arena instead. */
  jmp_buf on_failure;
  Buffer message;

  /* What is being checked, for the message. */
  Global global;
  Function *fn;
  Value instruction;
  Metadata node;
  bool is_in_debug_info;

  bool is_whole_module, is_amdgpu, is_coff;
  bool is_input;         /* The readers have checked the types of operands, with ir/typing.h. */
  MetadataWalk metadata; /* Only for a whole module. */
  HandleSet checked_constants, checked_shapes, checked_function_attributes, checked_intrinsics;
  Map checked_parameters[2]; /* By attribute set and type: of parameters, and of results. */
  Map checked_attachments;   /* By kind and node. */
  Map alias_ends, named_intrinsics, subprogram_owners, checked_type_nodes;
  Array(uint8_t) type_traits;       /* By Type. */

  /* Of the current function. */
  const Dominators *dominators; /* Null if it has only one block. */
  bool *is_checked;             /* By Value. */
  uint32_t *case_of;            /* By Value: the last switch that had this constant as a case. */
  Metadata subprogram, last_scope;
  MetadataArray parameter_variables;
  bool has_pads, has_convergence_tokens;
  Type exception_type;
} Verifier;

/* The message continues "in function @f: ". */
[[noreturn, gnu::format(printf, 2, 3)]] void verifier_fail(Verifier *verifier, const char *format, ...);
#define require(verifier, condition, ...) ((condition) ? (void)0 : verifier_fail(verifier, __VA_ARGS__))

/* Adds the handle, and returns whether it is new. */
static inline bool is_first_visit(Verifier *verifier, HandleSet *set, uint32_t handle) {
  array_extend(&verifier->arena, set, handle / 64 + 1);
  uint64_t before = set->items[handle / 64];
  return (set->items[handle / 64] |= UINT64_C(1) << handle % 64) != before;
}

static inline bool is_first_key(Verifier *verifier, Map *set, uint64_t key) {
  if (map_get(set, key)) return false;
  map_set(&verifier->arena, set, key, true);
  return true;
}

/* Whether the text is one of the words, which are apart by spaces. */
static inline bool is_among(String text, const char *words) {
  for (String rest = string_from(words); rest.length;)
    if (string_equal(string_split(&rest, ' '), text)) return true;
  return false;
}

static inline Type operand_type(const Function *fn, Value user, uint32_t position) {
  return type_of(fn, operand(fn, user, position));
}

/* check_storage.c: the invariants of src/ir/, which only a fault in nanopt can break. */
void check_storage(Verifier *verifier);

/* check_flow.c */
void check_body(Verifier *verifier);

/* check_instructions.c */
void check_operand_count(Verifier *verifier, Value instruction);
void check_instruction(Verifier *verifier, Value instruction);
void check_swift_error_uses(Verifier *verifier, Value value);

/* check_calls.c */
enum {
  CONVENTION_FIXED_ARGUMENTS = 1,
  CONVENTION_RETURNS_VOID = 2,
  CONVENTION_HAS_NO_STACK = 4, /* To pass arguments on. */
  CONVENTION_IS_NOT_CALLED = 8,
  CONVENTION_TAKES_FRAME = 16,
  CONVENTION_ALWAYS_TAIL_CALLS = 32,
};
unsigned convention_rules(uint32_t convention);
void check_call(Verifier *verifier, Value call);
/* The call's only bundle with this tag: the position of its first input and their number. */
bool find_bundle(const Function *fn, Value call, const char *tag, uint32_t *first, uint32_t *count);

/* check_intrinsics.c */
void check_intrinsic_call(Verifier *verifier, Value call, const GlobalRow *callee);
/* Whether the function's name is `name`, apart from the suffixes of overloaded types. */
bool is_intrinsic_named(const Module *module, const GlobalRow *row, const char *name);
bool calls_intrinsic_named(const Function *fn, Value value, const char *name);

/* check_convergence.c */
void check_convergence(Verifier *verifier);

/* check_exceptions.c */
void check_exception_instruction(Verifier *verifier, Value instruction);
void check_funclets(Verifier *verifier);

/* check_attributes.c */
void check_signature_attributes(Verifier *verifier, Type function_type, AttributeList list, bool is_intrinsic,
                                bool is_assembly);
void check_parameter_attributes(Verifier *verifier, AttributeSet set, Type type, unsigned place);

/* check_globals.c */
void check_global(Verifier *verifier, Global global);
void check_constant(Verifier *verifier, Constant constant);

/* check_types.c */
typedef enum TypeTrait {
  TRAIT_SCALABLE = 1,
  TRAIT_NOT_GLOBAL = 2, /* A global variable may not hold it. */
  TRAIT_NOT_LOCAL = 4,  /* Nor may the stack. */
  TRAIT_TARGET = 8,
} TypeTrait;
/* The traits of the type and of everything within it. */
unsigned type_traits(Verifier *verifier, Type type);
bool type_is_like_token(const Module *module, Type type);
/* For a parameter or result of what is no intrinsic. */
void check_ordinary_type(Verifier *verifier, Type type);
/* A float, or a vector, array or uniform struct of them. */
bool type_holds_floats(const Module *module, Type type);

/* check_attachments.c */
void check_instruction_attachments(Verifier *verifier, Value instruction);
void check_global_attachments(Verifier *verifier, const GlobalRow *row);
void check_scope_list(Verifier *verifier, Metadata list);

/* check_access_tags.c */
void check_access_tag(Verifier *verifier, Metadata tag);

/* check_named_metadata.c */
void check_named_metadata(Verifier *verifier);

/* check_debug_nodes.c */
/* Checks all that the root reaches, if the whole module is being checked. */
void check_metadata_graph(Verifier *verifier, Metadata root, bool allows_locations);

/* check_debug_uses.c */
void check_global_debug_info(Verifier *verifier, Global global);
void check_instruction_debug_info(Verifier *verifier, Value instruction);
void check_unlocated_call(Verifier *verifier, Value call);
void check_assignment_id(Verifier *verifier, Value instruction, Metadata id);
void check_compile_unit_list(Verifier *verifier);
