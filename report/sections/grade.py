"""The grade section, for reading."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.grade import Grade
from ...trial.baseline import some_of
from ..summary import Summary
from ..text import line, table


def summarise(section: Grade) -> Summary:
    headline = f"the delivery {'passed' if section.passed else 'failed'}"
    return Summary(headline, list(_remarks(section)))


def detail(section: Grade, replay: Replay) -> Iterator[RenderableType]:
    if section.passed:
        yield line("Passed.", "bold green")
    else:
        yield line(f"Failed. {section.message}", "bold red")
    yield from map(line, _remarks(section))
    if section.unmet:
        yield line("")
        yield table(
            ("test", "kind", "outcome", "message"),
            (
                (test.id, "hidden" if test.hidden else "existing", test.outcome, first)
                for test in section.unmet
                for first in test.message.split("\n")[:1]
            ),
        )


def _remarks(section: Grade) -> Iterator[str]:
    if section.hidden_passed is not None:
        yield (
            f"{section.hidden_passed} of {section.hidden} hidden and "
            f"{section.existing_passed} of {section.existing} existing tests passed."
        )
    if section.excused:
        tests = counted(len(section.excused), "test")
        yield f"Left out {tests} that the reference does not pass: {some_of(section.excused)}."
    if section.discarded:
        yield f"Its changes to tests and harness were set aside: {some_of(section.discarded)}."
    if not section.sandbox:
        yield "There was no sandbox, so the delivery could have read the reference."
    if section.canaries == 0:
        yield "No failing test could be added to this task, so a forged report would go unnoticed."
    if section.log:
        yield f"Full log: {section.log}"
