"""What the scripts that run over LLVM's regression tests share."""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FOLDERS = ["InstCombine", "InstSimplify", "SimplifyCFG", "GVN", "LoopVectorize"]
SECONDS_PER_COMMAND = 600


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tests", type=Path, nargs="+", help="LLVM's `test` folder, or single files")
    parser.add_argument("--folders", nargs="+", default=FOLDERS, help="the folders of Transforms to take")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="start at the Nth file")
    parser.add_argument("--inputs", type=int, default=256, metavar="N", help="inputs for each function")
    parser.add_argument("--nanopt", default=str(Path(__file__).resolve().parents[2] / "build" / "nanopt"))
    return parser


def chosen_files(arguments: argparse.Namespace) -> list[Path]:
    files: list[Path] = []
    for path in arguments.tests:
        if path.is_file():
            files.append(path)
            continue
        for folder in arguments.folders:
            files += sorted((path / "Transforms" / folder).rglob("*.ll"))
    return files[arguments.first::arguments.every]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Both of the command's streams come back as `stdout`."""
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", timeout=SECONDS_PER_COMMAND, check=False)


@dataclass
class Tally:
    """The sums of nanopt's reports."""

    files: int = 0
    checked: int = 0
    inputs: int = 0
    differing: int = 0
    unchecked: int = 0

    def add(self, report: str) -> bool:
        """Returns whether there was a report."""
        counts = re.search(r"^Tested (\d+) functions? on (\d+) input", report, re.MULTILINE)
        if not counts:
            return False
        self.files += 1
        self.checked += int(counts[1])
        self.inputs += int(counts[2])
        self.differing += len(re.findall(r"^@.* differs:$", report, re.MULTILINE))
        self.unchecked += len(re.findall(r"^@.* is not checked: ", report, re.MULTILINE))
        return True

    def __str__(self) -> str:
        return (f"{self.files} files: {self.checked} functions tested on {self.inputs} inputs, "
                f"{self.differing} differ, {self.unchecked} not checked")
