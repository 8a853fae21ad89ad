"""The launcher's settings, all of which come from the environment."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from .messages import UsageError

CHECKOUT = Path(__file__).resolve().parents[2]
PATCHES = CHECKOUT / "cmake" / "patches"

TESTS_OPTION = "HEDDLE_BUILD_TESTS"
BENCH_OPTION = "HEDDLE_BUILD_BENCH"
MPI_OPTION = "HEDDLE_USE_MPI"
CPU_ARCH = "HEDDLE_CPU_ARCH"
GPU_ARCH = "HEDDLE_GPU_ARCH"

# What names a CUDA toolkit. The first comes before PATH, the others after it.
CUDA_VARIABLES = ("CUDAToolkit_ROOT", "CUDA_ROOT", "CUDA_HOME", "CUDA_PATH")

# Headroom for one nvcc or g++ process on a template-heavy file.
BYTES_PER_JOB = 2 << 30


class Settings(NamedTuple):
    cache: Path
    build_dir: Path
    trilinos_source: Path | None
    may_install: bool
    cmake_args: list[str]
    jobs: int

    def variable(self, name: str) -> str:
        """A CMake variable: its last -D in HEDDLE_CMAKE_ARGS, or else the environment's value."""
        return self.definition(name) or os.environ.get(name, "")

    def definition(self, name: str) -> str:
        pattern = re.compile(rf"(?:-D)?{re.escape(name)}(?::\w+)?=(.*)")
        values = [match[1] for match in map(pattern.fullmatch, self.cmake_args) if match]
        return values[-1] if values else ""

    def refuses_mpi(self) -> bool:
        return self.definition(MPI_OPTION).upper() in ("OFF", "0", "FALSE", "NO")

    def chosen_compiler(self) -> str:
        return self.definition("CMAKE_CXX_COMPILER") or os.environ.get("CXX", "")

    def obstacle_to_cuda(self) -> str | None:
        for path in (CHECKOUT, self.build_dir, self.cache):
            if re.search(r"[\s,']", str(path)):
                return (
                    f"a CUDA build cannot use '{path}': Kokkos's nvcc_wrapper breaks paths at spaces, commas and "
                    "quotes. The checkout, HEDDLE_BUILD_DIR and HEDDLE_CACHE must all be free of them."
                )
        return None


def read_settings() -> Settings:
    caches = _path("XDG_CACHE_HOME") or Path(os.path.expanduser("~/.cache"))
    try:
        cmake_args = shlex.split(os.environ.get("HEDDLE_CMAKE_ARGS", ""))
    except ValueError as error:
        raise UsageError(f"HEDDLE_CMAKE_ARGS cannot be split into arguments: {error}") from None
    return Settings(
        cache=_path("HEDDLE_CACHE") or caches / "heddle",
        build_dir=_path("HEDDLE_BUILD_DIR") or CHECKOUT / "build",
        trilinos_source=_path("HEDDLE_TRILINOS_SOURCE"),
        may_install=os.environ.get("HEDDLE_NO_INSTALL", "").lower() in ("", "0", "no", "off", "false"),
        cmake_args=cmake_args,
        jobs=_jobs(),
    )


def _path(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


def _jobs() -> int:
    value = os.environ.get("HEDDLE_JOBS")
    if not value:
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return max(1, min(cores, memory // BYTES_PER_JOB))
    if not re.fullmatch(r"[1-9][0-9]*", value):
        raise UsageError(f"HEDDLE_JOBS must be a positive whole number, not '{value}'")
    return int(value)
