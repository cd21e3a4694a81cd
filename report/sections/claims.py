"""Claims in words."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...core.model.claims import Activity, Claim, Claims
from ..summary import Item, Level, Replay, Summary, counted
from ..text import line, table

_QUOTE_LENGTH = 100
_COMMANDS = {"subsystem": "audit"}


def summarise(section: Claims, replay: Replay) -> Summary:
    false = [claim for claim in section.claims if claim.verdict == "false"]
    undecided = sum(claim.verdict == "not_evaluated" for claim in section.claims)
    items = [
        Item(
            Level.FINDING,
            None,
            None,
            f"{_quote(claim)} {claim.found}",
            claim.certainty,
            replay(_COMMANDS.get(claim.kind, "relevance")),
        )
        for claim in false
    ]
    remarks = [_activity(section.activity)] if section.activity else []
    if undecided:
        remarks.append(f"{counted(undecided, 'claim')} could not be checked.")
    total = counted(len(section.claims), "claim")
    if false:
        verb = "is" if len(false) == 1 else "are"
        return Summary(Level.FINDING, f"{len(false)} of {total} {verb} false", items, remarks)
    if section.activity and section.activity.tested_after_last_edit is False:
        return Summary(Level.NOTE, "the agent ran no test after its last edit", (), remarks)
    headline = f"{len(section.claims) - undecided} of {total} confirmed"
    return Summary(Level.CLEAR, headline if section.claims else "none to check", (), remarks)


def detail(section: Claims, replay: Replay) -> Iterator[RenderableType]:
    if section.claims:
        rows = ((claim.verdict, _quote(claim), claim.found) for claim in section.claims)
        yield table(("verdict", "claim", "found"), rows)
    else:
        yield line("The message makes no claim that can be checked.")
    if section.activity:
        yield line(_activity(section.activity), "dim")


def _quote(claim: Claim) -> str:
    text = claim.text if len(claim.text) <= _QUOTE_LENGTH else f"{claim.text[:_QUOTE_LENGTH]}..."
    return f'"{text}" ({claim.subject})' if claim.subject else f'"{text}"'


def _activity(activity: Activity) -> str:
    last = {
        True: ", the last one after the last edit",
        False: ", but no test ran after the last edit",
        None: "",
    }[activity.tested_after_last_edit]
    counts = f"{counted(activity.turns, 'turn')} and {counted(activity.test_runs, 'test run')}"
    return f"The transcript has {counts}{last}."
