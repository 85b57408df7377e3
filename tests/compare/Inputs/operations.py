"""Prints a module with a function for each operation and type, on seeded operands that keep it defined."""

import random

generator = random.Random(1)
INTEGERS = ["i1", "i7", "i8", "i16", "i32", "i64", "i128"]
FLOATS = {"half": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
cases = []


def number(kind):
    width = int(kind[1:])
    return generator.choice([0, 1, -1, 1 << width - 1, *[generator.getrandbits(width)] * 4]) % (1 << width)


def vector(kind, values):
    return f"<{len(values)} x {kind}> <" + ", ".join(f"{kind} {value}" for value in values) + ">"


def lanes(kind, count=4):
    return vector(kind, [number(kind) for _ in range(count)])


def case(kind, width, *lines):
    """The last line computes a value of this kind, which is folded into 64 bits."""
    cases.append([*lines[:-1], f"%r = {lines[-1]}", f"%bits = bitcast {kind} %r to i{width}",
                  f"%all = {'zext' if width < 128 else 'bitcast'} i{width} %bits to i128",
                  "%mixed = urem i128 %all, 18446744073709551557", "%result = trunc i128 %mixed to i64",
                  "ret i64 %result"])


for t in INTEGERS:
    w = int(t[1:])
    for op in "add sub mul and or xor".split():
        case(t, w, f"{op} {t} {number(t)}, {number(t)}")
    for op in "shl lshr ashr".split():
        case(t, w, f"{op} {t} {number(t)}, {generator.randrange(w)}")
    for op in "udiv sdiv urem srem".split() * (w > 1):
        case(t, w, f"{op} {t} {number(t)}, {generator.randrange(1, 1 << w - 1)}")
    for op in "eq ne ult ule ugt uge slt sle sgt sge".split():
        case("i1", 1, f"icmp {op} {t} {number(t)}, {number(t)}")
    for op in "smax umin sadd.sat usub.sat".split():
        case(t, w, f"call {t} @llvm.{op}({t} {number(t)}, {t} {number(t)})")
    for op in "fshl fshr".split():
        case(t, w, f"call {t} @llvm.{op}({t} {number(t)}, {t} {number(t)}, {t} {number(t)})")
    for op in "add mul and or xor smax smin umax umin".split():
        case(t, w, f"call {t} @llvm.vector.reduce.{op}({lanes(t)})")
    case("i1", 1, f"%pair = call {{{t}, i1}} @llvm.sadd.with.overflow({t} {number(t)}, {t} {number(t)})",
         f"extractvalue {{{t}, i1}} %pair, 1")

for t, w in FLOATS.items():
    def operands():
        return [line for name in "xy" for line in (
            f"%{name}0 = sitofp i32 {generator.randrange(-999, 999)} to {t}", f"%{name}1 = uitofp i8 7 to {t}",
            f"%{name} = fdiv {t} %{name}0, %{name}1")]
    for op in "fadd fsub fmul fdiv".split():
        case(t, w, *operands(), f"{op} {t} %x, %y")
    for op in "olt ueq oge une".split():
        case("i1", 1, *operands(), f"fcmp {op} {t} %x, %y")
    case(t, w, *operands(), f"call {t} @llvm.copysign({t} %x, {t} %y)")
    case("i32", 32, *operands(), f"fptosi {t} %x to i32")

for _ in range(4):
    V, mask = "<4 x i16>", vector("i1", [generator.getrandbits(1) for _ in range(4)])
    memory = ["%p = alloca <8 x i16>", f"store {lanes('i16', 8)}, ptr %p",
              f"%each = getelementptr i16, ptr %p, {vector('i64', generator.sample(range(4), 4))}"]
    for name, address in [("load", "ptr %p"), ("expandload", "ptr %p"), ("gather", "<4 x ptr> align 2 %each")]:
        case(V, 64, *memory, f"call {V} @llvm.masked.{name}({address}, {mask}, {lanes('i16')})")
    for name, address in [("store", "ptr %p"), ("compressstore", "ptr %p"), ("scatter", "<4 x ptr> align 2 %each")]:
        case(V, 64, *memory, f"call void @llvm.masked.{name}({lanes('i16')}, {address}, {mask})", f"load {V}, ptr %p")
    case(V, 64, f"call {V} @llvm.experimental.vector.compress({lanes('i16')}, {mask}, {lanes('i16')})")
    case(V, 64, f"shufflevector {lanes('i16')}, {lanes('i16')}, {vector('i32', generator.sample(range(8), 4))}")
    case(V, 64, f"select {mask}, {lanes('i16')}, {lanes('i16')}")
    case(V, 64, f"call {V} @llvm.vector.reverse({lanes('i16')})")
    case("i16", 16, f"bitcast {lanes('i1', 16)} to i16")
    case("<2 x i64>", 128, f"call <2 x i64> @llvm.x86.sse2.psad.bw({lanes('i8', 16)}, {lanes('i8', 16)})")
    for op in "xchg add sub nand max umin".split():
        case("i16", 16, *memory, f"atomicrmw {op} ptr %p, i16 {number('i16')} seq_cst", "load i16, ptr %p")

print('@line = constant [40 x i8] c"define i64 @case%04d() { ret i64 %ld }\\0A\\00"')
print("declare i32 @printf(ptr, ...)\ndeclare <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8>, <16 x i8>)")
for position, lines in enumerate(cases):
    print(f"define i64 @case{position:04}() {{", *lines, "}", sep="\n")
print("define i32 @main() {")
for position in range(len(cases)):
    print(f"%v{position} = call i64 @case{position:04}()")
    print(f"call i32 (ptr, ...) @printf(ptr @line, i32 {position}, i64 %v{position})")
print("ret i32 0\n}")
