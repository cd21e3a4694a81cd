"""JUnit XML, and the runner for any command that writes it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ..core.disk import decoded, read_bounded
from ..core.project import Project
from ..languages.syntax import language_of
from ..project.environments import interpreter
from .command import Command
from .compiled.diagnostics import load_errors_in
from .compiled.outcome import ExcludingRunner, numbered
from .kinds import all_toolchains, runner_kinds
from .limits import Limits
from .runner import Ending, Outcome, Result, Run, Trial, accounting_for
from .workspace import Workspace

_PLACEHOLDER = "{junit}"
_NO_REPORT = f"it wrote no whole JUnit XML report. Have it write one to {_PLACEHOLDER}"
_SUITE = re.compile(r"<testsuites?[\s/>]")
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
# Colour codes and other control characters, which runners write raw or as references.
_NOT_XML = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[0-9a-f]);",
    re.IGNORECASE,
)
_NOT_RUN = ("notrun", "disabled", "skipped")


@dataclass(frozen=True)
class JUnitCommand(ExcludingRunner):
    """The report is at `{junit}`, at `$DEADLOAD_JUNIT`, or any that the run leaves in the tree.

    An unknown command cannot be told which tests to run, so those left out are only not reported.
    """

    project: Project
    command: Command
    name = "the test command"
    folder = "."
    advice = f"See that it runs in the project's folder, and writes JUnit XML to {_PLACEHOLDER}."

    @property
    def kept(self) -> frozenset[str]:
        return frozenset(name for toolchain in all_toolchains() for name in toolchain.kept)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        report = workspace.temporary / "junit.xml"
        command = self.command.followed_by(self.project.runner_args)
        command = command.replace(_PLACEHOLDER, str(report))
        env = {**command.env, "DEADLOAD_JUNIT": str(report)}
        languages = set(map(language_of, self.project.files))
        needed = (kind.toolchain for kind in runner_kinds() if languages & set(kind.languages))
        # Each puts its programs at the front of PATH, so the first toolchain is applied last.
        for toolchain in reversed(dict.fromkeys(needed)):
            if toolchain.environment:
                env = toolchain.environment(self.project, workspace, command, env)
        done = workspace.run(self._words(command, workspace), env, limits)
        results = read_junit([report] if report.exists() else _fresh_xml(workspace, trial))
        outcomes = {result.outcome for result in (results or {}).values()}
        unbuilt = done.code and not done.excess and "passed" not in outcomes
        if unbuilt and (errors := load_errors_in(done.output, workspace.root, bool(results))):
            return accounting_for(trial, Run("broken", {}, done.usage, errors, done.output))
        if results is None:
            output = done.output if done.code else _NO_REPORT
            return Run(done.excess or "crashed", {}, done.usage, output=output)
        ending: Ending = "finished" if not done.code or "failed" in outcomes else "crashed"
        run = Run(done.excess or ending, results, done.usage, output=done.output)
        return self.exclusion.applied(accounting_for(trial, run))

    def _words(self, command: Command, workspace: Workspace) -> list[str]:
        """A path into the audited tree leads into the copy, unless only the original has it."""
        root, (program, *arguments) = self.project.root, command.words

        def moved(word: str) -> str:
            if not Path(word).is_relative_to(root):
                return word
            copy = workspace.root / Path(word).relative_to(root)
            return word if os.path.lexists(word) and not os.path.lexists(copy) else str(copy)

        if program == "python":
            program = str(interpreter(self.project))
        elif "/" in program:  # It may lie in an environment, which is not copied.
            program = str(root / program)
        return [moved(word) for word in (program, *arguments)]


def read_junit(reports: Iterable[Path]) -> dict[str, Result] | None:
    """The results in these files. None if no file is a JUnit report, or one is cut short."""
    documents = [text for text in map(_text, reports) if _SUITE.search(text)]
    try:
        cases = [case for document in documents for case in _cases(document)]
    except ElementTree.ParseError:
        return None
    return numbered(cases) if documents else None


def _fresh_xml(workspace: Workspace, trial: Trial) -> list[Path]:
    written = (path for path in workspace.mirror.changed() if path not in trial.files)
    return [workspace.root / path for path in written if path.endswith(".xml")]


def _text(report: Path) -> str:
    """Decode a report leniently, since one bad byte in a test's output must not lose all
    results.
    """
    try:
        raw = read_bounded(report) if report.is_file() else b""
        declared = _ENCODING.match(raw)
        return raw.decode(declared[1].decode(), "replace") if declared else decoded(raw, "replace")
    except (OSError, LookupError, UnicodeError):
        return ""


def _cases(document: str) -> Iterator[tuple[str, Result]]:
    for case in ElementTree.fromstring(_NOT_XML.sub("", document).lstrip()).iter("testcase"):
        problems = [child for child in case if child.tag in ("failure", "error")]
        skips = case.findall("skipped")
        skipped = skips or case.get("status") in _NOT_RUN
        outcome: Outcome = "failed" if problems else "skipped" if skipped else "passed"
        message = next((entry.get("message") or entry.text or "" for entry in problems + skips), "")
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        yield name, Result(outcome, _seconds(case), case.get("file"), message=message)


def _seconds(case: ElementTree.Element) -> float:
    time = case.get("time", "").replace(",", "")  # Surefire groups thousands.
    return float(time) if re.fullmatch(r"\d+(\.\d+)?", time) else 0
