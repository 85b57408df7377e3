"""Folds modules of calls on constants beside `opt-22`, from text to text. Both must fold every call."""

import random
import re
import struct
import sys
from typing import Iterator

from measure import Command, Settings, race

CALLS = 100_000
CALLS_PER_FUNCTION = 100
SUFFIXES = {"float": "f32", "double": "f64", "i32": "i32", "i64": "i64"}

# Intrinsics, with the number of their operands.
INTEGER = {"smax": 2, "umin": 2, "ctpop": 1, "bswap": 1, "sadd.sat": 2, "fshl": 3}
SELECTING = {"minnum": 2, "maxnum": 2, "minimum": 2, "maximum": 2, "copysign": 2, "fabs": 1}
ROUNDING = {"floor": 1, "rint": 1, "sqrt": 1, "fma": 3}
TRANSCENDENTAL = {"sin": 1, "cos": 1, "exp": 1, "log": 1, "pow": 2}
MIXES = {
    "all": INTEGER | SELECTING | ROUNDING | TRANSCENDENTAL,
    "integer": INTEGER,
    "exact": SELECTING | ROUNDING,
    "transcendental": TRANSCENDENTAL,
}


def operand(generator: random.Random, type_name: str) -> str:
    if type_name.startswith("i"):
        return f"{type_name} {generator.randrange(-2**31, 2**31)}"
    value = generator.uniform(0.01, 10)
    if type_name == "float":
        (value,) = struct.unpack("f", struct.pack("f", value))
    return f"{type_name} 0x{struct.pack('>d', value).hex().upper()}"


def module_lines(intrinsics: dict[str, int]) -> Iterator[str]:
    generator = random.Random(1)
    declarations = set()
    for function in range(CALLS // CALLS_PER_FUNCTION):
        yield f"define void @f{function}(ptr %out) {{"
        for number, name in enumerate(generator.choices(list(intrinsics), k=CALLS_PER_FUNCTION)):
            type_name = generator.choice(["i32", "i64"] if name in INTEGER else ["float", "double"])
            types = [type_name] * intrinsics[name]
            callee = f"{type_name} @llvm.{name}.{SUFFIXES[type_name]}"
            declarations.add(f"declare {callee}({', '.join(types)})")
            yield f"  %v{number} = call {callee}({', '.join(operand(generator, each) for each in types)})"
            yield f"  store volatile {type_name} %v{number}, ptr %out"
        yield "  ret void\n}"
    yield from sorted(declarations)


def race_folding(settings: Settings) -> None:
    module = settings.scratch / "calls.ll"
    outputs = {
        str(settings.build / "nanopt"): settings.scratch / "ours.ll",
        "opt-22": settings.scratch / "theirs.ll",
    }
    commands: list[Command] = [
        [program, "-passes=instsimplify", "-S", module, "-o", output] for program, output in outputs.items()
    ]
    for name in filter(re.compile(settings.only).search, MIXES):
        module.write_text("\n".join(module_lines(MIXES[name])))
        ours, theirs = (1000 * cost.cpu_seconds for cost in race(settings.rounds, *commands))
        if any(" call " in output.read_text() for output in outputs.values()):
            sys.exit(f"{name}: a call was not folded")
        print(f"{name:15}{ours:7.1f} ms {theirs / ours:5.1f}x as fast", flush=True)
