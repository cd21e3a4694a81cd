"""Names the library's units, which are the subsystems when the user has named none."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping

from ..extract.facts import Kind, Symbol
from ..state.ownership import OwnedState
from ..state.words import GENERIC, spelled, stem


def merged_with_modules(units: Mapping[Symbol, OwnedState]) -> dict[Symbol, OwnedState]:
    """Give a module's own state to the unit in it that has its name, since the two are one."""
    named = {address(unit): unit for unit in units if unit.kind is not Kind.MODULE}
    merged: dict[Symbol, OwnedState] = {}
    for unit, owned in units.items():
        owner = named.get(address(unit), unit) if unit.kind is Kind.MODULE else unit
        merged[owner] = merged[owner] | owned if owner in merged else owned
    return merged


def address(unit: Symbol) -> tuple[str, str]:
    return unit.file, short_name(unit)


def unit_names(units: Collection[Symbol]) -> dict[Symbol, str]:
    """A unique name for each unit. Duplicates are qualified by their file, and then numbered."""
    short = {unit: short_name(unit) for unit in units}
    counts = Counter(short.values())
    names = {u: name if counts[name] == 1 else f"{u.file}:{name}" for u, name in short.items()}
    seen: Counter[str] = Counter()
    for unit, name in names.items():
        seen[name] += 1
        names[unit] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return names


def unit_terms(unit: Symbol, owned: OwnedState) -> tuple[str, ...]:
    """The distinctive words of a unit's name and of its fields."""
    names = (short_name(unit), *(f"{s.symbol.name} {s.key}" for s in owned.states))
    found = dict.fromkeys(word for name in names for word in spelled(name))
    return tuple(word for word in found if stem(word) not in GENERIC and len(word) > 2)


def short_name(unit: Symbol) -> str:
    """Its own name, or else that of its file or folder."""
    if unit.name not in ("", "default", "Index"):
        return unit.name
    folder, file = posixpath.split(unit.file)
    name = file.partition(".")[0]
    return posixpath.basename(folder) or name if name in ("__init__", "index") else name
