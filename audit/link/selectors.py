"""Matches the elements of a template against the selectors of components, directives and pipes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..extract.facts import Selected, Symbol

_NEGATION = re.compile(r":not\([^)]*\)")
_TAG = re.compile(r"[|\w-]*")
_REQUIRED = re.compile(r"\[([^\]=]+)[^\]]*\]|(\.[\w-]+)")


class Selectors:
    def __init__(self, declared: Iterable[tuple[str, Symbol]]) -> None:
        self._by_name: dict[str, list[tuple[frozenset[str], Symbol]]] = defaultdict(list)
        for selectors, view in declared:
            for selector in map(str.strip, _NEGATION.sub("", selectors).split(",")):
                names = {attribute or style for attribute, style in _REQUIRED.findall(selector)}
                names |= {f"<{tag}" for tag in _TAG.findall(selector)[:1] if tag}
                if names:
                    self._by_name[max(sorted(names), key=len)].append((frozenset(names), view))

    def views(self, selected: Selected) -> list[Symbol]:
        present = selected.attributes | {f"<{selected.element}"}
        candidates = (entry for name in sorted(present) for entry in self._by_name.get(name, ()))
        return [view for required, view in candidates if required <= present]
