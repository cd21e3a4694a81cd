"""What `audit` and `lint` say of real packages, against a committed snapshot of each.

A snapshot is a record and not a claim that each line is right. When one differs, read the
difference in the package's source. If it is an improvement, accept it:

    DEADLOAD_ACCEPT=1 .venv/bin/pytest tests/pinned

The packages are only read. `DEADLOAD_PINNED` names a folder that keeps them between runs.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import deadload

pytestmark = pytest.mark.toolchain

SNAPSHOTS = Path(__file__).with_name("snapshots")
UNPACK = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:unpack"


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpacked(folder):
    (archive,) = folder.glob("*gz")
    shutil.unpack_archive(archive, folder / "unpacked", filter="data")
    return next((folder / "unpacked").iterdir())


def pypi(folder, name, version):
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name]
    run(folder, *download, f"{name}=={version}")
    return unpacked(folder)


def npm(folder, name, version):
    run(folder, "npm", "pack", "--ignore-scripts", f"{name}@{version}")
    return unpacked(folder)


def crate(folder, name, version):
    run(folder, "cargo", "init", "--lib", "--name", "user", "--vcs", "none")
    run(folder, "cargo", "add", f"{name}@={version}")
    run(folder, "cargo", "vendor")
    return folder / "vendor" / name


def go_module(folder, name, version):
    answer = run(folder, "go", "mod", "download", "-json", f"{name}@{version}")
    shutil.unpack_archive(json.loads(answer)["Zip"], folder)
    return folder / f"{name}@{version}"


def maven(folder, name, version):
    for part, classifier in (("main", "sources"), ("test", "test-sources")):
        artifact = f"-Dartifact={name}:{version}:jar:{classifier}"
        run(folder, "mvn", "-B", UNPACK, artifact, f"-DoutputDirectory=tree/src/{part}/java")
    return folder / "tree"


PACKAGES = {
    "python-library-with-examples": (pypi, "flask", "3.1.0"),
    "python-command-line": (pypi, "cookiecutter", "2.6.0"),
    "django-app": (pypi, "django-taggit", "6.1.0"),
    "mcp-server": (pypi, "mcp-server-time", "0.6.2"),
    "commonjs-server-framework": (npm, "fastify", "5.2.1"),
    "typescript-library": (npm, "zod", "3.25.76"),
    "vue-components": (npm, "vue-select", "3.20.4"),
    "node-application": (npm, "pm2", "5.4.3"),
    "rust-crate": (crate, "semver", "1.0.26"),
    "go-module": (go_module, "github.com/spf13/cobra", "v1.8.1"),
    "java-library": (maven, "commons-cli:commons-cli", "1.5.0"),
}


def source_of(shape, tmp_path):
    fetch, name, version = PACKAGES[shape]
    root = Path(os.environ.get("DEADLOAD_PINNED", tmp_path), f"{shape}-{version}")
    if not root.exists():
        (download := tmp_path / "download").mkdir()
        shutil.move(fetch(download, name, version), root)
    return root


def audit_lines(audit):
    if audit["state"] != "evaluated":
        yield "audit: not evaluated"
        return
    roles = f"{len(audit['library'])} library and {len(audit['demo'])} demo files"
    yield f"audit: {audit['shape'] or 'no subsystems'}, {roles}"
    for cell in sorted(audit["cells"], key=lambda cell: cell["subsystem"]):
        yield f"  {cell['verdict']} {cell['subsystem']}" + " (in doubt)" * bool(cell["doubts"])
    yield from (f"  unread {place['file']}:{place['line']}" for place in audit["unread"])


def lint_lines(lint):
    yield f"lint: {lint['tests']} tests"
    yield from sorted(f"  {one['rule']} {one['file']}:{one['line']}" for one in lint["findings"])


@pytest.mark.parametrize("shape", PACKAGES)
def test_the_audit_and_the_lint_say_what_they_said(shape, tmp_path):
    root, (_, name, version) = source_of(shape, tmp_path), PACKAGES[shape]
    audit = deadload("audit", root, "--all").report["audit"]
    lint = deadload("lint", root, "--all").report["lint"]
    said = [f"{name} {version}", *audit_lines(audit), *lint_lines(lint)]
    snapshot = SNAPSHOTS / f"{shape}.txt"
    if os.environ.get("DEADLOAD_ACCEPT"):
        snapshot.write_text("\n".join(said) + "\n", encoding="utf-8")
    assert said == snapshot.read_text(encoding="utf-8").splitlines()
