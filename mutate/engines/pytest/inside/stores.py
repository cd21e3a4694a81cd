"""The infection check for a constant that is stored in a local variable: is it ever read back?"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .messages import MutantEdit
from .sources import FUNCTIONS, ParsedFile, StatementSite, changed_constant

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MATCH = getattr(ast, "Match", ast.AugAssign)
_NOT_PROBED = (*FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef, ast.Lambda, ast.JoinedStr, _MATCH)
# The variable may be another scope's, or the call may outlast the test that began it.
_ESCAPES = (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom)


class StoredConstant(NamedTuple):
    value: object
    reads: list[ast.Name]
    """The reads of the variable that could distinguish `value` from the mutant's constant."""


def stored_constant(
    file: ParsedFile, site: StatementSite, edit: MutantEdit, function: StatementSite
) -> StoredConstant | None:
    node = site.node
    if not isinstance(node, (ast.Assign, ast.AnnAssign)) or not node.value:
        return None
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    if targets[1:] or not isinstance(target := targets[0], ast.Name):
        return None
    if not (change := changed_constant(file, node.value, edit)) or not _stays_local(site, function):
        return None
    reads = []
    for read, around in _reads(function.node, target.id, ()):
        if not isinstance(read.ctx, ast.Load) or any(
            isinstance(a, _NOT_PROBED) for a in around[1:]
        ):
            return None
        if not _is_truth_test(read, around[-1]) or bool(change[0]) != bool(change[1]):
            reads.append(read)
    return StoredConstant(change[0], reads)


def _stays_local(site: StatementSite, function: StatementSite) -> bool:
    scopes = [outer for outer in site.outer if isinstance(outer.node, (*FUNCTIONS, ast.ClassDef))]
    if scopes[-1] is not function or not isinstance(function.node, ast.FunctionDef):
        return False
    return not any(isinstance(node, _ESCAPES) for node in ast.walk(function.node))


def _reads(
    node: ast.AST, name: str, around: tuple[ast.AST, ...]
) -> Iterator[tuple[ast.Name, tuple[ast.AST, ...]]]:
    """Each read of a name, with its ancestors, outermost first. `x += 1` is a read too."""
    if isinstance(node, ast.Name) and node.id == name:
        reads = isinstance(node.ctx, ast.Load) or isinstance(around[-1], ast.AugAssign)
        yield from [(node, around)] if reads else ()
    for child in ast.iter_child_nodes(node):
        yield from _reads(child, name, (*around, node))


def _is_truth_test(read: ast.Name, parent: ast.AST) -> bool:
    return getattr(parent, "test", None) is read or isinstance(getattr(parent, "op", None), ast.Not)
