"""The README's commands work and print what it shows, and the manual's paths lead somewhere."""

import re
import shlex
import subprocess

import pytest

from harness import DEADLOAD, ROOT, deadload, write

README = (ROOT / "README.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", README, re.MULTILINE | re.DOTALL)
COMMANDS = [
    shlex.split(line, comments=True)
    for kind, block in BLOCKS
    for line in block.splitlines()
    if kind == "sh" and line.strip()
]
PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")})


def make(*words):
    """With this environment in place of the one that make would set up."""
    command = ["make", "--silent", "--assume-old=.venv/ready", f"BIN={DEADLOAD.parent}", *words]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.replace(str(DEADLOAD.parent), ".venv/bin")


def test_the_readme_shows_the_output_that_a_guide_is_tested_on():
    sample = next(block for kind, block in BLOCKS if kind == "text")
    assert sample in (ROOT / "docs/guides/review.md").read_text(encoding="utf-8")


def test_the_demo_finds_the_copy_and_the_commands_that_it_prints_run():
    assert ["make", "demo"] in COMMANDS
    printed = make("demo")
    assert re.search(r"demo/desk.py:16 .* \[L2, proven\]", printed)
    replays = [line for line in printed.splitlines() if line.strip().startswith("$ deadload")][:2]
    assert replays
    for line in replays:
        words = shlex.split(line.replace(".venv/bin", shlex.quote(str(DEADLOAD.parent))))
        ran = deadload(*words[2:], cwd=ROOT, report=False)
        assert (ran.code in (0, 1), bool(ran.out), ran.err) == (True, True, "")


@pytest.mark.parametrize("words", [c for c in COMMANDS if c != ["make", "demo"]], ids=" ".join)
def test_each_other_command_of_the_readme(root, words):
    """`make test` would start this test again, and test_wheel.py builds what pip would install."""
    if words[0] == "make":
        assert ".venv/bin/" in make("--dry-run", *words[1:])
    elif words[0] == "deadload":
        write(root / "path/to/project", {"test_sum.py": "def test_sum():\n    assert True\n"})
        ran = deadload(*words[1:], cwd=root, report=False)
        assert ran.code == 1
        assert "test_sum.py:" in ran.out
    else:
        assert words == ["pip", "install", "."]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def leads_somewhere(folder, link):
    """An anchor is a heading as GitHub spells it: lower case, with no punctuation but hyphens."""
    name, _, anchor = link.partition("#")
    if not (folder / name).exists():
        return False
    headings = re.findall(r"(?m)^#+ (.*)", prose(folder / name)) if anchor else [""]
    return anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_each_link_leads_to_a_file_and_a_heading():
    links = [
        (page, page.name * link.startswith("#") + link)
        for page in PAGES
        for link in re.findall(r"\]\(([^):]+)\)", prose(page))
    ]
    assert len(links) > 100
    assert [(page, link) for page, link in links if not leads_somewhere(page.parent, link)] == []


def test_each_page_is_in_the_readme():
    unlisted = [page.name for page in PAGES if f"{page.relative_to(ROOT)})" not in README]
    assert unlisted == ["README.md"]


def test_each_page_that_the_source_names_exists():
    parts = [path.parent for path in ROOT.glob("*/__init__.py")]
    files = [
        path
        for folder in (*parts, ROOT / "plugin", ROOT / "benchmarks")
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    links = {
        link
        for path in (*files, ROOT / "action.yml", ROOT / "CONTRIBUTING.md")
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", path.read_text("latin-1"))
    }
    assert "docs/settings.md" in links
    assert [link for link in links if not leads_somewhere(ROOT, link)] == []


def test_each_path_that_a_contributor_is_sent_to_exists():
    named = re.findall(r"`([\w.]+/[\w./]*)`", (ROOT / "CONTRIBUTING.md").read_text("utf-8"))
    assert len(named) > 10
    patterns = [re.sub(r"\b(NAME|RULE|SECTION)\b", "*", path).rstrip("/") for path in named]
    assert [pattern for pattern in patterns if not any(ROOT.glob(pattern))] == []
