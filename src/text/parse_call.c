/* `call`, `invoke` and `callbr`, and the intrinsics that they declare by calling them. */
#include "text/parser.h"

#include "upgrade/upgrade.h"

#include <stdlib.h>

/* After the word `asm`. The type is known only after the arguments. */
static InlineAsm parse_inline_asm(Parser *parser) {
  static const char *const options[] = {"sideeffect", "alignstack", "inteldialect", "unwind"};
  InlineAsm assembly = {};
  for (int found; (found = accept_keyword(parser, options, COUNT_OF(options))) != NO_KEYWORD;)
    assembly.options |= (uint16_t)(ASM_SIDE_EFFECTS << found);
  assembly.text = parse_string(parser);
  expect(parser, ',');
  assembly.constraints = parse_string(parser);
  return assembly;
}

/* Collects the arguments and their attributes, and returns the function type. The text gives either that
 * type or only the result's. */
static Type parse_arguments(Parser *parser, Type given, bool must_tail) {
  Module *module = parser->module;
  const TypeRow *function = type_kind(module, given) == KIND_FUNCTION ? type_row(module, given) : nullptr;
  bool forwards = must_tail && type_row(module, function_global(parser->body.fn)->value_type)->is_variadic;
  uint32_t base = parser->stack.count, count = 0;
  const char *position = here(parser);
  expect(parser, '(');
  for (; list_continues(parser, count, ')'); count++) {
    if (forwards && accept(parser, TOKEN_ELLIPSIS)) {
      forwards = false;
      expect(parser, ')');
      break;
    }
    position = here(parser);
    Type type = parse_type(parser);
    if (function && count < function->member_count && type != function->members[count])
      fail_on_type(parser, position, type, function->members[count]);
    stack_push(parser, type);
    array_push(&parser->arena, &parser->attribute_slots,
               type == TYPE_METADATA ? NO_ATTRIBUTES : parse_attributes(parser, PLACE_PARAMETER));
    parse_argument_operand(parser, type);
  }
  if (forwards)
    fail_at(parser, position, "in a variadic function, the arguments of a 'musttail' call end in '...'");
  const Type *types = (const Type *)stack_pop_to(parser, base);
  if (!function) return type_function(module, given, types, count, false);
  if (count < function->member_count || (count > function->member_count && !function->is_variadic))
    fail_at(parser, position, "the function's type has %u parameters, but there are %u arguments",
            function->member_count, count);
  return given;
}

/* ["tag"(input, ...), ...] */
static void parse_bundles(Parser *parser) {
  parser->bundles.count = 0;
  if (!accept(parser, '[')) return;
  do {
    Bundle bundle = {.tag = parse_string(parser)};
    expect(parser, '(');
    for (; list_continues(parser, bundle.input_count, ')'); bundle.input_count++)
      parse_argument_operand(parser, parse_type(parser));
    array_push(&parser->arena, &parser->bundles, bundle);
  } while (accept(parser, ','));
  expect(parser, ']');
}

static void parse_successors(Parser *parser, Opcode op) {
  expect_word(parser, "to");
  parse_label_operand(parser);
  if (op == OP_CALLBR) {
    parse_label_list(parser);
  } else {
    expect_word(parser, "unwind");
    parse_label_operand(parser);
  }
}

