"""Watching which sites run, and every way in which a source could be used unwatched."""

from __future__ import annotations

import ast
import builtins
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, FunctionType
from typing import Any

from .sources import FUNCTIONS, File, blocks, has_docstring

_COUNTER = "__deadload_hits__"
_STARTS_A_PROCESS = frozenset(
    {
        "subprocess.Popen",
        "os.system",
        "os.exec",
        "os.spawn",
        "os.posix_spawn",
        "os.fork",
        "os.forkpty",
    }
)
# These read a source only to quote a line of it, or to find a docstring.
_QUOTERS = ("traceback", "warnings", "_py_warnings", "doctest", "_pytest._code", "tracemalloc")


class Probes:
    """`hits` counts runs by site. The signature of the function at site n counts as site `~n`."""

    def __init__(self, files: Mapping[str, File], root: str) -> None:
        self.hits: defaultdict[int, int] = defaultdict(int)
        self.read: set[str] = set()
        """Files whose text was read by something other than an import."""
        self.loaded: set[str] = set()
        self.spawned = False
        self._root = root
        self._files = {file.path: (name, file) for name, file in files.items()}
        self._names = {os.path.basename(path) for path in self._files}
        self._signatures = {
            (file.path, file.line_at(site.start)): ~site.number
            for file in files.values()
            for site in file.sites
            if isinstance(site.node, FUNCTIONS)
        }
        setattr(builtins, _COUNTER, self.hits)
        self._probe_imports()
        sys.addaudithook(self._audit)
        self._notice_multiprocessing()

    def take_hits(self) -> dict[int, int]:
        taken = dict(self.hits)
        self.hits.clear()
        return taken

    def _probe_imports(self) -> None:
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            if not (found := self._file_at(loader.path)):
                return plain(loader, fullname)
            self.loaded.add(found[0])
            return probed(found[1], found[1].parse(), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _notice_multiprocessing(self) -> None:
        """Its `spawn` and `forkserver` methods start a process with no audit event."""
        import _posixsubprocess

        plain = _posixsubprocess.fork_exec

        def fork_exec(*arguments: Any) -> int:
            self.spawned = True
            return plain(*arguments)

        _posixsubprocess.fork_exec = fork_exec  # type: ignore[assignment]

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            if (found := self._file_at(details[0])) and not self._only_quotes(sys._getframe(1)):
                self.read.add(found[0])
        elif event == "object.__getattr__":
            owner, name = details
            if name in ("__defaults__", "__kwdefaults__") and isinstance(owner, FunctionType):
                key = owner.__code__.co_filename, owner.__code__.co_firstlineno
                if key in self._signatures:
                    self.hits[self._signatures[key]] += 1
        elif event in _STARTS_A_PROCESS:
            self.spawned = True

    def _file_at(self, path: object) -> tuple[str, File] | None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return None
        name = os.fsdecode(path)
        return (
            self._files.get(os.path.realpath(name))
            if os.path.basename(name) in self._names
            else None
        )

    def _only_quotes(self, frame: FrameType | None) -> bool:
        while frame and not frame.f_code.co_filename.startswith(self._root):
            module = str(frame.f_globals.get("__name__"))
            if module.startswith(_QUOTERS) or frame.f_code.co_name == "getframeinfo":
                return True
            frame = frame.f_back
        return False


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
