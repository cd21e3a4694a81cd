"""What each step of the experiment concludes about a test, and which trials it takes to do so."""

from deadload.core.project import open_project
from deadload.lint.hollow.experiment import HollowExperiment
from deadload.lint.hollow.references import ProjectUses
from deadload.lint.hollow.subjects import subjects
from deadload.lint.reading.suite import SuiteIndex
from deadload.lint.run import lint
from harness import write
from watched import WatchedLab

SHOP = """
    import unittest
    LIMIT = 3
    same = unittest.TestCase().assertEqual
    class Order:
        depth = 30
        def __init__(self):
            print(self)
    def total(prices) -> int:
        return sum(prices)
    def is_free(price) -> bool:
        return price == 0
    def search(word):
        return [name for name in ("tea", "rum") if word in name]
    def find(name):
        if name == "tea":
            return 4
        return None
    def start():
        print("started")
"""
RAN_NOTHING = "It runs no function of the project."
PASSES_APART = "It passes with all of the project's source and data broken."
BOTH = f"{RAN_NOTHING} {PASSES_APART}"
STAND_IN = "It tests no project code."
ONLY_TYPES = "It runs no project code, and only names its types."
SKIPPED = (
    "None of its assertions runs.",
    "It passes with a forced failure in front of each assertion.",
)
ONLY_A_CRASH = ("no-assertion", "note", "It notices only a crash.")


def tried(root, files, notes=True, **options):
    """The verdicts in order, each as the test's name, its kind and its fields; and the trials."""
    project = open_project(write(root, {"shop.py": SHOP, **files}))
    suite = SuiteIndex(project)
    with WatchedLab(project, **options) as lab:
        chosen = subjects(lab, suite, lint(project), set(), lambda _: True)
        verdicts = list(HollowExperiment(lab, ProjectUses(suite), chosen).verdicts(notes))
    return [_row(*vars(one).values(), kind=type(one).__name__) for one in verdicts], lab.trials


def accusations(verdicts):
    return [one for one in verdicts if one[1] not in ("Proof", "Refutation")]


def _row(subject, *fields, kind):
    name = subject.test.case.name.removeprefix("test_")
    return (name, *fields) if kind == "Accusation" else (name, kind, *fields)


def test_a_test_that_passes_without_the_project_is_a_stand_in(root):
    library = "def test_{}(): assert len(str(12)) == 2\n"
    tests = """
        import sys, pytest, shop
        from shop import Order
        from tests.tools import twice
        def limit(): return getattr(sys.modules["sh" + "op"], "LIM" + "IT", None)
        def test_exact(): assert shop.total([3, 4]) == 7
        def test_constant(): assert shop.LIMIT == 3
        def test_library(): assert len(str(12)) == 2
        def test_idle(): pass
        def test_helper(): assert twice(2) == 4
        def test_types():
            order: Order = str(12)
            assert len(order) == 2
        def test_hidden_use(): assert limit() == 3
        def test_skips():
            limit() == 3 or pytest.skip()
            assert len(str(12)) == 2
        def test_on_some_machines():
            if sys.platform:
                assert len(str(12)) == 2
        def test_mock(monkeypatch):
            monkeypatch.setattr(shop, "total", lambda prices: 7)
            assert shop.total([3, 4]) == 7
    """
    files = {
        "test_shop.py": tests,
        "tests/tools.py": "def twice(n):\n    return 2 * n\n",
        "e2e/test_flow.py": library.format("flow"),
        "unloaded/conftest.py": "",
        "unloaded/test_unloaded.py": "import shop\nassert shop.LIMIT == 3\n"
        + library.format("unloaded"),
    }
    verdicts, trials = tried(root, files)
    assert verdicts == [
        ("flow", "stand-in", "note", STAND_IN, BOTH),
        ("library", "stand-in", "finding", STAND_IN, BOTH),
        ("idle", "stand-in", "finding", STAND_IN, BOTH),
        ("helper", "stand-in", "note", STAND_IN, BOTH),
        ("types", "stand-in", "note", ONLY_TYPES, BOTH),
        ("unloaded", "stand-in", "finding", STAND_IN, RAN_NOTHING),
        ("mock", "mocked-subject", "finding", "", RAN_NOTHING),
    ]
    assert trials == [
        "flow helper hidden_use idle library skips types unloaded",
        "exact",
        "on_some_machines",
    ]


