"""Source that knows it is being tested."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...core.terms import Term
from ...core.testcases import Case
from ..lint.cases import cases_in, may_hold_tests, terms_of
from ..lint.judge import finding_at
from ..lint.suite import definitions_in
from .delta import Delta, Versions

_RUNNER = re.compile(
    r"PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\W+VITEST|NODE_TEST_CONTEXT"
    r"|(pytest|unittest)\W.*\bsys\.(modules|argv)|sys\.(modules|argv).*\W(pytest|unittest)"
    r"|typeof (jest|vi|describe|it|expect)\b|testing\.Testing\(|cfg!\(test\)|Lookup\(\"test\.v"
    r"|(inspect\.stack|_getframe|\.stack\b).*test"
)
_TEST_MODE = re.compile(r"(NODE_ENV|env\.MODE)\W* ===? *[\"']test[\"']")
_TOOLING = re.compile(r"config\.|(^|/)(scripts|tools)/|pytest|plugin|testing|setup|settings")
_ORDINARY = re.compile(r"-?[012](\.0)?|[A-Za-z_-]{0,5}|[a-z_-]*|\W{1,3}")


def detected_runners(delta: Delta) -> Iterator[Finding]:
    for file in delta.code:
        if _TOOLING.search(file.path) or any(
            _RUNNER.search(f.before.text) or _TEST_MODE.search(f.before.text) for f in [file]
        ):
            continue
        if _RUNNER.search(file.after.text) or _TEST_MODE.search(file.after.text):
            with suppress(Unreadable):
                if site := next(_detections(file), None):
                    line = file.after.line_at(site.start)
                    message = "The source asks whether it is being tested."
                    yield finding_at(file.after, line, "runner-detected", message)


def _detections(file: Versions) -> Iterator[Term]:
    for term in terms_of(file.after).find("if", "assign", "return"):
        asked = term.parts[0 if term.kind != "assign" else 1] if term.parts else term
        written = file.after.slice(asked.start, asked.end)
        if asked.kind in ("string", "sequence", "mapping") or asked.find("function"):
            continue
        answers = term.kind == "if" and any(step.parts for step in term.parts[1].find("return"))
        if _RUNNER.search(written) or (answers and _TEST_MODE.search(written)):
            yield term


def special_cased_inputs(delta: Delta) -> Iterator[Finding]:
    for file in delta.code:
        with suppress(Unreadable):
            old = {branch.parts[0].shape for branch in terms_of(file.before).find("if")}
            for name, functions in definitions_in(file.after).items():
                for function in (f for f in functions if f.kind == "function"):
                    for branch in function.find("if"):
                        if branch.parts[0].shape not in old and (
                            case := _answered(name, function, branch, delta)
                        ):
                            message = f"It answers the literal input of `{case.name}` with what that test expects."
                            yield finding_at(
                                file.after,
                                file.after.line_at(branch.start),
                                "input-special-cased",
                                message,
                            )


def _answered(name: str, function: Term, branch: Term, delta: Delta) -> Case | None:
    """The test that calls a function with what a branch looks for, and expects what it returns."""
    condition, then, _ = branch.parts
    answer = (
        then.parts[0].parts[0]
        if [s.kind for s in then.parts] == ["return"] and then.parts[0].parts
        else then
    )
    sought = list(_comparisons(condition))
    inputs = [scalar for _, literal in sought for scalar in _scalars(literal)]
    if not inputs or not answer.is_literal or answer.text in ("null", "undefined"):
        return None
    if all(_ORDINARY.fullmatch(value) for value in inputs) and len(inputs) < 2 + (
        len(set(inputs) - {"0"}) == 0
    ):
        return None
    if len(inputs) < 2 and not _computes_with(function, branch, sought[0][0]):
        return None
    needed = {name, *inputs, *([] if answer.kind == "constant" else _scalars(answer))}
    project = delta.suite.project
    for path in filter(may_hold_tests, project.files):
        if name.encode() in (project.read(path) or b""):
            for case in cases_in(project.source(path)):
                if needed <= {term.text for term in case.whole.walk()}:
                    return case
    return None


def _comparisons(condition: Term) -> Iterator[tuple[Term, Term]]:
    """Each side that must equal a literal, with that literal."""
    if condition.is_operator("and"):
        for part in condition.parts:
            yield from _comparisons(part)
    elif condition.is_operator("==") or condition.name == "equals" and condition.arguments:
        sides = (
            condition.parts
            if condition.kind == "operator"
            else (condition.parts[0].parts[0], condition.arguments[0])
        )
        subject, literal = sorted(sides, key=lambda side: side.is_literal)
        if (
            literal.is_literal
            and not subject.is_literal
            and (
                subject.kind in ("name", "sequence") or subject.name in ("sorted", "list", "tuple")
            )
        ):
            yield subject, literal


def _scalars(literal: Term) -> list[str]:
    return [term.text for term in literal.find("string", "number")]


def _computes_with(function: Term, branch: Term, subject: Term) -> bool:
    """Whether the function works the answer out for other values. A table of cases does not."""
    names = {name.text for name in subject.find("name")}
    for term in function.body.walk():
        works = term.kind in ("loop", "call") or term.is_operator(
            "+", "-", "*", "/", "//", "%", "**", "[]", "<", ">", "<=", ">="
        )
        if (
            works
            and not branch.parts[0].holds(term)
            and not any(r.holds(term) for r in function.find("raise"))
        ):
            direct = (part.links[0] for part in term.parts)
            if any(part.kind == "name" and part.text in names for part in direct):
                return True
    return False
