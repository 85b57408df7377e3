#include "nanopt/arguments.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/options.h"
#include "common/messages.h"

/* A flag of the program itself. It sets a string if it takes a value, and otherwise a bool. */
typedef struct Flag {
  const char *name, *value_name;
  size_t offset;    /* In Arguments. */
  const char *help; /* Null for another spelling of the flag before. */
} Flag;

#define AT(field) offsetof(Arguments, field)

static const Flag flags[] = {
    {"passes", "PIPELINE", AT(pipeline), "Run these passes, such as 'sroa,instcombine' (also -p)"},
    {"p", "PIPELINE", AT(pipeline), nullptr},
    {"o", "FILE", AT(output), "Write to FILE, whole or not at all (default: standard output)"},
    {"S", nullptr, AT(writes_text), "Write text, not bitcode"},
    {"f", nullptr, AT(allows_terminal), "Write bitcode even to a terminal"},
    {"disable-output", nullptr, AT(disable_output), "Write nothing"},
    {"strip-debug", nullptr, AT(strip_debug), "Remove debug information first"},
    {"pass-remarks", "REGEX", AT(remark_patterns[NANOPT_PASSED]), "Say what the matching passes did"},
    {"pass-remarks-missed", "REGEX", AT(remark_patterns[NANOPT_MISSED]), "Say what they could not do"},
    {"pass-remarks-analysis", "REGEX", AT(remark_patterns[NANOPT_ANALYSIS]), "Say what they found out"},
    {"pass-remarks-output", "FILE", AT(record_path), "Record all remarks in FILE, as YAML"},
    {"pass-remarks-filter", "REGEX", AT(record_pattern), "Record only those of the matching passes"},
    {"compare", nullptr, AT(compares), "Take two files, and test that the second does what the first does"},
    {"print-passes", nullptr, AT(wants_passes), "List the passes"},
    {"version", nullptr, AT(wants_version), "Print the version"},
    {"help", nullptr, AT(wants_help), "Print this help"},
    {"h", nullptr, AT(wants_help), nullptr},
};

static const char *const levels[] = {"O0", "O1", "O2", "O3", "Os", "Oz"};

/* opt's flags that only make LLVM check its own analyses. */
static const char *const ignored_flags[] = {"verify-dom-info", "verify-loop-info", "verify-loop-lcssa",
                                            "verify-memoryssa", "verify-scev"};

typedef struct Parser {
  Arena *arena;
  Words words;
  uint32_t next;
  nanopt_context *context;
  Arguments arguments;
  const char *flag_pipeline; /* What -O2, -sroa and the like add up to. */
} Parser;

static const Flag *find_flag(String name) {
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (string_is(name, flags[i].name)) return &flags[i];
  return nullptr;
}

[[noreturn]] static void refuse_flag(Parser *parser, String name) {
  Nearest nearest = {.wanted = name};
  for (size_t i = 0; i < COUNT_OF(flags); i++) nearest_consider(&nearest, flags[i].name);
  for (size_t i = 0; i < COUNT_OF(levels); i++) nearest_consider(&nearest, levels[i]);
  consider_options(&nearest);
  consider_passes(&nearest);
  fail("unknown flag '-%.*s'%s", STRING_ARGUMENTS(name), nearest_suggestion(parser->arena, &nearest, "-"));
}

static const char *take_value(Parser *parser, const char *name, const char *joined) {
  if (joined) return joined;
  if (parser->next == parser->words.count) fail("'-%s' needs a value", name);
  return parser->words.items[parser->next++];
}

static void set_flag(Parser *parser, const Flag *flag, const char *joined) {
  void *field = (char *)&parser->arguments + flag->offset;
  if (!flag->value_name && joined) fail("'-%s' takes no value", flag->name);
  if (flag->value_name) *(const char **)field = take_value(parser, flag->name, joined);
  else *(bool *)field = true;
}

static void pass_option_on(Parser *parser, const OptionInfo *option, const char *joined) {
  const char *value = option->value_name || joined ? take_value(parser, option->name, joined) : "true";
  if (nanopt_set_option(parser->context, arena_format(parser->arena, "%s=%s", option->name, value).bytes))
    exit_with_failure();
}

