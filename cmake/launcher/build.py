"""Building one target. When nothing has changed, this costs a few file checks and one idle run of Ninja."""

from __future__ import annotations

from pathlib import Path

from . import processor, record
from .locking import locked
from .ninja import run_ninja
from .process import Log
from .settings import Settings


def build(settings: Settings, preset: str, target: str, options: dict[str, str], *, recheck: bool = False) -> Path:
    """Returns the build folder. With `recheck`, dependencies are looked for even if nothing seems to have changed."""
    folder = settings.build_dir / preset
    with locked(settings.build_dir / f"{preset}.lock", str(folder)):
        log = Log(folder / "heddle-launcher.log")
        known = None if recheck else record.load(folder)
        if not (
            known
            and options.items() <= known.options.items()
            and known.still_holds(record.circumstances(settings, preset))
            and record.is_generated(folder)
        ):
            from .configure import configure  # slow to import

            known = configure(settings, preset, options, log)
        if target == "heddle_program":  # once a command
            processor.warn_if_lacking(known.extensions)
        run_ninja(f"building {preset}/{target}", folder, target, settings.jobs, log, known.environment)
    return folder
