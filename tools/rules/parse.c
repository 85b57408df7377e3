/* rule       = expression "=>" expression ["if" expression {"," expression}]
 * expression = infix ["?" flags expression ":" expression]
 * infix      = prefix {(symbol | predicate) flags prefix}
 * prefix     = ("~" | "!" | "-" flags | name "@") prefix | "(" expression ")" | number
 *            | name [flags "(" expression {"," expression} ")"]
 * flags      = {"." (name ["?"] | "*")} */
#include "rules/compiler.h"

#include <ctype.h>
#include <stdlib.h>

enum { COMMUTES = 1, LANEWISE = 0, FREE = 0 };

static const struct {
  const char *name, *signature;
  unsigned properties;
} intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC(identifier, name, signature, behaviour, properties)                                        \
  [INTRINSIC_##identifier] = {name, signature, properties},
#include "ir/intrinsics.def"
};

static const struct {
  const char *name, *signature;
} functions[] = {
#define RULE_FUNCTION(identifier, name, signature) {name, signature},
#include "simplify/rule_functions.def"
};

/* The signatures that opcodes' forms and intrinsics' own signatures do not give in this notation. */
static const struct {
  const char *key, *signature;
} signatures[] = {
    {"fneg", "ff"},      {"trunc", "nm"},     {"zext", "nm"},     {"sext", "nm"},    {"fptoui", "nf"},
    {"fptosi", "nf"},    {"uitofp", "fn"},    {"sitofp", "fn"},   {"fptrunc", "fg"}, {"fpext", "fg"},
    {"icmp", "bqqp"},    {"fcmp", "bffp"},    {"select", "tbtt"}, {"I 0", "nn"},     {"I 0 i1:i", "nn"},
    {"I 0 0", "nnn"},    {"I 0 0 0", "nnnn"}, {"I I 1", "nmm"},   {"F 0", "ff"},     {"F 0 0", "fff"},
    {"F 0 0 0", "ffff"},
};

enum { LOGICAL_OR = 1, LOGICAL_AND, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT };

/* A symbol stands before those that are its prefixes. */
static const struct {
  const char *symbol, *name;
  int precedence;
} infixes[] = {
    {"||", "select", LOGICAL_OR},
    {"&&", "select", LOGICAL_AND},
    {"==", "eq", COMPARISON},
    {"!=", "ne", COMPARISON},
    {"<=u", "ule", COMPARISON},
    {"<=s", "sle", COMPARISON},
    {">=u", "uge", COMPARISON},
    {">=s", "sge", COMPARISON},
    {"<u", "ult", COMPARISON},
    {"<s", "slt", COMPARISON},
    {">u", "ugt", COMPARISON},
    {">s", "sgt", COMPARISON},
    {"|", "or", BIT_OR},
    {"^", "xor", BIT_XOR},
    {"&", "and", BIT_AND},
    {"<<", "shl", SHIFT},
    {">>u", "lshr", SHIFT},
    {">>s", "ashr", SHIFT},
    {"+f", "fadd", SUM},
    {"-f", "fsub", SUM},
    {"+", "add", SUM},
    {"-", "sub", SUM},
    {"*f", "fmul", PRODUCT},
    {"/f", "fdiv", PRODUCT},
    {"%f", "frem", PRODUCT},
    {"*", "mul", PRODUCT},
    {"/u", "udiv", PRODUCT},
    {"/s", "sdiv", PRODUCT},
    {"%u", "urem", PRODUCT},
    {"%s", "srem", PRODUCT},
};

/* What each predicate variable stands for, as `predicate_bit`s. */
static const struct {
  char letter;
  bool is_float;
  uint16_t predicates;
} predicate_variables[] = {{'P', false, 0x3FF}, {'Q', false, 0x3FF}, {'E', false, 0x003}, {'U', false, 0x03F},
                           {'S', false, 0x3C3}, {'F', true, 0xFFFF}, {'G', true, 0xFFFF}};

