/* The standard pipelines, `default<O0>` to `default<Oz>`. */
#pragma once

#include "support/base.h"

typedef enum Level { LEVEL_O0, LEVEL_O1, LEVEL_O2, LEVEL_O3, LEVEL_OS, LEVEL_OZ, LEVEL_COUNT } Level;

/* A level's pipeline is the parts that have its bit, in order. */
typedef struct LevelPart {
  unsigned levels;
  const char *pipeline;
} LevelPart;

extern const LevelPart level_parts[];
extern const size_t level_part_count;
