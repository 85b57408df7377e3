#!/usr/bin/env python3
"""Optimizes llvm-stress's random modules, which are full of odd types: the output must be valid IR."""

import sys
from pathlib import Path

from trial import LLVM, Failure, optimize, run, try_seeds

SIZES = [30, 100, 300, 1000]


def attempt(seed: int, folder: Path, nanopt: Path) -> str:
    module = folder / "module.ll"
    shape = [f"-size={SIZES[seed % len(SIZES)]}", f"-enable-scalable-vectors={seed % 3 == 0}"]
    if run(LLVM / "llvm-stress", f"-seed={seed}", *shape, "-o", module, folder=folder).status:
        return "that llvm-stress could not write"
    for level, output in optimize(nanopt, module, ["O3", "O1"], folder):
        result = run(LLVM / "opt", "-disable-output", output, folder=folder)
        if result.status:
            raise Failure(f"at -{level}, LLVM's verifier ended with {result}")
    return "passed"


if __name__ == "__main__":
    sys.exit(try_seeds(__doc__, attempt))
