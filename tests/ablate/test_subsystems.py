"""`deadload ablate` on a small delivery, with the real audit and the real pytest."""

import subprocess

import msgspec
import pytest

from deadload.ablate import run
from deadload.audit.run import audit
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from harness import deadload, snapshot, write

TALLY = """
    class Tally:
        def __init__(self):
            self.total = 0

        def add(self, amount):
            self.total += amount
"""
DELIVERY = {
    "deadload.toml": """
        library = ["kit/**"]
        demo = ["demo/**"]
        [subsystems]
        tally = { terms = ["tally", "total"] }
        journal = { terms = ["journal"] }
        dedupe = { terms = ["dedupe", "seen"] }
        undo = { terms = ["undo"] }
    """,
    "kit/__init__.py": "",
    "kit/tally.py": TALLY,
    "kit/journal.py": """
        class Journal:
            def __init__(self):
                self.entries = []

            def note(self, entry):
                self.entries.append(entry)
    """,
    "kit/dedupe.py": """
        class Dedupe:
            def __init__(self):
                self.seen = set()

            def admit(self, key):
                fresh = key not in self.seen
                self.seen.add(key)
                return fresh
    """,
    "demo/app.py": """
        from kit.journal import Journal
        from kit.tally import Tally

        def run(amounts):
            tally, journal, seen, undo_stack = Tally(), Journal(), set(), []
            for amount in amounts:
                if amount not in seen:
                    seen.add(amount)
                    undo_stack.append(amount)
                    journal.note(amount)
                    tally.add(amount)
            return tally.total

        if __name__ == "__main__":
            print(run([1, 2]))
    """,
    "parity/test_app.py": """
        from demo.app import run

        def test_sum():
            assert run([2, 5, 2]) == 7

        def test_nothing():
            assert run([]) == 0
    """,
    "tests/test_dedupe.py": """
        from kit.dedupe import Dedupe

        def test_admit():
            assert Dedupe().admit("a")
    """,
}


def ablate(root, *options, files=None):
    write(root, {**DELIVERY, **(files or {})})
    ran = deadload("ablate", root, "--jobs", "1", *options)
    return ran, {cell["subsystem"]: cell for cell in ran.report["ablation"]["cells"]}


def cell_of(root, name, files):
    write(root, {**DELIVERY, "tests/test_dedupe.py": "", **files})
    with Lab(open_project(root), jobs=1) as lab:
        return msgspec.to_builtins(run.ablate(lab, only=[name]).cells[0])


def changed(path, old, new):
    assert old in DELIVERY[path]
    return {path: DELIVERY[path].replace(old, new)}


def row(cell):
    keys = ("verdict", "outcome", "passed_before", "passed_after", "called", "agreement")
    return tuple(cell[key] for key in keys)


def test_the_matrix(root):
    before = snapshot(write(root, DELIVERY))
    ran, cells = ablate(root)
    assert {name: row(cell) for name, cell in cells.items()} == {
        "tally": ("ND", "load-bearing", 2, 1, True, "agrees"),
        "journal": ("ND", "inert", 2, 2, True, "test-gap"),
        "dedupe": ("L2", "inert", 2, 2, False, "agrees"),
        "undo": ("L1", "not_evaluated", None, None, None, None),
    }
    assert cells["tally"]["failed"] == ["parity/test_app.py::test_sum"]
    assert cells["tally"]["functions"] == [{"name": "Tally.add", "file": "kit/tally.py", "line": 5}]
    assert (cells["dedupe"]["unit_passed_before"], cells["dedupe"]["unit_passed_after"]) == (1, 0)
    assert ["tally", "ND", "load-bearing", "2", "1", "agrees"] in map(
        str.split, ran.out.split("\n")
    )
    assert ran.code == 1
    assert snapshot(root) == before


def test_a_renamed_copy_is_proven_from_both_sides_and_counts_in_the_share(root):
    door = """
        from kit.tally import Tally
        known = set()
        def enter(who):
            is_new = who not in known
            known.add(who)
            return is_new
        def total(amount):
            tally = Tally()
            tally.add(amount)
            return tally.total
    """
    tests = """
        from demo.door import enter, total
        def test_first(): assert enter("a") is True
        def test_again(): assert [enter("b"), enter("b")] == [True, False]
        def test_total(): assert total(3) == 3
        def test_idle(): assert enter.__name__
    """
    kit = {path: DELIVERY[path] for path in ("kit/__init__.py", "kit/tally.py", "kit/dedupe.py")}
    write(root, {**kit, "demo/door.py": door, "tests/test_door.py": tests})
    report = deadload("ablate", root).report
    (finding,) = (item for item in report["findings"] if item["rule"] == "L2")
    assert (finding["file"], finding["certainty"]) == ("demo/door.py", "proven")
    assert "2 tests fail when the copy does nothing" in finding["message"]
    assert report["ablation"]["share"] == {"tests": 4, "library": 1, "demo": 2}


