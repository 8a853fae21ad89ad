"""Obtaining all that one build needs, and turning it into arguments for CMake."""

from __future__ import annotations

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Sequence

from . import apt, compiler, kokkos_search, mkl, toolkit, trilinos
from .cache import MARKER
from .cards import Gpu
from .kokkos_build import Cuda, KokkosBuild
from .kokkos_search import Installation
from .messages import LauncherError, say
from .requirements import (
    BUILD_TOOLS,
    CATCH2,
    EXTRAS,
    LIBRARIES,
    MPI,
    PATCH,
    PEERS,
    VEGA_PACKAGE,
    Library,
    Tool,
    find_vega,
)
from .settings import CPU_ARCH, GPU_ARCH, Settings
from .toolkit import Toolkit


class Dependencies(NamedTuple):
    definitions: dict[str, str]
    environment: dict[str, str]
    files: list[Path]  # when one of these changes or disappears, the dependencies are looked for again
    absent: list[str]  # what the build goes without


def obtain(settings: Settings, gpu: Gpu | None, *, tests: bool, bench: bool, mpi: bool = False) -> Dependencies:
    obstacle = settings.obstacle_to_cuda() if gpu else None
    if obstacle:
        raise LauncherError(obstacle)
    cxx = compiler.choose(settings, gpu)
    installation = kokkos_search.find(settings, gpu)
    nvcc = toolkit.find(settings, gpu) if gpu else None
    must_build_kokkos = not installation and not _is_cached(settings, cxx, gpu, nvcc)

    tools = [cxx, *BUILD_TOOLS, *([PATCH] if must_build_kokkos else [])]
    libraries = [*LIBRARIES, *([CATCH2] if tests else [])]
    missing_tools = [tool for tool in tools if not tool.is_present()]
    missing: list[Tool | Library] = [*missing_tools, *(library for library in libraries if not library.find(settings))]
    problems = _package_problems(settings, missing)
    if gpu and not nvcc:
        problems += _toolkit_problems(settings, gpu)
    if not installation:
        problems += _kokkos_problems(settings, gpu, must_build_kokkos)
    if problems:
        raise LauncherError("the build cannot start.\n\n" + "\n\n".join(problems))

    found = Dependencies({}, {}, [], [])
    # Libraries are installed while Kokkos is built, which needs only the tools.
    with ThreadPoolExecutor(max_workers=1) as background:
        installing = background.submit(apt.install, settings, [item.debian for item in missing]) if missing else None
        if installing and missing_tools:
            installing.result()
        cuda = Cuda(gpu, nvcc or toolkit.fetch(settings, gpu)) if gpu else None
        _add_kokkos(found, settings, compiler.path_of(cxx), cuda, installation)
        if installing:
            installing.result()
    if gpu:
        found.definitions[GPU_ARCH] = ""  # the search for Kokkos has checked its card
    else:
        _add_extras(found, settings)
        if settings.variable(CPU_ARCH):
            found.definitions[CPU_ARCH] = settings.variable(CPU_ARCH)
    if mpi and not MPI.is_present():  # CMake knows of more ways to find one, and has the last word
        apt.try_to_install(settings, [MPI.debian], "MPI")
    if bench:
        _add_peers(found, settings)
        libraries.extend(PEERS.values())
    found.files.extend(filter(None, (library.find(settings) for library in libraries)))
    return found


def _is_cached(settings: Settings, cxx: Tool, gpu: Gpu | None, nvcc: Toolkit | None) -> bool:
    if not cxx.is_present() or (gpu and not nvcc):
        return False
    return KokkosBuild(settings, compiler.path_of(cxx), Cuda(gpu, nvcc) if gpu and nvcc else None).entry.is_complete()


