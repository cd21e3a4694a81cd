"""What the tests share: writing small projects, and running the real command on them."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

from deadload.core.explanations.catalogue import explanations

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
DEADLOAD = Path(sys.executable).with_name("deadload")


@dataclass
class Ran:
    code: int
    out: str
    err: str
    report: dict


def write(root, files):
    """Write text (dedented) or bytes under `root`. None deletes a file."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
    return root


def deadload(*arguments, cwd=None, stdin=None, env=None, report=True):
    """Run the command, with this environment as the active one.

    A traceback fails the test, as does an item that its rule's explanation does not allow for.
    """
    saved = Path(os.environ["DEADLOAD_CACHE"], "report.json")
    saved.unlink(missing_ok=True)
    words = [str(word) for word in arguments]
    if report:
        words[1:1] = ["--json", str(saved)]
    done = subprocess.run(
        [DEADLOAD, *words],
        cwd=cwd,
        input=stdin or "",
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    written = json.loads(saved.read_text(encoding="utf-8")) if saved.exists() else {}
    for item in written.get("findings", ()):
        said = explanations()[item["rule"]].confidence.lower()
        assert {item["level"], item["certainty"]} <= set(re.findall(r"\w+", said)), (said, item)
    return Ran(done.returncode, done.stdout, done.stderr, written)


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def commit(root, files):
    """Write files and commit the tree, in a repository that is made if need be."""
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "step")
    return git(root, "rev-parse", "HEAD")


def snapshot(root):
    """Every file's bytes, to show that a run left a tree alone."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def eventually(condition):
    """Wait for another process to bring something about, and say whether it did."""
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
