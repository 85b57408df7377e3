"""Single loops: exactness against an unoptimized build, and speed beside the fastest peer in each case."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from measure import BENCH, EXACT_FLOATS, Command, Settings, run

FOLDER = BENCH / "kernels"
# By kernel and case: the nanoseconds of a call, for each compiler.
Times = dict[str, dict[str, list[float]]]


def shared_library(compiler: Command, source: Path, stem: Path) -> Path:
    run(*compiler, "-fPIC", "-c", source, "-o", stem.with_suffix(".o"))
    run("cc", "-shared", stem.with_suffix(".o"), "-o", stem.with_suffix(".so"), "-lm")
    return stem.with_suffix(".so")


def time_kernels(settings: Settings, file: str, compilers: list[Command], *flags: str) -> Times:
    source, racer = FOLDER / file, settings.scratch / "race"
    names = re.findall(r"(?m)^KERNEL\((\w+)", source.read_text())
    names = [name for name in names if re.search(settings.only, name)]
    run("cc", "-O2", FOLDER / "race.c", "-o", racer, "-ldl", "-lm")
    compilers = [["clang-22", "-O0", *EXACT_FLOATS], *compilers]
    libraries = [shared_library(cc, source, settings.scratch / str(k)) for k, cc in enumerate(compilers)]
    times: Times = defaultdict(dict)
    for line in run(racer, *flags, *libraries, "--", *names).splitlines():
        name, case, *nanoseconds = line.split()
        if case == "WRONG":
            sys.exit(line)
        times[name][case] = [float(each) for each in nanoseconds]
    return times


def race_short_runs(settings: Settings) -> None:
    """What a call on 1 to 16 elements costs beyond the same code with vectorization off."""
    ours = settings.compilers[0]
    times = time_kernels(settings, "scans.c", [ours, [*ours, "-fno-vectorize"]], "--short")
    extras = {
        name: {case: pair[0] - pair[1] for case, pair in cases.items()} for name, cases in times.items()
    }
    for name, cases in extras.items():
        print(f"{name:28}", *(f"{case}:{extra:+5.1f}" for case, extra in cases.items()))
    if every := sorted((extra, name) for name, cases in extras.items() for extra in cases.values()):
        print(f"median {every[len(every) // 2][0]:+.1f} ns; worst {every[-1][1]} {every[-1][0]:+.1f} ns")


def race_kernels(settings: Settings, file: str) -> dict[str, float]:
    """Returns each kernel's speed-up, as the geometric mean over the cases of race.c."""
    cases = {
        name: {case: min(each[1:]) / each[0] for case, each in times.items()}
        for name, times in time_kernels(settings, file, settings.compilers).items()
    }
    if not cases:
        return {}
    means = {name: geometric_mean(ratios.values()) for name, ratios in cases.items()}
    for name, ratios in cases.items():
        columns = (f"{case} {ratio:5.2f}x" for case, ratio in ratios.items())
        print(f"{name:28}", *columns, f"| {means[name]:5.2f}x")
    worst = min(means, key=means.__getitem__)
    mean = geometric_mean(means.values())
    print(f"{len(means)} kernels exact; {mean:.2f}x the fastest peer; worst {worst} {means[worst]:.2f}x")
    return means
