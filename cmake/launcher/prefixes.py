"""Where CMake would look for a package."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .settings import Settings

SYSTEM_PREFIXES = ("/usr/local", "/usr")


def prefixes(settings: Settings, package: str, *, beside_programs: bool = False) -> list[Path]:
    """Installation prefixes and configuration folders, in order of preference."""
    names = (f"{package}_DIR", f"{package}_ROOT", f"{package.upper()}_ROOT", "CMAKE_PREFIX_PATH")
    lists = [value for name in names for value in (settings.definition(name), os.environ.get(name, ""))]
    folders = [folder for value in lists for folder in re.split("[:;]", value)]
    if beside_programs:
        folders += [re.sub(r"/s?bin/?$", "", folder) for folder in os.get_exec_path()]
    folders += [os.environ.get("CONDA_PREFIX", ""), *SYSTEM_PREFIXES]
    paths = dict.fromkeys(Path(os.path.abspath(folder)) for folder in folders if folder)
    return [path for path in paths if not is_ignored(settings, path) and os.access(path, os.R_OK | os.X_OK)]


def is_ignored(settings: Settings, prefix: Path) -> bool:
    return prefix in map(Path, settings.definition("CMAKE_IGNORE_PREFIX_PATH").split(";"))


def configurations(settings: Settings, package: str) -> list[Path]:
    """The folders that hold a CMake configuration of `package`, in order of preference."""
    parents = ("", "lib*/cmake/", "lib/*/cmake/", "share/cmake/", "share/")
    names = dict.fromkeys((package, package.lower()))
    patterns = [f"{parent}{name}*/" for parent in parents for name in names]
    patterns += ["", "cmake/", *(f"share/{name}*/cmake/" for name in names)]
    files = (f"{package}Config.cmake", f"{package.lower()}-config.cmake")
    found = (
        match.parent.resolve()
        for prefix in prefixes(settings, package, beside_programs=True)
        for pattern in patterns
        for file in files
        for match in sorted(prefix.glob(pattern + file))
    )
    return list(dict.fromkeys(found))
