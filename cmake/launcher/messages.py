"""What the launcher tells the user. Standard output is left to the program."""

import sys


class LauncherError(Exception):
    """A failure whose text is complete enough to be shown without a traceback."""

    status = 1


class UsageError(LauncherError):
    """A wrong argument or setting."""

    status = 2


def say(text: str) -> None:
    print(f"heddle: {text}", file=sys.stderr, flush=True)
