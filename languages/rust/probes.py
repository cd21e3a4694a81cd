"""Rust's probes call a module that is added to their file. A test is known by its thread's name."""

import json
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.probes import site_of
from ..probes import Probed, Probing, Site, insertion, no_edits
from ..syntax import ancestors, text
from .noops import EARLY_RETURN


def _sites(source: Source, root: Node) -> Iterator[Site]:
    for node, body in EARLY_RETURN.bodies(root):
        modifiers = (text(each) for each in node.children if each.type == "function_modifiers")
        if "const" not in "".join(modifiers):  # The compiler may run it, and then cannot write.
            depth = sum(outer.type == "mod_item" for outer in ancestors(node))
            probe = f" {'super::' * depth}deadload_probe::hit(NUMBER);"
            yield site_of(EARLY_RETURN, source, node, body, probe)


def _support(source: Source, root: Node, probed: Probed) -> Iterator[Edit]:
    runtime = json.dumps(str(probed.trace / "probe.rs"), ensure_ascii=False)
    yield insertion(
        len(source.data),
        "\n#[allow(warnings, dead_code)] mod deadload_probe { "
        f"const FIRST: usize = {probed.numbers.start}; const COUNT: usize = {len(probed.numbers)}; "
        f"include!({runtime}); }}\n",
    )


PROBING = Probing(
    sites=_sites,
    stores="""
        (field_expression field: (_) @memo
            (#any-of? @memo "get_or_init" "get_or_try_init" "call_once" "lock" "store"))
    """,
    support=_support,
    markers=no_edits,
    runtime={"{trace}/probe.rs": Path(__file__).with_name("inside") / "probe.rs"},
)
