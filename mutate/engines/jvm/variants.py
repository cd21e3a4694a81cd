"""One compilation for many mutants.

Each mutant is a renamed copy of its method, which the compiler checks alone. A mutant's class file
is then the compiled one without the copies, and with its own copy's code in the method.
"""

import re
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tree_sitter import Node

from ....core.project import Project
from ....core.source import Edit, Source
from ....languages.syntax import ancestors, captures, parse, syntax_errors
from ....trial.compiled.outcome import Diagnostic
from ...mutant import Mutant
from ..switched.batch import CompilingHosts, batches
from ..switched.language import Host
from ..warm import NeedsPlainEngine
from .bytecode import ClassFile
from .classes import ClassFiles, Compiled

_COPY = re.compile(rb"(lambda\$)?(.+)\$deadload(\d+)(?:\$\d+)?")
_OVERRIDE = re.compile(r"@(java\.lang\.)?Override\b")
_INNER_TYPES = "[(class_body) (enum_body) (interface_body)] @body"


@dataclass(frozen=True)
class _CompiledCopies:
    """The classes of one source file, compiled with copies."""

    classes: dict[Path, ClassFile]
    compiling: CompilingHosts

    def classes_of(self, number: int) -> dict[Path, bytes]:
        """Empty if the copy compiles to the same instructions as its method."""
        found = {}
        for path, compiled in self.classes.items():
            methods, code = [], {}
            for method in compiled.methods:
                copied = _COPY.fullmatch(method.name)
                if not copied or (copied[1] and int(copied[3]) == number):
                    methods.append(method)
                elif int(copied[3]) == number:
                    code[copied[2], method.descriptor] = method.code
            for index, method in enumerate(methods):
                if method.code and (own := code.get((method.name, method.descriptor))):
                    if own.instructions == method.code.instructions:
                        return {}
                    methods[index] = replace(method, code=own)
            found[path] = replace(compiled, methods=tuple(methods)).encode()
        return found


@dataclass
class _FileBatch:
    hosts: list[Host] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)
    compiled: _CompiledCopies | None = None


class Variants:
    """Any thread may use it. A batch is compiled when the first of its mutants is asked for."""

    def __init__(self, project: Project, mutants: Sequence[Mutant]) -> None:
        self._places: dict[str, tuple[_FileBatch, int, int]] = {}
        for batch in batches(project, _host_of, (m for m in mutants if m.file.endswith(".java"))):
            by_file: dict[str, _FileBatch] = defaultdict(_FileBatch)
            for host in batch.hosts:
                by_file[host.source.path].hosts.append(host)
            by_host = {host.number: by_file[host.source.path] for host in batch.hosts}
            self._places |= {m: (by_host[host], host, n) for m, (host, n) in batch.places.items()}

    def compiled(self, files: ClassFiles, mutant: Mutant) -> Compiled | None:
        """None if the mutant has to be compiled alone."""
        if mutant.id not in self._places:
            return None
        batch, host, number = self._places[mutant.id]
        with batch.lock:
            copies = batch.compiled = batch.compiled or _compile(files, batch.hosts)
        if host not in copies.compiling.hosts:
            return None
        if number in copies.compiling.invalid:
            return Compiled(None)
        return Compiled(copies.classes_of(number))


def _host_of(source: Source, root: Node, edit: Edit) -> Node | None:
    node = root.descendant_for_byte_range(edit.start, edit.end) or root
    method = next((n for n in ancestors(node) if n.type == "method_declaration"), None)
    # The compiler numbers the classes in a method, so a copy would have classes of its own.
    if not method or captures("java", _INNER_TYPES, method):
        return None
    # An error of syntax could be blamed on the next copy.
    edited = source.slice(method.start_byte, edit.start) + edit.replacement
    edited += source.slice(edit.end, method.end_byte)
    alone = parse(Source(source.path, f"class A {{ {edited} }}".encode()))
    adds_a_class = len(captures("java", _INNER_TYPES, alone).get("body", ())) > 1
    return None if adds_a_class or any(syntax_errors(alone)) else method


def _compile(files: ClassFiles, hosts: Sequence[Host]) -> _CompiledCopies:
    source, compiling = hosts[0].source, CompilingHosts(hosts)
    try:
        while compiling.hosts and files.can_compile_copies(source.path):
            text = _SourceWithCopies(source, list(compiling.hosts.values()))
            built = files.build([text.source])
            if built.classes is None:
                compiling.drop_rejected([text.diagnostic(line) for line in built.error_lines])
                continue
            decoded = {path: ClassFile.decode(data) for path, data in built.classes.items()}
            return _CompiledCopies({p: text.relined(c) for p, c in decoded.items()}, compiling)
    except NeedsPlainEngine:
        pass  # Some error belongs to no copy, as with `-Werror`.
    return _CompiledCopies({}, CompilingHosts(()))


class _SourceWithCopies:
    """Each copy follows its method, on lines of its own."""

    def __init__(self, source: Source, hosts: Sequence[Host]) -> None:
        self._path = source.path
        self._starts, self._origins = [1], [(1, source.path)]
        pieces, done, line = [], 0, 1
        for host in sorted(hosts, key=lambda host: host.node.end_byte):
            first, last = map(source.line_at, host.node.byte_range)
            parts = [(source.slice(done, host.node.end_byte), None), *_copies(host)]
            for piece, number in parts:
                if number is not None:
                    self._starts.append(line)
                    self._origins.append((first, f"deadload_variant_{number}.java"))
                pieces.append(piece)
                line += len(re.findall(r"\r\n?|\n", f"{piece}\n"))
            self._starts.append(line)
            self._origins.append((last, source.path))
            done = host.node.end_byte
        pieces.append(source.slice(done, len(source.data)))
        self.source = replace(source, data="\n".join(pieces).encode())

    def diagnostic(self, line: int) -> Diagnostic:
        index = max(0, bisect_right(self._starts, line) - 1)
        origin, file = self._origins[index]
        return Diagnostic(file, origin + line - self._starts[index], "")

    def relined(self, compiled: ClassFile) -> ClassFile:
        """With the line numbers of the original, which a stack trace shows."""
        methods = (m.with_lines(lambda n: self.diagnostic(n).line) for m in compiled.methods)
        return replace(compiled, methods=tuple(methods))


def _copies(host: Host) -> Iterator[tuple[str, int]]:
    name, piece = host.node.child_by_field_name("name") or host.node, host.source.slice
    before = _OVERRIDE.sub("", piece(host.node.start_byte, name.end_byte))
    after = piece(name.end_byte, host.body.start_byte)
    for number, body in host.copies().items():
        yield f"{before}$deadload{number}{after}{body}", number
