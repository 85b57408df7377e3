/* The rules for global variables, functions, aliases and ifuncs, and for constants. */
#include "ir/typing.h"
#include "verify/verifying.h"

static bool is_named(const Module *module, const GlobalRow *row, const char *name) {
  return symbol_is(module, row->name, name);
}

static bool is_used_list(const Module *module, const GlobalRow *row) {
  return is_named(module, row, "llvm.used") || is_named(module, row, "llvm.compiler.used");
}

static bool is_constructor_list(const Module *module, const GlobalRow *row) {
  return is_named(module, row, "llvm.global_ctors") || is_named(module, row, "llvm.global_dtors");
}

/* Constants */

static void check_global_reference(Verifier *verifier, Global global) {
  const Module *module = verifier->module;
  const GlobalRow *row = global_row(module, global);
  require(verifier, row->is_listed, "a global that is used has been erased");
  if (row->kind == GLOBAL_FUNCTION && !row->intrinsic) return;
  String name = symbol_text(module, row->name);
  if (!string_starts_with(name, STRING("llvm."))) return;
  require(verifier, row->kind != GLOBAL_FUNCTION, "the intrinsic @%.*s can only be called",
          STRING_ARGUMENTS(name));
  require(verifier, !is_used_list(module, row) && !is_constructor_list(module, row), "@%.*s cannot be used",
          STRING_ARGUMENTS(name));
}

static void check_expression(Verifier *verifier, const ConstantRow *row) {
  Module *module = verifier->module;
  ArenaMark mark = arena_mark(&module->scratch);
  TypedOperand *operands = arena_new(&module->scratch, TypedOperand, row->count);
  for (uint32_t i = 0; i < row->count; i++)
    operands[i] = (TypedOperand){constant_type(module, constant_operands(row)[i]), constant_operands(row)[i]};
  Operation operation = {.op = row->op, .type = row->type, .source_type = row->source_type};
  const char *broken_rule = operation_check_types(module, &operation, operands, row->count);
  require(verifier, !broken_rule, "in a constant '%s': %s", opcode_table[row->op].keyword, broken_rule);
  require(verifier, operation.type == row->type, "a constant '%s' has the wrong type",
          opcode_table[row->op].keyword);
  if (row->op == OP_PTRTOADDR)
    require(verifier, type_width(module, row->type) == pointer_rule(module, operands[0].type)->index_width,
            "the result of 'ptrtoaddr' must have the width of an address");
  arena_release(&module->scratch, mark);
}

void check_constant(Verifier *verifier, Constant constant) {
  const Module *module = verifier->module;
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind <= CONSTANT_POISON || !is_first_visit(verifier, &verifier->checked_constants, constant))
    return;
  for (uint32_t i = 0, count = constant_operand_count(row); i < count; i++) {
    Constant part = constant_operands(row)[i];
    require(verifier, constant_kind(module, part) != CONSTANT_INLINE_ASM,
            "inline assembly can only be called");
    if (row->kind == CONSTANT_AGGREGATE || row->kind == CONSTANT_SPLAT)
      require(verifier, constant_type(module, part) == type_element(module, row->type, i),
              "an element of a constant has the wrong type");
    check_constant(verifier, part);
  }
  if (row->kind == CONSTANT_GLOBAL) check_global_reference(verifier, row->global);
  if (row->kind == CONSTANT_EXPRESSION) check_expression(verifier, row);
  if (row->kind == CONSTANT_METADATA) check_metadata_graph(verifier, row->metadata, false);
}

/* The global at the bottom of a chain of casts and offsets, or none. */
static Global base_global(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  while (row->kind == CONSTANT_EXPRESSION &&
         (row->op == OP_GEP || row->op == OP_ADDRSPACECAST || row->op == OP_BITCAST))
    row = constant_row(module, constant_operands(row)[0]);
  return row->kind == CONSTANT_GLOBAL ? row->global : NO_GLOBAL;
}

/* All kinds */

static bool is_defined_for_linker(const GlobalRow *row) {
  return !global_is_declaration(row) && row->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
}

