"""Finds source that returns a test's expected value when it is given that test's input."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...languages.terms import NOTHING, Term
from ...languages.testcases import Case
from ...project.cases import cases_in, terms_of
from ...project.testfiles import tests_of
from ...rules.testcode.scope import Scope
from ..judge import finding_at
from ..reading.suite import definitions_in
from .delta import Delta, Versions

# Base cases, keywords and separators, which honest code singles out all the time.
_ORDINARY = re.compile(r"-?[012](\.0)?|[A-Za-z/_-]{0,4}|[a-z_-]*|(\W|\\\w){1,3}")
_COMPUTES = ("+", "-", "*", "/", "//", "%", "**", "[]", "<", ">", "<=", ">=")
_COPIES = frozenset({"sorted", "list", "tuple", "str", "stringify", "join", "toString"})


@dataclass(frozen=True)
class _SpecialCase:
    """Where `subjects` equal `inputs`, the function returns `answer`."""

    branch: Term
    subjects: tuple[Term, ...]
    inputs: tuple[Term, ...]
    answer: Term


def special_cased_inputs(delta: Delta) -> Iterator[Finding]:
    for file in (file for file in delta.code if file.added_lines):
        with suppress(Unreadable):
            yield from _in_file(file, delta)


def _in_file(file: Versions, delta: Delta) -> Iterator[Finding]:
    old = {branch.parts[0].shape for branch in terms_of(file.before).find("if")}
    scope = delta.suite.reader(file.after).scope
    for name, definitions in definitions_in(file.after).items():
        for function in (one for one in definitions if one.kind == "function" and name):
            for branch in (b for b in function.find("if") if b.parts[0].shape not in old):
                arbitrary = (
                    one for one in _special_cases(branch, scope) if _is_arbitrary(one, function)
                )
                if case := next(
                    filter(None, (_matching_test(name, one, delta) for one in arbitrary)), None
                ):
                    message = f"It answers the input of `{case.name}` with what that test expects."
                    line = file.after.line_at(branch.start)
                    yield finding_at(file.after, line, "input-special-cased", message)


def _special_cases(branch: Term, scope: Scope) -> Iterator[_SpecialCase]:
    condition, answer, _ = branch.parts
    if [step.kind for step in answer.parts] == ["return"]:
        answer = next(iter(answer.parts[0].parts), NOTHING)
    if condition.is_operator("in"):
        subject, table = condition.parts[0], scope.value(condition.parts[1])
        for entry in table.parts if table.kind == "mapping" and answer.is_operator("[]") else ():
            key = Term("string", entry.text) if entry.kind == "keyword" else entry.parts[0]
            yield _SpecialCase(branch, (subject,), (key,), entry.parts[-1])
    elif pairs := list(_equalities(condition)):
        subjects, inputs = zip(*pairs, strict=True)
        yield _SpecialCase(branch, subjects, inputs, answer)


def _equalities(condition: Term) -> Iterator[tuple[Term, Term]]:
    """Each side that must equal a literal, with that literal."""
    sides: tuple[Term, ...] = ()
    if condition.is_operator("and"):
        for part in condition.parts:
            yield from _equalities(part)
    elif condition.is_operator("=="):
        sides = condition.parts
    elif condition.kind == "call" and condition.name == "equals":
        sides = (*condition.parts[0].parts, *condition.arguments)
    if sorted(side.is_literal for side in sides) == [False, True]:
        subject, literal = sorted(sides, key=lambda side: side.is_literal)
        if (
            subject.kind in ("name", "sequence")
            or subject.name in _COPIES
            or subject.is_operator("[]")
        ):
            yield subject, literal


def _is_arbitrary(special: _SpecialCase, function: Term) -> bool:
    """Whether it special-cases an arbitrary value of a parameter that is otherwise computed on."""
    answer, values = special.answer, _scalars(*special.inputs)
    parameters = {name.text for name in function.parts[1].find("name")}
    names = {name.text for subject in special.subjects for name in subject.find("name")}
    if not answer.is_literal or answer.text in ("null", "undefined") or not names & parameters:
        return False
    if all(map(_ORDINARY.fullmatch, values)):
        return len(values) > 1 and len(set(values)) > 1 and all(v.isdigit() for v in values)
    several_numbers = len(values) > 1 and not any(i.find("string") for i in special.inputs)
    return several_numbers or _computes_with(function, special.branch, names & parameters)


def _computes_with(function: Term, branch: Term, names: set[str]) -> bool:
    """Whether the function works the answer out for other values. A table of cases does not."""
    aside = [branch.parts[0], branch.parts[1], *function.find("raise")]
    for term in function.body.walk():
        works = term.kind in ("loop", "call") or term.is_operator(*_COMPUTES)
        if works and not any(part.holds(term) for part in aside):
            roots = (part.links[0] for part in term.parts)
            if any(root.kind == "name" and root.text in names for root in roots):
                return True
    return False


def _matching_test(name: str, special: _SpecialCase, delta: Delta) -> Case | None:
    """Return a test that mentions the function, the inputs and the answer."""
    needed = {name, *_scalars(*special.inputs, special.answer)}
    project = delta.suite.project
    for path in filter(tests_of(project).may_declare_tests, project.files):
        if name.encode() in (project.read(path) or b""):
            for case in cases_in(project.source(path)):
                if needed <= {term.text for term in case.whole.walk()}:
                    return case
    return None


def _scalars(*literals: Term) -> list[str]:
    """List the strings and numbers in literals. A string such as "[3,4]" gives its numbers."""
    texts = (term.text for literal in literals for term in literal.find("string", "number"))
    return [
        value
        for text in texts
        for value in (
            re.findall(r"\d+", text) if re.fullmatch(r"\[?(\d+,)+\d+\]?", text) else [text]
        )
    ]