typedef Array(Expression *)Scope;

typedef struct Parser {
  Compiler *compiler;
  String rest;
  Scope *scope;
  const Definition *definition; /* If its body is being read, and then its arguments. */
  Expression **arguments;
} Parser;

/* ---- Making and comparing expressions ---- */

static Expression *make(Compiler *compiler, Expression expression) {
  return arena_copy(compiler->arena, &expression, sizeof expression);
}

Expression *make_number(Compiler *compiler, const char *signature, int number) {
  return make(compiler,
              (Expression){.term = {.kind = TERM_NUMBER, .number = (int16_t)number}, .signature = signature});
}

static const char *signature_for(const char *key) {
  for (size_t i = 0; i < COUNT_OF(signatures); i++)
    if (key && !strcmp(signatures[i].key, key)) return signatures[i].signature;
  return nullptr;
}

/* An intrinsic's name has underscores for dots, and `llvm.trunc` is `ftrunc`. */
static bool names_intrinsic(String name, unsigned intrinsic) {
  const char *own = intrinsic == INTRINSIC_TRUNC ? "ftrunc" : intrinsics[intrinsic].name;
  if (!own || strlen(own) != name.length) return false;
  for (size_t i = 0; i < name.length; i++)
    if (name.bytes[i] != (own[i] == '.' ? '_' : own[i])) return false;
  return true;
}

/* An operation or function without its operands, or null. */
static Expression *find_operator(Compiler *compiler, String name) {
  Expression found = {.term.kind = TERM_OPERATION};
  for (unsigned op = 0; op < OPCODE_COUNT && !found.signature; op++) {
    if (!opcode_table[op].keyword || !string_is(name, opcode_table[op].keyword)) continue;
    found.term.op = (Opcode)op;
    found.signature = signature_for(opcode_table[op].keyword);
    if (opcode_form(found.term.op) == FORM_BINARY) found.signature = "nnn";
    if (opcode_form(found.term.op) == FORM_FLOAT_BINARY) found.signature = "fff";
  }
  for (uint16_t i = 0; i < INTRINSIC_COUNT && !found.signature; i++)
    if (names_intrinsic(name, i))
      found = (Expression){.term = {.kind = TERM_OPERATION, .op = OP_CALL, .code = i},
                           .signature = signature_for(intrinsics[i].signature)};
  for (size_t i = 0; i < COUNT_OF(functions) && !found.signature; i++)
    if (string_is(name, functions[i].name))
      found = (Expression){.term = {.kind = TERM_FUNCTION, .code = (uint16_t)i},
                           .signature = functions[i].signature};
  if (!found.signature) return nullptr;
  found.term.count = (uint8_t)(strlen(found.signature) - 1);
  return make(compiler, found);
}

Expression *make_operation(Compiler *compiler, const char *name, Expression *first, Expression *second,
                           Expression *third) {
  Expression *operation = find_operator(compiler, string_from(name));
  operation->operands[0] = first;
  operation->operands[1] = second;
  operation->operands[2] = third;
  return operation;
}

bool operands_commute(const Term *term) {
  if (term->kind != TERM_OPERATION) return false;
  return term->op == OP_CALL ? intrinsics[term->code].properties & COMMUTES
                             : opcode_has(term->op, OPCODE_COMMUTES);
}

/* Flags are set aside, and so are types until they are known. */
bool expressions_equal(const Expression *a, const Expression *b) {
  if (a == b) return true;
  const Term *s = &a->term, *t = &b->term;
  if (s->kind == TERM_VARIABLE || s->kind != t->kind || s->op != t->op || s->code != t->code ||
      s->number != t->number || s->type != t->type)
    return false;
  for (unsigned swap = 0; swap <= operands_commute(s); swap++) {
    unsigned i = 0;
    while (i < s->count && expressions_equal(a->operands[i], b->operands[i < 2 ? i ^ swap : i])) i++;
    if (i == s->count) return true;
  }
  return false;
}

