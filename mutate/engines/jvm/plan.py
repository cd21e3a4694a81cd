"""How Maven compiles and tests each module, read from its debugging output."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ..warm import NeedsPlainEngine

_GOAL = re.compile(r"^\[INFO\] --- ", re.MULTILINE)
_JAVAC = re.compile(r"^\[DEBUG\] Command line options:\n\[DEBUG\] (.+)$", re.MULTILINE)
_FORK = re.compile(r"^(?:\[DEBUG\] )?Forking command line: /bin/sh -c (.+)$", re.MULTILINE)
_CLASS_PATH = r"^\[DEBUG\] {} classpath(?: classpath)?:  (.+)$"
_RUNNING = re.compile(r"^(?:\[INFO\] )?Running ([\w.$]+)$", re.MULTILINE)
_REPORTS = re.compile(r"reportsDirectory = (.+)$", re.MULTILINE)
_FRAMEWORKS = {"junit-platform": "Platform", "surefire-junit4": "JUnit4"}


@dataclass(frozen=True)
class Compilation:
    options: tuple[str, ...]
    """Without those that say where the sources are and where the output goes."""
    output: Path
    sources: frozenset[Path]


@dataclass(frozen=True)
class ModuleTests:
    """The tests of one module."""

    cwd: Path
    java: tuple[str, ...]
    folders: tuple[str, ...]
    jars: tuple[str, ...]
    framework: str
    classes: tuple[str, ...]
    properties: dict[str, str]


def compilations(log: str) -> Iterator[Compilation]:
    for line in _JAVAC.findall(log):
        # Maven prints paths without quotes, so only an option can start a new word.
        given = [option.strip().split(" ", 1) for option in re.split(r" (?=-)", line)]
        named = {option[0]: option[-1] for option in given}
        if "--module-version" in named or "-d" not in named:
            raise NeedsPlainEngine("it is built on the module path")
        roots = map(Path, filter(None, named.get("-sourcepath", "").split(":")))
        sources = frozenset(source for root in roots for source in root.rglob("*.java"))
        kept = (option for option in given if option[0] not in ("-d", "-s", "-sourcepath"))
        yield Compilation(tuple(w for option in kept for w in option), Path(named["-d"]), sources)


def suites(log: str) -> Iterator[ModuleTests]:
    for goal in _GOAL.split(log):
        if not (running := dict.fromkeys(_RUNNING.findall(goal))):
            continue
        fork, reports = _FORK.search(goal), _REPORTS.search(goal)
        own, provided = (_class_path(goal, kind) for kind in ("test", "provider"))
        framework = next((name for jar, name in _FRAMEWORKS.items() if jar in str(provided)), None)
        if not (fork and reports and framework and own and "-jar" in fork[1]):
            raise NeedsPlainEngine("its tests do not run on JUnit 4 or later in a forked JVM")
        _, cwd, _, *java = shlex.split(fork[1])
        yield ModuleTests(
            cwd=Path(cwd),
            java=tuple(java[: java.index("-jar")]),
            folders=tuple(entry for entry in own if not entry.endswith(".jar")),
            jars=tuple(entry for entry in own + provided if entry.endswith(".jar")),
            framework=framework,
            classes=tuple(n for n in running if "$" not in n or n.split("$")[0] not in running),
            properties=_properties(Path(reports[1])),
        )


def _class_path(goal: str, kind: str) -> list[str]:
    found = re.search(_CLASS_PATH.format(kind), goal, re.MULTILINE | re.IGNORECASE)
    return found[1].strip().split("  ") if found else []


def _properties(reports: Path) -> dict[str, str]:
    """The system properties that the tests saw, which Surefire lists in each report."""
    report = next(reports.glob("TEST-*.xml"), None)
    listed = ElementTree.parse(report).iter("property") if report else ()
    return {each.get("name", ""): each.get("value", "") for each in listed}
