"""What deadload would use to judge a project. None of the project's code is run to find out."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from ..core.base import default_base, why_no_change
from ..core.errors import NotEvaluated, UsageError
from ..core.project import Project
from ..core.settings import Settings
from ..core.temporary import locked_folder
from ..project.environments import interpreter
from ..project.layout import layout_of
from ..trial.baseline import last_words, title
from ..trial.combined import parts_of
from ..trial.detect import runner_for
from ..trial.runner import Runner
from ..trial.runners.python.pytest import Pytest
from ..trial.sandbox import require_sandbox

_SECONDS = 60


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    found: bool
    text: str
    """What was found, or else why not and what to do."""


def diagnose(project: Project) -> list[Diagnosis]:
    probes: dict[str, Callable[[Project], str]] = {
        "settings": _settings,
        "files": _files,
        "change": _change,
        "interpreter": _interpreter,
        "runner": _runner,
        "sandbox": _sandbox,
    }
    diagnoses = []
    for subject, probe in probes.items():
        try:
            diagnoses.append(Diagnosis(subject, True, probe(project)))
        except (NotEvaluated, UsageError) as error:
            diagnoses.append(Diagnosis(subject, False, str(error)))
    return diagnoses


def can_run_tests(diagnoses: list[Diagnosis]) -> bool:
    return all(diagnosis.found for diagnosis in diagnoses if diagnosis.subject == "runner")


def _settings(project: Project) -> str:
    given, usual = project.settings, Settings()
    keys = [key for key in Settings.__struct_fields__ if getattr(given, key) != getattr(usual, key)]
    return f"{', '.join(keys)} given; the rest is inferred" if keys else "all inferred"


def _files(project: Project) -> str:
    layout = layout_of(project)
    if not (layout.library or layout.demo):
        raise NotEvaluated("No source was found. Check the path, or set `library` and `demo`.")
    if layout.is_application:
        return f"application {len(layout.product)}, tests {len(layout.tests)}"
    return f"library {len(layout.library)}, demo {len(layout.demo)}, tests {len(layout.tests)}"


def _change(project: Project) -> str:
    if base := default_base(project.root):
        return f"since {base[:10]}"
    raise NotEvaluated(why_no_change(project.root))


def _interpreter(project: Project) -> str:
    python = str(interpreter(project))
    return f"{python}, {_output_of(python, '--version')}"


def _runner(project: Project) -> str:
    return ", ".join(map(_suite, parts_of(runner_for(project))))


def _suite(runner: Runner) -> str:
    if not isinstance(runner, Pytest):
        return title(runner)
    python = runner.python[0]
    try:
        version = _output_of(python, "-c", "import pytest; print(pytest.__version__)")
    except NotEvaluated:
        raise NotEvaluated(
            f"pytest does not load in {python}. Install it there, or name the project's "
            "interpreter with --python."
        ) from None
    return title(runner).replace("pytest", f"pytest {version}", 1)


def _sandbox(_: Project) -> str:
    require_sandbox()
    return "bubblewrap"


def _output_of(python: str, *arguments: str) -> str:
    """Run Python and return its output. The folder is empty, since Python imports from it."""
    with locked_folder() as empty:
        try:
            done = subprocess.run(
                [python, "-B", *arguments],
                cwd=empty,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            problem = f"{error}."
        else:
            if done.returncode == 0:
                return done.stdout.strip()
            problem = last_words(done.stderr)
    raise NotEvaluated(f"{python} does not run: {problem} Name another with --python.")
