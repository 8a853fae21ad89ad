"""The programs that a command starts only for some of its options, installed when those are first given."""

from __future__ import annotations

import itertools
from typing import Sequence

from .requirements import DOT, VALGRIND, Tool


def wanted(arguments: Sequence[str]) -> list[Tool]:
    own = itertools.takewhile(lambda word: word != "--", arguments)
    words = {part.lower() for word in own for part in word.split("=", 1)}
    mic = "--mic" in words or {"study", "mic"} <= words
    tools = [DOT] if mic and "--report" in words else []
    return [*tools, VALGRIND] if "callgrind" in words or (mic and "trace" not in words) else tools
