import pytest

from harness import commit, deadload, write

pytestmark = pytest.mark.toolchain


def edit(root, path, *swaps):
    text = (root / path).read_text()
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new, 1)
    (root / path).write_text(text)


def verdicts(root):
    tests = deadload("relevance", root, "--base", "HEAD", "--jobs", "1").report["relevance"][
        "tests"
    ]
    return {t["id"].rpartition("::")[2]: t["verdict"] for t in tests if t["origin"] != "existing"}


def test_go(parking):
    root = parking("go")
    commit(root, {})
    added = 'func (l Lot) Sign() Sign { return Sign(fmt.Sprint(len(l.plates), " cars")) }\n'
    edit(root, "lot.go", ('"strings"\n', f'(\n"fmt"\n"strings"\n)\ntype Sign string\n{added}'))
    tests = """
        package parking
        import "testing"
        func TestChecks(t *testing.T) { if (Lot{}).Sign() != "0 cars" { t.Fail() } }
        func TestCalls(t *testing.T) { Lot{}.Sign() }
        func TestOther(t *testing.T) { if Last(1) != 1 { t.Fail() } }
    """
    write(root, {"sign_test.go": tests})
    expected = {"TestChecks": "relevant", "TestCalls": "needs_symbol", "TestOther": "irrelevant"}
    assert verdicts(root) == expected


def test_rust_with_tests_in_the_changed_file(parking):
    root = parking("rust")
    commit(root, {})
    tests = """use super::{fee, tax};
    #[test] fn fixed() { assert_eq!(fee(99), 60); }
    #[test] fn checks() { assert_eq!(tax(10), 2); }
    #[test] fn calls() { tax(10); }
    #[test] fn other() { assert_eq!(fee(1), 0); }"""
    edit(
        root,
        "src/tariff.rs",
        ("const RATE", "use std::cmp::min;\npub fn tax(fee: u32) -> u32 { fee / 5 }\nconst RATE"),
        ("hours * RATE", "min(60, hours * RATE)"),
        ("use super::fee;", tests),
    )
    assert verdicts(root) == {
        "fixed": "relevant",
        "checks": "relevant",
        "calls": "needs_symbol",
        "other": "irrelevant",
    }


def test_java(parking):
    root = parking("java") / "tariff"
    parent = (root.parent / "pom.xml").read_text()
    (root.parent / "pom.xml").write_text(parent.replace("<module>lot</module>", ""))
    commit(root.parent, {})
    added = "public static List<Integer> fees(int a) { return List.of(fee(a)); }"
    edit(
        root,
        "src/main/java/com/example/Tariff.java",
        ("public class Tariff {", f"import java.util.List;\npublic class Tariff {{\n{added}"),
    )
    tests = """{
      @Test public void checks() { assertTrue(Tariff.fees(4).contains(4)); }
      @Test public void calls() { Tariff.fees(4); }"""
    edit(root, "src/test/java/com/example/WeakTariffTest.java", ("{", tests))
    assert verdicts(root.parent) == {"checks": "relevant", "calls": "needs_symbol"}