static void add_step(Parser *parser, const char *step) {
  const char *earlier = parser->flag_pipeline;
  parser->flag_pipeline = earlier ? arena_format(parser->arena, "%s,%s", earlier, step).bytes : step;
}

static void parse_flag(Parser *parser, const char *word) {
  String name = {word, strcspn(word, "=")};
  const char *joined = word[name.length] ? word + name.length + 1 : nullptr;
  if (find_flag(name)) set_flag(parser, find_flag(name), joined);
  else if (find_option(name)) pass_option_on(parser, find_option(name), joined);
  else if (IS_LISTED(word, levels)) add_step(parser, arena_format(parser->arena, "default<%s>", word).bytes);
  else if (find_pass(string_from(word))) add_step(parser, word);
  else if (!IS_LISTED(word, ignored_flags))
    refuse_flag(parser, joined && find_pass(name) ? string_from(word) : name);
}

static bool mentions_compare(Words words) {
  for (uint32_t i = 0; i < words.count; i++)
    if (!strcmp(words.items[i], "-compare") || !strcmp(words.items[i], "--compare")) return true;
  return false;
}

static void take_files(Arguments *arguments, Words files) {
  if (arguments->compares && files.count != 2) fail("-compare takes two files: BEFORE and AFTER");
  if (!arguments->compares && files.count > 1)
    fail("more than one input: '%s' and '%s'", files.items[0], files.items[1]);
  arguments->input = files.count ? array_last(&files) : "-";
  if (arguments->compares) arguments->original = files.items[0];
}

Arguments parse_arguments(Arena *arena, Words words, nanopt_context *context) {
  Parser parser = {.arena = arena, .words = words, .context = context, .arguments.output = "-"};
  Arguments *arguments = &parser.arguments;
  Words files = {};
  /* Status 1 would say that there is a difference. */
  if (mentions_compare(words)) set_failure_status(EXIT_TROUBLE);
  for (bool takes_flags = true; parser.next < words.count;) {
    const char *word = words.items[parser.next++];
    if (takes_flags && !strcmp(word, "--")) takes_flags = false;
    else if (takes_flags && word[0] == '-' && word[1]) parse_flag(&parser, word + (word[1] == '-' ? 2 : 1));
    else array_push(arena, &files, word);
  }
  take_files(arguments, files);
  if (arguments->compares && (arguments->pipeline || parser.flag_pipeline))
    fail("-compare runs no passes; -validate tests their result");
  if (arguments->pipeline && parser.flag_pipeline)
    fail("the order of -passes and the other flags that run passes is unclear; write -passes='%s,%s'",
         parser.flag_pipeline, arguments->pipeline);
  if (!arguments->pipeline) arguments->pipeline = parser.flag_pipeline ? parser.flag_pipeline : "";
  return *arguments;
}

static void print_flag(const char *name, const char *value_name, const char *help) {
  enum { HELP_COLUMN = 34 };
  int width = printf("  -%s%s%s", name, value_name ? "=" : "", value_name ? value_name : "");
  printf("%*s%s\n", HELP_COLUMN - width, "", help);
}

void print_help() {
  puts("usage: nanopt [FLAG...] [FILE]\n"
       "       nanopt --compare [FLAG...] BEFORE AFTER\n\n"
       "Optimizes the LLVM IR in FILE or standard input, which may be text or bitcode.\n"
       "Flags take one dash or two, and @FILE stands for the arguments in FILE.\n");
  print_flag("O0, -O1, -O2, -O3, -Os, -Oz", nullptr,
             "Run a standard pipeline, as -passes='default<O2>' does");
  print_flag("PASS", nullptr, "Run one pass; several run in the order given");
  for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
    if (flag->help) print_flag(flag->name, flag->value_name, flag->help);
  puts("\nThese are also the library's options, and nanopt-cc takes them after -mllvm:\n");
  for (const OptionInfo *option = option_table; option < option_table + option_count; option++)
    print_flag(option->name, option->value_name, option->help);
}

void print_passes() {
  for (int per_function = 0; per_function < 2; per_function++) {
    puts(per_function ? "Function passes:" : "Module passes:");
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
      if ((pass->run_on_function != nullptr) == per_function)
        printf("  %-30s%s\n", pass->name, pass->summary);
  }
}
