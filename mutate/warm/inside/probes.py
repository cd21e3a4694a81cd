"""Counting how often each site runs."""

from __future__ import annotations

import ast
import builtins
import sys
import warnings
from collections import defaultdict
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .readers import Readers
from .sources import FUNCTIONS, File, blocks, has_docstring

_COUNTER = "__deadload_hits__"


class Probes:
    """`hits` counts runs by site. A look at the defaults of the function at site n is site `~n`."""

    def __init__(self, files: Mapping[str, File], root: str) -> None:
        self.hits: defaultdict[int, int] = defaultdict(int)
        self.loaded: set[str] = set()
        self.readers = Readers({file.path: name for name, file in files.items()}, root)
        self._signatures = {
            (file.path, file.line_at(site.start)): ~site.number
            for file in files.values()
            for site in file.sites
            if isinstance(site.node, FUNCTIONS)
        }
        setattr(builtins, _COUNTER, self.hits)
        self._probe_imports(files)
        sys.addaudithook(self._audit)

    def take_hits(self) -> dict[int, int]:
        taken = dict(self.hits)
        self.hits.clear()
        return taken

    def _probe_imports(self, files: Mapping[str, File]) -> None:
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            if not (name := self.readers.name_of(loader.path)):
                return plain(loader, fullname)
            self.loaded.add(name)
            return probed(files[name], files[name].parse(), files[name].path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "object.__getattr__" and details[1] in ("__defaults__", "__kwdefaults__"):
            code = details[0].__code__
            if site := self._signatures.get((code.co_filename, code.co_firstlineno)):
                self.hits[site] += 1


def probed(file: File, tree: ast.Module, filename: str) -> CodeType:
    """Compile a fresh tree of the file, with a counter before each statement."""
    numbers = iter(site.number for site in file.sites)

    def insert(node: ast.AST) -> None:
        for block in list(blocks(node)):
            counted: list[ast.stmt] = []
            for index, statement in enumerate(block):
                counter = _counter(next(numbers), statement)
                insert(statement)
                must_lead = getattr(statement, "module", None) == "__future__" or (
                    index == 0 and has_docstring(node)
                )
                if not must_lead:
                    counted += [counter, statement]
                else:
                    counted += [statement, counter] if len(block) == 1 else [statement]
            block[:] = counted

    insert(tree)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(tree, filename, "exec", dont_inherit=True)


def _counter(number: int, statement: ast.stmt) -> ast.stmt:
    line = statement.lineno
    at: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    table = ast.Name(_COUNTER, ast.Load(), **at)
    cell = ast.Subscript(table, ast.Constant(number, **at), ast.Store(), **at)
    return ast.AugAssign(cell, ast.Add(), ast.Constant(1, **at), **at)
