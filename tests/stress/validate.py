#!/usr/bin/env python3
"""Tests an optimizer on the functions of LLVM's regression tests, and prints each difference.

By default that is nanopt, under --validate. With --opt it is LLVM's own, whose output goes to
`nanopt --compare`: a difference is then a false alarm, or a fault in LLVM.
"""

import argparse
import collections
import re
import sys
import tempfile
from pathlib import Path
from zlib import crc32

from llvm_tests import Tally, argument_parser, chosen_files, run


def report_on(file: Path, arguments: argparse.Namespace, output: Path) -> str | None:
    """None if the optimizer does not accept the file."""
    passes, inputs = f"-passes={arguments.passes}", f"-compare-inputs={arguments.inputs}"
    if arguments.opt:
        if not output.exists() and run(arguments.opt, passes, file, "-o", output).returncode:
            return None
        result = run(arguments.nanopt, "--compare", inputs, file, output)
    else:
        result = run(arguments.nanopt, "--validate", inputs, passes, *arguments.flags.split(),
                     "-disable-output", file)
    if result.returncode and "Tested " not in result.stdout:
        if run(arguments.nanopt, "-disable-output", file).returncode == 1:
            return None
    return result.stdout


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--passes", default="default<O2>")
    parser.add_argument("--flags", default="", help="more flags for nanopt, as --flags=-mcpu=znver4")
    parser.add_argument("--opt", metavar="PROGRAM", help="test this `opt` instead of nanopt")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep opt's output here for the next run")
    arguments = parser.parse_args()
    tally, refused, failed = Tally(), 0, 0
    omissions: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for file in chosen_files(arguments):
            output = (arguments.keep or Path(folder)) / f"{file.stem}-{crc32(bytes(file)):x}.bc"
            report = report_on(file, arguments, output)
            if report is None:
                refused += 1
                continue
            omissions.update(re.findall(r" is not checked: (it calls llvm\.\w+|.*)", report))
            if not tally.add(report) or " differs:\n" in report:
                failed += 1
                print(f"== {file}\n" + re.sub(r".* is not checked: .*\n", "", report), flush=True)
    for reason, count in omissions.most_common(12):
        print(f"{count:6} not checked: {reason}")
    print(f"{tally}; {refused} files not accepted, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