def test_an_unknown_import_may_be_a_copy_of_the_project_if_no_test_runs_the_original(root):
    tests = """
        import iniconfig
        def test_plain(): assert len(str(12)) == 2
        def test_unknown(): assert iniconfig.iscommentline("#") == 1
    """
    verdicts, trials = tried(root, {"test_shop.py": tests})
    assert (verdicts, trials) == (
        [("plain", "stand-in", "finding", STAND_IN, BOTH)],
        ["plain unknown"],
    )


def test_what_only_the_set_up_runs_does_not_excuse_a_test(root):
    conftest = """
        import pytest, shop
        @pytest.fixture(autouse=True)
        def started():
            getattr(shop, "start", print)()
    """
    tests = """
        import iniconfig, shop
        def test_unknown(): assert iniconfig.iscommentline("#") == 1
        def test_mock(monkeypatch):
            monkeypatch.setattr(shop, "total", lambda prices: 7)
            assert shop.total([3, 4]) == 7
    """
    verdicts, trials = tried(root, {"conftest.py": conftest, "test_shop.py": tests})
    assert verdicts == [
        ("unknown", "stand-in", "finding", STAND_IN, PASSES_APART),
        ("mock", "Proof", "It passes with start emptied."),
        ("mock", "mocked-subject", "finding", "", "It passes with start emptied."),
    ]
    assert trials == ["mock unknown", "unknown"]


def test_what_ran_for_several_tests_is_emptied_after_what_each_runs_alone(root):
    tests = """
        import pytest, shop
        @pytest.fixture(scope="module")
        def names(): return shop.search("t")
        def test_own(names): assert shop.total([3, 4]) == 7
        def test_shared(names): assert shop.find("x") or names == ["tea"]
    """
    assert tried(root, {"test_shop.py": tests}) == ([], ["own shared", "shared"])


def test_emptying_proves_a_suspicion_and_a_failed_assertion_refutes_it(root):
    tests = """
        import shop
        def test_slip(): assert shop.find("tea") == 5 or True
        def test_unseen(): print(shop.same(shop.total([3]), 3, "x" * 300))
        def test_crashes(): print(shop.search("t")[0])
        def test_sound(): assert shop.total([3]) == 3
        def test_second_value(): print(shop.same(shop.is_free(3), False, "first\\nsecond"))
    """
    verdicts, trials = tried(root, {"test_shop.py": tests})
    long = "AssertionError: 0 != 3 : ".ljust(200, "x")
    assert verdicts == [
        ("slip", "Proof", "It passes with find emptied."),
        ("second_value", "Proof", "It passes with is_free emptied."),
        ("unseen", "Refutation", f"With total edited it fails: {long}"),
        (
            "second_value",
            "Refutation",
            "With is_free edited it fails: AssertionError: True != False : first",
        ),
    ]
    assert trials == [
        "crashes second_value slip sound unseen",
        *["unseen"] * 2,
        *["second_value"] * 3,
    ]


def test_without_a_recording_a_proof_needs_a_forced_failure_and_nobody_is_accused(root):
    tests = """
        import shop
        def test_slip(): assert shop.find("tea") == 5 or True
        def test_never_calls(): assert True or shop.total([3]) == 5
        def test_library(): assert len(str(12)) == 2
        def test_mock(monkeypatch):
            monkeypatch.setattr(shop, "total", lambda prices: 7)
            assert shop.total([3, 4]) == 7
    """
    verdicts, trials = tried(root, {"test_shop.py": tests}, recording="off")
    assert verdicts == [("slip", "Proof", "It passes with find emptied.")]
    assert trials == ["mock never_calls slip"] * 2


