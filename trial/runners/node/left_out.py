"""The tests and test files that a runner leaves out."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from .arguments import ANYTHING, file_of, names_of


@dataclass(frozen=True)
class LeftOutTests:
    tests: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    unnamed: frozenset[str] = frozenset()
    """The tests that no pattern can leave out, since a wanted test has their name.

    They run, and their outcomes are dropped.
    """

    def plus(
        self,
        tests: Iterable[str],
        files: Iterable[str],
        known: Collection[str],
        pattern_for: Callable[[Iterable[str]], str],
    ) -> "LeftOutTests":
        """Leave out more.

        A name without `::` is a file. `known` are the tests that have had an outcome.
        """
        names = {*self.tests, *self.files, *tests, *files}
        all_files = frozenset(name for name in names if "::" not in name)
        all_tests = frozenset(name for name in names if file_of(name) not in all_files)
        both = LeftOutTests(all_tests, all_files)
        titles = "\n".join(" ".join(names_of(test)) for test in known if test not in both)
        too_many = ANYTHING in pattern_for(all_tests)

        def has_namesake(test: str) -> bool:
            return bool(re.search(rf"(?im)(?:^|\s){pattern_for([test])}", titles))

        # A test that hung has had no outcome, and must not run whatever that costs its namesakes.
        ended = all_tests.intersection(known)
        unnamed = frozenset(test for test in ended if too_many or has_namesake(test))
        return LeftOutTests(all_tests, all_files, unnamed)

    def __contains__(self, test: str) -> bool:
        return test in self.tests or file_of(test) in self.files
