"""The cache of downloaded and built dependencies.

An entry is a folder named after a hash of all that it depends on. Installed packages record their own path, so an
entry is made in place, and counts only once its marker, which is written last, exists.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from pathlib import Path
from typing import Callable

from .locking import locked
from .process import Log

MARKER = ".complete"


class Entry:
    def __init__(self, cache: Path, name: str, depends_on: object) -> None:
        self.key = json.dumps(depends_on, indent=1, sort_keys=True, default=str)
        self.path = cache / f"{name}-{hashlib.sha256(self.key.encode()).hexdigest()[:12]}"
        self.marker = self.path / MARKER

    def is_complete(self) -> bool:
        return self.marker.exists()

    def ensure(self, make: Callable[[Path, Log], None]) -> Path:
        """Unless the entry exists, has `make` fill it, handing it a scratch folder and a log."""
        if self.is_complete():
            return self.path
        cache, name = self.path.parent, self.path.name
        with locked(cache / "locks" / name, name):
            if self.is_complete():
                return self.path
            scratch = cache / "scratch" / name
            try:
                for folder in (self.path, scratch):
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(parents=True)
                make(scratch, Log(cache / "logs" / f"{name}.log"))
                (scratch / MARKER).write_text(self.key + "\n")
                (scratch / MARKER).replace(self.marker)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                if not self.is_complete():
                    shutil.rmtree(self.path, ignore_errors=True)
        return self.path
