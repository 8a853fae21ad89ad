"""RapidFuzz's and edlib's LCS lengths and edit distances, by each of their fast paths."""

from __future__ import annotations

import timeit
from functools import partial
from typing import Any, Callable

import edlib
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein

from ..common.peer import Inputs, Peer, Prepared

Score = Callable[[Any, Any], int]

FIRST_BAND = 31  # edits, which RapidFuzz fits in one word
MOST_EDLIB_SYMBOLS = 256


def texts(inputs: Inputs, side: str) -> list[Any]:
    def build() -> list[Any]:
        symbols = inputs.arrays[side]
        whole = symbols.tobytes() if symbols.itemsize == 1 else "".join(map(chr, symbols.tolist()))
        offsets = inputs.arrays[f"{side} offsets"].tolist()
        return [whole[begin:end] for begin, end in zip(offsets, offsets[1:])]

    return inputs.built(side, build)


def lcs_in_growing_band(first: Any, second: Any) -> int:
    """RapidFuzz's LCS takes no hint, but keeps to a band if given a cutoff, and answers 0 if that is not reached."""
    shorter = min(len(first), len(second))
    misses = FIRST_BAND
    while misses < shorter:
        if length := LCSseq.similarity(first, second, score_cutoff=shorter - misses):
            return int(length)
        misses *= 2
    return int(LCSseq.similarity(first, second))


def edlib_distance(first: Any, second: Any) -> int:
    return int(edlib.align(first, second, mode="NW", task="distance")["editDistance"])


RAPIDFUZZ_PATHS: dict[str, dict[str, Score]] = {
    "lcs": {"whole table": LCSseq.similarity, "doubling score_cutoff": lcs_in_growing_band},
    "edit": {"whole table": Levenshtein.distance, "score_hint": partial(Levenshtein.distance, score_hint=FIRST_BAND)},
}


def quickest_path(workload: str, first: Any, second: Any) -> str:
    """Judged on the first tenth of each sequence, which takes a hundredth of the time."""
    paths = RAPIDFUZZ_PATHS[workload]
    starts = first[: len(first) // 10], second[: len(second) // 10]
    return min(paths, key=lambda path: min(timeit.repeat(partial(paths[path], *starts), number=1, repeat=2)))


def rapidfuzz_pair(workload: str, path: str, inputs: Inputs) -> Prepared | None:
    if inputs.numbers["batch"]:
        return None
    first, second = texts(inputs, "firsts")[0], texts(inputs, "seconds")[0]
    if inputs.numbers["slow"] and path != inputs.built(workload, partial(quickest_path, workload, first, second)):
        return None
    return Prepared(partial(RAPIDFUZZ_PATHS[workload][path], first, second), np.atleast_1d)


def rapidfuzz_batch(scorer: Score, hint: int | None, inputs: Inputs) -> Prepared | None:
    if not inputs.numbers["batch"]:
        return None
    sides = texts(inputs, "firsts"), texts(inputs, "seconds")
    workers = int(inputs.numbers["threads"])
    run = partial(process.cpdist, *sides, scorer=scorer, score_hint=hint, dtype=np.int32, workers=workers)
    return Prepared(run, np.asarray)


def edlib_pairs(inputs: Inputs) -> Prepared | None:
    if len(np.union1d(inputs.arrays["firsts"], inputs.arrays["seconds"])) > MOST_EDLIB_SYMBOLS:
        return None
    firsts, seconds = texts(inputs, "firsts"), texts(inputs, "seconds")
    return Prepared(lambda: list(map(edlib_distance, firsts, seconds)), np.asarray)


def rapidfuzz_peers(workload: str) -> list[Peer]:
    paths = RAPIDFUZZ_PATHS[workload]
    ways = {path: partial(rapidfuzz_pair, workload, path) for path in paths}
    ways["cpdist"] = partial(rapidfuzz_batch, paths["whole table"], None)
    if workload == "edit":
        ways["cpdist with score_hint"] = partial(rapidfuzz_batch, Levenshtein.distance, FIRST_BAND)
    return [Peer("rapidfuzz", "rapidfuzz", path, prepare) for path, prepare in ways.items()]


PEERS: dict[str, list[Peer]] = {
    "lcs": rapidfuzz_peers("lcs"),
    "edit": [*rapidfuzz_peers("edit"), Peer("edlib", "edlib", "global distance", edlib_pairs)],
}
