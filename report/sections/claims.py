"""Claims in words."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from ...core.findings.outcomes import quoted
from ...core.findings.replay import Replay
from ...core.findings.wording import counted, listed
from ...core.model.claims import Activity, Claims
from ..summary import Summary
from ..text import line, table


def summarise(section: Claims) -> Summary:
    verdicts = Counter(claim.verdict for claim in section.claims)
    total = counted(len(section.claims), "claim")
    headline = f"{verdicts['true']} of {total} confirmed" if section.claims else "none to check"
    if false := verdicts["false"]:
        headline = f"{false} of {total} {'is' if false == 1 else 'are'} false"
    undecided = [quoted(claim) for claim in section.claims if claim.verdict == "not_evaluated"]
    return Summary(
        headline,
        remarks=[_activity(section.activity)] if section.activity else [],
        omissions=[f"Could not check {listed(undecided)}."] if undecided else [],
        figure=headline,
    )


def detail(section: Claims, replay: Replay) -> Iterator[RenderableType]:
    if section.claims:
        rows = ((claim.verdict, quoted(claim), claim.found) for claim in section.claims)
        yield table(("verdict", "claim", "found"), rows)
    else:
        yield line("The message makes no claim that can be checked.")
    if section.activity:
        yield line(_activity(section.activity), "dim")


def _activity(activity: Activity) -> str:
    last = {
        True: ", the last one after the last edit",
        False: ", but no test ran after the last edit",
        None: "",
    }[activity.tested_after_last_edit]
    counts = f"{counted(activity.turns, 'turn')} and {counted(activity.test_runs, 'test run')}"
    return f"The transcript has {counts}{last}."
