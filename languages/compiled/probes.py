"""The sites of probes in a compiled language: the functions that `EarlyReturn` lists."""

from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Source
from ..probes import Site, insertion
from .noops import EarlyReturn


def site_of(early: EarlyReturn, source: Source, function: Node, body: Node, probe: str) -> Site:
    return Site(
        line=early.line_of(source, function),
        start=body.start_byte,
        end=body.end_byte,
        probe=(insertion(early.entry_of(body), probe),),
        is_constructor=early.kind(function) == "constructor",
    )


def sites_in(early: EarlyReturn, probe: str, source: Source, root: Node) -> Iterator[Site]:
    return (site_of(early, source, node, body, probe) for node, body in early.bodies(root))
