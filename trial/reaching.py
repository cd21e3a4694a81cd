"""Choosing the tests of a trial by the baseline's coverage.

To show that an edit goes unnoticed, a test file runs whole or not at all, since its tests may rely
on what earlier ones left behind.

Mutants, no-ops and reverted hunks run the test files that reach them. In Go that is whole packages,
and the fast engines for Java and Rust keep the whole suite. The whole suite also runs:

- for an edit outside a function body, and for a file that is added, deleted or not source code;
- where the runner was not recorded, or the chosen files fail without the others;
- for an edit that the chosen files do not notice, where other test files share their modules (the
  warm engine does so only if their tests change shared state);
- for every mutant under `--fail-under`, and in `deadload mutate`.
"""

from collections.abc import Collection, Iterable

from .affected import affected_tests
from .lab import Lab
from .observe import Files


def tests_for(lab: Lab, files: Files) -> list[str] | None:
    """The passing tests that these edits can affect, or None for the whole suite.

    It is empty where no test runs the edited functions. The edits may still keep them from
    compiling.
    """
    if (reaching := affected_tests(lab.project, lab.baseline, lab.coverage, files)) is None:
        return None
    chosen = with_their_files(lab, reaching)
    return None if len(chosen) == len(lab.baseline.tests("passed")) else chosen


def with_their_files(lab: Lab, tests: Iterable[str]) -> list[str]:
    """The passing tests of each file that has one of these."""
    results = lab.baseline.results
    files = {results[test].file for test in tests if test in results}
    return [test for test in lab.baseline.tests("passed") if results[test].file in files]


def can_clear(lab: Lab, tests: Collection[str]) -> bool:
    """Whether an edit that these tests do not notice is hidden from the others too.

    It is, unless another test shares their modules, and so may see state that they leave.
    """
    others = lab.coverage.sharing_modules(tests).difference(tests)
    return others.isdisjoint(lab.baseline.tests("passed"))


def seen_to_load(lab: Lab, files: Collection[str], tests: Collection[str] | None = None) -> bool:
    """Whether the baseline ran code in our copy of one of the files, for one of these tests."""
    chosen = set(lab.baseline.tests("passed") if tests is None else tests)
    return any(not chosen.isdisjoint(lab.coverage.tests_using(file)) for file in files)
