"""Stubs for a compiled language: each new declaration is added to the old code, emptied."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from ...core.source import Edit, Source
from ..dialect import Dialect, Stubbed
from ..syntax import parse


class CompiledDialect(Dialect, ABC):
    compiled = True
    missing_name = re.compile(r"does not compile|^error\[E\d+\]")

    @abstractmethod
    def declared(self, scope: Node) -> Iterable[tuple[str, Node]]:
        """Yield a scope's declarations, each with a unique key that starts with its name."""

    @abstractmethod
    def members(self, declaration: Node) -> Node | None:
        """Return the scope inside a declaration, if members can be added to it."""

    @abstractmethod
    def emptying(self, node: Node) -> Iterable[Edit] | None:
        """Return the edits that turn a node into a stub, or None to visit its children."""

    @abstractmethod
    def joining(self, scope: Node, key: str, node: Node, stub: str) -> Edit:
        """Return the edit that adds a new declaration to a scope of the old code."""

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        root = parse(new)
        if old is None:
            return Stubbed(new.edited(self._emptied(root)), frozenset(self._names(root)))
        edits, names = [], set()
        for scope, key, node in self.additions([parse(old)], root):
            edits.append(self.joining(scope, key, node, self._stub(new, node)))
            names |= {*_name(key), *self._names(self.members(node))}
        return Stubbed(Source(new.path, old.edited(edits).data, old.encoding), frozenset(names))

    def additions(self, old: Sequence[Node], new: Node) -> Iterator[tuple[Node, str, Node]]:
        """Yield what only `new` declares, with the old scope for it. `old` may be in pieces."""
        known = defaultdict(list)
        for key, node in (pair for scope in old for pair in self.declared(scope)):
            known[key].append(node)
        for key, node in self.declared(new):
            if key not in known:
                yield old[0], key, node
                continue
            inner, scopes = self.members(node), list(filter(None, map(self.members, known[key])))
            if inner and scopes:
                yield from self.additions(scopes, inner)

    def _stub(self, source: Source, node: Node) -> str:
        start = node.start_byte
        edits = (Edit(e.start - start, e.end - start, e.replacement) for e in self._emptied(node))
        return Source(source.path, source.data[start : node.end_byte]).edited(edits).text

    def _emptied(self, root: Node) -> Iterator[Edit]:
        pending = [root]
        while pending:
            node = pending.pop()
            if (edits := self.emptying(node)) is None:
                pending += node.named_children
            else:
                yield from edits

    def _names(self, scope: Node | None) -> Iterator[str]:
        for key, node in self.declared(scope) if scope else ():
            yield from (*_name(key), *self._names(self.members(node)))


def at_end(scope: Node, code: str) -> Edit:
    """Insert code at the end of a file, or before the brace that closes a scope."""
    end = scope.end_byte - (scope.parent is not None)
    return Edit(end, end, f"\n{code}\n")


def _name(key: str) -> list[str]:
    return re.findall(r"^\w+", key)
