"""Java's probes call a class that is added to their file, and each test class names itself to it.

A new file would fail the many builds that check each file for a licence or a style.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.probes import sites_in
from ..operators import operands
from ..probes import Probed, Probing, Site, insertion
from ..syntax import text
from .noops import EARLY_RETURN

_RUNTIME = (Path(__file__).with_name("inside") / "Probe.java").read_text("utf-8")


def _class_for(source: Source) -> str:
    """Its name must not look like a test's, to a runner or to whoever reads a stack."""
    return f"Deadload_{Path(source.path).stem}_Probe"


def _sites(source: Source, root: Node) -> Iterator[Site]:
    return sites_in(EARLY_RETURN, f" {_class_for(source)}.hit(NUMBER);", source, root)


def _support(source: Source, root: Node, probed: Probed) -> Iterator[Edit]:
    runtime = _RUNTIME.replace("class Probe", f"class {_class_for(source)}")
    runtime = runtime.replace('"@TRACE@"', json.dumps(str(probed.trace)))
    yield insertion(len(source.data), f"\n{runtime}")


def _markers(source: Source, root: Node, probed: Probed) -> Iterator[Edit]:
    """A class is under way from its initialisation, and from each new instance, until the next."""
    probe = _class_for(source)
    classes = [node for node in operands(root) if node.type == "class_declaration"]
    for node in classes:
        name, body = text(node.child_by_field_name("name")), node.child_by_field_name("body")
        if body and name == Path(source.path).stem:
            static = f"{probe}.enter({name}.class, {name}.class);"
            instance = f"{probe}.enter({name}.class, getClass());"
            yield insertion(body.start_byte + 1, f" static {{ {static} }} {{ {instance} }}")
            for method, inner in EARLY_RETURN.bodies(body):
                modifiers = text(method.children[0]).split()
                if method.parent == body and "static" in modifiers and modifiers[0][0] == "@":
                    yield insertion(inner.start_byte + 1, f" {static}")
            yield from _support(source, root, probed)


PROBING = Probing(
    sites=_sites,
    stores="""
        (assignment_expression left: (_) @store)
        (method_invocation object: (_) @store name: (_) @method
            (#any-of? @method "put" "set" "add"))
        (method_invocation name: (_) @memo
            (#any-of? @memo "putIfAbsent" "computeIfAbsent" "compareAndSet"))
    """,
    support=_support,
    markers=_markers,
    runtime={},
)