static void check_dll_storage(Verifier *verifier, const GlobalRow *row) {
  if (row->dll_storage == DLL_EXPORT)
    require(verifier, row->visibility != VISIBILITY_HIDDEN, "what is 'dllexport' cannot be hidden");
  if (row->dll_storage != DLL_IMPORT) return;
  require(verifier, !row->visibility && !row->is_dso_local,
          "what is 'dllimport' cannot be local to its library");
  require(verifier, !is_defined_for_linker(row), "what is 'dllimport' must be defined elsewhere");
}

static void check_linkage(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  if (global_is_declaration(row))
    require(verifier, row->linkage == LINKAGE_EXTERNAL || row->linkage == LINKAGE_EXTERN_WEAK,
            "a declaration must be external or 'extern_weak'");
  if (row->linkage == LINKAGE_APPENDING)
    require(verifier, row->kind == GLOBAL_VARIABLE && type_kind(module, row->value_type) == KIND_ARRAY,
            "only an array variable can be 'appending'");
  require(verifier, row->linkage != LINKAGE_COMMON || row->kind == GLOBAL_VARIABLE,
          "only a variable can be 'common'");
  require(verifier, !global_is_local(row) || !row->visibility, "a local symbol must have default visibility");
  require(verifier, !row->comdat || is_defined_for_linker(row), "a declaration cannot be in a comdat");
  require(verifier, row->alignment <= UINT64_C(1) << MAX_ALIGN_LOG2, "the alignment is too large");
  if (row->dll_storage) check_dll_storage(verifier, row);
  if (row->linkage == LINKAGE_PRIVATE && row->comdat && comdat_row(module, row->comdat)->name == row->name)
    require(verifier, !verifier->is_coff, "on Windows the global that names a comdat cannot be private");
}

/* Variables */

static void check_constructor_list(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  const TypeRow *entry = type_row(module, type_row(module, row->value_type)->element);
  require(verifier,
          entry->kind == KIND_STRUCT && entry->member_count == 3 && entry->members[0] == TYPE_I32 &&
              type_is_pointer(module, entry->members[1]) && type_is_pointer(module, entry->members[2]),
          "each element must be of type { i32, ptr, ptr }");
}

static void check_used_list(Verifier *verifier, const GlobalRow *row) {
  Module *module = verifier->module;
  const TypeRow *array = type_row(module, row->value_type);
  require(verifier, type_is_pointer(module, array->element), "each element must be a pointer");
  for (uint64_t i = 0; row->initializer && i < array->length; i++)
    require(verifier,
            global_row(module, base_global(module, constant_element(module, row->initializer, i)))->name,
            "each element must be a named global");
}

static void check_special_variable(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  bool lists_used = is_used_list(module, row);
  if (!lists_used && !is_constructor_list(module, row)) return;
  require(verifier, !row->initializer || row->linkage == LINKAGE_APPENDING,
          "this variable must be 'appending'");
  if (type_kind(module, row->value_type) != KIND_ARRAY) return;
  if (lists_used) check_used_list(verifier, row);
  else check_constructor_list(verifier, row);
}

static void check_variable(Verifier *verifier, const GlobalRow *row) {
  Module *module = verifier->module;
  unsigned traits = type_traits(verifier, row->value_type);
  require(verifier, !(traits & TRAIT_SCALABLE), "a variable cannot hold scalable types");
  require(verifier, !(traits & TRAIT_NOT_GLOBAL), "a variable cannot hold this target type");
  if (row->initializer) {
    require(verifier, constant_type(module, row->initializer) == row->value_type,
            "the initializer must have the variable's type");
    require(verifier, type_layout(module, row->value_type)->is_sized, "the initializer must have a size");
  }
  if (row->linkage == LINKAGE_COMMON)
    require(verifier, constant_is_zero(module, row->initializer) && !row->is_constant && !row->comdat,
            "a 'common' variable must be zero, not constant, and in no comdat");
  if (string_starts_with(symbol_text(module, row->name), STRING("llvm.")))
    check_special_variable(verifier, row);
}

/* Aliases and ifuncs */

