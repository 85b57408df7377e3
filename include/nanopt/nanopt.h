/* libnanopt: reads LLVM IR from memory, optimizes it, and writes it back.
 *
 *   nanopt_context *context = nanopt_create();
 *   nanopt_bytes output;
 *   if (context && !nanopt_read(context, input, "input.ll") && !nanopt_run(context, "default<O2>") &&
 *       !nanopt_write(context, NANOPT_BITCODE, &output))
 *     use(output.data, output.size);
 *   nanopt_destroy(context);
 *
 * The library never prints or exits, and has no global state. A context belongs to one thread at a time, and
 * separate contexts run side by side. Strings passed in are copied. Strings passed to a callback are never
 * null, and last until it returns; a callback must not call the library on the same context. */
#ifndef NANOPT_NANOPT_H
#define NANOPT_NANOPT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Options, callbacks and at most one module. */
typedef struct nanopt_context nanopt_context;

/* Every failure comes with an error diagnostic that explains it. */
typedef enum nanopt_status {
  NANOPT_OK,
  NANOPT_BAD_ARGUMENT,   /* An option or pipeline is wrong, or there is no module. Nothing has changed. */
  NANOPT_BAD_INPUT,      /* The bytes are not valid IR. The context now has no module. */
  NANOPT_OUT_OF_MEMORY,  /* The context now has no module. */
  NANOPT_INTERNAL_ERROR, /* nanopt caught a fault of its own. The context now has no module. */
} nanopt_status;

typedef struct nanopt_bytes {
  const char *data;
  size_t size;
} nanopt_bytes;

/* Such as "1.2.3". */
const char *nanopt_version(void);

/* Null if memory runs out. */
nanopt_context *nanopt_create(void);
/* Frees all that the context holds. Accepts null. */
void nanopt_destroy(nanopt_context *context);

/* Sets an option, spelled as on nanopt's command line without the dash: "mcpu=znver4", "verify-each". */
nanopt_status nanopt_set_option(nanopt_context *context, const char *option);

/* Reads and verifies a module, as text or bitcode, in place of the previous one. Messages call it `name`. */
nanopt_status nanopt_read(nanopt_context *context, nanopt_bytes input, const char *name);

/* Says now and then how many bytes of a long input `nanopt_read` has finished with. They must stay readable,
 * but the pages of a mapped file can be given back. */
typedef void nanopt_progress_callback(void *state, size_t finished);
void nanopt_on_progress(nanopt_context *context, nanopt_progress_callback *callback, void *state);

/* Runs a pipeline in the syntax of `opt -passes`, such as "default<O2>" or "sroa,instcombine". */
nanopt_status nanopt_run(nanopt_context *context, const char *pipeline);

typedef struct nanopt_activity {
  const char *pass;      /* Null if none is running. */
  nanopt_bytes function; /* Empty for a pass on the whole module. */
} nanopt_activity;

/* What `nanopt_run` is doing right now. For crash reports: a signal handler on the same thread may call it.
 */
nanopt_activity nanopt_current_activity(const nanopt_context *context);

typedef struct nanopt_comparison {
  size_t checked, differing, unchecked; /* Functions. Those that differ are among the checked. */
  unsigned long long inputs;            /* On which both versions ran. */
} nanopt_comparison;

/* Tests whether the context's module does only what the `original` one may, by running both on generated
 * inputs. The counterexamples come as a NANOPT_REPORT. Finding none is no proof. */
nanopt_status nanopt_compare(nanopt_context *context, nanopt_bytes original, const char *name,
                             nanopt_comparison *result);

/* Null, or what the module uses that only LLVM's own optimizer can prepare for its back end ("coroutines").
 */
const char *nanopt_needs_llvm(const nanopt_context *context);

typedef enum nanopt_format { NANOPT_TEXT, NANOPT_BITCODE } nanopt_format;

/* The output is followed by a NUL, and lasts until the context next reads, writes or is destroyed. */
nanopt_status nanopt_write(nanopt_context *context, nanopt_format format, nanopt_bytes *output);

/* Hands the output over piece by piece, which takes less memory. */
typedef void nanopt_output_callback(void *state, nanopt_bytes piece);
nanopt_status nanopt_write_to(nanopt_context *context, nanopt_format format, nanopt_output_callback *callback,
                              void *state);

typedef struct nanopt_location {
  const char *file;      /* Empty if unknown. */
  unsigned line, column; /* From 1; 0 if unknown. The column counts bytes. */
} nanopt_location;

typedef enum nanopt_severity {
  NANOPT_ERROR,
  NANOPT_WARNING,
  /* Whole lines that were asked for: for a log ("time-passes"), or for the location's file ("dot-cfg"). */
  NANOPT_REPORT,
} nanopt_severity;

typedef struct nanopt_diagnostic {
  nanopt_severity severity;
  nanopt_location location;
  const char *source_line; /* The text of that line, or empty. */
  const char *message;
} nanopt_diagnostic;

typedef void nanopt_diagnostic_callback(void *state, const nanopt_diagnostic *diagnostic);
void nanopt_on_diagnostic(nanopt_context *context, nanopt_diagnostic_callback *callback, void *state);

typedef enum nanopt_remark_kind { NANOPT_PASSED, NANOPT_MISSED, NANOPT_ANALYSIS } nanopt_remark_kind;

/* What a pass did, or why it did not. The location comes from the module's debug information. */
typedef struct nanopt_remark {
  nanopt_remark_kind kind;
  nanopt_location location;
  const char *pass, *name; /* Such as "loop-vectorize" and "Vectorized". */
  const char *function;
  const char *message;
} nanopt_remark;

typedef void nanopt_remark_callback(void *state, const nanopt_remark *remark);
void nanopt_on_remark(nanopt_context *context, nanopt_remark_callback *callback, void *state);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
