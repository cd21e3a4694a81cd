"""The builds that a suite may need, so that old output never stands in for the edited source."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from ....core.project import Project
from ....project.imports import imports_of
from ....project.memo import once_per_project
from ....project.packages import Package, judged_packages, lies_in
from ....project.testfiles import tests_of
from ...runner import Run, Trial
from ...workspace import Workspace
from .packages import (
    build_output,
    has_built_entry,
    in_order,
    members_of,
    package_around,
    used_by,
)
from .steps import ShellStep, script_steps

_OUTPUT = re.compile(r"\b(dist|build|out|lib)\b")
_VERSIONS_KEPT = 3

_Files = dict[str, tuple[bytes, int]]
"""The contents and the mode of each file, by path."""


class Builds:
    """The builds of the package in `folder`, and of the project's own packages that it uses."""

    def __init__(self, project: Project, folder: str) -> None:
        self._project, self._folder = project, folder
        self._home = home = package_around(project, folder)
        inner = (one for one in members_of(project) if lies_in(one.folder, folder))
        users = [*filter(None, [home]), *(one for one in inner if has_built_entry(project, one))]
        used = in_order(project, used_by(project, users))
        built = sorted(
            (one for one in used if "build" in one.package_json.scripts), key=lambda p: p == home
        )
        self._old = {package: build_output(project, package) for package in built}
        # What the change cannot have outdated is used as it is, as the project's own command does.
        judged = judged_packages(project)
        self._current = {one for one in built if self._old[one] and one not in judged}
        self.needed: Sequence[Package] | None = None if built else ()
        """The packages that the tests need built.

        None until a run of the whole suite has shown them.
        """

    @property
    def all(self) -> list[Package]:
        return [package for package in self._old if package not in self._current]

    @property
    def used(self) -> list[Package]:
        return [package for package in self.all if package != self._home]

    def probe(self) -> str | None:
        """A test file that imports one of the `used` packages, and so may show the need of them."""
        project, used = self._project, self.used
        for path in project.files if used else ():
            if lies_in(path, self._folder) and tests_of(project).holds_tests(path):
                homes = {package_around(project, p) for p in imports_of(project).closure([path])}
                if package_around(project, path) not in used and not homes.isdisjoint(used):
                    return path
        return None

    def to_try(self, run: Run) -> Iterator[list[Package]]:
        """The builds that may fix a red run: those of the packages that it uses, then its own."""
        yield self.used
        if self._home in self.all and self._may_use_own_output(self._home, run):
            yield self.all

    def reached_by(self, path: str) -> bool:
        """Whether an edit of this file makes a trial build anything."""
        built = (*(self.needed or ()), *self._current)
        return any(self._is_input(path, package) for package in built)

    def run(
        self,
        workspace: Workspace,
        trial: Trial,
        packages: Collection[Package],
        execute: Callable[[ShellStep], bool],
    ) -> None:
        """Remove old output and build `packages`, until `execute` says that a step failed."""
        for package, old in self._old.items():
            edits = {
                path: data for path, data in trial.files.items() if self._is_input(path, package)
            }
            if package in self._current and not edits:
                continue
            for path in old:
                with suppress(ValueError):  # Behind a link that leaves the project, it is not ours.
                    workspace.mirror.write(path, None)
            if package in packages or package in self._current:
                version = hashlib.sha256(repr(sorted(edits.items())).encode()).hexdigest()
                if not self._build(workspace, package, version, execute):
                    return

    def _build(
        self,
        workspace: Workspace,
        package: Package,
        version: str,
        execute: Callable[[ShellStep], bool],
    ) -> bool:
        steps = script_steps(self._project, package.folder, "build")
        if package == self._home:  # Nearly every trial edits it.
            return all(map(execute, steps))
        versions = _built(self._project).setdefault(package.folder, {})
        if (files := versions.pop(version, None)) is not None:
            for path, (data, mode) in files.items():
                workspace.mirror.write(path, data)
                (workspace.root / path).chmod(mode)
        else:
            earlier = workspace.mirror.changed()
            if not all(map(execute, steps)):
                return False
            files = self._made(workspace, package, set(earlier))
        versions[version] = files
        for oldest in list(versions)[:-_VERSIONS_KEPT]:
            versions.pop(oldest, None)
        return True

    def _made(self, workspace: Workspace, package: Package, earlier: Collection[str]) -> _Files:
        def is_output(path: str) -> bool:
            is_new = path not in earlier and not lies_in(path, "..")
            return is_new or any(lies_in(path, old) for old in self._old[package])

        paths = {
            path: workspace.root / path for path in filter(is_output, workspace.mirror.changed())
        }
        return {
            path: (file.read_bytes(), file.stat().st_mode)
            for path, file in paths.items()
            if file.is_file()
        }

    def _is_input(self, path: str, package: Package) -> bool:
        """Whether a file may affect a build. Only files of unrelated packages are known not to."""
        home = package_around(self._project, path)
        return not home or home.holds(package.folder) or home in used_by(self._project, [package])

    def _may_use_own_output(self, home: Package, run: Run) -> bool:
        """An application's build is slow, and a test that is simply red is no reason to try it."""
        messages = [*run.errors.values(), *(result.message for result in run.results.values())]
        named = any(map(_OUTPUT.search, messages if run.results else [*messages, run.output]))
        return named or bool(self._old[home]) or has_built_entry(self._project, home)


@once_per_project
def _built(project: Project) -> dict[str, dict[str, _Files]]:
    """The cached output of builds, by the package's folder and the edits that it was built with."""
    return {}
