"""pytest, in the project's own interpreter."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.errors import NotEvaluated
from ...core.project import Project
from ..baseline import last_words
from ..command import Command
from ..limits import Limits
from ..process import Finished
from ..python import python_environment
from ..runner import Ending, Result, Run, Trial
from ..workspace import Workspace

LANGUAGES = ("python",)
_PLUGIN = "_deadload.trial.inside.pytest_plugin"
_LAUNCHERS = {"uv", "poetry", "pdm", "pipenv", "hatch"}
_CONFTEST_ERROR = re.compile(r"while loading conftest '(.+)'")
_LONGEST_TEST = 86400  # A test that freezes the clock reports years.


def recognise(project: Project, command: Command | None) -> "Pytest | None":
    if command is None:
        has_python = any(path.endswith(".py") for path in project.files)
        return Pytest(project, (), (), {}) if has_python else None
    words = command.words
    # A launcher would build a new environment in every workspace.
    if words[0] in _LAUNCHERS and words[1:2] == ("run",) and words[2:]:
        words = words[2:]
    if Path(words[0]).name in ("pytest", "py.test"):
        return Pytest(project, (), words[1:], command.env)
    if re.fullmatch(r"python[\d.]*", Path(words[0]).name) and "-m" in words:
        module = words.index("-m")
        if words[module + 1 : module + 2] == ("pytest",):
            if "/" in words[0] and not project.python:
                project = replace(project, python=project.root / words[0])
            return Pytest(project, words[1:module], words[module + 2 :], command.env)
    return None


class Pytest:
    name = "pytest"
    kept: frozenset[str] = frozenset()

    def __init__(
        self,
        project: Project,
        python_options: tuple[str, ...],
        arguments: tuple[str, ...],
        env: dict[str, str],
    ) -> None:
        self._project, self._env = project, env
        self._arguments = (*arguments, *project.runner_args)
        self.python = (str(project.interpreter), *python_options)

    def environment(self, workspace: Workspace) -> dict[str, str]:
        return python_environment(self._project, workspace, self._env)

    def arguments(self, workspace: Workspace) -> list[str]:
        """What follows `python -m pytest`. A path into the audited tree leads into the copy."""
        original = re.compile(re.escape(str(self._project.root)) + "(?=/|$)")
        given = [original.sub(lambda _: str(workspace.root), word) for word in self._arguments]
        return ["-p", _PLUGIN, *given]

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        events, tests = workspace.private / "events.jsonl", workspace.private / "tests.json"
        events.write_bytes(b"")
        options = [f"--deadload-events={events}"]
        if trial.fail_fast:
            options.append("--deadload-fail-fast")
        if trial.tests is not None:
            tests.write_text(json.dumps(list(trial.tests)))
            options.append(f"--deadload-tests={tests}")
        command = [*self.python, "-m", "pytest", *options, *self.arguments(workspace)]
        done = workspace.run(command, self.environment(workspace), limits)
        if done.code and done.output.rstrip().endswith("No module named pytest"):
            raise NotEvaluated(
                f"pytest is not installed for {self.python[0]}. Install it there, or name the "
                "project's interpreter with --python."
            )
        return _run(events.read_bytes(), done, trial, workspace.root)


def _run(events: bytes, done: Finished, trial: Trial, root: Path) -> Run:
    results: dict[str, Result] = {}
    errors: dict[str, str] = {}
    whole = False
    for kind, *details in _whole(events):
        if kind == "done":
            whole = True
        elif kind == "broken":
            errors[details[0] or "the suite"] = details[1].replace(f"{root}/", "")
        else:
            test = details[0].encode(errors="backslashreplace").decode()
            results[test] = _updated(results.get(test, Result("missing")), kind, details[1:])
    output = done.output.replace(f"{root}/", "")
    if not events and (conftest := _CONFTEST_ERROR.search(output)):
        errors[conftest[1]] = last_words(output).removeprefix("E ").strip()
    outcomes = {result.outcome for result in results.values()}
    stopped = trial.fail_fast and "failed" in outcomes
    accounted = whole and (stopped or "missing" not in outcomes)
    explained = done.code in (0, 5) or "failed" in outcomes
    ending: Ending = "broken" if errors else "finished" if accounted and explained else "crashed"
    for test in trial.tests or ():
        results.setdefault(test, Result("missing"))
    return Run(done.excess or ending, results, done.usage, errors, output)


def _whole(events: bytes) -> Iterator[list[Any]]:
    """Up to a damaged line, so that a run which lost an event is never done."""
    with suppress(ValueError):
        yield from map(json.loads, events.split(b"\n")[:-1])


def _updated(result: Result, kind: str, details: list[object]) -> Result:
    match kind, details:
        case "collected", [str(file), int() | None as line]:
            return replace(result, file=file, line=line)
        case "took", [float(seconds)] if 0 < seconds < _LONGEST_TEST:
            return replace(result, seconds=result.seconds + seconds)
        case "failed", [str(message)] if result.outcome != "failed":
            return replace(result, outcome="failed", message=message)
        case "skipped", [str(message)] if result.outcome != "failed":
            return replace(result, outcome="skipped", message=message)
        case "ran", [] if result.outcome == "missing":
            return replace(result, outcome="passed")
    return result
