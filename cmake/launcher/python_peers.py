"""The benchmarks' peers that are Python packages, in an environment of their own.

They come from PyPI, unless a name in their list starts with conda-forge::, as PyTorch's does: PyPI's brings gigabytes
of CUDA libraries with it.
"""

from __future__ import annotations

import sys
from pathlib import Path

from . import conda
from .cache import Entry
from .messages import LauncherError, UsageError, say
from .process import Log
from .settings import CHECKOUT, Settings

CONDA_PREFIX = "conda-forge::"


def interpreter(settings: Settings, folder: str) -> Path:
    """A Python with the packages that a folder of perf/peers lists."""
    listing = CHECKOUT / "perf" / "peers" / folder / "packages.txt"
    if not listing.is_file():
        raise UsageError(f"there are no Python peers named '{folder}'")
    listed = listing.read_text().split()
    packages = [name.replace(CONDA_PREFIX, "") for name in listed]
    from_conda = packages != listed
    entry = Entry(settings.cache, f"python-{folder}", [listed] if from_conda else [listed, sys.version_info[:2]])
    python = entry.path / "bin" / "python"
    obstacle = conda.obstacle(settings) if from_conda or not settings.may_install else None
    if obstacle and not entry.is_complete():
        cause = obstacle[0].upper() + obstacle[1:]
        raise LauncherError(f"{cause}. Name a Python with {', '.join(packages)} in HEDDLE_PEER_PYTHON.")

    def install_with_conda(scratch: Path, log: Log) -> None:
        say(f"installing {', '.join(packages)} from conda-forge, which may take 2 GB and some minutes")
        # This prefix is on no program's run path, and its packages need the runtimes that they were built for.
        conda.create(entry.path, packages, scratch, log, keep_runtimes=True)

    def install_with_pip(_scratch: Path, log: Log) -> None:
        say(f"installing {', '.join(packages)} from PyPI")
        log.run("making a virtual environment", [sys.executable, "-m", "venv", entry.path])
        options = ["--no-cache-dir", "--no-compile", "--only-binary=:all:", "--progress-bar=off"]
        log.run("installing the peers", [python, "-m", "pip", "install", *options, *packages])

    entry.ensure(install_with_conda if from_conda else install_with_pip)
    return python
