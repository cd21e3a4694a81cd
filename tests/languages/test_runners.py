import sys
from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.languages.syntax import language_of
from deadload.mutate.catalogue import list_mutants
from deadload.mutate.unbuilt import unbuilt
from deadload.trial.compiled.tool import log_of
from deadload.trial.detect import runner_for
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import commit, deadload, write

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
    assert run.ending == "finished"
    assert outcomes(run) == {
        skips: "skipped",
        fails: "failed",
        panics: "failed",
        dropped: "passed",
    }
    assert (run.results[fails].line, run.results[fails].message) == (5, "lot_test.go:5: too dear")
    assert stopped.ending == "finished"
    assert list(stopped.results) == [passes, skips, fails]


def go_test(package, **bodies):
    tests = (f"func Test{name}(t *testing.T) {{ {body} }}\n" for name, body in bodies.items())
    return f'package {package}\nimport "testing"\n{"".join(tests)}'


@pytest.mark.toolchain
def test_go_goes_on_beside_a_package_that_does_not_build_and_without_a_namesake(root):
    files = {
        "svc/go.work": "go 1.20\nuse (\n\t./lot // cars\n\t./till\n)\n",
        "svc/lot/go.mod": "module example.invalid/lot\ngo 1.20\n",
        "svc/lot/a/a_test.go": go_test("a", New="t.Fail()", Old=""),
        "svc/lot/b/b_test.go": go_test("b", New=""),
        "svc/till/go.mod": "module example.invalid/till\ngo 1.20\n",
        "svc/till/till.go": "package till\n\nvar Rate = missing\n",
        "svc/till/till_test.go": go_test("till", Rate=""),
    }
    red, old = "svc/lot/a/a_test.go::TestNew", "svc/lot/a/a_test.go::TestOld"
    namesake = "svc/lot/b/b_test.go::TestNew"
    with Lab(open_project(write(root, files))) as lab:
        whole = lab.run(Trial(), PATIENT)
        with lab.workspace() as workspace:
            rest = lab.runner.without([red], whole.errors).run(workspace, Trial(), PATIENT)
    error = "does not compile: undefined: missing (svc/till/till.go:3)"
    assert whole.errors == dict.fromkeys(["svc/till/till.go", "svc/till/till_test.go"], error)
    assert outcomes(whole) == {red: "failed", old: "passed", namesake: "passed"}
    assert (rest.green, set(rest.results)) == (True, {old, namesake})


@pytest.mark.toolchain
def test_each_method_of_a_go_suite_is_a_test(root):
    suite = """
        package lot
        import "testing"
        type LotSuite struct{ t *testing.T }
        func (s *LotSuite) TestFull() { s.t.Error("no room") }
        func (s *LotSuite) TestEmpty() {}
        func TestLot(t *testing.T) {
            t.Run("TestFull", func(t *testing.T) { (&LotSuite{t}).TestFull() })
            t.Run("TestEmpty", func(t *testing.T) { (&LotSuite{t}).TestEmpty() })
        }
    """
    full, empty = (f"lot_test.go::TestLot/Test{name}" for name in ("Full", "Empty"))
    with Lab(open_project(write(root, {"go.mod": "module lot\n", "lot_test.go": suite}))) as lab:
        whole, one = (lab.run(Trial(tests=tests), PATIENT) for tests in (None, [empty]))
    assert outcomes(whole) == {full: "failed", empty: "passed"}
    assert (whole.results[full].line, outcomes(one)) == (4, {empty: "passed"})


@pytest.mark.toolchain
def test_cargo_names_a_doctest_that_hangs_and_does_without_it(root):
    code = """
        /// ```
        /// std::thread::park();
        /// ```
        pub fn waits() {}
        /// ```
        /// lot::ends();
        /// ```
        pub fn ends() {}
        #[test] fn red() { panic!() }
        #[test] fn red_no_more() {}
    """
    manifest = '[package]\nname = "lot"\nversion = "0.1.0"\n'
    write(root, {"rust/Cargo.toml": manifest, "rust/src/lib.rs": code})
    names = ("waits (doctest)", "ends (doctest)", "red", "red_no_more")
    waits, ends, red, green = (f"rust/src/lib.rs::{name}" for name in names)
    with Lab(open_project(root)) as lab, lab.workspace() as workspace:
        log = log_of(workspace)
        at_the_hang = Limits(600, stall=lambda _: log.read_text().endswith("(line 1) ... "))
        hung = lab.runner.run(workspace, Trial(tests=[waits]), at_the_hang)
        rest = lab.runner.without([waits, red], ()).run(workspace, Trial(), PATIENT)
    assert (hung.ending, hung.running) == ("timeout", [waits])
    assert (rest.green, set(rest.results)) == (True, {green, ends})