def test_a_dead_cell_that_bears_load_is_no_longer_accused(root):
    hidden = """assert eval("__import__('kit.dedupe').dedupe.Dedupe().admit(1)")
            return tally.total"""
    settings = changed("deadload.toml", 'undo = { terms = ["undo"] }', "")
    files = {**settings, **changed("demo/app.py", "return tally.total", hidden)}
    ran, cells = ablate(root, "--only", "dedupe", files=files)
    assert audit(open_project(root)).has_findings()
    assert row(cells["dedupe"]) == ("L2", "load-bearing", 2, 0, True, "withdrawn")
    [audited] = [cell for cell in ran.report["audit"]["cells"] if cell["subsystem"] == "dedupe"]
    assert audited["doubts"][0]["note"].startswith("withdrawn: parity/test_app.py::test_sum")
    said = "dedupe is used after all: parity/test_app.py::test_sum fails when it is emptied"
    assert said in " ".join(ran.out.split())
    assert ran.code == 0


@pytest.mark.parametrize("fails", ["runs in (2, 3)", "runs > 1"])
def test_a_flaky_test_does_not_make_a_cell_load_bearing(root, fails):
    flaky = f"""
        from demo.app import run

        def test_by_chance():
            with open({str(root.parent / "runs")!r}, "a") as log:
                runs = log.tell() + log.write(".")
            assert not {fails}
    """
    cell = cell_of(root, "journal", {"parity/test_chance.py": flaky})
    assert cell["outcome"] == "inert"


@pytest.mark.parametrize("subsystem", ["tally", "dedupe"])
def test_tests_that_run_another_copy_prove_nothing(root, subsystem):
    write(root.parent / "installed", {k: v for k, v in DELIVERY.items() if k.startswith("kit/")})
    elsewhere = f"import sys; sys.path.insert(0, {str(root.parent / 'installed')!r})"
    files = {"conftest.py": f"{elsewhere}; import kit"}
    cell = cell_of(root, subsystem, files)
    assert cell["outcome"] == "not_evaluated"
    assert "broken on purpose" in cell["reason"]


def test_a_library_that_is_never_imported_is_inert(root):
    alone = """
        def run(amounts):
            seen = set()
            for amount in amounts:
                seen.add(amount)
            return sum(seen)

        print(run([1]))
    """
    cell = cell_of(root, "dedupe", {"demo/app.py": alone})
    assert row(cell) == ("L2", "inert", 2, 2, False, "agrees")


def test_a_noop_that_breaks_the_import_is_not_evaluated(root):
    files = changed("demo/app.py", 'if __name__ == "__main__":', "if 1 / run([1]):")
    cell = cell_of(root, "tally", files)
    assert row(cell) == ("ND", "not_evaluated", None, None, None, None)
    assert "ZeroDivisionError" in cell["reason"]


def test_a_noop_that_ends_the_process_bears_load_and_leaves_the_count_open(root):
    leave = "return tally.total if tally.total or not amounts else __import__('os')._exit(0)"
    files = changed("demo/app.py", "return tally.total", leave)
    cell = cell_of(root, "tally", files)
    assert row(cell) == ("ND", "load-bearing", 2, None, True, "agrees")


