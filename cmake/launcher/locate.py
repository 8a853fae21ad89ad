"""`heddle locate PART BACKEND`, by which the program has a part built when it first needs it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import record
from .build import build
from .cards import GPUS, Gpu, gpu_for_this_machine
from .messages import UsageError
from .settings import BENCH_OPTION, MPI_OPTION, Settings

USAGE = "usage: heddle locate PART host|valgrind|cuda|simt    (builds a part, such as sparse, and prints its path)"
SHARED_LIBRARIES = {"simt": "the emulator", "tools": "the Kokkos Tools library"}


def locate(settings: Settings, arguments: list[str]) -> Path:
    if len(arguments) != 2 or arguments[1] not in ("host", "valgrind", "cuda", "simt"):
        raise UsageError(USAGE)
    part, backend = arguments
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", part):
        raise UsageError(f"'{part}' is not the name of a part\n{USAGE}")
    if part in SHARED_LIBRARIES:
        if backend != "host":
            raise UsageError(f"{SHARED_LIBRARIES[part]} belongs to the host build: heddle locate {part} host")
        return build(settings, "host", f"heddle_{part}", {}) / "lib" / "heddle" / f"libheddle_{part}.so"
    if part.startswith("python-"):
        from . import python_peers  # slow to import

        return python_peers.interpreter(settings, part.partition("-")[2])
    if backend in ("host", "valgrind"):
        preset = suffix = backend
    else:
        preset, suffix = (gpu_for_this_machine() if backend == "cuda" else gpu_for_emulator(settings)).preset, "cuda"
    # A build that has found MPI by itself is not configured again, which would happen inside a job.
    lacks_mpi = part == "distributed" and not record.has_target(settings.build_dir / preset, f"heddle-{part}")
    if part == "distributed" and settings.refuses_mpi():
        raise UsageError(f"several ranks need MPI, and HEDDLE_CMAKE_ARGS turns {MPI_OPTION} off")
    needs = {BENCH_OPTION: part.endswith("-bench"), MPI_OPTION: lacks_mpi}
    folder = build(settings, preset, f"heddle-{part}", {option: "ON" for option, needed in needs.items() if needed})
    return folder / "libexec" / "heddle" / f"heddle-{part}-{suffix}"


def gpu_for_emulator(settings: Settings) -> Gpu:
    """The emulator runs any GPU build, so this is the one that takes least work to get."""
    return gpu_at_hand(settings) or GPUS["v100"]


def gpu_at_hand(settings: Settings) -> Gpu | None:
    """The GPU build that the user named, or one that needs no download."""
    named = os.environ.get("HEDDLE_SIMT_BUILD")
    if named:
        if named not in GPUS:
            raise UsageError(f"HEDDLE_SIMT_BUILD must be k40, v100 or h100, not '{named}'")
        return GPUS[named]
    for gpu in GPUS.values():
        if record.load(settings.build_dir / gpu.preset):
            return gpu
    from . import toolkit  # slow to import

    supported = (gpu for nvcc in toolkit.installed(settings) for gpu in GPUS.values() if nvcc.supports(gpu))
    return next(supported, None)
