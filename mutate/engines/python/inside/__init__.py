"""The fork server. Like `trial.inside`, it runs in the project's interpreter."""

import sys

_pytest = sys.modules.get("pytest")
_is_new_enough = sys.version_info >= (3, 9) and (not _pytest or hasattr(_pytest, "version_tuple"))
if __name__.startswith("_deadload") and not _is_new_enough:
    sys.exit("The fast engine needs Python 3.9 and pytest 7, or later ones.")
