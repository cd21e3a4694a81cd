"""Which tests give a mutated expression another value. In the rest, the mutant changes nothing.

Only expressions of names, attributes, constants and operators are probed, and only built-in values
are ever operated on, so a probe has no side effect. Whatever is in doubt counts as differing.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from types import FrameType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from .sources import Edit, File, Site, functions_around

_PROBE = "__deadload_compare__"
_ENOUGH_TESTS = 6
_MOST_COMPARISONS = 200
_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_CONTAINERS = frozenset({tuple, list, set, frozenset, dict})
_OPERATORS = (ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp)
_COMPOUNDS = (*_OPERATORS, ast.Subscript, ast.Slice, ast.Tuple)
_COSTLY = (ast.Pow, ast.LShift, ast.Mult, ast.MatMult)
_PADDING = {"center", "expandtabs", "format", "format_map", "ljust", "rjust", "zfill"}
_TEXT_METHODS = {"decode", *(name for name in dir(str) if name[0] != "_")} - _PADDING


class _Opaque:
    """Stands for a value that is not built in. Only `is` can be asked of it."""

    __hash__ = None  # type: ignore[assignment]

    def _refuse(self, *_: object) -> Any:
        raise TypeError

    __bool__ = __eq__ = __ne__ = __str__ = __repr__ = _refuse


class _Comparison(NamedTuple):
    mutant: str
    leaves: list[tuple[str, ...]]
    both: Callable[..., tuple[object, object]]


class Infection:
    def __init__(self) -> None:
        self.tests: dict[str, list[int]] = {}
        """By probed mutant, the tests in which it differs."""
        self.gave_up: dict[str, int] = {}
        """The test after which a mutant that often differs was no longer probed."""
        self._differing: set[str] = set()
        self._comparisons: dict[int, list[_Comparison]] = {}
        self._spans: dict[tuple[str, int, int], int] = {}
        self._files: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        setattr(builtins, _PROBE, self._compare)

    def add(self, mutant: str, file: File, edit: Edit) -> None:
        site = file.site_at(edit)
        found = site and functions_around(site) and _probed_expression(file, site, edit)
        if found and (comparison := _comparison(mutant, file, edit, *found)):
            slot = self._spans.setdefault((file.path, *file.span(found[0])), len(self._spans))
            self._comparisons.setdefault(slot, []).append(comparison)
            self.tests[mutant], self._files[mutant] = [], edit.file

    def files(self) -> list[str]:
        return sorted(set(self._files.values()))

    def forget(self, name: str) -> None:
        self.tests = {m: tests for m, tests in self.tests.items() if self._files[m] != name}

    def tree(self, file: File) -> ast.Module:
        """A tree in which each probed expression `e` is `(probe(n), e)[1]`."""
        spans = self._spans

        class Wrap(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> Any:
                slot = (
                    spans.get((file.path, *file.span(node))) if isinstance(node, ast.expr) else None
                )
                node = node if isinstance(node, ast.JoinedStr) else self.generic_visit(node)
                if slot is None:
                    return node
                wrapper = ast.parse(f"({_PROBE}({slot}), 0)[1]", mode="eval").body
                for part in ast.walk(wrapper):
                    ast.copy_location(part, node)
                wrapper.value.elts[1] = node  # type: ignore[attr-defined]
                return wrapper

        tree: ast.Module = Wrap().visit(file.parse())
        return tree

    def end_test(self, test: int) -> None:
        for mutant in self._differing - self.gave_up.keys():
            self.tests[mutant].append(test)
            if len(self.tests[mutant]) == _ENOUGH_TESTS:
                self.gave_up[mutant] = test
        self._differing = set(self.gave_up)
        self._counts.clear()

    def _compare(self, slot: int) -> None:
        for mutant, leaves, both in self._comparisons[slot]:
            if mutant not in self._differing:
                count = self._counts[mutant] = self._counts.get(mutant, 0) + 1
                try:
                    same = count < _MOST_COMPARISONS and _same(
                        *both(*_values(sys._getframe(1), leaves))
                    )
                except Exception:
                    same = False
                if not same:
                    self._differing.add(mutant)


def _probed_expression(file: File, site: Site, edit: Edit) -> tuple[ast.expr, ast.AST] | None:
    """The widest harmless expression around an edit, and its parent."""
    parent: ast.AST = site.node
    while True:
        for child in _expressions_in(parent):
            start, end = file.span(child)
            if start <= edit.start and edit.end <= end:
                break
        else:
            return None
        if isinstance(child, (ast.JoinedStr, ast.Lambda)) or isinstance(site.node, _NOT_PROBED):
            return None
        loads = isinstance(getattr(child, "ctx", ast.Load()), ast.Load)
        if loads and _is_harmless(child) and not _is_part(child, parent):
            return child, parent
        parent = child


_NOT_PROBED = (
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
    getattr(ast, "Match", ast.ClassDef),
)


def _expressions_in(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        elif isinstance(child, (ast.keyword, ast.comprehension, ast.withitem)):
            yield from _expressions_in(child)


def _is_part(node: ast.expr, parent: ast.AST) -> bool:
    """Whether a node cannot be wrapped, or an edit in it could regroup what is around it."""
    if isinstance(node, ast.Slice) or getattr(parent, "func", None) is node:
        return True
    regroups = isinstance(node, _OPERATORS) and isinstance(
        parent, (*_OPERATORS, ast.Await, ast.Starred)
    )
    return regroups and not isinstance(node, ast.Compare)


def _is_harmless(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        callee = node.func
        method = isinstance(callee, ast.Attribute) and callee.attr in _TEXT_METHODS
        parts = [*node.args, *([callee.value] if method else [])]  # type: ignore[attr-defined]
        known = method or getattr(callee, "id", "") == "len"
        return known and not node.keywords and all(map(_is_harmless, parts))
    if isinstance(node, _COMPOUNDS):
        return not isinstance(getattr(node, "op", None), _COSTLY) and all(
            map(_is_harmless, _expressions_in(node))
        )
    return isinstance(node, ast.Constant) or _leaf(node) is not None


def _leaf(node: ast.AST) -> tuple[str, ...] | None:
    """A name and the attributes after it. A private one would be mangled."""
    if isinstance(node, ast.Name):
        return None if node.id.startswith("__") else (node.id,)
    if isinstance(node, ast.Attribute) and not node.attr.startswith("__"):
        owner = _leaf(node.value)
        return owner and (*owner, node.attr)
    return None


def _comparison(
    mutant: str, file: File, edit: Edit, node: ast.expr, parent: ast.AST
) -> _Comparison | None:
    leaves: list[tuple[str, ...]] = []

    class Parameters(ast.NodeTransformer):
        def visit(self, part: ast.AST) -> Any:
            if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute):
                part.func.value = self.visit(part.func.value)
                part.args = [self.visit(argument) for argument in part.args]
                return part
            if not (leaf := _leaf(part)):
                return self.generic_visit(part)
            leaves.extend([leaf] * (leaf not in leaves))
            return ast.Name(f"_{leaves.index(leaf)}", ast.Load())

    texts = file.text(*file.span(node)), file.text(*file.span(node), edit)
    try:
        old, new = (ast.parse(f"[{text}]", mode="eval").body.elts for text in texts)  # type: ignore[attr-defined]
    except SyntaxError:
        return None
    if (
        len(new) != len(old)
        or len(new) != 1
        or not _is_harmless(new[0])
        or _is_part(new[0], parent)
    ):
        return None
    if isinstance(new[0], ast.Constant) and isinstance(old[0], ast.Constant):
        return None
    truth = "not" if getattr(parent, "test", None) is node else ""
    sides = [f"({truth} ({ast.unparse(Parameters().visit(side[0]))}))" for side in (old, new)]
    names = ", ".join(f"_{index}" for index in range(len(leaves)))
    return _Comparison(mutant, leaves, eval(f"lambda {names}: ({sides[0]}, {sides[1]})", {}))


def _values(frame: FrameType, leaves: list[tuple[str, ...]]) -> list[object]:
    code, stand_ins, values = frame.f_code, dict[int, _Opaque](), []
    for name, *attributes in leaves:
        if name in code.co_varnames or name in code.co_cellvars or name in code.co_freevars:
            value = frame.f_locals[name]
        else:
            value = frame.f_globals[name] if name in frame.f_globals else frame.f_builtins[name]
        for attribute in attributes:
            value = _stored_attribute(value, attribute)
        values.append(
            value
            if value is len or _is_plain(value)
            else stand_ins.setdefault(id(value), _Opaque())
        )
    return values


def _stored_attribute(owner: Any, name: str) -> object:
    """Raises wherever getting it would run code."""
    kind: Any = type(owner)
    if kind is ModuleType:
        return vars(owner)[name]
    if kind.__getattribute__ is not object.__getattribute__:
        raise TypeError
    inherited = [vars(base)[name] for base in kind.__mro__ if name in vars(base)][:1]
    if inherited and type(inherited[0]) is MemberDescriptorType:
        return inherited[0].__get__(owner)
    if inherited and not _is_plain(inherited[0]):
        raise TypeError
    return object.__getattribute__(owner, name)


def _is_plain(value: Any, depth: int = 2) -> bool:
    kind = type(value)
    if kind not in _CONTAINERS or not depth or len(value) > 100:
        return kind in _SCALARS
    return all(_is_plain(part, depth - 1) for part in (value.items() if kind is dict else value))


def _same(one: object, other: object) -> bool:
    """Two equal lists are not the same: one of them may be shared."""
    return one is other or (
        type(one) in _SCALARS and type(one) is type(other) and repr(one) == repr(other)
    )
