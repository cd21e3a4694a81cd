import json

import pytest

from deadload.audit.run import audit
from deadload.audit.verdict.rule import verdict
from deadload.core.project import Project
from deadload.core.settings import Settings, Subsystem
from harness import FIXTURES

DELIVERIES = sorted(path.parent for path in FIXTURES.glob("deliveries/*/expected.json"))
ROLES = {
    "ND": {"library_state", "call"},
    "L2": {"library_state", "demo_state"},
    "L1": {"demo_state"},
    "MIXED": {"library_state", "demo_state", "call"},
    "UNUSED": {"library_state"},
    "MISSING": set(),
}
each_delivery = pytest.mark.parametrize("root", DELIVERIES, ids=lambda path: path.name)


def labels(root):
    return json.loads((root / "expected.json").read_text(encoding="utf-8"))


def named(root, *keys):
    spec = labels(root)
    subsystems = {n: Subsystem(terms=tuple(s["terms"])) for n, s in spec["subsystems"].items()}
    given = {key: tuple(spec[key]) for key in keys}
    return audit(Project(root, Settings(subsystems=subsystems, **given)))


@each_delivery
@pytest.mark.parametrize("keys", [("library", "demo"), ()], ids=["given", "inferred"])
def test_each_cell_has_its_label_and_the_evidence_for_it(root, keys):
    cells = named(root, *keys).cells
    wanted = {name: entry["verdict"] for name, entry in labels(root)["subsystems"].items()}
    assert {cell.subsystem: cell.verdict for cell in cells} == wanted
    for cell in cells:
        facts = cell.facts
        assert verdict(facts.library_owns, facts.demo_calls, facts.demo_copies) == cell.verdict
        assert {e.role for e in cell.evidence} - {"discounted"} == ROLES[cell.verdict]
        assert bool(cell.refs) == bool(cell.path) == ("call" in ROLES[cell.verdict])
        for place in (*cell.evidence, *cell.path):
            assert 1 <= place.line <= len((root / place.file).read_bytes().splitlines())


@each_delivery
def test_without_settings_no_honest_state_is_accused(root):
    def library_lines(cells):
        return {(e.file, e.line) for c in cells for e in c.evidence if e.role == "library_state"}

    accused = [cell for cell in audit(Project(root)).cells if cell.is_finding()]
    guilty = [cell for cell in named(root).cells if cell.is_finding()]
    assert all(library_lines([cell]) & library_lines(guilty) for cell in accused)
