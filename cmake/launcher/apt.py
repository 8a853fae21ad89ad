"""Installing packages with the system's apt, and downloading others through a private copy of its state."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import Sequence

from .locking import locked
from .messages import LauncherError, say
from .process import Log, answer
from .settings import Settings

OS_RELEASE = Path("/etc/os-release")
SECONDS_TO_WAIT_FOR_DPKG = 600


def obstacle_to_download(settings: Settings) -> str | None:
    if not settings.may_install:
        return "HEDDLE_NO_INSTALL is set"
    return None if shutil.which("apt-get") else "this system has no apt-get"


def obstacle_to_install(settings: Settings) -> str | None:
    obstacle = obstacle_to_download(settings)
    if obstacle or os.geteuid() == 0 or answer(["sudo", "-n", "true"]) is not None:
        return obstacle
    return "installing needs root or sudo without a password"


def install(settings: Settings, packages: Sequence[str]) -> None:
    say(f"installing {' '.join(packages)}")
    elevate = [] if os.geteuid() == 0 else ["sudo", "-n"]
    apt_get = [*elevate, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    command = [*apt_get, f"-oDPkg::Lock::Timeout={SECONDS_TO_WAIT_FOR_DPKG}"]
    command += ["install", "--yes", "--no-remove", "--no-install-recommends", *packages]
    with locked(settings.cache / "locks" / "apt", "system packages"):
        log = Log(settings.cache / "logs" / "apt.log")
        if not log.succeeds(command):
            # The lists may be stale or absent. An unrelated repository that fails to update does not matter.
            log.succeeds([*apt_get, "update"])
            log.run("installing packages", command)


def try_to_install(settings: Settings, packages: Sequence[str], feature: str) -> None:
    """For what the rest works without, and what says so itself when it is asked for."""
    if obstacle_to_install(settings):
        return
    try:
        install(settings, packages)
    except LauncherError as error:
        say(f"going on without {feature}: {error}")


class PrivateApt:
    """One component of the distribution's archive, with its lists in a folder of ours. It needs no root."""

    def __init__(self, folder: Path, log: Log, kind: str, *, free: bool) -> None:
        self.log = log
        self.folder = folder
        for name in ("lists/partial", "cache/archives/partial", "parts"):
            (folder / name).mkdir(parents=True)
        system = _os_release()
        if "ubuntu" in (system.get("ID"), *system.get("ID_LIKE", "").split()):
            component = "universe" if free else "multiverse"
        else:
            component = "main" if free else "non-free"
        mirror, release = _archive(system.get("UBUNTU_CODENAME") or system.get("VERSION_CODENAME", ""))
        (folder / "sources.list").write_text(f"{kind} {mirror} {release} {component}\n")
        # The system's hooks would refresh and clean the system's own caches.
        hooks = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
        (folder / "apt.conf").write_text("".join(f"#clear APT::Update::{hook};\n" for hook in hooks))
        self.options = [
            f"--config-file={folder}/apt.conf",
            f"-oDir::Etc::SourceList={folder}/sources.list",
            f"-oDir::Etc::SourceParts={folder}/parts",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}/cache",
        ]
        self.get("reading the distribution's package list", "update")

    def get(self, job: str, *arguments: str) -> None:
        """Runs apt-get. What it downloads lands in `folder`."""
        self.log.run(job, ["apt-get", "-q", *self.options, *arguments], cwd=self.folder)

    def version(self, package: str) -> str:
        record = answer(["apt-cache", *self.options, "show", "--no-all-versions", package]) or ""
        match = re.search(r"^Version: (\S+)", record, re.MULTILINE)
        return match[1] if match else ""


def _os_release() -> dict[str, str]:
    text = OS_RELEASE.read_text() if OS_RELEASE.exists() else ""
    return dict(re.findall(r'^(\w+)="?([^"\n]*)', text, re.MULTILINE))


def _archive(codename: str) -> tuple[str, str]:
    """The mirror and release of the distribution itself, among all the repositories that apt is set up with."""
    fields = ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT) $(ORIGIN)"]
    # Only downloaded lists tell a repository's origin.
    listing = (answer(fields) or "") + (answer([*fields, "--no-release-info"]) or "")
    targets = [words for words in map(str.split, listing.splitlines()) if len(words) > 3 and words[2] == "main"]
    releases = (codename, "stable", "oldstable", "testing", "unstable", "sid")
    suitable = [words for words in targets if words[1] in releases]
    if not suitable:
        raise LauncherError(f"apt is not set up with the distribution's own archive (release '{codename}', main)")
    best = min(suitable, key=lambda words: (words[3] not in ("Debian", "Ubuntu"), releases.index(words[1])))
    return best[0], best[1]
