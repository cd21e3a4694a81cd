import sys
from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import deadload, write

PATIENT = Limits(600)


def outcomes(run):
    return {test: result.outcome for test, result in run.results.items()}


@pytest.mark.parametrize(("language", "tool"), [("go", "go"), ("rust", "cargo"), ("java", "mvn")])
def test_a_missing_toolchain_is_named(parking, language, tool):
    ran = deadload("mutate", parking(language), env={"PATH": str(Path(sys.executable).parent)})
    assert ran.code == 3
    assert ran.report["mutation"]["reason"].startswith(f"{tool} was not found. Install")


@pytest.mark.toolchain
def test_go_accounts_for_each_test_even_after_a_panic(root):
    tests = """
        package lot
        import "testing"
        func TestPasses(t *testing.T) {}
        func TestSkips(t *testing.T) { t.Skip("later") }
        func TestFails(t *testing.T) { t.Run("a", func(t *testing.T) { t.Error("too dear") }) }
        func TestPanics(t *testing.T) { panic("no") }
        func TestDropped(t *testing.T) {}
    """
    write(root, {"go.mod": "module lot\n", "a/lot_test.go": tests})
    passes, skips, fails, panics, dropped = (
        f"a/lot_test.go::Test{name}" for name in ("Passes", "Skips", "Fails", "Panics", "Dropped")
    )
    with Lab(open_project(root)) as lab:
        run = lab.run(Trial(tests=[skips, fails, panics, dropped]), PATIENT)
        stopped = lab.run(Trial(fail_fast=True), PATIENT)
    assert run.ending == "crashed"
    assert outcomes(run) == {
        skips: "skipped",
        fails: "failed",
        panics: "failed",
        dropped: "missing",
    }
    assert (run.results[fails].line, run.results[fails].message) == (5, "lot_test.go:5: too dear")
    assert stopped.ending == "finished"
    assert list(stopped.results) == [passes, skips, fails]


@pytest.mark.toolchain
def test_cargo_runs_a_workspace_and_stops_at_a_failure_before_a_hang(root):
    tests = """
        #[test] #[ignore] fn a_skips() {}
        #[test] #[should_panic] fn b_panics() { panic!() }
        #[test] fn c_fails() { assert!(false, "too dear") }
        #[test] fn d_hangs() { loop {} }
    """
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["lot"]\n',
        "lot/Cargo.toml": '[package]\nname = "lot"\nversion = "0.1.0"\n',
        "lot/src/lib.rs": "mod checks;",
        "lot/src/checks.rs": tests,
    }
    ids = [f"lot/src/lib.rs::checks::{name}" for name in ("a_skips", "b_panics", "c_fails")]
    with Lab(open_project(write(root, files))) as lab:
        chosen = lab.run(Trial(tests=ids), PATIENT)
        stopped = lab.run(Trial(fail_fast=True), PATIENT)
        broken = lab.run(Trial({"lot/src/checks.rs": b"fn f() { g() }"}), PATIENT)
    assert outcomes(chosen) == dict(zip(ids, ["skipped", "passed", "failed"], strict=True))
    failure = chosen.results[ids[2]]
    assert (failure.file, failure.message) == ("lot/src/checks.rs", "too dear")
    assert (stopped.ending, stopped.tests("failed")) == ("finished", [ids[2]])
    assert (broken.ending, list(broken.errors)) == ("broken", ["lot/src/checks.rs"])


@pytest.mark.toolchain
def test_maven_runs_one_test_of_a_later_module(parking):
    root, file = parking("java"), "lot/src/main/java/com/example/Lot.java"
    test = "com.example.StrongLotTest::hasTwoBays"
    wrong = (root / file).read_bytes().replace(b"Tariff.BAYS", b"7")
    with Lab(open_project(root)) as lab:
        run = lab.run(Trial({file: wrong}, [test]), PATIENT)
        broken = lab.run(Trial({file: wrong + b"}"}, [test]), PATIENT)
    assert (run.ending, outcomes(run)) == ("finished", {test: "failed"})
    assert run.results[test].file == "lot/src/test/java/com/example/StrongLotTest.java"
    assert (broken.ending, list(broken.errors)) == ("broken", [file])
