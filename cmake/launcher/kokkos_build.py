"""Building Kokkos and Kokkos Kernels into the cache."""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
from pathlib import Path
from typing import NamedTuple

from . import trilinos
from .cache import Entry
from .cards import Gpu
from .messages import say
from .ninja import run_ninja
from .process import Log, answer
from .settings import PATCHES, Settings
from .toolkit import Toolkit

COMMON_OPTIONS = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_STANDARD=17",
    "-DCMAKE_CXX_EXTENSIONS=OFF",
    "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
    "-DCMAKE_INSTALL_LIBDIR=lib",
    "-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON",
    "-DBUILD_SHARED_LIBS=OFF",
)
KOKKOS_OPTIONS = ("-DKokkos_ENABLE_OPENMP=ON", "-DKokkos_ENABLE_SERIAL=ON", "-DKokkos_ENABLE_LIBDL=ON")
KERNELS_OPTIONS = ("-DKokkosKernels_ADD_DEFAULT_ETI=OFF", "-DKokkosKernels_NO_DEFAULT_CUDA_TPLS=ON")


class Cuda(NamedTuple):
    gpu: Gpu
    toolkit: Toolkit


class KokkosBuild:
    def __init__(self, settings: Settings, compiler: Path, cuda: Cuda | None) -> None:
        self.settings = settings
        self.preset = cuda.gpu.preset if cuda else "host"
        self.patches = sorted(PATCHES.glob("common/*.patch")) + (sorted(PATCHES.glob("cuda/*.patch")) if cuda else [])
        self.wrapper_configuration = _wrapper_configuration(compiler, cuda) if cuda else ""
        self.common_options = [*COMMON_OPTIONS, f"-DCMAKE_CXX_COMPILER={compiler}"]
        self.kokkos_options = [*KOKKOS_OPTIONS, *(_cuda_options(cuda) if cuda else [])]
        self.entry = Entry(
            settings.cache,
            f"kokkos-{self.preset}",
            {
                "source": trilinos.KOKKOS_VERSION,
                "patches": {patch.name: hashlib.sha256(patch.read_bytes()).hexdigest() for patch in self.patches},
                "machine": platform.machine(),
                "compiler": (answer([compiler, "--version"]) or "").partition("\n")[0],
                "flags": os.environ.get("CXXFLAGS", ""),
                "toolkit": cuda.toolkit.version if cuda else None,
                "wrapper": self.wrapper_configuration,
                "options": [*self.common_options, *self.kokkos_options, *KERNELS_OPTIONS],
            },
        )
        self.kokkos_dir = self.entry.path / "lib" / "cmake" / "Kokkos"
        self.kernels_dir = self.entry.path / "lib" / "cmake" / "KokkosKernels"

    def ensure(self) -> None:
        self.entry.ensure(self._make)

    def _make(self, scratch: Path, log: Log) -> None:
        sources = trilinos.sources(self.settings)
        say(f"preparing Kokkos {trilinos.KOKKOS_VERSION} for the {self.preset} build, once, in {self.entry.path}")
        for package in trilinos.PACKAGES:
            shutil.copytree(sources / package, scratch / package, symlinks=True)
        kokkos = scratch / "kokkos"
        for patch in self.patches:
            log.run(f"applying {patch.name}", ["patch", "--batch", "--forward", "-p1", "-i", patch], cwd=kokkos)
        if self.wrapper_configuration:
            (kokkos / "bin" / "nvcc_wrapper.conf").write_text(self.wrapper_configuration)
        self._install("Kokkos", kokkos, self.kokkos_options, log)
        kernels_options = [*KERNELS_OPTIONS, f"-DKokkos_DIR={self.kokkos_dir}"]
        self._install("Kokkos Kernels", scratch / "kokkos-kernels", kernels_options, log)

    def _install(self, name: str, source: Path, options: list[str], log: Log) -> None:
        folder = source.with_name(f"{source.name}-build")
        options = [*self.common_options, *options, f"-DCMAKE_INSTALL_PREFIX={self.entry.path}"]
        log.run(f"configuring {name}", ["cmake", "-G", "Ninja", "-S", source, "-B", folder, *options])
        run_ninja(f"building {name}", folder, "install", self.settings.jobs, log, env={"DESTDIR": ""})


def _cuda_options(cuda: Cuda) -> list[str]:
    return [
        "-DKokkos_ENABLE_CUDA=ON",
        "-DKokkos_ENABLE_CUDA_LAMBDA=ON",
        f"-DKokkos_ARCH_{cuda.gpu.kokkos_arch}=ON",
        f"-DCUDAToolkit_ROOT={cuda.toolkit.root}",
    ]


def _wrapper_configuration(compiler: Path, cuda: Cuda) -> str:
    """The file that the patched nvcc_wrapper reads. With -arch=sm_N, nvcc embeds both PTX and machine code."""
    return (
        f"nvcc_compiler='{cuda.toolkit.nvcc}'\n"
        f"host_compiler='{compiler}'\n"
        f"default_arch=sm_{cuda.gpu.capability}\n"
        f"toolkit_args='{' '.join(cuda.toolkit.flags())}'\n"
    )
