/* The data layout of a module that names only its target. */
#include "upgrade/upgrade.h"

#include <fnmatch.h>

#define ANY "*"
#define APPLE "darwin* macos* ios* tvos* watchos* xros* driverkit* *macho"
#define WINDOWS "windows* win32* uefi*"

static const struct {
  const char *architectures, *systems, *layout;
} layouts[] = {
#define LAYOUT(architectures, systems, layout) {architectures, systems, layout},
#include "upgrade/layouts.def"
};

static const char *terminated(Arena *arena, String text) {
  return arena_format(arena, "%.*s", STRING_ARGUMENTS(text)).bytes;
}

static bool matches_any(Arena *arena, const char *globs, const char *name) {
  for (String rest = string_from(globs); rest.length;)
    if (!fnmatch(terminated(arena, string_split(&rest, ' ')), name, 0)) return true;
  return false;
}

String layout_for_triple(Arena *arena, String triple) {
  if (!triple.length) return STRING("");
  const char *architecture = terminated(arena, string_split(&triple, '-'));
  string_split(&triple, '-');
  const char *system = terminated(arena, triple);
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (matches_any(arena, layouts[i].architectures, architecture) &&
        matches_any(arena, layouts[i].systems, system))
      return string_from(layouts[i].layout);
  return STRING("");
}
