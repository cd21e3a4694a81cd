"""The mutated files, as the project's own Python parses them.

Each statement is a *site*, with a number that is unique across the files.
"""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from .messages import MutantEdit

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class StatementSite(NamedTuple):
    number: int
    node: ast.stmt
    start: int
    end: int
    outer: tuple[StatementSite, ...]
    """The statements around it, outermost first."""


class ParsedFile:
    """Offsets count the bytes of the text as UTF-8, as both `ast` and the controller do."""

    def __init__(self, path: str, text: str, first_site: int) -> None:
        self.path, self.data = path, text.encode()
        self._lines = [0, *(end.end() for end in re.finditer(rb"\r\n|\r|\n", self.data))]
        self.tree = self.parse()
        self.sites: list[StatementSite] = []
        self.first_site = first_site
        self._add_sites(self.tree, ())
        self._starts = [site.start for site in self.sites]

    def parse(self) -> ast.Module:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(self.data.decode(), self.path)

    def span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self._lines[node.lineno - 1] + node.col_offset
        if decorators := getattr(node, "decorator_list", None):
            start = self.data.rindex(b"@", 0, self.span(decorators[0])[0])
        return start, self._lines[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._lines, offset)

    def indent_at(self, offset: int) -> str:
        return self.data[self._lines[self.line_at(offset) - 1] : offset].decode()

    def site_at(self, edit: MutantEdit) -> StatementSite | None:
        """The innermost statement that holds the whole edit."""
        index = bisect_right(self._starts, edit.start) - 1
        around = (*self.sites[index].outer, self.sites[index]) if index >= 0 else ()
        return next((site for site in reversed(around) if edit.end <= site.end), None)

    def entry(self, function: StatementSite) -> int:
        """The site that each call of a function runs first."""
        assert isinstance(function.node, FUNCTIONS)
        return function.number + (
            2 if has_docstring(function.node) and function.node.body[1:] else 1
        )

    def text(self, start: int, end: int, edit: MutantEdit | None = None) -> str:
        if edit is None:
            return self.data[start:end].decode()
        return self.text(start, edit.start) + edit.replacement + self.text(edit.end, end)

    def _add_sites(self, node: ast.AST, outer: tuple[StatementSite, ...]) -> None:
        for block in blocks(node):
            for statement in block:
                number = self.first_site + len(self.sites)
                self.sites.append(StatementSite(number, statement, *self.span(statement), outer))
                self._add_sites(statement, (*outer, self.sites[-1]))


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly inside a statement, in source order."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        value = getattr(node, field, None)
        if value and isinstance(value[0], ast.stmt):
            yield value
        elif value:
            yield from (clause.body for clause in value)


def has_docstring(node: ast.AST) -> bool:
    if not isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)) or not node.body:
        return False
    return is_bare_constant(node.body[0])


def is_bare_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def functions_around(site: StatementSite) -> list[StatementSite]:
    return [outer for outer in site.outer if isinstance(outer.node, FUNCTIONS)]


def constant_default(
    file: ParsedFile, site: StatementSite, edit: MutantEdit
) -> tuple[int | str, object] | None:
    """If an edit turns a constant default of a plain function into another: its key and value."""
    node = site.node
    if not isinstance(node, FUNCTIONS) or functions_around(site):
        return None
    if any(
        getattr(d, "id", "") not in ("staticmethod", "classmethod") for d in node.decorator_list
    ):
        return None
    named = zip((argument.arg for argument in node.args.kwonlyargs), node.args.kw_defaults)
    defaults: list[tuple[int | str, ast.expr | None]] = [*enumerate(node.args.defaults), *named]
    for key, default in defaults:
        if default and (change := _changed_constant(file, default, edit)):
            return key, change[1]
    return None


def _changed_constant(
    file: ParsedFile, node: ast.expr, edit: MutantEdit
) -> tuple[object, object] | None:
    """If an edit turns this constant into another: the old value and the new."""
    start, end = file.span(node)
    if not isinstance(node, ast.Constant) or edit.start < start or end < edit.end:
        return None
    try:
        mutated = ast.parse(file.text(start, end, edit), mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return (node.value, mutated.value) if isinstance(mutated, ast.Constant) else None
