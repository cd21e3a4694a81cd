"""Choosing the commands that run the tests of Python packages, each test once.

A launch is one such command. Those that the project declares, in CI or a task runner, come before
the conventional ones. They are read at the base, so that a change cannot narrow its own tests.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....core.project import Project
from ....languages.syntax import language_of
from ....project.manifests import files_named
from ....project.memo import once_per_project
from ....project.packages import Package, lies_in, package_of, packages_of
from ....project.testfiles import is_named_as_test, tests_of
from ...baseline import base_files
from .arguments import PythonArguments
from .declared import CI, declared_launches
from .launch import PythonLaunch
from .reach import place_of, pytest_settings, reached
from .usual import has_module, usual_launches


def launches_for(project: Project, packages: Sequence[Package]) -> list[PythonLaunch]:
    judged = [package for package in packages if package.kind == "python"]
    if not judged:
        return []
    known = _known_launches(project)
    if (folders := tuple(package.folder for package in judged)) not in known:
        known[folders] = _LaunchChooser(project).launches(judged)
    return known[folders]


@once_per_project
def _known_launches(_: Project) -> dict[tuple[str, ...], list[PythonLaunch]]:
    """A cache by package folders, since each Python runner asks for the same launches."""
    return {}


class _LaunchChooser:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._tests: dict[str, list[str]] = defaultdict(list)
        for path in project.files:
            is_test = path.endswith(".py") and tests_of(project).holds_tests(path)
            if is_test and (owner := package_of(project, path)):
                self._tests[owner.folder].append(path)
        self._changed = project.change.files if project.change else ()
        self._current = self._at_base = declared_launches(project)
        if any(language_of(file.name) is None for file in self._changed):
            self._at_base = declared_launches(replace(project, overlay=base_files(project)))

    def launches(self, packages: Sequence[Package]) -> list[PythonLaunch]:
        chosen: list[PythonLaunch] = []
        served: list[set[str]] = []
        for package in packages:
            for launch in self._for_package(package):
                if launch not in chosen:
                    chosen.append(launch)
                    served.append(set())
                served[chosen.index(launch)].add(package.folder)
        suites = [
            replace(launch, ignored=tuple(self._other_packages_tests(launch, folders)))
            for launch, folders in zip(chosen, served, strict=True)
        ]
        return self._narrowed_by_the_user(suites)

    def _for_package(self, package: Package) -> list[PythonLaunch]:
        tests = self._tests.get(package.folder)
        if not tests:
            usual = PythonLaunch("pytest", package.folder, ("-m", "pytest"))
            return [usual] if self._may_have_unseen_tests(package) else []
        # The delivery does not configure its own audit, unless it brings the package's first tests.
        added = {file.path for file in self._changed if file.old_path is None}
        declared = (
            self._current
            if added.issuperset(tests)
            else list(map(self._with_new_targets, self._at_base))
        )
        if found := self._declared_for(package, tests, declared):
            return found
        return (
            []
            if self._is_incidental(package)
            else usual_launches(self._project, package.folder, tests)
        )

    def _may_have_unseen_tests(self, package: Package) -> bool:
        """Doctests, and tests that a program makes, are found only by running pytest."""
        project = self._project
        settings = pytest_settings(project, package.folder) or {}
        if any(word.startswith("--doctest") for word in settings.get("addopts", ())):
            return True
        named = (path for path in project.files if path.endswith(".py") and is_named_as_test(path))
        return len(packages_of(project)) == 1 and (any(named) or "python_functions" in settings)

    def _with_new_targets(self, launch: PythonLaunch) -> PythonLaunch:
        """A command of the base, with the tests that the change adds to it or moves."""
        project, old = self._project, PythonArguments.parse(launch.tool, launch.arguments)
        if launch in self._current or old.targets[:1] in ((), ("discover",)):
            return launch
        targets = [target for target in old.targets if place_of(project, launch, target)]
        place = launch.tool, launch.folder, launch.source
        edited = (one for one in self._current if one not in self._at_base)
        if new := next(
            (one for one in edited if (one.tool, one.folder, one.source) == place), None
        ):
            more = PythonArguments.parse(new.tool, new.arguments).targets
            targets = [*targets, *more] if more else []
        return replace(launch, arguments=PythonArguments(old.options, _outermost(targets)).words())

    def _declared_for(
        self, package: Package, tests: list[str], declared: list[PythonLaunch]
    ) -> list[PythonLaunch]:
        """The command that runs most tests, and those declared beside it that run the rest."""
        project = self._project
        usable = (
            (launch, reached(project, launch, tests))
            for launch in declared
            if launch.tool != "pytest" or has_module(project, launch.folder, "pytest")
        )
        found = [(launch, files) for launch, files in usable if files]
        found.sort(key=lambda one: (one[0].source == CI, not package.holds(one[0].folder)))
        if not found:
            return []
        found = [one for one in found if one[0].source == found[0][0].source]
        # An option that another command does without may choose tests, as `--benchmark-only` does.
        found.sort(key=lambda one: len(one[0].arguments) - len(_targets(one[0])))
        found.sort(key=lambda one: (self._is_opt_in(one[0]), -len(one[1]), not _excludes(one[0])))
        (main, covered), *others = found
        everything = reached(project, _with_targets(main, ()), tests)
        chosen = [main]
        for launch, files in others:
            is_usual = launch.source != CI or files <= everything
            if is_usual and not self._is_opt_in(launch) and covered.isdisjoint(files):
                chosen.append(launch)
                covered |= files
        # A CI step that runs under half of the test files is not the project's test command.
        if main.source == CI and 2 * len(covered) < len(everything):
            return []
        return _merged(chosen)

    def _is_opt_in(self, launch: PythonLaunch) -> bool:
        """Whether it picks tests by a mark, or switches more on by an option of the project's own.

        Those are often the tests that need a service or cost money.
        """
        given = PythonArguments.parse(launch.tool, launch.arguments)
        own = [option[0].encode() for option in given.options if option[0].startswith("--")]
        conftests = map(
            self._project.read, files_named(self._project, "conftest.py") if own else ()
        )
        quoted = (name + quote for name in own for quote in (b"'", b'"'))
        return given.picks_a_few or any(map(b"".join(filter(None, conftests)).count, quoted))

    def _is_incidental(self, package: Package) -> bool:
        """Whether it is a few unchanged scripts in another language's project."""
        others = (one for one in packages_of(self._project) if one.kind != "python")
        if package.name or not any(one.holds(package.folder) for one in others):
            return False
        if any(file.name.endswith(".py") and package.holds(file.name) for file in self._changed):
            return False
        languages = Counter(map(language_of, filter(package.holds, self._project.files)))
        del languages[None]
        return 2 * languages["python"] <= languages.total()

    def _other_packages_tests(self, launch: PythonLaunch, served: set[str]) -> Iterator[str]:
        """The tests within a command's reach that belong to packages which it does not serve."""
        for folder, tests in self._tests.items():
            if folder not in served and (files := reached(self._project, launch, tests)):
                encloses = any(lies_in(inner, folder) for inner in (launch.folder, *served))
                yield from sorted(files) if encloses else [folder]

    def _narrowed_by_the_user(self, suites: list[PythonLaunch]) -> list[PythonLaunch]:
        """Paths after `--` replace the project's own, in the suite that starts nearest to them."""
        project = self._project
        given = PythonArguments.parse("pytest", project.runner_args, project.root).targets
        paths = [word.partition("::")[0] for word in given]
        paths = [path for path in paths if os.path.exists(project.root / path)]
        if not paths:
            return suites
        paths = [os.path.relpath(project.root / path, project.root) for path in paths]
        around = (one for one in suites if all(lies_in(path, one.folder) for path in paths))
        anywhere = PythonLaunch("pytest", ".", ("-m", "pytest"))
        nearest = max(around, key=lambda one: len(one.folder), default=anywhere)
        if nearest.tool == "unittest":
            return [replace(nearest, arguments=(), ignored=())]
        return [replace(_with_targets(nearest, ()), ignored=())]


