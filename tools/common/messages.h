/* What the programs print on standard error, in the form that editors know from compilers. */
#pragma once

#include "nanopt/nanopt.h"
#include "support/base.h"

/* Prints "FILE:LINE:COLUMN: LABEL: ", with as much of the location as is known, or else the program's name.
 */
void begin_message(nanopt_location location, const char *label);

[[gnu::format(printf, 2, 3)]] void print_message(const char *label, const char *format, ...);
/* Their status is 1 unless another was set. The first prints an error. */
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *format, ...);
[[noreturn]] void exit_with_failure();
void set_failure_status(int status);

/* A `nanopt_diagnostic_callback`. */
void print_diagnostic(void *unused, const nanopt_diagnostic *diagnostic);

/* A context that prints its diagnostics. */
nanopt_context *create_context();
