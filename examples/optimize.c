/* The smallest use of libnanopt: optimizes a function and prints it.
 *
 *   cc optimize.c $(pkg-config --cflags --libs nanopt) */
#include <nanopt/nanopt.h>
#include <stdio.h>

static const char ir[] = "define i32 @twice(i32 %x) {\n"
                         "  %slot = alloca i32\n"
                         "  store i32 %x, ptr %slot\n"
                         "  %loaded = load i32, ptr %slot\n"
                         "  %result = mul i32 %loaded, 2\n"
                         "  ret i32 %result\n"
                         "}\n";

static void print_diagnostic(void *stream, const nanopt_diagnostic *diagnostic) {
  fprintf(stream, "%s:%u: %s\n", diagnostic->location.file, diagnostic->location.line, diagnostic->message);
}

int main(void) {
  nanopt_context *context = nanopt_create();
  if (!context) return 1;
  nanopt_on_diagnostic(context, print_diagnostic, stderr);

  nanopt_bytes output;
  nanopt_status status = nanopt_read(context, (nanopt_bytes){ir, sizeof ir - 1}, "twice.ll");
  if (!status) status = nanopt_run(context, "default<O2>");
  if (!status) status = nanopt_write(context, NANOPT_TEXT, &output);
  if (!status) fputs(output.data, stdout);
  nanopt_destroy(context);
  return status != NANOPT_OK;
}
