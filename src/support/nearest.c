#include "support/nearest.h"

enum { MAX_NAME_LENGTH = 63 };

/* Insertions, deletions and substitutions, with one row of the table kept at a time. */
static size_t edit_distance(String a, String b) {
  size_t row[MAX_NAME_LENGTH + 1];
  for (size_t j = 0; j <= b.length; j++) row[j] = j;
  for (size_t i = 0; i < a.length; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.length; j++) {
      size_t substituted = diagonal + (a.bytes[i] != b.bytes[j]);
      diagonal = row[j + 1];
      row[j + 1] = MIN(substituted, MIN(row[j], diagonal) + 1);
    }
  }
  return row[b.length];
}

void nearest_consider(Nearest *nearest, const char *candidate) {
  String known = string_from(candidate);
  size_t longer = MAX(known.length, nearest->wanted.length);
  if (longer > MAX_NAME_LENGTH) return;
  size_t distance = edit_distance(nearest->wanted, known);
  if (2 * distance > longer || (nearest->best && distance >= nearest->distance)) return;
  nearest->best = candidate;
  nearest->distance = distance;
}

const char *nearest_suggestion(Arena *arena, const Nearest *nearest, const char *prefix) {
  return nearest->best ? arena_format(arena, "; did you mean '%s%s'?", prefix, nearest->best).bytes : "";
}