@pytest.mark.parametrize(
    ("steps", "options"),
    [
        (["cargo test", "cargo test --all-features -- --nocapture"], ["--all-features"]),
        (["cargo nextest run -F 'a b'", "cargo test --features=c"], ["--features=a,b"]),
        (["cargo test -p lot --features tls"], ["--features=lot/tls"]),
        (["cargo test --no-default-features --features a", "cargo test"], []),
        (["cargo test --no-default-features -F a"], ["--no-default-features", "--features=a"]),
        (["cargo test --features ${{ matrix.features }}"], []),
        (["cargo +nightly test --all-features", "cargo clippy --all-features"], []),
        (["cd fuzz && cargo test --all-features"], []),
        (["cargo test --lib --tests"], ["--tests"]),
        (["cargo test --all-targets", "cargo test --doc"], []),
    ],
)
def test_cargo_takes_its_features_and_targets_from_ci(root, steps, options):
    workflow = "jobs:\n  test:\n    steps:\n" + "".join(f"      - run: {s}\n" for s in steps)
    files = {"Cargo.toml": '[package]\nname = "lot"\n', "src/lib.rs": "#[test] fn a() {}"}
    write(root, {**files, ".github/workflows/ci.yml": workflow})
    assert runner_for(open_project(root)).options == (*options, "--workspace")


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[features]\nloud = []\n',
                "src/loud.rs": "pub const GAIN: u8 = 5;",
                "src/lib.rs": """
                    #[cfg(feature = "loud")] mod loud;
                    #[cfg(not(feature = "loud"))] pub const LOW: u8 = 2;
                    #[cfg(feature = "loud")] pub const HIGH: u8 = 8;
                    #[test] fn a() {}
                """,
            },
            {"6", "9"},
        ),
        (
            {
                "go.mod": "module a\n",
                "a.go": "package a\nconst Low = 2\n",
                "a_plan9.go": "package a\nconst High = 8\n",
                "a_test.go": go_test("a", A=""),
            },
            {"9"},
        ),
    ],
)
def test_code_that_is_not_built_is_told_from_code_that_is(root, files, expected):
    project = open_project(write(root, files))
    mutants = list_mutants(project, [path for path in files if language_of(path)]).mutants
    with Lab(project) as lab:
        left_out = unbuilt(lab, mutants)
    assert {mutant.edit.replacement for mutant in mutants if mutant.id in left_out} == expected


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


@pytest.mark.toolchain
def test_cargo_builds_a_dependency_once_for_all_copies_and_the_project_in_each(
    root, tmp_path, monkeypatch
):
    log, manifest = tmp_path / "builds", '[package]\nname = "{}"\nversion = "0.1.0"\n'
    script = f"""
        use std::io::Write;
        fn main() {{{{
            let log = std::fs::OpenOptions::new().append(true).create(true).open("{log}");
            write!(log.unwrap(), "{{}} ").unwrap();
        }}}}
    """
    rates = {"Cargo.toml": manifest.format("rates"), "src/lib.rs": "pub const DAY: u8 = 3;"}
    commit(tmp_path / "rates", rates | {"build.rs": script.format("rates")})
    uses = f'[dependencies]\nrates = {{ git = "{(tmp_path / "rates").as_uri()}" }}\n'
    write(root, {"Cargo.toml": manifest.format("lot") + uses, "build.rs": script.format("lot")})
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    for expected, outcome in ((3, "passed"), (4, "failed")):
        write(root, {"src/lib.rs": f"#[test] fn day() {{ assert_eq!(rates::DAY, {expected}); }}"})
        with Lab(open_project(root), recording="off") as lab:
            assert outcomes(lab.baseline) == {"src/lib.rs::day": outcome}
    assert sorted(log.read_text().split()) == ["lot", "lot", "rates"]
