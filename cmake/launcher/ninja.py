"""Running Ninja, in silence when there is nothing to do."""

from __future__ import annotations

import re
import sys
import time
from pathlib import Path
from typing import Mapping

from .messages import UsageError, say
from .process import Log

STATUS_FORMAT = "[%f/%t] "
STATUS = re.compile(r"\[(\d+/\d+)\] (?!Re-checking globbed)")
SECONDS_BETWEEN_LINES = 15


class Progress:
    """Ninja's count of steps: one line that is redrawn on a terminal, and an occasional line elsewhere."""

    def __init__(self, job: str) -> None:
        self.job = job
        self.terminal = sys.stderr.isatty()
        self.shown_at: float | None = None

    def update(self, line: str) -> None:
        status = STATUS.match(line)
        if not status:
            return
        now = time.monotonic()
        if self.terminal:
            print(f"\rheddle: {self.job} [{status[1]}]\033[K", end="", file=sys.stderr, flush=True)
        elif self.shown_at is None or now - self.shown_at >= SECONDS_BETWEEN_LINES:
            say(f"{self.job} [{status[1]}]")
        else:
            return
        self.shown_at = now

    def finish(self) -> None:
        if self.terminal and self.shown_at is not None:
            print(file=sys.stderr)


def run_ninja(job: str, folder: Path, target: str, jobs: int, log: Log, env: Mapping[str, str] | None = None) -> None:
    progress = Progress(job)
    try:
        built = log.succeeds(
            ["ninja", "-C", folder, "-j", str(jobs), target],
            env={**(env or {}), "NINJA_STATUS": STATUS_FORMAT},
            on_line=progress.update,
        )
    finally:
        progress.finish()
    if built:
        return
    if f"unknown target '{target}'" in log.text():
        raise UsageError(f"the build in {folder} has no target '{target}'")
    raise log.failure(job)
