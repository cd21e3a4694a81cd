"""Renaming locals, reordering definitions and reformatting never change a verdict."""

import json
import random
import shutil

import pytest

from deadload.audit.run import audit
from deadload.core.project import Project
from deadload.core.settings import Settings, Subsystem
from deadload.languages.syntax import language_of
from harness import FIXTURES
from rewrites import rewritten

DELIVERIES = sorted(path.parent for path in FIXTURES.glob("deliveries/*/expected.json"))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("delivery", DELIVERIES, ids=lambda path: path.name)
def test_verdicts_stay(root, delivery, seed):
    shutil.copytree(delivery, root, dirs_exist_ok=True)
    chance, original = random.Random(seed), Project(delivery)
    for path in filter(language_of, original.files):
        (root / path).write_bytes(rewritten(original.source(path), chance).encode())
    labels = json.loads((root / "expected.json").read_text(encoding="utf-8"))["subsystems"]
    subsystems = {name: Subsystem(terms=tuple(entry["terms"])) for name, entry in labels.items()}
    section = audit(Project(root, Settings(subsystems=subsystems)))
    assert section.unread == ()
    assert [cell.verdict for cell in section.cells] == [e["verdict"] for e in labels.values()]
