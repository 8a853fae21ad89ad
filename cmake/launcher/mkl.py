"""Intel's MKL, a peer in the benchmarks."""

from __future__ import annotations

import platform
import sys
import zipfile
from pathlib import Path

from . import conda
from .archives import write_file
from .cache import Entry
from .messages import LauncherError, say
from .prefixes import prefixes
from .process import Log, answer
from .settings import Settings

# The names are the same on PyPI and on conda-forge. Intel's OpenMP and TBB runtimes are left out: the benchmarks
# run MKL on the compiler's OpenMP runtime, as they run everything else.
PACKAGES = ("mkl", "mkl-include")


def obtain(settings: Settings) -> Path:
    """A prefix that holds include/mkl.h and libmkl_rt."""
    for name in ("HEDDLE_MKL_ROOT", "MKLROOT"):
        root = settings.variable(name)
        if root and _holds_mkl(Path(root)):
            return Path(root).absolute()
        if root:
            say(f"{name} is {root}, which lacks include/mkl.h or lib/libmkl_rt.so")
    found = next(filter(_holds_mkl, prefixes(settings, "MKL")), None)
    if found:
        return found
    entry = Entry(settings.cache, "mkl", PACKAGES)
    if not entry.is_complete():
        if platform.machine() != "x86_64":
            raise LauncherError("it exists only for x86-64")
        if not settings.may_install:
            raise LauncherError("HEDDLE_NO_INSTALL is set, and MKLROOT does not name it")
    return entry.ensure(lambda scratch, log: _download(settings, entry.path, scratch, log))


def _holds_mkl(prefix: Path) -> bool:
    libraries = (library for folder in ("lib", "lib/intel64") for library in prefix.glob(f"{folder}/libmkl_rt.so*"))
    return (prefix / "include" / "mkl.h").is_file() and any(libraries)


def _download(settings: Settings, prefix: Path, scratch: Path, log: Log) -> None:
    pip = [sys.executable, "-m", "pip"]
    if answer([*pip, "--version"]):
        say("downloading MKL from PyPI")
        options = ["--no-deps", "--no-cache-dir", "--only-binary=:all:", "--progress-bar=off", f"--dest={scratch}"]
        log.run("downloading MKL", [*pip, "download", *options, *PACKAGES])
        for wheel in scratch.glob("*.whl"):
            _unpack(wheel, prefix)
    elif conda.obstacle(settings):
        raise LauncherError("neither pip nor a conda client is here to fetch it, and MKLROOT does not name it")
    else:
        say("downloading MKL from conda-forge")
        conda.create(prefix, PACKAGES, scratch, log)
    if not _holds_mkl(prefix):
        raise log.failure("finding include/mkl.h and lib/libmkl_rt.so in the download")
    link = prefix / "lib" / "libmkl_rt.so"
    if not link.exists():
        link.symlink_to(min(link.parent.glob("libmkl_rt.so.*")).name)


def _unpack(wheel: Path, prefix: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            name = member.filename.partition(".data/data/")[2]
            if name and not member.is_dir():
                write_file(archive.open(member), prefix, name)
