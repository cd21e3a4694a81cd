"""`go test`. A subtest counts as part of the test that runs it."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.project import Project
from ..command import Command
from ..compiled.outcome import Diagnostic, not_built, tested
from ..compiled.tool import require_tool, watched
from ..limits import Limits
from ..process import Finished
from ..runner import Outcome, Result, Run, Trial
from ..workspace import Workspace

LANGUAGES = ("go",)
_DIAGNOSTIC = re.compile(r"^(?:vet: )?(\S+\.go):(\d+)(?::\d+)?: (.+)$", re.MULTILINE)
_MODULE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_TEST = re.compile(rb"^func ((?:Test|Example|Fuzz)[^\s(]*)\(", re.MULTILINE)
_FRAMING = re.compile(r"\s*(=== |--- )")
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}


def recognise(project: Project, command: Command | None) -> "Go | None":
    if command is None:
        if "go.work" not in project.files and "go.mod" not in project.files:
            return None
        named = any(word.startswith(".") for word in project.runner_args)
        everything = "work" if "go.work" in project.files else "./..."
        return Go(project, "go", () if named else (everything,), {})
    if Path(command.words[0]).name == "go" and command.words[1:2] == ("test",):
        return Go(project, command.words[0], command.words[2:], command.env)
    return None


class Go:
    name = "go test"
    kept: frozenset[str] = frozenset()

    def __init__(
        self, project: Project, program: str, arguments: tuple[str, ...], env: dict[str, str]
    ) -> None:
        self._project, self._program, self._env = project, program, env
        self._arguments = (*arguments, *project.runner_args)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        built = self.build(workspace, ())
        if built.code:
            return not_built(built, diagnostics(built), trial)
        return self.test(workspace, trial, limits, ())

    def build(self, workspace: Workspace, options: Sequence[str]) -> Finished:
        """Compile, vet and link the tests, and start none."""
        require_tool(self._program, workspace.root, "Go")
        command = self._command("-exec=true", *options)
        return watched(
            workspace, command, self._environment(workspace), Limits(self._project.settings.timeout)
        )

    def test(
        self, workspace: Workspace, trial: Trial, limits: Limits, options: Sequence[str]
    ) -> Run:
        # In one order, which of a failing and a hanging package comes first is not left to chance.
        command = self._command("-json", "-p=1", *options)
        if trial.fail_fast:
            command.insert(2, "-failfast")
        if trial.tests is not None:
            names = dict.fromkeys(test.rpartition("::")[2] for test in trial.tests)
            end = command.index("-args") if "-args" in command else len(command)
            command.insert(end, f"-run=^({'|'.join(names)})$")
        done = watched(workspace, command, self._environment(workspace), limits)
        events = list(_events(done.output))
        results = dict(self._results(workspace.root, events))
        said = "".join(event.get("Output", "") for event in events) or done.output
        done = Finished(done.code, said, done.usage, done.excess)
        return tested(done, results, _is_whole(events), trial)

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        """A sandbox hides the user's build cache, and would start each trial with an empty one."""
        own = {"GOCACHE": str(workspace.private / "go-build")} if workspace.sandbox else {}
        return {**self._env, **own}

    def _command(self, *options: str) -> list[str]:
        return [self._program, "test", "-count=1", "-ldflags=-w", *options, *self._arguments]

    def _results(self, tree: Path, events: list[dict[str, Any]]) -> Iterator[tuple[str, Result]]:
        by_package: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(dict)
        for event in events:
            if "Test" in event:
                test = event["Test"].partition("/")[0]
                by_package[event["Package"]].setdefault(test, []).append(event)
        for package, tests in by_package.items():
            places = places_of_tests(tree, self._folder_of(tree, package))
            for name, own in tests.items():
                file, line = places.get(name, (None, None))
                ends = [e for e in own if e["Test"] == name and e["Action"] in _OUTCOMES]
                outcome = _OUTCOMES[ends[-1]["Action"]] if ends else "missing"
                seconds = ends[-1].get("Elapsed", 0) if ends else 0
                said = (e["Output"] for e in own if not _FRAMING.match(e.get("Output", "=== ")))
                message = "" if outcome == "passed" else next(said, "").strip()
                yield f"{file or package}::{name}", Result(outcome, seconds, file, line, message)

    def _folder_of(self, tree: Path, package: str) -> Path:
        folders = {}
        for path in self._project.files:
            if Path(path).name == "go.mod" and (
                m := _MODULE.search(self._project.read(path) or b"")
            ):
                folders[m[1].decode()] = (tree / path).parent
        module = max((m for m in folders if f"{package}/".startswith(f"{m}/")), key=len, default="")
        return folders.get(module, tree) / package.removeprefix(module).lstrip("/")


def diagnostics(built: Finished) -> Iterator[Diagnostic]:
    for file, line, message in _DIAGNOSTIC.findall(built.output):
        yield Diagnostic(os.path.normpath(file), int(line), message)


def places_of_tests(tree: Path, folder: Path) -> dict[str, tuple[str, int]]:
    """The file and line of each test function of a package."""
    places = {}
    for path in sorted(folder.glob("*_test.go")):
        data = path.read_bytes()
        for found in _TEST.finditer(data):
            line = data.count(b"\n", 0, found.start()) + 1
            places[found[1].decode(errors="replace")] = path.relative_to(tree).as_posix(), line
    return places


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n")[:-1]:
        if line.startswith('{"Time":'):
            yield json.loads(line)


def _is_whole(events: list[dict[str, Any]]) -> bool:
    """A panic fails its own test and silently drops those after it."""
    started = {event["Package"] for event in events if event["Action"] == "run"}
    closed = {event["Package"] for event in events if event.get("Output") in ("PASS\n", "FAIL\n")}
    return started <= closed
