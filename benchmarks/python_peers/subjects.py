"""The pinned projects, as their source releases, with one pytest configuration for every tool."""

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PINS = {"mutmut": "3.10.0", "irradiate": "0.4.3", "moonbuggy": "0.2.0"}


@dataclass(frozen=True)
class Subject:
    version: str
    source: str
    only: str | None = None
    """The one file to mutate, in a large project."""
    tests: str = "tests"
    needs: Sequence[str] = ()
    options: str = ""
    imports: str = ""
    """What the tests need on the import path, besides the source."""
    change: tuple[str, str] | None = None
    """For `--costs`: a file, and the start of a line in it that the one-line change touches."""

    @property
    def mutated(self) -> str:
        return self.only or self.source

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
            f"[pytest]\ntestpaths = {self.tests}\naddopts = {self.options}\n"
            f"pythonpath = {Path(self.source).parent} {self.imports}\n"
        )
        copied = [path for path in ("pytest.ini", self.tests, "docs") if (root / path).exists()]
        with open(root / "pyproject.toml", "a") as file:
            file.write(
                f'\n[tool.mutmut]\nsource_paths = ["{self.source}"]\n'
                f"also_copy = {json.dumps(copied)}\n"
                + (f'only_mutate = ["{self.only}"]\n' if self.only else "")
            )
        return root


UNSEEN = {
    "iso8601": Subject(
        "2.1.0", "iso8601", "iso8601/iso8601.py", "iso8601/test_iso8601.py", ["hypothesis", "pytz"]
    ),
    "rfc3986": Subject("2.0.0", "src/rfc3986", "src/rfc3986/parseresult.py", needs=["idna"]),
    "shortuuid": Subject("1.0.13", "shortuuid", "shortuuid/main.py", "shortuuid/test_shortuuid.py"),
    "webcolors": Subject("26.12.1", "src/webcolors", "src/webcolors/_conversion.py"),
    "blinker": Subject(
        "1.9.0", "src/blinker", needs=["pytest-asyncio"], options="--asyncio-mode=auto"
    ),
}
"""Drawn after the engine was last changed. Once it is tuned on one, that belongs below."""

TUNED = {
    "addict": Subject("2.4.0", "addict", tests="test_addict.py"),
    "pytimeparse": Subject(
        "1.1.10",
        "pytimeparse",
        "pytimeparse/timeparse.py",
        "pytimeparse/tests",
        options="-o python_files=test*.py",
    ),
    "pyjwt": Subject("2.15.1", "jwt", "jwt/api_jwt.py"),
    "itsdangerous": Subject(
        "2.2.0",
        "src/itsdangerous",
        needs=["freezegun"],
        change=("src/itsdangerous/timed.py", "if age > max_age"),
    ),
    "parse": Subject("1.22.4", "parse", change=("parse/__init__.py", 'if am == "AM" and H == 12')),
    # mutmut cannot run the tests of semver's command line.
    "semver": Subject(
        "3.2.2",
        "src/semver",
        options="--import-mode=importlib --ignore=tests/test_pysemver-cli.py",
        imports="tests",
        change=("src/semver/version.py", "return cls(self._major + 1)"),
    ),
    "cachetools": Subject("8.0.5", "src/cachetools"),
    "isodate": Subject("0.7.2", "src/isodate"),
    "tinydb": Subject(
        "4.9.0",
        "tinydb",
        needs=["pyyaml"],
        options="--deselect tests/test_storages.py::test_json_invalid_directory",
    ),
    "tenacity": Subject(
        "9.2.1", "tenacity", "tenacity/__init__.py", needs=["tornado", "typeguard"]
    ),
    "sqlparse": Subject("0.6.1", "sqlparse", "sqlparse/filters/reindent.py"),
    "async-lru": Subject(
        "2.5.0",
        "async_lru",
        needs=["pytest-asyncio", "pytest-timeout", "typing_extensions"],
        options="--asyncio-mode=auto",
    ),
    "flask-login": Subject(
        "0.6.3",
        "src/flask_login",
        needs=["flask<3", "werkzeug<3", "blinker", "semantic_version", "asgiref"],
    ),
    "dataset": Subject("2.0.0", "dataset", "dataset/table.py", "test", ["sqlalchemy", "alembic"]),
    "numpy-financial": Subject(
        "1.0.0",
        "numpy_financial",
        "numpy_financial/_financial.py",
        "numpy_financial/tests",
        ["numpy<2"],
        "-k 'not test_fv'",
    ),
}


def install(home: Path, python: str, packages: Sequence[str]) -> Path:
    """Subjects that need the same packages share an environment."""
    packages = ["pytest==9.2.0", *packages]
    environment = home / hashlib.sha256(str([python, *packages]).encode()).hexdigest()[:12]
    if not (environment / "ready").exists():
        subprocess.run([python, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *packages], check=True)
        (environment / "ready").touch()
    return environment / "bin/python"


@contextmanager
def fresh_copy(release: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copytree(release, Path(folder, "project"), symlinks=True)
