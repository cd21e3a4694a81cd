"""Ablation: the matrix of subsystems, or with --each the functions that no test needs."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from ...core.model.ablation import AblatedCell, AblatedFunction, Ablation
from ..summary import Item, Level, Replay, Summary, counted
from ..text import line, table

_AGREEMENTS = {
    "agrees": "agrees",
    "test-gap": "no: a gap in the tests",
    "withdrawn": "no: the verdict is withdrawn",
}
_STYLES = {"load-bearing": "green", "inert": "yellow"}
_WEAK = ("pseudo-tested", "partly-tested")


def summarise(section: Ablation, replay: Replay) -> Summary:
    if section.functions:
        items = [_function_item(f, replay) for f in section.functions if f.outcome in _WEAK]
        headline = _functions_headline(section)
    else:
        surprising = (
            c for c in section.cells if c.outcome == "inert" or c.agreement == "withdrawn"
        )
        items = [_cell_item(cell, replay) for cell in surprising]
        headline = _cells_headline(section)
    left = [f"{c.subsystem}: {c.reason}" for c in section.cells if c.reason and c.functions]
    level = Level.NOTE if items or left else Level.CLEAR
    return Summary(level, headline, items, [*left, *section.remarks])


def detail(section: Ablation, replay: Replay) -> Iterator[RenderableType]:
    summary = summarise(section, replay)
    yield line("")
    yield line(f"ablation: {summary.headline}", "bold")
    if section.cells:
        yield _matrix(section)
    for item in summary.items:
        yield line("")
        yield line(f"{item.file}:{item.line}  ", "cyan") + line(item.text, "default")
        yield line(f"  $ {item.replay}", "dim")
    if rest := [f for f in section.functions if f.outcome in ("not-covered", "not_evaluated")]:
        rows = ((f"{f.file}:{f.line}", f.name, f.reason or "no test calls it") for f in rest)
        yield line("")
        yield table(("place", "function", "not judged, since"), rows)
    yield from (line(remark, "dim") for remark in summary.remarks)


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


def _cell_item(cell: AblatedCell, replay: Replay) -> Item:
    if cell.failed:
        text = f"{cell.subsystem} is used after all: {cell.failed[0]} fails when it is emptied"
    else:
        tests = counted(cell.passed_before or 0, "parity test")
        why = "it is called, but nothing depends on it" if cell.called else "no call was seen"
        text = f"{cell.subsystem} is inert under {tests}: {why}"
    if cell.unit_passed_before and cell.unit_passed_after is not None:
        broken = cell.unit_passed_before - cell.unit_passed_after
        text += f"; emptying it breaks only {counted(broken, 'unit test')}" if broken else ""
    first, again = cell.functions[0], replay("ablate", "--only", cell.subsystem)
    return Item(Level.NOTE, first.file, first.line, text, "proven", again)


def _function_item(function: AblatedFunction, replay: Replay) -> Item:
    text = f"{function.name} is {function.outcome}: every test passes with `{function.unnoticed}`"
    again = replay("ablate", "--each", "--only", function.name)
    return Item(Level.NOTE, function.file, function.line, text, "proven", again)
