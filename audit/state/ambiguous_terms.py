"""Tells apart subsystems whose terms share a stem, as `vote` and `voter` do."""

from collections.abc import Iterable, Mapping

from ..extract.facts import Symbol
from .variables import StateVariable
from .words import senses


class AmbiguousTerms:
    """The innermost name that contains either term decides which subsystem is meant."""

    def __init__(self, terms: Mapping[str, Iterable[str]]) -> None:
        self._senses = {name: senses(*found) for name, found in terms.items()}

    def not_meant_by_state(self, state: StateVariable) -> set[str]:
        """The subsystems that match this state only through the other sense of a stem."""
        writers = " ".join(writer.name for writer in state.writers)
        return self._not_meant((state.label, writers, *_names(state.symbol)))

    def not_meant_by_function(self, function: Symbol) -> set[str]:
        return self._not_meant(_names(function))

    def _not_meant(self, names: Iterable[str]) -> set[str]:
        for said in map(senses, names):
            others = {name for name, own in self._senses.items() if own.isdisjoint(said)}
            if len(others) < len(self._senses):
                taken = (sense for own in self._senses.values() for sense in own & said)
                opposite = {(stem, not is_agent) for stem, is_agent in taken}
                return {name for name in others if self._senses[name] & opposite}
        return set()


def _names(symbol: Symbol) -> list[str]:
    return [*(around.name for around in symbol.lineage()), symbol.file.rpartition("/")[2]]
