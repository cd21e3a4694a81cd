"""Matching the tests of one collection to those of another, though their ids may differ.

The id of a parametrised test can hold an address, the time or a random value.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate


class TestNames:
    """`names` has the baseline's id for each test that was found.

    A test whose id is new takes the next unused id of the same test function, if there is one.
    """

    def __init__(self, known: Sequence[str], found: Sequence[str]) -> None:
        self._known, present = frozenset(known), frozenset(found)
        unused: dict[str, deque[str]] = defaultdict(deque)
        for name in known:
            if name not in present:
                unused[_function_of(name)].append(name)
        self._new = [index for index, name in enumerate(found) if name not in self._known]
        self.names = list(found)
        for index in self._new:
            if spare := unused[_function_of(found[index])]:
                self.names[index] = spare.popleft()
        self.indices: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(self.names):
            self.indices[name].append(index)

    def select(self, wanted: Collection[str]) -> list[int]:
        """The wanted tests in order, and any other with a new id that may be one of them."""
        chosen = {index for name in wanted for index in self.indices.get(name, ())}
        functions = {_function_of(self.names[index]) for index in chosen.intersection(self._new)}
        for index in self._new:
            name = self.names[index]
            if name not in self._known or _function_of(name) in functions:
                chosen.add(index)
        return sorted(chosen)


def holders_of(tests: Iterable[str]) -> set[str]:
    """The ids of the files, classes and functions that hold these tests."""
    found: set[str] = set()
    for file, _, name in {test.partition("::") for test in tests}:
        found.update(accumulate([file, *_function_of(name).split("::")], "{}::{}".format))
    return found


def _function_of(name: str) -> str:
    return name.partition("[")[0]
