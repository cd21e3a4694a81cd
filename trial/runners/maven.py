"""Maven with Surefire, in one module or many."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...core.project import Project
from ..command import Command
from ..compiled.outcome import Diagnostic, not_built, tested
from ..compiled.tool import Signs, require_tool, watched
from ..inside.mirror import remove
from ..junit import read_junit
from ..limits import Limits
from ..runner import Result, Run, Trial
from ..workspace import Workspace

LANGUAGES = ("java",)
_TESTING = re.compile(rb" T E S T S")
# A class's report is on disk once the next class has started.
_PAST_A_FAILURE = re.compile(
    rb"<<< (?:FAILURE|ERROR)!(?s:.*?)^(?:\[INFO\] )?Running ", re.MULTILINE
)
_DIAGNOSTIC = re.compile(r"^\[ERROR\] (.+?\.java):\[(\d+)(?:,\d+)?\] (.+)$", re.MULTILINE)
_CAUSE = re.compile(r"^\[ERROR\] +(\w.*?)(?: -> \[Help \d+\])?$", re.MULTILINE)
_OTHER_GOAL = re.compile(r"Failed to execute goal (?!\S*:maven-(surefire|failsafe)-plugin:)")
_CRASH = re.compile(r"terminated without properly saying goodbye|error in the forked process")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLAIN_ID = re.compile(r"([\w.$]+)::(\w*)(.*)")


def recognise(project: Project, command: Command | None) -> "Maven | None":
    if command is None:
        return Maven(project, ("mvn", "test"), {}) if "pom.xml" in project.files else None
    if Path(command.words[0]).name in ("mvn", "mvnw"):
        return Maven(project, command.words, command.env)
    return None


class Maven:
    """Each trial builds from clean: Maven's own test of what is stale misses inlined constants."""

    name = "Maven"
    kept: frozenset[str] = frozenset()

    def __init__(self, project: Project, words: tuple[str, ...], env: dict[str, str]) -> None:
        self._project = project
        self._words = [w for w in (*words, *project.runner_args) if w not in ("-q", "--quiet")]
        given = env.get("MAVEN_OPTS", os.environ.get("MAVEN_OPTS", ""))
        # Maven itself is over before the optimising compiler could pay for its time.
        self.env = {**env, "MAVEN_OPTS": f"-XX:TieredStopAtLevel=1 {given}"}

    def run(
        self, workspace: Workspace, trial: Trial, limits: Limits, options: Sequence[str] = ()
    ) -> Run:
        require_tool(self._words[0], workspace.root, "Maven and a JDK")
        poms = (Path(path) for path in self._project.files if Path(path).name == "pom.xml")
        targets = [workspace.root / pom.parent / "target" for pom in poms]
        for target in targets:
            remove(str(target))
        command = [*self._words, "--batch-mode", *options, *_selection(trial)]
        command.append(f"-Dmaven.test.failure.ignore={str(not trial.fail_fast).lower()}")
        enough = _PAST_A_FAILURE if trial.fail_fast else None
        signs = Signs(_TESTING, enough, self._project.settings.timeout)
        done = watched(workspace, command, self.env, limits, signs)
        output = _COLOUR.sub("", done.output)
        causes = _CAUSE.findall(output.rpartition("BUILD FAILURE")[2]) if done.code else []
        done = replace(done, output="\n".join([output, *causes[:1]]))
        if done.code and (_OTHER_GOAL.search(output) or _TESTING.pattern.decode() not in output):
            found = _DIAGNOSTIC.findall(output)
            return not_built(done, (Diagnostic(f, int(n), said) for f, n, said in found), trial)
        results = dict(self._results(workspace, trial))
        return tested(done, results, not _CRASH.search(output), trial)

    def _results(self, workspace: Workspace, trial: Trial) -> Iterator[tuple[str, Result]]:
        fresh = [path for path in workspace.mirror.changed() if path not in trial.files]
        reports = [workspace.root / p for p in fresh if re.search(r"(^|/)TEST-[^/]*\.xml$", p)]
        reports = sorted(filter(Path.exists, reports), key=os.path.getmtime)
        sources = [path for path in (*self._project.files, *trial.files) if path.endswith(".java")]
        files: dict[str, str | None] = {}
        for test, result in (read_junit(reports) or {}).items():
            name = re.split(r"\$|::", test)[0]
            if name not in files:
                ending = f"/{name.replace('.', '/')}.java"
                files[name] = next((path for path in sources if path.endswith(ending)), None)
            yield test, replace(result, file=files[name])


def _selection(trial: Trial) -> list[str]:
    """Whole classes, or the methods of one: what every version of Surefire can select."""
    parsed = [found for test in trial.tests or () if (found := _PLAIN_ID.fullmatch(test))]
    if not parsed or len(parsed) < len(trial.tests or ()):
        return []
    pattern = ",".join(dict.fromkeys(found[1] for found in parsed))
    if not re.search("[,$]", pattern) and all(found[2] and not found[3] for found in parsed):
        pattern += "#" + "+".join(found[2] for found in parsed)
    lenient = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return [f"-Dtest={pattern}", *lenient]
