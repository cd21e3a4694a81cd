"""Line coverage for mutants: a probe before the statement that holds each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from ....core.project import Project
from ....core.source import Edit, Source
from ....languages.syntax import ancestors, parse
from ...mutant import Mutant

_BLOCKS = ("block", "constructor_body", "switch_block_statement_group")
_NO_PROBE_BEFORE = ("explicit_constructor_invocation", "switch_label")
_TYPE_BODIES = ("class_body", "enum_body", "interface_body")
_RUNTIME = """package deadload;
public class Probe { public static final boolean[] HIT = new boolean[%d]; }"""


@dataclass(frozen=True)
class StatementProbes:
    sources: list[Source] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)
    """By mutant. One outside any statement, as in a field, has none."""

    @property
    def runtime(self) -> Source:
        return Source("Probe.java", (_RUNTIME % len(self.numbers)).encode())


def statement_probes(project: Project, mutants: Sequence[Mutant]) -> StatementProbes:
    by_file: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in mutants:
        by_file[mutant.file].append(mutant)
    probes = StatementProbes()
    for file, own in by_file.items():
        source, numbers = project.source(file), dict[int, int]()
        root = parse(source)
        for mutant in own:
            if statement := _statement_around(root, mutant.edit):
                number = numbers.setdefault(statement.start_byte, len(probes.numbers))
                probes.numbers[mutant.id] = number
        edits = (Edit(at, at, f"deadload.Probe.HIT[{n}] = true; ") for at, n in numbers.items())
        probes.sources.append(source.edited(edits))
    return probes


def _statement_around(root: Node, edit: Edit) -> Node | None:
    inner = root.descendant_for_byte_range(edit.start, edit.end) or root
    for node in (inner, *ancestors(inner)):
        if node.type in _TYPE_BODIES:
            return None
        is_statement = node.is_named and not node.is_extra and node.type not in _NO_PROBE_BEFORE
        if is_statement and node.parent and node.parent.type in _BLOCKS:
            return node
    return None