bool parse_call(Parser *parser, Operation *operation) {
  Module *module = parser->module;
  CallShapeRow shape = {.calling_convention = parse_calling_convention(parser)};
  parser->attribute_slots.count = 0;
  array_extend(&parser->arena, &parser->attribute_slots, SLOT_PARAMETER);
  parser->attribute_slots.items[SLOT_RESULT] = parse_attributes(parser, PLACE_RESULT);
  Type pointer = type_pointer(module, parse_address_space(parser, module->layout->program_address_space));
  const char *position = here(parser);
  Type given = parse_result_type(parser);
  operation->type = type_kind(module, given) == KIND_FUNCTION ? type_row(module, given)->element : given;
  if (!type_can_be_result(module, operation->type))
    fail_at(parser, position, "a function cannot return '%s'", type_name(parser, operation->type));
  if (operation->op == OP_CALL && given == TYPE_VOID && parse_debug_intrinsic(parser)) return false;

  bool is_asm = accept_word(parser, "asm");
  InlineAsm assembly = is_asm ? parse_inline_asm(parser) : (InlineAsm){};
  Value callee = is_asm ? NO_VALUE : parse_value(parser, pointer);
  shape.function_type = assembly.function_type = parse_arguments(parser, given, operation->tail == TAIL_MUST);
  shape.argument_count = parser->operands.count;
  parser->attribute_slots.items[SLOT_FUNCTION] = parse_function_attributes(parser);
  shape.attributes = attribute_list(module, parser->attribute_slots.items, parser->attribute_slots.count);
  parse_bundles(parser);
  shape.bundle_count = parser->bundles.count;
  operation->shape = call_shape(module, &shape, parser->bundles.items);
  if (operation->op != OP_CALL) parse_successors(parser, operation->op);
  add_operand(parser,
              is_asm ? value_constant(parser->body.fn, constant_inline_asm(module, assembly)) : callee);
  return true;
}

/* ---- Intrinsics without a declaration ---- */

typedef struct UndeclaredCall {
  String name;
  uint32_t sequence;
  Function *fn;
  Value call;
} UndeclaredCall;

/* LLVM declares them by name, and for one name from the last call to the first. */
static int compare_calls(const void *left, const void *right) {
  const UndeclaredCall *a = left, *b = right;
  int order = string_compare(a->name, b->name);
  return order ? order : (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

/* The name may lack its type suffixes, and then stands for one declaration for each type of call. Where
 * nanopt cannot tell the suffixes, any will do: LLVM corrects them as it reads. A call with an old signature
 * gets a declaration to match, until the module is upgraded. */
static Global declare_for_call(Parser *parser, Map *declared, Global callee, Type type) {
  Module *module = parser->module;
  const GlobalRow *row = global_row(module, callee);
  Global global = (Global)map_get(declared, map_key_pair(callee, type));
  if (global) return global;
  global = declare_current_intrinsic(module, row->name, type);
  if (global_row(module, global)->value_type != type) {
    bool keeps_name = !global && !row->is_listed;
    global = keeps_name ? callee : global_create(module, row->name, module->layout->program_address_space);
    global_row(module, global)->value_type = type;
    global_append(module, global, GLOBAL_FUNCTION);
  }
  map_set(&parser->arena, declared, map_key_pair(callee, type), global);
  return global;
}

static bool is_undeclared_intrinsic(const Module *module, Global global) {
  return global_row(module, global)->intrinsic && !global_row(module, global)->is_listed;
}

static bool mentions_undeclared_intrinsic(const Parser *parser) {
  for (uint32_t i = 0; i < parser->global_mentions.count; i++)
    if (is_undeclared_intrinsic(parser->module, (Global)parser->global_mentions.items[i].handle)) return true;
  return false;
}

void declare_called_intrinsics(Parser *parser) {
  Module *module = parser->module;
  if (!mentions_undeclared_intrinsic(parser)) return;
  Array(UndeclaredCall) calls = {};
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    Function *fn = global_row(module, global)->body;
    for (Value value = NO_VALUE; fn && value < fn->nodes.count; value++) {
      Global callee = intrinsic_of(fn, value) ? global_of(fn, call_callee(fn, value)) : NO_GLOBAL;
      if (!is_undeclared_intrinsic(module, callee)) continue;
      array_push(
          &parser->arena, &calls,
          (UndeclaredCall){symbol_text(module, global_row(module, callee)->name), calls.count, fn, value});
      map_set(&parser->arena, &parser->intrinsic_mentions, callee,
              map_get(&parser->intrinsic_mentions, callee) - 1);
    }
  }
  if (calls.count) qsort(calls.items, calls.count, sizeof *calls.items, compare_calls);
  Map declared = {};
  for (uint32_t i = 0; i < calls.count; i++) {
    Function *fn = calls.items[i].fn;
    Value call = calls.items[i].call;
    Global callee = global_of(fn, call_callee(fn, call));
    call_set_callee(fn, call,
                    declare_for_call(parser, &declared, callee, call_shape_of(fn, call)->function_type));
  }
}