def _add_kokkos(
    found: Dependencies, settings: Settings, cxx: Path, cuda: Cuda | None, installation: Installation | None
) -> None:
    if installation:
        say(f"using the Kokkos in {installation.kokkos_dir}")
        if cuda:
            # The package does not carry these, as one from the cache does.
            found.environment.update(CUDA_ROOT=str(cuda.toolkit.root), NVCC_APPEND_FLAGS=" ".join(cuda.toolkit.flags()))
    else:
        build = KokkosBuild(settings, cxx, cuda)
        build.ensure()
        installation = Installation(build.kokkos_dir, build.kernels_dir)
        found.files.append(build.entry.marker)
    found.definitions.update(
        CMAKE_CXX_COMPILER=str(cxx),
        Kokkos_DIR=str(installation.kokkos_dir),
        KokkosKernels_DIR=str(installation.kernels_dir),
    )
    found.files.extend(
        [cxx, installation.kokkos_dir / "KokkosConfig.cmake", installation.kernels_dir / "KokkosKernelsConfig.cmake"]
    )
    if cuda:
        found.definitions["CUDAToolkit_ROOT"] = str(cuda.toolkit.root)
        found.files.extend([cuda.toolkit.nvcc, cuda.toolkit.root / MARKER])


def _add_extras(found: Dependencies, settings: Settings) -> None:
    def paths() -> dict[str, Path | None]:
        libraries = {library.debian: library.find(settings) for library in EXTRAS}
        return {VEGA_PACKAGE: find_vega(settings), **libraries}

    missing = [package for package, path in paths().items() if not path]
    if missing:
        apt.try_to_install(settings, missing, " and ".join(missing))
    for package, path in paths().items():
        if path:
            found.files.append(path)
        else:
            found.absent.append(package)


def _add_peers(found: Dependencies, settings: Settings) -> None:
    for name, peer in PEERS.items():
        try:
            if not peer.find(settings):
                obstacle = apt.obstacle_to_install(settings)
                if obstacle:
                    raise LauncherError(f"{obstacle}. Install {peer.debian}, or add its prefix to CMAKE_PREFIX_PATH.")
                apt.install(settings, [peer.debian])
        except LauncherError as error:
            say(f"the benchmarks go without {name}: {error}")
            found.absent.append(name)
    try:
        root = mkl.obtain(settings)
        found.definitions["HEDDLE_MKL_ROOT"] = str(root)
        found.files.extend([root / "include" / "mkl.h", root / MARKER])
    except LauncherError as error:
        say(f"the benchmarks go without MKL: {error}")
        found.absent.append("MKL")


def _package_problems(settings: Settings, missing: Sequence[Tool | Library]) -> list[str]:
    obstacle = apt.obstacle_to_install(settings) if missing else None
    if not obstacle:
        return []
    debian = " ".join(item.debian for item in missing)
    lines = [f"Missing, and {obstacle}: {debian}"]
    if shutil.which("apt-get"):
        lines.append(f"  As root: apt-get install {debian}")
    lines += [
        f"  Without root: conda install -c conda-forge {' '.join(item.conda for item in missing)}",
        "  Or use your site's modules or Spack: programs go on PATH, the prefixes of libraries on CMAKE_PREFIX_PATH.",
    ]
    return ["\n".join(lines)]


def _toolkit_problems(settings: Settings, gpu: Gpu) -> list[str]:
    obstacle = toolkit.obstacle(settings, gpu)
    if not obstacle:
        return []
    versions = {"k40": "11", "v100": "11 or 12", "h100": "11.8 or later"}[gpu.preset]
    return [
        f"No nvcc for sm_{gpu.capability} was found, and {obstacle}.\n"
        f"  Put the nvcc of CUDA {versions} on PATH, or set CUDAToolkit_ROOT."
    ]


def _kokkos_problems(settings: Settings, gpu: Gpu | None, must_build: bool) -> list[str]:
    named = kokkos_search.named_architecture(settings, gpu) if gpu else ""
    if gpu and named not in ("", gpu.kokkos_arch):
        return [f"{GPU_ARCH} is {named}, and no Kokkos built for that card is on CMAKE_PREFIX_PATH."]
    obstacle = trilinos.obstacle(settings) if must_build else None
    if not obstacle:
        return []
    backend = f"CUDA for {gpu.kokkos_arch}" if gpu else "OpenMP"
    return [
        f"No Kokkos and Kokkos Kernels (3.4 or later, with {backend}) were found, and {obstacle}.\n"
        "  Add their prefixes to CMAKE_PREFIX_PATH (Spack has kokkos and kokkos-kernels),\n"
        f"  or {trilinos.HOW_TO_GET}."
    ]
