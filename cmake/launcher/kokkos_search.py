"""Finding an installed Kokkos and Kokkos Kernels that suit a build.

CMake would stop at the first it meets, and a site often has one for the CPU and one for each GPU. So their
configuration files are read here, and CMake is given the choice.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from .cards import Card, Gpu, find_card, nearest_gpu
from .messages import UsageError, say
from .prefixes import configurations
from .settings import GPU_ARCH, Settings

OLDEST_VERSION = (3, 4)
GPU_DEVICES = {"CUDA", "HIP", "SYCL", "OPENMPTARGET", "OPENACC"}
ARCHITECTURE = re.compile(r"(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)(\d+)")


class Installation(NamedTuple):
    kokkos_dir: Path
    kernels_dir: Path


def find(settings: Settings, gpu: Gpu | None) -> Installation | None:
    """The first suitable pair. The user is told why each Kokkos before it was passed over."""
    for kokkos in configurations(settings, "Kokkos"):
        objection = _objection(settings, kokkos, gpu)
        kernels = None if objection else _kernels_for(settings, kokkos)
        if kernels:
            return Installation(kokkos, kernels)
        reason = objection or "no Kokkos Kernels built with it was found"
        say(f"the {gpu.preset if gpu else 'host'} build does not use the Kokkos in {kokkos}: {reason}")
    return None


def _text(file: Path) -> str:
    return file.read_text(errors="replace") if file.is_file() else ""


def _values(file: Path, variable: str) -> list[str]:
    match = re.search(rf"^\s*set\s*\(\s*{variable}\s([^)]*)\)", _text(file), re.IGNORECASE | re.MULTILINE)
    return re.findall(r'[^\s;"]+', match[1].upper()) if match else []


def _version(folder: Path, package: str) -> tuple[int, ...]:
    text = "".join(_values(folder / f"{package}ConfigVersion.cmake", "PACKAGE_VERSION"))
    return tuple(map(int, re.findall(r"\d+", text)))


def _devices(kokkos: Path) -> set[str]:
    return set(_values(kokkos / "KokkosConfigCommon.cmake", "Kokkos_DEVICES"))


def _objection(settings: Settings, kokkos: Path, gpu: Gpu | None) -> str | None:
    if _version(kokkos, "Kokkos") < OLDEST_VERSION:
        return "it is not version 3.4 or later"
    devices = _devices(kokkos)
    if not gpu:
        if "OPENMP" not in devices:
            return "it has no OpenMP backend"
        return "it does not start without a GPU" if devices & GPU_DEVICES else None
    if "CUDA" not in devices:
        return "it has no CUDA backend"
    architectures = " ".join(_values(kokkos / "KokkosConfigCommon.cmake", "Kokkos_ARCH"))
    match = ARCHITECTURE.search(architectures)
    named = named_architecture(settings, gpu)
    if match and (match[0] == (named or gpu.kokkos_arch) or (not named and _suits_card(int(match[1]), gpu))):
        return None
    return f"it is built for {match[0] if match else 'an unknown card'}, not {named or gpu.kokkos_arch}"


def named_architecture(settings: Settings, gpu: Gpu) -> str:
    """The card that the user gave, such as AMPERE80, if this is the build that serves it."""
    named = settings.variable(GPU_ARCH).upper()
    match = ARCHITECTURE.fullmatch(named)
    if named and not match:
        raise UsageError(f"{GPU_ARCH} must be Kokkos's name for a card, such as AMPERE80, not '{named}'")
    return named if match and nearest_gpu(Card(named, int(match[1]))) == gpu else ""


def _suits_card(capability: int, gpu: Gpu) -> bool:
    """Whether this is the build that the machine's card uses, and the card runs code for `capability` natively."""
    card = find_card()
    if not card or nearest_gpu(card) != gpu:
        return False
    return capability // 10 == card.capability // 10 and capability <= card.capability


def _kernels_for(settings: Settings, kokkos: Path) -> Path | None:
    devices = _devices(kokkos)

    def fits(kernels: Path) -> bool:
        configuration = kernels / "KokkosKernelsConfig.cmake"
        if not configuration.is_file() or _version(kernels, "KokkosKernels") < OLDEST_VERSION:
            return False
        # Kokkos Kernels records where its Kokkos was. If the two have been moved, the backends must at least agree.
        hint = re.search(r'find_dependency\s*\(Kokkos\s+HINTS\s+"?([^")]+)', _text(configuration), re.IGNORECASE)
        if hint and Path(hint[1], "KokkosConfig.cmake").is_file():
            return Path(hint[1]).resolve() == kokkos
        flags = {name: _values(configuration, f"Kokkos_ENABLE_{name}") for name in ("OPENMP", "CUDA")}
        return all((flag in (["ON"], ["TRUE"], ["1"])) == (name in devices) for name, flag in flags.items())

    candidates = [*configurations(settings, "KokkosKernels"), kokkos.with_name("KokkosKernels")]
    return next(filter(fits, candidates), None)
