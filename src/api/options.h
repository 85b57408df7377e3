/* The options of a context. One table gives their names, their parsing and their lines in `nanopt --help`. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct Options {
  PipelineOptions pipeline;
  String triple, layout, processor, features; /* Override or complete what the input says. */
  bool disable_verify, validate;
} Options;

#define DEFAULT_OPTIONS                                                                                      \
  ((Options){.pipeline.bisect_limit.runs = -1, .pipeline.compare.input_count = DEFAULT_INPUT_COUNT})

typedef enum OptionKind {
  OPTION_SWITCH,    /* bool */
  OPTION_COUNT,     /* unsigned */
  OPTION_NUMBER,    /* The same, with a higher limit */
  OPTION_LIMIT,     /* int64_t */
  OPTION_TEXT,      /* String */
  OPTION_LIST,      /* String: names between commas, to which each use adds */
  OPTION_PASS_LIST, /* The same, of passes */
} OptionKind;

typedef struct OptionInfo {
  const char *name;
  const char *value_name; /* For help; null for a switch. */
  OptionKind kind;
  size_t offset; /* In Options. */
  const char *help;
} OptionInfo;

extern const OptionInfo option_table[];
extern const size_t option_count;

/* Null if there is none. */
const OptionInfo *find_option(String name);
void consider_options(Nearest *nearest);

/* Applies "NAME" or "NAME=VALUE", and returns null or what is wrong with it. Both are kept in the arena. */
const char *set_option(Arena *arena, Options *options, String setting);
