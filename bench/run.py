"""Measures nanopt beside its peers, and stops at any wrong result. Run it on a quiet machine.

scans      loops that select, search or track an extreme
spellings  more such loops, in other spellings and types
short      what the scans cost on 1 to 16 elements, beyond scalar code
plain      everyday loops
tsvc       the TSVC vectorizer suite
optimizer  nanopt -O2 beside opt-22 -O2: time and memory, and the result's build time, size and run time
growth     nanopt -O2 on huge blocks, switches, nests and the like, at two sizes
formats    reading, verifying and writing beside opt-22
folding    100,000 calls on constants beside opt-22
compiler   nanopt-cc -O2 -c beside clang-22
"""

import argparse
import tempfile
from pathlib import Path
from typing import Callable

from chart import bar_chart
from folding import race_folding
from growth import race_growth
from kernels import race_kernels, race_short_runs
from measure import BENCH, Settings
from programs import race_compiler, race_formats, race_optimizer
from tsvc import race_tsvc

# A suite that returns speed-ups can be drawn.
SUITES: dict[str, Callable[[Settings], dict[str, float] | None]] = {
    "scans": lambda settings: race_kernels(settings, "scans.c"),
    "spellings": lambda settings: race_kernels(settings, "spellings.c"),
    "short": race_short_runs,
    "plain": lambda settings: race_kernels(settings, "plain.c"),
    "tsvc": race_tsvc,
    "optimizer": race_optimizer,
    "growth": race_growth,
    "formats": race_formats,
    "folding": race_folding,
    "compiler": race_compiler,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--peer", action="append", help="a C compiler to race (default: clang-22 and gcc)")
    parser.add_argument("--march", default="native", help="the processor that loops are compiled for")
    parser.add_argument("--only", default="", metavar="REGEX", help="the kernels or programs to take")
    parser.add_argument("--rounds", type=int, default=5, help="runs of which the fastest counts")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="where nanopt is")
    parser.add_argument("--chart", type=Path, help="where to draw the scans (default: BUILD/scans.svg)")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is called {min(unknown)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    build, peers = arguments.build.resolve(), arguments.peer or ["clang-22", "gcc"]
    for suite in arguments.suites or SUITES:
        print(f"\n== {suite}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            settings = Settings(
                build, peers, arguments.march, arguments.only, arguments.rounds, Path(scratch)
            )
            ratios = SUITES[suite](settings)
        if suite == "scans" and ratios:
            chart = arguments.chart or build / "scans.svg"
            chart.write_text(bar_chart("Speed of exact loops from nanopt-cc, over the fastest peer", ratios))
            print(f"drew {chart}")


if __name__ == "__main__":
    main()
