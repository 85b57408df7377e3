#!/usr/bin/env python3
"""Plants faults in functions of LLVM's regression tests, and counts how many `nanopt --compare` finds.

A function is taken if nanopt can check it. A mutant is taken if `opt -O2` makes other code of it than of
the function; that leaves out most, but not all, of the mutants that mean the same. Survivors are printed.
"""

import random
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from llvm_tests import argument_parser, chosen_files, run

FLIPPED = {"eq": "ne", "ne": "eq", "lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
ATTEMPTS_PER_MUTANT = 200


@dataclass
class Mutation:
    name: str
    pattern: str
    replace: Callable[[re.Match[str]], str]
    vectorizes: bool = False


def flip_predicate(match: re.Match[str]) -> str:
    return f"{match[1]}{match[2]}{FLIPPED[match[3]]}"


MUTATIONS = [
    Mutation("flipped predicate", r"(= [if]cmp (?:\w+ )*?)([osu]?)(eq|ne|lt|le|gt|ge)\b", flip_predicate),
    # Not on steps of one: most are counters, which take billions of iterations to overflow, or never do.
    Mutation("added nsw", r"= (?:add|sub|mul|shl)(?= i\d| <)(?!.*, -?1$)", lambda match: f"{match[0]} nsw"),
    Mutation("swapped select", r"(= select [^,]+, )([^,\n]+), ([^,\n]+)$",
             lambda match: f"{match[1]}{match[3]}, {match[2]}"),
    # The tail is left out.
    Mutation("wrong tail bound", r"(%cmp\.n\d* = icmp) eq", lambda match: f"{match[1]} uge", vectorizes=True),
    # The vector loop goes on into the tail.
    Mutation("wrong vector bound", r"(%n\.vec\d*) = sub (\w+) (.*)",
             lambda match: f"%short = sub {match[2]} {match[3]}\n  {match[1]} = add {match[2]} %short, 4",
             vectorizes=True),
]


class Planter:
    def __init__(self, nanopt: str, inputs: int, folder: Path, seed: int) -> None:
        self.command = [nanopt, "--compare", f"-compare-inputs={inputs}"]
        self.original, self.base, self.mutant = (folder / name for name in ("a.ll", "b.ll", "c.ll"))
        self.random = random.Random(seed)

    def optimized(self, file: Path) -> str | None:
        result = run("opt-22", "-passes=default<O2>,strip", "-S", file)
        return None if result.returncode else re.sub(r"^(;|source_filename).*", "", result.stdout, flags=re.M)

    def extract(self, file: Path, mutation: Mutation) -> str | None:
        """Leaves one function of the file in `original`, and in `base` the text to mutate."""
        text = re.sub(r"\s*;.*", "", file.read_text(errors="replace"))
        functions = re.findall(r"^define [^@]*@([\w.]+)\((.*?)^}", text, re.MULTILINE | re.DOTALL)
        names = [name for name, body in functions
                 if mutation.vectorizes or re.search(mutation.pattern, body, re.MULTILINE)]
        if not names:
            return None
        name = self.random.choice(names)
        passes = "-passes=loop-vectorize" if mutation.vectorizes else "-passes=verify"
        forced = ["-force-vector-width=4", "-force-vector-interleave=1"]
        failed = (run("llvm-extract-22", f"-func={name}", file, "-S", "-o", self.original).returncode
                  or run("opt-22", passes, *forced, self.original, "-S", "-o", self.base).returncode
                  or run(*self.command, self.original, self.base).returncode)
        return None if failed else name

    def plant(self, file: Path, mutation: Mutation) -> tuple[bool, str] | None:
        """Whether the mutant was caught, and where it is; None if the file yields none."""
        name = self.extract(file, mutation)
        text = self.base.read_text() if name else ""
        sites = list(re.finditer(mutation.pattern, text, re.MULTILINE))
        if not sites:
            return None
        site = self.random.choice(sites)
        self.mutant.write_text(text[:site.start()] + mutation.replace(site) + text[site.end():])
        if self.optimized(self.mutant) in (None, self.optimized(self.base)):
            return None
        line = text[text.rfind("\n", 0, site.start()):].split("\n")[1].strip()
        return run(*self.command, self.original, self.mutant).returncode == 1, f"{file} @{name}: {line}"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    files = chosen_files(arguments)
    loops = [file for file in files if "LoopVectorize" in file.parts]
    caught: dict[str, list[bool]] = {mutation.name: [] for mutation in MUTATIONS}
    with tempfile.TemporaryDirectory() as folder:
        planter = Planter(arguments.nanopt, arguments.inputs, Path(folder), arguments.seed)
        for number in range(arguments.count):
            mutation = MUTATIONS[number % len(MUTATIONS)]
            pool = loops if mutation.vectorizes else files
            candidates = planter.random.choices(pool, k=ATTEMPTS_PER_MUTANT)
            was_caught, place = next(filter(None, (planter.plant(file, mutation) for file in candidates)))
            caught[mutation.name].append(was_caught)
            if not was_caught:
                print(f"survived, {mutation.name}: {place}", flush=True)
    for name, results in caught.items():
        print(f"{sum(results):4} of {len(results)} caught: {name}")
    print(f"{sum(map(sum, caught.values())):4} of {arguments.count} caught")
    return 0


if __name__ == "__main__":
    sys.exit(main())
