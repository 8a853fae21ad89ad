"""One file with the sources and all that builds them, for a machine that has no network, and for a user without root.

The tools and libraries are conda-forge's packages, which run on any Linux with glibc 2.28 or later. They travel as
package files, and the bundle's `install` script has micromamba set them up where the bundle is unpacked.
"""

from __future__ import annotations

import json
import platform
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Sequence

from . import conda, toolkit, trilinos
from .cards import Gpu
from .messages import LauncherError, say
from .process import Log, answer
from .requirements import BUILD_TOOLS, CATCH2, DOT, GXX_11, LIBRARIES, PATCH, VALGRIND, VEGA_CONDA
from .settings import CHECKOUT, Settings

ROOT = "heddle-offline"
GXX_12 = "gxx=12"
GLIBC = "2.28"
PROCESSOR = "64" if platform.machine() == "x86_64" else platform.machine()  # as conda-forge spells it
BASE = ("micromamba", "python=3.11", "binutils", f"sysroot_linux-{PROCESSOR}={GLIBC}")


def make(settings: Settings, file: Path, gpus: Sequence[Gpu], more: Sequence[str]) -> None:
    obstacle = conda.obstacle(settings)
    if obstacle:
        raise LauncherError(f"a bundle is made of packages from conda-forge, and {obstacle}")
    sources = _source_files()
    log = Log(settings.cache / "logs" / "bundle.log")
    # Beside the file, so that the last step is a rename, and a folder that cannot be written is known at once.
    with tempfile.TemporaryDirectory(prefix=".heddle-bundle-", dir=file.parent) as name:
        stage = Path(name)
        members = {f"heddle/{source}": CHECKOUT / source for source in sources}
        members["install"] = CHECKOUT / "cluster" / "offline" / "install"
        members["trilinos/packages"] = trilinos.sources(settings)
        for gpu in gpus:
            if not toolkit.is_from_conda(gpu):
                members["cuda-11"] = toolkit.fetch(settings, gpu).root
        members.update(_package_files(_packages(gpus, more), stage, log))
        with tarfile.open(stage / "bundle.tar", "w") as archive:
            for member, path in members.items():
                archive.add(path, f"{ROOT}/{member}")
        shutil.move(str(stage / "bundle.tar"), file)
    say(f"{file} has {file.stat().st_size / 1e6:.0f} MB. On the other machine: tar xf {file.name} && {ROOT}/install")


def _source_files() -> list[str]:
    listing = answer(["git", "-C", CHECKOUT, "ls-files", "-z"])
    if not listing:
        raise LauncherError("a bundle takes the files that git tracks, and git lists none in this checkout")
    return [name for name in listing.split("\0") if (CHECKOUT / name).is_file()]


def _packages(gpus: Sequence[Gpu], more: Sequence[str]) -> list[str]:
    compiler = GXX_12 if all(map(toolkit.is_from_conda, gpus)) else GXX_11.conda
    needed = [*(tool.conda for tool in (*BUILD_TOOLS, PATCH, DOT, VALGRIND)), VEGA_CONDA]
    needed += [library.conda for library in (*LIBRARIES, CATCH2)]
    cuda = toolkit.CONDA_PACKAGES if any(map(toolkit.is_from_conda, gpus)) else ()
    return [compiler, *BASE, *needed, *cuda, *more]


def _package_files(packages: Sequence[str], stage: Path, log: Log) -> dict[str, Path]:
    """Installing the packages is what finds all that they depend on, and shows that they go together."""
    say("downloading the compiler, the tools and the libraries from conda-forge")
    prefix, downloads = stage / "prefix", stage / "downloads"
    prefix.mkdir()
    conda.create(prefix, packages, downloads, log, glibc=GLIBC)
    names = sorted(json.loads(record.read_text())["fn"] for record in prefix.glob("conda-meta/*.json"))
    found = {path.name: path for pattern in ("*.conda", "*.tar.bz2") for path in downloads.rglob(pattern)}
    if not found.keys() >= set(names):
        raise log.failure(f"finding {min(set(names) - found.keys())} among the downloads")
    return {"micromamba": prefix / "bin" / "micromamba", **{f"packages/{name}": found[name] for name in names}}
