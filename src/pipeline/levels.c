/* What each optimization level runs.
 *
 * A part is written as for `-passes`. Three guards keep function passes away from where they have no work:
 * `if-loops(...)` and `if-branches(...)` test the function, and `if-changed(...)` tests whether the step
 * before it changed the function. A pass that only differs in degree between levels reads `PassOptions`
 * instead. */
#include "pipeline/levels.h"

enum {
  FROM_O3 = 1 << LEVEL_O3,
  FOR_SPEED = FROM_O3 | 1 << LEVEL_O2,
  FROM_O2 = FOR_SPEED | 1 << LEVEL_OS | 1 << LEVEL_OZ,
  FROM_O1 = FROM_O2 | 1 << LEVEL_O1,
  ALWAYS = FROM_O1 | 1 << LEVEL_O0,
};

const LevelPart level_parts[] = {
    /* Callees first, clean up each function as the front end left it, and inline into it. */
    {FROM_O1, "inferattrs,globalopt"},
    {FROM_O1, "lower-expect,sroa,warn-pointer-tests,simplify,simplifycfg,tailcallelim<if-recursive>"},
    {FROM_O1, "inline,if-changed(sroa,simplify<changes>,jump-threading),function-attrs"},
    {ALWAYS, "always-inline"},

    /* Across functions. */
    {FROM_O1, "elim-avail-extern,globaldce,globalopt,ipsccp,deadargelim"},

    /* Scalars and memory. */
    {FOR_SPEED, "partially-inline-libcalls"},
    {FROM_O1, "lower-constant-intrinsics,memcpyopt,dse,sroa,if-loops(sccp),reassociate,simplify<pre>"},

    /* Loops. The group spans several rows, so that a function whose loops all vanish is still tidied. */
    {FROM_O1, "if-loops(jump-threading,loop-rotate,licm,simple-loop-unswitch"},
    {FROM_O3, "loop-interchange,loop-unit-stride"},
    {FROM_O1, "loop-peel,indvars,loop-idiom,loop-deletion,loop-unroll-full,if-changed(sroa),simplify<changes>"
              ",simplifycfg"},
    {FROM_O2, "loop-vectorize,if-changed(simplify<changes>,jump-threading,licm)"},
    {FROM_O1, "loop-unroll,if-changed(sroa),simplify<pre>"},
    {FROM_O1, "sroa,if-changed(simplify<changes>),dse,memcpyopt,adce)"},

    /* Final clean-up. */
    {FROM_O1,
     "jump-threading<hoist-common-insts;sink-common-insts;switch-to-lookup>,if-changed(simplify<changes>)"},
    {FROM_O2, "slp-vectorizer,if-changed(simplify<changes>)"},
    {FROM_O1, "sink,tailcallelim,avoid-back-end-faults"},
    {FROM_O1, "globaldce"},
};

const size_t level_part_count = COUNT_OF(level_parts);
