/* Parses pipelines.
 *
 *   list    = [element {"," element}]
 *   element = name ["<" parameters ">"] ["(" list ")"]
 *
 * LLVM's adaptors, such as `function(...)` and `loop-mssa(...)`, only group: each pass knows what it runs on.
 */
#include <ctype.h>

#include "pipeline/levels.h"
#include "pipeline/pipeline.h"

enum { MAX_NESTING = 64, EXPLICIT_SPEED_LEVEL = 2 };

typedef struct Group {
  const char *name;
  bool is_per_function; /* No module pass can stand inside. */
  Guard guard;
} Group;

static const Group groups[] = {
    {"module", false, NO_GUARD},
    {"cgscc", false, NO_GUARD},
    {"devirt", false, NO_GUARD},
    {"function", true, NO_GUARD},
    {"loop", true, NO_GUARD},
    {"loop-mssa", true, NO_GUARD},
    {"if-loops", true, GUARD_HAS_LOOPS},
    {"if-branches", true, GUARD_HAS_BRANCHES},
    {"if-changed", true, GUARD_CHANGED},
};

static const struct {
  const char *name;
  unsigned speed, size;
} levels[LEVEL_COUNT] = {
    [LEVEL_O0] = {"O0", 0, 0}, [LEVEL_O1] = {"O1", 1, 0}, [LEVEL_O2] = {"O2", 2, 0},
    [LEVEL_O3] = {"O3", 3, 0}, [LEVEL_OS] = {"Os", 2, 1}, [LEVEL_OZ] = {"Oz", 2, 2},
};

/* What an element inherits from those around it. */
typedef struct Scope {
  unsigned depth, speed_level, size_level;
  bool is_per_function;
} Scope;

typedef struct Parser {
  Arena *arena;
  String rest;
  Pipeline *pipeline;
  const DiagnosticSink *sink;
} Parser;

#define REFUSE(parser, ...)                                                                                  \
  (diagnose((parser)->sink, (Diagnostic){.message = arena_format((parser)->arena, __VA_ARGS__)}), false)

static bool parse_list(Parser *parser, Scope scope);

static char peek(Parser *parser) {
  while (parser->rest.length && isspace((unsigned char)*parser->rest.bytes))
    parser->rest = string_skip(parser->rest, 1);
  return parser->rest.length ? *parser->rest.bytes : '\0';
}

static bool accept(Parser *parser, char wanted) {
  if (peek(parser) != wanted) return false;
  parser->rest = string_skip(parser->rest, 1);
  return true;
}

static bool expected(Parser *parser, const char *what) {
  if (!peek(parser)) return REFUSE(parser, "expected %s at the end of the pipeline", what);
  return REFUSE(parser, "expected %s in the pipeline, before '%.*s'", what, STRING_ARGUMENTS(parser->rest));
}

static String take_until(Parser *parser, const char *stops) {
  String taken = {parser->rest.bytes, 0};
  while (taken.length < parser->rest.length && !strchr(stops, taken.bytes[taken.length])) taken.length++;
  parser->rest = string_skip(parser->rest, taken.length);
  return taken;
}

static bool add_level(Parser *parser, Scope scope, String name) {
  Level level = 0;
  while (level < LEVEL_COUNT && !string_is(name, levels[level].name)) level++;
  if (level == LEVEL_COUNT)
    return REFUSE(parser, "unknown level '%.*s'; use O0, O1, O2, O3, Os or Oz", STRING_ARGUMENTS(name));
  scope.speed_level = levels[level].speed;
  scope.size_level = levels[level].size;
  Parser inner = *parser;
  inner.rest = STRING("");
  for (size_t i = 0; i < level_part_count; i++)
    if (level_parts[i].levels >> level & 1)
      inner.rest = arena_format(parser->arena, "%s%s%s", inner.rest.bytes, inner.rest.length ? "," : "",
                                level_parts[i].pipeline);
  return parse_list(&inner, scope);
}

/* Parses `(list)` as the inside of the step, which is added first if it has anything to do. */
static bool parse_inside(Parser *parser, Scope scope, Step step) {
  if (++scope.depth > MAX_NESTING) return REFUSE(parser, "the pipeline nests more than %d deep", MAX_NESTING);
  uint32_t position = parser->pipeline->count;
  if (step.guard) array_push(parser->arena, parser->pipeline, step);
  if (!accept(parser, '(')) return expected(parser, "'('");
  if (!parse_list(parser, scope)) return false;
  if (step.guard) parser->pipeline->items[position].inner_count = parser->pipeline->count - position - 1;
  return accept(parser, ')') || expected(parser, "',' or ')'");
}

static bool refuse_name(Parser *parser, String name) {
  Nearest nearest = {.wanted = name};
  consider_passes(&nearest);
  for (size_t i = 0; i < COUNT_OF(groups); i++) nearest_consider(&nearest, groups[i].name);
  nearest_consider(&nearest, "default");
  return REFUSE(parser, "unknown pass '%.*s'%s", STRING_ARGUMENTS(name),
                nearest_suggestion(parser->arena, &nearest, ""));
}

static bool parse_element(Parser *parser, Scope scope) {
  peek(parser);
  String name = take_until(parser, ",<>() \t\r\n");
  if (!name.length) return expected(parser, "a pass");
  Step step = {.pass = find_pass(name), .speed_level = scope.speed_level, .size_level = scope.size_level};
  if (accept(parser, '<')) {
    step.parameters = take_until(parser, ">");
    if (!accept(parser, '>')) return expected(parser, "'>'");
  }

  for (const Group *group = groups; group < groups + COUNT_OF(groups); group++) {
    if (!string_is(name, group->name)) continue;
    scope.is_per_function |= group->is_per_function;
    step.guard = group->guard;
    return parse_inside(parser, scope, step);
  }
  if (string_is(name, "default")) return add_level(parser, scope, step.parameters);
  /* Analyses look after themselves. */
  if (string_is(name, "require") || string_is(name, "invalidate")) return true;

  if (!step.pass) return refuse_name(parser, name);
  if (scope.is_per_function && !step.pass->run_on_function)
    return REFUSE(parser, "'%s' runs on the whole module, and cannot stand among function passes",
                  step.pass->name);
  array_push(parser->arena, parser->pipeline, step);
  return true;
}

static bool parse_list(Parser *parser, Scope scope) {
  if (!peek(parser) || peek(parser) == ')') return true;
  do {
    if (!parse_element(parser, scope)) return false;
  } while (accept(parser, ','));
  return true;
}

bool pipeline_parse(Arena *arena, String text, Pipeline *pipeline, const DiagnosticSink *sink) {
  Parser parser = {arena, text, pipeline, sink};
  if (!parse_list(&parser, (Scope){.speed_level = EXPLICIT_SPEED_LEVEL})) return false;
  return !peek(&parser) || expected(&parser, "','");
}
