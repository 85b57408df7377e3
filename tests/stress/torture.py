#!/usr/bin/env python3
"""Runs GCC's gcc.c-torture/execute and its ieee folder: whatever clang passes, nanopt must pass."""

import re
import subprocess
import sys
import zlib
from pathlib import Path

from loops import machine_flags
from trial import LEVELS, LLVM, NO_OPTIMIZER, Failure
from trial import argument_parser, build_and_run, driver_beside, front_end, optimize, run_in_jit, try_each

SECONDS = 20
CLANG = LLVM / "clang"
TORTURE = "gcc.c-torture/execute"
# Many of the programs are older than prototypes.
OLD_C = ["-std=gnu17", "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion"]
OLD_C += [
    "-Wno-incompatible-pointer-types",
    "-Wno-incompatible-function-pointer-types",
    "-Wno-return-mismatch",
]
MEANINGFUL_FLAGS = (
    r"-f(?:wrapv|gnu89-inline|no-strict-\w+|no-builtin[\w-]*|check-new|common|signed-\w+)|-std=[\w+]+"
)


def sources(cache: Path, name: str) -> list[Path]:
    """The programs in a folder of GCC's test suite that are meant to be run."""
    folder = cache / name
    if not folder.exists():
        cache.mkdir(exist_ok=True)
        archive = next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
        unpack = ["tar", "-C", cache, "-xf", archive, "--strip-components=3"]
        subprocess.run([*unpack, "--wildcards", f"*/gcc/testsuite/{name}/*"], check=True)
    files = sorted(folder.glob("*.[cC]"))
    if name.startswith(TORTURE):
        return files
    return [file for file in files if re.search(rb"dg-do run|check_vect", file.read_bytes())]


def flags_of(source: Path) -> list[str]:
    """What the program's own directives ask for on every target."""
    directives = re.findall(r"dg-(?:additional-)?options(?!.*target).*", source.read_text(errors="replace"))
    flags = re.findall(MEANINGFUL_FLAGS, " ".join(directives))
    if source.parent.name == "vect":
        flags += machine_flags()[0]
    return (OLD_C if source.suffix == ".c" else ["-std=gnu++14"]) + flags


def attempt(source: Path, folder: Path, nanopt: Path, levels: list[str]) -> str:
    module, flags = source.with_suffix(".bc"), flags_of(source)
    if not module.exists() and front_end(source, ["-O2", *flags], module).status:
        return "that clang cannot compile"
    verdict = "passed"
    for level, output in optimize(nanopt, module, levels, folder):
        if run_in_jit(output, folder, SECONDS).status == 0:
            continue
        # The JIT lacks some of the run-time library, so a real build has the last word.
        result = build_and_run(CLANG, [f"-{level}", *NO_OPTIMIZER, output], folder, SECONDS)
        if result.status == 0:
            continue
        if build_and_run(CLANG, [f"-{level}", module], folder, SECONDS).status == 0:
            raise Failure(f"at -{level}, {result}")
        verdict = "that fail at some level with clang too"
    whole: list[str | Path] = [f"-{levels[zlib.crc32(source.name.encode()) % len(levels)]}", *flags, source]
    result = build_and_run(driver_beside(nanopt), whole, folder, SECONDS)
    if result.status and build_and_run(CLANG, whole, folder, SECONDS).status == 0:
        raise Failure(f"through nanopt-cc {whole[0]}, {result}")
    return "that fail at some level with clang too" if result.status else verdict


def main() -> int:
    parser = argument_parser(__doc__, count=10_000)
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    parser.add_argument(
        "--folders",
        nargs="+",
        default=[TORTURE, f"{TORTURE}/ieee"],
        help="others, such as gcc.dg/vect or g++.dg/eh",
    )
    arguments = parser.parse_args()
    files = [
        file for name in arguments.folders for file in sources(arguments.nanopt.parent / "gcc-tests", name)
    ]
    cases = list(enumerate(files))[arguments.first :][: arguments.count]
    return try_each(
        cases,
        lambda source, folder: attempt(source, folder, arguments.nanopt, arguments.levels),
        arguments.keep,
    )


if __name__ == "__main__":
    sys.exit(main())
