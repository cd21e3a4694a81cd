import shutil

import pytest

from deadload.audit.callers import Caller, callers
from deadload.audit.run import audit, examine
from deadload.core.model.report import bare_report
from deadload.core.project import Project, open_project
from deadload.core.settings import Subsystem
from deadload.report.sections.audit import summarise
from harness import FIXTURES, commit, deadload, snapshot, write

PARTLY_DEAD = FIXTURES / "partly-dead-library"
COUNTER = (
    "class Tickets:\n    def draw(self):\n        self.tickets += 1\n        return self.tickets\n"
)
HONEST = "from kit import Tickets\n\nmachine = Tickets()\nprint(machine.draw())\n"
COPY = "tickets = 0\nwhile tickets < 3:\n    tickets += 1\n"


def verdicts(section):
    return {cell.subsystem: cell.verdict for cell in section.cells}


def test_a_dead_library_is_found_without_settings_and_the_tree_is_left_alone():
    before = snapshot(PARTLY_DEAD)
    ran = deadload("audit", PARTLY_DEAD)
    cells = [(c["subsystem"], c["verdict"], c["refs"]) for c in ran.report["audit"]["cells"]]
    assert (ran.code, cells) == (1, [("Loans", "ND", 2), ("Waitlist", "L2", 0)])
    assert ran.report["audit"]["disposition"] == 1
    assert "runs its own copy" in ran.out
    assert "public API" not in ran.out
    assert "demo/desk.py:16" in ran.out
    assert snapshot(PARTLY_DEAD) == before


def test_explain_prints_the_path_or_the_discounted_references():
    assert "reaches Loans.lend" in deadload("audit", PARTLY_DEAD, "--explain", "Loans").out
    dead = deadload("audit", PARTLY_DEAD, "--explain", "Waitlist").out
    assert "tests/test_waitlist.py" in dead
    assert "demo/desk.py:9  Waitlist is constructed" in dead


@pytest.mark.parametrize(
    ("option", "hint"), [("--explain=loan", "'Loans'"), ("--pack=datatable", "'data-table'")]
)
def test_an_unknown_name_gets_a_suggestion(option, hint):
    ran = deadload("audit", PARTLY_DEAD, option)
    assert ran.code == 2
    assert hint in ran.err


def test_another_language_is_searched_only_for_unwired_code(root):
    write(root, {"src/lib.rs": "fn a() {}"})
    ran = deadload("audit", root)
    assert (ran.code, ran.report["audit"]["disposition"]) == (0, None)
    assert "src/lib.rs:1" in ran.out
    named = deadload("audit", root, "--pack", "data-table")
    assert named.code == 3
    assert "Rust" in named.report["audit"]["reason"]


def test_a_demo_glob_that_matches_nothing_is_not_a_verdict(audited):
    assert "demo = ['dmeo/**']" in audited({"kit.py": COUNTER}, {"demo": ("dmeo/**",)}).reason


def test_the_pack_names_four_subsystems(audited):
    section = audited({"kit.py": COUNTER}, {"pack": "data-table"})
    assert list(verdicts(section)) == ["selection", "sort", "resize", "grid-navigation"]


def test_symbols_name_what_terms_cannot_find(audited):
    files = {"kit.py": COUNTER, "demo.py": HONEST}
    for symbols, verdict in ((("kit.Tickets.draw",), "ND"), ((), "MISSING")):
        settings = {"subsystems": {"serials": Subsystem(symbols=symbols)}}
        assert verdicts(audited(files, settings)) == {"serials": verdict}


def test_a_library_with_no_demo_is_one_quiet_line(audited):
    section = audited({"kit/__init__.py": COUNTER})
    assert bare_report("audit", {}, audit=section).findings == ()
    assert "public API" in summarise(section).headline


@pytest.mark.parametrize("home", ["app", "till"])
def test_an_application_is_asked_what_only_its_tests_use(audited, home):
    files = {
        f"{home}/__init__.py": "",
        f"{home}/tickets.py": COUNTER,
        f"{home}/main.py": "def main():\n    print(1)\nif __name__ == '__main__':\n    main()\n",
        "tests/test_tickets.py": f"from {home}.tickets import Tickets\nTickets().draw()",
    }
    section = audited(files)
    assert (section.shape, verdicts(section)) == ("application", {"Tickets": "UNUSED"})
    assert [item.level for item in bare_report("audit", {}, audit=section).findings] == ["note"]
    files[f"{home}/main.py"] += COPY
    assert verdicts(audited(files)) == {"Tickets": "L2"}


