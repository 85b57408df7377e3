/* Each such argument gets a scope, declared at the call so that it holds for one execution only. An access
 * through the argument is in the scope, and one that provably does not derive from it excludes the scope. */
#include "ipo/inline_scopes.h"

#include "analysis/alias.h"
#include "analysis/escape.h"
#include "simplify/builder.h"

typedef struct ArgumentScope {
  Value argument;
  Metadata scope;
  bool escapes; /* Then a pointer that the callee loads may derive from it. */
} ArgumentScope;

typedef Array(ArgumentScope) ScopeArray;

static ScopeArray declare_scopes(const Cloner *cloner, Value call) {
  Function *fn = cloner->fn, *callee = cloner->source;
  Module *module = fn->module;
  Builder builder = builder_before(fn, call);
  ScopeArray scopes = {};
  Metadata domain = NO_METADATA;
  for (uint32_t i = 0; i < callee->argument_count && scopes.count < LIMIT_ARGUMENT_SCOPES; i++) {
    Value argument = function_argument(callee, i);
    if (!has_uses(callee, argument) ||
        !attributes_have(module, argument_attributes(callee, argument), ATTRIBUTE_NOALIAS))
      continue;
    if (!domain) domain = alias_scope_create(module, NO_METADATA);
    Metadata scope = alias_scope_create(module, domain);
    Value list = value_constant(fn, constant_metadata(module, metadata_tuple(module, &scope, 1)));
    build_intrinsic(&builder, INTRINSIC_NOALIAS_SCOPE_DECL, TYPE_VOID, &list, 1, 0);
    array_push(cloner->arena, &scopes,
               (ArgumentScope){argument, scope, escape_of(callee, argument) == ESCAPES_ANYHOW});
  }
  return scopes;
}

static void add_scope(const Cloner *cloner, Value access, AttachmentKind kind, Metadata scope) {
  Module *module = cloner->fn->module;
  Metadata old = attachment_of(cloner->fn, access, kind);
  uint32_t count = metadata_operand_count(module, old);
  if (count >= 4 * LIMIT_ARGUMENT_SCOPES) return;
  Metadata *list = arena_new(cloner->arena, Metadata, count + 1);
  for (uint32_t i = 0; i < count; i++) list[i] = metadata_operand(module, old, i);
  list[count] = scope;
  attachment_set(cloner->fn, access, kind, metadata_tuple(module, list, count + 1));
}

static void mark_access(const Cloner *cloner, ScopeArray scopes, Value original) {
  Function *callee = cloner->source;
  Value copy = copy_of(cloner, original),
        object = underlying_object(callee, access_pointer(callee, original));
  if (!is_plain_access(cloner->fn, copy)) return;
  bool is_root = opcode_of(callee, object) == OP_ARGUMENT || is_identified_object(callee, object);
  for (uint32_t i = 0; i < scopes.count; i++) {
    ArgumentScope scope = scopes.items[i];
    if (object == scope.argument) add_scope(cloner, copy, ATTACHMENT_ALIAS_SCOPE, scope.scope);
    else if (is_root || (opcode_of(callee, object) == OP_LOAD && !scope.escapes))
      add_scope(cloner, copy, ATTACHMENT_NOALIAS, scope.scope);
  }
}

void add_argument_scopes(const Cloner *cloner, Value call, const CalleeSummary *summary) {
  ScopeArray scopes = declare_scopes(cloner, call);
  for (uint32_t i = 0; scopes.count && i < summary->block_count; i++)
    FOR_EACH_INSTRUCTION (value, cloner->source, summary->blocks[i])
      if (is_plain_access(cloner->source, value)) mark_access(cloner, scopes, value);
}
