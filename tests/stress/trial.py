"""What the suites of whole programs share: the steps from C to a result, and the count of verdicts.

Each step is as cheap as it can be, so that more programs fit: the front end runs once for all levels, equal
outputs run once, and code comes from LLVM's quickest back end. Each program also goes through the whole of
nanopt-cc at one level.
"""

import argparse
import collections
import contextlib
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

LLVM = Path("/usr/lib/llvm-22/bin")
LEVELS = ["O2", "O3", "O1", "Os", "Oz", "O0"]
NO_OPTIMIZER = ["-Xclang", "-disable-llvm-passes"]
Case = TypeVar("Case")


class Failure(Exception):
    """nanopt is at fault."""


class Result(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGXCPU

    def __str__(self) -> str:
        return f"status {self.status}\n{self.output[-300:]}{self.errors[:1500]}".strip()


def run(*command: str | Path, folder: Path, seconds: int = 60) -> Result:
    """The limit is on processor time, so that a busy machine changes no verdict."""
    limited = ["prlimit", f"--cpu={seconds}:{seconds + 1}", "--core=0", *command]
    done = subprocess.run(
        limited, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    return Result(done.returncode, done.stdout, done.stderr)


def front_end(source: Path, flags: list[str], module: Path) -> Result:
    command = [LLVM / "clang", "-w", *flags, *NO_OPTIMIZER, "-emit-llvm", "-c", source, "-o", module]
    return run(*command, folder=module.parent)


def optimize(nanopt: Path, module: Path, levels: Iterable[str], folder: Path) -> Iterator[tuple[str, Path]]:
    """Yields each level and its output, unless an earlier level gave the same."""
    seen = set()
    for level in levels:
        output = folder / f"{level}.bc"
        result = run(nanopt, f"-{level}", module, "-o", output, folder=folder)
        if result.status:
            raise Failure(f"nanopt -{level} ended with {result}")
        if (content := output.read_bytes()) not in seen:
            seen.add(content)
            yield level, output


def run_in_jit(module: Path, folder: Path, seconds: int, back_end: str = "O0") -> Result:
    """LLVM verifies the module first."""
    return run(LLVM / "lli", f"-{back_end}", module, folder=folder, seconds=seconds)


def build_and_run(compiler: Path, inputs: list[str | Path], folder: Path, seconds: int) -> Result:
    built = run(compiler, "-w", *inputs, "-lm", "-lstdc++", "-o", "program", folder=folder)
    return built if built.status else run("./program", folder=folder, seconds=seconds)


def driver_beside(nanopt: Path) -> Path:
    return nanopt.with_name("nanopt-cc")


def argument_parser(description: str | None, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--nanopt", type=lambda path: Path(path).resolve(), default="build/nanopt")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="start at this case")
    parser.add_argument("--count", type=int, default=count, metavar="N", help="take this many")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this folder, and leave it")
    return parser


@contextlib.contextmanager
def work_folder(keep: Path | None) -> Iterator[Path]:
    """The folder that --keep names, or else a temporary one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        yield folder


def try_each(
    cases: Iterable[tuple[int, Case]], attempt: Callable[[Case, Path], str], keep: Path | None
) -> int:
    """Counts the verdicts that `attempt` returns for the numbered cases, and gives the exit status."""
    tally = collections.Counter({"passed": 0, "failed": 0})
    with work_folder(keep) as folder:
        try:
            for number, case in cases:
                try:
                    tally[attempt(case, folder)] += 1
                except Failure as failure:
                    tally["failed"] += 1
                    again = f"--first {number} --count 1"
                    print(f"{case}: {failure}\n  repeat with {again}", flush=True)
        finally:
            print(", ".join(f"{count} {verdict}" for verdict, count in tally.items()))
    return int(tally["failed"] > 0 or tally["passed"] == 0)


def try_seeds(description: str | None, attempt: Callable[[int, Path, Path], str]) -> int:
    """The whole of a script whose cases are seeds. `attempt` takes one, a folder, and nanopt."""
    arguments = argument_parser(description, count=3000).parse_args()
    cases = ((seed, seed) for seed in range(arguments.first, arguments.first + arguments.count))
    return try_each(cases, lambda seed, folder: attempt(seed, folder, arguments.nanopt), arguments.keep)
