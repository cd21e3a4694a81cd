"""Failures that are not the change's fault, and one error that stops many tests."""

import pytest

from deadload.core.project import open_project
from deadload.relevance.causes import lacking
from deadload.trial.lab import Lab
from deadload.trial.observe import observe
from harness import commit, deadload, write

SHOP = "def total(prices):\n    return sum(prices)\n"
FIXED = SHOP.replace("sum(prices)", "max(0, sum(prices))")
OLD = "from shop import total\ndef test_{}():\n    assert total([1, 2]) == 3\n"


def judge(root):
    ran = deadload("relevance", root, "--quick", "--jobs", "1")
    return ran.code, ran.report["relevance"]


def test_a_changed_test_is_not_blamed_for_what_was_red_at_the_base(root):
    old = """
        from shop import total

        def printer():
            raise RuntimeError("no printer")

        def test_prints():
            printer()

        def test_edited():
            assert total([1]) == 5

        def test_worsened():
            assert total([1]) == 6
    """
    added = """
        def test_prints_twice():
            printer()

        def test_wrong():
            assert total([2, -1]) == 5

        def test_floor():
            assert total([-5, 2]) == 0
    """
    commit(root, {"shop.py": SHOP, "test_shop.py": old})
    edited = old.replace("[1]) == 5", "[1, 0]) == 5").replace("== 6", "== 7")
    _, section = judge(write(root, {"shop.py": FIXED, "test_shop.py": edited + added}))

    assert {
        test["id"].partition("test_shop.py::test_")[2]: test["verdict"] for test in section["tests"]
    } == {
        "edited": "not_evaluated",
        "worsened": "failing",
        "prints_twice": "not_evaluated",
        "wrong": "failing",
        "floor": "relevant",
    }
    assert section["broken"] == []
    assert section["remarks"] == ["Left out: test_shop.py::test_prints. It fails at the base too."]


def test_tests_that_are_left_out_for_one_reason_share_a_remark(root):
    red = "def test_a():\n    assert 1 == 2\n\ndef test_b():\n    assert 1 == 3\n"
    commit(root, {"shop.py": SHOP, "test_one.py": red, "test_two.py": red})
    _, section = judge(write(root, {"shop.py": FIXED}))
    assert section["remarks"] == [
        "Left out: test_one.py::test_a, test_b, test_two.py::test_a and 1 more. "
        "Each fails at the base too."
    ]


def test_an_error_of_the_base_that_stops_the_new_tests_is_one_note(root):
    importing = "import shop\n\ndef test_a():\n    assert shop.total([1]) == 1\n"
    fine = "def test_fine():\n    assert 1 + 2 == 3\n"
    files = {"test_one.py": importing, "test_two.py": importing, "test_fine.py": fine}
    commit(root, {"shop.py": "RATE = 2\nFEE = rate * 3\n", **files})
    added = (
        "\ndef test_b():\n    assert shop.FEE == 6\n\ndef test_c():\n    assert shop.RATE == 2\n"
    )
    ran = deadload("relevance", write(root, {"test_one.py": importing + added}), "-j1")
    [item] = ran.report["findings"]
    assert (ran.code, item["level"], item["file"], item["line"]) == (3, "note", "shop.py", 2)
    assert "2 tests of the change cannot be judged: NameError" in item["message"]
    assert ran.report["relevance"]["remarks"] == []


def test_an_error_that_stops_several_files_is_one_load_error_where_it_arises(root):
    commit(root, {"shop.py": SHOP, "test_a.py": OLD.format("a"), "test_b.py": OLD.format("b")})

    code, section = judge(write(root, {"shop.py": SHOP + "RATE = BASE * 2\n"}))

    assert (code, section["untested"]) == (1, [])
    assert section["load_errors"] == [
        {
            "file": "shop.py",
            "line": 3,
            "message": "NameError: name 'BASE' is not defined",
            "tests": ["test_a.py::test_a", "test_b.py::test_b"],
        }
    ]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", "a service"),
        ("Error: getaddrinfo ENOTFOUND db.invalid", "a service"),
        ("KeyError: 'TILL_ACCOUNT'", "TILL_ACCOUNT"),
        ("TillError: set the TILL_API_KEY environment variable", "TILL_API_KEY"),
        ('exec: "zsh": executable file not found in $PATH', "zsh is not installed"),
        ("KeyError: 'TILL_COLOUR'", None),
        ("KeyError: 'TILL_PRESENT_KEY'", None),
        ("NameError: name 'TILL_API_KEY' is not defined", None),
        ("AssertionError: expected 'ECONNREFUSED' to be 'timeout'", None),
    ],
)
def test_a_failure_for_want_of_a_service_key_or_program(root, monkeypatch, message, named):
    monkeypatch.setenv("TILL_PRESENT_KEY", "1")
    project = open_project(write(root, {"till.py": "import os\nos.environ['TILL_ACCOUNT']\n"}))

    advice = lacking(project, message)

    assert named in advice if named else advice is None


@pytest.mark.parametrize(("is_old", "verdict"), [(True, "not_evaluated"), (False, "skipped")])
def test_a_new_test_is_excused_only_by_a_skip_that_its_old_neighbours_share(root, is_old, verdict):
    skip = "@pytest.mark.skipif(True, reason='needs a GPU')\n"
    old = "import pytest\n" + OLD.format("a") + OLD.format("b") + skip * is_old
    old += "class TestFloor:\n    def test_zero(self):\n        assert total([]) == 0\n"
    new = f"    {skip}    def test_floor(self):\n        assert total([-5, 2]) == 0\n"
    commit(root, {"shop.py": SHOP, "test_shop.py": old})
    _, relevance = judge(write(root, {"shop.py": FIXED, "test_shop.py": old + new}))
    assert [test["verdict"] for test in relevance["tests"]] == [verdict]
    assert bool(relevance["untested"]) is not is_old


def test_a_setup_that_another_test_had_paid_for_is_no_hang(root):
    tests = """
        import time, pytest
        @pytest.fixture(scope="session")
        def slow():
            while time.process_time() < 3:
                sum(range(9999))
        def test_first(slow): ...
        def test_second(slow): ...
    """
    with Lab(open_project(write(root, {"test_shop.py": tests})), jobs=1) as lab:
        seen = observe(lab, {}, ["test_shop.py::test_second"], whole=False)
    assert [one.outcome for one in seen.values()] == ["passed"]