static void check_indirect_linkage(Verifier *verifier, const GlobalRow *row) {
  require(verifier,
          row->linkage != LINKAGE_APPENDING && row->linkage != LINKAGE_EXTERN_WEAK &&
              (row->kind == GLOBAL_ALIAS || row->linkage != LINKAGE_AVAILABLE_EXTERNALLY),
          "an alias or ifunc cannot be '%s'", linkage_keywords[row->linkage]);
}

static void check_alias_target_part(Verifier *verifier, const GlobalRow *alias, Constant constant) {
  const Module *module = verifier->module;
  const ConstantRow *row = constant_row(module, constant);
  for (uint32_t i = 0; i < constant_operand_count(row); i++)
    check_alias_target_part(verifier, alias, constant_operands(row)[i]);
  if (row->kind != CONSTANT_GLOBAL) return;
  const GlobalRow *target = global_row(module, row->global);
  if (alias->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
    require(verifier, target->linkage == alias->linkage, "the target must be 'available_externally' too");
  else require(verifier, is_defined_for_linker(target), "an alias must point to a definition");
  bool may_be_replaced = target->linkage == LINKAGE_WEAK || target->linkage == LINKAGE_LINKONCE;
  require(verifier, target->kind != GLOBAL_ALIAS || !may_be_replaced,
          "an alias cannot point to an interposable alias");
}

/* What a chain of aliases ends in. Each alias is followed once, whichever chain it is part of. */
static Global resolve_aliases(Verifier *verifier, Constant constant) {
  const Module *module = verifier->module;
  Global start = base_global(module, constant), end = start;
  for (uint32_t steps = 0; global_row(module, end)->kind == GLOBAL_ALIAS; steps++) {
    require(verifier, steps < module->globals.rows.count, "aliases cannot form a cycle");
    Global known = map_get(&verifier->alias_ends, end);
    end = known ? known : base_global(module, global_row(module, end)->initializer);
  }
  for (; global_row(module, start)->kind == GLOBAL_ALIAS && !map_get(&verifier->alias_ends, start);
       start = base_global(module, global_row(module, start)->initializer))
    map_set(&verifier->arena, &verifier->alias_ends, start, end);
  return end;
}

static void check_alias(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  ConstantKind kind = constant_kind(module, row->initializer);
  check_indirect_linkage(verifier, row);
  require(verifier, kind == CONSTANT_GLOBAL || kind == CONSTANT_EXPRESSION,
          "an alias must point to a global or an expression");
  require(verifier, constant_type(module, row->initializer) == constant_type(module, row->address),
          "an alias must be in the address space of its target");
  check_alias_target_part(verifier, row, row->initializer);
  resolve_aliases(verifier, row->initializer);
}

static void check_ifunc(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  check_indirect_linkage(verifier, row);
  const GlobalRow *resolver = global_row(module, resolve_aliases(verifier, row->initializer));
  require(verifier, resolver->kind == GLOBAL_FUNCTION && is_defined_for_linker(resolver),
          "a resolver must be a function that is defined here");
  require(verifier, type_is_pointer(module, type_row(module, resolver->value_type)->element),
          "a resolver must return a pointer");
}

/* Functions */

static void check_convention(Verifier *verifier, const GlobalRow *row, const TypeRow *signature) {
  const Module *module = verifier->module;
  unsigned rules = convention_rules(row->calling_convention);
  require(verifier, !(rules & CONVENTION_RETURNS_VOID) || signature->element == TYPE_VOID,
          "this calling convention returns nothing");
  require(verifier, !(rules & CONVENTION_FIXED_ARGUMENTS) || !signature->is_variadic,
          "this calling convention takes no variable arguments");
  if (rules & CONVENTION_TAKES_FRAME && signature->member_count)
    require(verifier, attribute_list_has(module, row->attributes, SLOT_PARAMETER, ATTRIBUTE_BYVAL),
            "this calling convention needs a 'byval' first parameter");
  static const AttributeKind in_memory[] = {ATTRIBUTE_SRET, ATTRIBUTE_BYVAL, ATTRIBUTE_PREALLOCATED,
                                            ATTRIBUTE_INALLOCA};
  for (uint32_t i = 0; rules & CONVENTION_HAS_NO_STACK && i < signature->member_count; i++)
    for (size_t j = 0; j < COUNT_OF(in_memory); j++)
      require(verifier, !attribute_list_has(module, row->attributes, SLOT_PARAMETER + i, in_memory[j]),
              "this calling convention excludes '%s'", attribute_table[in_memory[j]].keyword);
}

static void check_parameters(Verifier *verifier, const GlobalRow *row, const TypeRow *signature) {
  const Module *module = verifier->module;
  require(verifier,
          attribute_list_row(module, row->attributes)->count <= SLOT_PARAMETER + signature->member_count,
          "there are attributes beyond the last parameter");
  if (!row->intrinsic) check_ordinary_type(verifier, signature->element);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    AttributeSet set = attribute_slot(module, row->attributes, SLOT_PARAMETER + i);
    if (!row->intrinsic) check_ordinary_type(verifier, signature->members[i]);
    require(verifier, signature->element == TYPE_VOID || !attributes_have(module, set, ATTRIBUTE_SRET),
            "a function with 'sret' must return void");
    require(verifier, !attributes_have(module, set, ATTRIBUTE_ELEMENTTYPE),
            "'elementtype' is only for calls");
  }
}

