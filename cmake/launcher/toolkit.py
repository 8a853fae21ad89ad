"""Finding or fetching a CUDA toolkit that supports a card."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import Iterator, NamedTuple

from . import apt, conda, debian_cuda
from .cache import Entry
from .cards import Gpu
from .messages import LauncherError, say
from .prefixes import is_ignored
from .process import Log, answer
from .settings import CUDA_VARIABLES, Settings

USUAL_ROOT = "/usr/local/cuda"

# CUDA 12.9 is the last to support the V100.
CONDA_PACKAGES = (
    "cuda-nvcc-tools",
    "cuda-nvcc-impl",
    "cuda-cudart-dev",
    "cuda-driver-dev",
    "cuda-cccl",
    "libcusparse-dev",
    "cuda-version=12.9",
)
OLDEST_CAPABILITY_FROM_CONDA = 50


class Toolkit(NamedTuple):
    nvcc: Path
    version: tuple[int, ...]
    capabilities: tuple[int, ...]

    @property
    def root(self) -> Path:
        # Debian keeps only the compiler in this folder, and the headers and libraries under /usr.
        root = self.nvcc.parent.parent
        return Path("/usr") if root == Path("/usr/lib/nvidia-cuda-toolkit") else root

    def supports(self, gpu: Gpu) -> bool:
        return gpu.capability in self.capabilities

    def flags(self) -> list[str]:
        """What the PTX emulator needs of every file: PTX that it can read, and a runtime that it can replace."""
        uncompressed = ["--no-compress"] if self.version >= (12,) else ["-Xfatbin", "-compress=false"]
        return [*uncompressed, "-cudart", "shared", "-Wno-deprecated-gpu-targets"]


def inspect(nvcc: Path) -> Toolkit | None:
    version = re.search(r"\bV(\d+)\.(\d+)\.(\d+)", answer([nvcc, "--version"]) or "")
    if not version:
        return None
    capabilities = tuple(map(int, re.findall(r"sm_(\d+)\b", answer([nvcc, "--list-gpu-code"]) or "")))
    return Toolkit(_behind_scripts(nvcc), tuple(map(int, version.groups())), capabilities)


def installed(settings: Settings) -> Iterator[Toolkit]:
    """The toolkits of this machine, the preferred one first."""
    named = [settings.variable(name) for name in CUDA_VARIABLES]
    folders = [named[0] and f"{named[0]}/bin", *os.get_exec_path()]
    folders += [f"{root}/bin" for root in (*named[1:], USUAL_ROOT) if root and not is_ignored(settings, Path(root))]
    programs = (shutil.which("nvcc", path=folder) for folder in folders if folder)
    for program in dict.fromkeys(Path(program).resolve() for program in programs if program):
        toolkit = inspect(program)
        if toolkit:
            yield toolkit


def find(settings: Settings, gpu: Gpu) -> Toolkit | None:
    """An installed toolkit that supports the card, or else the one in the cache."""
    found = next((toolkit for toolkit in installed(settings) if toolkit.supports(gpu)), None)
    return found or (fetch(settings, gpu) if _entry(settings, gpu).is_complete() else None)


def obstacle(settings: Settings, gpu: Gpu) -> str | None:
    """Why `fetch` cannot work, if it cannot."""
    return conda.obstacle(settings) if is_from_conda(gpu) else apt.obstacle_to_download(settings)


def fetch(settings: Settings, gpu: Gpu) -> Toolkit:
    entry = _entry(settings, gpu)

    def make(scratch: Path, log: Log) -> None:
        if is_from_conda(gpu):
            say(f"downloading CUDA 12.9 from conda-forge for the {gpu.preset} build")
            conda.create(entry.path, CONDA_PACKAGES, scratch, log)
        else:
            say(f"downloading CUDA 11 from the distribution's non-free packages for the {gpu.preset} build (1 GB)")
            debian_cuda.create(entry.path, scratch, log)

    toolkit = inspect(entry.ensure(make) / "bin" / "nvcc")
    if not toolkit:
        raise LauncherError(f"the nvcc in {entry.path} does not run. Delete that folder to fetch it again.")
    return toolkit


def is_from_conda(gpu: Gpu) -> bool:
    return gpu.capability >= OLDEST_CAPABILITY_FROM_CONDA


def _entry(settings: Settings, gpu: Gpu) -> Entry:
    if is_from_conda(gpu):
        return Entry(settings.cache, "cuda-12", CONDA_PACKAGES)
    return Entry(settings.cache, "cuda-11", [debian_cuda.PACKAGES, debian_cuda.LAYOUT, debian_cuda.NVCC_PROFILE])


def _behind_scripts(nvcc: Path) -> Path:
    """The compiler itself, where `nvcc` is a script that starts it from another folder."""
    with nvcc.open("rb") as file:
        head = file.read(4096)
    match = re.search(rb'^exec "?(/[^"\s]+/nvcc)"? "\$@"', head, re.MULTILINE) if head.startswith(b"#!") else None
    return Path(os.fsdecode(match[1])).resolve() if match else nvcc
