import json
from pathlib import Path

import pytest

from deadload.core.model.mutation import same_status
from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.deciding import decide_edits
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab
from harness import commit, deadload, snapshot, write

pytestmark = pytest.mark.toolchain

WEAK = {"go": ["-run", "Weak"], "rust": ["weak"], "java": ["-Dtest=Weak*"]}
CARGO = '[package]\nname = "lot"\nversion = "0.1.0"\nedition = "2024"\n'


@pytest.mark.parametrize("weak", [False, True], ids=["strong", "weak"])
@pytest.mark.parametrize("language", WEAK)
def test_statuses_are_those_of_the_plain_engine(parking, language, weak):
    root = parking(language)
    before = snapshot(root)
    arguments = ["--verify", "2", "--", *WEAK[language]] if weak else []
    mutation = deadload("mutate", root, "--jobs", "1", *arguments).report["mutation"]
    plain = json.loads((root / "statuses.json").read_text())
    found = {
        f"{Path(m['file']).name}:{m['line']}:{m['column']} {m['operator']} {m['replacement']}": m
        for m in mutation["mutants"]
    }
    assert found.keys() == plain.keys()
    assert [k for k, m in found.items() if not same_status(m["status"], plain[k][weak])] == []
    assert mutation["routes"].get("plain", 0) <= 1
    if weak:
        assert mutation["score"] < 0.3
        assert mutation["verification"] == {"replayed": 2, "differences": []}
    else:
        assert mutation["score"] == 1
    assert snapshot(root) == before


def decided(root, path, edits):
    """By its replacement, the status, route and killer of each edit of one file."""
    project = open_project(root)
    starts = {old: project.source(path).data.index(old.encode()) for old, _ in edits}
    mutants = [
        Mutant(new, path, Edit(starts[old], starts[old] + len(old), new), "test", None)
        for old, new in edits
    ]
    with Lab(project, jobs=1) as lab:
        found = decide_edits(lab, mutants)
    return {new: (d.status, d.route, *d.killers) for new, d in found.items()}


@pytest.mark.parametrize(
    ("language", "red", "path", "old", "route"),
    [
        (
            "go",
            {
                "a_test.go": 'package parking\nimport "testing"\n'
                "func TestRed(t *testing.T) { panic(1) }"
            },
            "lot.go",
            "len(items)-1",
            "switch",
        ),
        (
            "rust",
            {"tests/a.rs": "#[test] fn red() { panic!() }"},
            "src/tariff.rs",
            "hours * RATE",
            "switch",
        ),
        (
            "java",
            {
                "tariff/src/test/java/ATest.java": "public class ATest {"
                " @org.junit.Test public void red() { throw new Error(); } }"
            },
            "lot/src/main/java/com/example/Lot.java",
            "Tariff.BAYS",
            "resident JVM",
        ),
    ],
)
def test_a_fast_engine_does_without_a_test_that_is_red_at_the_base(
    parking, language, red, path, old, route
):
    root = parking(language)
    commit(root, red)
    project = open_project(write(root, {"NOTES.md": "Later."}), base="HEAD")
    start = project.source(path).data.index(old.encode())
    mutant = Mutant("m", path, Edit(start, start + len(old), "0"), "test", None)
    with Lab(project, jobs=1) as lab:
        (left_out,) = lab.left_out
        decision = decide_edits(lab, [mutant])["m"]
    assert (decision.status, decision.route) == ("killed", route)
    assert left_out.lower().endswith("red")
    assert left_out not in decision.killers


def test_go_mutants_that_hang_or_that_only_a_whole_build_can_judge(parking):
    edits = [
        ("listing += plate", 'for plate != "" {}'),
        ("strings.ToUpper(plate)", "plate"),
        ("len(items)-1", "len(items)"),
    ]
    assert decided(parking("go"), "lot.go", edits) == {
        'for plate != "" {}': ("timeout", "switch", "lot_test.go::TestStrongListing"),
        "plate": ("invalid", "plain"),
        "len(items)": ("killed", "switch", "lot_test.go::TestStrongLast"),
    }


def test_rust_mutants_that_exit_or_that_a_denied_warning_rejects(root):
    library = """
        #![deny(warnings)]
        /// ```
        /// assert_eq!(lot::fee(2, 5), 11);
        /// ```
        pub fn fee(hours: u32, rate: u32) -> u32 { hours * rate + 1 }
        pub fn open() -> bool { true }
        #[test]
        fn opens() { assert!(open()); }
    """
    write(root, {"Cargo.toml": CARGO, "src/lib.rs": library})
    edits = [("* rate", "* 5"), ("+ 1", "+ 2"), ("true", "std::process::exit(0)")]
    assert decided(root, "src/lib.rs", edits) == {
        "* 5": ("invalid", "plain"),
        "+ 2": ("killed", "switch", "src/lib.rs::fee (doctest)"),
        "std::process::exit(0)": ("killed", "switch", "src/lib.rs::opens"),
    }


def test_a_test_that_fails_once_kills_nothing(root, tmp_path):
    library = f"""
        pub fn fee() -> u32 {{ 1 }}
        #[test]
        fn at_times() {{
            assert!(fee() == 1 || std::fs::create_dir("{tmp_path / "failed"}").is_err());
        }}
    """
    write(root, {"Cargo.toml": CARGO, "src/lib.rs": library})
    assert decided(root, "src/lib.rs", [("1", "2")]) == {"2": ("survived", "plain")}
    assert (tmp_path / "failed").exists()


def test_a_java_mutant_that_ends_the_jvm_spoils_no_other(parking):
    edits = [
        ("plates += plate;", "System.exit(0);"),
        ('= ""', '= "" + ""'),
        ("+= plate", "= plate"),
    ]
    found = decided(parking("java"), "lot/src/main/java/com/example/Lot.java", edits)
    assert found.pop("System.exit(0);")[:2] == ("killed", "resident JVM")
    assert found == {
        '= "" + ""': ("equivalent", "resident JVM"),
        "= plate": ("killed", "resident JVM", "com.example.StrongLotTest::listsInOrder"),
    }
