"""Finds the marks and calls that skip a test or allow it to fail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...languages.terms import Term
from ...languages.testcases import Case

_ALWAYS = re.compile(
    r"(.*\.)?(skip|todo|fixme|fails?|failing|xfail|expectedFailure|Disabled|Ignore)(\..*)?"
    r"|x(it|test|describe|context)(\..*)?|ignore"
)
_IF = re.compile(r"skip_?if|todoIf|Disabled\w+", re.IGNORECASE)
_UNLESS = re.compile(r"skipUnless|runIf|if|assumeTrue|Enabled\w+")
_CALLED = re.compile(
    r"(pytest\.)?(skip|xfail|importorskip)|\w+\.(skipTest|skip|fixme|todo|Skip|Skipf|SkipNow)"
    r"|(\w+\.)?assumeTrue"
)


@dataclass(frozen=True)
class Skip:
    site: Term
    condition: Term | None = None
    """None if the skip is unconditional."""


def skips(case: Case) -> Iterator[Skip]:
    for mark in (*case.marks, *case.inherited):
        yield from _of_mark(mark)
    for step in case.function.body.parts if case.function.parts else ():
        if _is_skip(step):
            yield from _of_call(step)
        elif step.kind == "if" and any(map(_is_skip, step.parts[1].parts)):
            yield from _when(step, step.parts[0], True)


def _is_skip(step: Term) -> bool:
    if step.kind == "raise":
        return any(raised.name == "SkipTest" for raised in step.parts)
    return step.kind == "call" and bool(_CALLED.fullmatch(step.dotted))


def _of_mark(mark: Term) -> Iterator[Skip]:
    if mark.kind == "assign":  # __test__
        yield from _when(mark, mark.parts[1], False)
    elif mark.kind == "mapping":
        for option in filter(None, map(mark.keyword, ("skip", "todo"))):
            yield from _when(mark, option, True)
    elif enabled := mark.keyword("enabled"):
        yield from _when(mark, enabled, False)
    else:
        for link in mark.links:
            if link.kind == "call" and (_IF.fullmatch(link.name) or _UNLESS.fullmatch(link.name)):
                yield from _of_call(link)
        if _ALWAYS.fullmatch(mark.dotted):
            yield from _of_call(mark) if mark.name == "xfail" else [Skip(mark)]


def _of_call(call: Term) -> Iterator[Skip]:
    condition = call.keyword("condition") or next(iter(call.arguments), None)
    if condition and (_IF.fullmatch(call.name) or _UNLESS.fullmatch(call.name)):
        is_code = condition.kind == "string"
        yield from (
            [Skip(call, condition)]
            if is_code
            else _when(call, condition, not _UNLESS.fullmatch(call.name))
        )
    elif call.name == "importorskip":
        yield Skip(call, call)
    elif (
        condition
        and call.path[0] in ("test", "pytest")
        and call.dotted != "pytest.skip"
        and condition.kind != "string"
    ):
        yield from _when(call, condition, True)
    else:
        yield Skip(call)


def _when(site: Term, condition: Term, skips_if: bool) -> Iterator[Skip]:
    if condition.truth is None:
        yield Skip(site, condition)
    elif condition.truth == skips_if:
        yield Skip(site)
