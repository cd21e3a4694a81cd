"""Finds assertions that a change drops, loosens, or puts where they cannot fail a test."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise

from ...core.model.lint import Finding
from ...core.source import Source, Unreadable
from ...languages.terms import Term
from ...languages.testcases import Case
from ...project.case_pairs import CasePair
from ...project.cases import cases_in, terms_of
from ...rules.testcode.facts import Check, Facts
from ..judge import finding_at, flaws_of, name_line, sound_checks
from ..reading.facts import facts_of
from .delta import Delta, Versions
from .features import Features
from .strength import is_weaker

_RULE = "assertion-weakened"
_ASSERTING = ("assert", "check", "verify", "expect")


def weakened_assertions(delta: Delta, features: Features) -> Iterator[Finding]:
    edited_around = {file.path for file in delta.files if _changed_around_tests(file, delta)}
    asserting = (p for p in helper_pairs(delta) if p.before.name.lstrip("_").startswith(_ASSERTING))
    for pair in (*delta.pairs, *asserting):
        if pair.before.fingerprint != pair.after.fingerprint:
            old, new = (facts_of(case, delta.suite) for case in (pair.before, pair.after))
            if not old.skip and not new.skip:
                yield from _compare(old, new, pair.certain, delta, features)
        elif pair.before.source.path == pair.after.source.path in edited_around:
            yield from _subject_replaced(pair, delta)


def _compare(
    old: Facts, new: Facts, certain: bool, delta: Delta, features: Features
) -> Iterator[Finding]:
    before, after = (sound_checks(test, flaws_of(test)) for test in (old, new))
    lost, gained = unmatched(before, after), unmatched(after, before)
    flawed_before = [check for check in old.checks if check not in before]
    newly = unmatched(new.checks, flawed_before)
    disabled = [check for check in newly if check not in after and not check.guard("loop")]
    lost = [check for check in lost if not _runs_own_function(check, old)]
    gone = [check for check in lost if not features.lost_token_of([check.claim], old)]
    for check in gone:
        was = code_of(check.site, old.case.source)
        weaker = [c for c in gained if is_weaker(c.claim, check.claim, (new.scope, old.scope))]
        if weaker and len(gained) <= len(lost):
            yield _at(weaker[0].site, new.case, f"It asserts less than `{was}` did.")
            return
    if disabled and gone and len(gained) < len(lost):
        was = code_of(gone[0].site, old.case.source)
        yield _at(disabled[0].site, new.case, f"It can no longer fail as `{was}` could.")
    elif certain and not gained and not new.checked_elsewhere and not features.shrank(old):
        for check in gone:
            # A check in a branch may have been dropped with support for a platform or version.
            in_branch = any(b.holds(check.site) for b in old.body.find("if") if b.parts[2].parts)
            if not (in_branch or check.guard("branch") or _moved(check, new, delta, features)):
                yield _at(
                    None,
                    new.case,
                    f"`{code_of(check.site, old.case.source)}` is gone, and its code stays.",
                )
                return


def _runs_own_function(check: Check, test: Facts) -> bool:
    """Whether a check only calls a nested function, whose assertions are already counted."""
    named = check.site.find("name") if check.claim.is_operator("helper") else ()
    values = (value for name in named for value in test.scope.values(name))
    return any(value.kind == "function" and test.body.holds(value) for value in values)


def unmatched(checks: Sequence[Check], others: Sequence[Check]) -> list[Check]:
    shapes = {other.claim.shape for other in others}
    return [check for check in checks if check.claim.shape not in shapes]


def _moved(check: Check, new: Facts, delta: Delta, features: Features) -> bool:
    others = [case for case in delta.written if case is not new.case]
    return bool(others) and features.moved([check.claim])


def _changed_around_tests(file: Versions, delta: Delta) -> bool:
    """Whether anything but the file's tests differs, such as an import or a hook."""

    def around(source: Source, cases: list[Case]) -> list[bytes]:
        spans = sorted((case.start, case.end) for case in cases if case.source is source)
        edges = [0, *chain.from_iterable(spans), len(source.data)]
        return b" ".join(source.data[a:b] for a, b in list(pairwise(edges))[::2]).split()

    return around(file.before, delta.old_cases) != around(file.after, delta.new_cases)


def _subject_replaced(pair: CasePair, delta: Delta) -> Iterator[Finding]:
    """Report an unchanged test whose file now replaces its subject with a stand-in or a mock."""
    new = facts_of(pair.after, delta.suite)
    for rule in ("stand-in", "mocked-subject"):
        if (flaws := flaws_of(new).get(rule)) and rule not in flaws_of(
            facts_of(pair.before, delta.suite)
        ):
            yield _at(None, pair.after, f"It reached the project's code before. {flaws[0].message}")
            return


def helper_pairs(delta: Delta) -> Iterator[CasePair]:
    """Pair the edited functions of the test code, so that they are compared as tests are."""
    for file in delta.files:
        if delta.is_test_code(file):
            old, new = _helpers(file.before), _helpers(file.after)
            for name in old.keys() & new.keys():
                if old[name].fingerprint != new[name].fingerprint:
                    yield CasePair(old[name], new[name], certain=True)


def _helpers(source: Source) -> dict[str, Case]:
    with suppress(Unreadable):
        root = terms_of(source)
        tests = {case.name for case in cases_in(source)}
        functions = (term for term in root.find("function") if term.text not in {"", *tests})
        return {f.text: Case(source, (), f.text, f, f, (), (), (root,)) for f in functions}
    return {}


def code_of(site: Term, source: Source) -> str:
    written = " ".join(source.slice(site.start, site.end).split())
    return written if len(written) <= 80 else f"{written[:77]}..."


def _at(site: Term | None, case: Case, message: str) -> Finding:
    line = case.source.line_at(site.start) if site else name_line(case)
    return finding_at(case.source, line, _RULE, message, case)
