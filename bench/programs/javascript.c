/* The Duktape engine (duktape-dev) running a mixed script. */
#include <duktape.c> /* NOLINT(bugprone-suspicious-include): the whole engine is one module. */
#include <stdio.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "var words = [], counts = {}, seed = 1;"
    "for (var i = 0; i < 40000; i++) {"
    "  seed = seed * 48271 % 2147483647; var w = (seed % 5000).toString(36);"
    "  words.push(w); counts[w] = (counts[w] || 0) + 1;"
    "}"
    "var text = words.join(' ').replace(/([a-f])(\\d)/g, '$2$1');"
    "[fib(27), text.length, JSON.stringify(JSON.parse(JSON.stringify(counts))).length,"
    " words.slice(0, 8000).sort()[4000]].join()";

int main(void) {
  duk_context *engine = duk_create_heap_default();
  duk_eval_string(engine, script);
  puts(duk_get_string(engine, -1));
  duk_destroy_heap(engine);
}
