"""The programs that a command starts, behind launchers such as `uv run` and behind task runners."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ....core.disk import decoded
from ....core.project import Project
from ...command import Command, simple_commands
from .makefile import UNKNOWN
from .tasks import task_of

_HERE = re.compile(r"\$\(pwd\)|`pwd`")
_COMPUTED = re.compile(r"\$\{\{.*?\}\}|\$\([^()]*\)|`[^`]*`")
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?.*?^\s*\1\s*$""", re.DOTALL | re.MULTILINE)
_VARIABLE = re.compile(r"\$(?:(\w+|[@*])|\{(\w+|[@*])(?::?-([^}]*))?\})")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
_NEEDS_A_SHELL = re.compile(r"[|<>()`*~]|(?<!&)&(?!&)|(^|[;\n])\s*(if|for|while|case)\s")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = ("if", "then", "else", "do", "exec", "time", "{")
_MANAGERS = ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi", "conda", UNKNOWN)
_WRAPPERS = ("env", "uvx", "timeout", "nice")
_FOLDER_OPTIONS = ("--directory", "-C")
_VALUED_OPTIONS = (
    *_FOLDER_OPTIONS,
    *("--with", "-w", "--with-editable", "--with-requirements", "--from", "--python", "-p"),
    *("--extra", "--no-extra", "--group", "--no-group", "--only-group", "--package", "--project"),
    *("--env-file", "--index", "--resolution", "--environment", "--name", "-e", "-n", "-u", "-P"),
)
_COVERAGE_VALUED = ("--source", "--omit", "--include", "--rcfile", "--data-file", "--concurrency")
_DEEPEST = 8


@dataclass(frozen=True)
class PythonStep:
    folder: str
    words: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    needs_shell: bool = False
    """Whether its script has a pipe, a redirection or a condition, which `words` leave out."""


def is_python(word: str) -> bool:
    """A program that only running something would name is taken for the interpreter."""
    return word == UNKNOWN or bool(re.fullmatch(r"(python|pypy)[\d.]*", posixpath.basename(word)))


def steps_of_command(project: Project, command: Command) -> list[PythonStep]:
    return list(_Reader(project).followed(PythonStep(".", command.words, command.env), 0))


