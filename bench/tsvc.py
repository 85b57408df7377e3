"""The TSVC vectorizer suite, taken at run time from the copy in Debian's gcc-12-source.

GCC keeps each loop as a test of its own. They are joined into one file, with fewer repetitions, and with the
calls that begin and end each loop turned into a stopwatch.
"""

import re
import sys
from pathlib import Path
from statistics import geometric_mean

from measure import EXACT_FLOATS, Command, Settings, packaged_file, run

FLAGS = ["-std=gnu11", "-w", "-fno-pie"]
STOPWATCH = r"""
#include <time.h>
static double began, spent;
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
void begin(const char *name) { initialise_arrays(name); began = now(); }
real_t finish(const char *name) { spent = now() - began; return calc_checksum(name); }
static void timed(test_function_t loop, const char *name, void *info) {
  struct args_t arguments = {.arg_info = info};
  spent = 0;
  double result = loop(&arguments);
  printf("%s %g %a\n", name, spent ? spent : now() - began, isnan(result) ? NAN : result);
}
"""


def loops_source(support: str, tests: list[str]) -> str:
    loops = "".join(test.partition('"tsvc.h"')[2].partition("int main")[0] for test in tests)
    loops = re.sub(r"(int nl = 0; nl < )([^;]*);", r"\1 8 + (\2) / 2000;", loops)
    loops = loops.replace("initialise_arrays(", "begin(").replace("calc_checksum(", "finish(")
    arrays = support.partition("real_t sum1d")[0].replace("#pragma", "//")
    arrays = re.sub(r"(?m)^(__attribute__\(\(aligned.*\)\)\)(?=\s)|real_t\* )", r"extern \1", arrays)
    return f"{arrays}void begin(const char *); real_t finish(const char *);\n{loops}"


def main_source(support: str, tests: list[str]) -> str:
    calls = [re.findall(r"\brun(\(&(\w+).*;)", test)[0] for test in tests]
    declarations = "".join(f"real_t {name}(struct args_t *);" for _, name in calls)
    setup = "int n1 = 1, n3 = 1, *ip; real_t s1, s2; init(&ip, &s1, &s2);"
    body = "".join(f"timed{arguments}" for arguments, _ in calls)
    return f"{support}{STOPWATCH}{declarations}\nint main(void) {{ {setup} {body} }}\n"


def write_sources(folder: Path) -> None:
    archive = packaged_file("gcc-12-source", "dfsg.tar.xz")
    run("tar", "-C", folder, "-xf", archive, "--wildcards", "*/gcc.dg/vect/tsvc/*")
    support = "#include <sys/time.h>\n" + next(folder.rglob("tsvc.h")).read_text()
    tests = [path.read_text() for path in sorted(folder.rglob("vect-tsvc-*.c"))]
    (folder / "loops.c").write_text(loops_source(support, tests))
    (folder / "main.c").write_text(main_source(support, tests))
    run("cc", "-O1", *FLAGS, *EXACT_FLOATS, "-c", folder / "main.c", "-o", folder / "main.o")


def build(compiler: Command, program: Path) -> Path:
    folder = program.parent
    run(*compiler, *FLAGS, "-c", folder / "loops.c", "-o", folder / "loops.o")
    run("cc", "-no-pie", folder / "main.o", folder / "loops.o", "-o", program, "-lm")
    return program


def results(program: Path) -> dict[str, tuple[float, str]]:
    """Each loop's seconds and checksum."""
    rows = map(str.split, run(program).splitlines())
    return {name: (float(seconds), checksum) for name, seconds, checksum in rows}


def race_tsvc(settings: Settings) -> None:
    write_sources(settings.scratch)
    expected = results(build(["clang-22", "-O0", *EXACT_FLOATS], settings.scratch / "reference"))
    programs = [build(cc, settings.scratch / str(k)) for k, cc in enumerate(settings.compilers)]
    turns = [[results(program) for program in programs] for _ in range(settings.rounds)]
    if wrong := [name for name in expected if turns[0][0][name][1] != expected[name][1]]:
        sys.exit(f"WRONG: {' '.join(wrong)}")

    def speed_up(name: str) -> float:
        theirs = min(peer[name][0] for turn in turns for peer in turn[1:])
        return theirs / min(turn[0][name][0] for turn in turns)

    for name in sorted(expected, key=speed_up):
        if re.search(settings.only, name):
            print(f"{name:8} {speed_up(name):6.2f}x")
    mean, slow = geometric_mean(map(speed_up, expected)), sum(speed_up(name) < 0.8 for name in expected)
    print(f"{len(expected)} loops exact; {mean:.2f}x the fastest peer; {slow} below 0.8x")
