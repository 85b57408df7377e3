"""lit's configuration; `./dev test` passes the build folder as the parameter `build`.

Tests find nanopt, nanopt-cc and LLVM 22's tools (as opt, FileCheck, not, clang...) on PATH. `%root` is the
checkout and `%build` the build folder. The features for REQUIRES lines are `sanitizers`, `x86_64`, the
host's processor flags, such as `avx2` and `avx512f`, and the optional programs `rustc` and `ccache`.
"""

import os
import platform
import shutil
import site
from pathlib import Path

tests = Path(__file__).resolve().parent
site.addsitedir(str(tests))
from lit_format import FilesWithRunLines  # noqa: E402

build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()

config.name = "nanopt"
config.test_format = FilesWithRunLines(execute_external=True)
config.suffixes = [".ll", ".test", ".c", ".cpp"]
config.excludes = ["Inputs", "fuzz", "support"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "lit")
config.substitutions += [("%root", str(tests.parent)), ("%build", str(build))]
config.environment["PATH"] = os.pathsep.join([str(build), "/usr/lib/llvm-22/bin", os.environ["PATH"]])
config.environment["HOME"] = os.environ.get("HOME", "/")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# A sanitizer's report must not look like the exit status 1 that `not nanopt` expects.
config.environment["ASAN_OPTIONS"] = "abort_on_error=1:allocator_may_return_null=1"
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

config.available_features.add(platform.machine())
config.available_features.update(filter(shutil.which, ["rustc", "ccache"]))
if "NANOPT_SANITIZE:STRING=\n" not in (build / "CMakeCache.txt").read_text():
    config.available_features.add("sanitizers")
for line in Path("/proc/cpuinfo").read_text().splitlines():
    if line.startswith(("flags", "Features")):
        config.available_features.update(line.partition(":")[2].split())
