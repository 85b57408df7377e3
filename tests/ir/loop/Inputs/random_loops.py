"""Prints a C program of random counted loops: `random_loops.py SEED FUNCTIONS`.

The loops vary in counter type, direction, stride, test and body, and run on bounds near the ends of their
types. Each function is first run as a model in which overflow and endless loops are noticed, so the program
compares only runs that are defined. It prints a checksum for each function.
"""

import random
import sys

TYPES = ["int", "int", "unsigned", "unsigned", "long", "unsigned long", "short", "unsigned char",
         "signed char"]
PRELUDE = """#include <stdio.h>
unsigned long memory[1024], *middle = memory + 512, total;
unsigned char bytes[1024];
int fuel, undefined;
#define PLAIN_STEP(T, a, b) ((T)((a) + (b)))
#define CHECKED_STEP(T, a, b) ({ __typeof__((a) + (b)) sum; \\
  if (__builtin_add_overflow(a, b, &sum) && (__typeof__(sum))-1 < 0) undefined = 1; (T)sum; })
#define PLAIN_INDEX(i) (i)
#define CHECKED_INDEX(i) ({ __int128 at = (i); if (at < -40 || at > 45) undefined = 1, at = 0; (long)at; })
#define PLAIN_TURN
#define CHECKED_TURN if (undefined || --fuel < 0) return undefined = 1;
static const long bounds[] = {0, 1, 2, 3, 5, 8, 13, 40, -1, -2, -7, 126, 127, -128, 250, 255, 32765, 32767,
  0x7ffffffc, 0x7fffffff, -0x80000000L, -0x7ffffffe, 0xfffffffc, 0xffffffff, 0x7ffffffffffffffd,
  0x7fffffffffffffff, -0x7fffffffffffffff, -0x7fffffffffffffff - 1};
typedef unsigned long Function(long, long);
static void run(int number, Function *model, Function *plain) {
  unsigned long sum = 0;
  for (unsigned a = 0; a < sizeof bounds / sizeof *bounds; a++)
    for (unsigned b = 0; b < sizeof bounds / sizeof *bounds; b++) {
      for (int is_model = 1; is_model >= 0; is_model--) {
        for (int i = 470; i < 590; i++) memory[i] = bytes[i] = i * 7 % 23;
        fuel = 300, total = 0, undefined &= !is_model;
        unsigned long result = undefined ? 0 : (is_model ? model : plain)(bounds[a], bounds[b]);
        if (!is_model && !undefined) sum = sum * 31 + result + total + memory[512] + memory[515] + bytes[514];
      }
    }
  printf("%d %lx\\n", number, sum);
}
"""


def bound(rng, outer):
    base = rng.choice(["a", "b", "a", "b", str(rng.choice([0, 1, 3, 4, 7, 20])), *outer])
    return f"({rng.choice(TYPES)}){base}" if rng.random() < 0.3 else base


def statement(rng, counter, kind, outer):
    near = f"STEP({kind}, {counter}, {rng.choice([-1, 1, 2, *outer])})"
    term = rng.choice([counter, counter, near])
    test = f"{term} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} ({kind}){bound(rng, outer)}"
    return rng.choice([
        f"s = s * 3 + {term};",
        f"s += {rng.choice([1, 5])};",
        f"s += (unsigned){term};",
        f"s ^= (long)(int){term};",
        f"s += middle[INDEX({term})];",
        f"middle[INDEX({term})] += s;",
        f"bytes[512 + INDEX({term})] = 3;",
        f"bytes[512 + INDEX({counter})] = bytes[{rng.choice([511, 513, 530])} + INDEX({counter})];",
        f"s += last, last = {rng.choice([counter, 'b'])};",
        "if (a == 5) break;",
        f"total += {term};",
        f"memory[515] += {term};",
        f"if ({test}) s += 9;",
        f"if ({test}) total = s;",
        f"if ({test}) break;",
        f"if ({test}) continue;",
        "if (a < b) s += 2; else s *= 5;",
        f"if (s % 7 == 6) return s + {counter};",
    ])


def loop(rng, outer):
    counter, kind = "ijk"[len(outer)], rng.choice(TYPES)
    stride = rng.choice([1, 1, 1, 2, 3, 4, 8]) * rng.choice([1, 1, -1])
    relation = rng.choice(["<", "<", "<=", "!="] if stride > 0 else [">", ">", ">=", "!="])
    tested = rng.choice([counter, counter, counter, f"STEP({kind}, {counter}, {stride})"])
    limit = f"({kind if rng.random() < 0.7 else rng.choice(TYPES)}){bound(rng, outer)}"
    body = [statement(rng, counter, kind, outer) for _ in range(rng.choice([0, 1, 1, 2, 3]))]
    if len(outer) < 2 and rng.random() < 0.3:
        body.insert(rng.randrange(len(body) + 1), loop(rng, [*outer, counter]))
    test, step = f"{tested} {relation} {limit}", f"{counter} = STEP({kind}, {counter}, {stride})"
    inside = "{ TURN " + " ".join(body) + " }"
    text = rng.choice([f"for (; {test}; {step}) {inside}"] * 3 + [f"do {inside} while ({step}, {test});"])
    if rng.random() < 0.1:
        text = f'_Pragma("unroll {rng.choice([2, 3, 4])}") {text}'
    after = f"s += {counter};" if rng.random() < 0.5 else ""
    return f"{{ {kind} {counter} = {bound(rng, outer)}; {text} {after} }}"


def main():
    rng, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print(PRELUDE)
    for number in range(count):
        body = " ".join(loop(rng, []) for _ in range(rng.choice([1, 1, 2])))
        for mode, attribute in ("CHECKED", "optnone, noinline"), ("PLAIN", "noinline"):
            text = body
            for macro in "STEP", "INDEX", "TURN":
                text = text.replace(macro, f"{mode}_{macro}")
            print(f"__attribute__(({attribute})) unsigned long {mode.lower()}{number}(long a, long b) {{")
            print(f"  unsigned long s = 1; long last = -1; {text} return s;\n}}")
    calls = "".join(f"  run({number}, checked{number}, plain{number});\n" for number in range(count))
    print(f"int main(void) {{\n{calls}}}")


main()
