"""Single loops: exactness against an unoptimized build, and speed beside the fastest peer in each case."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from measure import BENCH, EXACT_FLOATS, Command, Settings, run

FOLDER = BENCH / "kernels"


def shared_library(compiler: Command, source: Path, stem: Path) -> Path:
    run(*compiler, "-fPIC", "-c", source, "-o", stem.with_suffix(".o"))
    run("cc", "-shared", stem.with_suffix(".o"), "-o", stem.with_suffix(".so"), "-lm")
    return stem.with_suffix(".so")


def race_kernels(settings: Settings, file: str) -> dict[str, float]:
    """Returns each kernel's speed-up, as the geometric mean over the cases of race.c."""
    source, racer = FOLDER / file, settings.scratch / "race"
    names = re.findall(r"(?m)^KERNEL\((\w+)", source.read_text())
    names = [name for name in names if re.search(settings.only, name)]
    if not names:
        return {}
    run("cc", "-O2", FOLDER / "race.c", "-o", racer, "-ldl", "-lm")
    compilers = [["clang-22", "-O0", *EXACT_FLOATS], *settings.compilers]
    libraries = [shared_library(cc, source, settings.scratch / str(k)) for k, cc in enumerate(compilers)]

    cases: dict[str, dict[str, float]] = defaultdict(dict)
    for line in run(racer, *libraries, "--", *names).splitlines():
        name, case, *times = line.split()
        if case == "WRONG":
            sys.exit(line)
        cases[name][case] = min(map(float, times[1:])) / float(times[0])

    means = {name: geometric_mean(ratios.values()) for name, ratios in cases.items()}
    for name, ratios in cases.items():
        columns = (f"{case} {ratio:5.2f}x" for case, ratio in ratios.items())
        print(f"{name:28}", *columns, f"| {means[name]:5.2f}x")
    worst = min(means, key=means.__getitem__)
    mean = geometric_mean(means.values())
    print(f"{len(means)} kernels exact; {mean:.2f}x the fastest peer; worst {worst} {means[worst]:.2f}x")
    return means
