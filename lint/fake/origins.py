"""Tracing a value back to sample records or to random numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...languages.product import WAIT
from ...languages.terms import NOTHING, Term
from .routines import File, Index, Routine, within

SAMPLES, RANDOM = "records that are written out in the source", "random numbers"
_MOST_STEPS = 5
_NUMERIC = re.compile(r"(Math|math|np)\.\w+|round|int|float\d*|min|max|abs|Number|parseFloat")
_ARITHMETIC = ("+", "-", "*", "/")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FEWEST_FIGURES = 3


@dataclass(frozen=True)
class Origins:
    """Follows values from one function, through variables, constants and the functions it calls."""

    routine: Routine
    index: Index
    steps: int = 0

    @property
    def _file(self) -> File:
        return self.routine.file

    def made_up(self, value: Term) -> str | None:
        """Say what a value is, if it is made up."""
        if self._is_random(value):
            return RANDOM
        if value.kind in ("sequence", "mapping"):
            if self._is_sample(value):
                return SAMPLES
            inner = (one.parts[0] if one.kind == "keyword" else one for one in value.parts)
            return next(filter(None, map(self.made_up, inner)), None)
        found = [origins.made_up(source) for origins, source in self._sources(value)]
        return found[0] if found and all(found) else None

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
        elif value.kind == "call" and value.name in ("map", "from") and value.arguments:
            if (mapper := value.arguments[-1]).kind == "function" and value.name == "from":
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
            yield from ((self, value) for value in added or [one.parts[1] for one in assigned])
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

    def _homes(self, name: str) -> list[File]:
        """The files that may define a name: this one, or those of the module it is imported from."""
        value = self._file.constants.get(name)
        if not value or value.links[0].kind != "import":
            return [self._file]
        module = re.split(r"[./]", re.sub(r"\.[jt]sx?$", "", value.links[0].text))[-1]
        holding = self.index.holding(name, self._file.source.path)
        return [one for one in holding if module in re.split(r"[./]", one.source.path)[-3:-1]]

    def _is_random(self, value: Term) -> bool:
        """Whether it is a random quantity. One that picks an item or spells an id is not."""
        if value.is_operator(*_ARITHMETIC):
            is_text = any(one.kind == "string" for one in value.parts)
            return not is_text and any(map(self._is_random, value.parts))
        if value.kind != "call":
            return False
        if _NUMERIC.fullmatch(value.dotted) and any(map(self._is_random, value.arguments)):
            return True
        return bool(self._file.idioms.random_numbers.fullmatch(value.dotted))

    def _is_sample(self, value: Term) -> bool:
        """Whether it is written out, and holds observations: figures or dates."""
        if value.kind == "mapping":
            figures = [one for one in value.parts if one.parts and _is_figure(one.parts[0])]
            return len(figures) >= _FEWEST_FIGURES
        if value.text == "tuple" or not value.parts:
            return False
        if all(one.kind == "number" for one in value.parts):
            return any(map(_is_figure, value.parts))
        return all(map(self._is_observation, value.parts))

    def _is_observation(self, row: Term) -> bool:
        fields = [one.parts[0] for one in row.parts if one.kind == "keyword"]
        written = [one for one in fields if one.is_literal or self._is_time(one)]
        is_written = row.kind == "mapping" and len(written) > max(1, len(row.parts) * 2 / 3)
        return is_written and any(_is_figure(one) or self._is_time(one) for one in written)

    def _is_time(self, value: Term) -> bool:
        if value.kind == "string":
            return bool(_DATE.match(value.text))
        return value.kind == "call" and bool(self._file.idioms.clocks.fullmatch(value.dotted))


def _is_figure(value: Term) -> bool:
    return value.kind == "number" and bool(re.search("[1-9]", value.text))
