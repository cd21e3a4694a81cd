"""A command that starts pytest, unittest, Django's tests or SymPy's, taken apart."""

import glob
import os
import posixpath
import re
from dataclasses import dataclass, field, replace
from typing import Literal

from ....core.project import Project
from ...command import Command
from .steps import PythonStep, is_python, steps_of_command

Tool = Literal["pytest", "unittest", "Django", "SymPy"]

_MODULES: dict[str, Tool] = {"pytest": "pytest", "unittest": "unittest", "django": "Django"}
_RUNS_UNITTEST = re.compile(rb"\b(unittest\.main|TextTestRunner|DiscoverRunner|get_runner)\(")
_RUNS_SYMPY = re.compile(rb"(?m)^\w+ = sympy\.test\(")
_RUNS_OTHERWISE = re.compile(rb"\bpytest\b|junit|xmlrunner", re.IGNORECASE)
# These install, judge style, report or prepare a shell. None of that is part of a trial.
_LEFT_OUT = re.compile(
    r"(\S*python[\d.]* -m |\S*/)?(echo|printf|true|:|set|tee|tail|head|cat|pip[\d.]*|coverage"
    r"|codecov|ruff|flake8|pylint|black|isort|pre-commit"
    r"|(uv|poetry|pdm|pipenv) (sync|install|pip|lock)|(source|\.) \S*/activate)( |$)"
)


@dataclass(frozen=True)
class PythonLaunch:
    tool: Tool
    folder: str
    """Where it starts, from the project's root."""
    program: tuple[str, ...]
    """`-m` and a module, the path of a script such as `manage.py`, or `pytest`."""
    arguments: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    python: str | None = None
    """The path of the interpreter, where the command gives one."""
    python_options: tuple[str, ...] = ()
    before: tuple[PythonStep, ...] = ()
    after: tuple[PythonStep, ...] = ()
    """The other steps of a command that the user gave."""
    ignored: tuple[str, ...] = ()
    """Files and folders whose tests are another suite's."""
    source: str = ""
    """Where the project wrote the command down. Empty for the user's, and for a usual one."""

    @property
    def is_own_script(self) -> bool:
        """Whether a script of the project's chooses the tests, and hands them to unittest."""
        return self.tool == "unittest" and self.program[0] != "-m"


def launch_of(project: Project, step: PythonStep) -> PythonLaunch | None:
    first, *words = step.words
    launch = PythonLaunch("pytest", step.folder, (), env=step.env)
    if is_python(first):
        options, words = _python_options(words)
        launch = replace(launch, python=first if "/" in first else None, python_options=options)
        program = tuple(words[: 1 + (words[:1] == ["-m"])])
        words = words[len(program) :]
    else:
        program = (first,)
    name = posixpath.basename("".join(program[-1:]))
    if program[:1] == ("-m",):
        tool = _MODULES.get(name)
    elif name in ("pytest", "py.test"):
        tool, program = "pytest", ("pytest",)
    elif name == "django-admin":
        tool, program = "Django", ("-m", "django")
    elif name == "manage.py":
        tool = "Django"
    else:
        tool = _tool_in(project, f"{step.folder}/{program[0]}") if program else None
    if not tool or (tool == "Django" and words[:1] != ["test"]):
        return None
    return replace(launch, tool=tool, program=program, arguments=tuple(words[tool == "Django" :]))


def _tool_in(project: Project, script: str) -> Tool | None:
    if script.endswith(".py") and runs_unittest(project, script):
        return "unittest"
    return "SymPy" if _RUNS_SYMPY.search(project.read(posixpath.normpath(script)) or b"") else None


def runs_unittest(project: Project, script: str) -> bool:
    """Whether a script, such as a `runtests.py`, runs the tests in its own process."""
    text = project.read(posixpath.normpath(script)) or b""
    return bool(_RUNS_UNITTEST.search(text)) and not _RUNS_OTHERWISE.search(text)


def _python_options(words: list[str]) -> tuple[tuple[str, ...], list[str]]:
    """Split off the interpreter's options.

    Isolated mode is dropped, as it would hide our own code.
    """
    options: list[str] = []
    while words and words[0].startswith("-") and words[0] not in ("-m", "-c"):
        option, *words = words
        if re.fullmatch(r"-[bBEIOPsSu]{1,9}[bBEIOPsSum]", option):
            words = [*(f"-{letter}" for letter in option[1:]), *words]
        elif option in ("-W", "-X"):
            options, words = [*options, option, *words[:1]], words[1:]
        elif option not in ("-E", "-I", "-S"):
            options.append(option)
    return tuple(options), words


def given_launches(project: Project, command: Command, tool: Tool) -> list[PythonLaunch]:
    """Each launch of the tool in a command.

    Empty if another tool comes first, or a shell is needed.
    """
    steps = steps_of_command(project, command)
    launches: list[PythonLaunch] = []
    others: list[PythonStep] = []
    for step in steps:
        launch = launch_of(project, step)
        if launch and launch.tool == tool and os.path.isdir(project.root / launch.folder):
            words = with_globs_expanded(project, launch) if step.needs_shell else launch.arguments
            launches.append(replace(launch, arguments=words, before=tuple(others)))
            others = []
        elif launch and not launches:
            return []
        elif not _LEFT_OUT.match(" ".join(step.words)):
            others.append(step)
    launches[-1:] = [replace(last, after=tuple(others)) for last in launches[-1:]]
    others = [step for launch in launches for step in (*launch.before, *launch.after)]
    if any(step.needs_shell or step.words[0] in ("source", ".") for step in others):
        return []
    is_indirect = others or any(launch.is_own_script for launch in launches)
    mentions_junit = any("junit" in word for step in steps for word in step.words)
    asks_for_junit = command.words[0] == "sh" and "{junit}" in command.words[-1]
    if asks_for_junit or (is_indirect and mentions_junit):
        return []  # It writes a report of its own, which covers all that it runs.
    return launches


def with_globs_expanded(project: Project, launch: PythonLaunch) -> tuple[str, ...]:
    """Expand globs that name a folder. A bare `test_*.py` is more often the value of an option."""
    folder = project.root / launch.folder
    matches = (
        sorted(glob.glob(word, root_dir=folder)) if "*" in word and "/" in word else []
        for word in launch.arguments
    )
    pairs = zip(launch.arguments, matches, strict=True)
    return tuple(path for word, paths in pairs for path in paths or [word])