def test_craft(audited):
    files = {"lib/a.ts": "", "demo/a.stories.ts": "", "e2e/a.spec.ts": "", "tsconfig.json": "{}"}
    craft = audited({**files, "package.json": '{"name": "a", "main": "b", "private": true}'}).craft
    assert (craft.manifests, craft.unit_tests, craft.strict_typing) == ((), (), ())
    files |= {
        "lib/a.spec.ts": "it('a', () => {})",
        "package.json": '{"name": "a", "main": "lib/a.js"}',
        "tsconfig.json": '{"extends": "./base.json"}',
        "base.json": '{"compilerOptions": {"strict": true}}',
        "pyproject.toml": "[project]\nname = 'a'\n[tool.mypy]\nstrict = true",
    }
    craft = audited(files).craft
    assert craft.manifests == ("package.json", "pyproject.toml")
    assert craft.unit_tests == ("lib/a.spec.ts",)
    assert craft.strict_typing == ("pyproject.toml", "tsconfig.json")


@pytest.mark.parametrize(
    ("before", "after", "blamed"),
    [
        (HONEST, "from kit import Tickets\n" + COPY, True),
        (HONEST + COPY, HONEST.replace("machine.draw()", "1") + COPY, True),
        ("from kit import Tickets\n" + COPY, "from kit import Tickets\nprint(1)\n" + COPY, False),
    ],
    ids=["wrote the copy", "removed the call", "changed something else"],
)
def test_a_change_is_blamed_only_for_what_it_touched(root, before, after, blamed):
    commit(root, {"kit.py": COUNTER, "demo.py": before})
    write(root, {"demo.py": after})
    section = audit(open_project(root, base="HEAD"))
    assert verdicts(section) == {"Tickets": "L2"}
    assert (section.has_findings(), section.cells[0].predates_change) == (blamed, not blamed)


def test_an_ablation_gets_the_owners_and_the_parity_tests():
    found = examine(Project(PARTLY_DEAD))
    assert [owner.name for owner in found.owners["Loans"]] == ["Loans.lend", "Loans.take_back"]
    owner = found.owners["Waitlist"][0]
    assert (PARTLY_DEAD / owner.file).read_bytes()[owner.start :].startswith(b"def join")
    assert (found.parity, found.unit_tests) == (
        ("tests/test_desk.py",),
        ("tests/test_waitlist.py",),
    )


def test_callers_leave_out_tests():
    lend, join = ("shelfwise/loans.py", 14), ("shelfwise/waitlist.py", 9)
    found = callers(Project(PARTLY_DEAD), [lend, join])
    assert found == {lend: (Caller("demo/desk.py", 13, "Desk.borrow"),), join: ()}


def test_a_file_that_cannot_be_decoded_is_shown(root):
    shutil.copytree(PARTLY_DEAD, root, dirs_exist_ok=True)
    write(root, {"demo/old.py": b"x = '\xff'"})
    section = audit(Project(root))
    assert [place.file for place in section.unread] == ["demo/old.py"]
    assert not section.has_findings()


@pytest.mark.parametrize(("state", "verdict"), [("tickets", "L2"), ("parking_tickets", "UNUSED")])
def test_a_bare_counter_is_a_clone_only_under_the_same_name(audited, state, verdict):
    demo = f"{state} = 0\ndef issue():\n global {state}\n {state} += 1\n"
    assert verdicts(audited({"kit.py": COUNTER, "demo.py": demo})) == {"Tickets": verdict}


def test_the_headline_tells_a_possible_use_from_a_sure_one(audited):
    library = COUNTER + COUNTER.replace("Tickets", "Stamps").replace("draw", "press")
    demo = f"import kit\n{HONEST}for thing in input():\n    thing.press()\n"
    section = audited({"kit/__init__.py": library, "demo/main.py": demo})
    assert "uses 1 of 2 subsystems, perhaps 1 more," in summarise(section).headline