def steps_of_script(project: Project, script: str, start: PythonStep) -> list[PythonStep]:
    env = {name: _expanded(value, project, start.folder, {}) for name, value in start.env.items()}
    return list(_Reader(project).script(script, replace(start, env=env), 0))


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._followed: set[tuple[str, tuple[str, ...]]] = set()

    def script(self, script: str, start: PythonStep, depth: int) -> Iterator[PythonStep]:
        folder, exported, local = start.folder, dict(start.env), dict[str, str]()
        needs_shell = start.needs_shell or bool(_NEEDS_A_SHELL.search(_QUOTED.sub("", script)))
        script = _COMPUTED.sub(UNKNOWN, _HERE.sub("${PWD}", _HERE_DOCUMENT.sub("", script)))
        for written in simple_commands(script):
            command = self._filled(written, folder, exported | local)
            match command.words:
                case []:
                    local |= command.env
                case ["export", *settings]:
                    for name, assigns, value in (word.partition("=") for word in settings):
                        exported[name] = local[name] = value if assigns else local.get(name, "")
                case ["cd" | "pushd", target]:
                    # A `cd` in brackets lasts no longer than they do, and they are not seen here.
                    entered = (self._entered(at, target) for at in (folder, start.folder))
                    folder = next(filter(None, entered), UNKNOWN)
                case ["popd"] | ["cd", "-"]:
                    folder = start.folder
                case words:
                    step = PythonStep(folder, tuple(words), exported | command.env, needs_shell)
                    yield from self.followed(step, depth)

    def followed(self, step: PythonStep, depth: int) -> Iterator[PythonStep]:
        """The step without its launchers, or else the steps of the task that it starts."""
        while step.words:
            task = task_of(self._project, step.folder, step.words)
            if task and depth < _DEEPEST and (step.folder, step.words) not in self._followed:
                self._followed.add((step.folder, step.words))
                own = self._filled(Command((), task.env), task.folder, step.env).env
                start = PythonStep(task.folder, (), step.env | own, step.needs_shell)
                for script in task.scripts:
                    yield from self.script(script, start, depth + 1)
                return
            if (inner := self._unwrapped(step)) is None:
                yield step
                return
            step = inner

    def _unwrapped(self, step: PythonStep) -> PythonStep | None:
        """Strip launchers, which would build an environment in each workspace, and
        coverage tools.
        """
        first, *rest = step.words
        name = posixpath.basename(first)
        if _ASSIGNMENT.match(first):
            variable, _, value = first.partition("=")
            return replace(step, words=tuple(rest), env=step.env | {variable: value})
        if name in _KEYWORDS or (name == UNKNOWN and rest and is_python(rest[0])):
            return replace(step, words=tuple(rest))
        if is_python(first) and rest[:3] == ["-m", "coverage", "run"]:
            return replace(step, words=(first, *_after_coverage(rest[3:])))
        if is_python(first) and rest[:2] in (["-m", "tox"], ["-m", "poetry"], ["-m", "uv"]):
            return replace(step, words=tuple(rest[1:]))
        if name == "coverage" and rest[:1] == ["run"]:
            return replace(step, words=("python", *_after_coverage(rest[1:])))
        inner = self._after_options(replace(step, words=tuple(rest)))
        if name in _MANAGERS and inner.words[:1] == ("run",):
            inner = self._after_options(replace(inner, words=inner.words[1:]))
            is_script = "".join(inner.words[:1]).endswith(".py") or inner.words[:1] == ("-m",)
            return replace(inner, words=("python", *inner.words)) if is_script else inner
        if name in _WRAPPERS:
            return replace(inner, words=inner.words[name == "timeout" :])
        return None

    def _after_options(self, step: PythonStep) -> PythonStep:
        folder, words, env = step.folder, list(step.words), step.env
        while words and words[0].startswith("-") and words[0] != "-m":
            option, joined, value = words.pop(0).partition("=")
            if option in _VALUED_OPTIONS and not joined and words:
                value = words.pop(0)
            if option in _FOLDER_OPTIONS:
                folder = self._entered(folder, value) or UNKNOWN
            elif option == "--env-file":
                env = self._variables_in(posixpath.join(folder, value)) | env
        return replace(step, folder=folder, words=tuple(words), env=env)

    def _variables_in(self, path: str) -> dict[str, str]:
        text = decoded(self._project.read(posixpath.normpath(path)) or b"", "replace")
        lines = simple_commands(
            "\n".join(line.removeprefix("export ") for line in text.splitlines())
        )
        return {k: v for line in lines for k, v in line.env.items() if k not in os.environ}

    def _entered(self, folder: str, target: str) -> str | None:
        root = self._project.root
        path = os.path.relpath(root / folder / target, root)
        return path if path.split("/")[0] != ".." and os.path.isdir(root / path) else None

    def _filled(self, command: Command, folder: str, known: Mapping[str, str]) -> Command:
        def expanded(text: str) -> str:
            return _expanded(text, self._project, folder, known)

        parts = (
            expanded(word).split() if _VARIABLE.fullmatch(word) else [expanded(word)]
            for word in command.words
        )
        env = {name: expanded(value) for name, value in command.env.items()}
        return Command(tuple(word for part in parts for word in part), env)


def _expanded(text: str, project: Project, folder: str, known: Mapping[str, str]) -> str:
    root = str(project.root)
    places = {"PWD": str(project.root / folder), "GITHUB_WORKSPACE": root, "CI_PROJECT_DIR": root}
    values = {**os.environ, **known, **places}
    return _VARIABLE.sub(lambda found: values.get(found[1] or found[2]) or found[3] or "", text)


def _after_coverage(words: list[str]) -> list[str]:
    while words and words[0].startswith("-") and words[0] != "-m":
        words = words[1 + (words[0] in _COVERAGE_VALUED) :]
    return words
