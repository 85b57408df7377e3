"""Random C loops that select, search, reduce and store, each a function of its seed alone.

A loop is a traversal and a few statements. Statements are written in terms of X and Y, the current elements,
I, their index, and OUT, the current place to store; the traversal defines those.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field

TYPES = {
    "float": "F32",
    "double": "F64",
    "_Float16": "F16",
    "int8_t": "I8",
    "uint8_t": "I8",
    "int16_t": "I16",
    "uint16_t": "I16",
    "int32_t": "I32",
    "uint32_t": "I32",
    "int64_t": "I64",
    "uint64_t": "I64",
}
TYPE_WEIGHTS = [12, 6, 1, 1, 2, 1, 1, 3, 1, 1, 1]
ORDERS = ["<", "<=", ">", ">="]

PRELUDE = """\
#include "loop_harness.h"
#define NAN __builtin_nanf("")
#define INFINITY __builtin_inff()
#define isnan(v) __builtin_isnan(v)
"""


@dataclass
class Loop:
    """A loop under construction."""

    rng: random.Random
    type: str
    declarations: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    has_sentinel: bool = False
    keeps_state_in_memory: bool = False

    @property
    def is_float(self) -> bool:
        return TYPES[self.type].startswith("F")

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def declare(self, type_: str, start: str, result: str) -> str:
        slot = len(self.results)
        if (
            self.keeps_state_in_memory
            and type_ in ("T", "int64_t")
            and "+" not in result
            and self.chance(0.7)
        ):
            # `out` may overlap what the loop reads.
            places = [f"values[{slot}]"] * 2 + ["out[0]", "out[n / 2]"] if type_ == "T" else [f"at[{slot}]"]
            name = self.pick(*places)
            self.declarations.append(f"{name} = {start};" if type_ != "T" or self.chance(0.7) else "")
            self.results.append("")
            return name
        name = f"s{len(self.declarations)}"
        self.declarations.append(f"{type_} {name} = {start};")
        self.results.append(result.format(name=name, slot=len(self.results)))
        return name

    def element_state(self, start: str, *, any_zero: bool = False) -> str:
        # On x86, scalar code leaves the sign of fmax's zero open.
        return self.declare("T", start, "values[{slot}] = {name}" + (" + (T)0;" if any_zero else ";"))

    def number_state(self, start: str, type_: str = "") -> str:
        type_ = type_ or self.pick("int64_t", "int", "int", "unsigned", "uint8_t", "int16_t")
        return self.declare(type_, start, "at[{slot}] = (int64_t){name};")

    def builtin(self, name: str) -> str:
        return f"__builtin_{name}" + {"float": "f", "double": "", "_Float16": "f16"}[self.type]

    def start(self) -> str:
        floats = (
            ("INFINITY", "-INFINITY", "NAN", "-0.0")
            if self.is_float
            else ("(T)-1", "(T)(1ull << (8 * sizeof(T) - 1))")
        )
        return self.pick("0", "3", "(T)-5", "x[0]", "x[0]", "y[0]", *floats)

    def key(self) -> str:
        if self.chance(0.55):
            return "X"
        if self.is_float:
            return self.pick(
                f"{self.builtin('fabs')}(X)", "-X", "(T)(X - Y)", "(T)(X * X + Y)", "(X < 0 ? Y : X)"
            )
        return self.pick("(T)(X ^ Y)", "(T)((U)X - (U)Y)", "(T)(X >> 1)", "(X < Y ? X : Y)", "(T)(X / 3)")

    def condition(self) -> str:
        order = self.pick(*ORDERS)
        nan_tests = (
            ("!isnan(X)", "Y == Y", "isnan(Y)") if self.is_float else ("(X & 1)", "(Y && 100 / (Y | 0) > 2)")
        )
        return self.pick(
            f"X {order} Y", f"Y {order} 0", f"X {order} 40", "X != 0", "X == 100", "(I & 3) != 1", *nan_tests
        )

    def guarded(self, statement: str, probability: float = 0.25) -> str:
        return f"if ({self.condition()}) {{ {statement} }}" if self.chance(probability) else statement

    def beats(self, key: str, held: str) -> str:
        order = self.pick(*ORDERS)
        test = f"{key} {order} {held}" if self.chance(0.5) else f"{held} {order} {key}"
        test = f"!({test})" if self.chance(0.2) else test
        if self.is_float and self.chance(0.25):
            rules = (
                "{t} || isnan({k})",
                "{t} || isnan({h})",
                "!isnan({h}) && ({t} || isnan({k}))",
                "!isnan({k}) && {t}",
            )
            return "(" + self.pick(*rules).format(t=f"({test})", k=key, h=held) + ")"
        if self.chance(0.1):
            return (
                "("
                + self.pick("{t} && {c}", "{c} && {t}", "{t} || {c}").format(
                    t=f"({test})", c=self.condition()
                )
                + ")"
            )
        return f"({test})"

    def payloads(self) -> list[str]:
        def one() -> str:
            if self.chance(0.3):
                return f"{self.element_state(self.start())} = {self.pick('X', 'Y', '7', '(X > 0 ? Y : X)')};"
            number = self.pick("I", "I", "I", "3 * I + 1", "n - I", "I / 4", "1")
            return f"{self.number_state(self.pick('0', '-1'))} = {number};"

        return [one() for _ in range(self.rng.choice([0, 1, 1, 1, 2, 3]))]


def selection(loop: Loop) -> str:
    key, payloads, wider = (
        loop.key(),
        " ".join(loop.payloads()),
        "double" if loop.is_float else loop.pick("int64_t", "uint64_t"),
    )
    held = loop.declare(wider if loop.chance(0.2) else "T", loop.start(), "values[{slot}] = (T){name};")
    test = loop.beats(key, held)
    forms = [
        f"if ({test}) {{ {held} = {key}; {payloads} }}",
        f"if ({test}) {{ {payloads} {held} = {key}; }}",
        f"if ({test}) {{ {payloads} }} {held} = {test} ? {key} : {held};",
        f"{held} = {test} ? {held} : {key}; if ({held} == {key}) {{ {payloads} }}",
        f"if ({loop.beats(key, held)}) {{ {payloads} }} if ({test}) {held} = {key};",
    ]
    if loop.is_float:
        forms.append(f"if ({test}) {{ {held} = {key}; {payloads} if (isnan({held})) goto done; }}")
    return loop.guarded(loop.rng.choices(forms, [6, 2, 2, 1, 1, 1][: len(forms)])[0])


def intrinsic_extreme(loop: Loop) -> str:
    if not loop.is_float:
        return selection(loop)
    key, held = loop.key(), loop.element_state(loop.start(), any_zero=True)
    name = loop.pick("max", "min")
    function = loop.pick(
        loop.builtin(f"f{name}"), f"__builtin_elementwise_{name}imum", f"__builtin_elementwise_{name}imumnum"
    )
    before = f"if ({loop.beats(key, held)}) {{ {' '.join(loop.payloads())} }}" if loop.chance(0.25) else ""
    arguments = f"{held}, (T){key}" if loop.chance(0.5) else f"(T){key}, {held}"
    after = f"OUT = {held} + (T)0;" if loop.chance(0.1) and not loop.has_sentinel else ""
    return f"{before} {loop.guarded(f'{held} = {function}({arguments});')} {after}"


def reloaded_selection(loop: Loop) -> str:
    key = loop.pick("@", "@", f"{loop.builtin('fabs')}(@)" if loop.is_float else "(T)(@ ^ 5)")
    form = loop.rng.randrange(3)
    if form == 0:
        best = loop.number_state("0", loop.pick("int", "int64_t", "unsigned"))
        held, take = f"x[{best}]", f"{best} = I;"
    elif form == 1:
        best = loop.declare("const T *", "x", "at[{slot}] = {name} - x;")
        held, take = f"*{best}", f"{best} = &X;"
    else:
        held = loop.element_state(loop.start())
        take = f"{held} = X;"
    test = loop.beats(key.replace("@", "X"), key.replace("@", held))
    return f"if ({test}) {{ {take} {' '.join(loop.payloads())} }}"


def reduction(loop: Loop) -> str:
    total = loop.number_state(
        loop.pick("0", "1", "-1"), loop.pick("uint64_t", "unsigned", "uint8_t", "uint16_t", "_Bool")
    )
    inputs = [f"({loop.condition()})", "(uint64_t)I"]
    if not loop.is_float:
        inputs += ["(uint64_t)X", "(uint64_t)X * (uint64_t)Y", "(U)(X > Y ? (U)X - (U)Y : (U)Y - (U)X)"]
    step = loop.guarded(
        f"{total} {loop.pick('+=', '+=', '+=', '-=', '^=', '|=', '&=', '*=')} {loop.pick(*inputs)};"
    )
    return step + (f" OUT = (T)({total} & 63);" if loop.chance(0.2) and not loop.has_sentinel else "")


def last_match(loop: Loop) -> str:
    return f"if ({loop.condition()}) {{ {' '.join(loop.payloads())} }}"


def ranking(loop: Loop) -> str:
    key, first, order = loop.key(), loop.element_state(loop.start()), loop.pick(*ORDERS)
    if loop.chance(0.3):
        ties = loop.number_state("0", "unsigned")
        return f"if ({key} {order} {first}) {first} = {key}, {ties} = 1; else if ({key} == {first}) {ties}++;"
    second = loop.element_state(loop.start())
    if loop.chance(0.4):
        lower, upper = " ".join(loop.payloads()), " ".join(loop.payloads())
        otherwise = f"if ({loop.beats(key, second)}) {{ {second} = {key}; {upper} }}"
        return f"if ({key} {order} {first}) {{ {first} = {key}; {lower} }} else {otherwise}"
    take = " ".join(loop.payloads()) if loop.chance(0.3) else ""
    promote = f"{{ {second} = {first}; {first} = {key}; {take} }}"
    if loop.chance(0.5):
        return f"if ({key} {order} {first}) {promote} else if ({key} {order} {second}) {second} = {key};"
    return f"if ({key} {order} {second}) {{ if ({key} {order} {first}) {promote} else {second} = {key}; }}"


def early_exit(loop: Loop) -> str:
    test = loop.pick(
        "X == 100", "X > 63", "X > 62 && Y < 0", "X == Y", "X != X" if loop.is_float else "X == 0"
    )
    return f"if ({test}) {{ {' '.join(loop.payloads())} goto done; }}"


def store(loop: Loop) -> str:
    value = loop.pick(loop.key(), "Y", "(T)(I & 31)", "(T)((U)OUT + (U)X)")
    if not loop.is_float and loop.chance(0.3):
        value = loop.pick(
            "(T)((3 * (W)X + (W)Y + 2) >> 2)",
            "(T)(((W)X * (W)Y) >> 7)",
            "(T)(((W)X * (W)Y + 127) / 255)",
            "(T)(((W)X + (W)Y) % 200)",
            "(T)((W)X + (W)Y > 99 ? 99 : (W)X + (W)Y)",
        )
    if loop.chance(0.25):
        other = loop.guarded(f"OUT = {loop.pick('(T)((U)OUT + (U)Y)', 'X', '1')};", 0.5)
        return f"if ({loop.condition()}) OUT = {value}; {loop.pick('else', 'else', '')} {other}"
    return loop.guarded(f"OUT = {value};")


def shifted_store(loop: Loop) -> str:
    neighbour = loop.pick(
        "out[I - 1]",
        "out[I + 1]",
        "out[I + 2]",
        "out[I - 2]",
        "x[I - 1]",
        "x[I + 2]",
        "x[0]",
        "out[0]",
        "x[n - 1 - I]",
        "out[n - 1 - I]",
        "out[n / 2]",
    )
    return f"OUT = {loop.pick('X', 'Y')} > {neighbour} ? Y : {neighbour};"


def running_extreme(loop: Loop) -> str:
    key, held = loop.key(), loop.element_state(loop.start())
    steps = [loop.guarded(f"if ({loop.beats(key, held)}) {held} = {key};"), f"OUT = {held};"]
    return " ".join(steps if loop.chance(0.7) else reversed(steps))


def recurrence(loop: Loop) -> str:
    previous = loop.element_state(loop.start())
    use = loop.pick(f"OUT = {previous};", f"{loop.number_state('0', 'unsigned')} += X > {previous};")
    return f"{use} {previous} = {loop.key()};"


def latest_match(loop: Loop) -> str:
    latest = loop.element_state(loop.start())
    steps = [f"if ({loop.condition()}) {latest} = {loop.key()};", f"OUT = {latest};"]
    return " ".join(steps if loop.chance(0.7) else reversed(steps))


def unset_selection(loop: Loop) -> str:
    """The first element that counts wins without a comparison."""
    form = loop.rng.randrange(4)
    if form == 3:
        seen, low, high = loop.number_state("0", "int"), loop.element_state("0"), loop.element_state("0")
        bounds = f"if (X < {low}) {low} = X; else if (X > {high}) {high} = X;"
        return loop.guarded(f"if (!{seen}) {seen} = 1, {low} = X, {high} = Y; else {bounds}", 0.7)
    if form == 0:
        seen, held = loop.number_state("0", loop.pick("int", "_Bool")), loop.element_state(loop.start())
        unset, take = f"!{seen}", f"{seen} = 1; {held} = X;"
    elif form == 1:
        best = loop.number_state("-1", loop.pick("int", "int64_t"))
        unset, held, take = f"{best} < 0", f"x[{best}]", f"{best} = I;"
    else:
        best = loop.declare("const T *", "0", "at[{slot}] = {name} ? {name} - x : -1;")
        unset, held, take = f"!{best}", f"*{best}", f"{best} = &X;"
    return loop.guarded(
        f"if ({unset} || {loop.beats('X', held)}) {{ {take} {' '.join(loop.payloads())} }}", 0.7
    )


def append(loop: Loop) -> str:
    if loop.chance(0.2):
        count = loop.number_state("0", loop.pick("int", "int64_t"))
        decide = f"T key = {loop.key()}; int keeps = !!({loop.condition()});"
        return f"{{ {decide} out[{count}] = key; {count} += keeps; }}"
    if loop.chance(0.3):
        end = loop.declare("T *", "out", "at[{slot}] = {name} - out;")
        return f"if ({loop.condition()}) *{end}++ = {loop.key()};"
    count = loop.number_state("0", loop.pick("int", "int64_t", "uint64_t", "unsigned"))
    return f"if ({loop.condition()}) out[{count}++] = {loop.key()};"


Statement = Callable[[Loop], str]
READERS: dict[Statement, int] = {
    selection: 12,
    intrinsic_extreme: 4,
    reloaded_selection: 4,
    unset_selection: 3,
    reduction: 4,
    last_match: 2,
    ranking: 3,
    early_exit: 3,
}
WRITERS: dict[Statement, int] = {
    store: 5,
    shifted_store: 3,
    running_extreme: 2,
    recurrence: 1,
    latest_match: 1,
    append: 3,
}


def at_index(body: str, index: str) -> str:
    places = {"X": "x[I]", "Y": "y[I]", "OUT": "out[I]"}
    return re.sub(r"\bI\b", f"({index})", re.sub(r"\b(X|Y|OUT)\b", lambda name: places[name[0]], body))


def traverse(loop: Loop, body: str) -> str:
    """Runs the body for indices within [low, high)."""
    counter = loop.pick("int64_t", "int64_t", "int", "uint64_t", "unsigned")
    forward = f"for ({counter} i = low; i < high; i++) {{ {at_index(body, 'i')} }}"
    if loop.has_sentinel:
        return loop.pick(forward, f"for ({counter} i = 0;; i++) {{ {at_index(body, 'i')} }}")
    copies, row = loop.rng.choice([2, 3, 4, 8]), loop.pick("16", "24", "32", "64", "5", "(high / 3 + 1)")
    width = loop.pick(row, row, row, f"{row} - 1")
    unrolled = " ".join(at_index(body, f"i + {copy}") for copy in range(copies))
    in_row = f"for (int c = 0; c < {width}; c++) {{ {at_index(body, f'low + r * {row} + c')} }}"
    straight = " ".join(at_index(body, f"i + {copy}") for copy in range(8))
    forms = {
        forward: 12,
        f"for (int64_t i = high - 1; i >= low; i--) {{ {at_index(body, 'i')} }}": 2,
        f"for (const T *p = x + low; p != x + high; p++) {{ {at_index(body, 'p - x')} }}": 1,
        f"for ({counter} i = low; i < high; i += {copies}) {{ {at_index(body, 'i')} }}": 1,
        f"for ({counter} i = low, step = 1 + n % 3 / 2; i < high; i += step) {{ {at_index(body, 'i')} }}": 1,
        f'for (int64_t i = low; i + 8 <= high; i += 8) {{ {straight} __asm__ volatile(""); }}': 3,
        f"for (int64_t i = low; i + {copies} <= high; i += {copies}) {{ {unrolled} }}": 2,
        f"for ({counter} i = low; i + {copies - 1} < high; i += {copies}) {{ {unrolled} }}": 1,
        f"for (int64_t r = 0; r < (high - low) / {row}; r++) {in_row}": 3,
        f"if (high - low >= {row}) for (int64_t r = 0; r < 1; r++) {in_row}": 1,
    }
    return loop.rng.choices(list(forms), list(forms.values()))[0]


def column_nest(loop: Loop) -> str:
    """Walks down the columns of `out`, with statements on `values` around each."""
    pitch = loop.pick("20", "20", "22", "(2 + n % 19)")
    columns = loop.pick(pitch, f"{pitch} - 1", f"{pitch} - 1", f"{pitch} + 1")
    neighbour = f"out[(j + {loop.rng.randint(-1, 1)}) * {pitch} + i + {loop.pick('0', '0', '1', '-1')}]"
    before = loop.pick(
        "", "", "edge[i] = edge[i] > 0 ? (T)1 : (T)i;", "edge[i + 1] = edge[i] > 0 ? (T)0 : (T)i;"
    )
    after = loop.pick("", "", "edge[i] = edge[i] > 2 ? (T)3 : (T)i;", f"out[{pitch} + i] = 5;")
    other = loop.pick("edge[i]", "edge[i + 1]", "(T)(i - j)")
    inner = f"out[j * {pitch} + i] = {neighbour} > {other} ? {other} : (T)((U){neighbour} + 1);"
    loop.declarations.append("T edge[24]; __builtin_memset(edge, 0, sizeof edge); if (n < 6 * 22) return;")
    loop.results.append("__builtin_memcpy(values, edge, sizeof edge);")
    rows = f"for (int j = 2; j < n / {pitch} - 2; j++)" if loop.chance(0.3) else "for (int j = 2; j < 4; j++)"
    return f'for (int i = 0; i < {columns}; i++) {{ {before} _Pragma("nounroll") {rows} {inner} {after} }}'


def row_nest(loop: Loop) -> str:
    """Stores one or two numbers for each short row, or each pair."""
    width = loop.rng.choice([2, 2, 2, 3, 4, 4, 6, 8, 10, 12, 16])
    element = f"x[r * {width} + c]"
    summary = f"if ({loop.beats(element, 'best')}) best = {element}, column = c;"
    summary = at_index(summary, f"r * {width} + c")
    row = f"T best = y[r * {width}]; int column = 0; for (int c = 0; c < {width}; c++) {summary}"
    second = loop.pick("(T)column", "(T)(r & 15)", f"y[r * {width} + {width - 1}]")
    stores = loop.pick(
        "out[r] = best;", f"out[r] = {second};", f"out[2 * r] = best; out[2 * r + 1] = {second};"
    )
    return f"for (int64_t r = low; r < high / {width}; r++) {{ {row} {stores} }}"


def records(loop: Loop) -> str:
    """Computes each field of a short record alike, from fields of others and from constants."""
    width = loop.rng.choice([2, 2, 3, 4, 4, 8])
    shape = loop.pick("@", "(T)((U)@ * (U)@)", "(T)((U)@ - (U)@ * (U)@)", "(@ > @ ? @ : @)")
    fields: list[list[str]] = [[] for _ in range(width)]
    for _ in range(shape.count("@")):
        array = loop.pick("x", "x", "y", "")
        for slot, leaves in enumerate(fields):
            offset = slot if loop.chance(0.6) else loop.rng.randrange(width)
            is_load = array and loop.chance(0.9)
            leaves.append(
                f"{array}[r * {width} + {offset}]" if is_load else loop.pick("3", "(T)2", "(T)(n & 7)")
            )
    values = ", ".join(shape.replace("@", "{}").format(*leaves) for leaves in fields)
    stores = " ".join(f"out[r * {width} + {slot}] = record[{slot}];" for slot in range(width))
    return f"for (int64_t r = low; r < high / {width}; r++) {{ T record[] = {{{values}}}; {stores} }}"


def generate_loop(seed: int) -> tuple[str, str]:
    """The function's source, and its row in the harness's table."""
    rng = random.Random(seed)
    loop = Loop(rng, rng.choices(list(TYPES), TYPE_WEIGHTS)[0])
    loop.has_sentinel = loop.chance(0.08)
    loop.keeps_state_in_memory = loop.chance(0.2) and not loop.has_sentinel
    kinds = (
        READERS
        if loop.has_sentinel or loop.chance(0.45)
        else READERS | {kind: 3 * weight for kind, weight in WRITERS.items()}
    )
    chosen = rng.choices(list(kinds), list(kinds.values()), k=rng.choice([1, 1, 1, 2, 2, 3]))
    body = " ".join(kind(loop) for kind in chosen)
    if loop.has_sentinel:
        stop = f"if (X == 77) {{ {loop.number_state('-1', 'int64_t')} = I; goto done; }}"
        body = f"{stop} {body}" if loop.chance(0.7) else f"{body} {stop}"
    margin = 2 if shifted_store in chosen else 0
    wide = "int" if TYPES[loop.type] == "I8" else "uint64_t"
    name = f"loop_{seed}"
    code = traverse(loop, body)
    if loop.chance(0.15) and not loop.has_sentinel:
        code = rng.choice([column_nest, row_nest, records])(loop)
    source = f"""
static void {name}(const void *first, const void *second, void *third, void *fourth,
    int64_t *at, int64_t n) {{
  typedef {loop.type} T;
  typedef {loop.type if loop.is_float else "uint64_t"} U;
  typedef {wide} W;
  const T *x = first, *y = second;
  T *out = third, *values = fourth;
  const int64_t low = {margin + (not loop.has_sentinel and loop.chance(0.3))}, high = n - {margin};
  if (high < low || !n) return;
  {" ".join(loop.declarations)}
  {code}
done:;
  {" ".join(loop.results)}
}}
"""
    return source, f'{{{name}, "{name}", {TYPES[loop.type]}, {int(loop.has_sentinel)}}},\n'


def generate_file(seeds: range) -> str:
    """A C file that defines the table named by the macro CASES."""
    sources, rows = zip(*map(generate_loop, seeds), strict=True)
    return f"{PRELUDE}{''.join(sources)}\nconst LoopCase CASES[] = {{\n{''.join(rows)}{{0}}}};\n"
