"""The GPU builds, and the card in this machine."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from .messages import LauncherError
from .process import answer


class Gpu(NamedTuple):
    """A GPU build. Its capability is the compute capability times ten."""

    preset: str
    capability: int
    kokkos_arch: str


class Card(NamedTuple):
    name: str
    capability: int


GPUS = {
    gpu.preset: gpu for gpu in (Gpu("h100", 90, "HOPPER90"), Gpu("v100", 70, "VOLTA70"), Gpu("k40", 35, "KEPLER35"))
}

# The drivers that still support Kepler cannot report a compute capability.
CAPABILITY_BY_NAME = {"K20": 35, "K40": 35, "K80": 37, "M40": 52, "P100": 60, "V100": 70, "T4": 75, "A100": 80}


def find_card() -> Card | None:
    """The card that a CUDA program would get by default."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0].strip()
    if not visible or visible.startswith("-"):
        return None
    rows = _query("index,uuid,name,compute_cap") or _query("index,uuid,name")
    if not rows:
        return None
    row = next((row for row in rows if row[0] == visible or row[1].startswith(visible)), rows[0])
    name = row[2]
    if re.fullmatch(r"\d+\.\d", row[-1]):
        return Card(name, int(row[-1].replace(".", "")))
    known = (value for model, value in CAPABILITY_BY_NAME.items() if re.search(rf"\b{model}(?!\d)", name))
    return Card(name, next(known, 0))


def nearest_gpu(card: Card) -> Gpu | None:
    """The newest build that the card can run, if need be by compiling its PTX."""
    return next((gpu for gpu in GPUS.values() if gpu.capability <= card.capability), None)


def gpu_for_this_machine() -> Gpu:
    card = find_card()
    if not card:
        raise LauncherError(
            "the cuda backend needs an NVIDIA card, and none is visible (see nvidia-smi and CUDA_VISIBLE_DEVICES). "
            "The backends simt:k40, simt:v100 and simt:h100 need no card."
        )
    gpu = nearest_gpu(card)
    if not gpu:
        raise LauncherError(
            f"no build suits the {card.name}: Heddle needs nvidia-smi to report a compute capability of 3.5 or more"
        )
    return gpu


def _query(fields: str) -> list[list[str]]:
    listing = answer(["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]) or ""
    rows = ([cell.strip() for cell in line.split(",")] for line in listing.splitlines())
    return [row for row in rows if len(row) > fields.count(",")]
