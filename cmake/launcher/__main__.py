"""Entry point. Any Python 3 can parse this file, so one that is too old gets a message."""

import os
import sys

OLDEST_PYTHON = (3, 8)

if sys.version_info[:2] < OLDEST_PYTHON:
    sys.exit("heddle: the launcher needs Python 3.8 or later. Load a newer one, or set HEDDLE_PYTHON to its path.")

if __name__ == "__main__":
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    from launcher.main import main

    sys.exit(main(sys.argv[1:]))