bool is_constant_expression(const Expression *expression) {
  if (expression->term.kind == TERM_VARIABLE) return expression->term.is_constant;
  for (unsigned i = 0; i < expression->term.count; i++)
    if (expression->signature[i + 1] != '*' && !is_constant_expression(expression->operands[i])) return false;
  return true;
}

/* ---- Tokens ---- */

static bool accept(Parser *parser, const char *symbol) {
  String rest = trim(parser->rest), token = string_from(symbol);
  if (!string_starts_with(rest, token)) return false;
  rest = string_skip(rest, token.length);
  if (rest.length && is_word_character(rest.bytes[0]) && is_word_character(symbol[token.length - 1]))
    return false;
  parser->rest = rest;
  return true;
}

static void expect(Parser *parser, const char *symbol) {
  if (!accept(parser, symbol))
    reject(parser->compiler, "expected `%s` before `%.*s`", symbol, STRING_ARGUMENTS(trim(parser->rest)));
}

static bool next_is(const Parser *parser, char character) {
  return parser->rest.length && parser->rest.bytes[0] == character;
}

static String read_word(Parser *parser) {
  String word = {trim(parser->rest).bytes, 0};
  for (parser->rest = trim(parser->rest); parser->rest.length && is_word_character(parser->rest.bytes[0]);
       word.length++)
    parser->rest = string_skip(parser->rest, 1);
  return word;
}

static Flags allowed_flags(const Expression *operation) {
  const Term *term = &operation->term;
  if (term->kind != TERM_OPERATION) return 0;
  if (term->op != OP_CALL) return opcode_table[term->op].allowed_flags;
  if (has_edge_argument(term->code)) return FLAG_EDGE_IS_POISON;
  return operation->signature[0] == 'f' ? FAST_MATH_FLAGS : 0;
}

static void read_flags(Parser *parser, Expression *operation) {
  while (next_is(parser, '.') && accept(parser, ".")) {
    if (accept(parser, "*")) {
      operation->term.optional = allowed_flags(operation);
      continue;
    }
    String word = read_word(parser);
    Flags flag = operation->term.op == OP_CALL && string_is(word, "poison") ? FLAG_EDGE_IS_POISON : 0;
    for (size_t i = 0; i < FLAG_COUNT; i++)
      if (string_is(word, flag_table[i].keyword)) flag = flag_table[i].flag;
    if (!(flag & allowed_flags(operation)))
      reject(parser->compiler, "misplaced flag `%.*s`", STRING_ARGUMENTS(word));
    *(next_is(parser, '?') && accept(parser, "?") ? &operation->term.optional : &operation->term.flags) |=
        flag;
  }
}

/* ---- Grammar ---- */

static Expression *parse_expression(Parser *parser);
static Expression *parse_prefix(Parser *parser);

/* The first letter tells what a variable matches. */
static Expression *new_variable(Parser *parser, String name) {
  char letter = name.bytes[0];
  if (name.length > 1 && !isdigit((unsigned char)name.bytes[1]))
    reject(parser->compiler, "unknown name `%.*s`", STRING_ARGUMENTS(name));
  Expression variable = {.term = {.kind = TERM_VARIABLE, .is_constant = isupper((unsigned char)letter)},
                         .signature = letter >= 'a' && letter <= 'd' ? "b" : "t",
                         .name = name};
  for (size_t i = 0; i < COUNT_OF(predicate_variables); i++) {
    if (letter != predicate_variables[i].letter) continue;
    variable.signature = "p";
    variable.term.op = predicate_variables[i].is_float ? OP_FCMP : OP_ICMP;
    variable.term.number = (int16_t)predicate_variables[i].predicates;
  }
  array_push(parser->compiler->arena, parser->scope, make(parser->compiler, variable));
  return array_last(parser->scope);
}

