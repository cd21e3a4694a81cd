"""Suites that mislead an engine which keeps a JVM alive, or compiles many mutants at once."""

import shutil

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.deciding import decide_edits
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab
from harness import FIXTURES, write

pytestmark = pytest.mark.toolchain

PATH = "tariff/src/main/java/Shop.java"
SHOP = """import java.util.function.IntSupplier;
public class Shop {
  static int cached, ready;
  final int shelves;
  Shop() { shelves = 4 + 5; }
  static void enrol() { java.security.Security.setProperty("shop", "open"); }
  static int price() {
    if (cached == 0) { cached = 6 * 7; }
    return cached;
  }
  static int stock() { ready = 1; return ready; }
  static int fee(int hours) {
    if (hours > 99) { return hours / 8; }
    return hours + 2;
  }
  static int fee(String hours) { return hours.length() + 3; }
  static IntSupplier later(int n) { return () -> n * 5; }
  static int line() { int spare = 77; return new Error().getStackTrace()[0].getLineNumber(); }
  @Override public String toString() { return "shop"; }
  static Object inner() { return new Object() { public int hashCode() { return 11; } }; }
  static int half(int n) { while (n > 1) { n -= 2; } return n; }
  static void save(java.io.File file) throws Exception { file.createNewFile(); }
}
"""
TESTS = """import static org.junit.Assert.*;
import org.junit.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class ShopTest {
  @Test public void aWarms() { Shop.price(); Shop.ready = 1; }
  @Test public void enrols() {
    Shop.enrol();
    assertEquals("open", java.security.Security.getProperty("shop"));
  }
  @Test public void fees() { assertEquals(9, Shop.fee(7)); Shop.fee("ab"); }
  @Test public void halves() { assertEquals(0, Shop.half(4)); }
  @Test public void hashes() { assertEquals(11, Shop.inner().hashCode()); }
  @Test public void later() { assertEquals(15, Shop.later(3).getAsInt()); }
  @Test public void lines() { assertEquals(18, Shop.line()); }
  @Test public void names() { assertEquals("shop9", new Shop() + "" + new Shop().shelves); }
  @Test public void prices() { assertEquals(42, Shop.price()); }
  @Test public void saves() throws Exception {
    java.io.File file = new java.io.File("saved");
    Shop.save(file);
    assertTrue(file.exists());
  }
  @Test public void shows() {
    for (java.lang.reflect.Method each : Shop.class.getDeclaredMethods()) {
      assertTrue(each.isSynthetic() || !each.getName().contains("$"));
    }
  }
  @Test public void stocks() { assertEquals(1, Shop.stock()); }
}
"""
EXPECTED = {
    # The control run has left the property in the resident JVM.
    'java.security.Security.setProperty("shop", "open"); -> {}': "killed by enrols",
    "6 * 7 -> 6 + 7": "killed by prices",  # Only an earlier test reaches it.
    "ready = 1; -> {}": "survived",  # Its test fails only when it runs alone.
    "hours / 8 -> hours * 8": "no_coverage",
    "hours + 2 -> hours - 2": "killed by fees",
    "hours + 2 -> hours + (1 + 1)": "equivalent",
    'hours + 2 -> hours + "2"': "invalid",
    "return hours + 2; -> {}": "invalid",  # The compiler sees this only once types are right.
    "hours + 2; -> hours + 2; } }": "invalid",
    "() + 3 -> () - 3": "survived",
    "n * 5 -> n + 5": "killed by later",
    "n * 5 -> 5 * n": "survived",
    '"shop"; } -> "XXshop"; }': "killed by names",
    '"shop"; -> "shoq";': "killed by names",
    "4 + 5 -> 4 * 5": "killed by names",
    "n -= 2; -> {}": "timeout by halves",
    "file.createNewFile(); -> {}": "killed by saves",  # An earlier run has left the file.
    "11 -> 12": "killed by hashes",
    **{f"77 -> {number}": "survived" for number in range(4)},
}


def test_a_status_is_that_of_a_new_jvm_on_a_build_of_its_own(tmp_path):
    root = shutil.copytree(FIXTURES / "languages/java", tmp_path / "car park")
    shutil.rmtree(root / "lot/src/test")
    write(root, {PATH: SHOP, "tariff/src/test/java/ShopTest.java": TESTS})
    project, mutants = open_project(root), []
    for change in EXPECTED:
        old, new = change.split(" -> ")
        start = project.source(PATH).text.index(old)
        mutants.append(Mutant(change, PATH, Edit(start, start + len(old), new), "test", None))
    with Lab(project, jobs=2) as lab:  # With twenty mutants, a second workspace copies the build.
        found = decide_edits(lab, mutants)
        assert not lab.has_baseline  # The engine's own build stood for it.
    assert {decision.route for decision in found.values()} == {"resident JVM"}
    assert {
        change: " by ".join([d.status, *(test.removeprefix("ShopTest::") for test in d.killers)])
        for change, d in found.items()
    } == EXPECTED


def test_a_red_suite_is_refused(tmp_path):
    root = shutil.copytree(FIXTURES / "languages/java", tmp_path / "car park")
    shutil.rmtree(root / "lot/src/test")
    write(root, {PATH: SHOP, "tariff/src/test/java/ShopTest.java": TESTS.replace("(42,", "(43,")})
    mutant = Mutant("m", PATH, Edit(0, 0, " "), "test", None)
    with Lab(open_project(root), jobs=1) as lab, pytest.raises(NotEvaluated, match="prices"):
        decide_edits(lab, [mutant])


def test_what_the_first_build_downloads_is_there_for_the_resident_jvm(tmp_path, monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={tmp_path / 'empty'}")
    monkeypatch.delenv("DEADLOAD_WRITABLE")
    root = shutil.copytree(FIXTURES / "languages/java", tmp_path / "java")
    path = "tariff/src/main/java/com/example/Tariff.java"
    start = (root / path).read_text().index("? 0")
    mutant = Mutant("m", path, Edit(start, start + 3, "? 1"), "test", None)
    with Lab(open_project(root), jobs=1) as lab:
        decision = decide_edits(lab, [mutant])["m"]
    assert (decision.status, decision.route) == ("killed", "resident JVM")
