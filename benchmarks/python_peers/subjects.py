"""The pinned projects, as their source releases, with one pytest configuration for every tool."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_PACKAGES = [
    "pytest==9.2.0",
    "freezegun==1.5.5",
    "mutmut==3.10.0",
    "irradiate==0.4.3",
    "moonbuggy==0.2.0",
]


@dataclass(frozen=True)
class Subject:
    version: str
    source: str
    change: tuple[str, str]
    """A file, and the start of a line in it that the one-line change touches."""
    options: str = ""

    def unpack(self, name: str, home: Path, python: Path) -> Path:
        root = home / f"{name}-{self.version}"
        if root.exists():
            return root
        with tempfile.TemporaryDirectory(dir=home) as folder:
            download = ["download", "-q", "--no-deps", "--no-binary", name, "-d", folder]
            subprocess.run([python, "-m", "pip", *download, f"{name}=={self.version}"], check=True)
            shutil.unpack_archive(
                next(Path(folder).glob("*.tar.gz")), f"{folder}/out", filter="data"
            )
            next(Path(folder, "out").iterdir()).rename(root)
        (root / ".pytest.ini").unlink(missing_ok=True)
        (root / "pytest.ini").write_text(
            f"[pytest]\ntestpaths = tests\npythonpath = {Path(self.source).parent} tests\n"
            f"addopts = {self.options}\n"
        )
        copied = [path for path in ("pytest.ini", "tests", "docs") if (root / path).exists()]
        with open(root / "pyproject.toml", "a") as file:
            file.write(
                f'\n[tool.mutmut]\nsource_paths = ["{self.source}"]\n'
                f"also_copy = {json.dumps(copied)}\n"
            )
        return root


SUBJECTS = {
    "itsdangerous": Subject(
        "2.2.0", "src/itsdangerous", ("src/itsdangerous/timed.py", "if age > max_age")
    ),
    "parse": Subject("1.22.4", "parse", ("parse/__init__.py", 'if am == "AM" and H == 12')),
    # mutmut cannot run the tests of semver's command line.
    "semver": Subject(
        "3.2.2",
        "src/semver",
        ("src/semver/version.py", "return cls(self._major + 1)"),
        "--import-mode=importlib --ignore=tests/test_pysemver-cli.py",
    ),
}
LARGE = {
    "click": Subject(
        "8.2.1",
        "src/click",
        ("src/click/formatting.py", "if term_len(first) <= first_col - col_spacing"),
    )
}


def install(home: Path, python: str) -> Path:
    environment = home / "environment"
    if not (environment / "ready").exists():
        subprocess.run([python, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *_PACKAGES], check=True)
        (environment / "ready").touch()
    return environment / "bin/python"


@contextmanager
def fresh_copy(release: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copytree(release, Path(folder, "project"), symlinks=True)
