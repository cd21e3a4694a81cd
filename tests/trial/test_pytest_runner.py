import sysconfig

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.loading import loads
from deadload.trial.runner import Trial
from harness import snapshot, write
from pythons import bare_environment

SUITE = {
    "fees.py": "def fee(n):\n    return n + 2\n",
    "test_fees.py": """
        import pytest
        from fees import fee

        def test_small():
            assert fee(1) == 3

        @pytest.mark.parametrize("n", [5], ids=["a::b [c]"])
        def test_large(n):
            assert fee(n) > 3

        @pytest.mark.skip
        def test_later():
            pass
    """,
}
SMALL, LARGE = "test_fees.py::test_small", "test_fees.py::test_large[a::b [c]]"


def outcomes(run):
    return {test.rpartition("test_")[2][:5]: r.outcome for test, r in run.results.items()}


def test_an_edit_changes_outcomes_and_is_gone_in_the_next_trial(root):
    before = snapshot(write(root, SUITE))
    with Lab(open_project(root), jobs=1) as lab:
        edited = lab.run(Trial({"fees.py": b"def fee(n):\n    return n + 3\n"}))
        assert outcomes(edited) == {"small": "failed", "large": "passed", "later": "skipped"}
        assert edited.results[SMALL].message.startswith("AssertionError: assert 4 == 3")
        assert (edited.results[SMALL].file, edited.results[SMALL].line) == ("test_fees.py", 4)
        assert lab.run(Trial()).green
    assert snapshot(root) == before


def test_a_message_has_no_colour_though_the_project_forces_it(root):
    files = {
        "pytest.ini": "[pytest]\naddopts = --color=yes\n",
        "test_words.py": "def test_word():\n    assert 'one' == 'once'\n",
    }
    with Lab(open_project(write(root, files)), jobs=1) as lab:
        (result,) = lab.run(Trial()).results.values()
    assert "- once" in result.message
    assert "\x1b" not in result.message


def test_tests_are_selected_by_id_and_an_absent_one_is_missing(root):
    with Lab(open_project(write(root, SUITE))) as lab:
        run = lab.run(Trial(tests=[LARGE, "test_fees.py::test_ghost"]))
    assert outcomes(run) == {"large": "passed", "ghost": "missing"}
    assert not run.green


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("import os\ndef fee(n):\n    os._exit(0)\n", "crashed"),
        ("def fee(n:\n", "broken"),
        ("import time\ndef fee(n):\n    time.sleep(600)\n", "timeout"),
        ("def fee(n):\n    return len(b'x' * (200 << 20)) and n + 2\n", "memory"),
    ],
)
def test_a_run_that_goes_wrong_says_how(root, body, ending):
    with Lab(open_project(write(root, SUITE), memory=100)) as lab:
        assert lab.run(Trial({"fees.py": body.encode()})).ending == ending


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"test_fees.py": "x = 1"}, "found no tests"),
        ({"fees.py": "def fee(n):\n    return n"}, f"already fail: {SMALL}"),
        ({"fees.py": "import absent"}, "test_fees.py does not load: ModuleNotFoundError"),
        ({"conftest.py": "import absent"}, "conftest.py does not load: ModuleNotFoundError"),
        ({"pytest.ini": "[pytest]\naddopts = --nonsense"}, "ended without a report"),
    ],
)
def test_a_baseline_that_carries_no_verdict_is_explained(root, files, reason):
    with Lab(open_project(write(root, SUITE | files))) as lab, pytest.raises(NotEvaluated) as error:
        _ = lab.flaky
    assert reason in str(error.value)


def test_an_interpreter_without_pytest_is_named(root):
    bare_environment(write(root, SUITE) / ".venv")
    with Lab(open_project(root)) as lab, pytest.raises(NotEvaluated, match=r"pytest .*\.venv"):
        _ = lab.baseline


FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "fees":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("style", ["pth", "finder"])
def test_an_editable_install_leads_to_the_workspace(root, style):
    write(root, {"odd/place/fees.py": SUITE["fees.py"], "test_fees.py": SUITE["test_fees.py"]})
    packages = bare_environment(root / ".venv")
    link = str(root / "odd/place") if style == "pth" else "import __editable___finder"
    (packages / "project.pth").write_text(f"{sysconfig.get_path('purelib')}\n{link}\n")
    (packages / "__editable___finder.py").write_text(FINDER.format(f"{root}/odd/place/fees.py"))
    before = snapshot(write(root, {"unused.py": ""}))
    with Lab(open_project(root)) as lab:
        assert lab.baseline.green
        assert loads(lab, ["odd/place/fees.py"])
        assert not loads(lab, ["unused.py"])
    assert snapshot(root) == before


def test_assertions_are_rewritten_once_for_each_version_of_a_test_file(root):
    conftest = """
        from _pytest.assertion import rewrite
        usual = rewrite.rewrite_asserts
        def rewrite_asserts(*given):
            rewrite.was_used = True
            return usual(*given)
        rewrite.rewrite_asserts = rewrite_asserts
    """
    test = """
        from _pytest.assertion import rewrite
        def test_it():
            assert test_it.__code__.co_filename == __file__
            assert [hasattr(rewrite, "was_used"), {}] == []
    """
    for version, is_rewritten in ((1, True), (1, False), (2, True)):
        write(root, {"conftest.py": conftest, "test_it.py": test.format(version)})
        with Lab(open_project(root), jobs=1) as lab:
            message = lab.baseline.results["test_it.py::test_it"].message
        assert f"[{is_rewritten}, {version}] == []" in message
