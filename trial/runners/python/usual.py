"""The conventional test commands for a Python package whose project declares none."""

import posixpath
import re
from collections.abc import Sequence

from ....core.errors import NotEvaluated
from ....core.project import Project
from ....project.environments import interpreter, is_installed
from ....project.manifests import files_named
from ....project.packages import lies_in
from ....project.testfiles import is_test
from .launch import PythonLaunch, runs_unittest
from .reach import SETTINGS_FILES, default_targets, folder_of, pytest_settings, reached

_USES_PYTEST = re.compile(rb"^\s*(import|from) pytest\b|^(async )?def test_", re.MULTILINE)
_USES_UNITTEST = re.compile(rb"^\s*(import|from) (unittest|django)\b", re.MULTILINE)
_PATTERNS = ("test*.py", "*_test.py", "*_tests.py")


def usual_launches(project: Project, folder: str, tests: Sequence[str]) -> list[PythonLaunch]:
    """The conventional commands that run the test files of the package in `folder`."""
    pytest = _pytest(project, folder, tests)
    sites = _django_sites(project, folder, tests) or _django_scripts(project, folder)
    settings = pytest_settings(project, pytest.folder) or {}
    if has_module(project, folder, "pytest"):
        prefers_pytest = "django_settings_module" in settings or _is_for_pytest(project, tests)
        if prefers_pytest or (not sites and reached(project, pytest, tests)):
            return [pytest]
    if sites:
        return sites
    is_unittest = any(_USES_UNITTEST.search(project.read(path) or b"") for path in tests)
    if is_unittest and not _is_for_pytest(project, tests):
        return _unittest(project, folder, tests)
    return [pytest]  # Its run says that pytest is missing.


def has_module(project: Project, folder: str, module: str) -> bool:
    try:
        return is_installed(project, interpreter(project, folder), module)
    except NotEvaluated:
        return False


def _is_for_pytest(project: Project, tests: Sequence[str]) -> bool:
    """Whether most of the files have tests that unittest would pass over, or could not import."""
    return 2 * sum(bool(_USES_PYTEST.search(project.read(p) or b"")) for p in tests) >= len(tests)


def _pytest(project: Project, folder: str, tests: Sequence[str]) -> PythonLaunch:
    """The launch of pytest, which starts beside the settings for these tests, or else in
    `folder`.
    """
    configured = {folder_of(path) for path in files_named(project, *SETTINGS_FILES)}
    for place in sorted(configured, key=lambda place: (not lies_in(place, folder), len(place))):
        launch = PythonLaunch("pytest", place, ("-m", "pytest"))
        if pytest_settings(project, place) is None:
            continue
        share = len(reached(project, launch, tests)) / len(tests)
        is_inner = lies_in(place, folder) and not _is_tests(place)
        if place == folder or (is_inner and share > 0.5):
            return launch
        if share and lies_in(folder, place) and default_targets(project, place):
            return launch
    # A manifest at the root may only configure tools, for a program that lies in `backend/`.
    for place in map(folder_of, files_named(project, "requirements.txt")):
        if (
            lies_in(place, folder)
            and not _is_tests(place)
            and all(lies_in(p, place) for p in tests)
        ):
            folder = place
    return PythonLaunch("pytest", folder, ("-m", "pytest"))


def _is_tests(folder: str) -> bool:
    return is_test(f"{folder}/")


def _django_sites(project: Project, folder: str, tests: Sequence[str]) -> list[PythonLaunch]:
    """The Django sites that hold most of the tests, which an example site beside a
    library does not.
    """
    scripts = [
        path
        for path in files_named(project, "manage.py")
        if lies_in(path, folder) and b"django" in (project.read(path) or b"").lower()
    ]
    places = [folder_of(path) for path in scripts]
    outermost = [a for a in places if not any(a != b and lies_in(a, b) for b in places)]
    sites = [PythonLaunch("Django", place, ("manage.py",)) for place in outermost]
    covered = [reached(project, site, tests) for site in sites]
    if 2 * sum(map(len, covered)) <= len(tests):
        return []
    return [site for site, files in zip(sites, covered, strict=True) if files]


def _django_scripts(project: Project, folder: str) -> list[PythonLaunch]:
    """A reusable app has no site, and a script gives its tests their settings."""
    script = posixpath.normpath(f"{folder}/runtests.py")
    is_runner = b"django" in (project.read(script) or b"") and runs_unittest(project, script)
    return [PythonLaunch("unittest", folder, ("runtests.py",))] if is_runner else []


def _unittest(project: Project, folder: str, tests: Sequence[str]) -> list[PythonLaunch]:
    """The launches of unittest: one for each folder that discovery skips for lack of
    `__init__.py`.
    """
    present, starts = set(project.files), dict[tuple[str, str | None], None]()
    for path in tests:
        start = folder_of(path)
        while start != folder and f"{start}/__init__.py" in present:
            start = folder_of(start)
        pattern = next((p for p in _PATTERNS if posixpath.basename(path).endswith(p[1:])), None)
        is_usual = posixpath.basename(path).startswith("test")
        starts[posixpath.relpath(start, folder), _PATTERNS[0] if is_usual else pattern] = None
    return [
        PythonLaunch(
            "unittest", folder, ("-m", "unittest"), ("discover", "-s", start, "-p", pattern)
        )
        for start, pattern in starts
        if pattern
    ]
