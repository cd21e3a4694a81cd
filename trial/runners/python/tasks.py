"""What a task runner would run: make, just, tox, Poe, PDM, Hatch, Taskipy or a shell script."""

import configparser
import os
import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ....core.disk import decoded
from ....core.project import Project
from ....project.manifests import manifest, strings, table
from .makefile import UNKNOWN, Makefile

USUAL_TASKS = (
    *("make test", "make tests", "just test", "poe test", "task test", "pdm run test"),
    *("hatch run test", "tox"),
)
_TOX_SUBSTITUTION = re.compile(r"\{([^{}]*)\}")
_TOX_LINE = re.compile(r"^([\w!{},.-]+: +)?(.+)")


@dataclass(frozen=True)
class DeclaredTask:
    folder: str
    scripts: Sequence[str]
    """Each is run by a shell of its own."""
    env: dict[str, str] = field(default_factory=dict)


def task_of(project: Project, folder: str, words: Sequence[str]) -> DeclaredTask | None:
    """None if the command starts no task that the project defines."""
    program, arguments = posixpath.basename(words[0]), list(words[1:])
    if program in ("make", "gmake"):
        return _make(project, folder, arguments)
    if program == "just":
        return _just(project, folder, arguments)
    if program == "tox":
        return _tox(project, folder, arguments)
    if program in ("poe", "task", "pdm", "hatch"):
        return _scripted(project, folder, program, arguments[arguments[:1] == ["run"] :])
    is_shell = program in ("sh", "bash", "zsh") and arguments
    if is_shell and arguments[0] == "-c":
        return DeclaredTask(folder, arguments[1:2])
    path, *rest = arguments if is_shell else words
    text = _text(project, folder, path) if is_shell or "/" in path else ""
    if text and (is_shell or re.match(r"#!.*\b(ba|z)?sh\b", text)):
        home = posixpath.dirname(posixpath.join(folder, path))
        text = re.sub(r'\$\(dirname "?\$0"?\)', lambda _: str(project.root / home), text)
        return DeclaredTask(folder, [re.sub(r'"?\$(@|\{@\})"?', lambda _: shlex.join(rest), text)])
    return None


def _make(project: Project, folder: str, arguments: list[str]) -> DeclaredTask | None:
    folder = posixpath.normpath(posixpath.join(folder, _take(arguments, "-C") or "."))
    names = [_take(arguments, "-f") or "GNUmakefile", "makefile", "Makefile"]
    words = [word for word in arguments if not word.startswith("-") and not word.isdigit()]
    given = dict(word.split("=", 1) for word in words if "=" in word)
    makefile = Makefile(_text(project, folder, *names), given)
    commands = makefile.commands([word for word in words if "=" not in word])
    return DeclaredTask(folder, commands, makefile.exported | given) if commands else None


def _just(project: Project, folder: str, arguments: list[str]) -> DeclaredTask | None:
    text = _text(project, folder, "justfile", "Justfile", ".justfile")
    name = re.escape("".join(arguments[:1]))
    recipe = re.search(rf"^@?{name}( [^:\n]*)?:(?!=)([^#\n]*).*\n((?:[ \t]+.*\n?|\n)*)", text, re.M)
    if not recipe or not name:
        return None
    settings = re.findall(r"""^(export )?([\w-]+) *:= *["'](.*)["'] *$""", text, re.M)
    values = {name: value for _, name, value in settings}
    parameters = re.findall(r"""([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'))?""", recipe[1] or "")
    values |= {name: double or single for name, double, single in parameters}
    if parameters and arguments[1:]:
        values[parameters[0][0]] = shlex.join(arguments[1:])
    body = re.sub(r"\{\{\s*(.*?)\s*\}\}", lambda name: values.get(name[1], UNKNOWN), recipe[3])
    lines = [line.strip().lstrip("@-") for line in body.replace("\\\n", " ").split("\n")]
    scripts = [body] if body.lstrip().startswith("#!") else lines
    first = [f"just {other}" for other in recipe[2].split()]
    exported = {name: value for export, name, value in settings if export}
    return DeclaredTask(folder, [*first, *scripts], exported)


