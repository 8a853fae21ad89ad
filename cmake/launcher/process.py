"""Running other programs: for their answer, or with their output kept in a log."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
from pathlib import Path
from typing import Callable, Iterator, Mapping, Sequence, Union

from .messages import LauncherError

Command = Sequence[Union[str, Path]]

TAIL_LINES = 20
TAIL_COLUMNS = 400


def answer(command: Command) -> str | None:
    """What a program prints, or None if it is absent or fails."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env={**os.environ, "LC_ALL": "C"},
            check=False,
        )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


@contextlib.contextmanager
def supervised(child: subprocess.Popen[bytes]) -> Iterator[None]:
    """Waits for a child. An interruption stops it first, so that nothing writes to a folder being removed."""
    try:
        yield
        child.wait()
    except BaseException:
        with contextlib.suppress(PermissionError):  # sudo belongs to root
            child.terminate()
        raise
    finally:
        if child.stdout:
            child.stdout.close()
        child.wait()


class Log:
    """A file, emptied on creation, that collects the commands of one job and their output."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")

    def succeeds(
        self,
        command: Command,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> bool:
        with self.path.open("ab", buffering=0) as file:
            file.write(os.fsencode(f"$ {shlex.join(map(str, command))}\n"))
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            with supervised(child):
                for line in child.stdout or ():
                    file.write(line)
                    if on_line:
                        on_line(line.decode(errors="replace"))
        return child.returncode == 0

    def run(self, job: str, command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> None:
        if not self.succeeds(command, cwd, env):
            raise self.failure(job)

    def text(self) -> str:
        return self.path.read_text(errors="replace")

    def failure(self, job: str) -> LauncherError:
        lines = self.text().splitlines()
        # Ninja lets running jobs finish after one fails, and their output can bury the cause.
        failed = next((number for number, line in enumerate(lines) if line.startswith("FAILED: ")), None)
        if failed is not None and len(lines) - failed > 2 * TAIL_LINES:
            shown = [*lines[failed : failed + TAIL_LINES], "...", *lines[-TAIL_LINES:]]
        else:
            shown = lines[-TAIL_LINES:] if failed is None else lines[failed:]
        tail = "".join(f"  {line[:TAIL_COLUMNS]}\n" for line in shown)
        return LauncherError(f"{job} failed:\n{tail}The whole log is {self.path}")
