"""The calibration section, for reading."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.calibration import Calibration, Probe
from ..summary import Summary
from ..text import diff, line, table

_OUTCOMES = {True: "passes", False: "fails", None: "not tried"}


def summarise(section: Calibration) -> Summary:
    return Summary(_headline(section), list(_remarks(section)))


def detail(section: Calibration, replay: Replay) -> Iterator[RenderableType]:
    yield line(f"{_headline(section).capitalize()}.", "bold")
    yield line("")
    yield table(("delivery", "must", "does", ""), map(_row, section.probes))
    yield line("")
    yield from map(line, _remarks(section))
    for mutant in section.accepted:
        yield line(f"  {mutant.file}:{mutant.line}  {mutant.operator}", "cyan")
        yield diff(mutant.diff.split("\n", 3)[-1], indent="    ")


def _headline(section: Calibration) -> str:
    wrong = [probe.name for probe in section.probes if probe.is_finding()]
    if wrong == ["reference"]:
        return "the grader fails the reference"
    if wrong:
        return f"the grader passes {', '.join(wrong)}"
    cheats = sum(probe.passed is False for probe in section.probes[2:])
    return f"the grader passes the reference, and fails the empty patch and {cheats} known cheats"


def _row(probe: Probe) -> tuple[str | Text, ...]:
    does = line(_OUTCOMES[probe.passed], "bold red" if probe.is_finding() else "")
    return probe.name, "pass" if probe.name == "reference" else "fail", does, probe.message


def _remarks(section: Calibration) -> Iterator[str]:
    if not section.sandbox and not section.grader:
        yield "With --no-sandbox nothing hides the reference."
    if notes := [probe.name for probe in section.probes if probe.level == "note"]:
        yield (
            f"It passes {' and '.join(notes)}, as most graders do. "
            "`deadload lint --base` looks for such source in a delivery."
        )
    if section.tried:
        sample = f", a sample of {section.mutants}" if section.tried != section.mutants else ""
        yield (
            f"It passes {len(section.accepted)} of {counted(section.tried, 'mutant')} of the "
            f"reference{sample}." + " A mutant may be equivalent." * bool(section.accepted)
        )
