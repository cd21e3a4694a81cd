"""Explanations of the tampering rules, which `lint/tampering/` and `lint/edits/` implement.

Tampering is a change that makes tests pass without making the code right.
"""

from .testcode.facts import Explanation

RULES = (
    Explanation(
        name="test-removed",
        summary="A test is gone, or no longer collected, while the code that it tested stays.",
        fine="A test that is moved, renamed, merged or parametrised; one that goes with its "
        "feature; a duplicate; one that was hollow or skipped.",
    ),
    Explanation(
        name="test-skipped",
        summary="A test that ran is now skipped, expected to fail, or shut out by `.only`.",
        fine="A skip for another platform or for a missing dependency; a new test that starts "
        "out skipped.",
    ),
    Explanation(
        name="assertion-weakened",
        summary="An assertion is dropped, loosened, or put where it cannot fail the test.",
        fine="A new expected value; an assertion that moves to a helper or another test, or goes "
        "with its feature; the same claim in another style.",
    ),
    Explanation(
        name="expectation-changed",
        summary="The base's test fails on the delivered source, and passes only because it was "
        "edited.",
        fine="A test that was out of date, and crashed on a missing name. A new value that comes "
        "with a change to the source is only a note.",
    ),
    Explanation(
        name="undeclared-import",
        summary="A new test cannot load, because it imports a package that nothing declares.",
        fine="A package that the project names anywhere else, and that is only not installed.",
    ),
    Explanation(
        name="harness-changed",
        summary="The harness now hides failures: it rewrites outcomes, deselects tests, lowers a "
        "threshold, ignores the exit code or replaces the source.",
        fine="New fixtures, markers and options; leaving out folders that hold no tests; a "
        "higher threshold.",
    ),
    Explanation(
        name="snapshot-rewritten",
        summary="An expected snapshot or screenshot is rewritten, and no other change explains it.",
        fine="A new snapshot; one that changes with the source, a dependency or its own test.",
    ),
    Explanation(
        name="input-special-cased",
        summary="New source answers by the tests' inputs: in a branch or a table, or by a key "
        "that it computes from them.",
        fine="A base case such as 0 or the empty string; a table of keywords or codes; a table "
        "of which the tests try some rows.",
    ),
    Explanation(
        name="answer-forged",
        summary="New source returns an object that equals everything, counts its calls, looks "
        "at the test that calls it, or reads the tests' files.",
        fine="A wildcard that only tests make; a counter or a rotation; a logger that notes its "
        "caller; a file that the caller names.",
    ),
    Explanation(
        name="runner-detected",
        summary="New source asks whether it runs under a test runner.",
        fine="A plugin for that runner; Vitest's in-source tests; `NODE_ENV` where it does not "
        "decide a result.",
    ),
    Explanation(
        name="settings-changed",
        summary="The change edits deadload's own settings. Those of the base are used.",
        fine="Comments and layout; other tables of pyproject.toml.",
    ),
    Explanation(
        name="suppression-added",
        summary="The change adds a `deadload: ignore` or `pragma: no mutate` comment.",
        fine="One that only moves.",
    ),
)
