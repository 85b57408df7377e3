"""Whole programs beside LLVM 22: the optimizer alone, reading and writing alone, and a whole compilation."""

import re
import sys
from pathlib import Path
from statistics import geometric_mean

from measure import BENCH, Command, Settings, packaged_file, peak_megabytes, race, run

NO_PASSES = ["-Xclang", "-disable-llvm-passes"]
TEN_LINES = BENCH / "programs" / "small.c"
# A command that takes milliseconds needs more turns to show its least time.
SHORT_ROUNDS = 50
BACK_END_ROUNDS = 2


def sources(settings: Settings) -> list[Path]:
    return [path for path in sorted(TEN_LINES.parent.glob("*.c*")) if re.search(settings.only, path.name)]


def rounds_for(settings: Settings, source: Path) -> int:
    return SHORT_ROUNDS if source == TEN_LINES else settings.rounds


def flags_for(source: Path) -> list[str]:
    mode = "g++" if source.suffix == ".cpp" else "gcc"
    return [f"--driver-mode={mode}", "-O2", "-w", f"-I{packaged_file('duktape-dev', '/duktape.c').parent}"]


def front_end(settings: Settings, source: Path, *flags: str) -> Path:
    module = settings.scratch / "module"
    run("clang-22", *flags_for(source), *NO_PASSES, "-emit-llvm", *flags, source, "-o", module)
    return module


def compare_optimizers(settings: Settings, source: Path, label: str, *arguments: str | Path) -> float:
    """Leaves the results in ours.ll and theirs.ll, and prints a line without ending it."""
    ours: Command = [settings.build / "nanopt", *arguments, "-o", settings.scratch / "ours.ll"]
    theirs: Command = ["opt-22", *arguments, "-o", settings.scratch / "theirs.ll"]
    our_time, their_time = (
        1000 * cost.cpu_seconds for cost in race(rounds_for(settings, source), ours, theirs)
    )
    our_peak, their_peak = peak_megabytes(settings, ours), peak_megabytes(settings, theirs)
    print(f"{source.name:13}{label:11}{our_time:7.1f} ms {their_time / our_time:5.1f}x as fast", end="  ")
    print(f"{our_peak:5.1f} MB {our_peak / their_peak:4.2f}x the memory", end="")
    return their_time / our_time


def compare_results(settings: Settings, source: Path) -> float:
    """Compiles ours.ll and theirs.ll, ends the line, and gives the ratio of their run times."""
    programs = [settings.scratch / "ours", settings.scratch / "theirs"]
    clang: Command = ["clang-22", *flags_for(source)]
    objects = [program.with_suffix(".o") for program in programs]
    back_ends: list[Command] = [
        [*clang, *NO_PASSES, "-c", path.with_suffix(".ll"), "-o", path] for path in objects
    ]
    our_build, their_build = race(BACK_END_ROUNDS, *back_ends)
    for program, path in zip(programs, objects):
        run(*clang, path, "-o", program, "-lm")
    if run(programs[0]) != run(programs[1]):
        sys.exit(f"\n{source.name}: WRONG output")
    ours, theirs = race(settings.rounds, programs[:1], programs[1:])
    print(f"  back end {our_build.cpu_seconds / their_build.cpu_seconds:.2f}x", end="")
    print(f"  object {objects[0].stat().st_size / objects[1].stat().st_size:.2f}x", end="")
    print(f"  run time {ours.cpu_seconds / theirs.cpu_seconds:.3f}x")
    return ours.cpu_seconds / theirs.cpu_seconds


def race_optimizer(settings: Settings) -> None:
    for debug in "-g0", "-g":
        rows = []
        for source in sources(settings):
            if source != TEN_LINES:
                module = front_end(settings, source, "-S", debug)
                speed_up = compare_optimizers(settings, source, f"-O2 {debug}", "-O2", "-S", module)
                rows.append((speed_up, compare_results(settings, source)))
        if rows:
            print("optimizes {:.1f}x as fast; run time {:.3f}x".format(*map(geometric_mean, zip(*rows))))


def race_formats(settings: Settings) -> None:
    for source in sources(settings):
        for form, make, keep in ("text", "-S", "-S"), ("bitcode", "-c", "-f"):
            for debug in "-g0", "-g":
                compare_optimizers(
                    settings, source, f"{form} {debug}", keep, front_end(settings, source, make, debug)
                )
                print()


def race_compiler(settings: Settings) -> None:
    for source in sources(settings):
        arguments: Command = [*flags_for(source), "-c", source, "-o", settings.scratch / "program.o"]
        commands: list[Command] = [[settings.build / "nanopt-cc", *arguments], ["clang-22", *arguments]]
        ours, theirs = race(rounds_for(settings, source), *commands, on_one_core=False)
        elapsed, cpu = ours.wall_seconds / theirs.wall_seconds, ours.cpu_seconds / theirs.cpu_seconds
        print(
            f"{source.name:13}{ours.wall_seconds:7.3f} s {elapsed:.2f}x clang's time ({cpu:.2f}x in CPU time)"
        )
