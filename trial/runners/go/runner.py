"""`go test`. A subtest counts as part of the test that runs it, unless it is a suite's method."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_dir

from ....core.disk import decoded
from ....core.project import Project
from ....project.packages import Package, lies_in, package_of, packages_of
from ...combined import join
from ...command import Command
from ...compiled.diagnostics import diagnostics_in
from ...compiled.outcome import (
    Diagnostic,
    ExcludingRunner,
    first_errors,
    not_built,
    tested,
)
from ...compiled.tool import require_tool, watched
from ...kinds import NO_FILES, RunnerKind, Toolchain
from ...limits import Limits
from ...process import Finished
from ...runner import Result, Run, Trial, accounting_for
from ...workspace import Workspace
from . import output as gotest

_MOST_PANICS = 8
_USE = re.compile(r'^\s*(?:use\s+)?"?(\.[^\s"]*)', re.MULTILINE)
_NOT_BUILT = re.compile(r"^FAIL\s+(\S+) \[(?:build|setup) failed\]$", re.MULTILINE)
_BUILT = re.compile(r"^ok\s", re.MULTILINE)
_TAKES_A_VALUE = re.compile(
    r"--?(run|skip|bench|benchtime|count|cpu|parallel|timeout|tags|p|o|vet|exec|list|fuzz\w*|mod"
    r"|modfile|overlay|shuffle|trace|outputdir|coverpkg|covermode|\w+profile(rate)?|\w+flags|C)"
)


def recognise(project: Project, command: Command) -> "Go | None":
    if Path(command.words[0]).name == "go" and command.words[1:2] == ("test",):
        words = (*command.words[2:], *project.runner_args)
        return Go(project, ".", command.words[0], *_split(words, (".",)), command.env)
    return None


def discover(project: Project, packages: Sequence[Package]) -> Iterator["Go"]:
    """One suite for each `go.work`, and one for each module that none of them uses."""
    modules = [package for package in packages if package.kind == "go"]
    tests = (path for path in project.files if path.endswith("_test.go"))
    tested_modules = {owner.folder for path in tests if (owner := package_of(project, path))}
    used: set[str] = set()
    for package in modules:
        work = decoded(project.read(package.path("go.work")) or b"", "replace")
        members = {package.path(folder): folder for folder in _USE.findall(work)}
        is_alone = not members and package.folder not in used
        used |= members.keys()
        members = {package.folder: "."} if is_alone else members
        # The pattern `work` would say the same, but needs Go 1.25.
        patterns = [f"{members[m].rstrip('/')}/..." for m in members if m in tested_modules]
        if patterns:
            env = {"GOWORK": "off"} if is_alone and used else {}
            yield Go(project, package.folder, "go", *_split(project.runner_args, patterns), env)


@dataclass(frozen=True)
class Go(ExcludingRunner):
    """A package builds as a whole, so leaving a file out leaves out all of its folder."""

    project: Project
    folder: str
    program: str
    patterns: tuple[str, ...]
    flags: tuple[str, ...]
    env: dict[str, str]
    name = "go test"
    advice = "See that `go vet ./...` passes there, and give any build tags after `--`."

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        trial = self.exclusion.narrowed(trial)
        built = self.build(workspace, trial, ())
        if not built.code:
            return self.test(workspace, trial, limits, ())
        unbuilt = not_built(built, self.diagnostics(workspace, built), trial)
        errors = {**unbuilt.errors, **self._errors_of_test_files(workspace, built)}
        if trial.fail_fast or not _BUILT.search(built.output):
            return replace(unbuilt, errors=errors)
        rest = self.without((), errors).test(workspace, trial, limits, ())
        ending = "broken" if rest.ending == "finished" else rest.ending
        return replace(rest, ending=ending, errors=errors, output=rest.output + built.output)

    def build(self, workspace: Workspace, trial: Trial, options: Sequence[str]) -> Finished:
        """Compile, vet and link the tests, and start none."""
        require_tool(self.program, workspace.root / self.folder, "Go")
        packages = self._packages(workspace, trial)
        command = self._command(["-exec=true", *options], packages) if packages else ["true"]
        return self._start(workspace, command, Limits(self.project.settings.timeout))

    def diagnostics(self, workspace: Workspace, built: Finished) -> list[Diagnostic]:
        return list(diagnostics_in(built.output, workspace.root, self.folder))

    def test(
        self, workspace: Workspace, trial: Trial, limits: Limits, options: Sequence[str]
    ) -> Run:
        # In one order, which of a failing and a hanging package comes first is not left to chance.
        options = ["-json", "-p=1", *options, *["-failfast"] * trial.fail_fast]
        selection = [] if trial.tests is None else [f"-run={_matching(trial.tests)}"]
        # A name is not unique across packages, so one with tests to skip has a command of its own.
        skipped = self._by_package(self.exclusion.tests)
        packages = self._packages(workspace, trial)
        rest = [package for package in packages if package not in skipped]
        pending = [([package], skipped[package]) for package in packages if package in skipped]
        pending = [(rest, []), *pending] if rest else pending
        runs: list[Run] = []
        for restarts_left in reversed(range(len(pending) + _MOST_PANICS)):
            if not pending or (runs and (runs[-1].running or _stops(trial, runs[-1]))):
                break
            packages, skip = pending.pop(0)
            flags = [*selection, *([f"-skip={_matching(skip)}"] if skip else [])]
            done = self._start(workspace, self._command(options, packages, flags), limits)
            run, panicked = self._read(workspace, done, trial, restarts_left > len(pending))
            runs.append(run)
            pending += [([package], [*skip, *ran]) for package, ran in panicked.items()]
        return accounting_for(trial, join(runs))

    def ignored_files(self, workspace: Workspace, files: Iterable[str]) -> set[str]:
        """The files beside these that the build constraints leave out."""
        packages = list(self._by_package(files))
        return set(self._list(workspace, "{{range .IgnoredGoFiles}}@/{{.}}\n{{end}}", packages))

    def _read(
        self, workspace: Workspace, done: Finished, trial: Trial, may_restart: bool
    ) -> tuple[Run, dict[str, list[str]]]:
        """The run, and for each package that a panic ended, the tests that had already
        run in it.
        """
        events, tree = gotest.events_in(done.output), workspace.root
        results: dict[str, Result] = {}
        panicked, unfinished = {}, gotest.unfinished(events)
        for package in dict.fromkeys(event["Package"] for event in events if "Test" in event):
            folder = self._folder_of(package)
            places = gotest.places_of_tests(tree, tree / folder)
            results |= (own := dict(gotest.results_of(package, events, places)))
            ended = [test for test in own if own[test].outcome != "missing"]
            failed = any(result.outcome == "failed" for result in own.values())
            if package in unfinished and failed and may_restart and not done.excess:
                panicked[self._relative(folder)] = ended
                unfinished.remove(package)
        said = "".join(event.get("Output", "") for event in events) or done.output
        whole = replace(trial, tests=None)
        return tested(replace(done, output=said), results, not unfinished, whole), panicked

    def _packages(self, workspace: Workspace, trial: Trial) -> list[str]:
        """The packages that hold the trial's tests, without those that are left out."""
        left_out = {self._relative(posixpath.dirname(file)) for file in self.exclusion.files}
        if trial.tests is not None and all(".go::" in test for test in trial.tests):
            here = workspace.root / self.folder
            chosen = [p for p in self._by_package(trial.tests) if any(here.glob(f"{p}/*_test.go"))]
        elif left_out or self.exclusion.tests:
            chosen = list(map(self._relative, self._list(workspace, "@", self.patterns)))
        else:
            return list(self.patterns)
        return [package for package in chosen if package not in left_out]

    def _by_package(self, tests: Iterable[str]) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for test in tests:
            if lies_in(folder := posixpath.dirname(test.partition("::")[0]) or ".", self.folder):
                packages[self._relative(folder)].append(test)
        return dict(packages)

    def _errors_of_test_files(self, workspace: Workspace, built: Finished) -> dict[str, str]:
        """An error for each test file that did not build: its package's first, or else
        the first of all.
        """
        errors = first_errors(self.diagnostics(workspace, built))
        found: dict[str, str] = {}
        for folder in map(self._folder_of, _NOT_BUILT.findall(built.output)):
            own = (errors[file] for file in errors if (posixpath.dirname(file) or ".") == folder)
            error = next(own, None) or next(iter(errors.values()), built.output.strip())
            files = sorted((workspace.root / folder).glob("*_test.go"))
            found |= {file.relative_to(workspace.root).as_posix(): error for file in files}
        return {file: errors.get(file, error) for file, error in found.items()}

    def _list(self, workspace: Workspace, template: str, packages: Sequence[str]) -> list[str]:
        """Paths from the project's root. In the template, `@` is the folder of a package."""
        flags = _build_tags(self.flags)
        listing = template.replace("@", "@ {{$.Dir}}/.")
        command = [self.program, "list", "-e", *flags, "-f", listing, *packages]
        done = self._start(workspace, command, Limits(self.project.settings.timeout))
        return [posixpath.normpath(p) for p in re.findall(r"^@ (.+)$", done.output, re.MULTILINE)]

    def _start(self, workspace: Workspace, command: list[str], limits: Limits) -> Finished:
        # A sandbox hides the user's build cache, and would start each trial with an empty one.
        own = {"GOCACHE": str(workspace.private / "go-build")} if workspace.sandbox else {}
        return watched(workspace, command, self.env | own, limits, folder=self.folder)

    def _command(
        self, options: Sequence[str], packages: Sequence[str], last: Sequence[str] = ()
    ) -> list[str]:
        end = self.flags.index("-args") if "-args" in self.flags else len(self.flags)
        start = [self.program, "test", "-count=1", "-ldflags=-w", *options]
        return [*start, *packages, *self.flags[:end], *last, *self.flags[end:]]

    def _relative(self, folder: str) -> str:
        return "./" + posixpath.relpath(folder or ".", self.folder)

    def _folder_of(self, package: str) -> str:
        """From the project's root, for an import path."""
        modules = (one for one in packages_of(self.project) if one.kind == "go" and one.name)
        around = [module for module in modules if lies_in(package, module.name)]
        module = max(around, key=lambda module: len(module.name), default=Package(".", "go"))
        return module.path(package.removeprefix(module.name).lstrip("/"))


