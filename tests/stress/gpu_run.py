#!/usr/bin/env python3
"""Runs the trials that gpu.py wrote. It needs only Python and NVIDIA's driver."""

import argparse
import ctypes
import lzma
import os
import pickle
import struct
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

THREADS = 128
SECONDS_PER_TRIAL = 120


class Launch(NamedTuple):
    """One block of THREADS threads, whose only argument points to a copy of `memory`."""

    kernel: str
    memory: bytes
    float_format: str = ""  # As in `struct`. In this format, any NaN equals any other.
    expected: bytes = b""  # By default, what the first build leaves in the memory.


class Trial(NamedTuple):
    builds: dict[str, bytes]  # PTX, by the way in which it was made.
    launches: list[Launch]


class Device:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))

    def call(self, function: str, *arguments: object) -> None:
        if error := self.driver[function](*arguments):
            sys.exit(f"{function} gave CUDA error {error}")

    def make(self, function: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.call(function, ctypes.byref(handle), *arguments)
        return handle

    def run(self, module: ctypes.c_void_p, launch: Launch) -> bytes:
        kernel = self.make("cuModuleGetFunction", module, launch.kernel.encode())
        size, result = ctypes.c_size_t(len(launch.memory)), ctypes.create_string_buffer(len(launch.memory))
        memory = self.make("cuMemAlloc_v2", size)
        self.call("cuMemcpyHtoD_v2", memory, launch.memory, size)
        arguments = ctypes.byref(ctypes.pointer(memory))
        self.call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", result, memory, size)
        self.call("cuMemFree_v2", memory)
        return result.raw


def differences(wanted: bytes, got: bytes, float_format: str) -> list[str]:
    form = float_format or "I"
    size = struct.calcsize(form)
    pairs = ((at, wanted[at : at + size], got[at : at + size]) for at in range(0, len(got), size))
    is_nan: Callable[[bytes], bool] = lambda bits: struct.unpack(form, bits) != struct.unpack(form, bits)
    return [
        f"{b[::-1].hex()} for {a[::-1].hex()} at byte {at}"
        for at, a, b in (pairs if wanted != got else [])
        if a != b and not (is_nan(a) and is_nan(b))
    ]


def run_trial(path: Path) -> bool:
    trial: Trial = pickle.loads(lzma.decompress(path.read_bytes()))
    device = Device()
    wanted = {launch.kernel: launch.expected for launch in trial.launches if launch.expected}
    agrees = True
    for build, ptx in trial.builds.items():
        module = device.make("cuModuleLoadData", ptx)
        for launch in trial.launches:
            got = device.run(module, launch)
            if wrong := differences(wanted.setdefault(launch.kernel, got), got, launch.float_format):
                print(f"{launch.kernel} {build}: {len(wrong)} wrong: {', '.join(wrong[:3])}", flush=True)
                agrees = False
    return agrees


def run_apart(path: Path) -> bool:
    """A fault on the device spoils the whole process, so each trial has its own."""
    command: list[str | Path] = ["timeout", str(SECONDS_PER_TRIAL), sys.executable, "-B", __file__, path]
    status = subprocess.run(command, check=False).returncode
    if status:
        print(f"{path.name} ended with status {status}", flush=True)
    return not status


def run_folder(folder: Path) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(run_apart, sorted(folder.glob("*.trial"))))
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return bool(verdicts) and all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a trial, or a folder of them")
    path = parser.parse_args().path
    sys.exit(not (run_folder if path.is_dir() else run_trial)(path))
