"""The tools and libraries that Heddle is built with, and whether each is present."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from .prefixes import configurations, prefixes
from .settings import Settings


class Tool(NamedTuple):
    program: str
    debian: str
    conda: str

    def is_present(self) -> bool:
        return shutil.which(self.program) is not None


class Library(NamedTuple):
    """A library is known by what the project's CMake files look for: its configuration, or a header."""

    cmake_name: str
    debian: str
    conda: str
    header: str = ""

    def find(self, settings: Settings) -> Path | None:
        if not self.header:
            return next(iter(configurations(settings, self.cmake_name)), None)
        folders = [settings.definition(f"{self.cmake_name}_INCLUDE_DIR")]
        folders += re.split("[:;]", settings.variable("CMAKE_INCLUDE_PATH"))
        folders += [str(prefix / "include") for prefix in prefixes(settings, self.cmake_name)]
        return next(filter(os.path.exists, (Path(folder, self.header) for folder in folders if folder)), None)


GXX = Tool("g++", "g++", "gxx")
GXX_11 = Tool("g++-11", "g++-11", "gxx=11")
PATCH = Tool("patch", "patch", "patch")
MPI = Tool("mpicxx", "libopenmpi-dev", "openmpi")
DOT = Tool("dot", "graphviz", "graphviz")
VALGRIND = Tool("valgrind", "valgrind", "valgrind")
BUILD_TOOLS = (Tool("cmake", "cmake", "cmake"), Tool("ninja", "ninja-build", "ninja"))

LIBRARIES = (
    Library("LibArchive", "libarchive-dev", "libarchive", header="archive.h"),
    Library("FastFloat", "libfast-float-dev", "fast_float", header="fast_float/fast_float.h"),
    Library("ZLIB", "zlib1g-dev", "zlib", header="zlib.h"),
    Library("CLI11", "libcli11-dev", "cli11"),
    Library("fmt", "libfmt-dev", "fmt"),
    Library("nlohmann_json", "nlohmann-json3-dev", "nlohmann_json"),
)
CATCH2 = Library("Catch2", "catch2", "catch2")

# What the command builds without, and then refuses one option for: here the CPU side of --mic.
EXTRAS = (
    Library("Zydis", "libzydis-dev", "zydis", header="Zydis/Zydis.h"),
    Library("Zycore", "libzycore-dev", "zydis", header="Zycore/Types.h"),
)

# Peers of the benchmarks, by name. A build goes on without them.
PEERS = {
    "Eigen": Library("Eigen3", "libeigen3-dev", "eigen"),
    "Boost Graph": Library("Boost", "libboost-dev", "libboost-headers", header="boost/graph/push_relabel_max_flow.hpp"),
    "igraph for flows": Library("igraph", "libigraph-dev", "igraph", header="igraph/igraph.h"),
}

# The chart library of HTML reports, which is a script that the command embeds.
VEGA_PACKAGE = "libjs-vega"
VEGA_CONDA = "vega-cli"
VEGA_SCRIPTS = (
    "share/javascript/vega/vega-view.min.js",
    "lib/node_modules/vega-cli/node_modules/vega/build/vega.min.js",
)


def find_vega(settings: Settings) -> Path | None:
    named = settings.variable("Vega_DIR")
    scripts = (prefix / script for prefix in prefixes(settings, "Vega") for script in VEGA_SCRIPTS)
    return Path(named) if named else next(filter(os.path.exists, scripts), None)
