"""Noticing that a build for one machine's processor is being used on another's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Sequence

from .messages import say
from .settings import CPU_ARCH, Settings

CPU_INFO = Path("/proc/cpuinfo")

# The extensions that a compiler uses unasked under -march=native, on x86-64 and Arm.
EXTENSIONS = re.compile(r"avx\w*|sse4\w*|fma4?|bmi\d|gfni|sve\w*|asimd\w+|atomics")


def extensions() -> list[str]:
    with CPU_INFO.open(errors="replace") as lines:
        flags = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    return sorted(filter(EXTENSIONS.fullmatch, flags.split()))


def extensions_built_for(settings: Settings, preset: str) -> list[str]:
    """This machine's, if the build takes its target from this machine."""
    return extensions() if preset == "host" and settings.variable(CPU_ARCH) in ("", "native") else []


def warn_if_lacking(built_for: Sequence[str]) -> None:
    lacking = sorted(set(built_for).difference(extensions())) if built_for else []
    if lacking:
        say(
            f"the host build was made on a processor with {', '.join(lacking)}, which this one lacks, and may stop at "
            f"an illegal instruction. Set {CPU_ARCH} to the processor to compile for, as in -march."
        )
