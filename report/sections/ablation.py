"""Ablation: the matrix of subsystems, or with --each the functions that no test needs."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.ablation import AblatedCell, Ablation, Emptied
from ..summary import Summary
from ..text import line, table

_AGREEMENTS = {
    "agrees": "agrees",
    "test-gap": "no: a gap in the tests",
    "withdrawn": "no: the verdict is withdrawn",
}
_STYLES = {"load-bearing": "green", "inert": "yellow"}
_WEAK = ("pseudo-tested", "partly-tested")


def summarise(section: Ablation) -> Summary:
    headline = _functions_headline(section) if section.functions else _cells_headline(section)
    left = [f"{c.subsystem}: {c.reason}" for c in section.cells if c.reason and c.functions]
    return Summary(headline, section.remarks, omissions=left, figure=headline)


def detail(section: Ablation, replay: Replay) -> Iterator[RenderableType]:
    summary = summarise(section)
    yield line("")
    yield line(f"ablation: {summary.headline}", "bold")
    if section.cells:
        yield _matrix(section)
    if share := section.share:
        tests = counted(share.tests, "parity test")
        yield line(f"Of {tests}, the library carries {share.library} and the demo {share.demo}.")
    for cell in section.cells:
        if cell.outcome == "inert" or cell.agreement == "withdrawn":
            yield from _entry(cell.functions[0], _observation(cell))
            yield line(f"  $ {replay('ablate', '--only', cell.subsystem)}", "dim")
    for function in section.functions:
        if function.outcome in _WEAK:
            text = f"is {function.outcome}: every test passes with `{function.unnoticed}`"
            yield from _entry(function, f"{function.name} {text}")
            yield line(f"  $ {replay('ablate', '--each', '--only', function.name)}", "dim")
    if rest := [f for f in section.functions if f.outcome in ("not-covered", "not_evaluated")]:
        rows = ((f"{f.file}:{f.line}", f.name, f.reason or "no test calls it") for f in rest)
        yield line("")
        yield table(("place", "function", "not judged, since"), rows)
    yield from (line(remark, "dim") for remark in (*summary.omissions, *summary.remarks))


def _matrix(section: Ablation) -> RenderableType:
    return table(
        ("subsystem", "verdict", "ablation", ">passed before", ">after", "agreement"),
        (
            (
                cell.subsystem,
                cell.verdict or "-",
                line(_outcome(cell), _STYLES.get(cell.outcome, "dim")),
                *("-" if n is None else str(n) for n in (cell.passed_before, cell.passed_after)),
                _AGREEMENTS.get(cell.agreement or "", "-"),
            )
            for cell in section.cells
        ),
    )


def _outcome(cell: AblatedCell) -> str:
    return cell.outcome.replace("_", " ") if cell.functions else "nothing to empty"


def _cells_headline(section: Ablation) -> str:
    counts = Counter(cell.outcome for cell in section.cells)
    if not (judged := counts["inert"] + counts["load-bearing"]):
        return "no subsystem could be evaluated"
    outcome = "inert" if counts["inert"] else "load-bearing"
    number = counts["inert"] or judged
    return f"{number} of {counted(judged, 'subsystem')} {'is' if number == 1 else 'are'} {outcome}"


def _functions_headline(section: Ablation) -> str:
    counts: Counter[str] = Counter(function.outcome for function in section.functions)
    order = (*_WEAK, "not-covered", "tested", "not_evaluated")
    parts = (f"{counts[name]} {name.replace('_', ' ')}" for name in order if counts[name])
    return f"of {counted(len(section.functions), 'function')}, {', '.join(parts)}"


def _observation(cell: AblatedCell) -> str:
    if cell.failed:
        text = f"{cell.subsystem} is used after all: {cell.failed[0]} fails when it is emptied"
    else:
        tests = counted(cell.passed_before or 0, "parity test")
        why = "it is called, but nothing depends on it" if cell.called else "no call was seen"
        text = f"{cell.subsystem} is inert under {tests}: {why}"
    if cell.copy_failed:
        text += f"; emptying the demo's copy breaks {counted(len(cell.copy_failed), 'parity test')}"
    if cell.unit_passed_before and cell.unit_passed_after is not None:
        broken = cell.unit_passed_before - cell.unit_passed_after
        text += f"; emptying it breaks only {counted(broken, 'unit test')}" if broken else ""
    return text


def _entry(function: Emptied, text: str) -> Iterator[RenderableType]:
    yield line("")
    yield line(f"{function.file}:{function.line}  ", "cyan") + line(text, "default")
