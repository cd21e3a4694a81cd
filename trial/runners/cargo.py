"""`cargo test`: unit, integration and documentation tests."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ...core.project import Project
from ..command import Command
from ..compiled import libtest
from ..compiled.outcome import Diagnostic, not_built, tested
from ..compiled.tool import Signs, require_tool, watched
from ..limits import Limits
from ..process import Finished
from ..runner import Result, Run, Trial
from ..workspace import Workspace

LANGUAGES = ("rust",)
_SECTION = re.compile(r"^ +(?:Running .* \((.+)\)|Doc-tests .+)$", re.MULTILINE)
_DOCTEST = re.compile(r"(.+?) - ?(.*?) ?\(line (\d+)\)")
_DOCTEST_MARK = " (doctest)"
_OURS = ("-q", "--quiet", "--no-fail-fast", "--nocapture", "--no-capture")


def recognise(project: Project, command: Command | None) -> "Cargo | None":
    if command is None:
        has_manifest = "Cargo.toml" in project.files
        return Cargo(project, ("cargo", "test"), (), {}) if has_manifest else None
    words = command.words
    verb = 2 if words[1:] and words[1].startswith("+") else 1
    if Path(words[0]).name == "cargo" and words[verb : verb + 1] in (("test",), ("t",)):
        return Cargo(project, words[: verb + 1], words[verb + 1 :], command.env)
    return None


@dataclass(frozen=True)
class Build:
    done: Finished
    diagnostics: list[Diagnostic]
    roots: dict[str, str]
    """The root source file of each test binary, by the binary's file name."""


class Cargo:
    name = "cargo test"
    kept: frozenset[str] = frozenset()

    def __init__(
        self,
        project: Project,
        start: tuple[str, ...],
        arguments: tuple[str, ...],
        env: dict[str, str],
    ) -> None:
        self._project, self._start, self._env = project, start, env
        words = [word for word in (*arguments, *project.runner_args) if word not in _OURS]
        split = words.index("--") if "--" in words else len(words)
        self._options, self._harness_options = words[:split], words[split + 1 :]
        # Every member of a workspace is mutated, so by default every member is tested.
        if project.settings.test is None and not any(
            word.startswith(("-p", "--package", "--workspace")) for word in self._options
        ):
            self._options.append("--workspace")

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        build = self.build(workspace)
        if build.done.code:
            return not_built(build.done, build.diagnostics, trial)
        return self.test(workspace, build, trial, limits, ())

    def build(self, workspace: Workspace) -> Build:
        require_tool(self._start[0], workspace.root, "Rust, with rustup")
        # Without a lock file, each trial would ask the registry to resolve the versions anew.
        lock, resolved = workspace.root / "Cargo.lock", workspace.private / "Cargo.lock"
        if resolved.exists() and not lock.exists():
            shutil.copy2(resolved, lock)
        options = [option for option in self._options if option != "--doc"]
        command = [*self._start, "--no-run", "--message-format=json", *options]
        limits = Limits(self._project.settings.timeout)
        done = watched(workspace, command, self._environment(workspace), limits)
        if lock.exists():
            shutil.copy2(lock, resolved)
        lines = done.output.split("\n")
        messages = [json.loads(line) for line in lines if line.startswith('{"reason":')]
        said = [line for line in lines if not line.startswith('{"reason":')]
        cause = [line for line in said if line.startswith("error")][:1]
        return Build(
            Finished(done.code, "\n".join(said + cause), done.usage, done.excess),
            list(_diagnostics(messages)),
            {
                Path(message["executable"]).name: message["target"]["src_path"]
                for message in messages
                if message.get("executable")
            },
        )

    def test(
        self,
        workspace: Workspace,
        build: Build,
        trial: Trial,
        limits: Limits,
        options: Sequence[str],
    ) -> Run:
        options = [*self._options, *options, *([] if trial.fail_fast else ["--no-fail-fast"])]
        command = [*self._start, *options, "--", *self._harness_options, *_selection(trial)]
        signs = Signs(enough=libtest.FAILED if trial.fail_fast else None)
        done = watched(workspace, command, self._environment(workspace), limits, signs)
        results: dict[str, Result] = {}
        _, *pieces = _SECTION.split(done.output)
        for binary, output in zip(pieces[::2], pieces[1::2], strict=True):
            root = binary and build.roots.get(Path(binary).name, binary)
            for name, result in _results(workspace.root, root, output):
                test, copy = name, 1
                while test in results:
                    copy += 1
                    test = f"{name} ({copy})"
                results[test] = result
        return tested(done, results, libtest.is_whole(done.output), trial)

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        target = str(workspace.private / "target")
        return {
            "CARGO_PROFILE_DEV_DEBUG": os.environ.get("CARGO_PROFILE_DEV_DEBUG", "0"),
            "RUST_BACKTRACE": "0",
            **self._env,
            "CARGO_TARGET_DIR": target,
            "CARGO_BUILD_BUILD_DIR": target,
            "CARGO_TERM_COLOR": "never",
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            # In one order, which of a failing and a hanging test comes first is not left to chance.
            "RUST_TEST_THREADS": "1",
        }


def doctest_id(name: str) -> str:
    """It leaves out the line, which any edit above it changes."""
    found = _DOCTEST.match(name)
    return f"{found[1]}::{found[2]}{_DOCTEST_MARK}" if found else name


def _results(tree: Path, root: str | None, output: str) -> Iterator[tuple[str, Result]]:
    if root and not libtest.has_harness(output):
        failed = "error: test failed" in output
        yield root, Result("failed" if failed else "passed", file=root)
    for line in libtest.lines_of(output):
        if root:
            file = _file_of(tree, root, line.name)
            yield f"{root}::{line.name}", Result(line.outcome, file=file, message=line.message)
        elif found := _DOCTEST.match(line.name):
            result = Result(line.outcome, 0, found[1], int(found[3]), line.message)
            yield doctest_id(line.name), result


def _file_of(tree: Path, root: str, name: str) -> str:
    """The file of the innermost module in a test's path that has one."""
    file, folder = root, PurePosixPath(root).parent
    for module in name.split("::")[:-1]:
        folder /= module
        file = next((f for f in (f"{folder}.rs", f"{folder}/mod.rs") if (tree / f).is_file()), file)
    return file


def _selection(trial: Trial) -> list[str]:
    names = [test.partition("::")[2] for test in trial.tests or ()]
    if not names or not all(names) or any(_DOCTEST_MARK in name for name in names):
        return []
    return ["--exact", *dict.fromkeys(names)]


def _diagnostics(messages: list[dict[str, Any]]) -> Iterator[Diagnostic]:
    for message in (m["message"] for m in messages if m["reason"] == "compiler-message"):
        span = next((span for span in message["spans"] if span["is_primary"]), None)
        if span and message["level"] == "error":
            while span["expansion"] and span["expansion"]["macro_decl_name"] != "include!":
                span = span["expansion"]["span"]
            yield Diagnostic(span["file_name"], span["line_start"], message["message"])
