"""JUnit XML, and the runner for any command that writes it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.project import Project
from ..core.syntax import language_of
from .command import Command
from .limits import Limits
from .python import python_environment
from .runner import Ending, Outcome, Result, Run, Trial
from .workspace import Workspace

_PLACEHOLDER = "{junit}"
_NOT_XML = re.compile(rb"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f]")


class JUnitCommand:
    """The report is at `{junit}`, at `$DEADLOAD_JUNIT`, or any that the run leaves in the tree."""

    name = "the test command"
    kept: frozenset[str] = frozenset()

    def __init__(self, project: Project, command: Command) -> None:
        self._project, self._command = project, command

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        report = workspace.temporary / "junit.xml"
        words = [word.replace(_PLACEHOLDER, str(report)) for word in self._command.words]
        env = {**self._command.env, "DEADLOAD_JUNIT": str(report)}
        if any(language_of(path) == "python" for path in self._project.files):
            env = python_environment(self._project, workspace, env)
        if words[0] == "python":
            words[0] = str(self._project.interpreter)
        done = workspace.run([*words, *self._project.runner_args], env, limits)
        fresh = [path for path in workspace.mirror.changed() if path not in trial.files]
        found = [workspace.root / path for path in fresh if path.endswith(".xml")]
        results = read_junit([report] if report.exists() else found)
        if results is None:
            output = done.output if done.code else f"it wrote no JUnit XML to {_PLACEHOLDER}"
            return Run(done.excess or "crashed", {}, done.usage, output=output)
        for test in trial.tests or ():
            results.setdefault(test, Result("missing"))
        explained = not done.code or any(r.outcome == "failed" for r in results.values())
        ending: Ending = "finished" if explained or not results else "crashed"
        return Run(done.excess or ending, results, done.usage, output=done.output)


def read_junit(reports: Iterable[Path]) -> dict[str, Result] | None:
    """The results in these files, or None if none of them is a whole JUnit report."""
    results: dict[str, Result] | None = None
    for report in reports:
        try:
            cases = list(_cases(report))
        except (OSError, ValueError):
            continue
        results = {} if results is None else results
        for name, result in cases:
            test, copy = name, 1
            while test in results:  # Runners allow two tests of one name.
                copy += 1
                test = f"{name} ({copy})"
            results[test] = result
    return results


def _cases(report: Path) -> Iterator[tuple[str, Result]]:
    import junitparser

    try:
        suites = junitparser.JUnitXml.fromstring(_NOT_XML.sub(b"", report.read_bytes()))
    except (junitparser.JUnitXmlError, SyntaxError) as error:
        raise ValueError(error) from None
    # A case may stand outside any suite, where the library's own iteration does not look.
    for element in suites._elem.iter("testcase"):
        case = junitparser.TestCase.fromelem(element)  # type: ignore[no-untyped-call]
        problems = [entry for entry in case.result if not isinstance(entry, junitparser.Skipped)]
        outcome: Outcome = "failed" if problems else "skipped" if case.result else "passed"
        message = next((entry.message or entry.text or "" for entry in problems or case.result), "")
        name = "::".join(filter(None, (case.classname, case.name)))
        yield name, Result(outcome, case.time or 0, element.get("file"), message=message)
