"""What a module of peers gives the benchmark: PEERS, a list of Peer for each workload."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple, TypeVar, cast

from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")


class Inputs:
    """What the worker has sent, and what has been built from it."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.numbers: dict[str, float] = {}
        self._built: dict[object, object] = {}

    def built(self, key: object, build: Callable[[], T]) -> T:
        """A peer's own form of the input, made once for all workloads."""
        if key not in self._built:
            self._built[key] = build()
        return cast("T", self._built[key])


class Prepared(NamedTuple):
    run: Callable[[], Any]  # this alone is timed
    answer: Callable[[Any], ArrayLike]  # turns what `run` returned into numbers for the worker to check


class Peer(NamedTuple):
    name: str
    package: str  # whose version is reported; after a space, so is that of a package that it runs on
    path: str
    prepare: Callable[[Inputs], Prepared | None]  # None if the input does not suit it
