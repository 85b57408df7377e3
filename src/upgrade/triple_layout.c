/* The data layout of a module that names only its target, or that has an outdated layout. */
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

static bool triple_matches(Arena *arena, String triple, const char *architectures, const char *systems) {
  const char *architecture = terminated(arena, string_split(&triple, '-'));
  string_split(&triple, '-');
  return matches_any(arena, architectures, architecture) &&
         matches_any(arena, systems, terminated(arena, triple));
}

String layout_for_triple(Arena *arena, String triple) {
  for (size_t i = 0; triple.length && i < COUNT_OF(layouts); i++)
    if (triple_matches(arena, triple, layouts[i].architectures, layouts[i].systems))
      return string_from(layouts[i].layout);
  return STRING("");
}

/* Outdated layouts. They end in a dash here, so that each part does. */

static const char *splice(Arena *arena, const char *layout, const char *at, size_t removed,
                          const char *added) {
  return arena_format(arena, "%.*s%s%s", (int)(at - layout), layout, added, at + removed).bytes;
}

/* If the layout has that part, and not as its first. */
static const char *replace_part(Arena *arena, const char *layout, const char *part, const char *replacement) {
  const char *at = strstr(layout, part);
  return at ? splice(arena, layout, at, strlen(part), replacement) : layout;
}

/* The rule goes after those for mangling, pointers and integers. LLVM gives up if they do not come first. */
static const char *align_x86_i128(Arena *arena, const char *layout) {
  if (strncmp(layout, "e-", 2) != 0) return layout;
  const char *at = layout + 2;
  while (*at && strchr("mpi", *at)) at = strchr(at, '-') + 1;
  return fnmatch("*-[mpi]*", at, 0) ? splice(arena, layout, at, 0, "i128:128-") : layout;
}

String upgrade_layout(Arena *arena, String triple, String text) {
  const char *layout = arena_format(arena, "%.*s-", STRING_ARGUMENTS(text)).bytes;
  if (strlen(layout) <= text.length) return text;
  bool aligns_i128 = strstr(layout, "-i128:128");
  if (!aligns_i128 && triple_matches(arena, triple, "x86_64* amd64 i[3-9]86", ANY) &&
      !triple_matches(arena, triple, ANY, "elfiamcu*"))
    layout = align_x86_i128(arena, layout);
  if (!aligns_i128 && triple_matches(arena, triple, "powerpc64* ppc64* sparc* mips64* wasm*", ANY) &&
      !strstr(layout, "m:m"))
    layout = replace_part(arena, layout, "-i64:64-", "-i64:64-i128:128-");
  if (triple_matches(arena, triple, "i[3-9]86", "windows win32 windows*-msvc*"))
    layout = replace_part(arena, layout, "-f80:32-", "-f80:128-");
  if (text.length && triple_matches(arena, triple, "powerpc* ppc*", "aix*") && !strstr(layout, "f64:32:64")) {
    const char *stack = strstr(layout, "-S128-");
    layout = splice(arena, layout, stack ? stack + 1 : layout + strlen(layout), 0, "f64:32:64-");
  }
  return (String){layout, strlen(layout) - 1};
}
