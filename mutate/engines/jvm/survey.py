"""What the control run of one test class showed."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from .resident import JvmReply


@dataclass(frozen=True)
class Selection:
    """Some tests of a class, by their keys. With no key, all of them."""

    name: str
    keys: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\x1f".join((self.name, *self.keys))


@dataclass(frozen=True)
class ClassSurvey:
    name: str
    loads: frozenset[str]
    """The project's classes that it loads when it runs alone."""
    reach: dict[int, list[str]]
    """By probe, the keys of the tests that hit it. An empty key is for code outside any test."""

    @classmethod
    def of(cls, name: str, reply: JvmReply) -> Self:
        words, reach = reply.lines["reached"], defaultdict(list)
        for key, probes in zip(words[::2], words[1::2], strict=True):
            for probe in probes.split():
                reach[int(probe)].append(key)
        return cls(name, frozenset(reply.lines["loaded"]), dict(reach))

    def covering(self, probe: int | None) -> Selection:
        keys = [""] if probe is None else self.reach.get(probe, [""])
        return Selection(self.name, tuple(dict.fromkeys(keys)) if all(keys) else ())