def test_parity_tests_are_found_where_the_usual_command_leaves_them_out(root):
    files = {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/test_a.py": "def test_a(): ..."}
    files |= changed("deadload.toml", '"total"] }', '"total"], tests = "nothing" }')
    cell = cell_of(root, "tally", files)
    assert row(cell) == ("ND", "inert", 1, 1, False, "test-gap")


def test_parity_files_that_the_command_leaves_out_are_named(root):
    files = {"e2e/test_more.py": "import demo.app\ndef test_a(): ...", "e2e/pages.py": ""}
    ran, _ = ablate(root, "--only", "journal", "--test", "pytest parity", files=files)
    assert "No test of e2e/test_more.py ran." in ran.out


@pytest.mark.parametrize("named", [False, True])
def test_parity_tests_that_are_all_skipped_are_an_error_only_if_the_user_named_them(root, named):
    skipped = "import pytest, demo.app\n@pytest.mark.skip\ndef test_app():\n    demo.app.run([])\n"
    files = {path: text for path, text in DELIVERY.items() if not path.startswith("parity/")}
    files["deadload.toml"] = 'parity = ["parity/**"]' * named + files["deadload.toml"]
    with Lab(open_project(write(root, {**files, "parity/test_app.py": skipped}))) as lab:
        section = run.ablate(lab)
    assert (section.state, section.applies) == ("not_evaluated", named)


def test_with_no_demo_it_says_what_to_do(root):
    write(root, {"kit/__init__.py": TALLY, "tests/test_a.py": "import kit"})
    ran = deadload("ablate", root)
    assert (ran.code, ran.report["ablation"]["state"]) == (3, "not_evaluated")
    assert "ablate --each" in ran.out


def test_an_unknown_name_gets_a_suggestion(root):
    ran = deadload("ablate", write(root, DELIVERY), "--only", "taly")
    assert ran.code == 2
    assert "Did you mean 'tally'?" in ran.err


def test_the_diff_applies_and_runs_nothing(root):
    write(root, {**DELIVERY, "conftest.py": f"open({str(root.parent / 'ran')!r}, 'w')"})
    ran = deadload("ablate", root, "--diff", "--only", "tally", report=False)
    subprocess.run(["git", "apply"], cwd=root, input=ran.out, text=True, check=True)
    assert (root / "kit/tally.py").read_text().endswith("amount):\n        return None\n")
    assert not (root.parent / "ran").exists()


def test_symbols_name_a_subsystem_in_a_language_that_the_audit_does_not_read(root):
    cart = """
        package shop

        type Cart struct{ total int }

        func (c *Cart) Add(n int) { c.total += n }

        func Add(a, b int) int { return a + b }
    """
    write(root, {"cart.go": cart, "deadload.toml": "subsystems.cart.symbols = ['Cart']"})
    patch = deadload("ablate", root, "--diff", report=False).out
    [removed] = [line for line in patch.split("\n") if line.startswith("-func")]
    assert removed.startswith("-func (c *Cart) Add")


@pytest.mark.toolchain
def test_a_javascript_factory_is_emptied_through_its_closures(root):
    files = {
        "lib/tally.js": """
            exports.createTally = () => {
              let total = 0;
              return { add(amount) { total += amount; }, read: () => total };
            };
        """,
        "demo/app.js": """
            const tally = require('../lib/tally').createTally();
            exports.run = (amount) => { tally.add(amount); return tally.read(); };
            if (require.main === module) console.log(exports.run(1));
        """,
        "parity/app.test.js": """
            const { equal } = require('node:assert'), { run } = require('../demo/app');
            require('node:test')('adds', () => equal(run(3), 3));
        """,
        "deadload.toml": "subsystems.tally.terms = ['tally', 'total']",
    }
    [cell] = deadload("ablate", write(root, files), "--jobs", "1").report["ablation"]["cells"]
    assert row(cell) == ("ND", "load-bearing", 1, 0, True, "agrees")
    assert [each["name"] for each in cell["functions"]] == ["createTally.add", "createTally.read"]


@pytest.mark.toolchain
def test_a_load_bearing_cell_runs_only_the_isolated_files_that_reach_it(root):
    log = root.parent / "log"
    test = """
        const {{ equal }} = require('node:assert'), demo = require('../demo/app');
        require('node:test')('works', () => {{
          require('node:fs').appendFileSync({log!r}, '{name} ');
          equal(demo.{name}(3), 3);
        }});
    """
    files = {
        "lib/tally.js": "let total = 0;\nexports.add = function add(n) { return total += n; };\n",
        "demo/app.js": """
            exports.near = (n) => require('../lib/tally').add(n);
            exports.far = (n) => Math.abs(n);
        """,
        "deadload.toml": """
            library = ["lib/**"]
            demo = ["demo/**"]
            subsystems.tally.symbols = ["add"]
        """,
    }
    files |= {f"parity/{n}.test.js": test.format(log=str(log), name=n) for n in ("near", "far")}
    [cell] = deadload("ablate", write(root, files), "--jobs", "1").report["ablation"]["cells"]
    assert row(cell)[1:4] == ("load-bearing", 2, 1)
    assert log.read_text().split().count("far") == 2  # The baseline, and the control run.
