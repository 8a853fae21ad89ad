"""File locks, which the system releases however their holder ends."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import threading
from pathlib import Path
from typing import Iterator

from .messages import say

# Some cluster file systems are mounted without locks.
UNSUPPORTED = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
# Ranks that start together queue briefly to find that all is built.
SILENT_SECONDS = 2


@contextlib.contextmanager
def locked(path: Path, subject: str) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            notice = threading.Timer(SILENT_SECONDS, say, [f"waiting for another process that is working on {subject}"])
            notice.start()
            try:
                fcntl.flock(file, fcntl.LOCK_EX)
            finally:
                notice.cancel()
        except OSError as error:
            if error.errno not in UNSUPPORTED:
                raise
            say(f"{path.parent} does not support locks: run one build at a time")
        yield
