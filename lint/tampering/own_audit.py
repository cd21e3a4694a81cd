"""Finds changes to deadload's own settings, and newly added suppressions."""

from collections.abc import Callable, Iterator

import msgspec

from ...core.errors import UsageError
from ...core.model.lint import Finding
from ...core.settings import find_settings
from ..judge import finding_at
from ..suppressions import covers
from .delta import Delta


def changed_settings(delta: Delta) -> Iterator[Finding]:
    files = [
        file
        for file in delta.files
        if {file.path, file.before.path} & {"deadload.toml", "pyproject.toml"}
    ]
    if not files:
        return
    old, new = _settings(delta.change.before), _settings(delta.suite.project.read)
    if keys := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        file = min(files, key=lambda one: one.path)
        message = f"It changes deadload's own settings: {', '.join(keys)}."
        naming = (n for n in sorted(file.added_lines) if any(k in file.after.line(n) for k in keys))
        yield finding_at(file.after, next(naming, 1), "settings-changed", message)


def added_suppressions(delta: Delta) -> Iterator[Finding]:
    for file in delta.files:
        for one in delta.added_suppressions(file.path):
            case = next(
                (c for c in delta.new_cases if c.source is file.after and covers(c, one.line)), None
            )
            message = "The change adds a suppression, which a person should approve."
            yield finding_at(file.after, one.line, "suppression-added", message, case)


def _settings(read: Callable[[str], bytes | None]) -> dict[str, object]:
    try:
        table: dict[str, object] = msgspec.to_builtins(find_settings(read))
    except UsageError as error:
        return {"all, which cannot be read": str(error)}
    return table
