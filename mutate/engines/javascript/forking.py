"""Builds the addon with which Node.js can fork."""

import shutil
import sys
from pathlib import Path

from ....trial.limits import Limits
from ....trial.workspace import Workspace

_SOURCE = Path(__file__).with_name("inside") / "fork.c"


def fork_addon(workspace: Workspace, limits: Limits) -> Path | None:
    """None without a C compiler, and on macOS, where a fork is unsafe."""
    addon = workspace.private / "fork.node"
    if sys.platform == "linux" and shutil.which("cc") and not addon.exists():
        workspace.run(["cc", "-shared", "-fPIC", "-o", addon, _SOURCE], {}, limits)
    return addon if addon.exists() else None
