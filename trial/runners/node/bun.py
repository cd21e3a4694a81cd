"""`bun test`, from Bun 1.2 on. It takes no reporter of ours, so its JUnit report is read."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from msgspec import structs

from ...limits import Limits
from ...process import Finished
from ...runner import Outcome, Trial
from ...workspace import Workspace
from .arguments import SEPARATOR, file_of, names_of
from .events import ReporterEvent, plain
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool

_FILE = re.compile(r"^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$", re.MULTILINE)
_UNHANDLED = re.compile(
    r"^# Unhandled error between tests\n-+\n(.*?)^-+$", re.MULTILINE | re.DOTALL
)
_ERROR = re.compile(r"^\w*[Ee]rror: .*", re.MULTILINE)
_NOTHING_CHOSEN = re.compile(r'^error: regex ".*" matched 0 tests', re.MULTILINE)
_FAILED = re.compile(r"^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$", re.MULTILINE)
_BAILED = "Bailed out after"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:[0-8]|1[124-9]|2\d|3[01]);")


class Bun(NodeRunner):
    name, tool = "bun test", "bun"
    _UNWANTED = (
        *("--watch", "--hot", "--coverage", "--bail", "-u", "--update-snapshots", "--dots"),
        *("--only-failures", "--randomize", "--pass-with-no-tests"),
    )
    switches = (
        *_UNWANTED,
        *("--todo", "--only", "--concurrent", "--smol", "--isolate", "--parallel", "--bun"),
    )
    replaced = (
        *_UNWANTED,
        *("--reporter", "--reporter-outfile", "--coverage-reporter", "--coverage-dir"),
        *("--retry", "--rerun-each"),
    )
    filters = ("-t", "--test-name-pattern")
    needs_node, yields_to_junit = False, True

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        report = _report(workspace)
        report.unlink(missing_ok=True)
        yield from ("--reporter=junit", f"--reporter-outfile={report}", "--pass-with-no-tests")
        if workspace.trace:
            yield f"--preload={REPORTERS / 'bun-marks.cjs'}"
        if trial.fail_fast:
            yield "--bail=1"
        if pattern := self.pattern(trial):
            yield f"--test-name-pattern={pattern}"

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        """Under a coding agent Bun prints only failures, and then no file that hangs is named."""
        return {"AGENT": "0", "BUN_RUNTIME_TRANSPILER_CACHE_PATH": str(workspace.private / "bun")}

    def execute(
        self, workspace: Workspace, command: Sequence[str], env: dict[str, str], limits: Limits
    ) -> Finished:
        done = super().execute(workspace, command, env, limits)
        return replace(done, code=0) if _NOTHING_CHOSEN.search(done.output) else done

    def events(self, workspace: Workspace, done: Finished) -> Iterator[ReporterEvent]:
        home = workspace.root / self.launch.program.folder
        _, *parts = _FILE.split(plain(done.output, workspace.root))
        printed = {
            str(home / file): text for file, text in zip(parts[::2], parts[1::2], strict=True)
        }
        for file, text in printed.items():
            for error in _UNHANDLED.findall(text):
                yield ReporterEvent(
                    "broken", file, message="".join(_ERROR.findall(error)[:1]) or error
                )
        try:
            report = _report(workspace).read_text("utf-8", "replace")
            suites = ElementTree.fromstring(_CONTROL.sub("", report))
        except (OSError, ElementTree.ParseError):
            yield from (ReporterEvent("started", file) for file in list(printed)[-1:])
            for file, text in printed.items():  # Older versions report no run that stops early.
                for name in _FAILED.findall(text) if _BAILED in done.output else ():
                    names, message = name.split(SEPARATOR), _error_of(name, text)
                    yield ReporterEvent("test", file, names, "failed", message=message)
            if _BAILED in done.output or _NOTHING_CHOSEN.search(done.output):
                yield ReporterEvent("done")
            return
        for suite in suites:
            file = str(home / suite.get("name", ""))
            for event in _cases(suite, file, [], printed.get(file, "")):
                yield from self._with_hook_failures(event, workspace.root)
        yield ReporterEvent("done")

    def _with_hook_failures(self, event: ReporterEvent, root: Path) -> Iterator[ReporterEvent]:
        """Where `beforeAll` throws, Bun reports one nameless test in place of its group's."""
        group, nameless = event.names[:-1], event.names[-1:] == ["(unnamed)"]
        own = (test for test in self.tests if nameless and str(root / file_of(test)) == event.file)
        inside = [names for names in map(names_of, own) if names[: len(group)] == group]
        for names in inside or [event.names]:
            yield structs.replace(event, names=names)


def _report(workspace: Workspace) -> Path:
    return workspace.private / "bun.xml"


def _cases(
    suite: ElementTree.Element, file: str, groups: list[str], printed: str
) -> Iterator[ReporterEvent]:
    for child in suite:
        if child.tag == "testsuite":
            yield from _cases(child, file, [*groups, child.get("name", "")], printed)
        elif child.tag == "testcase":
            yield _case(child, file, groups, printed)


def _case(case: ElementTree.Element, file: str, groups: list[str], printed: str) -> ReporterEvent:
    """Older versions give no messages, and name the groups in one attribute, innermost first."""
    flat = case.get("classname", "").split(" &gt; ") if case.get("classname") else []
    names = [*(groups or map(html.unescape, reversed(flat))), case.get("name", "")]
    failure, skipped = case.find("failure"), case.find("skipped") is not None
    outcome: Outcome = "skipped" if skipped else "passed" if failure is None else "failed"
    message = ""
    if failure is not None:
        told = re.split(r"\n\s+at ", failure.text or "")[0].strip()
        message = told or _error_of(SEPARATOR.join(names), printed)
    if names == ["(unhandled error)"]:
        return ReporterEvent("broken", file, message=message)
    line = int(case.get("line", 0)) or None
    return ReporterEvent("test", file, names, outcome, float(case.get("time", 0)), line, message)


def _error_of(test: str, printed: str) -> str:
    """A test's error is the last that was printed before its name."""
    return "".join(_ERROR.findall(printed.partition(f"(fail) {test}")[0])[-1:])


KIND = Bun.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])bun test(?= |$)"),
        precedence=50,
        command="bun test",
        modules=("bun:test",),
    )
)
