/* Visits the metadata that some roots reach, each node once, in the depth-first preorder by which LLVM's text
 * numbers them. The stack is explicit, since chains of nodes may be of any length.
 *
 *   metadata_walk_add(&walk, root);
 *   for (Metadata node; (node = metadata_walk_next(&walk));) ...
 */
#pragma once

#include "ir/debug_info.h"

typedef struct MetadataWalk {
  const Module *module;
  Arena *arena;
  bool *is_seen; /* By Metadata. */
  MetadataArray stack;
} MetadataWalk;

/* The walk covers the nodes that exist now. */
static inline MetadataWalk metadata_walk_start(const Module *module, Arena *arena) {
  MetadataWalk walk = {
      .module = module, .arena = arena, .is_seen = arena_new(arena, bool, module->metadata.rows.count)};
  walk.is_seen[NO_METADATA] = true;
  return walk;
}

static inline void metadata_walk_add(MetadataWalk *walk, Metadata root) {
  if (walk->is_seen[root] || metadata_kind(walk->module, root) == METADATA_STRING) return;
  prefetch(metadata_row(walk->module, root));
  array_push(walk->arena, &walk->stack, root);
}

/* Constants are visited too, but strings are not. None once all that was added has been seen. */
static inline Metadata metadata_walk_next(MetadataWalk *walk) {
  while (walk->stack.count) {
    Metadata node = array_pop(&walk->stack);
    if (walk->is_seen[node]) continue;
    walk->is_seen[node] = true;
    const MetadataRow *row = metadata_row(walk->module, node);
    for (uint32_t position = row->count, first = metadata_first_reference(row); position > first;)
      metadata_walk_add(walk, (Metadata)row->fields[--position]);
    return node;
  }
  return NO_METADATA;
}
