/* Command lines as text: the quoting of response files, which also reads what `clang -###` prints. */
#pragma once

#include "support/array.h"

typedef Array(const char *)Words;

/* Takes the first word off `*text`, which must not start with a space. A backslash escapes the character
 * after it, and single or double quotes protect spaces and line ends. */
const char *take_word(Arena *arena, String *text);

/* The arguments, with each `@FILE` replaced by the words in that file. */
Words expand_response_files(Arena *arena, int count, char **arguments);

/* What follows the prefix, or null if the word does not start with it. */
const char *after_prefix(const char *word, const char *prefix);

bool is_listed(const char *word, const char *const *list, size_t count);
#define IS_LISTED(word, list) is_listed(word, list, COUNT_OF(list))
