"""Relevance in words."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from ...core.model.relevance import ChangedLines, JudgedTest, Relevance, Verdict
from ..summary import Item, Level, Replay, Summary, counted
from ..text import line, table

_MESSAGE_LENGTH = 160
_MEANINGS: dict[Verdict, str] = {
    "failing": "fails",
    "irrelevant": "passes without the change too",
    "needs_symbol": "passes when the new names are empty stubs",
    "flaky": "is flaky",
    "skipped": "is skipped",
    "not_evaluated": "was not evaluated",
}
_STYLES = {"relevant": "green", "failing": "red"}


def summarise(section: Relevance, replay: Replay) -> Summary:
    again = replay("relevance")
    tests = [_test_item(test, again) for test in section.tests if test.verdict != "relevant"]
    items = sorted([*_change_items(section, again), *tests], key=lambda item: item.level)
    level = items[0].level if items else Level.CLEAR
    return Summary(level, _headline(section), items, section.remarks)


def detail(section: Relevance, replay: Replay) -> Iterator[RenderableType]:
    summary = summarise(section, replay)
    yield line(f"{summary.headline[0].upper()}{summary.headline[1:]}.", "bold")
    if section.tests:
        yield line("")
        yield table(("verdict", "test", "where", "why"), map(_row, section.tests))
    if items := list(_change_items(section, "")):
        yield line("")
    for item in items:
        style = "red" if item.level == Level.FINDING else ""
        yield line(_place(item.file, item.line), "cyan") + line(
            f"  {item.text}", f"not bold {style}"
        )
    yield from (line(remark, "dim") for remark in section.remarks)


def _headline(section: Relevance) -> str:
    clauses = []
    if failing := len(section.having("failing")):
        clauses.append(counted(failing, "new test fails", "new tests fail"))
    if section.broken:
        clauses.append(f"the change breaks {counted(len(section.broken), 'old test')}")
    if section.untested:
        clauses.append("no test fails without the change")
    if clauses:
        return "; ".join(clauses)
    tally = Counter(test.verdict for test in section.tests)
    if tally:
        verb = "fails" if tally["relevant"] == 1 else "fail"
        total = counted(len(section.tests), "test")
        clauses.append(f"{tally['relevant']} of {total} {verb} without the change")
    if section.unnoticed:
        clauses.append(f"{counted(len(section.unnoticed), 'hunk')} can be reverted unnoticed")
    if section.neighbours:
        clauses.append(f"no test runs {counted(len(section.neighbours), 'other caller')}")
    return "; ".join(clauses) or "the change brings no test, and nothing that needs one"


def _change_items(section: Relevance, again: str) -> Iterator[Item]:
    for lines in section.untested:
        text = "this source change has no relevant test"
        yield Item(Level.FINDING, lines.file, lines.line, text, section.certainty, again)
    for test in section.broken:
        text = f"{test.id} passed before the change, and now fails: {_brief(test.message)}"
        yield Item(Level.FINDING, test.file, test.line, text, "proven", again)
    for lines in section.unnoticed:
        if lines not in section.untested:
            text = f"no test notices when {_span(lines)} reverted"
            yield Item(Level.NOTE, lines.file, lines.line, text, "proven", again)
    for caller in section.neighbours:
        text = f"{caller.name} also calls {caller.calls}, and no test notices when it raises"
        yield Item(Level.NOTE, caller.file, caller.line, text, "proven", again)


def _test_item(test: JudgedTest, again: str) -> Item:
    level = Level.FINDING if test.verdict == "failing" else Level.NOTE
    why = f": {_brief(test.message)}" if test.verdict in ("failing", "not_evaluated") else ""
    text = f"{test.id} {_MEANINGS[test.verdict]}{why}"
    return Item(level, test.file, test.line, text, "proven", again)


def _row(test: JudgedTest) -> Iterator[str | Text]:
    yield line(test.verdict, _STYLES.get(test.verdict, "yellow"))
    yield test.id.removeprefix(f"{test.file}::")
    yield _place(test.file, test.line)
    yield _brief(test.message) or ("It passes both ways." if test.verdict == "irrelevant" else "")


def _span(lines: ChangedLines) -> str:
    count = lines.end_line - lines.line
    return "this line is" if count == 1 else f"these {count} lines are" if count else "this cut is"


def _place(file: str | None, number: int | None) -> str:
    return ":".join(str(part) for part in (file, number) if part)


def _brief(message: str) -> str:
    """The line that names the error, else the first."""
    rows = message.strip().split("\n")
    row = next((row for row in rows if "Error" in row.partition(":")[0]), rows[0]).strip()
    return row if len(row) <= _MESSAGE_LENGTH else row[: _MESSAGE_LENGTH - 3] + "..."
