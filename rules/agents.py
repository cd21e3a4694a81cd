"""Where each coding agent keeps its hooks and in what format, for installing the gate."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

TIMEOUT_SECONDS = 60
"""The hook's timeout. It exceeds the gate's own budget, so the agent never has to stop the gate."""


@dataclass(frozen=True, kw_only=True)
class Agent:
    title: str
    project_file: str
    user_folder: str
    """The folder of the user's settings, relative to the home folder."""
    user_file: str
    variable: str = ""
    """The environment variable that names another `user_folder`."""
    start_event: str = "SessionStart"
    stop_event: str = "Stop"
    command_key: str = "command"
    fields: Mapping[str, object]
    """The keys of a hook's entry other than its command."""
    grouped: bool = True
    """Whether an event lists groups of hooks, and not the hooks themselves."""
    header: Mapping[str, object] = field(default_factory=dict)
    """Top-level keys that the settings file must have."""
    afterwards: str = ""
    """A note for the user after the hook is installed."""

    def user_settings(self) -> Path:
        named = os.environ.get(self.variable)
        return (
            Path(named).expanduser() if named else Path.home() / self.user_folder
        ) / self.user_file


AGENTS = {
    "claude": Agent(
        title="Claude Code",
        project_file=".claude/settings.json",
        user_folder=".claude",
        user_file="settings.json",
        variable="CLAUDE_CONFIG_DIR",
        fields={"type": "command", "timeout": TIMEOUT_SECONDS},
    ),
    "codex": Agent(
        title="Codex",
        project_file=".codex/hooks.json",
        user_folder=".codex",
        user_file="hooks.json",
        variable="CODEX_HOME",
        fields={"type": "command", "timeout": TIMEOUT_SECONDS},
        afterwards="Codex skips a new hook until you trust it in /hooks.",
    ),
    "cursor": Agent(
        title="Cursor",
        project_file=".cursor/hooks.json",
        user_folder=".cursor",
        user_file="hooks.json",
        start_event="sessionStart",
        stop_event="stop",
        fields={"timeout": TIMEOUT_SECONDS},
        grouped=False,
        header={"version": 1},
    ),
    "gemini": Agent(
        title="Gemini CLI",
        project_file=".gemini/settings.json",
        user_folder=".",
        user_file=".gemini/settings.json",
        variable="GEMINI_CLI_HOME",
        stop_event="AfterAgent",
        fields={"name": "deadload", "type": "command", "timeout": TIMEOUT_SECONDS * 1000},
    ),
    "copilot": Agent(
        title="Copilot CLI",
        project_file=".github/hooks/deadload.json",
        user_folder=".copilot",
        user_file="hooks/deadload.json",
        variable="COPILOT_HOME",
        start_event="sessionStart",
        stop_event="agentStop",
        command_key="bash",
        fields={"type": "command", "timeoutSec": TIMEOUT_SECONDS},
        grouped=False,
        header={"version": 1},
    ),
}
