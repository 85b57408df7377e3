/* One of clang's compile jobs, with nanopt in place of LLVM's optimizer.
 *
 *   clang -cc1 FLAGS -emit-obj -o a.o -x c a.c
 * becomes
 *   clang -cc1 FLAGS -disable-llvm-passes -emit-llvm-bc -o PIPE -x c a.c     the front end
 *   libnanopt, in this process
 *   clang -cc1 FLAGS -disable-llvm-passes -emit-obj -o a.o -x ir PIPE        the back end
 *
 * Both start at once, so that the back end loads its libraries while the front end works. */
#pragma once

#include "nanopt-cc/process.h"

/* Whether the job would run LLVM's optimizer. */
bool job_optimizes(Command job);
/* The input of a job that optimizes. */
const char *job_input(Command job);

/* Null, or the flag of the job that asks for something which only LLVM's own passes do. */
const char *flag_that_needs_llvm(Command job);
void announce_hand_over(Command job, const char *reason);

/* Prints the steps, as for -### or -v. */
void print_compile_steps(Arena *arena, Command job, bool quote_all);
/* Returns the exit status. */
int compile(Arena *arena, Command job);
