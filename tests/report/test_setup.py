import re
import sys
import tomllib
import venv

import pytest

from deadload import UsageError, check
from deadload.check.doctor import diagnose
from deadload.check.inferred import initialise
from deadload.core.project import open_project
from harness import deadload, snapshot, write


def test_init_changes_no_verdict_and_its_comments_are_settings(delivery):
    before = check(delivery, checks=["audit"]).audit
    assert deadload("init", cwd=delivery, report=False).code == 0
    text = (delivery / "deadload.toml").read_text()
    assert tomllib.loads(text) == {"library": ["shelfwise/**"], "demo": ["demo/**"]}
    assert check(delivery, checks=["audit"]).audit.cells == before.cells
    (delivery / "deadload.toml").write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text))
    named = check(delivery, checks=["audit"]).audit
    assert {c.subsystem: c.verdict for c in named.cells} == {"Loans": "ND", "Waitlist": "L2"}
    assert named.inferred == ()


@pytest.mark.parametrize("files", [{}, {'a "b"\n.py': "count = 1\n"}])
def test_init_sets_nothing_where_there_is_no_demo(root, files):
    assert tomllib.loads(initialise(write(root, files)).read_text()) == {}


@pytest.mark.parametrize(
    "files", [{"deadload.toml": "# mine"}, {"pyproject.toml": "[tool.deadload]\nmemory = 9"}]
)
def test_init_neither_overwrites_nor_hides_settings(root, files):
    before = snapshot(write(root, files))
    with pytest.raises(UsageError, match=next(iter(files))):
        initialise(root)
    assert snapshot(root) == before


def test_init_does_not_write_through_a_link(root):
    (root / "deadload.toml").symlink_to("../elsewhere")
    with pytest.raises(UsageError, match="exists already"):
        initialise(root)
    assert not (root.parent / "elsewhere").exists()


def test_doctor_names_what_it_found_and_runs_none_of_the_project(delivery):
    before = snapshot(write(delivery, {"pytest.py": "open('ran', 'w')"}))
    ran = deadload("doctor", cwd=delivery, report=False, env={"PATH": ""})
    assert ran.code == 0
    assert f"ok  interpreter  {sys.prefix}/bin/python, Python 3." in ran.out
    assert f"ok  runner       pytest {pytest.__version__}" in ran.out
    assert "no  sandbox      The sandbox needs Linux and bubblewrap." in ran.out
    assert snapshot(delivery) == before


def test_doctor_exits_with_3_where_the_interpreter_has_no_pytest(delivery):
    venv.create(delivery / ".venv", symlinks=True)
    ran = deadload("doctor", delivery, report=False)
    assert ran.code == 3
    assert f"no  runner       pytest does not load in {delivery}/.venv/bin/python." in ran.out


def test_doctor_explains_an_interpreter_that_does_not_start(delivery):
    python = write(delivery.parent, {"python": "#!/absent\n"}) / "python"
    python.chmod(0o755)
    symptoms = {s.subject: s for s in diagnose(open_project(delivery, python=str(python)))}
    assert not symptoms["interpreter"].found
    assert "Name another with --python" in symptoms["interpreter"].text
