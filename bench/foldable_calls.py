#!/usr/bin/env python3
"""Prints a module of calls on constants, all of which both nanopt and `opt -passes=instsimplify` fold."""

import argparse
import random
import struct

# Families of (callee, number of operands). `{}` stands for the type's suffix.
EXACT = [(f"llvm.{name}.{{}}", count) for name, count in [
    ("minnum", 2), ("maxnum", 2), ("minimum", 2), ("maximum", 2), ("copysign", 2), ("fabs", 1),
    ("floor", 1), ("rint", 1), ("sqrt", 1), ("fma", 3)]]
INEXACT = [(f"llvm.{name}.{{}}", count) for name, count in [
    ("sin", 1), ("cos", 1), ("exp", 1), ("log", 1), ("pow", 2)]]
INTEGER = [(f"llvm.{name}.{{}}", count) for name, count in [
    ("smax", 2), ("umin", 2), ("ctpop", 1), ("bswap", 1), ("sadd.sat", 2), ("fshl", 3)]]
MIXES = {"exact": EXACT, "inexact": INEXACT, "integer": INTEGER, "all": EXACT + INEXACT + INTEGER}
SUFFIXES = {"float": "f32", "double": "f64", "i32": "i32", "i64": "i64"}
CALLS_PER_FUNCTION = 100


def operand(generator: random.Random, type_name: str) -> str:
    if type_name.startswith("i"):
        return f"{type_name} {generator.randrange(-2**31, 2**31)}"
    value = generator.uniform(0.01, 10)
    if type_name == "float":
        (value,) = struct.unpack("f", struct.pack("f", value))
    return f"{type_name} 0x{struct.pack('>d', value).hex().upper()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--mix", choices=MIXES, default="all")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    declarations = set()
    for first in range(0, arguments.calls, CALLS_PER_FUNCTION):
        print(f"define void @f{first}(ptr %out) {{")
        for number in range(min(CALLS_PER_FUNCTION, arguments.calls - first)):
            pattern, count = call = generator.choice(MIXES[arguments.mix])
            type_name = generator.choice(["i32", "i64"] if call in INTEGER else ["float", "double"])
            callee = f"{type_name} @{pattern.format(SUFFIXES[type_name])}"
            declarations.add(f"declare {callee}({', '.join([type_name] * count)})")
            operands = ", ".join(operand(generator, type_name) for _ in range(count))
            print(f"  %v{number} = call {callee}({operands})")
            print(f"  store volatile {type_name} %v{number}, ptr %out")
        print("  ret void\n}")
    print("\n".join(sorted(declarations)))


if __name__ == "__main__":
    main()
