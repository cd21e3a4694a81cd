"""Finds snapshots that were rewritten although nothing that produces them has changed."""

import posixpath
import re
from collections.abc import Iterator

from ...core.model.lint import Finding
from ...languages.testcases import Case
from ...project.testfiles import is_snapshot, names_its_test
from ..judge import finding_at, name_line
from .delta import Delta, Versions

_ENTRY = re.compile(r"^(?:exports\[(.*?)\] = |# name: (.*)$)", re.M)
_INLINE = re.compile(r"\w*InlineSnapshot|snapshot")
_RULE = "snapshot-rewritten"
_MESSAGE = "The expected output is rewritten, and no change to the source or the test explains it."


def rewritten_snapshots(delta: Delta) -> Iterator[Finding]:
    if any(not is_snapshot(file.path) for file in delta.non_test_files):
        return
    others = [file for file in delta.files if not is_snapshot(file.path)]
    for file in delta.files:
        rewritten = is_snapshot(file.path) and _rewrites(file)
        if rewritten and not any(_may_explain(other, file, delta) for other in others):
            line = 1 if b"\0" in file.after.data else min(file.added_lines, default=1)
            yield Finding(rule=_RULE, file=file.path, line=line, message=_MESSAGE)
    if all(any(case.source is file.after for case in delta.new_cases) for file in others):
        yield from _inline(delta)


def _rewrites(file: Versions) -> bool:
    """Whether a snapshot that the file already held now differs."""
    if not (file.before.data and file.after.data):
        return False
    old, new = _entries(file.before.text), _entries(file.after.text)
    return any(old[name].split() != new[name].split() for name in old.keys() & new.keys())


def _entries(text: str) -> dict[str, str]:
    head, *rest = _ENTRY.split(text)
    named = {
        rest[at] or rest[at + 1]: rest[at + 2].replace("# ---", "") for at in range(0, len(rest), 3)
    }
    return named or {"": head}


def _may_explain(other: Versions, snapshot: Versions, delta: Delta) -> bool:
    """Whether `other` may explain the new snapshot: it is a helper, an input or its own test."""
    if not any(case.source is other.after for case in delta.new_cases):
        return not other.path.endswith((".md", ".rst"))
    is_owner = posixpath.basename(other.path).partition(".")[0] in snapshot.path
    return is_owner or not names_its_test(snapshot.path)


def _inline(delta: Delta) -> Iterator[Finding]:
    for pair in delta.pairs:
        (old, old_rest), (new, new_rest) = _split(pair.before), _split(pair.after)
        if (
            old
            and all(old)
            and old_rest == new_rest
            and old != new
            and _only_tests_changed(pair.after, delta)
        ):
            yield finding_at(pair.after.source, name_line(pair.after), _RULE, _MESSAGE, pair.after)


def _only_tests_changed(case: Case, delta: Delta) -> bool:
    inside = {n for other in delta.new_cases if other.source is case.source for n in other.lines}
    lines = delta.change.lines(case.source.path) - inside
    return not any(case.source.line(number).strip() for number in lines)


def _split(case: Case) -> tuple[list[str], list[str]]:
    """A test's inline snapshots, and the rest of its code."""
    calls = (call for call in case.function.find("call") if _INLINE.fullmatch(call.name))
    given = [call.parts[-1] for call in calls if call.parts[1:]]
    rest = [t.text for t in case.function.walk() if not any(one.holds(t) for one in given)]
    return ["".join(one.shape.split()) for one in given], rest
