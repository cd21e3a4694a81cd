"""Finding the test runner in a command, behind package managers and the scripts of a package."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...core.project import Project
from ...core.syntax import language_of
from ...project.layout import is_test
from ..command import Command
from .packages import Package, packages_of

LANGUAGES = ("javascript", "typescript")

_WORD = re.compile(r"""&&|;|(?:'[^']*'|"(?:\\.|[^"\\])*"|\$?\([^)]*\)|\\.|&(?!&)|[^\s;&])+""")
_OPERATOR = re.compile(r"\d?[&|<>]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_LAUNCHERS = frozenset({"npx", "pnpx", "bunx", "cross-env", "env"})
_COVERAGE = frozenset({"c8", "nyc"})
_FOLDER_OPTIONS = frozenset({"--prefix", "--dir", "-C", "--cwd"})
# These steps judge the style of an edit, or fetch packages. Neither is part of a trial.
_LEFT_OUT = re.compile(
    r"(eslint|prettier|biome|oxlint|xo|standard|stylelint|tslint|ng lint|playwright install"
    r"|ci|install)( |$)"
)
_PROGRAMS = {
    "vitest": re.compile(r"(^|[ /])vitest(\.mjs)?( run| watch| dev)?(?= |$)"),
    "jest": re.compile(r"(^|[ /])(jest(\.js)?|(react-scripts|craco) test)(?= |$)"),
    "playwright": re.compile(r"(^|[ /])playwright test(?= |$)"),
    "node": re.compile(r"(^|[ /])(node|tsx)(?=( .*)? --test( |$))"),
}
_IMPORTS = {
    "playwright": re.compile(rb"""['"](@playwright/test|playwright/test)['"]"""),
    "vitest": re.compile(rb"""['"]vitest['"]"""),
    "jest": re.compile(rb"""['"]@jest/globals['"]"""),
    "node": re.compile(rb"""['"]node:test['"]"""),
}
_NESTING = 8


@dataclass(frozen=True)
class Step:
    """One command of a shell line. Its words keep their quotes."""

    folder: str
    assignments: tuple[str, ...]
    words: tuple[str, ...]


@dataclass(frozen=True)
class Launch:
    tool: str
    before: tuple[Step, ...]
    """What prepares the tests, such as a build."""
    program: Step
    arguments: tuple[str, ...]


def launch_of(project: Project, command: Command | None) -> Launch | None:
    packages = packages_of(project)
    if command is None:
        folder = next(iter(packages), ".")
        tests = [path for path in project.files if is_test(path)]
        scripted = _launch(_steps("npm test", packages, Step(folder, (), ())))
        line = None if scripted else command_for(project, tests)
        return _launch(_steps(line, packages, Step(".", (), ()))) if line else scripted
    shell = command.words[:2] == ("sh", "-c") and command.words[2:]
    line = command.words[2].removesuffix(' "$@"') if shell else shlex.join(command.words)
    assignments = tuple(f"{name}={shlex.quote(value)}" for name, value in command.env.items())
    return _launch(_steps(line, packages, Step(".", assignments, ())))


def command_for(project: Project, tests: Iterable[str]) -> str | None:
    """A command that runs these test files, by what they import or the package depends on."""
    packages = packages_of(project)
    package = next(iter(packages.values()), Package(".", {}))
    texts = {path: project.read(path) or b"" for path in tests if language_of(path) in LANGUAGES}
    users = {tool: [p for p in texts if sign.search(texts[p])] for tool, sign in _IMPORTS.items()}
    votes = Counter({tool: len(paths) for tool, paths in users.items()})
    votes.update(tool for tool in ("vitest", "jest") if texts and tool in package.dependencies)
    tool, count = votes.most_common(1)[0]
    if not count:
        return None
    start = Step(package.folder, (), ())
    enter = f"cd {shlex.quote(package.folder)} && "
    lines = [f"npm run {shlex.quote(name)}" for name in package.scripts]
    launches = {line: _launch(_steps(line, packages, start)) for line in lines}
    scripted = {line: launch for line, launch in launches.items() if launch and launch.tool == tool}
    if tool == "playwright":
        plainest = min(scripted, key=lambda line: len(scripted[line].arguments), default=None)
        return enter + (plainest or "playwright test")
    files = [posixpath.relpath(path, package.folder) for path in users[tool]]
    return enter + (shlex.join(["node", "--test", *files]) if tool == "node" else tool)


def _launch(steps: Iterable[Step]) -> Launch | None:
    before: list[Step] = []
    for step in steps:
        for tool, sign in _PROGRAMS.items():
            found = sign.search(" ".join(step.words))
            if found and not any(map(_OPERATOR.match, step.words)):
                length = len(_WORD.findall(found.string[: found.end()]))
                program = Step(step.folder, step.assignments, step.words[:length])
                return Launch(tool, tuple(before), program, step.words[length:])
        if not _LEFT_OUT.match(" ".join(step.words)):
            before.append(step)
    return None


def _steps(line: str, packages: Mapping[str, Package], at: Step, depth: int = 0) -> Iterator[Step]:
    """The commands that a line comes to, once each script in it is replaced by its own."""
    folder = at.folder
    for words in _commands(line):
        if words[0] == "cd" and len(words) == 2:
            folder = _entered(folder, words[1])
            continue
        step = _unwrapped(Step(folder, at.assignments, words))
        if not step.words or step.words[0] not in _MANAGERS:
            yield step
        elif depth < _NESTING:
            yield from _managed(step, packages, depth + 1)


def _managed(step: Step, packages: Mapping[str, Package], depth: int) -> Iterator[Step]:
    """What `npm run x`, `pnpm exec x` or `yarn x` comes to."""
    folder, words = step.folder, list(step.words[1:])
    for option in _FOLDER_OPTIONS.intersection(words[:-1]):
        folder = _entered(folder, words.pop(words.index(option) + 1))
        words.remove(option)
    words = [word for word in words if word not in ("--", "--silent", "-s")]
    executes = words[:1] in (["exec"], ["dlx"], ["x"])
    if executes or words[:1] in (["run"], ["run-script"]):
        del words[0]
    name = "test" if words[:1] == ["t"] else "".join(words[:1])
    package, inner = packages.get(folder), Step(folder, step.assignments, ())
    if any(re.match(r"--workspaces?\b|-ws?$|-r$|--filter\b", word) for word in words):
        yield step  # It runs the scripts of other packages, which only the manager knows.
    elif package and name in package.scripts and not executes:
        yield from _steps(package.script(name, " ".join(words[1:])), packages, inner, depth)
    elif name != "test":
        yield from _steps(" ".join(words), packages, inner, depth)


def _commands(line: str) -> Iterator[tuple[str, ...]]:
    words: list[str] = []
    for word in [*_WORD.findall(line), ";"]:
        if word not in ("&&", ";"):
            words.append(word)
        elif words:
            yield tuple(words)
            words = []


def _unwrapped(step: Step) -> Step:
    """Without launchers: `npx` would download a missing tool, and coverage is not wanted."""
    assignments, words = list(step.assignments), list(step.words)
    while words:
        if _ASSIGNMENT.match(words[0]):
            assignments.append(words[0])
        elif words[0] in _COVERAGE:
            programs = (*_PROGRAMS, *_MANAGERS, "tsx")
            start = next((i for i, word in enumerate(words) if word in programs), 1)
            del words[1:start]
        elif words[0] not in _LAUNCHERS and not words[0].startswith("-"):
            break
        del words[0]
    return Step(step.folder, tuple(assignments), tuple(words))


def _entered(folder: str, word: str) -> str:
    return posixpath.normpath(posixpath.join(folder, *shlex.split(word)))
