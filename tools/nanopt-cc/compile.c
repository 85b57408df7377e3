#include "nanopt-cc/compile.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/options.h"
#include "common/crash.h"
#include "common/files.h"
#include "common/messages.h"
#include "common/remarks.h"
#include "nanopt-cc/plan.h"

/* The front end's standard output stays the user's, who may have sent dependencies there. */
#define BITCODE_PATH "/dev/fd/9"
enum { BITCODE_DESCRIPTOR = 9 };

static const char *const code_actions[] = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};

/* Starts of words that ask for instrumentation, link-time optimization, plugins or required lowering. */
static const char *const llvm_flags[] = {
    "-fsanitize=",
    "-fsanitize-coverage",
    "-fexperimental-sanitize-metadata",
    "-fmemory-profile",
    "-fprofile-",
    "-fcoverage-mapping",
    "-coverage-notes-file",
    "-coverage-data-file",
    "-fpseudo-probe-for-profiling",
    "-fdebug-info-for-profiling",
    "-finstrument-function",
    "-flto",
    "-ffat-lto-objects",
    "-fthinlto-index",
    "-fembed-bitcode",
    "-fpass-plugin",
    "-load",
    "-fenable-matrix",
    "--hipstdpar",
};

/* Starts of triples whose back ends rely on passes that they add to LLVM's optimizer. */
static const char *const llvm_targets[] = {"bpf", "spir", "dxil"};

/* Flags, each with one word after it, whose work is done once the front end has run. */
static const char *const front_end_flags[] = {
    "-dependency-file", "-MT", "-serialize-diagnostic-file", "-mlink-builtin-bitcode", "-mlink-bitcode-file",
};

/* Starts of single words of the same kind. */
static const char *const front_end_prefixes[] = {"-ftime-trace", "-fembed-offload-object"};

/* A pass is turned off by the absence of one flag, or by the presence of another. */
static const struct {
  const char *flag;
  bool is_present;
  const char *option;
} pass_switches[] = {
    {"-vectorize-loops", false, "disable-loop-vectorization"},
    {"-vectorize-slp", false, "disable-slp-vectorization"},
    {"-fno-unroll-loops", true, "disable-loop-unrolling"},
};

static bool starts_with_listed(const char *word, const char *const *list, size_t count) {
  while (count && !after_prefix(word, list[count - 1])) count--;
  return count;
}

/* As in "default<O2>". */
static const char *job_level(Command job) {
  static const struct {
    const char *flag, *level;
  } levels[] = {{"-O0", "O0"}, {"-O", "O1"},  {"-O1", "O1"}, {"-Og", "O1"},
                {"-O2", "O2"}, {"-Os", "Os"}, {"-Oz", "Oz"}};
  const char *suffix = value_joined_to(job, "-O");
  if (!suffix) return "O0";
  for (size_t i = 0; i < COUNT_OF(levels); i++)
    if (!strcmp(after_prefix(levels[i].flag, "-O"), suffix)) return levels[i].level;
  return "O3";
}

bool job_optimizes(Command job) {
  if (find_word(job, "-cc1") != 1 || !strcmp(job_level(job), "O0")) return false;
  if (find_word(job, "-disable-llvm-passes") || find_word(job, "-disable-llvm-optzns")) return false;
  for (size_t i = 0; i < COUNT_OF(code_actions); i++)
    if (find_word(job, code_actions[i])) return true;
  return false;
}

/* The driver writes the input as `-x LANGUAGE PATH`. */
static uint32_t input_position(Command job) { return find_word(job, "-x") + 2; }
const char *job_input(Command job) { return job.items[input_position(job)]; }

const char *flag_that_needs_llvm(Command job) {
  for (uint32_t i = 1; i < job.count; i++)
    if (starts_with_listed(job.items[i], llvm_flags, COUNT_OF(llvm_flags))) return job.items[i];
  const char *triple = value_after(job, "-triple"), *records = value_after(job, "-opt-record-format");
  if (triple && starts_with_listed(triple, llvm_targets, COUNT_OF(llvm_targets))) return triple;
  return records && strcmp(records, "yaml") ? records : nullptr;
}

