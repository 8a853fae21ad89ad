"""The sources of Kokkos and Kokkos Kernels, taken from the distribution's trilinos source package."""

from __future__ import annotations

import re
import shutil
import tarfile
import zlib
from pathlib import Path

from . import apt
from .archives import write_member
from .cache import Entry
from .messages import LauncherError, UsageError, say
from .process import Log
from .settings import Settings

KOKKOS_VERSION = "3.4.01"
PACKAGES = ("kokkos", "kokkos-kernels")
HOW_TO_GET = (
    "set HEDDLE_TRILINOS_SOURCE to trilinos_13.2.0.orig.tar.gz, which "
    "'apt-get source --download-only trilinos' fetches on a Debian 12 machine"
)


def _entry(settings: Settings) -> Entry:
    return Entry(settings.cache, "kokkos-source", KOKKOS_VERSION)


def obstacle(settings: Settings) -> str | None:
    """Why the sources cannot be had, if they cannot."""
    if settings.trilinos_source or _entry(settings).is_complete():
        return None
    return apt.obstacle_to_download(settings)


def sources(settings: Settings) -> Path:
    """A folder that holds kokkos/ and kokkos-kernels/, unpatched."""
    entry = _entry(settings)

    def make(scratch: Path, log: Log) -> None:
        origin = _named_copy(settings.trilinos_source) if settings.trilinos_source else _download(scratch, log)
        if origin.is_dir():
            for package in PACKAGES:
                shutil.copytree(origin / "packages" / package, entry.path / package, symlinks=True)
        else:
            _unpack(origin, entry.path)
        _check(origin, entry.path)

    return entry.ensure(make)


def _tarball_in(folder: Path) -> Path | None:
    return max((path for path in folder.glob("trilinos*.orig.tar.*") if path.suffix != ".asc"), default=None)


def _named_copy(path: Path) -> Path:
    if path.is_file() and path.suffix != ".dsc":
        return path
    if all((path / "packages" / package).is_dir() for package in PACKAGES):
        return path
    tarball = _tarball_in(path.parent if path.is_file() else path)
    if not tarball:
        raise UsageError(
            f"HEDDLE_TRILINOS_SOURCE is {path}, but must be trilinos_*.orig.tar.gz, its folder, or the unpacked tree"
        )
    return tarball


def _download(scratch: Path, log: Log) -> Path:
    say("downloading the trilinos source package, which holds Kokkos")
    try:
        private = apt.PrivateApt(scratch, log, "deb-src", free=True)
        private.get("downloading the trilinos source package", "source", "--download-only", "trilinos")
    except LauncherError as error:
        raise LauncherError(f"{error}\nTo build without this download, {HOW_TO_GET}.") from None
    tarball = _tarball_in(scratch)
    if not tarball:
        raise log.failure("finding the tarball of the trilinos source package")
    return tarball


def _unpack(tarball: Path, destination: Path) -> None:
    seen: set[str] = set()
    try:
        with tarfile.open(tarball) as archive:
            for member in archive:
                match = re.fullmatch(rf"(?:\./)?[^/]+/packages/(({'|'.join(PACKAGES)})(?:/.*)?)", member.name)
                if match:
                    seen.add(match[2])
                    write_member(archive, member, destination, match[1])
                elif len(seen) == len(PACKAGES):
                    break  # three quarters of the archive come after the two packages
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UsageError(f"{tarball} is damaged or is not a tar archive: {str(error).splitlines()[0]}") from None


def _check(origin: Path, folder: Path) -> None:
    for package in PACKAGES:
        if not (folder / package / "CMakeLists.txt").is_file():
            raise UsageError(f"{origin} has no packages/{package}")
    text = (folder / "kokkos" / "CMakeLists.txt").read_text(errors="replace")
    version = ".".join(re.findall(r"set\(Kokkos_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)\)", text))
    if version != KOKKOS_VERSION:
        raise LauncherError(
            f"{origin.name} holds Kokkos {version or 'of an unknown version'}, and the patches are for "
            f"{KOKKOS_VERSION}. Install Kokkos and Kokkos Kernels and add them to CMAKE_PREFIX_PATH, or {HOW_TO_GET}."
        )
