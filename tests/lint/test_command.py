"""`deadload lint`: scope, suppressions, bad input and proof."""

import pytest

from deadload.core.project import Project
from deadload.lint.run import lint
from harness import commit, deadload, snapshot, write

SHOP = "def total(prices) -> int:\n    return sum(prices)\n"
TESTS = "test_shop.py"


def project(root, tests):
    write(root, {"shop.py": SHOP, TESTS: tests})
    (root / TESTS).write_text("from shop import total\n" + (root / TESTS).read_text())
    return root


def found(ran, part="findings"):
    return [(f["rule"], f["test"], f["line"]) for f in ran.report["lint"][part]]


def test_a_finding_has_its_place_and_the_tree_is_left_alone(root):
    project(
        root,
        """
        class TestTotal:
            def test_sound(self):
                assert total([3, 4]) == 7

            def test_b(self):
                assert total([3, 4]) == 8 or True
        """,
    )
    before = snapshot(root)
    ran = deadload("lint", root)
    assert (ran.code, found(ran)) == (1, [("tautology", "test_b", 7)])
    assert ran.report["lint"]["tests"] == 2
    assert "test_shop.py:7  tautology in TestTotal > test_b" in ran.out
    assert snapshot(root) == before


def test_a_change_is_not_blamed_for_a_test_that_it_only_moved_or_reformatted(root):
    base = commit(project(root, "def test_old():\n    total([3])\n"), {})
    project(root, "def test_new():\n    total([4])\n\ndef test_old():\n    total( [3,] )  # ?\n")
    assert found(deadload("lint", root, "--base", base)) == [("no-assertion", "test_new", 2)]
    assert len(found(deadload("lint", root))) == 2


@pytest.mark.parametrize(
    ("comment", "rules"),
    [
        ("ignore[no-assertion] it is for the profiler", []),
        ("ignore[no-assertion]", ["bad-suppression", "no-assertion"]),
        ("ignore[tautology] it is for the profiler", ["bad-suppression", "no-assertion"]),
        ("ignore[no-asertion] it is for the profiler", ["bad-suppression", "no-assertion"]),
    ],
)
def test_a_suppression_needs_a_reason_and_a_finding(root, comment, rules):
    project(root, f"# deadload: {comment}\ndef test_a():\n    total([3])\n")
    result = lint(Project(root))
    assert [finding.rule for finding in result.findings] == rules
    assert len(result.suppressed) == (not rules)


def test_a_suppression_covers_one_test_and_can_be_ignored(root):
    project(
        root,
        """
        def test_a():
            total([3])  # deadload: ignore[no-assertion] it is for the profiler

        def test_b():
            total(["# deadload: ignore[no-assertion] in a string"])
        """,
    )
    assert [finding.test for finding in lint(Project(root)).findings] == ["test_b"]
    every = lint(Project(root), suppressions=False).findings
    assert [finding.test for finding in every] == ["test_a", "test_b"]


def test_a_change_cannot_suppress_its_own_finding(root):
    old = "def test_a():\n    total([3])  # deadload: ignore[no-assertion] profiled\n"
    new = "def test_b():\n    total([5])  # deadload: ignore[no-assertion] trust me\n"
    base = commit(project(root, old), {})
    project(root, old.replace("3", "4") + new)
    ran = deadload("lint", root, "--base", base)
    assert found(ran) == [("no-assertion", "test_b", 4), ("suppression-added", "test_b", 5)]
    assert found(ran, "suppressed") == [("no-assertion", "test_a", 2)]


def test_what_cannot_be_read_is_named_and_not_accused(root):
    project(root, "def test_a():\n    assert total([3]) == == 3\n\ndef test_b():\n    total([3])\n")
    write(root, {"test_bytes.py": b"\xff\xfe(", "test_deep.py": "x = " + "[" * 3000 + "]" * 3000})
    ran = deadload("lint", root)
    assert found(ran) == [("no-assertion", "test_b", 5)]
    assert len(ran.report["lint"]["unread"]) == 3


def test_no_tests_is_not_a_pass(root):
    ran = deadload("lint", write(root, {"shop.py": SHOP}))
    assert ran.report["lint"]["state"] == "not_evaluated"
    assert "No tests" in ran.out


def test_nothing_is_proven_where_the_tests_load_another_copy(root):
    write(root.parent / "installed", {"shop.py": SHOP})
    loads = f"import sys\nsys.path.insert(0, {str(root.parent / 'installed')!r})\n"
    write(project(root, "def test_a():\n    total([3])\n"), {"conftest.py": loads + "import shop"})
    ran = deadload("lint", root, "--prove", "--jobs", "1")
    assert [finding["certainty"] for finding in ran.report["lint"]["findings"]] == ["suspected"]


def test_a_test_that_is_switched_off_takes_no_other_with_it(root):
    tests = """
        def test_hollow():
            assert True
        def test_runner():
            assert True
        test_runner.__test__ = False
    """
    findings = deadload("lint", write(root, {"test_a.py": tests})).report["lint"]["findings"]
    assert [finding["test"] for finding in findings] == ["test_hollow"]
