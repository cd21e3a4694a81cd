"""The only code that imports mutmut. `main` takes the paths of a request and a reply.

It runs mutmut's own visitor, and turns each mutant that mutmut would run into a span of text.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import libcst
from libcst._nodes.internal import CodegenState
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.configuration import config
from mutmut.mutation.file_mutation import MutationVisitor, OuterFunctionProvider
from mutmut.mutation.mutators import mutation_operators
from mutmut.mutation.pragma_handling import IgnoredCode, get_ignored_lines

from ...core.source import shared_start

_LAYOUT = {
    libcst.Comma,
    libcst.Dot,
    libcst.EmptyLine,
    libcst.Newline,
    libcst.ParenthesizedWhitespace,
    libcst.SimpleWhitespace,
    libcst.TrailingWhitespace,
}
_TOKEN = re.compile(r"\w+|[<>=!*/+\-%&|^]+|\r\n|.", re.DOTALL)


class _Places(CodegenState):
    """Renders a module, and so lists its nodes in order, with their tokens and indentation."""

    def __init__(self, module: libcst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.nodes: list[libcst.CSTNode] = []
        self.starts: dict[libcst.CSTNode, tuple[int, list[str]]] = {}
        self.ends: dict[libcst.CSTNode, tuple[int, int]] = {}
        module._codegen(self)

    def before_codegen(self, node: libcst.CSTNode) -> None:
        if type(node) not in _LAYOUT:
            self.nodes.append(node)
            self.starts[node] = len(self.tokens), self.indent_tokens[:]

    def after_codegen(self, node: libcst.CSTNode) -> None:
        self.ends[node] = len(self.tokens), len(self.nodes)


class _Visitor(MutationVisitor):
    """Notes which of mutmut's operators made each mutation, which mutmut itself does not."""

    def __init__(self, path: str, text: str, module: libcst.Module) -> None:
        # Positions take longer than all the rest, and matter only where something is left out.
        ignored, positions = IgnoredCode(set(), set(), set()), {}
        if "no mutate" in text or config().do_not_mutate_patterns:
            wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
            ignored = get_ignored_lines(path, text, wrapper, None)
            positions = dict(wrapper.resolve(PositionProvider))
        super().__init__(mutation_operators, ignored)
        self.metadata = {PositionProvider: positions, OuterFunctionProvider: {}}
        self.kinds: list[str] = []

    def _create_mutations(self, node: libcst.CSTNode) -> None:
        for operator in _operators_for(type(node)):
            self._operators = [operator]
            super()._create_mutations(node)
            self.kinds += [operator[1]] * (len(self.mutations) - len(self.kinds))


@cache
def _operators_for(kind: type) -> list[Any]:
    return [operator for operator in mutation_operators if issubclass(kind, operator[0])]


def candidates(path: str, text: str) -> Iterator[tuple[int, int, str, str]]:
    module = libcst.parse_module(text if text.endswith(("\n", "\r")) else text + "\n")
    places, visitor, index = _Places(module), _Visitor(path, text, module), 0
    if not "".join(places.tokens).startswith(text):
        raise ValueError(f"{path} does not come back unchanged from libcst")
    while index < len(places.nodes):
        node = places.nodes[index]
        index = index + 1 if visitor.on_visit(node) else places.ends[node][1]
    offsets = [0, *accumulate(len(token.encode()) for token in places.tokens)]
    runnable = [range(places.starts[f][0], places.ends[f][0]) for f in _runnable(module)]
    for mutation, kind in zip(visitor.mutations, visitor.kinds, strict=True):
        first, indents = places.starts[mutation.original_node]
        if any(first in function for function in runnable):
            state = CodegenState(module.default_indent, module.default_newline, None, indents[:])
            mutation.mutated_node._codegen(state)
            old = "".join(places.tokens[first : places.ends[mutation.original_node][0]])
            yield *_narrowed(offsets[first], old, "".join(state.tokens)), kind


def _runnable(module: libcst.Module) -> Iterator[libcst.FunctionDef]:
    """mutmut lists what stands outside top-level functions and methods too, but never runs it."""
    for statement in module.body:
        members = statement.body.body if isinstance(statement, libcst.ClassDef) else [statement]
        yield from (member for member in members if isinstance(member, libcst.FunctionDef))


def _narrowed(start: int, old: str, new: str) -> tuple[int, int, str]:
    """mutmut replaces whole nodes. Keep only the tokens that differ."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    start += len("".join(before[:head]).encode())
    removed = "".join(before[head : len(before) - tail])
    return start, start + len(removed.encode()), "".join(after[head : len(after) - tail])


def main() -> None:
    request, reply = map(Path, sys.argv[1:])
    listed = {}
    for path, text in json.loads(request.read_bytes()).items():
        try:
            listed[path] = list(candidates(path, text)) if config().should_mutate(path) else []
        except libcst.ParserSyntaxError:
            listed[path] = []  # The catalogue reports it.
    reply.write_text(json.dumps(listed))
    os._exit(0)  # Freeing the trees would take longer than writing the reply.