def _split(words: Sequence[str], default: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The patterns of packages in a command, and its flags."""
    patterns: list[str] = []
    flags: list[str] = []
    for word in words:
        is_value = bool(flags) and _TAKES_A_VALUE.fullmatch(flags[-1]) is not None
        is_flag = word.startswith("-") or is_value or "-args" in flags
        (flags if is_flag else patterns).append(word)
    return tuple(patterns or default), tuple(flags)


def _build_tags(flags: Sequence[str]) -> list[str]:
    return [
        f"-tags={tags}" for tags in re.findall(r"(?:^|\0)--?tags[=\0]([^\0]*)", "\0".join(flags))
    ]


def _matching(tests: Iterable[str]) -> str:
    names = dict.fromkeys(test.rpartition("::")[2] for test in tests)
    return "|".join("^" + name.replace("/", "$/^") + "$" for name in names)


def _stops(trial: Trial, run: Run) -> bool:
    return run.ending in ("timeout", "memory") or (trial.fail_fast and bool(run.tests("failed")))


KIND = RunnerKind(
    tool="go",
    runner=Go,
    languages=("go",),
    recognise=recognise,
    discover=discover,
    harness=replace(NO_FILES, sealed=("go.work",)),
    toolchain=Toolchain(
        installations=("go",),
        home_folders=(".config/go", "go/pkg/mod"),
        folder_variables=("GOROOT", "GOMODCACHE"),
        passed_variables=("GOPATH", "GOFLAGS"),
        build_caches=lambda: [Path(os.environ.get("GOCACHE") or user_cache_dir("go-build"))],
    ),
)
