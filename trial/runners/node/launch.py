"""Finding the test runners in a command, behind package managers and the scripts of packages."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ....core.project import Project
from ....languages.syntax import language_of
from ....project.packages import Package
from ...command import Command
from .packages import package_around
from .steps import ShellStep, script_steps, steps_of, words_in
from .tools import NodeTool, node_tools

LANGUAGES = ("javascript", "typescript")

_TYPE_CHECKER = re.compile(r"(.*/)?(tsc|vue-tsc|tsgo)")


@dataclass(frozen=True)
class NodeLaunch:
    tool: str
    program: ShellStep
    arguments: tuple[str, ...]
    before: tuple[ShellStep, ...] = ()
    """What prepares or checks the code first, such as a build."""
    after: tuple[ShellStep, ...] = ()
    """The type checks that follow."""

    @property
    def folder(self) -> str:
        return self.program.member or self.program.folder


def checks_types(step: ShellStep) -> bool:
    return step.is_simple and bool(_TYPE_CHECKER.fullmatch(step.words[0]))


def launches_of(project: Project, command: Command) -> list[NodeLaunch]:
    shell = command.words[:2] == ("sh", "-c") and command.words[2:]
    line = command.words[2].removesuffix(' "$@"') if shell else shlex.join(command.words)
    assignments = tuple(f"{name}={shlex.quote(value)}" for name, value in command.env.items())
    return launches_in(steps_of(project, line, ShellStep(".", assignments)))


def launches_in(steps: Iterable[ShellStep]) -> list[NodeLaunch]:
    found = [_launch(step) or step for step in steps]
    launches = []
    for place, launch in enumerate(found):
        if isinstance(launch, NodeLaunch):
            after = filter(checks_types, _serving(launch, found[place + 1 :]))
            before = _serving(launch, found[:place])
            launches.append(replace(launch, before=before, after=tuple(after)))
    return launches


def command_for(project: Project, tests: Iterable[str]) -> str | None:
    """A command that runs these test files, by what they import or their package depends on."""
    texts = {path: project.read(path) or b"" for path in tests if language_of(path) in LANGUAGES}
    homes = Counter(package_around(project, path) for path in texts)
    package = max(homes, key=homes.__getitem__, default=None) or Package(".", "node")
    # An end-to-end tool wins a tie, since a package with such tests often depends on another too.
    tools = dict(sorted(node_tools().items(), key=lambda item: not item[1].end_to_end))
    users = {name: [p for p in texts if _imports(texts[p], tools[name])] for name in tools}
    votes = Counter({name: len(paths) for name, paths in users.items()})
    installed = package.package_json.all_dependencies if texts else ()
    votes.update(name for name in tools if tools[name].has_globals and name in installed)
    tool, count = votes.most_common(1)[0]
    if not count:
        return None
    enter = f"cd {shlex.quote(package.folder)} && "
    scripted = {
        name: launch
        for name in package.package_json.scripts
        for launch in launches_in(script_steps(project, package.folder, name))[:1]
        if launch.tool == tool
    }
    if scripted and tools[tool].prefers_script:
        plainest = min(scripted, key=lambda name: len(scripted[name].arguments))
        return f"{enter}npm run {shlex.quote(plainest)}"
    files = [posixpath.relpath(p, package.folder) for p in users[tool] if tools[tool].needs_files]
    return enter + shlex.join([*tools[tool].command.split(), *files])


def _imports(text: bytes, tool: NodeTool) -> bool:
    return any(re.search(rb"""['"]%b['"]""" % re.escape(m.encode()), text) for m in tool.modules)


def _launch(step: ShellStep) -> NodeLaunch | None:
    for name, tool in node_tools().items() if step.is_simple and step.words[0] != "sh" else ():
        if found := tool.program.search(" ".join(step.words)):
            length = len(words_in(found.string[: found.end()]))
            program, rest = step.words[:length], step.words[length:]
            arguments = tuple(word for word in rest if word != tool.subcommand)
            return NodeLaunch(name, replace(step, words=program), arguments)
    return None


def _serving(launch: NodeLaunch, others: Iterable[NodeLaunch | ShellStep]) -> tuple[ShellStep, ...]:
    """The steps around a launch, without other test runners and the steps of other members."""
    own = launch.program.member
    steps = (step for step in others if isinstance(step, ShellStep))
    return tuple(step for step in steps if own is None or step.member in (None, own))
