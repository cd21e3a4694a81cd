"""Our options for the JVM must not stop javac from compiling what plain Maven compiles."""

import shutil

import pytest

from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.deciding import decide_edits
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab
from harness import FIXTURES

TARIFF = "tariff/src/main/java/com/example/Tariff.java"
# In JDK 17, this many operands fit the usual stack, unless tiered compilation stops at level 1.
DEEP = f"  static int deep(int x) {{ return {' + '.join(['x'] * 1300)}; }}\n}}\n"


@pytest.mark.toolchain
def test_a_deeply_nested_expression_compiles_under_maven_and_the_resident_compiler(tmp_path):
    root = shutil.copytree(FIXTURES / "languages" / "java", tmp_path / "java")
    text = (root / TARIFF).read_text().removesuffix("}\n") + DEEP
    (root / TARIFF).write_text(text)
    start = text.index("? 0")
    mutant = Mutant("m", TARIFF, Edit(start, start + 3, "? 1"), "test", None)

    with Lab(open_project(root), jobs=1) as lab:
        decision = decide_edits(lab, [mutant])["m"]

    assert (decision.status, decision.route) == ("killed", "resident JVM")
