"""Writes random functions in the form that a front end leaves: variables in allocas, and structured control.

They hold what Csmith's programs lack: odd widths, floats, vectors, poison flags, overlapping copies, pointer
arguments and recursion. Accesses stay in bounds and loops are short, so that most runs are defined.
"""

import random
from typing import NamedTuple

OBJECT_BYTES = 256
MOST_TRIPS = 7
INTEGERS = {"i1": 1, "i8": 1, "i16": 2, "i24": 3, "i32": 4, "i64": 8, "i128": 16}
FLOATS = {"float": 4, "double": 8}
VECTORS = {"<4 x i8>": 4, "<2 x i32>": 8, "<4 x i32>": 16}
SIZES = INTEGERS | FLOATS | VECTORS
SIGNATURE = ["i32", "i64", "i8", "float", "ptr", "ptr"]
WRAPPING = ["nsw", "nuw"]
FLAGS = {"add": WRAPPING, "sub": WRAPPING, "mul": WRAPPING, "shl": WRAPPING, "trunc": WRAPPING}
FLAGS |= {"or": ["disjoint"], "lshr": ["exact"], "zext": ["nneg"], "icmp": ["samesign"]}
ARITHMETIC = "add add add sub sub mul and and or xor shl lshr ashr udiv sdiv urem srem".split()
INTRINSICS = "smax smin umax umin uadd.sat usub.sat sadd.sat ssub.sat".split()
PREDICATES = "eq eq ne ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq one olt ole ogt oge ueq une ult ule ugt uge ord uno".split()
TARGETS = [
    ("x86_64-unknown-linux-gnu", "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    ("x86_64-unknown-linux-gnu", "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    ("aarch64-unknown-linux-gnu", "e-m:e-i64:64-i128:128-n32:64-S128"),
    ("aarch64_be-unknown-linux-gnu", "E-m:e-i64:64-i128:128-n32:64-S128"),
    ("i686-unknown-linux-gnu", "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128"),
]
PRELUDE = f"""@first = global [{OBJECT_BYTES} x i8] zeroinitializer, align 16
@second = global [{OBJECT_BYTES} x i8] zeroinitializer, align 16
@table = constant [{OBJECT_BYTES // 4} x i32] [{", ".join(f"i32 {i * i % 11 - 3}" for i in range(64))}]
declare void @observe(i64)
declare void @observe_quietly(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
"""


class Loop(NamedTuple):
    counter: str
    type: str
    latch: str
    exit: str


def width_of(type: str) -> int:
    return int(type.rstrip(">").rpartition("i")[2])


class Writer:
    """Writes one function. Each method that computes something returns the name of its value."""

    def __init__(self, seed: int, name: str, callees: list[str]):
        self.random, self.name, self.callees = random.Random(seed), name, callees
        self.lines: list[str] = []
        self.allocas: list[str] = []
        self.loops: list[Loop] = []
        self.open_labels: list[str] = []
        self.names = 0
        # A function keeps to a few types and objects, so that its parts meet.
        self.types = self.random.sample([*SIZES, "i32", "i32", "i64", "i8"], self.random.randint(1, 3))
        self.integers = [type for type in self.types if type in INTEGERS] or ["i32"]
        self.variables = [(self.alloca(type), type) for type in self.types + self.integers for _ in range(2)]
        self.arrays = [self.alloca(f"[{OBJECT_BYTES} x i8]") for _ in range(2)]
        self.objects = self.random.sample([*self.arrays, "%a4", "%a5", "@first", "@second"], 3)
        self.pointer = self.alloca("ptr")
        self.recurs = self.chance(0.1)
        self.poison_rate = [0, 0, 0.05, 0.2][seed // 2 % 4]  # The same as its callee's.

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def label(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def alloca(self, type: str) -> str:
        name = "%" + self.label()
        self.allocas.append(f"{name} = alloca {type}, align 16")
        return name

    def emit(self, instruction: str) -> str:
        name = "%" + self.label()
        self.lines.append(f"{name} = {instruction}")
        return name

    def end_block(self, terminator: str, following: str) -> None:
        self.lines += [terminator, f"{following}:"]

    def flagged(self, opcode: str) -> str:
        return (
            f"{opcode} {self.pick(FLAGS[opcode])}"
            if opcode in FLAGS and self.chance(self.poison_rate)
            else opcode
        )

    # Values

    def constant(self, type: str, number: int | None = None) -> str:
        if type in FLOATS:
            return self.pick(["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0x7FF0000000000000"])
        half = 1 << width_of(type) - 1
        if number is None:
            number = self.pick(
                [0, 0, 1, 1, -1, 2, 3, 4, 7, 8, -2, 255, half, half - 1, self.random.getrandbits(8)]
            )
        number = (number + half) % (2 * half) - half
        return f"splat (i{width_of(type)} {number})" if type in VECTORS else str(number)

    def convert(self, value: str, old: str, new: str) -> str:
        if old == new:
            return value
        if old not in INTEGERS or new not in INTEGERS:
            if old in FLOATS:
                value = self.emit(f"call i32 @llvm.fptosi.sat({old} {value})")
                return self.convert(value, "i32", new)
            if old in VECTORS:
                bits = f"i{8 * SIZES[old]}"
                return self.convert(self.emit(f"bitcast {old} {value} to {bits}"), bits, new)
            if new in FLOATS:
                return self.emit(f"{self.pick(['sitofp', 'uitofp'])} {old} {value} to {new}")
            bits = f"i{8 * SIZES[new]}"
            return self.emit(f"bitcast {bits} {self.convert(value, old, bits)} to {new}")
        opcode = "trunc" if width_of(new) < width_of(old) else self.pick(["sext", "zext"])
        return self.emit(f"{self.flagged(opcode)} {old} {value} to {new}")

    def leaf(self, type: str) -> str:
        kind = self.random.random()
        if kind < 0.2:
            return self.constant(type)
        if kind < 0.4 and type != "i1":
            return self.emit(f"load {type}, ptr {self.address(SIZES[type], for_reading=True)}, align 1")
        if kind < 0.55 and self.loops:
            place, own, _, _ = self.pick(self.loops)
        else:
            alike = [variable for variable in self.variables if variable[1] == type]
            place, own = self.pick(alike if alike and self.chance(0.8) else self.variables)
        return self.convert(self.emit(f"load {own}, ptr {place}"), own, type)

    def arithmetic(self, type: str, depth: int) -> str:
        left = self.value(type, depth)
        right = self.constant(type) if self.chance(0.4) else self.value(type, depth)
        if type in FLOATS:
            return self.emit(f"{self.pick(['fadd', 'fsub', 'fmul'])} {type} {left}, {right}")
        if self.chance(0.15):
            return self.emit(f"call {type} @llvm.{self.pick(INTRINSICS)}({type} {left}, {type} {right})")
        opcode = self.pick(ARITHMETIC if type != "i1" else ["and", "or", "xor", "add"])
        if opcode in ("shl", "lshr", "ashr") or opcode[1:] in ("div", "rem"):
            mask = self.constant(type, (1 << width_of(type).bit_length() - 1) - 1)
            right = self.emit(f"and {type} {right}, {mask}")
        if opcode[1:] in ("div", "rem"):
            right = self.emit(f"add {type} {right}, {self.constant(type, 1)}")
        return self.emit(f"{self.flagged(opcode)} {type} {left}, {right}")

    def chain(self, type: str) -> str:
        opcodes = self.pick([["add", "sub"], ["add"], ["mul"], ["xor"], ["and"], ["or"]])
        total = self.leaf(type)
        for _ in range(self.random.randint(2, 4)):
            total = self.emit(f"{self.flagged(self.pick(opcodes))} {type} {total}, {self.leaf(type)}")
        return total

    def value(self, type: str, depth: int = 2) -> str:
        kind = self.random.random()
        if not depth or kind < 0.3:
            return self.leaf(type)
        if kind < 0.35 and type not in FLOATS:
            return self.chain(type)
        if kind < 0.75:
            return self.arithmetic(type, depth - 1)
        if kind < 0.88:
            arms = ", ".join(f"{type} {self.value(type, depth - 1)}" for _ in range(2))
            return self.emit(f"select i1 {self.condition(depth - 1)}, {arms}")
        if kind < 0.94:
            return self.convert(self.condition(depth - 1), "i1", type)
        other = self.pick(["i8", "i16", "i32", "i64"])
        return self.convert(self.value(other, depth - 1), other, type)

    def condition(self, depth: int = 1) -> str:
        if depth and self.chance(0.25):
            first, second = self.condition(depth - 1), self.condition(depth - 1)
            arms = self.pick([f"i1 {second}, i1 false", f"i1 true, i1 {second}"])
            return self.emit(f"select i1 {first}, {arms}")
        type = self.pick([type for type in self.types if type in FLOATS] + self.integers)
        left = self.value(type, depth)
        right = self.constant(type) if self.chance(0.6) else self.value(type, 0)
        if type in FLOATS:
            return self.emit(f"fcmp {self.pick(FLOAT_PREDICATES)} {type} {left}, {right}")
        return self.emit(f"{self.flagged('icmp')} {self.pick(PREDICATES)} {type} {left}, {right}")

    def small(self, type: str) -> str:
        """At most MOST_TRIPS."""
        own = self.pick(self.integers)
        return self.emit(f"and {type} {self.convert(self.value(own, 0), own, type)}, {MOST_TRIPS}")

    def base(self) -> str:
        if self.chance(0.1):
            return self.emit(f"load ptr, ptr {self.pointer}")
        return self.pick(self.objects)

    def address(self, size: int, for_reading: bool = False) -> str:
        """Leaves room for 32 bytes."""
        place = "@table" if for_reading and self.chance(0.05) else self.base()
        if self.loops and self.chance(0.7):
            for loop, scale in zip(self.random.sample(self.loops, min(2, len(self.loops))), [size, 8 * size]):
                index = self.emit(f"load {loop.type}, ptr {loop.counter}")
                if scale <= 8 or (scale == size and size <= 16) or (size <= 2 and scale <= 16):
                    index = self.emit(f"{self.pick(['sext', 'zext'])} {loop.type} {index} to i128")
                    index = self.emit(f"trunc i128 {index} to i64")
                    place = self.emit(f"getelementptr inbounds [{scale} x i8], ptr {place}, i64 {index}")
        elif self.chance(0.1):
            place = self.emit(
                f"getelementptr inbounds [{min(size, 16)} x i8], ptr {place}, i32 {self.small('i32')}"
            )
        offset = self.pick([0, 0, min(size, 16), min(2 * size, 32), 4, 8, self.random.randrange(16)])
        return self.emit(f"getelementptr inbounds i8, ptr {place}, i64 {offset}") if offset else place

    # Statements

    def write(self, type: str, value: str, place: str) -> None:
        """Poison stays out of arrays: a small copy that becomes an integer would spread it, as in LLVM."""
        if self.poison_rate:
            value = self.emit(f"freeze {type} {value}")
        self.lines.append(f"store {type} {value}, ptr {place}, align 1")

    def assign(self, depth: int) -> None:
        place, type = self.pick(self.variables)
        self.lines.append(f"store {type} {self.value(type)}, ptr {place}")

    def accumulate(self, depth: int) -> None:
        place, type = self.pick([variable for variable in self.variables if variable[1] in INTEGERS])
        opcode = self.flagged(self.pick(["add", "add", "sub", "xor", "or"]))
        total = self.emit(f"{opcode} {type} {self.emit(f'load {type}, ptr {place}')}, {self.value(type, 1)}")
        self.lines.append(f"store {type} {total}, ptr {place}")

    def store(self, depth: int) -> None:
        type = self.pick([type for type in self.types if type != "i1"] or ["i8"])
        value = self.value(type, self.pick([0, 0, 2]))
        self.write(type, value, self.address(SIZES[type]))

    def store_row(self, depth: int) -> None:
        """One operation on neighbouring elements, in any order."""
        type = self.pick(["i8", "i16", "i32", "i64", "float"])
        opcode = self.pick(["fadd", "fmul"] if type in FLOATS else ["add", "sub", "xor", "mul"])
        target, source = self.address(SIZES[type]), self.address(SIZES[type], for_reading=True)
        other = self.value(type, 0)
        for lane in self.random.sample(range(4), 4) if self.chance(0.3) else range(4):
            loaded = self.emit(
                f"load {type}, ptr {self.emit(f'getelementptr {type}, ptr {source}, i64 {lane}')}, align 1"
            )
            result = self.emit(f"{self.flagged(opcode)} {type} {loaded}, {other}")
            place = self.emit(f"getelementptr {type}, ptr {target}, i64 {lane}")
            self.write(type, result, place)

    def transfer(self, depth: int) -> None:
        size = self.pick([1, 3, 4, 8, 8, 12, 16, 16, 32])
        length = self.small("i64") if self.chance(0.1) else size
        if self.chance(0.3):
            byte = self.constant("i8") if self.poison_rate else self.value("i8", 0)
            call = f"memset(ptr {self.address(size)}, i8 {byte}"
        elif self.chance(0.5):
            call = f"memmove(ptr {self.address(size)}, ptr {self.address(size, for_reading=True)}"
        else:
            temporary = self.alloca(f"[{size if length == size else 8} x i8]")
            source = self.address(size, for_reading=True)
            if self.chance(0.5):
                self.lines.append(f"call void @llvm.lifetime.start(ptr {temporary})")
            self.lines.append(
                f"call void @llvm.memcpy(ptr {temporary}, ptr {source}, i64 {length}, i1 false)"
            )
            self.pick([self.store, self.assign])(0)
            call = f"memcpy(ptr {self.address(size)}, ptr {temporary}"
        self.lines.append(f"call void @llvm.{call}, i64 {length}, i1 false)")

    def sweep(self, depth: int) -> None:
        """A nest of two loops that fills, copies or updates a small matrix, by rows or by columns."""
        type = self.pick(["i8", "i16", "i32", "float"])
        strides = self.pick([(1, 8), (8, 1), (8, 1), (1, 0), (0, 1), (0, self.small("i64"))])
        bounds = [self.pick([self.small("i64"), 3, 6]) for _ in strides]
        source, target = (
            self.emit(f"getelementptr {type}, ptr {self.base()}, i64 {self.pick([0, 0, 1, 7])}")
            for _ in range(2)
        )
        other, nest, index = self.value(type, 0), [], "0"
        for stride in reversed(strides):
            place, head = self.alloca("i64"), self.label()
            self.lines.append(f"store i64 0, ptr {place}")
            self.end_block(f"br label %{head}", head)
            counter = self.emit(f"load i64, ptr {place}")
            index = self.emit(f"add nsw i64 {index}, {self.emit(f'mul nsw i64 {counter}, {stride}')}")
            nest.append((place, head, counter))
            if self.chance(0.15):
                self.store(0)
        source, target = (
            self.emit(f"getelementptr {type}, ptr {base}, i64 {index}") for base in (source, target)
        )
        loaded = self.emit(f"load {type}, ptr {source}, align 1")
        changed = self.emit(f"{'fsub' if type in FLOATS else 'sub'} {type} {other}, {loaded}")
        self.write(type, self.pick([other, loaded, changed]), target)
        for (place, head, counter), bound in zip(reversed(nest), bounds):
            self.lines.append(f"store i64 {self.emit(f'add nsw i64 {counter}, 1')}, ptr {place}")
            following = self.label()
            again = self.emit(f"icmp slt i64 {self.emit(f'load i64, ptr {place}')}, {bound}")
            self.end_block(f"br i1 {again}, label %{head}, label %{following}", following)

    def repoint(self, depth: int) -> None:
        chosen = self.emit(f"select i1 {self.condition(0)}, ptr {self.base()}, ptr {self.base()}")
        self.lines.append(f"store ptr {chosen}, ptr {self.pointer}")

    def observe(self, depth: int) -> None:
        type = self.pick(self.types)
        value = self.convert(self.value(type, 0), type, "i64")
        self.lines.append(f"call void @{self.pick(['observe', 'observe_quietly'])}(i64 {value})")

    def arguments(self) -> list[str]:
        return [f"{type} {self.base() if type == 'ptr' else self.value(type, 0)}" for type in SIGNATURE]

    def call(self, depth: int) -> None:
        if self.callees and len(self.loops) < 2:
            place, type = self.pick(self.variables)
            result = self.emit(f"call i64 @{self.pick(self.callees)}({', '.join(self.arguments())})")
            self.lines.append(f"store {type} {self.convert(result, 'i64', type)}, ptr {place}")

    def leave(self, depth: int) -> None:
        """`break`, `continue`, `return`, or a `goto` to a label that is yet to be placed."""
        targets = ["done", *(label for loop in self.loops for label in (loop.latch, loop.exit))]
        if self.chance(0.3):
            self.open_labels.append(self.label())
            targets = self.open_labels[-1:]
        following = self.label()
        self.end_block(
            f"br i1 {self.condition()}, label %{self.pick(targets)}, label %{following}", following
        )

    def choose(self, depth: int) -> None:
        first, second, join = self.label(), self.label(), self.label()
        self.end_block(f"br i1 {self.condition()}, label %{first}, label %{second}", first)
        state = self.random.getstate()
        self.block(depth - 1)
        self.end_block(f"br label %{join}", second)
        if self.chance(0.15):
            # Both arms begin alike.
            seed = self.random.random()
            self.random.setstate(state)
            self.block(depth - 1)
            self.random.seed(seed)
        if self.chance(0.5):
            self.block(depth - 1)
        self.end_block(f"br label %{join}", join)

    def switch(self, depth: int) -> None:
        type = self.pick([type for type in self.integers if type != "i1"] or ["i8"])
        subject = self.small(type) if self.chance(0.6) else self.value(type, 1)
        labels = [self.label() for _ in range(self.random.randint(2, 5))]
        numbers = self.random.sample(range(-2, 8), self.random.randint(1, 8))
        cases = " ".join(f"{type} {number}, label %{self.pick(labels)}" for number in numbers)
        self.end_block(f"switch {type} {subject}, label %{self.pick(labels)} [ {cases} ]", labels[0])
        place, own = self.pick(self.variables)
        is_table = self.chance(0.5)
        for following in labels[1:]:
            if is_table:
                self.lines.append(f"store {own} {self.constant(own)}, ptr {place}")
            else:
                self.block(0)
            self.end_block(f"br label %{following if self.chance(0.2) else labels[-1]}", following)

    def repeat(self, depth: int) -> None:
        """The counter stays within 0 to MOST_TRIPS in the body, even after a `goto` into it."""
        type = self.pick(["i8", "i32", "i32", "i64"])
        loop = Loop(self.alloca(type), type, self.label(), self.label())
        self.allocas.append(f"store {type} 0, ptr {loop.counter}")
        head, body = self.label(), self.label()
        bound = self.small(type) if self.chance(0.6) else self.random.randint(1, MOST_TRIPS)
        low, step = self.pick([0, 0, 0, 1]), self.pick([1, 1, 1, 2, 3])
        start, limit, predicates = low, bound, ["slt", "sle", "ult", "ule"]
        if self.chance(0.25):
            start, limit, predicates, step = bound, low, ["sgt", "sge"], -step
        self.lines.append(f"store {type} {start}, ptr {loop.counter}")
        self.end_block(f"br label %{head}", head)
        counter = self.emit(f"load {type}, ptr {loop.counter}")
        test = self.emit(f"icmp {self.pick(predicates)} {type} {counter}, {limit}")
        self.end_block(f"br i1 {test}, label %{body}, label %{loop.exit}", body)
        self.loops.append(loop)
        outer_labels, self.open_labels = self.open_labels, []
        self.block(depth - 1)
        self.open_labels += outer_labels
        self.loops.pop()
        self.end_block(f"br label %{loop.latch}", loop.latch)
        following = self.emit(f"add {self.pick(['', 'nsw'])} {type} {counter}, {step}")
        self.lines.append(f"store {type} {following}, ptr {loop.counter}")
        self.end_block(f"br label %{head}", loop.exit)

    def block(self, depth: int) -> None:
        simple = [self.assign, self.store] * 4 + [self.accumulate, self.transfer, self.leave] * 2
        simple += [self.store_row, self.repoint, self.observe, self.sweep] + [self.call] * 3
        compound = [self.choose, self.repeat] * 6 + [self.switch] * 2
        for _ in range(self.random.randint(1, 2 + depth)):
            self.pick(simple + compound if depth > 0 else simple)(depth)
            if self.open_labels and self.chance(0.3):
                self.place_label()

    def place_label(self) -> None:
        label = self.open_labels.pop()
        self.end_block(f"br label %{label}", label)

    def begin(self) -> None:
        for place, type in self.variables:
            position = self.random.randrange(4)
            self.lines.append(
                f"store {type} {self.convert(f'%a{position}', SIGNATURE[position], type)}, ptr {place}"
            )
        for array in self.arrays:
            call = self.pick(
                [f"memset(ptr {array}, i8 0", f"memcpy(ptr {array}, ptr {self.pick(['@table', '%a4'])}"]
            )
            length = self.pick([OBJECT_BYTES] * 5 + [16, 40])
            self.lines.append(f"call void @llvm.{call}, i64 {length}, i1 false)")
        self.lines.append(f"store ptr {self.pick(self.objects)}, ptr {self.pointer}")

    def finish(self) -> None:
        while self.open_labels:
            self.place_label()
        self.end_block("br label %done", "done")
        total = self.value("i64", 0)
        for place, type in self.random.sample(self.variables, 2):
            total = self.emit(
                f"add i64 {total}, {self.convert(self.emit(f'load {type}, ptr {place}'), type, 'i64')}"
            )
        if self.chance(0.3):
            array = self.pick(self.arrays)
            self.lines.append(f"call void @llvm.memcpy(ptr @second, ptr {array}, i64 16, i1 false)")
        if self.recurs:
            rounds = self.emit("and i8 %a2, 3")
            self.end_block(f"br i1 {self.emit(f'icmp ne i8 {rounds}, 0')}, label %again, label %end", "again")
            arguments = self.arguments()
            arguments[2] = f"i8 {self.emit(f'sub i8 {rounds}, 1')}"
            rest = self.emit(f"call i64 @{self.name}({', '.join(arguments)})")
            self.end_block(
                f"ret i64 {self.emit(f'{self.pick(ARITHMETIC[2:10])} i64 {rest}, {total}')}", "end"
            )
        self.lines.append(f"ret i64 {total}")

    def function(self, linkage: str, depth: int) -> str:
        self.begin()
        self.block(depth)
        self.finish()
        kinds = [f"ptr dereferenceable({OBJECT_BYTES})" if type == "ptr" else type for type in SIGNATURE]
        if not linkage and not self.recurs and self.chance(0.3):
            kinds[4] += " noalias"
        parameters = ", ".join(f"{kind} noundef %a{position}" for position, kind in enumerate(kinds))
        attributes = self.pick(
            ["", "mustprogress", '"target-cpu"="x86-64-v3"' if not linkage else "noinline"]
        )
        body = "\n".join(self.allocas + self.lines)
        return f"define {linkage} i64 @{self.name}({parameters}) {attributes} {{\n{body}\n}}\n"


def generate_module(seed: int, count: int) -> str:
    """Each of the `count` public functions may call a local one of its own."""
    triple, layout = TARGETS[seed % len(TARGETS)]
    parts = [f'target triple = "{triple}"', f'target datalayout = "{layout}"', PRELUDE]
    for number in range(seed * count, (seed + 1) * count):
        parts.append(Writer(2 * number, f"local{number}", []).function("internal", 1))
        parts.append(
            Writer(2 * number + 1, f"public{number}", [f"local{number}"]).function("", 2 + number % 3)
        )
    return "\n".join(parts)
