"""Unpacking chosen members of an archive."""

from __future__ import annotations

import shutil
import tarfile
from pathlib import Path, PurePosixPath
from typing import IO

from .messages import LauncherError


def write_file(content: IO[bytes], root: Path, name: str, *, executable: bool = False) -> None:
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts:
        raise LauncherError(f"an archive holds '{name}', which leads out of the folder it is unpacked in")
    path = root / relative
    path.parent.mkdir(parents=True, exist_ok=True)
    with content, path.open("wb") as file:
        shutil.copyfileobj(content, file)
    if executable:
        path.chmod(0o755)


def write_member(archive: tarfile.TarFile, member: tarfile.TarInfo, root: Path, name: str) -> None:
    """Writes a regular file under a new name. Links and other kinds of member are left out."""
    content = archive.extractfile(member) if member.isfile() else None
    if content:
        write_file(content, root, name, executable=bool(member.mode & 0o100))
