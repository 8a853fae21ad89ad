"""A copy of the launcher on a pretend machine, whose PATH holds only fake tools."""

from __future__ import annotations

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import fake_tools

CHECKOUT = Path(__file__).resolve().parents[2]
HIDE_SYSTEM = "'-DCMAKE_IGNORE_PREFIX_PATH=/usr;/usr/local;/usr/local/cuda'"
LIBRARIES = ("CLI11", "fmt", "nlohmann_json", "Catch2")


def write(path: Path, text: str = "") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Sandbox(unittest.TestCase):
    """Starts with every tool and library but Kokkos, CUDA and the peers."""

    checkout_name = "checkout"

    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.root = Path(temporary.name).resolve()
        self.checkout = self.root / self.checkout_name
        self.build = self.checkout / "build"
        self.cache = self.root / "home" / ".cache" / "heddle"
        self.site = self.root / "site"
        for folder in ("launcher", "patches"):
            shutil.copytree(CHECKOUT / "cmake" / folder, self.checkout / "cmake" / folder)
        shutil.copy(CHECKOUT / "heddle", self.checkout)
        write(self.checkout / "CMakePresets.json", "{}")
        self.env = {
            "SANDBOX": str(self.root),
            "REAL_PATH": os.environ["PATH"],
            "PATH": str(self.root / "bin"),
            "HOME": str(self.root / "home"),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "CMAKE_PREFIX_PATH": str(self.site),
            "HEDDLE_PYTHON": sys.executable,
            "HEDDLE_CMAKE_ARGS": HIDE_SYSTEM,
        }
        self.tool("cmake", fake_tools.CMAKE)
        self.tool("ninja", fake_tools.NINJA)
        self.tool("apt-get", fake_tools.APT_GET)
        self.tool("g++", fake_tools.GXX)
        self.tool("sudo", fake_tools.SUDO)
        self.tool("patch", "")
        self.tool("mpicxx", "")
        self.tool("ctest", 'echo "ran in ${PWD##*/}"')
        for name in ("env", "readlink"):
            (self.root / "bin" / name).symlink_to(shutil.which(name) or name)
        self.script(self.root / "program", 'printf "<%s>" "$@"')
        write(self.site / "include" / "archive.h")
        write(self.site / "include" / "fast_float" / "fast_float.h")
        write(self.site / "include" / "zlib.h")
        write(self.site / "include" / "Zydis" / "Zydis.h")
        write(self.site / "include" / "Zycore" / "Types.h")
        self.vega = write(self.site / "share" / "javascript" / "vega" / "vega-view.min.js")
        for library in LIBRARIES:
            write(self.site / "lib" / "cmake" / library / f"{library}Config.cmake")
        self.tarball = self.write_trilinos()

    def script(self, path: Path, body: str) -> None:
        write(path, fake_tools.PROLOGUE + body).chmod(0o755)

    def tool(self, name: str, body: str) -> None:
        self.script(self.root / "bin" / name, body)

    def hook(self, tool: str, body: str) -> None:
        """Has a fake tool run `body` first."""
        write(self.root / "hooks" / tool, body)

    def card(self, name: str, capability: str) -> None:
        self.tool("nvidia-smi", f"echo '0, GPU-1234, {name}, {capability}'")

    def write_trilinos(self, minor_version: int = 4, extra: str = "kokkos/README") -> Path:
        version = zip(("MAJOR", "MINOR", "PATCH"), (3, minor_version, "01"))
        files = {
            "amesos/CMakeLists.txt": "",
            "kokkos-kernels/CMakeLists.txt": "",
            "kokkos/CMakeLists.txt": "".join(f"set(Kokkos_VERSION_{part} {number})\n" for part, number in version),
            "kokkos/bin/nvcc_wrapper": "",
            extra: "",
            "zoltan/CMakeLists.txt": "",
        }
        path = self.root / "trilinos_13.2.0.orig.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(f"Trilinos/packages/{name}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        return path

    def install_kokkos(self, name: str, devices: str, arch: str = "", version: str = "4.6.1") -> Path:
        """Installs Kokkos and Kokkos Kernels, last on CMAKE_PREFIX_PATH, and returns Kokkos's CMake folder."""
        folder = self.root / name / "lib64" / "cmake"
        for package in ("Kokkos", "KokkosKernels"):
            write(folder / package / f"{package}ConfigVersion.cmake", f'set(PACKAGE_VERSION "{version}")\n')
        write(folder / "Kokkos/KokkosConfig.cmake")
        write(folder / "Kokkos/KokkosConfigCommon.cmake", f"set(Kokkos_DEVICES {devices})\nset(Kokkos_ARCH {arch})\n")
        write(folder / "KokkosKernels/KokkosKernelsConfig.cmake", f"find_dependency(Kokkos HINTS {folder}/Kokkos)\n")
        self.env["CMAKE_PREFIX_PATH"] += f":{self.root / name}"
        return folder / "Kokkos"

    def start(self, *arguments: str, **env: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.checkout / "heddle", *arguments],
            cwd=self.root,
            env={**self.env, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def heddle(self, *arguments: str, status: int = 0, **env: str) -> subprocess.CompletedProcess[str]:
        """Runs the launcher and checks its exit status. `calls` then tells of this run alone."""
        write(self.root / "calls")
        child = self.start(*arguments, **env)
        output, errors = child.communicate()
        self.assertEqual(child.returncode, status, errors)
        self.assertNotIn("Traceback", errors)
        return subprocess.CompletedProcess(arguments, status, output, errors)

    def calls(self, tool: str = "", containing: str = "") -> list[str]:
        lines = (self.root / "calls").read_text().splitlines()
        return [line for line in lines if tool in ("", line.partition(" ")[0]) and containing in line]

    def configured(self, preset: str = "host") -> dict[str, str]:
        lines = (self.build / preset / "CMakeCache.txt").read_text().splitlines()
        return {name: value for name, _, value in (line.partition(":STRING=") for line in lines)}

    def entries(self, pattern: str) -> list[Path]:
        return sorted(self.cache.glob(pattern))
