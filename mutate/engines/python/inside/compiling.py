"""Compiling a mutant: only the function around the edit, within its enclosing classes."""

from __future__ import annotations
import __future__

import ast
import inspect
import warnings
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import NamedTuple

from .messages import CompileVerdict, MutantEdit
from .sources import FUNCTIONS, ParsedFile, StatementSite


class CompiledMutant(NamedTuple):
    original: CodeType
    mutated: CodeType
    warns: bool
    """Whether the mutant warns as it compiles, which a filter can turn into a failed import."""

    def is_equivalent(self) -> bool:
        return _behaviour(self.original) == _behaviour(self.mutated)

    def acts_anywhere(self) -> bool:
        """A warning, or the loss of a `yield`, acts even where the edit is not reached."""
        return self.warns or any(_kind(old) != _kind(new) for old, new in self.pairs())

    def pairs(self) -> Iterator[tuple[CodeType, CodeType]]:
        return counterparts(self.original, self.mutated)


class MutantCompiler:
    """Compiles mutants, and finds those that are invalid, equivalent or impossible to swap in."""

    def __init__(self, files: Mapping[str, ParsedFile]) -> None:
        self.files = files
        self._originals: dict[tuple[str, int], tuple[CodeType, int]] = {}
        self._last: tuple[MutantEdit, CompiledMutant] | None = None

    def verdict(self, edit: MutantEdit) -> CompileVerdict | None:
        try:
            compiled = self.compiled(edit)
        except (SyntaxError, ValueError):
            return "invalid"
        if compiled.acts_anywhere():
            return "acts_anywhere"
        return "equivalent" if compiled.is_equivalent() else None

    def compiled(self, edit: MutantEdit) -> CompiledMutant:
        if not self._last or self._last[0] != edit:
            self._last = edit, self._compile(self.files[edit.file], edit)
        return self._last[1]

    def _compile(self, file: ParsedFile, edit: MutantEdit) -> CompiledMutant:
        site = file.site_at(edit)
        around = (*site.outer, site) if site else ()
        unit = next((outer for outer in around if isinstance(outer.node, FUNCTIONS)), None)
        key = file.path, unit.number if unit else -1
        if key not in self._originals:
            self._originals[key] = _compile(file, _text(file, unit, None))
        original, known_warnings = self._originals[key]
        mutated, warned = _compile(file, _text(file, unit, edit))
        return CompiledMutant(original, mutated, warned > known_warnings)


def counterparts(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    """Pair each nested code object with its mutated form. An added or removed one is left out."""
    before, after = _nested(old), _nested(new)
    for name in before.keys() & after.keys():
        if len(before[name]) == len(after[name]):
            for pair in zip(before[name], after[name]):
                yield pair
                yield from counterparts(*pair)


def functions_in(code: CodeType) -> list[CodeType]:
    """The code objects that a live function or generator can have, outermost first."""
    return [
        c
        for c in every_code(code)
        if c.co_flags & inspect.CO_OPTIMIZED and "comp>" not in c.co_name
    ]


def function_code(file: ParsedFile, function: StatementSite, edit: MutantEdit | None) -> CodeType:
    return function_named(_compile(file, _text(file, function, edit))[0], function)


def function_named(code: CodeType, function: StatementSite) -> CodeType:
    """Find it by name, since its decorators, defaults and annotations can hold other code."""
    assert isinstance(function.node, FUNCTIONS)
    return next(inner for inner in functions_in(code) if inner.co_name == function.node.name)


def every_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from every_code(constant)


def _text(file: ParsedFile, unit: StatementSite | None, edit: MutantEdit | None) -> str:
    if unit is None:
        return file.text(0, len(file.data), edit)
    assert isinstance(unit.node, FUNCTIONS)
    indent = file.indent_at(unit.start)
    # The classes around it give the function its mangled names, its `super()` and its own name.
    classes = [s.node.name for s in unit.outer if isinstance(s.node, ast.ClassDef)]
    headers = [f"{indent[:depth]}class {name}:\n" for depth, name in enumerate(classes)]
    headers = headers or (["if 1:\n"] if indent else [])
    padding = "\n" * (file.line_at(unit.start) - 1 - len(headers))
    original, text = file.text(unit.start, unit.end), file.text(unit.start, unit.end, edit)
    body_indent = file.indent_at(file.span(unit.node.body[0])[0])
    # Code can be swapped only for code with the same cells, so a lost `super()` keeps its cell.
    if classes and "super" in original and body_indent.isspace():
        text += f"\n{body_indent}if 0: super"
    return f"{padding}{''.join(headers)}{indent}{text}\n"


def _compile(file: ParsedFile, text: str) -> tuple[CodeType, int]:
    flags = 0
    for statement in file.tree.body[:4]:
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            for feature in statement.names:
                flags |= getattr(__future__, feature.name).compiler_flag
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        return compile(text, file.path, "exec", flags, dont_inherit=True), len(warned)


def _nested(code: CodeType) -> dict[str, list[CodeType]]:
    found: dict[str, list[CodeType]] = {}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found.setdefault(constant.co_name, []).append(constant)
    return found


def _kind(code: CodeType) -> int:
    return code.co_flags & (
        inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    )


def _behaviour(code: CodeType) -> tuple[object, ...]:
    """All of a code object but its positions. `repr` tells 1 from 1.0 and from True."""
    constants = [_behaviour(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return code.co_code, constants, names, code.co_flags, getattr(code, "co_exceptiontable", b"")
