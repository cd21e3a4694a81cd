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
from .packages import dependencies_of, package_around, scripts_of
from .steps import Step, script_steps, steps_of, words_in

LANGUAGES = ("javascript", "typescript")

_PROGRAMS = {
    "vitest": re.compile(r"(^|[ /])vitest(\.mjs)?( run| watch| dev)?(?= |$)(?! bench)"),
    "jest": re.compile(r"(^|[ /])(jest(\.js)?|(react-scripts|craco) test)(?= |$)(?! --clearCache)"),
    "playwright": re.compile(r"(^|[ /])playwright test(?= |$)"),
    "mocha": re.compile(r"(^|[ /])(_|ts-)?mocha(\.js)?(?= |$)"),
    "bun": re.compile(r"(^|[ /])bun test(?= |$)"),
    "angular": re.compile(r"(^|[ /])ng(\.js)? (test|t)(?= |$)"),
    "node": re.compile(r"(^|[ /])(node|tsx)(?=( .*)? --test( |$))"),
}
_TYPE_CHECKER = re.compile(r"(.*/)?(tsc|vue-tsc|tsgo)")
_IMPORTS = {
    "playwright": re.compile(rb"""['"](@playwright/test|playwright/test)['"]"""),
    "vitest": re.compile(rb"""['"]vitest['"]"""),
    "jest": re.compile(rb"""['"]@jest/globals['"]"""),
    "mocha": re.compile(rb"""['"]mocha['"]"""),
    "bun": re.compile(rb"""['"]bun:test['"]"""),
    "node": re.compile(rb"""['"]node:test['"]"""),
}
_WITH_GLOBALS = ("vitest", "jest", "mocha")
_BARE = {"playwright": "playwright test", "bun": "bun test"}


@dataclass(frozen=True)
class Launch:
    tool: str
    program: Step
    arguments: tuple[str, ...]
    before: tuple[Step, ...] = ()
    """What prepares or checks the code first, such as a build."""
    after: tuple[Step, ...] = ()
    """The type checks that follow."""

    @property
    def folder(self) -> str:
        return self.program.member or self.program.folder


def checks_types(step: Step) -> bool:
    return step.is_simple and bool(_TYPE_CHECKER.fullmatch(step.words[0]))


def launches_of(project: Project, command: Command) -> list[Launch]:
    shell = command.words[:2] == ("sh", "-c") and command.words[2:]
    line = command.words[2].removesuffix(' "$@"') if shell else shlex.join(command.words)
    assignments = tuple(f"{name}={shlex.quote(value)}" for name, value in command.env.items())
    return launches_in(steps_of(project, line, Step(".", assignments)))


def launches_in(steps: Iterable[Step]) -> list[Launch]:
    found = [_launch(step) or step for step in steps]
    launches = []
    for place, launch in enumerate(found):
        if isinstance(launch, Launch):
            after = filter(checks_types, _serving(launch, found[place + 1 :]))
            before = _serving(launch, found[:place])
            launches.append(replace(launch, before=before, after=tuple(after)))
    return launches


def command_for(project: Project, tests: Iterable[str]) -> str | None:
    """A command that runs these test files, by what they import or their package depends on."""
    texts = {path: project.read(path) or b"" for path in tests if language_of(path) in LANGUAGES}
    homes = Counter(package_around(project, path) for path in texts)
    package = max(homes, key=homes.__getitem__, default=None) or Package(".", "node")
    users = {tool: [p for p in texts if sign.search(texts[p])] for tool, sign in _IMPORTS.items()}
    votes = Counter({tool: len(paths) for tool, paths in users.items()})
    votes.update(tool for tool in _WITH_GLOBALS if texts and tool in dependencies_of(package))
    tool, count = votes.most_common(1)[0]
    if not count:
        return None
    enter = f"cd {shlex.quote(package.folder)} && "
    scripted = {
        name: launch
        for name in scripts_of(package)
        for launch in launches_in(script_steps(project, package.folder, name))[:1]
        if launch.tool == tool
    }
    if scripted and tool in ("playwright", "mocha"):  # Their options often are in the script alone.
        plainest = min(scripted, key=lambda name: len(scripted[name].arguments))
        return f"{enter}npm run {shlex.quote(plainest)}"
    files = [posixpath.relpath(path, package.folder) for path in users[tool]]
    return enter + (
        shlex.join(["node", "--test", *files]) if tool == "node" else _BARE.get(tool, tool)
    )


def _launch(step: Step) -> Launch | None:
    for tool, sign in _PROGRAMS.items() if step.is_simple and step.words[0] != "sh" else ():
        if found := sign.search(" ".join(step.words)):
            length = len(words_in(found.string[: found.end()]))
            program, rest = step.words[:length], step.words[length:]
            if tool == "vitest":  # Its subcommand may follow options, and is no name of a file.
                rest = tuple(word for word in rest if word != "run")
            return Launch(tool, replace(step, words=program), rest)
    return None


def _serving(launch: Launch, others: Iterable[Launch | Step]) -> tuple[Step, ...]:
    """The steps that are no runners, less those that run for another member of a workspace."""
    own = launch.program.member
    steps = (step for step in others if isinstance(step, Step))
    return tuple(step for step in steps if own is None or step.member in (None, own))
