"""A text search for the library's names in the demo and the tests, including their comments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...core.source import Unreadable
from ...languages.identifiers import identifiers
from ..link.program import Program


class NameIndex:
    def __init__(self, program: Program, names: Iterable[str]) -> None:
        self._program = program
        self._names = {name.encode() for name in names if len(name) > 1}

    def occurrences(self, name: str) -> Iterator[tuple[str, int]]:
        word = re.escape(name.encode())
        for path in self._files.get(name, ()):
            data = self._program.project.source(path).data
            for found in re.finditer(rb"%b(?<![\w$]%b)(?![\w$])" % (word, word), data):
                yield path, found.start()

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """For each name, the files of the demo and then the tests that contain it."""
        program, found = self._program, defaultdict(list)
        for path in (*sorted(program.demo), *program.layout.tests):
            try:
                data = program.project.source(path).data
            except Unreadable:
                continue
            for name in self._names.intersection(identifiers(data)):
                found[name.decode()].append(path)
        return found
