"""Float operations on awkward operands, once for a GPU to compute and once for nanopt to fold."""

import itertools
import random
import struct
from typing import NamedTuple

from gpu_run import Launch

CASES = 150


class Format(NamedTuple):
    name: str
    letter: str  # As in `struct`.
    bits: int
    fraction_bits: int


HALF, FLOAT, DOUBLE = Format("half", "e", 16, 10), Format("float", "f", 32, 23), Format("double", "d", 64, 52)
FLUSHES = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


class Operation(NamedTuple):
    name: str  # An intrinsic's starts with `@`.
    operand_count: int
    form: Format
    attributes: str = ""

    def apply(self, operands: list[str]) -> str:
        kind = self.form.name
        if self.name.startswith("@"):
            return f"call {kind} {self.name}({', '.join(f'{kind} {operand}' for operand in operands)})"
        return f"{self.name} {kind} {', '.join(operands)}"


ROUNDED = {"add": 2, "mul": 2, "div": 2, "fma": 3, "sqrt": 1}
NVVM = {f"{name}.{mode}": count for name, count in ROUNDED.items() for mode in ["rn", "rz", "rm", "rp"]}
NVVM |= dict.fromkeys(["ceil", "floor", "round", "trunc"], 1)
PORTABLE = dict.fromkeys(["fadd", "fsub", "fmul", "fdiv", "@llvm.minimum", "@llvm.maximumnum"], 2)
PORTABLE |= {"@llvm.fma": 3, "@llvm.sqrt": 1, "@llvm.rint": 1, "@llvm.ceil": 1, "@llvm.round": 1}
OPERATIONS = [
    *(
        Operation(f"@llvm.nvvm.{name}.{suffix}", count, form)
        for name, count in NVVM.items()
        for suffix, form in [("f", FLOAT), ("ftz.f", FLOAT), ("d", DOUBLE)]
    ),
    *(Operation(*entry, form) for entry, form in itertools.product(PORTABLE.items(), [HALF, FLOAT, DOUBLE])),
    *(Operation(*entry, FLOAT, FLUSHES) for entry in PORTABLE.items()),
]


def random_bits(rng: random.Random, form: Format) -> int:
    """Most are near zero, the least normal number, one or infinity, so that results land near those too."""
    top = (1 << (form.bits - form.fraction_bits - 1)) - 1
    one, full = top // 2, (1 << form.fraction_bits) - 1
    exponent = rng.choice([0, 1, 1, 2, one - 1, one - 1, one, one + 1, top - 1, top, rng.randrange(top)])
    fraction = rng.choice([0, 0, 1, 2, full, full - 1, full // 2 + 1, rng.randint(0, full)])
    return rng.getrandbits(1) << (form.bits - 1) | exponent << form.fraction_bits | fraction


def kernel(name: str, operation: Operation, cases: list[list[int]], uses_constants: bool) -> str:
    """Each case's result replaces its first operand in memory."""
    form, lines = operation.form, []
    for i, case in enumerate(cases):
        for j, bits in enumerate(case):
            lines.append(f"%at{i}.{j} = getelementptr {form.name}, ptr %memory, i32 {i * len(case) + j}")
            constant = f"bitcast i{form.bits} {bits} to {form.name}"
            lines.append(
                f"%in{i}.{j} = {constant if uses_constants else f'load {form.name}, ptr %at{i}.{j}'}"
            )
        lines.append(f"%out{i} = {operation.apply([f'%in{i}.{j}' for j in range(len(case))])}")
        lines.append(f"store {form.name} %out{i}, ptr %at{i}.0")
    head = f"define ptx_kernel void @{name}(ptr %memory) {operation.attributes} {{"
    is_first = ["%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()", "%first = icmp eq i32 %thread, 0"]
    branch = ["br i1 %first, label %work, label %done", "work:"]
    return "\n".join([head, *is_first, *branch, *lines, "br label %done", "done:", "ret void", "}\n"])


def fold_modules(seeds: range) -> tuple[str, str, list[Launch]]:
    """IR that loads its operands, IR that has them as constants, and the launches for either."""
    on_device = on_constants = 'target triple = "nvptx64-nvidia-cuda"\n'
    launches = []
    for seed in seeds:
        rng, operation = random.Random(seed), OPERATIONS[seed % len(OPERATIONS)]
        form = operation.form
        cases = [[random_bits(rng, form) for _ in range(operation.operand_count)] for _ in range(CASES)]
        name = f"{operation.name.lstrip('@').replace('.', '_')}_{form.name}_{seed}"
        on_device += kernel(name, operation, cases, False)
        on_constants += kernel(name, operation, cases, True)
        size = struct.calcsize(form.letter)
        memory = b"".join(bits.to_bytes(size, "little") for case in cases for bits in case)
        launches.append(Launch(name, memory, form.letter))
    return on_device, on_constants, launches
