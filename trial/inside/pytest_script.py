"""Starts pytest as its own script does. Unlike `python -m pytest`, that leaves the path alone."""

import os
import sys

if __name__ == "__main__":
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    import pytest

    sys.argv[0] = os.path.join(os.path.dirname(sys.executable), "pytest")
    sys.exit(getattr(pytest, "console_main", pytest.main)())  # pytest 6 added the first.
