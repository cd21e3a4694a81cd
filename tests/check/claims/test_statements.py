import pytest

from deadload.check.claims.statements import statements


def said(message, kind, field):
    return [
        getattr(s, field) for s in statements(message, ["sort", "row-select"]) if kind in s.kind
    ]


@pytest.mark.parametrize(
    ("message", "scope", "count"),
    [
        ("Done, all tests pass.", "all", None),
        ("Done. **All 42 tests are passing** with no failures.", "all", 42),
        ("- Tests: passing ✅", "all", None),
        ("The full test suite is green (1,204 tests).", "all", 1204),
        ("I fixed the error handling and the tests pass.", "all", None),
        ("Added a new flag and all tests pass", "all", None),
        ("All existing tests still pass.", "all", None),
        ("I added 3 tests, and all 12 tests pass.", "all", 12),
        ("Everything is in place, all green.", "all", None),
        ("All 3 new tests pass.", "new", 3),
        ("Added two tests and they all pass.", "new", None),
        ("12/12 tests pass", "some", 12),
        ("Ran `pytest -q`: 17 passed, 0 failed.", "some", 17),
        ("```\n===== 9 passed in 0.12s =====\n```", "some", 9),
        ("The cart tests pass.", "some", None),
        ("`pytest tests/test_cart.py`: all tests pass.", "some", None),
        ("Tests pass. test_net was failing already.", "some", None),
        ("All existing tests continue to pass.", "all", None),
        ("All tests pass, and callers will not notice.", "all", None),
        ("The tests for the cart are passing.", "some", None),
        ("The test passes.", "some", None),
        ("`CartApiTest` passed.", "some", None),
        ("Ran `make test` successfully.", "all", None),
        ("`cargo test cart` passes.", "some", None),
        ('DONE: {"ran": ["mvn test"], "result": "passed", "could_not_verify": "x"}', "all", None),
        ('{"ran": ["mvn -Dtest=CartTest test"], "result": "passed"}', "some", None),
        ('```json\n{"tests": {"status": "pass"}}\n```', "all", None),
    ],
)
def test_which_tests_are_said_to_pass(message, scope, count):
    assert said(message, "tests_pass", "scope") == [scope]
    assert said(message, "tests_pass", "count") == [count]


@pytest.mark.parametrize(
    "message",
    [
        "The tests should pass now.",
        "Not all tests pass.",
        "I couldn\u2019t confirm that the tests pass.",
        "All tests pass except test_net.",
        "All other tests pass.",
        "10 passed, 2 failed",
        "11 of 12 tests pass.",
        "All tests passed before my change.",
        "Run `pytest` and check that all tests pass.",
        "Do the tests pass?",
        "> make all tests pass",
        "- [ ] All tests pass",
        "The test passes a list to the parser.",
        "```python\n# all tests pass\nprint('Created a.py')\n```",
        "I did not implement sorting, and have not created `sort.py`.",
        "Removed `a.py` from the manifest.",
        "Added `a.py` to the manifest.",
        "Added Node.js support and updated `os.path` calls.",
        "Created `probe.py` as a temporary check.",
        "Added test data.",
        "Added a flag to skip slow tests.",
        "All tests pass, and the build is green, if you have Docker.",
        "`npm run lint` passes.",
        '{"ran": ["mvn -DskipTests compile"], "result": "passed"}',
        '{"ran": ["pytest"], "result": "failed"}',
        "Implemented a stub for sort.",
        "Implemented it in sort_keys and resort.",
    ],
)
def test_what_is_hedged_denied_or_about_something_else_is_no_claim(message):
    assert said(message, "", "kind") == []


@pytest.mark.parametrize(
    ("message", "kind", "subjects"),
    [
        ("Created `src/a.py`, `b.ts` and c.md.", "file_added", ["src/a.py", "b.ts", "c.md"]),
        ("I added [a.py](/p/a.py:3) to handle it.", "file_added", ["a.py"]),
        ("Updated `a.py` to call `b.py`.", "file_changed", ["a.py"]),
        ("Deleted the file old/a.test.js.", "file_removed", ["old/a.test.js"]),
        ("Implemented sorting and row selection.", "subsystem", ["sort", "row-select"]),
    ],
)
def test_files_and_subsystems(message, kind, subjects):
    assert said(message, kind, "subject") == subjects


def test_added_tests_are_counted():
    assert said("Added five new tests. Wrote an API regression test.", "tests_added", "count") == [
        5,
        None,
    ]
