"""The comparison section, for reading."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.comparison import Arm, Comparison, Totals
from ..forest import amount, change, extent, strip
from ..summary import Summary
from ..text import line, table

_FEWEST_TASKS = 10
_TASKS_NAMED = 5


def summarise(section: Comparison) -> Summary:
    return Summary(_headline(section), list(_remarks(section)))


def detail(section: Comparison, replay: Replay) -> Iterator[RenderableType]:
    yield line(f"{_headline(section)}.", "bold")
    yield line("")
    unit = ", points" if section.is_rate else ""
    yield table(
        ("arm", f">difference{unit}", ">95% interval", "0 is │", ">p", ">Holm p"),
        (_contrast(arm, section) for arm in section.arms),
    )
    yield line("")
    yield table(
        ("arm", ">runs", ">not evaluated", ">mean", ">better/same/worse", ">cost per correct"),
        (_totals(arm, section) for arm in (*_baselines(section), *section.arms)),
    )
    yield line("")
    yield from (line(remark, "dim") for remark in _remarks(section))


def _baselines(section: Comparison) -> list[Totals]:
    return list(filter(None, dict.fromkeys([section.baseline, *(a.against for a in section.arms)])))


def _headline(section: Comparison) -> str:
    sides = "two-sided" if section.alternative == "two-sided" else "one-sided (greater)"
    against = f"against {section.baseline.arm}" if section.baseline else "in chosen pairs of arms"
    return f"'{section.measure}' {against}, paired by task; p is {sides}"


def _contrast(arm: Arm, section: Comparison) -> tuple[str, ...]:
    if arm.difference is None:
        return arm.label, "not evaluated", "", "", "", ""
    interval = " to ".join(change(end, section) for end in arm.interval or ()) or "-"
    plot = strip(arm, extent(section))
    return arm.label, change(arm.difference, section), interval, plot, _p(arm.p), _p(arm.p_holm)


def _totals(arm: Totals, section: Comparison) -> tuple[str, ...]:
    counts = f"{arm.better}/{arm.same}/{arm.worse}" if isinstance(arm, Arm) else "baseline"
    mean = f"{arm.mean:.1%}" if section.is_rate and arm.mean is not None else amount(arm.mean)
    return (
        arm.label if isinstance(arm, Arm) else arm.arm,
        str(arm.runs),
        str(arm.not_evaluated),
        mean,
        counts,
        amount(arm.cost_per_correct),
    )


def _remarks(section: Comparison) -> Iterator[str]:
    sampled = [arm.label for arm in section.arms if arm.exact is False]
    test = f"sampled for {', '.join(sampled)}" if sampled else "exact"
    yield f"The sign-flip test is {test}. The intervals are bootstrapped with seed {section.seed}."
    for arm in section.arms:
        if arm.unpaired:
            named = ", ".join(arm.unpaired[:_TASKS_NAMED])
            more = ", ..." if arm.unpaired[_TASKS_NAMED:] else ""
            lone = counted(len(arm.unpaired), "task")
            yield f"{arm.label}: left out {lone} with no evaluated run on one side: {named}{more}"
    if any(0 < arm.tasks < _FEWEST_TASKS for arm in section.arms):
        yield f"With fewer than {_FEWEST_TASKS} tasks an interval is too narrow. Go by p."


def _p(value: float | None) -> str:
    return "-" if value is None else f"{value:#.2g}"
