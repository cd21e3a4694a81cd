"""The suites of Node.js packages, where no command is given: found from scripts, CI and imports."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from ....core.project import Project
from ....languages.syntax import language_of
from ....project.ci import ci_steps
from ....project.memo import once_per_project
from ....project.packages import Package, lies_in
from ....project.testfiles import is_test, tests_of
from .launch import LANGUAGES, NodeLaunch, command_for, launches_in
from .packages import MODULES, members_of, node_packages, package_around
from .steps import ShellStep, script_steps, steps_of
from .tools import node_tools

_TEST_SCRIPT = re.compile(r"(^|[:_-])(tests?|unit)($|[:_-])")
_END_TO_END = re.compile(r"\b(e2e|end-to-end|playwright|cypress)\b")
_EXPRESSION = "${{"


def suites_of(project: Project, packages: Collection[Package]) -> list[NodeLaunch]:
    """The launches that test these packages."""
    folders = {package.folder for package in packages if package.kind == "node"}
    homes = ((launch, package_around(project, launch.folder)) for launch in _suites(project))
    return [launch for launch, home in homes if home is None or home.folder in folders]


@once_per_project
def _suites(project: Project) -> list[NodeLaunch]:
    """An outer package comes first, so its script decides how the members that it names are run."""
    found: list[NodeLaunch] = []
    end_to_end: list[NodeLaunch] = []
    packages = node_packages(project).values()
    outermost = [one for one in packages if not _outer_packages(project, one)]
    for package in dict.fromkeys([*outermost, *members_of(project), *packages]):
        around = [launch for launch in found if lies_in(package.folder, launch.folder)]
        is_run = any(launch.folder == package.folder for launch in found)
        if is_run or (around and not _stands_alone(project, package)):
            continue
        scripted = _of_script(project, package, "test")
        if package in outermost:
            found += scripted
        own = scripted or _without_script(project, package, guess=not around)
        others = [one for one in _in_ci(project, package) if one.tool not in {o.tool for o in own}]
        for launch in (*own, *others) if _tests_in(project, package.folder) else ():
            if launch not in found:
                (end_to_end if _is_end_to_end(launch) else found).append(launch)
    # A runner that is pointed at no tests would only add its start to each trial.
    tested = [one for one in found if one.program.member is None or _tests_in(project, one.folder)]
    return tested or end_to_end


def _outer_packages(project: Project, package: Package) -> list[Package]:
    packages = node_packages(project).values()
    return [other for other in packages if other != package and other.holds(package.folder)]


def _stands_alone(project: Project, package: Package) -> bool:
    """A package that is neither a member nor installed is an example, or part of the outer one."""
    return package in members_of(project) or (project.root / package.folder / MODULES).is_dir()


def _tests_in(project: Project, folder: str) -> list[str]:
    """The files that may be tests. The guess is generous, since a run will tell."""
    inside = (p for p in project.files if lies_in(p, folder) and language_of(p) in LANGUAGES)
    return [path for path in inside if is_test(path) or tests_of(project).holds_tests(path)]


def _of_script(project: Project, package: Package, name: str) -> list[NodeLaunch]:
    return launches_in(script_steps(project, package.folder, name))


def _without_script(project: Project, package: Package, guess: bool) -> Sequence[NodeLaunch]:
    """For a package whose `test` script starts no known runner."""
    if in_ci := _in_ci(project, package):
        return in_ci
    names = [name for name in package.package_json.scripts if _TEST_SCRIPT.search(name)]
    scripted = [
        launches
        for name in names
        if not _END_TO_END.search(name)
        and (launches := _of_script(project, package, name))
        and not any(map(_is_end_to_end, launches))
    ]
    if scripted:
        return min(scripted, key=lambda launches: sum(len(one.arguments) for one in launches))
    for line in _guesses(project, package) if guess else ():
        if launches := launches_in(steps_of(project, line, ShellStep("."))):
            return launches
    return []


def _guesses(project: Project, package: Package) -> Iterator[str]:
    enter = ShellStep(package.folder).line
    if package.path("nx.json") in project.files:
        yield f"{enter} nx run-many -t test"
    tests = _tests_in(project, package.folder)
    # Members that have a script of their own are tested by that.
    own = [path for path in tests if not _has_inner_script(project, package, path)]
    usual = [path for path in own if not _END_TO_END.search(posixpath.dirname(path))]
    for tool in node_tools().values():
        if usual and tool.workspace_file and package.path(tool.workspace_file) in project.files:
            yield f"{enter} {tool.command}"
    yield from filter(None, (command_for(project, usual), command_for(project, own)))


def _has_inner_script(project: Project, package: Package, path: str) -> bool:
    home = package_around(project, path)
    return home is not None and home != package and "test" in home.package_json.scripts


def _in_ci(project: Project, package: Package) -> list[NodeLaunch]:
    """For each tool, the launch in this package with the fewest arguments, so with most tests."""
    own = (one for one in _ci_launches(project) if one.folder == package.folder)
    fewest_last = sorted(own, key=lambda launch: -len(launch.arguments))
    return list({launch.tool: launch for launch in fewest_last}.values())


@once_per_project
def _ci_launches(project: Project) -> list[NodeLaunch]:
    """The test commands in CI.

    Each is taken alone, since a step's other lines must not run here.
    """
    found = []
    for step in ci_steps(project):
        entered: list[str] = []
        for line in map(str.strip, re.split(r"\n|&&", step.script.replace("\\\n", " "))):
            if line.startswith("cd "):
                entered.append(line)
            elif _EXPRESSION not in line and not _END_TO_END.search(line):
                whole = " && ".join([*entered, line])
                found += launches_in(steps_of(project, whole, ShellStep(step.folder)))
    return [launch for launch in found if not _is_end_to_end(launch)]


def _is_end_to_end(launch: NodeLaunch) -> bool:
    return node_tools()[launch.tool].end_to_end or bool(_END_TO_END.search(launch.folder))