/* `ugt` and the like are integer predicates; `fugt` is the float one. */
static Expression *find_predicate(Compiler *compiler, String name) {
  bool is_float = string_starts_with(name, STRING("fu"));
  for (int predicate = is_float ? FCMP_UNE : ICMP_SLE; predicate > FCMP_FALSE; predicate--)
    if (predicate != FCMP_TRUE && predicate_keywords[predicate] &&
        string_is(string_skip(name, is_float), predicate_keywords[predicate]))
      return make_number(compiler, "p", predicate);
  return nullptr;
}

static Expression *make_comparison(Compiler *compiler, Expression *predicate) {
  const Expression *source = predicate;
  while (source->term.count) source = source->operands[source->term.count - 1];
  if (source->signature[0] != 'p') reject(compiler, "expected an operator");
  bool is_float = source->term.kind == TERM_NUMBER ? predicate_is_float((Predicate)source->term.number)
                                                   : source->term.op == OP_FCMP;
  return make_operation(compiler, is_float ? "fcmp" : "icmp", nullptr, nullptr, predicate);
}

static void parse_arguments(Parser *parser, Expression **arguments, size_t count) {
  for (size_t i = 0; i < count; i++) {
    expect(parser, i ? "," : "(");
    arguments[i] = parse_expression(parser);
  }
  if (count) expect(parser, ")");
}

/* Variables and named terms are shared, and all else is copied. */
static Expression *copy_argument(Compiler *compiler, Expression *argument) {
  if (argument->name.length) return argument;
  Expression *copy = make(compiler, *argument);
  for (unsigned i = 0; i < copy->term.count; i++)
    copy->operands[i] = copy_argument(compiler, copy->operands[i]);
  return copy;
}

static Expression *parse_name(Parser *parser, String name) {
  Compiler *compiler = parser->compiler;
  for (uint32_t i = 0; parser->definition && i < parser->definition->parameters.count; i++)
    if (string_equal(name, parser->definition->parameters.items[i]))
      return copy_argument(compiler, parser->arguments[i]);
  for (uint32_t i = 0; i < parser->scope->count; i++)
    if (string_equal(name, parser->scope->items[i]->name)) return parser->scope->items[i];
  for (uint32_t i = 0; i < compiler->definitions.count; i++) {
    const Definition *definition = &compiler->definitions.items[i];
    if (!string_equal(name, definition->name)) continue;
    Expression **arguments = arena_new(compiler->arena, Expression *, definition->parameters.count);
    parse_arguments(parser, arguments, definition->parameters.count);
    return parse_expression(&(Parser){compiler, definition->body, parser->scope, definition, arguments});
  }
  if (string_is(name, "true") || string_is(name, "false"))
    return make_number(compiler, "b", -string_is(name, "true"));
  Expression *found = find_operator(compiler, name);
  if (found) {
    read_flags(parser, found);
    parse_arguments(parser, found->operands, found->term.count);
    return found;
  }
  found = find_predicate(compiler, name);
  return found ? found : new_variable(parser, name);
}

/* A float is a whole number and `.0` or `.5`. */
static Expression *parse_number(Parser *parser, String digits) {
  int number = (int)strtol(digits.bytes, nullptr, 10);
  if (accept(parser, ".0")) return make_number(parser->compiler, "f", 2 * number);
  if (accept(parser, ".5")) return make_number(parser->compiler, "f", 2 * number + 1);
  return make_number(parser->compiler, number ? "n" : "q", number);
}

static Expression *parse_negation(Parser *parser) {
  Compiler *compiler = parser->compiler;
  Expression *negation = make_operation(compiler, "sub", make_number(compiler, "n", 0), nullptr, nullptr);
  read_flags(parser, negation);
  Expression *operand = negation->operands[1] = parse_prefix(parser);
  if (operand->signature[0] == 'f') return make_operation(compiler, "fneg", operand, nullptr, nullptr);
  return operand->term.kind == TERM_NUMBER ? make_number(compiler, "n", -operand->term.number) : negation;
}

