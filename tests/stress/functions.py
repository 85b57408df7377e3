#!/usr/bin/env python3
"""Optimizes modules of random functions under --validate, which also notices poison that was not there."""

import random
import sys
from pathlib import Path

from function_generator import generate_module
from trial import Failure, run, try_seeds

FUNCTIONS_PER_MODULE = 10
LEVELS = ["-O3", "-O2", "-O3", "-O1", "-O3", "-Os"]
PASSES = """simplify simplify<pre> instcombine gvn correlated-propagation adce sroa simplifycfg jump-threading
simplifycfg<hoist-common-insts;switch-to-lookup> dse memcpyopt sccp reassociate sink tailcallelim loop-rotate
licm indvars loop-deletion simple-loop-unswitch<nontrivial> loop-idiom loop-peel loop-unroll-full loop-unroll
loop-interchange loop-unit-stride loop-vectorize slp-vectorizer inline function-attrs
ipsccp deadargelim""".split()


def pipeline(seed: int) -> str:
    """Passes in a random order meet forms that the levels would have cleaned up."""
    choose = random.Random(seed)
    if seed % 2:
        return choose.choice(LEVELS)
    start = choose.choice(
        [[], ["sroa"], ["sroa", "simplifycfg"], ["sroa", "simplify", "simplifycfg", "loop-rotate"]]
    )
    return "-passes=" + ",".join(start + choose.choices(PASSES, k=12))


def attempt(seed: int, folder: Path, nanopt: Path) -> str:
    module = folder / "module.ll"
    module.write_text(generate_module(seed, FUNCTIONS_PER_MODULE))
    level = pipeline(seed)
    result = run(nanopt, level, "--validate", "-compare-inputs=12", "-disable-output", module, folder=folder)
    if result.status:
        raise Failure(f"nanopt {level} ended with {result}")
    return "passed"


if __name__ == "__main__":
    sys.exit(try_seeds(__doc__, attempt))
