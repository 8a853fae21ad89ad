"""Configuring a build folder with CMake."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from pathlib import Path

from . import dependencies, processor, record
from .cards import GPUS
from .messages import say
from .process import Log
from .record import Record
from .settings import BENCH_OPTION, CHECKOUT, CPU_ARCH, MPI_OPTION, TESTS_OPTION, Settings


def configure(settings: Settings, preset: str, options: dict[str, str], log: Log) -> Record:
    """Obtains the dependencies, and runs CMake if they or the options differ from the last time."""
    folder = settings.build_dir / preset
    cmake_cache = folder / "CMakeCache.txt"
    previous = record.load(folder)
    options = {**(previous.options if previous else {}), **_switched_on(settings, cmake_cache), **options}
    tests, bench = TESTS_OPTION in options, BENCH_OPTION in options
    if settings.refuses_mpi():
        options.pop(MPI_OPTION, None)
    mpi = MPI_OPTION in options or (tests and not settings.refuses_mpi())
    found = dependencies.obtain(settings, GPUS.get(preset), tests=tests, bench=bench, mpi=mpi)

    if preset == "valgrind":  # whichever processor the user has named for the host build
        found.definitions[CPU_ARCH] = "x86-64-v3"
    arguments = ["--preset", preset, "-S", str(CHECKOUT), "-B", str(folder), *settings.cmake_args]
    arguments += _define(found.definitions)
    # CMake reads flags from the environment, and looks for a library, only when its cache is new.
    setup = [
        *arguments,
        *(f"{name}={os.environ.get(name, '')}" for name in ("CXXFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH")),
        shutil.which("mpicxx") or "",
    ]
    setup += [*found.absent, hashlib.sha256((CHECKOUT / "CMakePresets.json").read_bytes()).hexdigest()]

    same_setup = previous is not None and previous.setup == setup
    if not (previous and same_setup and previous.options == options and record.is_generated(folder)):
        say(f"configuring the {preset} build in {folder}")
        record.forget(folder)
        if not same_setup:
            cmake_cache.unlink(missing_ok=True)
        log.run(f"configuring the {preset} build", ["cmake", *arguments, *_define(options)], env=found.environment)
    extensions = previous.extensions if previous and same_setup else processor.extensions_built_for(settings, preset)
    files = record.change_times(found.files)
    current = Record(record.circumstances(settings, preset), files, setup, options, found.environment, extensions)
    current.save(folder)
    return current


def _define(variables: dict[str, str]) -> list[str]:
    return [f"-D{name}={value}" for name, value in variables.items()]


def _switched_on(settings: Settings, cmake_cache: Path) -> dict[str, str]:
    """The options that need more dependencies and are on already, in CMake's cache or in HEDDLE_CMAKE_ARGS."""
    text = cmake_cache.read_text(errors="replace") if cmake_cache.exists() else ""
    cached = dict(re.findall(r"^(HEDDLE_\w+):\w+=(.*)", text, re.MULTILINE))
    values = {name: settings.definition(name) or cached.get(name, "") for name in (TESTS_OPTION, BENCH_OPTION)}
    return {name: "ON" for name, value in values.items() if value.upper() in ("ON", "1", "TRUE", "YES")}
