"""The infection check for an expression: find the widest pure expression around an edit.

A pure expression is made of names, attributes, constants, operators and calls that only compute a
value, so it can be evaluated again with no side effect.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from .messages import MutantEdit
from .sources import FUNCTIONS, ParsedFile, StatementSite

_PADDING = frozenset({"center", "expandtabs", "format", "format_map", "ljust", "rjust", "zfill"})
_TEXT_METHODS = {"decode", *(name for name in dir(str) if name[0] != "_")} - _PADDING
_BUILT_IN = ("len", "isinstance")
_OPERATORS = (ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp)
_COMPOUNDS = (*_OPERATORS, ast.Subscript, ast.Slice, ast.Tuple)
_COSTLY = (ast.Pow, ast.LShift, ast.Mult, ast.MatMult)
_AS_IT_IS = "({})"
_NOT_PROBED = (*FUNCTIONS, ast.ClassDef, getattr(ast, "Match", ast.ClassDef))


class PureExpression(NamedTuple):
    span: tuple[int, int]
    names: tuple[str, ...]
    both: Callable[..., tuple[object, object]]
    """Maps the values of `names` to the results of the original and the mutant."""


def pure_expression(
    file: ParsedFile, site: StatementSite, edit: MutantEdit
) -> PureExpression | None:
    if isinstance(site.node, _NOT_PROBED) or not (found := _widest(file, site, edit)):
        return None
    node, parent = found
    span, (use, callee) = file.span(node), _use(file, node, parent)
    names, texts = _names(node, *callee), (file.text(*span), file.text(*span, edit))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            new = ast.parse(f"[{texts[1]}]", mode="eval").body.elts  # type: ignore[attr-defined]
            if len(new) != 1 or not _is_pure(new[0]) or _is_part(new[0], parent):
                return None
            if use == _AS_IT_IS and type(new[0]) is type(node) is ast.Constant:
                return None
            both = f"lambda {', '.join(names)}: ({', '.join(map(use.format, texts))})"
            # A name that only the mutant has is not found, which counts as differing.
            return PureExpression(span, names, eval(both, {"__builtins__": {}}))
    except (SyntaxError, ValueError):
        return None


def _expressions_in(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        elif isinstance(child, (ast.keyword, ast.comprehension, ast.withitem)):
            yield from _expressions_in(child)


@cache
def _names(*nodes: ast.expr) -> tuple[str, ...]:
    parts = (part for node in nodes for part in ast.walk(node))
    return tuple({part.id: None for part in parts if isinstance(part, ast.Name)})


def _use(file: ParsedFile, node: ast.expr, parent: ast.AST) -> tuple[str, list[ast.expr]]:
    """A template that reduces a value to what its parent uses, and the nodes that it needs."""
    if getattr(parent, "test", None) is node:
        return "not ({})", []
    if isinstance(parent, ast.Call) and parent.args[:1] == [node] and _is_leaf(parent.func):
        callee = file.text(*file.span(parent.func))
        if callee.rpartition(".")[2] == "cast":
            return f"({callee})(({{}}), None)", [parent.func]
    return _AS_IT_IS, []


def _widest(
    file: ParsedFile, site: StatementSite, edit: MutantEdit
) -> tuple[ast.expr, ast.AST] | None:
    """The widest pure expression around an edit, and its parent."""
    parent: ast.AST = site.node
    while True:
        for child in _expressions_in(parent):
            start, end = file.span(child)
            if start <= edit.start and edit.end <= end:
                break
        else:
            return None
        if isinstance(child, (ast.JoinedStr, ast.Lambda)):
            return None
        loads = isinstance(getattr(child, "ctx", ast.Load()), ast.Load)
        if loads and _is_pure(child) and not _is_part(child, parent):
            return child, parent
        parent = child


def _is_part(node: ast.expr, parent: ast.AST) -> bool:
    """Whether a node cannot be wrapped, or an edit in it could regroup what is around it."""
    if isinstance(node, ast.Slice) or getattr(parent, "func", None) is node:
        return True
    regroups = isinstance(node, _OPERATORS) and isinstance(
        parent, (*_OPERATORS, ast.Await, ast.Starred)
    )
    return regroups and not isinstance(node, ast.Compare)


@cache
def _is_pure(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        callee = node.func
        method = isinstance(callee, ast.Attribute) and callee.attr in _TEXT_METHODS
        parts = [*node.args, *([callee.value] if method else [])]  # type: ignore[attr-defined]
        known = method or getattr(callee, "id", "") in _BUILT_IN
        return known and not node.keywords and all(map(_is_pure, parts))
    if isinstance(node, _COMPOUNDS):
        return not isinstance(getattr(node, "op", None), _COSTLY) and all(
            map(_is_pure, _expressions_in(node))
        )
    return isinstance(node, ast.Constant) or _is_leaf(node)


def _is_leaf(node: ast.AST) -> bool:
    """A name and the attributes after it. A private one would be mangled."""
    if isinstance(node, ast.Attribute):
        return not node.attr.startswith("__") and _is_leaf(node.value)
    return isinstance(node, ast.Name) and not node.id.startswith("__")