static Expression *parse_prefix(Parser *parser) {
  Compiler *compiler = parser->compiler;
  if (accept(parser, "~"))
    return make_operation(compiler, "xor", parse_prefix(parser), make_number(compiler, "n", -1), nullptr);
  if (accept(parser, "!"))
    return make_operation(compiler, "xor", parse_prefix(parser), make_number(compiler, "b", -1), nullptr);
  if (accept(parser, "-")) return parse_negation(parser);
  if (accept(parser, "(")) {
    Expression *inner = parse_expression(parser);
    expect(parser, ")");
    return inner;
  }
  String word = read_word(parser);
  if (!word.length) reject(compiler, "expected a term before `%.*s`", STRING_ARGUMENTS(parser->rest));
  if (isdigit((unsigned char)word.bytes[0])) return parse_number(parser, word);
  if (!accept(parser, "@")) return parse_name(parser, word);
  Expression *named = parse_prefix(parser);
  named->name = word;
  array_push(compiler->arena, parser->scope, named);
  return named;
}

/* The next infix operator, without its operands, if it binds at least so tightly. */
static Expression *read_operator(Parser *parser, int least, int *precedence) {
  Compiler *compiler = parser->compiler;
  Parser ahead = *parser;
  for (size_t i = 0; i < COUNT_OF(infixes); i++) {
    if (!accept(&ahead, infixes[i].symbol)) continue;
    if ((*precedence = infixes[i].precedence) < least) return nullptr;
    *parser = ahead;
    if (*precedence != COMPARISON)
      return make_operation(compiler, infixes[i].name, nullptr, nullptr, nullptr);
    return make_comparison(compiler, find_predicate(compiler, string_from(infixes[i].name)));
  }
  String word = read_word(&ahead);
  if (!word.length || string_is(word, "if") || (*precedence = COMPARISON) < least) return nullptr;
  *parser = ahead;
  return make_comparison(compiler, parse_name(parser, word));
}

static Expression *parse_infix(Parser *parser, int least) {
  Expression *left = parse_prefix(parser);
  int precedence;
  for (Expression *operation; (operation = read_operator(parser, least, &precedence)); left = operation) {
    read_flags(parser, operation);
    operation->operands[0] = left;
    operation->operands[precedence == LOGICAL_OR ? 2 : 1] = parse_infix(parser, precedence + 1);
    if (precedence == LOGICAL_OR) operation->operands[1] = make_number(parser->compiler, "b", -1);
    if (precedence == LOGICAL_AND) operation->operands[2] = make_number(parser->compiler, "b", 0);
  }
  return left;
}

static Expression *parse_expression(Parser *parser) {
  Expression *condition = parse_infix(parser, LOGICAL_OR);
  if (!accept(parser, "?")) return condition;
  Expression *select = make_operation(parser->compiler, "select", condition, nullptr, nullptr);
  read_flags(parser, select);
  select->operands[1] = parse_expression(parser);
  expect(parser, ":");
  select->operands[2] = parse_expression(parser);
  return select;
}

ParsedRule parse_rule(Compiler *compiler) {
  Scope scope = {};
  Parser parser = {.compiler = compiler, .rest = compiler->text, .scope = &scope};
  ParsedRule rule = {.pattern = parse_expression(&parser)};
  uint32_t matched_count = scope.count;
  expect(&parser, "=>");
  rule.result = parse_expression(&parser);
  for (bool more = accept(&parser, "if"); more; more = accept(&parser, ","))
    add_guard(compiler, &rule, parse_expression(&parser));
  if (trim(parser.rest).length) reject(compiler, "unexpected `%.*s`", STRING_ARGUMENTS(trim(parser.rest)));
  for (uint32_t i = matched_count; i < scope.count; i++)
    if (scope.items[i]->term.kind == TERM_VARIABLE)
      reject(compiler, "`%.*s` is not in the pattern", STRING_ARGUMENTS(scope.items[i]->name));
  if (rule.pattern->term.kind != TERM_OPERATION) reject(compiler, "a pattern is an operation");
  return rule;
}
