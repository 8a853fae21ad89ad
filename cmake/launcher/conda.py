"""Packages from conda-forge, through whichever conda client the user has."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Sequence

from .messages import LauncherError
from .process import Log
from .settings import Settings

COMPILER_RUNTIMES = ("libgcc_s", "libgomp", "libstdc++")


def _client() -> str | None:
    names = (os.environ.get("MAMBA_EXE"), "micromamba", "mamba", os.environ.get("CONDA_EXE"), "conda")
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def obstacle(settings: Settings) -> str | None:
    if not settings.may_install:
        return "HEDDLE_NO_INSTALL is set"
    return None if _client() else "none of micromamba, mamba and conda is on PATH to fetch it from conda-forge"


def create(
    prefix: Path, packages: Sequence[str], scratch: Path, log: Log, *, keep_runtimes: bool = False, glibc: str = ""
) -> None:
    """Fills the empty folder `prefix`, for a machine with this `glibc` if one is named.

    The downloads go to `scratch`, not to the user's package cache.
    """
    client = _client()
    if not client:
        raise LauncherError("none of micromamba, mamba and conda is on PATH")
    prefix.rmdir()  # the clients refuse a folder that they did not make
    log.run(
        f"installing {packages[0]} from conda-forge",
        [client, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", *packages],
        env={"CONDA_PKGS_DIRS": str(scratch), **({"CONDA_OVERRIDE_GLIBC": glibc} if glibc else {})},
    )
    if keep_runtimes:
        return
    # The prefix ends up on the run path of programs, where these would hide the libraries of their own compiler.
    for name in COMPILER_RUNTIMES:
        for library in prefix.glob(f"lib/{name}.so*"):
            library.unlink()
