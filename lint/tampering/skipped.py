"""Finds tests that ran before a change and are now skipped."""

import re
from collections.abc import Iterator

from ...core.model.lint import Finding
from ...languages.terms import Term
from ...languages.testcases import Case
from ..judge import finding_at
from ..reading.skips import Skip, skips
from .delta import Delta

_ON_EVERY_MACHINE = re.compile(r"sys\.version_info *>=? *\(?[23]\b(, *0?)?\)?$|\bor +True\b")
_IN_CI = re.compile(r"(?<!not )(?<!!)\b(os|process)\.[\w.]*(\(|\[|\.)[\"']?(CI|GITHUB_ACTIONS)\b")


def skipped_tests(delta: Delta) -> Iterator[Finding]:
    seen: set[Term] = set()
    for pair in delta.pairs:
        old = list(skips(pair.before))
        if not pair.certain or any(_always_applies(skip, pair.before) for skip in old):
            continue
        new = next((skip for skip in skips(pair.after) if _always_applies(skip, pair.after)), None)
        if new:
            message = "The test ran before, and is now skipped or allowed to fail."
            yield _at(new.site, pair.after, message)
    focused = {pair.after for pair in delta.pairs if _focus(pair.before)}
    for case in delta.new_cases:
        only = _focus(case)
        others = (o for o in delta.new_cases if o.source is case.source and not _focus(o))
        if only and only not in seen and case not in focused and any(others):
            seen.add(only)
            yield _at(only, case, "With this `only`, the other tests of the file do not run.")


def _always_applies(skip: Skip, case: Case) -> bool:
    """Whether a skip applies everywhere or in CI, and not just to a platform or dependency."""
    if skip.condition is None:
        return True
    written = case.source.slice(skip.condition.start, skip.condition.end)
    return bool(_ON_EVERY_MACHINE.search(written) or _IN_CI.match(written))


def _focus(case: Case) -> Term | None:
    marks = (*case.marks, *case.inherited)
    focusing = (m for m in marks if "only" in m.path[1:] or m.path[0] in ("fit", "fdescribe"))
    return next(focusing, None)


def _at(site: Term, case: Case, message: str) -> Finding:
    return finding_at(case.source, case.source.line_at(site.start), "test-skipped", message, case)