static void check_arguments(Verifier *verifier, const TypeRow *signature) {
  const Function *fn = verifier->fn;
  require(verifier, fn->argument_count == signature->member_count,
          "the body and the type differ in their parameters");
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    Value argument = function_argument(fn, i);
    require(verifier, type_of(fn, argument) == signature->members[i], "argument %u has the wrong type",
            i + 1);
    require(verifier, !function_has(fn, ATTRIBUTE_NAKED) || !has_uses(fn, argument),
            "a 'naked' function cannot use its arguments");
    if (attributes_have(fn->module, argument_attributes(fn, argument), ATTRIBUTE_SWIFTERROR))
      check_swift_error_uses(verifier, argument);
  }
}

static void check_function(Verifier *verifier, const GlobalRow *row) {
  const Module *module = verifier->module;
  const TypeRow *signature = type_row(module, row->value_type);
  AttributeSet attributes = attribute_slot(module, row->attributes, SLOT_FUNCTION);
  require(verifier, signature->kind == KIND_FUNCTION, "a function must have a function type");
  check_parameters(verifier, row, signature);
  check_signature_attributes(verifier, row->value_type, row->attributes, row->intrinsic, false);
  require(verifier, !attributes_have(module, attributes, ATTRIBUTE_BUILTIN), "'builtin' is only for calls");
  require(verifier,
          row->unnamed_address == ADDRESS_UNNAMED ||
              !attributes_have(module, attributes, ATTRIBUTE_JUMPTABLE),
          "'jumptable' needs 'unnamed_addr'");
  if (row->calling_convention) check_convention(verifier, row, signature);
  require(verifier, row->body || !row->personality, "a declaration cannot have a personality");
  require(verifier, !row->intrinsic || !row->body, "an intrinsic cannot be defined");
  if (!row->body) return;
  verifier->fn = row->body;
  check_arguments(verifier, signature);
  check_body(verifier);
}

void check_global(Verifier *verifier, Global global) {
  const GlobalRow *row = global_row(verifier->module, global);
  verifier->global = global;
  if (verifier->is_whole_module) prefetch_functions_after(verifier->module, global);
  check_linkage(verifier, row);
  Constant operands[] = {row->initializer, row->prefix, row->prologue, row->personality};
  for (size_t i = 0; i < COUNT_OF(operands); i++) check_constant(verifier, operands[i]);
  check_global_debug_info(verifier, global);
  if (row->attachments) check_global_attachments(verifier, row);
  switch (row->kind) {
  case GLOBAL_VARIABLE: check_variable(verifier, row); break;
  case GLOBAL_ALIAS: check_alias(verifier, row); break;
  case GLOBAL_IFUNC: check_ifunc(verifier, row); break;
  case GLOBAL_FUNCTION: check_function(verifier, row); break;
  }
}
