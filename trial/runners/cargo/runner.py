"""`cargo test`: unit, integration and documentation tests."""

import json
import os
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from ....core.project import Project
from ....project.manifests import strings, table
from ....project.packages import Package, lies_in, packages_of
from ...combined import join
from ...command import Command
from ...compiled.outcome import Diagnostic, ExcludingRunner, not_built, numbered, tested
from ...compiled.tool import PhaseMarkers, require_tool, watched
from ...kinds import NO_FILES, RunnerKind, Toolchain
from ...limits import Limits
from ...process import Finished
from ...runner import Result, Run, Trial, accounting_for
from ...workspace import Workspace
from . import dependencies, libtest
from .features import TARGETS, options_in_ci

_SECTION = re.compile(r"^ +(?:Running .* \((.+)\)|Doc-tests .+)$", re.MULTILINE)
_DOCTEST = re.compile(r"(.+?) - ?(.*?) ?\(line (\d+)\)")
_DOCTEST_MARK = " (doctest)"
_OURS = ("-q", "--quiet", "--no-fail-fast", "--nocapture", "--no-capture")


_FEATURES = re.compile(r"--(all-features|no-default-features|features)\b|-F")
_PACKAGES = re.compile(r"-p|--(package|workspace|exclude)\b")
_HAS_TESTS = re.compile(rb"#\[[\w:]*test|```")


def recognise(project: Project, command: Command) -> "Cargo | None":
    words = command.words
    verb = 2 if words[1:] and words[1].startswith("+") else 1
    if Path(words[0]).name == "cargo" and words[verb : verb + 1] in (("test",), ("t",)):
        arguments = _split((*words[verb + 1 :], *project.runner_args))
        return Cargo(project, ".", words[: verb + 1], *arguments, command.env)
    return None


def discover(project: Project, packages: Sequence[Package]) -> Iterator["Cargo"]:
    """One suite for each workspace, and one for each crate outside of them."""
    crates = [package for package in packages_of(project) if package.kind == "cargo"]
    given, harness = _split(project.runner_args)
    for root in (crate for crate in crates if _root_of(crate, crates) == crate):
        sources = (p for p in project.files if p.endswith(".rs") and root.holds(p))
        if root not in packages or not any(_may_have_tests(project, path) for path in sources):
            continue
        options = list(given)
        for kind in (_FEATURES, TARGETS):
            if not any(map(kind.match, given)):
                options += filter(kind.match, options_in_ci(project, root.folder))
        if not any(map(_PACKAGES.match, given)):
            others = (c for c in crates if c not in packages and _root_of(c, crates) == root)
            # A feature may be that of a member which the change does not affect.
            names = [] if any(w.startswith(("--features", "-F")) for w in options) else others
            options += ["--workspace", *(f"--exclude={c.name}" for c in names if c.name)]
        yield Cargo(project, root.folder, ("cargo", "test"), tuple(options), harness, {})


def _root_of(crate: Package, crates: Sequence[Package]) -> Package:
    for root in reversed(crates):
        excluded = map(root.path, strings(table(root.manifest, "workspace").get("exclude")))
        is_member = root.holds(crate.folder) and not any(lies_in(crate.folder, e) for e in excluded)
        if "workspace" in root.manifest and is_member:
            return root
    return crate


def _may_have_tests(project: Project, path: str) -> bool:
    return "tests" in path.split("/") or bool(_HAS_TESTS.search(project.read(path) or b""))