void announce_hand_over(Command job, const char *reason) {
  print_message("note", "clang optimizes '%s' in place of nanopt, because of %s", job_input(job), reason);
}

/* The option of ours that the job passes at this position as `-mllvm -OPTION`, or null. */
static const char *nanopt_option_at(Command job, uint32_t position) {
  if (strcmp(job.items[position], "-mllvm") || position + 1 == job.count) return nullptr;
  const char *option = job.items[position + 1] + strspn(job.items[position + 1], "-");
  return find_option((String){option, strcspn(option, "=")}) ? option : nullptr;
}

static void set_value_after(Command command, const char *flag, const char *value) {
  if (value_after(command, flag)) command.items[find_word(command, flag) + 1] = value;
}

static Command front_end_of(Arena *arena, Command job) {
  Command front = {};
  for (uint32_t i = 0; i < job.count; i++) {
    if (nanopt_option_at(job, i)) i++;
    else if (IS_LISTED(job.items[i], code_actions)) array_push(arena, &front, "-emit-llvm-bc");
    else array_push(arena, &front, job.items[i]);
  }
  set_value_after(front, "-o", BITCODE_PATH);
  set_value_after(front, "-opt-record-file", "/dev/null"); /* The flag also makes it track source lines. */
  array_push(arena, &front, "-disable-llvm-passes");
  return front;
}

static Command back_end_of(Arena *arena, Command job, bool optimizing) {
  Command back = {};
  for (uint32_t i = 0; i < job.count; i++) {
    if (nanopt_option_at(job, i) || IS_LISTED(job.items[i], front_end_flags)) i++;
    else if (!starts_with_listed(job.items[i], front_end_prefixes, COUNT_OF(front_end_prefixes)))
      array_push(arena, &back, job.items[i]);
  }
  set_value_after(back, "-x", "ir");
  back.items[input_position(back)] = "-";
  array_push(arena, &back, "-Wno-unknown-warning-option"); /* The front end has said so. */
  if (!optimizing) array_push(arena, &back, "-disable-llvm-passes");
  return back;
}

static const char *pipeline_of(Arena *arena, Command job) {
  return arena_format(arena, "default<%s>", job_level(job)).bytes;
}

static Words options_of(Arena *arena, Command job) {
  Words options = {};
  for (size_t i = 0; i < COUNT_OF(pass_switches); i++)
    if ((find_word(job, pass_switches[i].flag) != 0) == pass_switches[i].is_present)
      array_push(arena, &options, pass_switches[i].option);
  for (uint32_t i = 0; i < job.count; i++)
    if (nanopt_option_at(job, i)) array_push(arena, &options, nanopt_option_at(job, i));
  return options;
}

void print_compile_steps(Arena *arena, Command job, bool quote_all) {
  Command middle = {};
  Words options = options_of(arena, job);
  array_push(arena, &middle, "nanopt");
  array_push(arena, &middle, arena_format(arena, "-passes=%s", pipeline_of(arena, job)).bytes);
  for (uint32_t i = 0; i < options.count; i++)
    array_push(arena, &middle, arena_format(arena, "-%s", options.items[i]).bytes);
  print_job(front_end_of(arena, job), quote_all);
  fputs(" (in-process)\n", stderr);
  print_job(middle, quote_all);
  print_job(back_end_of(arena, job, false), quote_all);
}

/* Later flags override earlier ones: -Rpass=NAME, -Rno-pass, and the same for the other kinds. */
static void select_remarks(Arena *arena, Command job, Remarks *remarks) {
  for (nanopt_remark_kind kind = 0; kind < REMARK_KIND_COUNT; kind++) {
    const char *on = arena_format(arena, "-Rpass%s", remark_flag_suffix(kind)).bytes;
    const char *off = arena_format(arena, "-Rno-pass%s", remark_flag_suffix(kind)).bytes;
    for (uint32_t i = 0; i < job.count; i++) {
      const char *word = job.items[i], *rest = after_prefix(word, on);
      if (rest && *rest == '=') set_pass_filter(&remarks->printed[kind], rest + 1);
      else if (!strcmp(word, on) || !strcmp(word, "-Reverything"))
        set_pass_filter(&remarks->printed[kind], ".");
      else if (!strcmp(word, off)) set_pass_filter(&remarks->printed[kind], nullptr);
    }
  }
  remarks->names_flag = true;
  remarks->recording = find_word(job, "-opt-record-file");
  set_pass_filter(&remarks->recorded, value_after(job, "-opt-record-passes"));
}

