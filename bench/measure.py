"""What the benchmarks share: their settings, running programs, and timing them side by side."""

import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

BENCH = Path(__file__).resolve().parent
Command = Sequence[str | Path]

# None of these lets a compiler change a result.
EXACT_FLOATS = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]


@dataclass(frozen=True)
class Settings:
    build: Path
    peers: list[str]
    march: str
    only: str
    rounds: int
    scratch: Path

    @property
    def compilers(self) -> list[Command]:
        """nanopt-cc and then its peers, each set to make its fastest exact code."""
        programs: list[Command] = [[self.build / "nanopt-cc"], *map(shlex.split, self.peers)]
        return [[*program, "-O3", f"-march={self.march}", *EXACT_FLOATS] for program in programs]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float


def run(*command: str | Path) -> str:
    """Returns the output. A failure ends the benchmark."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}failed: {shlex.join(map(str, command))}")
    return done.stdout


def cost_of(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start)


def race(rounds: int, *commands: Command, on_one_core: bool = True) -> list[Cost]:
    """Each command's least cost. They take turns, so that a busy spell slows them all.

    Left to itself, the scheduler may give each command a core of its own, and cores differ in speed.
    """
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)} if on_one_core else cores)
    turns = [[cost_of(command) for command in commands] for _ in range(rounds)]
    os.sched_setaffinity(0, cores)
    return [
        Cost(min(cost.cpu_seconds for cost in costs), min(cost.wall_seconds for cost in costs))
        for costs in zip(*turns)
    ]


def peak_megabytes(settings: Settings, command: Command) -> float:
    """Measured by a small parent, because a child's peak starts at its parent's size."""
    report = settings.scratch / "peak"
    run("time", "--format=%M", f"--output={report}", *command)
    return int(report.read_text()) / 1024


def packaged_file(package: str, suffix: str) -> Path:
    return next(Path(name) for name in run("dpkg", "-L", package).splitlines() if name.endswith(suffix))