def _split(arguments: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The options for Cargo, and those for the test harness."""
    words = tuple(word for word in arguments if word not in _OURS)
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


@dataclass(frozen=True)
class Build:
    done: Finished
    diagnostics: list[Diagnostic]
    roots: dict[str, str]
    """The root source file of each test binary, by the binary's file name."""
    has_doctests: bool


@dataclass(frozen=True)
class Cargo(ExcludingRunner):
    project: Project
    folder: str
    start: tuple[str, ...]
    options: tuple[str, ...]
    harness_options: tuple[str, ...]
    env: dict[str, str]
    name = "cargo test"
    advice = "See that `cargo test` builds there, and choose its features after `--`."

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        build = self.build(workspace)
        if build.done.code:
            return not_built(build.done, build.diagnostics, trial)
        return self.test(workspace, build, self.exclusion.narrowed(trial), limits, ())

    def build(self, workspace: Workspace) -> Build:
        require_tool(self.start[0], workspace.root / self.folder, "Rust, with rustup")
        # What a sandboxed or graded build made must not reach another run.
        is_trusted = not (workspace.sandbox or self.project.secrets)
        is_first = is_trusted and not self.target(workspace).exists()
        store = dependencies.store_for(self.project, self.options) if is_first else None
        if store:
            dependencies.restore(store, self.target(workspace))
        # Without a lock file, each trial would ask the registry to resolve the versions anew.
        lock = workspace.root / self.folder / "Cargo.lock"
        resolved = self.target(workspace) / lock.name
        if resolved.exists() and not lock.exists():
            shutil.copy2(resolved, lock)
        options = [option for option in self.options if option != "--doc"]
        words = ["--no-run", "--message-format=json", *options]
        done = self._cargo(workspace, words, Limits(self.project.settings.timeout))
        if lock.exists() and resolved.parent.exists():
            shutil.copy2(lock, resolved)
        lines = done.output.split("\n")
        messages = [json.loads(line) for line in lines if line.startswith('{"reason":')]
        if store and not done.code:
            dependencies.keep(store, self.target(workspace), messages)
        said = [line for line in lines if not line.startswith('{"reason":')]
        cause = [line for line in said if line.startswith("error")][:1]
        return Build(
            replace(done, output="\n".join(said + cause)),
            list(_diagnostics(messages, self.folder)),
            {
                Path(message["executable"]).name: message["target"]["src_path"]
                for message in messages
                if message.get("executable")
            },
            any(message["target"].get("doctest") for message in messages if _is_own(message)),
        )

    def test(
        self,
        workspace: Workspace,
        build: Build,
        trial: Trial,
        limits: Limits,
        options: Sequence[str],
    ) -> Run:
        options = [*self.options, *options, *([] if trial.fail_fast else ["--no-fail-fast"])]
        markers = PhaseMarkers(enough=libtest.FAILED if trial.fail_fast else None)
        runs: list[Run] = []
        for targets, filters in self._selections(workspace, build, trial):
            words = [*options, *targets, "--", *self.harness_options, *filters]
            done = self._cargo(workspace, words, limits, markers)
            results = numbered(self._results(workspace.root, build, done.output))
            whole = libtest.is_whole(done.output)
            runs.append(run := tested(done, results, whole, replace(trial, tests=None)))
            if done.excess or (trial.fail_fast and run.tests("failed")):
                break
        return self.exclusion.applied(accounting_for(trial, join(runs)))

    def target(self, workspace: Workspace) -> Path:
        return workspace.private / "target" / self.folder

    def doctest_id(self, name: str) -> str:
        """The id of a doctest. It omits the line number, which any edit above it would change."""
        found = _DOCTEST.match(name)
        return f"{_inside(self.folder, found[1])}::{found[2]}{_DOCTEST_MARK}" if found else name

    def _selections(
        self, workspace: Workspace, build: Build, trial: Trial
    ) -> Iterator[tuple[list[str], list[str]]]:
        """The targets and filters of each command. Doctests take other filters than the rest."""
        named = self.exclusion.tests if trial.tests is None else trial.tests
        if trial.tests is None and not named:
            yield [], []
            return
        chosen = [option for option in self.options if TARGETS.fullmatch(option)]
        examples = [test for test in named if _DOCTEST_MARK in test]
        names = [test.partition("::")[2] for test in named if test not in examples]
        if "--doc" not in chosen and (names or trial.tests is None):
            filters = [f"--skip={name}" for name in names if name] if trial.tests is None else names
            yield [] if chosen else ["--tests"], ["--exact", *filters] if all(filters) else []
        has_examples = "--doc" in chosen or (build.has_doctests and not chosen)
        if has_examples and (examples or trial.tests is None):
            words = self._words_for(workspace, examples) if examples else []
            if words or trial.tests is None:
                filters = [f"--skip={word}" for word in words] if trial.tests is None else words
                yield [] if chosen else ["--doc"], filters

    def _words_for(self, workspace: Workspace, examples: Collection[str]) -> list[str]:
        """rustdoc splits a filter at spaces, so each is the rarest word of a doctest's name."""
        options = [option for option in self.options if option != "--doc"]
        limits = Limits(self.project.settings.timeout)
        listed = self._cargo(workspace, [*options, "--doc", "--", "--list"], limits).output
        names = re.findall(r"^(.+): test$", listed, re.MULTILINE)
        ids = numbered((self.doctest_id(name), Result("missing", message=name)) for name in names)
        return [
            min(ids[test].message.split(), key=lambda word: sum(word in name for name in names))
            for test in examples
            if test in ids
        ]

    def _results(self, tree: Path, build: Build, output: str) -> Iterator[tuple[str, Result]]:
        _, *pieces = _SECTION.split(output)
        for binary, printed in zip(pieces[::2], pieces[1::2], strict=True):
            root = binary and build.roots.get(Path(binary).name, binary)
            if root and not libtest.has_harness(printed):
                failed = "error: test failed" in printed
                yield root, Result("failed" if failed else "passed", file=root)
            for line in libtest.lines_of(printed):
                result = Result(line.outcome, message=line.message)
                if root:
                    file = _file_of(tree, root, line.name)
                    yield f"{root}::{line.name}", replace(result, file=file)
                elif found := _DOCTEST.match(line.name):
                    file, number = _inside(self.folder, found[1]), int(found[3])
                    yield self.doctest_id(line.name), replace(result, file=file, line=number)

    def _cargo(
        self,
        workspace: Workspace,
        words: list[str],
        limits: Limits,
        markers: PhaseMarkers | None = None,
    ) -> Finished:
        env = self._environment(workspace)
        return watched(workspace, [*self.start, *words], env, limits, markers, self.folder)

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        target = str(self.target(workspace))
        return {
            "CARGO_PROFILE_DEV_DEBUG": os.environ.get("CARGO_PROFILE_DEV_DEBUG", "0"),
            "RUST_BACKTRACE": "0",
            **self.env,
            "CARGO_TARGET_DIR": target,
            "CARGO_BUILD_BUILD_DIR": target,
            "CARGO_TERM_COLOR": "never",
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            # In one order, which of a failing and a hanging test comes first is not left to chance.
            "RUST_TEST_THREADS": "1",
        }


def _is_own(message: dict[str, Any]) -> bool:
    """Whether it tells of a built target of the project, whose paths have been made relative."""
    return message["reason"] == "compiler-artifact" and not os.path.isabs(message["manifest_path"])


def _inside(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _file_of(tree: Path, root: str, name: str) -> str:
    """The file of the innermost module in a test's path that has one."""
    file, folder = root, PurePosixPath(root).parent
    for module in name.split("::")[:-1]:
        folder /= module
        file = next((f for f in (f"{folder}.rs", f"{folder}/mod.rs") if (tree / f).is_file()), file)
    return file


def _diagnostics(messages: list[dict[str, Any]], folder: str) -> Iterator[Diagnostic]:
    for message in (m["message"] for m in messages if m["reason"] == "compiler-message"):
        span = next((span for span in message["spans"] if span["is_primary"]), None)
        if span and message["level"] == "error":
            while span["expansion"] and span["expansion"]["macro_decl_name"] != "include!":
                span = span["expansion"]["span"]
            file = _inside(folder, span["file_name"])
            yield Diagnostic(file, span["line_start"], message["message"])


KIND = RunnerKind(
    tool="cargo",
    runner=Cargo,
    languages=("rust",),
    recognise=recognise,
    discover=discover,
    harness=replace(NO_FILES, sealed=("Cargo.toml", ".cargo")),
    toolchain=Toolchain(
        installations=(),
        # Not all of ~/.cargo, which holds the credentials for publishing.
        home_folders=(".rustup", ".cargo/git", ".cargo/registry", ".cargo/config.toml"),
        folder_variables=("RUSTUP_HOME", "CARGO_HOME/git", "CARGO_HOME/registry"),
        passed_variables=("RUSTUP_TOOLCHAIN",),
    ),
)
