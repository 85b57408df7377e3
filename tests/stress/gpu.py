#!/usr/bin/env python3
"""Holds nanopt's NVPTX code, its folding and nan_tag.h against an NVIDIA GPU of compute capability 8 or more.

With --write it only builds the trials, for gpu_run.py to run on another machine.
"""

import ctypes
import itertools
import lzma
import math
import pickle
import random
import re
import shutil
import struct
import sys
from pathlib import Path

import kernel_generator
import loop_generator
from gpu_folds import fold_modules
from gpu_run import THREADS, Launch, Trial, run_folder
from trial import LLVM, NO_OPTIMIZER, Failure, argument_parser, run, work_folder

HERE = Path(__file__).resolve().parent
INCLUDES = [f"-I{HERE}", f"-I{HERE.parents[1] / 'include'}", f"-DTHREADS={THREADS}"]
PROCESSOR = "sm_80"
AS_C = ["--target=nvptx64-nvidia-cuda", f"-march={PROCESSOR}", "-fno-math-errno"]
AS_CUDA = ["--cuda-device-only", f"--offload-arch={PROCESSOR}", "--cuda-feature=+ptx70", "-nogpuinc"]
PIPELINES = ["-O1", "-O2", "-O3", "-Oz", "-O3 -force-vector-width=4"]
BATCH = 20


class Builder:
    def __init__(self, nanopt: Path, folder: Path) -> None:
        self.nanopt, self.folder = nanopt, folder

    def make(self, output: str, *command: str | Path) -> Path:
        result = run(*command, "-o", output, folder=self.folder)
        if result.status:
            raise Failure(f"{Path(command[0]).name} ended with {result}")
        return self.folder / output

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def front_end(self, source: Path) -> Path:
        language = AS_CUDA if source.suffix == ".cu" else AS_C
        flags = [
            *language,
            *INCLUDES,
            "-nogpulib",
            "-nostdlibinc",
            "-w",
            "-O2",
            "-ffp-contract=off",
            *NO_OPTIMIZER,
        ]
        return self.make("plain.ll", LLVM / "clang", *flags, "-S", "-emit-llvm", source)

    def optimize(self, module: Path, pipeline: str) -> Path:
        return self.make("optimized.ll", self.nanopt, "-S", *pipeline.split(), module)

    def back_end(self, module: Path, level: str) -> bytes:
        return self.make("code.ptx", LLVM / "llc", level, f"-mcpu={PROCESSOR}", module).read_bytes()

    def every_build(self, source: Path) -> dict[str, bytes]:
        module = self.front_end(source)
        bare = self.write("bare.ll", re.sub(r"(?m)^declare .*@llvm\.nvvm\..*", "", module.read_text()))
        builds = {"unoptimized": self.back_end(module, "-O0")}
        builds |= {flags: self.back_end(self.optimize(module, flags), "-O2") for flags in PIPELINES}
        return builds | {"-O3 without declarations": self.back_end(self.optimize(bare, "-O3"), "-O2")}


def kernels_trial(builder: Builder, seeds: range) -> Trial:
    source = kernel_generator.PRELUDE + "".join(map(kernel_generator.generate_kernel, seeds))
    size = 4 * kernel_generator.WORDS_PER_THREAD * THREADS
    launches = [Launch(f"kernel_{seed}", random.Random(seed).randbytes(size)) for seed in seeds]
    return Trial(builder.every_build(builder.write("kernels.cu", source)), launches)


# Each thread runs the loop on arrays of its own, with a length of its own.
LOOP_KERNEL = """
__attribute__((nvptx_kernel)) void kernel_{seed}(char *memory) {{
  int64_t thread = __nvvm_read_ptx_sreg_tid_x(), *at = (int64_t *)(memory + thread * {stride});
  char *x = (char *)(at + 2 * RESULT_COUNT);
  int64_t length = {longest} - thread * {longest} / (THREADS - 1);
  loop_{seed}(x, x + {array}, x + 2 * {array}, at + RESULT_COUNT, at, length);
}}
"""
ELEMENT_FORMATS = {"F16": "e", "F32": "f", "F64": "d", "I8": "b", "I16": "h", "I32": "i", "I64": "q"}
RESULT_COUNT, SENTINEL = 24, 77  # As loop_harness.h has them.
RESULT_BYTES, LONGEST = 2 * RESULT_COUNT * 8, 200


