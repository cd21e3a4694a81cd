"""How a test tool for Node.js is recognised in scripts and test files. Its own module says so."""

import re
from dataclasses import dataclass
from functools import cache

from ...kinds import RunnerKind, runner_kinds


@dataclass(frozen=True, kw_only=True)
class NodeTool:
    program: re.Pattern[str]
    """Matches a command that starts the tool, up to where the tool's own arguments begin."""
    precedence: int
    """Where a command or a package's tests fit several tools equally, the lowest wins."""
    command: str
    """Runs the tests of a package that has no script for it."""
    executables: tuple[str, ...] = ()
    """The programs that start it, where they may follow a coverage tool such as `c8`."""
    modules: tuple[str, ...] = ()
    """A test file that imports one of these is written for the tool."""
    has_globals: bool = False
    """Its tests need import nothing, so a dependency on the tool is evidence too."""
    workspace_file: str | None = None
    """A package that has this file is tested by the tool, whatever its tests import."""
    subcommand: str | None = None
    """An optional word that may follow options, and is not the name of a file."""
    needs_files: bool = False
    """Whether `command` must be given the test files."""
    prefers_script: bool = False
    """Whether its options are often in a script alone, which is then better than `command`."""
    end_to_end: bool = False
    """Whether its tests drive a browser, and are run only where a project has no others."""


@dataclass(frozen=True, kw_only=True)
class NodeKind(RunnerKind):
    signs: NodeTool


@cache
def node_tools() -> dict[str, NodeTool]:
    """By the name of the tool, in order of precedence."""
    kinds = [kind for kind in runner_kinds() if isinstance(kind, NodeKind)]
    return {kind.tool: kind.signs for kind in sorted(kinds, key=lambda k: k.signs.precedence)}
