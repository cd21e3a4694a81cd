"""Reusing the verdicts of an earlier run, since an edit to new source leaves the base as it was."""

import hashlib
from collections.abc import Callable, Collection

from msgspec import Struct

from ..core.cache import Journal, cache_folder
from ..languages.syntax import language_of
from ..project.inputs import context_digest, digest, named_environment
from ..trial.lab import Lab
from .sides import Sides
from .verdicts import TestVerdict

_Verdicts = dict[str, TestVerdict]


class _Stored(Struct):
    key: str
    verdicts: _Verdicts


def remembered(
    lab: Lab, sides: Sides, tests: Collection[str], judge: Callable[[], _Verdicts]
) -> _Verdicts:
    """Call `judge`, unless it has run these tests in the same trees and the same environment."""
    if not tests or not lab.may_reuse:
        return judge()
    journal = Journal[_Stored](cache_folder("relevance", digest(lab.project.root)), _Stored)
    key = _key(lab, sides, tests)
    for stored in journal.read():
        if stored.key == key:
            return stored.verdicts
    verdicts = judge()
    is_settled = all(one.verdict not in ("flaky", "not_evaluated") for one in verdicts.values())
    journal.replace([_Stored(key, verdicts)] if is_settled else [])
    return verdicts


def _key(lab: Lab, sides: Sides, tests: Collection[str]) -> str:
    project, base = lab.project, sides.base_with_tests()
    code = {path: project.read(path) for path in project.files if language_of(path)}
    moves = any(file.old_path not in (None, file.path) for file in sides.reverted)
    stubs = [sides.base_with_stubs(follow_moves) for follow_moves in sorted({False, moves})]
    trees = [
        sorted(
            (path, hashlib.sha256(data).digest())
            for path, data in files.items()
            if data is not None
        )
        for files in (code | base, *(files for files, _ in stubs))
    ]
    context = context_digest(project, {*code, *base}, named_environment(project))
    new_names = [sorted(names) for _, names in stubs]
    return digest(context, trees, new_names, sorted(tests), lab.runner.advice)
