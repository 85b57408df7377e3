/* A JIT with nanopt as its optimizer: IR in memory goes through libnanopt, and then through LLVM's C
 * interface to machine code that runs in this process.
 *
 *   cc jit.c $(pkg-config --cflags --libs nanopt) $(llvm-config-22 --cflags --ldflags --libs) */
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <nanopt/nanopt.h>
#include <stdio.h>
#include <stdlib.h>

/* The largest of `count` floats, as a simple front end would write it. */
static const char ir[] = "define float @largest(ptr %x, i64 %count) {\n"
                         "entry:\n"
                         "  %best = alloca float\n"
                         "  store float 0xFFF0000000000000, ptr %best\n"
                         "  br label %test\n"
                         "test:\n"
                         "  %i = phi i64 [ 0, %entry ], [ %next, %body ]\n"
                         "  %so.far = load float, ptr %best\n"
                         "  %more = icmp slt i64 %i, %count\n"
                         "  br i1 %more, label %body, label %done\n"
                         "body:\n"
                         "  %address = getelementptr inbounds float, ptr %x, i64 %i\n"
                         "  %element = load float, ptr %address\n"
                         "  %wins = fcmp ogt float %element, %so.far\n"
                         "  %winner = select i1 %wins, float %element, float %so.far\n"
                         "  store float %winner, ptr %best\n"
                         "  %next = add nsw i64 %i, 1\n"
                         "  br label %test\n"
                         "done:\n"
                         "  ret float %so.far\n"
                         "}\n";

static void require(int condition, const char *step) {
  if (condition) return;
  fprintf(stderr, "%s failed\n", step);
  exit(EXIT_FAILURE);
}

static void print_diagnostic(void *stream, const nanopt_diagnostic *diagnostic) {
  fprintf(stream, "%s\n", diagnostic->message);
}

static void set_option(nanopt_context *context, const char *name, const char *value) {
  char option[8192];
  snprintf(option, sizeof option, "%s=%s", name, value);
  require(!nanopt_set_option(context, option), name);
}

/* The vectorizer needs to know the machine, and the IR above does not say. */
static void describe_host(nanopt_context *context, LLVMOrcLLJITRef jit) {
  char *processor = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
  set_option(context, "mtriple", LLVMOrcLLJITGetTripleString(jit));
  set_option(context, "data-layout", LLVMOrcLLJITGetDataLayoutStr(jit));
  set_option(context, "mcpu", processor);
  set_option(context, "mattr", features);
  LLVMDisposeMessage(processor);
  LLVMDisposeMessage(features);
}

static LLVMMemoryBufferRef optimize(LLVMOrcLLJITRef jit) {
  nanopt_context *context = nanopt_create();
  require(context != NULL, "nanopt_create");
  nanopt_on_diagnostic(context, print_diagnostic, stderr);
  describe_host(context, jit);
  nanopt_bytes bitcode;
  require(!nanopt_read(context, (nanopt_bytes){ir, sizeof ir - 1}, "largest"), "nanopt_read");
  require(!nanopt_run(context, "default<O2>"), "nanopt_run");
  require(!nanopt_write(context, NANOPT_BITCODE, &bitcode), "nanopt_write");
  LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data, bitcode.size, "largest");
  nanopt_destroy(context);
  return copy;
}

static void add_to_jit(LLVMOrcLLJITRef jit, LLVMMemoryBufferRef bitcode) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  require(!LLVMParseBitcodeInContext2(context, bitcode, &module), "reading bitcode");
  LLVMDisposeMemoryBuffer(bitcode);
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  LLVMOrcThreadSafeModuleRef owned = LLVMOrcCreateNewThreadSafeModule(module, owner);
  require(!LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), owned), "adding the module");
  LLVMOrcDisposeThreadSafeContext(owner);
}

int main(void) {
  LLVMOrcLLJITRef jit;
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  require(!LLVMOrcCreateLLJIT(&jit, NULL), "creating the JIT");
  add_to_jit(jit, optimize(jit));

  LLVMOrcExecutorAddress address;
  require(!LLVMOrcLLJITLookup(jit, &address, "largest"), "compiling");
  float (*largest)(const float *, int64_t) = (float (*)(const float *, int64_t))address;

  enum { COUNT = 1000 };
  float x[COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = (float)(i * 37 % COUNT);
  printf("The largest is %g\n", largest(x, COUNT));
  require(!LLVMOrcDisposeLLJIT(jit), "closing the JIT");
  return 0;
}
