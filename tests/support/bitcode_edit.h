/* Rewrites bitcode record by record, to make files that are well formed as streams and wrong as IR. */
#pragma once

#include "bitcode/stream_writer.h"
#include "support/unit.h"

/* The record's operands have been put to `out`. Emits it, changed or not, any number of times. */
typedef void RecordEditor(void *state, StreamWriter *out, uint32_t code);

/* False if the bytes are no sound stream. Records with blobs are copied as they are. */
bool edit_bitcode(Heap *heap, String bytes, RecordEditor *editor, void *state, Buffer *out);
/* Changes, drops or repeats one record. */
bool damage_bitcode(Heap *heap, String bytes, Random *random, Buffer *out);
