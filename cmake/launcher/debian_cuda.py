"""CUDA 11, the last to support the K40, unpacked from the distribution's non-free packages.

The packages spread the toolkit over /usr and refer to it by absolute paths. Here it gets NVIDIA's usual layout.
"""

from __future__ import annotations

import re
import subprocess
import tarfile
from pathlib import Path

from .apt import PrivateApt
from .archives import write_member
from .messages import LauncherError
from .process import Log, supervised

PACKAGES = ("nvidia-cuda-toolkit", "nvidia-cuda-dev", "libcudart11.0", "libcusparse11")

# Which files are kept, and the folder that each goes to.
LAYOUT = (
    (r"usr/bin/(bin2c|cudafe\+\+|cuobjdump|fatbinary|nvlink|ptxas)", "bin"),
    (r"usr/lib/nvidia-cuda-toolkit/bin/(nvcc|crt/.+)", "bin"),
    (r"usr/lib/nvidia-cuda-toolkit/(bin/cicc|libdevice/.+)", "nvvm"),
    (r"usr/include/(.+)", "include"),
    (r"usr/lib/[^/]+/(lib(?:cudart|cusparse)\.so\.[\d.]+|libcudadevrt\.a)", "lib64"),
)

# Gigabytes of static libraries follow this member of nvidia-cuda-dev, and nothing that is kept.
LAST_MEMBER = "libcudadevrt.a"

LINKS = {"libcudart": ("", ".11.0"), "libcusparse": ("", ".11")}

NVCC_PROFILE = """\
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64"
"""


def create(prefix: Path, scratch: Path, log: Log) -> None:
    private = PrivateApt(scratch, log, "deb", free=False)
    version = private.version(PACKAGES[0])
    if not version.startswith("11."):
        raise LauncherError(
            f"the K40 needs CUDA 11, and this distribution offers {version or 'no CUDA toolkit'}. "
            "Install CUDA 11.8 and put its nvcc on PATH."
        )
    private.get("downloading CUDA 11", "download", *PACKAGES)
    for package in sorted(scratch.glob("*.deb")):
        _unpack(package, prefix)
        package.unlink()
    (prefix / "bin" / "nvcc.profile").write_text(NVCC_PROFILE)
    for name, suffixes in LINKS.items():
        (library,) = (prefix / "lib64").glob(f"{name}.so.*")
        for suffix in suffixes:
            library.with_name(f"{name}.so{suffix}").symlink_to(library.name)


def _unpack(package: Path, prefix: Path) -> None:
    child = subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        with supervised(child), tarfile.open(fileobj=child.stdout, mode="r|", bufsize=1 << 16) as archive:
            for member in archive:
                for pattern, folder in LAYOUT:
                    match = re.fullmatch(rf"\./{pattern}", member.name)
                    if match:
                        write_member(archive, member, prefix / folder, match[1])
                if member.name.endswith(LAST_MEMBER):
                    break
            if child.stdout:
                child.stdout.close()
    except tarfile.TarError as error:
        raise LauncherError(f"unpacking {package.name} failed: {error}") from None
