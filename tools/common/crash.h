/* What the programs say when the optimizer itself fails. */
#pragma once

#include "nanopt/nanopt.h"

/* Runs a pipeline. If that crashes, names the pass and the function before the signal takes its course. After
 * a crash or any other internal error, calls `on_failure` if it is not null. */
nanopt_status run_watched(nanopt_context *context, const char *pipeline, void (*on_failure)(void *state),
                          void *state);
