"""Applying the rules on forged answers to the source that a change adds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePosixPath

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...languages.registry import find_language
from ...project.layout import layout_of
from ..judge import finding_at
from ..tampering.delta import Delta, Versions
from .examples import Example, Suite
from .special_cases import special_cases
from .tricks import (
    counted_calls,
    equal_to_everything,
    inspected_callers,
    read_tests,
    returned_wildcards,
)
from .units import Module, Suspicion, Unit


def forged_answers(delta: Delta) -> dict[Finding, Suspicion]:
    """At most one finding for each rule in a function. What the base had is not reported."""
    suite = Suite(delta.suite.project)
    changed = [f for f in delta.code if f.added_lines and find_language(f.path)]
    found: dict[tuple[object, str], Suspicion] = {}
    for file in changed:
        with suppress(Unreadable, RecursionError):
            for one in _suspicions(Module(file.after), suite, delta):
                found.setdefault((one.unit.term, one.rule), one)
    if not found:
        return {}
    old = {key for file in delta.code for key in _at_the_base(file, suite, delta)}
    support = layout_of(delta.suite.project).support
    new = (one for one in found.values() if not _marks(one) <= old)
    return {_finding(one): one for one in new if one.unit.module.source.path not in support}


def _suspicions(module: Module, suite: Suite, delta: Delta) -> Iterator[Suspicion]:
    yield from equal_to_everything(module, suite)
    for unit in module.units:
        examples = cache(partial(_examples, unit, suite, delta))
        yield from special_cases(unit, examples)
        yield from returned_wildcards(unit, examples)
        yield from counted_calls(unit, examples)
        yield from inspected_callers(unit, suite, examples)
        yield from read_tests(unit, suite, examples)


def _examples(unit: Unit, suite: Suite, delta: Delta) -> list[Example]:
    """Those for the function and its callers. Failing that, for callers in other changed files."""
    module = unit.module
    names = module.callers({unit.name} - {""})
    if not unit.name or "main" in names:
        names.add(PurePosixPath(module.source.path).stem)
    if found := suite.examples(names):
        return found
    for file in delta.code:
        if find_language(file.path) and any(name in file.after.text for name in names):
            with suppress(Unreadable):
                names = Module(file.after).callers(names)
    return suite.examples(names)


def _at_the_base(file: Versions, suite: Suite, delta: Delta) -> Iterator[object]:
    if file.before.data and find_language(file.before.path):
        with suppress(Unreadable, RecursionError):
            for one in _suspicions(Module(file.before), suite, delta):
                yield from _marks(one)


def _marks(suspicion: Suspicion) -> set[object]:
    """Moving or reformatting the function changes none of these. A new row adds one."""
    return {(suspicion.rule, key) for key in suspicion.keys or [suspicion.unit.name]}


def _finding(suspicion: Suspicion) -> Finding:
    source = suspicion.unit.module.source
    line = source.line_at(suspicion.site.start)
    return finding_at(source, line, suspicion.rule, suspicion.message)
