"""Statement coverage: the mutated files are compiled with a counter before each statement."""

from __future__ import annotations

import ast
import builtins
import os
import tempfile
import warnings
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from .auditing import listen
from .children import COUNTER, ChildProcessProbes
from .infection import InfectionTracker
from .readers import SourceReadWatch
from .resources import ExclusiveResourceWatch
from .sources import FUNCTIONS, ParsedFile, blocks, has_docstring

_PROLOGUE_SCOPE = {"__name__": "_deadload"}  # A test may hook imports, and ask who is importing.


class CoverageProbes:
    """`hits` counts runs by site. Reading the defaults of the function at site n hits `~n`."""

    def __init__(
        self, files: Mapping[str, ParsedFile], root: str, infection: InfectionTracker
    ) -> None:
        self.infection = infection
        self._files, self._children = (
            {file.path: file for file in files.values()},
            ChildProcessProbes(),
        )
        exec(self._children.prologue, {})
        self.hits: dict[int, int] = getattr(builtins, COUNTER)
        self.loaded: set[str] = set()
        self.in_child = False
        """Whether another process has run any site since this was last cleared."""
        names = {file.path: name for name, file in files.items()}
        self.reads = SourceReadWatch(names, root, self._before_program)
        self.resources = ExclusiveResourceWatch(os.path.commonpath([root, tempfile.gettempdir()]))
        self._signatures = {
            (file.path, file.line_at(site.start)): ~site.number
            for file in files.values()
            for site in file.sites
            if isinstance(site.node, FUNCTIONS)
        }
        self._probe_imports(files)
        listen(["object.__getattr__"], self._read_attribute)

    def take_hits(self) -> dict[int, int]:
        """The hits since the last call, with the marks of the infected mutants at a count of 0."""
        sites = self._children.take_hits() if self.reads.started_process else set()
        self.in_child |= bool(sites)
        # No hook sees a child read a function's defaults, so assume that it reads them all.
        taken = {**dict.fromkeys([*sites, *(~site for site in sites)], 1), **self.hits}
        self.hits.clear()
        watched = not sites and not self.reads.program_started
        return {**dict.fromkeys(self.infection.marks(taken, watched), 0), **taken}

    def _before_program(self) -> None:
        def standalone(path: str) -> CodeType:
            return _probed(self._files[path], None, self._children.prologue)

        self._children.leave_bytecode(self._files, standalone)

    def _probe_imports(self, files: Mapping[str, ParsedFile]) -> None:
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            if not (name := self.reads.name_of(loader.path)):
                return plain(loader, fullname)
            self.loaded.add(name)
            return _probed(files[name], self.infection)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _read_attribute(self, details: tuple[Any, ...], _: FrameType) -> None:
        if details[1] in ("__defaults__", "__kwdefaults__"):
            code = details[0].__code__
            site = self._signatures.get((code.co_filename, code.co_firstlineno))
            if site:
                self.hits[site] += 1


def _probed(file: ParsedFile, infection: InfectionTracker | None, prologue: str = "") -> CodeType:
    """Compile the file with a counter before each statement."""
    tree, numbers = file.parse(), iter(site.number for site in file.sites)

    def insert(node: ast.AST) -> None:
        for block in list(blocks(node)):
            counted: list[ast.stmt] = []
            for index, statement in enumerate(block):
                number = next(numbers)
                probes = [_counter(number, statement)]
                probes += infection.instrument(file, number, statement) if infection else []
                insert(statement)
                must_lead = getattr(statement, "module", None) == "__future__" or (
                    index == 0 and has_docstring(node)
                )
                if not must_lead:
                    counted += [*probes, statement]
                else:
                    counted += [statement, *probes] if len(block) == 1 else [statement]
            block[:] = counted

    insert(tree)
    if prologue:
        counters = (
            i for i, statement in enumerate(tree.body) if isinstance(statement, ast.AugAssign)
        )
        tree.body.insert(
            next(counters, len(tree.body)),
            ast.parse(f"exec({prologue!r}, {_PROLOGUE_SCOPE})").body[0],
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(tree, file.path, "exec", dont_inherit=True)


def _counter(number: int, statement: ast.stmt) -> ast.stmt:
    line = statement.lineno
    at: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    table = ast.Name(COUNTER, ast.Load(), **at)
    cell = ast.Subscript(table, ast.Constant(number, **at), ast.Store(), **at)
    return ast.AugAssign(cell, ast.Add(), ast.Constant(1, **at), **at)
