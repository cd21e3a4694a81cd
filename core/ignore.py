"""What a `.gitignore` leaves out, for a walk that enters no ignored folder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


@dataclass(frozen=True, slots=True)
class IgnoreRule:
    folder: str
    """The folder of its `.gitignore`: empty, or ending in `/`."""
    pattern: re.Pattern[str]
    ignores: bool
    folders_only: bool


def read_rules(root: Path, folder: str) -> Iterator[IgnoreRule]:
    """Read a folder's `.gitignore`. Like git, skip an unreadable file or an invalid pattern."""
    try:
        text = (root / folder / ".gitignore").read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return
    for line in text.split("\n"):
        folders_only = line.rstrip().endswith("/")
        glob = line.rstrip().removesuffix("/") if folders_only else line
        with suppress(ValueError, re.error):
            pattern, ignores = GitIgnoreSpecPattern.pattern_to_regex(glob)
            if pattern:
                yield IgnoreRule(folder, re.compile(pattern), bool(ignores), folders_only)


def is_ignored(path: str, is_folder: bool, rules: Sequence[IgnoreRule]) -> bool:
    for rule in reversed(rules):
        found = rule.pattern.search(path[len(rule.folder) :])
        # pathspec's only group captures a match of a parent folder, which git does not count here.
        if found and not found.lastgroup and (is_folder or not rule.folders_only):
            return rule.ignores
    return False