/* Our records go ahead of those that the back end has written. */
static void save_records(Buffer *records, const char *path) {
  Input theirs = open_input(records->heap, path);
  buffer_add(records, theirs.bytes);
  close_input(&theirs);
  write_file(path, buffer_contents(records));
}

static void print_unless_warning(void *unused, const nanopt_diagnostic *diagnostic) {
  if (diagnostic->severity != NANOPT_WARNING) print_diagnostic(unused, diagnostic);
}

/* A running clang, and our end of the pipe that carries its bitcode. */
typedef struct Stage {
  pid_t process;
  int bitcode;
  int messages; /* The back end's wait in this file, or both clangs would complain of one bad flag. */
} Stage;

static Stage start_front_end(Arena *arena, Command job) {
  Pipe pipe = open_pipe();
  Redirection output = {pipe.writer, BITCODE_DESCRIPTOR};
  pid_t process = start_process(arena, front_end_of(arena, job), &output, 1);
  close(pipe.writer);
  return (Stage){.process = process, .bitcode = pipe.reader};
}

static Stage start_back_end(Arena *arena, Command job, bool optimizing) {
  Pipe pipe = open_pipe();
  int messages = memfd_create("messages", MFD_CLOEXEC);
  Redirection redirections[] = {{pipe.reader, STDIN_FILENO}, {messages, STDERR_FILENO}};
  pid_t process =
      start_process(arena, back_end_of(arena, job, optimizing), redirections, COUNT_OF(redirections));
  close(pipe.reader);
  return (Stage){process, pipe.writer, messages};
}

static int finish(Stage stage) {
  close(stage.bitcode);
  return wait_for_process(stage.process);
}

/* Closing its input would not do: it would compile an empty module. */
static int cancel(Stage back_end, int status) {
  kill(back_end.process, SIGKILL);
  finish(back_end);
  close(back_end.messages);
  return status;
}

/* If the write fails, the back end has ended early, and its exit status tells why. */
static int generate_code(Arena *arena, Stage back_end, String bitcode) {
  write_descriptor(back_end.bitcode, bitcode);
  int status = finish(back_end);
  Buffer messages = {.heap = arena->heap};
  lseek(back_end.messages, 0, SEEK_SET);
  read_descriptor(back_end.messages, "the back end's messages", &messages);
  write_descriptor(STDERR_FILENO, buffer_contents(&messages));
  buffer_free(&messages);
  close(back_end.messages);
  return status;
}

static void print_unless_lineless_warning(void *is_held_back, const nanopt_diagnostic *diagnostic) {
  if (diagnostic->severity == NANOPT_WARNING && !diagnostic->location.line) *(bool *)is_held_back = true;
  else print_diagnostic(nullptr, diagnostic);
}

/* Tracking source lines slows every stage down, so it is done only once there is a warning that needs them.
 */
static void warn_again_with_lines(Arena *arena, Command job) {
  Command tracking = {};
  for (uint32_t i = 0; i < job.count; i++) array_push(arena, &tracking, job.items[i]);
  array_push(arena, &tracking, "-Rpass=^$");
  array_push(arena, &tracking, "-w");
  Stage front_end = start_front_end(arena, tracking);
  Buffer bitcode = {.heap = arena->heap};
  read_descriptor(front_end.bitcode, job_input(job), &bitcode);
  nanopt_context *context = create_context();
  if (!finish(front_end) &&
      !nanopt_read(context, (nanopt_bytes){bitcode.bytes, bitcode.length}, job_input(job)))
    nanopt_run(context, pipeline_of(arena, job));
  nanopt_destroy(context);
  buffer_free(&bitcode);
}

