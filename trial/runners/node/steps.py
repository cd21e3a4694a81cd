"""Expands a shell line into single commands, replacing each package script with its own line."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ....core.project import Project
from .arguments import NodeArguments, is_option
from .packages import node_packages, package_around
from .tools import node_tools
from .workspaces import tasks_of

_WORD = re.compile(r"""&&|[;\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\$?\([^)]*\)|\\.|&(?!&)|[^\s;&])+""")
_OPERATOR = re.compile(r"\d?[&|<>]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_COMPOUND = frozenset({"if", "for", "while", "until", "case", "{"})
_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_TASK_RUNNERS = frozenset({"turbo", "nx", "lerna"})
_SEQUENCERS = frozenset({"run-s", "run-p", "npm-run-all", "npm-run-all2"})
_LAUNCHERS = frozenset({"npx", "pnpx", "bunx", "cross-env", "env", "corepack"})
_COVERAGE = frozenset({"c8", "nyc"})
_FOLDER_OPTIONS = frozenset({"--prefix", "--dir", "-C", "--cwd"})
_QUIET = frozenset({"--", "--silent", "-s", "--if-present"})
_VERBS = frozenset({"run", "run-script", "exec", "dlx", "x"})
_CONCURRENTLY_VALUES = frozenset({"-n", "--names", "-c", "--prefix-colors", "-p", "-s", "-m"})
# These steps judge the style of an edit, or fetch packages. Neither is part of a trial.
_LEFT_OUT = re.compile(
    r"(eslint|prettier|biome|oxlint|oxfmt|xo|standard|stylelint|tslint|(ng|next) lint"
    r"|playwright install|ci|install)( |$)"
)
_NESTING = 8


@dataclass(frozen=True)
class ShellStep:
    """One command of a shell line. Its words keep their quotes."""

    folder: str
    assignments: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    member: str | None = None
    """The workspace member for which it runs, where a command runs a script in several."""

    @property
    def line(self) -> str:
        start = ("cd", shlex.quote(f"./{self.folder}"), "&&")
        return " ".join([*start, *self.assignments, *self.words])

    @property
    def is_simple(self) -> bool:
        """Whether it is one program, with no pipe, redirection or alternative."""
        return not any(map(_OPERATOR.match, self.words))


def steps_of(project: Project, line: str, at: ShellStep, depth: int = 0) -> Iterator[ShellStep]:
    """`at` gives the folder and the variables with which the line starts."""
    if depth > _NESTING:
        return
    commands = list(_commands(line))
    if any(words[0] in _COMPOUND for words in commands):
        yield replace(at, words=("sh", "-c", shlex.quote(line)))
        return
    for words in commands:
        if words[0] == "cd" and len(words) == 2:
            at = replace(at, folder=entered(at.folder, words[1]))
        elif words[0] == "export":
            at = replace(at, assignments=(*at.assignments, *filter(_ASSIGNMENT.match, words)))
        elif (step := _unwrapped(replace(at, words=words))).words:
            yield from _expanded(project, step, depth + 1)


def script_steps(project: Project, folder: str, name: str) -> list[ShellStep]:
    return list(steps_of(project, shlex.join(["npm", "run", name]), ShellStep(folder)))


def _expanded(project: Project, step: ShellStep, depth: int) -> Iterator[ShellStep]:
    program, *rest = step.words
    # A package manager may have a test runner built in, which is not the script of that name.
    is_runner = any(tool.command == " ".join(step.words[:2]) for tool in node_tools().values())
    if program in _MANAGERS | _TASK_RUNNERS and not is_runner:
        yield from _managed(project, step, depth)
    elif step.words[:2] == ("node", "--run"):
        yield from _managed(project, replace(step, words=("npm", "run", *rest[1:])), depth)
    elif program in _SEQUENCERS or program == "concurrently":
        for line in _sequenced(project, step):
            yield from steps_of(project, line, step, depth)
    elif not _LEFT_OUT.match(" ".join(step.words)):
        yield step


def _managed(project: Project, step: ShellStep, depth: int) -> Iterator[ShellStep]:
    """What `npm run x`, `pnpm exec x`, `yarn x` or `turbo run x` comes to."""
    manager, *words = step.words
    for option in _FOLDER_OPTIONS.intersection(words[:-1]):
        step = replace(step, folder=entered(step.folder, words.pop(words.index(option) + 1)))
        words.remove(option)
    package = package_around(project, step.folder)
    scripts = package.package_json.scripts if package else {}
    given = [word for word in words if word not in _QUIET]
    verb = "".join(_VERBS.intersection(given[:1]))
    given = given[1:] if verb else given
    first = "".join(given[:1])
    # Only npm and task runners take options after a script's name. The others pass them on.
    reads_all = manager == "npm" or manager in _TASK_RUNNERS
    is_for_it = reads_all or is_option(first) or first in ("workspace", "workspaces", "recursive")
    tasks = tasks_of(project, step.folder, [manager, *words]) if is_for_it else None
    if tasks is None and is_option(first):
        rest = (manager, *filter(None, [verb]), *given[1:])
        yield from _managed(project, replace(step, words=rest), depth)
        return
    executes = verb in ("exec", "dlx", "x")
    name = "test" if first == "t" else first.strip("'\"")
    if tasks is not None:
        for task in tasks:
            inner = replace(step, folder=task.folder, member=task.member)
            yield from steps_of(project, task.line, inner, depth)
    elif package and name in scripts and not executes:
        main = " ".join([scripts[name], *given[1:]])
        for line in (scripts.get(f"pre{name}", ""), main, scripts.get(f"post{name}", "")):
            yield from steps_of(project, line, replace(step, folder=package.folder), depth)
    elif manager == "bun" and not executes and ("." in name or "/" in name or name == "build"):
        yield step
    elif name != "test":
        yield from steps_of(project, " ".join(given), step, depth)


def _sequenced(project: Project, step: ShellStep) -> Iterator[str]:
    """The lines that `run-s a b:*` or `concurrently "npm:a" "tsc"` starts."""
    program, *words = step.words
    takes_value = _CONCURRENTLY_VALUES if program == "concurrently" else ()
    given = NodeArguments.split(words, {word for word in words if word not in takes_value}).paths
    package = node_packages(project).get(step.folder)
    for word in (each.strip("'\"") for each in given):
        manager, _, wanted = word.partition(":")
        if program == "concurrently" and manager not in _MANAGERS:
            yield word
            continue
        glob, _, arguments = (wanted if program == "concurrently" else word).partition(" ")
        for name in package.package_json.scripts if package else ():
            # A single star stands for one part of a name such as `test:unit:watch`.
            fits = program == "concurrently" or "**" in glob or name.count(":") == glob.count(":")
            if fits and fnmatchcase(name, glob):
                yield f"npm run {shlex.quote(name)} {arguments}"


def _commands(line: str) -> Iterator[tuple[str, ...]]:
    words: list[str] = []
    for word in [*_WORD.findall(line.replace("\\\n", " ")), ";"]:
        if word not in ("&&", ";", "\n"):
            words.append(word)
        elif words:
            yield tuple(words)
            words = []


def _unwrapped(step: ShellStep) -> ShellStep:
    """Strip launchers from a step: `npx` would download a missing tool, and coverage is
    not wanted.
    """
    assignments, words = list(step.assignments), list(step.words)
    while words:
        if _ASSIGNMENT.match(words[0]):
            assignments.append(words[0])
        elif words[0] in _COVERAGE:
            known = _MANAGERS.union(*(tool.executables for tool in node_tools().values()))
            programs = (i for i, word in enumerate(words) if word in known)
            del words[1 : next(programs, 1)]
        elif words[0] not in _LAUNCHERS and not words[0].startswith("-"):
            break
        del words[0]
    return replace(step, assignments=tuple(assignments), words=tuple(words))


def words_in(text: str) -> Sequence[str]:
    return _WORD.findall(text)


def entered(folder: str, word: str) -> str:
    return posixpath.normpath(posixpath.join(folder, word.strip("'\"").replace("\\ ", " ")))
