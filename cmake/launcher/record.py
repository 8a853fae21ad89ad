"""What a build folder was configured with, kept so that the next command can go straight to Ninja."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Iterable, NamedTuple, Sequence

from .settings import CHECKOUT, CPU_ARCH, CUDA_VARIABLES, GPU_ARCH, PATCHES, Settings

FILE_NAME = "heddle-launcher.json"

# What in the environment bears on the choice of dependencies, besides the settings.
VARIABLES = ("CXX", "CXXFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH", "MKLROOT", "HEDDLE_MKL_ROOT", "Vega_DIR")
KOKKOS_VARIABLES = tuple(
    f"{name}_{kind}" for name in ("Kokkos", "KOKKOS", "KokkosKernels", "KOKKOSKERNELS") for kind in ("ROOT", "DIR")
)


class Record(NamedTuple):
    circumstances: dict[str, object]
    files: dict[str, int | None]  # the time at which each was last changed
    setup: list[str]  # a change here calls for a new CMake cache
    options: dict[str, str]  # what commands have asked for, which stays
    environment: dict[str, str]
    extensions: Sequence[str] = ()  # of the processor, where the build is for the machine that made it

    def still_holds(self, current: dict[str, object]) -> bool:
        return self.circumstances == current and self.files == change_times(self.files)

    def save(self, folder: Path) -> None:
        draft = folder / f"{FILE_NAME}.new"
        draft.write_text(json.dumps(self._asdict(), indent=1) + "\n")
        draft.replace(folder / FILE_NAME)


def load(folder: Path) -> Record | None:
    try:
        return Record(**json.loads((folder / FILE_NAME).read_text()))
    except (OSError, ValueError, TypeError):
        return None


def forget(folder: Path) -> None:
    (folder / FILE_NAME).unlink(missing_ok=True)


def change_times(files: Iterable[str | Path]) -> dict[str, int | None]:
    return {str(file): os.stat(file).st_mtime_ns if os.path.exists(file) else None for file in files}


def circumstances(settings: Settings, preset: str) -> dict[str, object]:
    """All that is quick to check and could change how a build is configured."""
    cuda = preset not in ("host", "valgrind")
    variables = (*VARIABLES, *KOKKOS_VARIABLES, *((GPU_ARCH, *CUDA_VARIABLES) if cuda else (CPU_ARCH,)))
    programs = (settings.chosen_compiler() or "g++", "cmake", "ninja", "mpicxx", *(["nvcc"] if cuda else []))
    recipes = [CHECKOUT / "CMakePresets.json", *PATCHES.glob("*/*.patch"), *Path(__file__).parent.glob("*.py")]
    return {
        "folders": [str(settings.cache), str(settings.build_dir)],
        "cmake_args": settings.cmake_args,
        "may_install": settings.may_install,
        "variables": {name: os.environ[name] for name in variables if os.environ.get(name)},
        "programs": [shutil.which(program) for program in programs],
        "recipes": change_times(recipes),
    }


def has_target(folder: Path, target: str) -> bool:
    return is_generated(folder) and f"\nbuild {target}:".encode() in (folder / "build.ninja").read_bytes()


def is_generated(folder: Path) -> bool:
    return (folder / "build.ninja").exists() and (folder / "CMakeCache.txt").exists()