static bool can_read_again(const char *path) {
  struct stat status;
  return strcmp(path, "-") && !stat(path, &status) && S_ISREG(status.st_mode);
}

typedef struct Reproducer {
  String bitcode;
  const char *pipeline;
  Words options;
} Reproducer;

/* In the current folder, since the temporary one is about to go. */
static void save_reproducer(void *state) {
  const Reproducer *reproducer = state;
  char path[] = "nanopt-failure-XXXXXX.bc";
  int descriptor = mkstemps(path, (int)strlen(".bc"));
  if (descriptor < 0 || !write_descriptor(descriptor, reproducer->bitcode) || close(descriptor)) {
    print_message("note", "cannot save the optimizer's input: %s", strerror(errno));
    return;
  }
  begin_message((nanopt_location){}, "note");
  fprintf(stderr, "to repeat this, run: nanopt -passes='%s'", reproducer->pipeline);
  for (uint32_t i = 0; i < reproducer->options.count; i++)
    fprintf(stderr, " -%s", reproducer->options.items[i]);
  fprintf(stderr, " -disable-output %s\n", path);
}

static bool optimize(Arena *arena, Command job, nanopt_context *context, String *bitcode) {
  nanopt_bytes output;
  bool is_held_back = false;
  if (!find_word(job, "-w") && can_read_again(job_input(job)))
    nanopt_on_diagnostic(context, print_unless_lineless_warning, &is_held_back);
  Reproducer reproducer = {*bitcode, pipeline_of(arena, job), options_of(arena, job)};
  if (run_watched(context, reproducer.pipeline, save_reproducer, &reproducer) ||
      nanopt_write(context, NANOPT_BITCODE, &output))
    return false;
  if (is_held_back) warn_again_with_lines(arena, job);
  *bitcode = (String){output.data, output.size};
  if (value_joined_to(job, "-save-temps="))
    write_file(arena_format(arena, "%s.nanopt.bc", value_after(job, "-o")).bytes, *bitcode);
  return true;
}

static int run_stages(Arena *arena, Command job, nanopt_context *context, Buffer *unoptimized) {
  Stage front_end = start_front_end(arena, job), back_end = start_back_end(arena, job, false);
  read_descriptor(front_end.bitcode, job_input(job), unoptimized);
  int status = finish(front_end);
  String bitcode = buffer_contents(unoptimized);
  if (status || !bitcode.length) return cancel(back_end, status); /* As after -Xclang -ast-dump. */
  if (nanopt_read(context, (nanopt_bytes){bitcode.bytes, bitcode.length}, job_input(job)))
    return cancel(back_end, EXIT_FAILURE);
  if (nanopt_needs_llvm(context)) {
    announce_hand_over(job, nanopt_needs_llvm(context));
    cancel(back_end, EXIT_SUCCESS);
    return generate_code(arena, start_back_end(arena, job, true), bitcode);
  }
  if (!optimize(arena, job, context, &bitcode)) return cancel(back_end, EXIT_FAILURE);
  return generate_code(arena, back_end, bitcode);
}

int compile(Arena *arena, Command job) {
  nanopt_context *context = create_context();
  if (find_word(job, "-w")) nanopt_on_diagnostic(context, print_unless_warning, nullptr);
  Words options = options_of(arena, job);
  for (uint32_t i = 0; i < options.count; i++)
    if (nanopt_set_option(context, options.items[i])) fail("cannot compile '%s'", job_input(job));
  Remarks remarks = {.records.heap = arena->heap};
  select_remarks(arena, job, &remarks);
  watch_remarks(&remarks, context);

  Buffer unoptimized = {.heap = arena->heap};
  int status = run_stages(arena, job, context, &unoptimized);
  if (!status && remarks.recording) save_records(&remarks.records, value_after(job, "-opt-record-file"));
  buffer_free(&unoptimized);
  free_remarks(&remarks);
  nanopt_destroy(context);
  return status;
}
