"""`stub`: a function that its callers give inputs to, and whose body cannot depend on them.

A body that does nothing is honest where the signature is not the function's own choice: an
override, a callback, a default, or one of several implementations. So a stub must be the only body
of its name, and must be called by that name.
"""

from collections.abc import Iterator

from ...languages.product import WAIT
from ...languages.terms import NOTHING, Term
from ...project.testfiles import is_test
from ...rules.testcode.facts import Flaw
from .routines import ProductFile, NameIndex, Routine, names_in, within


def stubs(routine: Routine, index: NameIndex) -> Iterator[Flaw]:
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
    if not routine.results or last.text == "ok":
        is_logger = not routine.inputs.isdisjoint(names_in(routine.body))
        is_empty = not steps or last.text == "ok"
        return "ignores its inputs and does nothing" if is_empty and not is_logger else None
    return "ignores its inputs and returns a constant" if _is_constant(last, file) else None


def _statements(block: Term) -> Iterator[Term]:
    for one in block.parts:
        yield from _statements(one) if one.kind == "block" else [one]


def _is_idle(statement: Term, file: ProductFile) -> bool:
    return file.is_log(statement) or statement.links[0].is_operator(WAIT)


def _is_constant(value: Term, file: ProductFile) -> bool:
    if value.kind == "call" and file.idioms.wrappers.fullmatch(value.dotted):
        return all(_is_constant(one, file) for one in value.parts[1:])
    return value.is_literal


def _owes_work(routine: Routine, index: NameIndex) -> bool:
    owner, path = routine.around, routine.file.source.path
    is_decorated = any(m.name not in ("", "staticmethod", "Override") for m in routine.term.parts[0].parts)
    if is_decorated or owner.kind in ("mapping", "call") or _is_null_object(routine):
        return False
    files = [one for one in index.holding(routine.name, path) if one.source.path != path]
    files = [routine.file, *files] if index.holding(routine.name, path) else []
    product = [one for one in files if not is_test(one.source.path)]
    others = [r for f in product for r in f.routines if r.name == routine.name and r is not routine]
    if any(other.body is not NOTHING for other in others):
        return False
    if owner.kind == "class":
        if owner.parts[1].parts and (not others or owner.text in names_in(owner.parts[1])):
            return False
        is_abstract = routine.file.idioms.inheritance and not routine.results
        if is_abstract and not _is_called(owner.text, index.holding(owner.text, path)):
            return False
    return _is_called(routine.name, files)


def _is_null_object(routine: Routine) -> bool:
    """Whether it is a method of a type that has several, none of which calls anything."""
    owner, file = routine.around, routine.file
    methods = [r for r in file.routines if r.around.kind == "class" and r.around.text == owner.text]
    calls = (one for method in methods for one in within(method.body) if one.kind == "call")
    return owner.kind == "class" and len(methods) > 1 and not any(calls)


def _is_called(name: str, files: list[ProductFile]) -> bool:
    return any(call.parts[0].text == name for file in files for call in file.root.find("call"))
