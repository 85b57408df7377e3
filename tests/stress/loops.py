#!/usr/bin/env python3
"""Compiles random loops with nanopt-cc, and runs them against an unoptimized build.

Batches take turns among the instruction sets that this machine can run, and among chosen and forced widths.
A failure prints the command that repeats it; --keep leaves the source behind.
"""

import argparse
import collections
import itertools
import platform
import re
import shlex
import subprocess
import sys
from pathlib import Path

from loop_generator import generate_file
from trial import work_folder

HERE = Path(__file__).resolve().parent
# Half arithmetic is rounded after each operation, so that both builds mean the same.
COMMON = [
    "-w",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-Xclang",
    "-ffloat16-excess-precision=none",
    f"-I{HERE}",
]
X86_LEVELS = {"x86-64": "sse2", "x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512bw"}
FORCED_SHAPES = [(0, 0), (0, 0), (4, 2), (0, 0), (2, 3), (0, 0), (8, 1)]


def machine_flags() -> list[list[str]]:
    if platform.machine() != "x86_64":
        return [[]]
    features = Path("/proc/cpuinfo").read_text().split()
    levels = [[f"-march={level}"] for level, feature in X86_LEVELS.items() if feature in features]
    return [["-march=native"], *reversed(levels)]


def configurations(target: str) -> list[list[str]]:
    machines = [[f"--target={target}"]] if target else machine_flags()
    count = len(machines) * len(FORCED_SHAPES)
    result = []
    for machine, (lanes, parts) in itertools.islice(
        zip(itertools.cycle(machines), itertools.cycle(FORCED_SHAPES)), count
    ):
        forced = ["-mllvm", f"-force-vector-width={lanes}", "-mllvm", f"-force-vector-interleave={parts}"]
        result.append(machine + (forced if lanes else []))
    return result


def run_batch(
    args: argparse.Namespace, folder: Path, seeds: range, flags: list[str], tally: collections.Counter[str]
) -> str:
    """What went wrong, or nothing."""
    source, program = folder / "loops.c", folder / "loops"
    source.write_text(generate_file(seeds))
    target = [f"--target={args.target}"] if args.target else []
    objects = [folder / "reference.o", folder / "candidate.o", folder / "harness.o"]
    steps: list[list[str | Path]] = [
        [args.clang, *COMMON, *target, "-O0", "-DCASES=reference_cases", "-c", source, "-o", objects[0]],
        [
            args.cc,
            *COMMON,
            *flags,
            "-O3",
            "-Rpass=loop-",
            "-DCASES=candidate_cases",
            "-c",
            source,
            "-o",
            objects[1],
        ],
        [
            args.clang,
            *target,
            *objects,
            "--rtlib=compiler-rt" if not target else "-static",
            "-lm",
            "-o",
            program,
        ],
        [*shlex.split(args.runner), program],
    ]
    if not objects[2].exists():
        steps.insert(
            0, [args.clang, *COMMON, *target, "-O2", "-c", HERE / "loop_harness.c", "-o", objects[2]]
        )
    for step in steps:
        done = subprocess.run(step, capture_output=True, text=True, check=False, timeout=600)
        if done.returncode:
            errors = [line for line in done.stderr.splitlines() if "remark:" not in line]
            ending = f"{Path(step[0]).name} ended with status {done.returncode}"
            return done.stdout + "\n".join([*errors[-10:], ending])
        tally["interchanged"] += done.stderr.count("remark: loop interchanged")
        for remark in re.findall(r"remark: vectorized loop \(.*?\)(.*) \[", done.stderr):
            tally.update(["vectorized", *filter(None, re.split(r"[,;] (?:carrying )?", remark))])
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cc", default="build/nanopt-cc", help="the candidate")
    parser.add_argument("--clang", default="clang-22", help="the reference")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="how many loops")
    parser.add_argument("--batch", type=int, default=50, help="loops in one file")
    parser.add_argument("--flags", help="use these machine flags throughout")
    parser.add_argument("--target", default="", help="cross-compile for this triple")
    parser.add_argument("--runner", default="", help="run the programs through this, such as qemu-aarch64")
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it")
    args = parser.parse_args()
    choices = [shlex.split(args.flags)] if args.flags else configurations(args.target)
    tally: collections.Counter[str] = collections.Counter()
    failures = 0
    with work_folder(args.keep) as folder:
        for first in range(args.first, args.first + args.count, args.batch):
            seeds, flags = (
                range(first, min(first + args.batch, args.first + args.count)),
                choices[first // args.batch % len(choices)],
            )
            if trouble := run_batch(args, folder, seeds, flags, tally):
                failures += 1
                again = f"--first {first} --count {len(seeds)} --flags={shlex.quote(shlex.join(flags))}"
                print(f"{trouble.strip()}\n  repeat with {again}", flush=True)
    print("; ".join(f"{kind}: {count}" for kind, count in tally.most_common()))
    print(f"{args.count} loops, {failures} batches with a difference")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