def _merged(launches: list[PythonLaunch]) -> list[PythonLaunch]:
    """Runs of pytest that differ only in their paths become one, which starts only once."""
    merged: list[PythonLaunch] = []
    for launch in launches:
        bare = _with_targets(launch, ())
        alike = [at for at, one in enumerate(merged) if _with_targets(one, ()) == bare]
        if alike and launch.tool == "pytest" and _targets(launch) and _targets(merged[alike[0]]):
            merged[alike[0]] = _with_targets(launch, _targets(merged[alike[0]]) + _targets(launch))
        else:
            merged.append(launch)
    return merged


def _outermost(targets: list[str]) -> tuple[str, ...]:
    paths = list(dict.fromkeys(map(os.path.normpath, targets)))
    return tuple(a for a in paths if not any(a != b and lies_in(a, b) for b in paths))


def _targets(launch: PythonLaunch) -> tuple[str, ...]:
    return PythonArguments.parse(launch.tool, launch.arguments).targets


def _with_targets(launch: PythonLaunch, targets: tuple[str, ...]) -> PythonLaunch:
    options = PythonArguments.parse(launch.tool, launch.arguments).options
    return replace(launch, arguments=PythonArguments(options, targets).words())


def _excludes(launch: PythonLaunch) -> bool:
    return bool(PythonArguments.parse(launch.tool, launch.arguments).values("-m", "--exclude-tag"))
