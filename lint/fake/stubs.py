"""`stub`: a function that its callers give inputs to, and whose body cannot depend on them.

A body that does nothing is honest where the signature is not the function's own choice: an
override, a callback, a default, or one of several implementations. So a stub must be the only body
of its name, and must be called by that name.
"""

from collections.abc import Iterator

from ...languages.product import OK, WAIT
from ...languages.terms import NOTHING, Term
from ...project.testfiles import is_test
from ...rules.testcode.facts import Flaw
from .routines import NameSearch, ProductFile, Routine, names_in, within

_PLAIN_MARKS = ("", "staticmethod", "Override")
"""Any other decorator may register the function, or replace its body."""
_LONGEST_VALUE = 40
"""In bytes. A longer string is a message or a template, which need not use every input."""


def stubs(routine: Routine, index: NameSearch) -> Iterator[Flaw]:
    if routine.name and (does := _all_it_does(routine)) and _owes_work(routine, index):
        yield Flaw(routine.term, f"`{routine.name}` is called to do work, but {does}.")


def _all_it_does(routine: Routine) -> str | None:
    file = routine.file
    steps = [one for one in _statements(routine.body) if not _is_idle(one, file)]
    if routine.body is NOTHING or len(steps) > 1:
        return None
    last = steps[0] if steps else NOTHING
    last = last.parts[0] if last.kind == "return" and last.parts else last
    if last.kind == "raise":
        is_unwritten = any(file.idioms.unimplemented.fullmatch(n) for n in names_in(last))
        return "only fails" if is_unwritten or routine.ignores_inputs else None
    if not routine.ignores_inputs:
        return None
    if not routine.results or _is_ok(last):
        is_logger = not routine.inputs.isdisjoint(names_in(routine.body))
        is_empty = not steps or _is_ok(last)
        return "ignores its inputs and does nothing" if is_empty and not is_logger else None
    return "ignores its inputs and returns a constant" if _is_constant(last, file) else None


def _is_ok(value: Term) -> bool:
    return value.kind == "constant" and value.text == OK


def _statements(block: Term) -> Iterator[Term]:
    for one in block.parts:
        yield from _statements(one) if one.kind == "block" else [one]


def _is_idle(statement: Term, file: ProductFile) -> bool:
    return file.is_log(statement) or statement.links[0].is_operator(WAIT)


def _is_constant(value: Term, file: ProductFile) -> bool:
    if value.kind == "call" and file.idioms.wrappers.fullmatch(value.dotted):
        return all(_is_constant(one, file) for one in value.parts[1:])
    is_message = value.kind == "string" and len(value.text.encode()) > _LONGEST_VALUE
    return value.is_literal and not is_message


def _owes_work(routine: Routine, index: NameSearch) -> bool:
    name, path = routine.name, routine.source.path
    is_decorated = any(mark.name not in _PLAIN_MARKS for mark in routine.term.parts[0].parts)
    if is_decorated or routine.around.kind in ("mapping", "call") or _is_null_object(routine):
        return False
    product = index.holding(name, path, lambda other: not is_test(other))
    others = [r for file in product for r in file.routines if r.name == name and r is not routine]
    if any(other.body is not NOTHING for other in others):
        return False
    if routine.around.kind == "class" and _may_be_a_hook(routine, index, is_declared=bool(others)):
        return False
    roots = [file.root for file in index.holding(name, path)]
    return _is_called(name, roots) and not _is_passed(name, roots)


def _may_be_a_hook(method: Routine, index: NameSearch, *, is_declared: bool) -> bool:
    """Whether it may be for subclasses to replace, or for a base class elsewhere to call."""
    owner = method.around
    marks, bases, body = owner.parts
    if owner.text in names_in(bases):
        return True
    overrides = any(mark.name == "Override" for mark in method.term.parts[0].parts)
    if bases.parts and not is_declared and (overrides or not _is_called(method.name, [body])):
        return True
    if not method.file.idioms.inheritance or (method.results and not bases.parts):
        return False
    is_built = any(mark.kind != "other" for mark in marks.parts)  # By a framework, if decorated.
    users = [file.root for file in index.holding(owner.text, method.source.path)]
    return not is_built and not _is_called(owner.text, users)


def _is_null_object(routine: Routine) -> bool:
    """Whether it is a method of a type that has several, none of which calls anything."""
    owner, file = routine.around, routine.file
    methods = [r for r in file.routines if r.around.kind == "class" and r.around.text == owner.text]
    calls = (one for method in methods for one in within(method.body) if one.kind == "call")
    return owner.kind == "class" and len(methods) > 1 and not any(calls)


def _is_called(name: str, scopes: list[Term]) -> bool:
    return any(call.parts[0].text == name for scope in scopes for call in scope.find("call"))


def _is_passed(name: str, scopes: list[Term]) -> bool:
    """Whether it is handed on as a value, so that its receiver dictates its parameters."""
    for term in (one for scope in scopes for one in scope.find("call", "keyword")):
        values = term.arguments or (
            term.parts if term.kind == "keyword" and term.text != name else ()
        )
        if any(one.kind in ("name", "attribute") and one.text == name for one in values):
            return True
    return False