def loop_memory(form: str) -> bytes:
    """Ties, zeros and NaNs are frequent in the arrays of some threads, and absent from others."""
    rng, memory = random.Random(form), b""
    specials = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1e-42] if form in "efd" else [0, -1, 127, -128]
    for _ in range(THREADS):
        spread, share = rng.choice([2, 60]), rng.choice([0, 0.01, 0.2])
        values = [
            rng.choice(specials) if rng.random() < share else rng.randint(-spread, spread)
            for _ in range(3 * LONGEST)
        ]
        values[rng.randrange(LONGEST)] = SENTINEL
        memory += bytes(RESULT_BYTES) + struct.pack(f"{len(values)}{form}", *values)
    return memory


def loops_trial(builder: Builder, seeds: range) -> Trial:
    memories = {form: loop_memory(form) for form in ELEMENT_FORMATS.values()}
    source, launches = loop_generator.PRELUDE, []
    for seed in seeds:
        function, row = loop_generator.generate_loop(seed)
        form = ELEMENT_FORMATS[row.split(", ")[2]]
        array = LONGEST * struct.calcsize(form)
        stride = RESULT_BYTES + 3 * array
        source += function + LOOP_KERNEL.format(seed=seed, stride=stride, array=array, longest=LONGEST)
        launches.append(Launch(f"kernel_{seed}", memories[form], form if form in "efd" else ""))
    return Trial(builder.every_build(builder.write("loops.c", source)), launches)


def folds_trial(builder: Builder, seeds: range) -> Trial:
    on_device, on_constants, launches = fold_modules(seeds)
    folded = builder.optimize(builder.write("constants.ll", on_constants), "-passes=instsimplify")
    builds = {"device": builder.write("device.ll", on_device), "folded": folded}
    return Trial({name: builder.back_end(module, "-O0") for name, module in builds.items()}, launches)


TAG_BYTES, TAGS_PER_THREAD = 32, 200
TAG_KERNEL = f"""
#include <nanopt/nan_tag.h>
#ifdef __NVCC__
#define TID threadIdx.x
#else
#define TID __nvvm_read_ptx_sreg_tid_x()
#endif
struct Row {{ char tag[{TAG_BYTES}]; unsigned long long of_float, of_double; }};
extern "C" __attribute__((global)) void tags(Row *rows) {{
  for (Row *row = rows + TID; row < rows + {TAGS_PER_THREAD} * THREADS; row += THREADS) {{
    row->of_float = 0x7FC00000 | nanopt_nan_payload_float(row->tag);
    row->of_double = 0x7FF8000000000000 | nanopt_nan_payload_double(row->tag);
  }}
}}
"""


def random_tag(rng: random.Random) -> bytes:
    number = max(
        0, rng.choice([rng.getrandbits(rng.randrange(70)), 2 ** rng.randrange(66) - rng.randrange(2)])
    )
    tag = rng.choice(["{:d}", "0{:o}", "0x{:x}", "0X{:X}", "{:x}"]).format(number).encode()
    at = rng.randint(0, len(tag))
    return rng.choice([tag, tag, tag[:at], tag[:at] + bytes([rng.randrange(1, 256)]) + tag[at:]])


def tags_trial(builder: Builder, seeds: range) -> Trial:
    """The host's glibc gives the expected NaNs."""
    libm, rng = ctypes.CDLL("libm.so.6"), random.Random(seeds[0])
    libm.nanf.restype, libm.nan.restype = ctypes.c_float, ctypes.c_double
    tags = [random_tag(rng) for _ in range(TAGS_PER_THREAD * THREADS)]
    row = struct.Struct(f"{TAG_BYTES}sf4xd")
    memory = b"".join(row.pack(tag, 0, 0) for tag in tags)
    expected = b"".join(row.pack(tag, libm.nanf(tag), libm.nan(tag)) for tag in tags)
    source = builder.write("tags.cu", TAG_KERNEL)
    builds = builder.every_build(source)
    if shutil.which("nvcc"):
        command = ["nvcc", f"-arch={PROCESSOR}", "-ptx", "-Werror=all-warnings", *INCLUDES]
        builds["nvcc"] = builder.make("code.ptx", *command, source).read_bytes()
    return Trial(builds, [Launch("tags", memory, expected=expected)])


def main() -> int:
    parser = argument_parser(__doc__, count=1000)
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="leave the trials here, and run none")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    plan = [(tags_trial, seeds), *itertools.product([kernels_trial, loops_trial, folds_trial], batches)]
    with work_folder(options.keep) as folder:
        builder, trials = Builder(options.nanopt, folder), options.write or folder
        trials.mkdir(exist_ok=True)
        for build, batch in plan:
            name = f"{build.__name__.removesuffix('_trial')}-{batch[0]}.trial"
            (trials / name).write_bytes(lzma.compress(pickle.dumps(build(builder, batch)), preset=2))
        print(f"Built {len(plan)} trials")
        return int(not (options.write or run_folder(trials)))


if __name__ == "__main__":
    sys.exit(main())