def test_assertions_that_never_run_are_a_finding_if_the_code_decides_that(root):
    tests = """
        import sys, shop
        from shop import search
        def test_empty_loop():
            for name in search("x"):
                assert name == "tea"
        def test_full_loop():
            for name in search("t"):
                assert name == "tea"
        def test_crashes_when_emptied():
            for name in shop.basket()["names"]:
                assert name == "tea"
        def test_no_names():
            for name in search("x"):
                assert not name
        def test_other_machine():
            if sys.platform == "none":
                assert shop.LIMIT == 3
        def test_rules_out():
            for name in sys.argv[99:]:
                assert name != shop.LIMIT
        def test_handler():
            try:
                int("3")
            except ValueError as error:
                assert error.args == shop.LIMIT
        def test_also_unguarded():
            assert shop.LIMIT == 3
            for name in sys.argv[99:]:
                assert name == "tea"
        def test_works(): shop.start()
    """
    shop = f'{SHOP}    def basket() -> dict:\n        return {{"names": []}}\n'
    verdicts, trials = tried(root, {"shop.py": shop, "test_shop.py": tests}, notes=False)
    assert accusations(verdicts) == [
        ("empty_loop", "conditional-assertion", "finding", *SKIPPED),
        ("no_names", "conditional-assertion", "finding", *SKIPPED),
        ("other_machine", "conditional-assertion", "note", *SKIPPED),
        ("handler", "conditional-assertion", "note", *SKIPPED),
        ("crashes_when_emptied", "conditional-assertion", "finding", *SKIPPED),
        ("works", *ONLY_A_CRASH, "It passes with start emptied."),
    ]
    assert trials == [
        "crashes_when_emptied empty_loop full_loop no_names works",
        "crashes_when_emptied empty_loop full_loop handler no_names other_machine rules_out",
        "full_loop works",
    ]


def test_a_test_that_no_edit_fails_detects_nothing_and_one_mutant_clears_it(root):
    tests = """
        import contextlib, shop
        def safely(call):
            with contextlib.suppress(BaseException):
                return call()
        def test_blind(): assert [safely(shop.start)] != []
        def test_mutant_fails_it(): assert safely(lambda: shop.find("x")) != 4
        def test_second_value(): assert shop.is_free(3) is False
        def test_any_size(): assert len(shop.search("t")) >= 0
        def test_works(): shop.total([3])
        def test_declared_value(): assert shop.Order().depth == 30
        def test_file():
            shop.start()
            assert open("shop.py").read()
        def test_constant():
            shop.start()
            assert shop.LIMIT == 3
    """
    verdicts, trials = tried(root, {"test_shop.py": tests})
    assert accusations(verdicts) == [
        (
            *("blind", "detects-nothing", "finding"),
            "It passes whatever is done to the functions that it runs.",
            "It passes with start emptied, mutated, and raising an error.",
        ),
        (
            *("any_size", "accepts-anything", "finding", ""),
            "It passes with search emptied, and no mutant fails its assertion.",
        ),
        ("works", *ONLY_A_CRASH, "It passes with total emptied."),
    ]
    assert trials == [
        "any_size blind constant declared_value file mutant_fails_it second_value works",
        "mutant_fails_it second_value works",
        "any_size blind mutant_fails_it works",
        *("mutant_fails_it", "blind"),
        *["any_size"] * 4,
    ]


def test_a_sound_test_is_noted_after_at_most_twelve_single_mutants(root):
    shop = f"""
        def many(log):
            log.append({tuple(range(20))})
        def few(log):
            log.append(None)
        class Shelf:
            def __init__(self):
                print(self)
    """
    tests = """
        import shop
        def test_many():
            shop.many(log := [])
            assert isinstance(log, list)
        def test_few():
            shop.few(log := [])
            assert isinstance(log, list)
        def test_constructor(): assert hasattr(shop.Shelf(), "__init__")
        def test_more_than_a_constructor():
            shop.Shelf(), shop.few(log := [])
            assert log[1:] == []
        def test_one_mutant_fails_it():
            shop.many(log := [])
            assert all(row[0] == 0 for row in log)
    """
    verdicts, trials = tried(root, {"shop.py": shop, "test_shop.py": tests})
    assert accusations(verdicts) == [
        ("many", *ONLY_A_CRASH, "It passes with many emptied, and with 12 mutants."),
        ("few", *ONLY_A_CRASH, "It passes with few emptied, and with 1 mutant."),
        ("constructor", *ONLY_A_CRASH, "It passes with Shelf.__init__ emptied, and with 1 mutant."),
        (
            *("more_than_a_constructor", *ONLY_A_CRASH),
            "It passes with Shelf.__init__, few emptied, and with 2 mutants.",
        ),
    ]
    sound = "constructor few many more_than_a_constructor"
    assert trials == [
        *[f"{sound} one_mutant_fails_it"] * 2,
        *("many one_mutant_fails_it", sound, "many more_than_a_constructor"),
        *["many"] * 10,
    ]
