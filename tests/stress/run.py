#!/usr/bin/env python3
"""Hunts miscompiles: runs every suite in full, or one with its own arguments (see SUITE --help)."""

import argparse
import subprocess
import sys
from pathlib import Path

SUITES = ["functions", "modules", "torture", "csmith", "loops", "validate"]
LOOPS_IN_FULL = ["--count", "50000"]


def run_suite(suite: str, build: Path, arguments: list[str]) -> bool:
    print(f"Running {suite}", flush=True)
    program = ["--cc", build / "nanopt-cc"] if suite == "loops" else ["--nanopt", build / "nanopt"]
    script = Path(__file__).with_name(f"{suite}.py")
    return subprocess.run([sys.executable, "-B", script, *program, *arguments], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev stress", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help=argparse.SUPPRESS)
    parser.add_argument("--llvm-tests", metavar="FOLDER", help="LLVM's `test` folder, for a full run")
    parser.add_argument("suite", nargs="?", choices=[*SUITES, "gpu"], help="gpu runs only if it is named")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for that suite")
    options = parser.parse_args()
    if options.suite:
        return int(not run_suite(options.suite, options.build, options.arguments))

    plan = {suite: [] for suite in SUITES} | {"loops": LOOPS_IN_FULL, "validate": [options.llvm_tests]}
    if not options.llvm_tests:
        del plan["validate"]
        print("Leaving out validate, which needs --llvm-tests")
    failed = [suite for suite, arguments in plan.items() if not run_suite(suite, options.build, arguments)]
    print(f"Suites that failed: {', '.join(failed) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
