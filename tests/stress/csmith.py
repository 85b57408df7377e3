#!/usr/bin/env python3
"""Runs Csmith's random programs, optimized and not, and compares their checksums.

The seed also chooses the shape of the program, the levels, the instruction set and whether there is debug
information.
"""

import random
import sys
from pathlib import Path

from loops import machine_flags
from trial import Failure, build_and_run, driver_beside, front_end, optimize, run, run_in_jit, try_seeds

# Csmith's programs end at once or hardly ever.
REFERENCE_SECONDS = 1
CANDIDATE_SECONDS = 20
SHAPES = [
    "--no-volatiles",
    "--no-bitfields",
    "--no-unions",
    "--no-jumps",
    "--no-pointers",
    "--inline-function",
]


def attempt(seed: int, folder: Path, nanopt: Path) -> str:
    choose = random.Random(seed)
    source, module = folder / "program.c", folder / "program.bc"
    shape = [option for option in SHAPES if choose.random() < 0.3]
    shape += ["--max-funcs", str(choose.randint(2, 5)), "--max-block-depth", str(choose.randint(3, 5))]
    shape += ["--max-expr-complexity", str(choose.randint(2, 8)), "--max-array-dim", "2"]
    levels = choose.choice([["O2", "O3"], ["O3", "O1"], ["O2", "O1"], ["Os", "O3"], ["Oz", "O2"]])
    flags = [f"-{levels[0]}", *choose.choice(machine_flags()), *choose.choice([[], [], [], ["-g"]])]
    flags += choose.choice([[], [], [], ["-Dstatic=", "-fgnu89-inline"], ["-fno-inline-functions"]])

    if run("csmith", "--seed", str(seed), "--no-argc", *shape, "-o", source, folder=folder).status:
        return "that Csmith could not write"
    flags += ["-I/usr/include/csmith", "-Wno-incompatible-pointer-types"]
    if front_end(source, flags, module).status:
        return "that clang cannot compile"
    outputs = list(optimize(nanopt, module, levels, folder))
    expected = run_in_jit(module, folder, REFERENCE_SECONDS)
    if expected.status:
        return "that run too long" if expected.timed_out else "that crash unoptimized"
    for level, output in outputs:
        result = run_in_jit(output, folder, CANDIDATE_SECONDS)
        if result != expected:
            raise Failure(f"at -{level}, {result}\nin place of {expected}")
    result = build_and_run(driver_beside(nanopt), [*flags, source], folder, CANDIDATE_SECONDS)
    if result != expected:
        raise Failure(f"through nanopt-cc {flags[0]}, {result}\nin place of {expected}")
    return "passed"


if __name__ == "__main__":
    sys.exit(try_seeds(__doc__, attempt))
