"""Choosing the C++ compiler."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from .cards import Gpu
from .messages import UsageError, say
from .process import answer
from .requirements import GXX, GXX_11, Tool
from .settings import Settings

NEWEST_GCC_FOR_CUDA_11 = 11


def choose(settings: Settings, gpu: Gpu | None) -> Tool:
    """The compiler for a build. Only one that the user did not name may still have to be installed."""
    chosen = settings.chosen_compiler()
    if chosen and not shutil.which(chosen):
        advice = ". It must be one program: put options in CXXFLAGS" if " " in chosen else ""
        raise UsageError(f"the C++ compiler '{chosen}' was not found{advice}")
    tool = GXX._replace(program=chosen) if chosen else GXX
    if not gpu or gpu.preset != "k40" or _suits_cuda_11(tool.program):
        return tool
    if chosen:
        say(f"{chosen} is too new for CUDA 11, so the k40 build uses {GXX_11.program}")
    return GXX_11


def path_of(tool: Tool) -> Path:
    # Links stay as they are: clang++ and MPI wrappers go by the name that they are called with.
    return Path(os.path.abspath(shutil.which(tool.program) or tool.program))


def _suits_cuda_11(program: str) -> bool:
    major = (answer([program, "-dumpversion"]) or "").strip().partition(".")[0]
    return major.isdigit() and int(major) <= NEWEST_GCC_FOR_CUDA_11
