/* Runs a pipeline and then tests its result against its input. */
#pragma once

#include "pipeline/pipeline.h"

/* Like `pipeline_run`. On a difference, reports it with the pass at fault, and returns PIPELINE_MISCOMPILED.
 * Copies of the module live in the two spare heaps, which are left empty unless memory runs out. */
PipelineResult pipeline_run_validated(Module *module, Pipeline pipeline, const PipelineOptions *options,
                                      const PipelineListener *listener, Heap spare_heaps[2]);
