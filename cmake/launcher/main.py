"""Sorting the launcher's own commands from those of the program, and reporting failures."""

from __future__ import annotations

import errno
import os
import signal
import sys
from typing import NoReturn

from . import helpers
from .build import build
from .locate import locate
from .messages import LauncherError, say
from .settings import CHECKOUT, Settings, read_settings


def main(arguments: list[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _leave)
    try:
        return _dispatch(read_settings(), arguments)
    except LauncherError as error:
        say(str(error))
        return error.status
    except OSError as error:
        unwritable = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
        say(f"{error}. HEDDLE_BUILD_DIR and HEDDLE_CACHE choose where files go." if unwritable else str(error))
        return 1
    except KeyboardInterrupt:
        say("interrupted")
        return 128 + signal.SIGINT


def _leave(number: int, _frame: object) -> NoReturn:
    """Ends by an exception, which stops child processes and removes unfinished cache entries on its way."""
    sys.exit(128 + number)


def _dispatch(settings: Settings, arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command == "locate":
        sys.stdout.buffer.write(os.fsencode(locate(settings, arguments[1:])) + b"\n")
        return 0
    if command in ("build", "test", "bundle", "package"):
        from . import commands  # slow to import

        return commands.COMMANDS[command](settings, arguments[1:])
    return _become_program(settings, arguments)


def _become_program(settings: Settings, arguments: list[str]) -> NoReturn:
    program = build(settings, "host", "heddle_program", {}) / "bin" / "heddle"
    missing = [tool.debian for tool in helpers.wanted(arguments) if not tool.is_present()]
    if missing:
        from . import apt  # slow to import

        apt.try_to_install(settings, missing, " and ".join(missing))
    # Calls back get this interpreter without a version manager's shim, and paths that hold in any directory.
    os.environ.update(HEDDLE_BUILDER=str(CHECKOUT / "heddle"), HEDDLE_PYTHON=sys.executable)
    paths = {
        "HEDDLE_BUILD_DIR": settings.build_dir,
        "HEDDLE_CACHE": settings.cache,
        "HEDDLE_TRILINOS_SOURCE": settings.trilinos_source,
    }
    os.environ.update({name: str(path) for name, path in paths.items() if os.environ.get(name)})
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *arguments])
