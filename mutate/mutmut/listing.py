"""The only code that imports mutmut. Usage: python -m ...listing REQUEST REPLY

It runs mutmut's own visitor, and turns each mutant that mutmut would run into a span of text.
"""

import gc
import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

gc.disable()  # Nothing here becomes garbage, and looking for it takes a fifth of the time.

import libcst  # noqa: E402
from libcst._nodes.internal import CodegenState  # noqa: E402
from libcst.metadata import MetadataWrapper  # noqa: E402
from mutmut.configuration import config  # noqa: E402
from mutmut.mutation.file_mutation import MutationVisitor  # noqa: E402
from mutmut.mutation.mutators import mutation_operators  # noqa: E402
from mutmut.mutation.pragma_handling import get_ignored_lines  # noqa: E402

_TOKEN = re.compile(r"\w+|[<>=!*/+\-%&|^]+|\r\n|.", re.DOTALL)


class _Places(CodegenState):
    """Renders a module, and notes the tokens and the indentation of each node."""

    def __init__(self, module: libcst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.starts: dict[libcst.CSTNode, tuple[int, list[str]]] = {}
        self.ends: dict[libcst.CSTNode, int] = {}
        module._codegen(self)

    def before_codegen(self, node: libcst.CSTNode) -> None:
        self.starts[node] = len(self.tokens), self.indent_tokens[:]

    def after_codegen(self, node: libcst.CSTNode) -> None:
        self.ends[node] = len(self.tokens)


class _Visitor(MutationVisitor):
    """Notes which of mutmut's operators made each mutation, which mutmut itself does not."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(mutation_operators, *arguments)
        self.kinds: list[str] = []

    def _create_mutations(self, node: libcst.CSTNode) -> None:
        for operator in mutation_operators:
            if isinstance(node, operator[0]):
                self._operators = [operator]
                super()._create_mutations(node)
                self.kinds += [operator[1]] * (len(self.mutations) - len(self.kinds))


def candidates(path: str, text: str) -> Iterator[tuple[int, int, str, str]]:
    module = libcst.parse_module(text)
    wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
    visitor = _Visitor(get_ignored_lines(path, text, wrapper, None))
    wrapper.visit(visitor)
    places = _Places(module)
    offsets = [0, *accumulate(len(token.encode()) for token in places.tokens)]
    if "".join(places.tokens) != text:
        raise ValueError(f"{path} does not come back unchanged from libcst")
    for mutation, kind in zip(visitor.mutations, visitor.kinds, strict=True):
        # mutmut lists what stands outside top-level functions and methods, but never runs it.
        if isinstance(mutation.contained_by_top_level_function, libcst.FunctionDef):
            first, indents = places.starts[mutation.original_node]
            state = CodegenState(module.default_indent, module.default_newline, None, indents[:])
            mutation.mutated_node._codegen(state)
            old = "".join(places.tokens[first : places.ends[mutation.original_node]])
            yield *_narrowed(offsets[first], old, "".join(state.tokens)), kind


def _narrowed(start: int, old: str, new: str) -> tuple[int, int, str]:
    """mutmut replaces whole nodes. Keep only the tokens that differ."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = len(os.path.commonprefix([before, after]))
    tail = len(os.path.commonprefix([before[head:][::-1], after[head:][::-1]]))
    start += len("".join(before[:head]).encode())
    removed = "".join(before[head : len(before) - tail])
    return start, start + len(removed.encode()), "".join(after[head : len(after) - tail])


def main(request: Path, reply: Path) -> None:
    listed = {}
    for path, text in json.loads(request.read_bytes()).items():
        try:
            listed[path] = list(candidates(path, text)) if config().should_mutate(path) else []
        except libcst.ParserSyntaxError:
            listed[path] = []  # The catalogue reports it.
    reply.write_text(json.dumps(listed))
    os._exit(0)  # Freeing the trees would take longer than writing the reply.


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
