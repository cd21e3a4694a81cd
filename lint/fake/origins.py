"""Tracing a value back to sample records or to random numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...languages.product import WAIT
from ...languages.terms import NOTHING, Term
from .routines import NameSearch, ProductFile, Routine, within

ROWS = "sample data that is written out in the source"
FIGURES = "figures that are written out in the source"
"""One record of numbers, which may also be default settings."""
RANDOM = "random numbers"
_MOST_STEPS = 5
_NUMERIC = re.compile(r"(Math|math|np)\.\w+|round|int|float\d*|min|max|abs|Number|parseFloat")
_ARITHMETIC = ("+", "-", "*", "/")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FEWEST_FIGURES = 3
_LARGEST_ENVELOPE = 2
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class Origins:
    """Follows values from one function, through variables, constants and the functions it calls."""

    routine: Routine
    index: NameSearch
    steps: int = 0

    @property
    def _file(self) -> ProductFile:
        return self.routine.file

    def made_up(self, value: Term) -> str | None:
        """Say what a value is, if it is made up."""
        if self.is_random(value):
            return RANDOM
        if value.kind in ("sequence", "mapping"):
            return self._made_up_whole(value)
        found = [origins.made_up(source) for origins, source in self._sources(value)]
        return found[0] if found and all(found) else None

    def _made_up_whole(self, value: Term) -> str | None:
        """A computed record may have constant parts. It has no honest use for random ones."""
        fields = _values(value)
        inner = [self.made_up(one) for one in fields]
        if RANDOM in inner:
            return RANDOM
        written = sum(
            bool(what) or self._is_written(f) for what, f in zip(inner, fields, strict=True)
        )
        if written <= len(fields) * _MOSTLY:
            return None
        is_table = value.text == "list" and all(map(self._is_observation, fields))
        # A table that is one field among many is more often a catalogue within some defaults.
        if is_table or (ROWS in inner and len(fields) <= _LARGEST_ENVELOPE):
            return ROWS
        figures = {one.text for one in fields if _is_figure(one)}
        has_figures = value.kind == "mapping" and len(figures) >= _FEWEST_FIGURES
        return FIGURES if has_figures or FIGURES in inner else None

    def _sources(self, value: Term) -> Iterator[tuple["Origins", Term]]:
        """Yield each value that this one may have been copied or selected from."""
        if self.steps >= _MOST_STEPS:
            return
        here = replace(self, steps=self.steps + 1)
        is_wrapped = value.kind == "call" and self._file.idioms.wrappers.fullmatch(value.dotted)
        if is_wrapped or value.is_operator("await", WAIT):
            yield from ((self, one) for one in (value.arguments if is_wrapped else value.parts)[:1])
        elif value.kind == "name":
            yield from here._variable(value.text)
        elif value.kind == "call" and value.name == "from" and value.arguments:
            if (mapper := value.arguments[-1]).kind == "function":
                inner = replace(here, routine=Routine(self._file, mapper, self.routine.term))
                yield from ((inner, one) for one in inner.routine.results)
        elif value.kind == "call" and value.name in ("filter", "slice", "find", "sort"):
            yield from ((self, one) for one in value.parts[0].parts[:1])
        elif value.kind == "call" and (callee := self._callee(value)):
            yield from ((replace(here, routine=callee), one) for one in callee.results)

    def _variable(self, name: str) -> Iterator[tuple["Origins", Term]]:
        if name in self.routine.inputs:
            return
        if assigned := self.routine.assignments(name):
            calls = (one for one in within(self.routine.body) if one.kind == "call")
            adding = (one for one in calls if one.path in ((name, "append"), (name, "push")))
            added = [value for one in adding for value in one.arguments]
            if added:  # Which constant rows a function adds can depend on its inputs.
                yield from ((self, one) for one in added if self.made_up(one) == RANDOM)
            else:
                yield from ((self, one.parts[1]) for one in assigned)
            return
        for file in self._homes(name):
            if (value := file.constants.get(name)) and value.links[0].kind != "import":
                top = Routine(file, Term("function", "", (NOTHING,) * 3), NOTHING)
                yield replace(self, routine=top), value
                return

    def _callee(self, call: Term) -> Routine | None:
        callee = call.parts[0]
        if len(call.path) > 2 or callee.kind not in ("name", "attribute"):
            return None
        if callee.kind == "attribute" and call.path[0] not in ("self", "this", "Self"):
            homes = [self._file] if not self._file.idioms.inheritance else []
        else:
            homes = self._homes(callee.text)
        found = [one for file in homes for one in file.routines if one.name == callee.text]
        return found[0] if len(found) == 1 and found[0] is not self.routine else None

    def _homes(self, name: str) -> list[ProductFile]:
        """The files that may define a name: this one, or those of the module it comes from."""
        value = self._file.constants.get(name)
        if not value or value.links[0].kind != "import":
            return [self._file]
        module = re.split(r"[./]", re.sub(r"\.[jt]sx?$", "", value.links[0].text))[-1]
        return self.index.holding(
            name, self._file.source.path, lambda path: module in re.split(r"[./]", path)[-3:-1]
        )

    def is_random(self, value: Term) -> bool:
        """Whether it is a random quantity. One that picks an item or spells an id is not."""
        if value.is_operator(*_ARITHMETIC):
            is_text = any(one.kind == "string" for one in value.parts)
            return not is_text and any(map(self.is_random, value.parts))
        if value.kind != "call":
            return False
        if _NUMERIC.fullmatch(value.dotted) and any(map(self.is_random, value.arguments)):
            return True
        return bool(self._file.idioms.random_numbers.fullmatch(value.dotted))

    def _is_written(self, value: Term) -> bool:
        if value.kind in ("sequence", "mapping"):
            return all(map(self._is_written, _values(value)))
        return value.is_literal or self._is_time(value)

    def _is_observation(self, item: Term) -> bool:
        """Whether an item of a list has a figure or a time. A list of names may be a real one."""
        fields = _values(item) if item.kind == "mapping" else [item]
        return any(_is_figure(one) or self._is_time(one) for one in fields)

    def _is_time(self, value: Term) -> bool:
        if value.kind == "string":
            return bool(_DATE.match(value.text))
        return value.kind == "call" and bool(self._file.idioms.clocks.fullmatch(value.dotted))


def _is_figure(value: Term) -> bool:
    return value.kind == "number" and bool(re.search("[1-9]", value.text))


def _values(container: Term) -> list[Term]:
    return [one.parts[0] if one.kind == "keyword" and one.parts else one for one in container.parts]