def _scripted(
    project: Project, folder: str, program: str, arguments: list[str]
) -> DeclaredTask | None:
    """A script in pyproject.toml: a line, a list of lines, or a table that holds either."""
    tools = table(manifest(project, posixpath.normpath(f"{folder}/pyproject.toml")), "tool")
    environment, _, name = "".join(arguments[:1]).rpartition(":")
    hatch = table(tools, "hatch", "envs", environment or "default")
    scripts, env = {
        "poe": (table(tools, "poe", "tasks"), table(tools, "poe", "env")),
        "task": (table(tools, "taskipy", "tasks"), {}),
        "pdm": (table(tools, "pdm", "scripts"), table(tools, "pdm", "scripts", "_", "env")),
        "hatch": (table(hatch, "scripts"), table(hatch, "env-vars")),
    }[program]
    script = scripts.get(name)
    env = env | table(script, "env")
    if isinstance(script, dict):
        words = script.get("cmd")
        others = [script.get(key) for key in ("shell", "ref", "composite", "sequence")]
        script = [shlex.join(strings(words)) if isinstance(words, list) else words, others]
    lines = [
        f"{program} run {line}" if line.split()[0] in scripts.keys() - {name} else line
        for line in strings(script)
        if line.strip()
    ]
    given = shlex.join(arguments[1:])
    filled = [re.sub(r"\{args:?([^}]*)\}", lambda own: given or own[1], line) for line in lines]
    if filled == lines:
        filled[-1:] = [f"{line} {given}" for line in filled[-1:]]
    return DeclaredTask(folder, filled, _variables(env)) if filled else None


def _tox(project: Project, folder: str, arguments: list[str]) -> DeclaredTask | None:
    """The environment that `-e` names if it has commands, else the one that all others extend."""
    given = shlex.join(arguments[arguments.index("--") + 1 :]) if "--" in arguments else ""
    name = _take(arguments, "-e") or ""
    tools = table(manifest(project, posixpath.normpath(f"{folder}/pyproject.toml")), "tool", "tox")
    ini = _text(project, folder, "tox.ini") or "".join(strings(tools.get("legacy_tox_ini")))
    document = manifest(project, posixpath.normpath(f"{folder}/tox.toml")) or tools
    lines, env, start = _tox_ini(ini, name) if ini else _tox_toml(document, name)

    def value(found: re.Match[str]) -> str:
        kind, _, default = found[1].partition(":")
        if kind == "posargs":
            return given or default
        if kind == "env":
            variable, _, default = default.partition(":")
            return os.environ.get(variable, default)
        root = str(project.root / folder)
        known = {"toxinidir": root, "tox_root": root, "envpython": "python", "/": "/", "": ":"}
        return known.get(kind, UNKNOWN)

    def filled(text: str) -> str:
        return _TOX_SUBSTITUTION.sub(value, _TOX_SUBSTITUTION.sub(value, text))

    scripts = [f"cd {shlex.quote(filled(start))} && {filled(line)}" for line in lines]
    return (
        DeclaredTask(folder, scripts, {key: filled(env[key]) for key in env}) if scripts else None
    )


def _tox_ini(text: str, name: str) -> tuple[list[str], dict[str, str], str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return [], {}, "."

    def lines(*keys: str) -> list[str]:
        places = ((section, key) for section in (f"testenv:{name}", "testenv") for key in keys)
        written = next((parser.get(*place) for place in places if parser.has_option(*place)), "")
        every = (line.strip() for line in written.replace("\\\n", " ").split("\n"))
        by_factor: dict[str, list[str]] = {}
        for factor, line in (found for one in every for found in _TOX_LINE.findall(one)):
            by_factor.setdefault(factor, []).append(line.lstrip("-! "))
        # Commands that are all conditional are taken for the first condition.
        return by_factor.get("") or next(iter(by_factor.values()), []) * (keys == ("commands",))

    settings = (line.partition("=") for line in lines("setenv", "set_env") if "=" in line)
    env = {key.strip(): value.strip() for key, _, value in settings}
    return lines("commands"), env, "".join(lines("changedir", "change_dir")) or "."


def _tox_toml(document: dict[str, Any], name: str) -> tuple[list[str], dict[str, str], str]:
    def word(part: object) -> str:
        if table(part).get("replace") == "posargs":
            return f"{{posargs:{shlex.join(strings(table(part).get('default')))}}}"
        return part if isinstance(part, str) and "{" in part else shlex.join(strings(part))

    settings = table(document, "env_run_base") | table(document, "env", name)
    commands = settings.get("commands")
    listed = (
        [one for one in commands if isinstance(one, list)] if isinstance(commands, list) else []
    )
    start = next(strings(settings.get("change_dir")), ".")
    return (
        [" ".join(map(word, one)) for one in listed],
        _variables(table(settings, "set_env")),
        start,
    )


def _variables(env: dict[str, Any]) -> dict[str, str]:
    return {name: value for name, value in env.items() if isinstance(value, str)}


def _take(arguments: list[str], option: str) -> str | None:
    """Remove an option and its value, and return the value."""
    if option not in arguments[:-1]:
        return None
    at = arguments.index(option)
    del arguments[at]
    return arguments.pop(at)


def _text(project: Project, folder: str, *names: str) -> str:
    """The text of the first of these files that exists."""
    paths = (posixpath.normpath(posixpath.join(folder, name)) for name in names)
    own = (path for path in paths if not path.startswith(("/", "../")))
    raw = next(filter(None, map(project.read, own)), b"")
    return decoded(raw, "replace").replace("\r\n", "\n")
