"""Relevance in words."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from ...core.findings.failures import name_of
from ...core.findings.replay import Replay
from ...core.findings.wording import counted, error_line, listed, sentence
from ...core.model.relevance import SPARED, UNTRIED_CALLERS, ChangedLines, JudgedTest, Relevance
from ..summary import Summary
from ..text import line, paragraph, table

_STYLES = {"relevant": "green", "failing": "red"}
_GOOD_NEWS = {
    "refactoring": "a refactoring that old tests pin down",
    "types": "a change to types",
    "messages": "a change to messages",
    "settings": "a change to settings or constants",
    "removal": "code that is only removed",
}


def summarise(section: Relevance) -> Summary:
    headline = _headline(section)
    figure = _tally(section) if section.having("relevant") else ""
    kinds = (_GOOD_NEWS[lines.kind] for lines in section.exempt if lines.kind in _GOOD_NEWS)
    return Summary(headline, (), list(_omissions(section)), figure or listed(kinds))


def detail(section: Relevance, replay: Replay) -> Iterator[RenderableType]:
    yield line(sentence(_headline(section)), "bold")
    if section.tests:
        yield line("")
        yield table(("verdict", "test", "where", "why"), map(_row, section.tests))
    if entries := list(_entries(section)):
        yield line("")
    for place, text, style in entries:
        yield line(place, "cyan") + line(f"  {text}", f"not bold {style}")
    yield from (paragraph(remark, "dim") for remark in section.remarks)


def _omissions(section: Relevance) -> Iterator[str]:
    files: dict[str, list[str]] = defaultdict(list)
    for lines in section.exempt:
        if lines.kind not in _GOOD_NEWS:
            files[lines.why].append(lines.file)
    yield from (f"Did not judge {listed(some)}: {why}." for why, some in files.items())
    explained = {test for error in section.old_errors for test in error.tests}
    if tests := [test for test in section.having("not_evaluated") if test.id not in explained]:
        why = error_line(tests[0].message)
        yield f"Could not judge {listed(map(name_of, tests))}. {why}".strip()
    if tests := section.having("skipped"):
        yield f"Skipped by the test runner: {listed(map(name_of, tests))}."
    yield from (one for one in section.remarks if UNTRIED_CALLERS not in one and one != SPARED)


def _tally(section: Relevance) -> str:
    relevant = len(section.having("relevant"))
    verb = "fails" if relevant == 1 else "fail"
    return f"{relevant} of {counted(len(section.tests), 'test')} {verb} without the change"


def _headline(section: Relevance) -> str:
    clauses = ["the code does not build or load"] if section.load_errors else []
    if failing := len(section.having("failing")):
        clauses.append(counted(failing, "new test fails", "new tests fail"))
    if section.broken:
        clauses.append(f"the change breaks {counted(len(section.broken), 'old test')}")
    if section.untested:
        clauses.append("no test fails without the change")
    if clauses:
        return "; ".join(clauses)
    if section.tests:
        clauses.append(_tally(section))
    elif section.exempt:
        clauses.append("the change brings no test")
    if section.unnoticed:
        clauses.append(f"{counted(len(section.unnoticed), 'hunk')} can be reverted unnoticed")
    if section.neighbours:
        clauses.append(f"no test runs {counted(len(section.neighbours), 'other caller')}")
    return "; ".join(clauses) or "the change brings no test, and nothing that needs one"


def _entries(section: Relevance) -> Iterator[tuple[str, str, str]]:
    """The place, text and style of all that is not in the table of tests."""
    for error in section.load_errors:
        yield _place(error.file, error.line), error_line(error.message), "red"
    for error in section.old_errors:
        yield _place(error.file, error.line), f"as at the base, {error_line(error.message)}", ""
    for lines in section.untested:
        text = "this source change has no relevant test" + (f": {lines.why}" if lines.why else "")
        yield _place(lines.file, lines.line), text, "red"
    explained = {test for error in section.load_errors for test in error.tests}
    for test in (test for test in section.broken if test.id not in explained):
        text = f"{test.id} passed before the change, and now fails: {error_line(test.message)}"
        yield _place(test.file, test.line), text, "red"
    yield from ((_place(lines.file, lines.line), lines.why, "") for lines in section.exempt)
    reported = {(lines.file, lines.line) for lines in section.untested}
    for hunk in (hunk for hunk in section.unnoticed if (hunk.file, hunk.line) not in reported):
        yield _place(hunk.file, hunk.line), f"no test notices when {_span(hunk)} reverted", ""
    for caller in section.neighbours:
        text = f"{caller.name} also calls {caller.calls}, and no test notices when it raises"
        yield _place(caller.file, caller.line), text, ""


def _row(test: JudgedTest) -> Iterator[str | Text]:
    yield line(test.verdict, _STYLES.get(test.verdict, "yellow"))
    yield name_of(test)
    yield _place(test.file, test.line)
    yield error_line(test.message) or (
        "It passes both ways." if test.verdict == "irrelevant" else ""
    )


def _span(lines: ChangedLines) -> str:
    count = lines.end_line - lines.line
    return "this line is" if count == 1 else f"these {count} lines are" if count else "this cut is"


def _place(file: str | None, number: int | None) -> str:
    return ":".join(str(part) for part in (file, number) if part)
