/* Optimization remarks: printed for the passes that the user names, and recorded in LLVM's YAML format. */
#pragma once

#include <regex.h>

#include "nanopt/nanopt.h"
#include "support/buffer.h"

#define REMARK_KIND_COUNT (NANOPT_ANALYSIS + 1)

/* A regular expression on pass names. */
typedef struct PassFilter {
  bool given;
  regex_t pattern;
} PassFilter;

/* Start one as `(Remarks){.records.heap = heap}`. */
typedef struct Remarks {
  PassFilter printed[REMARK_KIND_COUNT];
  bool names_flag; /* Ends each printed remark with the clang flag that selects it. */
  bool recording;
  PassFilter recorded; /* Every pass, if not given. */
  Buffer records;
} Remarks;

/* The flag that selects a kind of remark is "-Rpass" or "-pass-remarks", followed by this. */
const char *remark_flag_suffix(nanopt_remark_kind kind);

/* A null pattern takes the filter away. */
void set_pass_filter(PassFilter *filter, const char *pattern);
/* Subscribes to the context's remarks if any are wanted. */
void watch_remarks(Remarks *remarks, nanopt_context *context);
void free_remarks(Remarks *remarks);
