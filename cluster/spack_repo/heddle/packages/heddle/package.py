"""Heddle for Spack 1.0 and later, built from the checkout that holds this file."""

from __future__ import annotations

from pathlib import Path

from spack.package import conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Heddle(CMakePackage, CudaPackage):
    """Sparse products and solvers, graph algorithms, GNN inference and tiled wavefronts, written once on Kokkos."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")
    version("main", branch="main")

    variant("readers", default=True, description="Build the readers and writers of files")
    variant("command", default=True, description="Build the heddle command and its workers")
    variant("mpi", default=False, description="Build the distributed product and solver")
    variant("blas", default=False, description="Let GNN layers use a BLAS")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("kokkos@3.4: +serial")
    depends_on("kokkos +openmp ~cuda", when="~cuda")
    depends_on("kokkos-kernels@3.4:")
    depends_on("mpi", when="+mpi")
    depends_on("blas", when="+blas")
    for library in ("libarchive", "zlib-api", "fast-float", "nlohmann-json"):
        depends_on(library, when="+readers")
    for library in ("cli11", "fmt"):
        depends_on(library, when="+command")
    for architecture in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos +cuda cuda_arch={architecture}", when=f"+cuda cuda_arch={architecture}")

    conflicts("+command", when="~readers", msg="The command reads files")
    conflicts("+command", when="+cuda", msg="The command must start without a GPU: install heddle ~cuda for it")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the card: cuda_arch=35, 70 or 90 for a K40, V100 or H100")
    requires("^kokkos +cuda_lambda", when="+cuda ^kokkos@:4")

    def cmake_args(self) -> list[str]:
        # Spack's compiler wrapper adds the target's -march.
        arguments = [
            self.define_from_variant("HEDDLE_BUILD_READERS", "readers"),
            self.define_from_variant("HEDDLE_BUILD_COMMAND", "command"),
            self.define_from_variant("HEDDLE_USE_MPI", "mpi"),
            self.define_from_variant("HEDDLE_USE_BLAS", "blas"),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return arguments
