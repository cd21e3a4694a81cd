"""Each line ends with the reason why all its mutants are minor, or with none if one matters."""

import pytest

from deadload.core.project import open_project
from deadload.mutate.catalogue import list_mutants
from deadload.mutate.mutant import Decision, Findings
from deadload.mutate.schedule import useful_first
from deadload.mutate.section import mutation_section
from harness import write

SOURCES = {
    "shop.py": """
        class Late(ValueError):
            def __init__(self, days):
                self.code = "late by far"
        def send(db, count, limit, kind):
            if count > 3:  # logging
                logger.info("many")
            if count > limit:
                raise ValueError(f"{count - limit}!")  # message
            if count > 9:
                raise Refused("full", limit + 1)
            warnings.warn("going")  # logging
            left = limit - count  # logging
            logger.info("%d", left)
            saved = db.save(count, limit)
            logger.info("%d", saved)
            why = "nicht %d" % (count + 1)  # message
            label = "two words"
            assert kind == "a b"
            assert count, "none"  # message
            print(f"{count * 2}")
            db.execute("no such row", label)
            raise Refused(why, label)
    """,
    "shop.go": """
        package shop
        func Check(n int) error {
            seen := make([]int, size, n+2) // no-effect
            if n > 4 { // logging
                log.Printf("%d", n)
            }
            why := fmt.Sprintf("%d over", n-3) // message
            if n > 3 {
                panic(why)
            }
            return fmt.Errorf("no stock for %d", seen)
        }
    """,
    "shop.ts": """
        class Late extends Error {
          constructor(days) {
            super(`${days + 1} late`) // message
          }
        }
        function send(n) {
          if (n > 2) console.log(n) // logging
          if (n > 3) { console.log(n) } else { send(n) }
          throw new Error("over by " + (n - 1)) // message
        }
    """,
    "shop.rs": """
        fn send(n: u8) {
            let a = parse("7").expect(NAME);
            let b = a.expect("seven"); // message
            let c = format!("{}", n + 1);
            let d = Err(format!("{}", n + 1)); // message
        }
    """,
}


def survivors(root, name, code):
    project = open_project(write(root, {name: code}))
    catalogue = list_mutants(project, [name], False)
    survived = {mutant.id: Decision("survived", "plain") for mutant in catalogue.mutants}
    return project, mutation_section(project, catalogue, survived, Findings(), False)


@pytest.mark.parametrize("name", SOURCES)
def test_a_value_that_only_reaches_an_error_or_a_log_is_minor(root, name):
    project, section = survivors(root, name, SOURCES[name])
    source, by_id = project.source(name), {mutant.id: mutant for mutant in section.mutants}
    found = {gap.line: by_id[gap.mutants[0]].minor for gap in section.gaps if gap.only_wording}
    endings = {n: source.line(n).split()[-1] for n in range(1, source.line_count + 1)}
    assert found == {n: e for n, e in endings.items() if e in ("message", "logging", "no-effect")}


@pytest.mark.parametrize(
    ("code", "operator", "expected"),
    [
        ("if a > top:\n    top = a", "boundary", "no-effect"),
        ("if a > top:\n    top += a", "boundary", None),
        ("if a > top:\n    top = a\n    best = i", "boundary", None),
        ("c = a if a < b else b", "boundary", "no-effect"),
        ("c = a if a < b else 0", "boundary", None),
        (
            "for a in b:\n    if a:\n        found = True\n        break",
            "loop-control",
            "no-effect",
        ),
        ("for a in b:\n    if a:\n        found = a\n        break", "loop-control", None),
    ],
)
def test_an_edit_that_cannot_change_a_result_is_minor(root, code, operator, expected):
    _, section = survivors(root, "a.py", code)
    assert [one.minor for one in section.mutants if one.operator == operator] == [expected]


def test_each_line_gets_a_mutant_before_any_gets_two_and_messages_come_last(root):
    code = "def f(a):\n    if a > 1:\n        raise Bad(f'{a + 2}!')\n    return a * 3\n"
    project = open_project(write(root, {"a.py": code}))
    order = useful_first(project, list_mutants(project, ["a.py"]).mutants)
    lines = [project.source("a.py").line_at(mutant.edit.start) for mutant in order]
    assert sorted(lines[:2]) == sorted(lines[2:4]) == [2, 4]
    assert lines[-4:] == [3] * lines.count(3)
    assert {mutant.operator for mutant in order[:2]} <= {"condition", "negation", "return-value"}
