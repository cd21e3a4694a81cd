"""The mutants that are built together, and finding those among them that do not compile."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count

from tree_sitter import Node

from ....core.project import Project
from ....core.source import Edit, Source
from ....languages.syntax import parse
from ....trial.compiled.outcome import Diagnostic
from ...mutant import Mutant
from ..warm import NeedsPlainEngine
from .language import VARIANT, Host

_FIRST_BYTES, _LATER_BYTES = 1 << 18, 1 << 21
"""The most copied code in one build. A run with a budget must not wait for mutants it skips."""


@dataclass(eq=False)
class Batch:
    hosts: list[Host] = field(default_factory=list)
    places: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The host's number and the copy's, by mutant."""
    abandoned: bool = False


class CompilingHosts:
    """The hosts and mutants of a batch that the compiler has not rejected so far."""

    def __init__(self, hosts: Iterable[Host]) -> None:
        self.hosts = {host.number: replace(host, edits=dict(host.edits)) for host in hosts}
        self.invalid: set[int] = set()

    def drop_rejected(self, errors: Sequence[Diagnostic]) -> None:
        copies = {int(found[1]) for e in errors if (found := VARIANT.search(e.file))}
        blamed = [host for host in self.hosts.values() if _is_blamed(host, copies, errors)]
        for host in blamed:
            del self.hosts[host.number]
        refused = [(host, n) for host in self.hosts.values() for n in copies & host.edits.keys()]
        for host, number in refused:
            del host.edits[number]
            self.invalid.add(number)
        if not blamed and not refused:
            raise NeedsPlainEngine(
                f"they do not build{f' ({errors[0].message})' if errors else ''}"
            )


def batches(
    project: Project,
    host_of: Callable[[Source, Node, Edit], Node | None],
    mutants: Iterable[Mutant],
) -> Iterator[Batch]:
    """Group mutants into builds, in the order given. A mutant outside any function is left out."""
    root_of = cache(lambda file: parse(project.source(file)))
    numbers, batch, bytes_left = count(1), Batch(), _FIRST_BYTES
    hosts: dict[Node, Host] = {}
    for mutant in mutants:
        source, edit = project.source(mutant.file), mutant.edit
        node = host_of(source, root_of(mutant.file), edit)
        body = node and node.child_by_field_name("body")
        if not node or not body or not body.start_byte < edit.start <= edit.end < body.end_byte:
            continue
        if bytes_left < 0:
            yield batch
            batch, bytes_left, hosts = Batch(), _LATER_BYTES, {}
        if node not in hosts:
            hosts[node] = Host(next(numbers), source, node, body, {})
            batch.hosts.append(hosts[node])
        number = next(numbers)
        hosts[node].edits[number] = edit
        batch.places[mutant.id] = hosts[node].number, number
        bytes_left -= body.end_byte - body.start_byte
    if batch.hosts:
        yield batch


def _is_blamed(host: Host, copies: set[int], errors: Sequence[Diagnostic]) -> bool:
    first, last = map(host.source.line_at, host.node.byte_range)
    return host.number in copies or any(
        error.file == host.source.path and first <= error.line <= last for error in errors
    )
