"""What the first screen says around its items. The terminal, Markdown and HTML all show this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..core.findings.replay import Replay
from ..core.findings.wording import counted, listed
from ..core.model.item import Item
from ..core.model.relevance import NO_CODE_LOADED
from ..core.model.report import Report
from .sections.audit import inferences
from .summary import Summary, summaries

Tone = Literal["finding", "note", "clear"]

_COMMANDS = {"ablation": "ablate", "mutation": "mutate"}
_FAILURES = ("load-error", "broken-test", "failing-test")
_MOST_OF_A_RULE = 3


@dataclass(frozen=True)
class Screen:
    tone: Tone
    verdict: str
    scope: str
    remarks: list[str]
    """What was not judged, and why. One may have several lines."""
    quiet: str | None
    """One line that names all the checks with nothing to report."""


def screen_of(report: Report, replay: Replay) -> Screen:
    found = summaries(report)
    said = dict(_remarks(report, found, replay))
    reporting = {item.check for item in report.findings} | set(said.values())
    tone: Tone = "note" if report.findings or report.exit_code() or report.stopped else "clear"
    return Screen(
        "finding" if report.exit_code() == 1 else tone,
        _verdict(report, found),
        _scope(report),
        list(said),
        _quiet(report, {name: one for name, one in found.items() if name not in reporting}),
    )


def first_of(items: Iterable[Item], most: int) -> tuple[list[Item], list[Item]]:
    """The items to show, with a few of each rule so that no rule hides another, and the rest."""
    shown: list[Item] = []
    rest: list[Item] = []
    seen: Counter[str] = Counter()
    for item in items:
        seen[item.rule] += 1
        fits = len(shown) < most and seen[item.rule] <= _MOST_OF_A_RULE
        (shown if fits else rest).append(item)
    return shown, rest


def mentions(items: Sequence[Item], replay: Replay) -> Iterator[str]:
    """A line for each check that has items for which there was no room."""
    by_check: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_check[item.check].append(item)
    for check, some in by_check.items():
        files = listed(item.file for item in some if item.file)
        where = "see --json" if check == "claims" else replay(_COMMANDS.get(check, check))
        rules = listed(item.rule for item in some)
        yield f"{len(some)} more [{rules}]{f' in {files}' if files else ''}: {where}"


def _verdict(report: Report, found: dict[str, Summary]) -> str:
    """The headline. It never calls the delivery correct, since the checks cannot prove that."""
    sections = report.sections()
    if report.command != "check":
        clauses = [f"{name}: {summary.headline}" for name, summary in found.items()]
        return "; ".join(
            [*clauses, *(f"{n} was not evaluated" for n in sections if n not in found)]
        )
    levels = Counter(item.level for item in report.findings)
    notes = f"{counted(levels['note'], 'note')} to read"
    if levels["finding"]:
        return f"Findings: {levels['finding']} to fix{f', and {notes}' if levels['note'] else ''}."
    if unanswered := [name for name, section in sections.items() if section.is_incomplete()]:
        return f"Incomplete: {listed(unanswered, len(unanswered))} could not be evaluated."
    return f"No findings, but {notes}." if levels else "No findings in the checks that ran."


def _scope(report: Report) -> str:
    if report.base:
        return f"Judged the change since {report.base[:10]}."
    return "Judged the whole tree." if report.command == "check" and report.inputs else ""


def _remarks(
    report: Report, found: dict[str, Summary], replay: Replay
) -> Iterator[tuple[str, str | None]]:
    """Yield each remark, with the check that it keeps out of the "Nothing to report" line."""
    not_run: dict[str, list[str]] = defaultdict(list)
    for name, section in report.sections().items():
        if name not in found and section.applies:
            not_run[_reason(report, name)].append(name)
    if report.stopped and report.stopped not in not_run:
        yield f"{report.stopped} This is what was known by then.", None
    for reason, names in not_run.items():
        yield f"Not evaluated: {listed(names, len(names))}. {reason}", None
    by_reason: dict[str, list[str]] = defaultdict(list)
    for test, why in report.left_out.items():
        by_reason[why].append(test)
    if by_reason and "relevance" not in found:  # Relevance names these tests itself.
        groups = (f"{listed(tests)} ({_first_clause(why)})" for why, tests in by_reason.items())
        yield f"Left out: {'; '.join(groups)}.", None
    for name, summary in found.items():
        is_old = name == "audit" and report.is_focused  # The audit's figure counts them.
        for omission in () if is_old else _merged(summary.omissions):
            for reason in not_run:  # The reason is already printed above, and may be long.
                omission = omission.removesuffix(f" {reason}")
            omission += " not evaluated, for the same reason." * omission.endswith(":")
            # The verdicts of the change's tests hold whatever else was left out.
            is_whole = not report.sections()[name].is_incomplete()
            has_result = name == "relevance" and summary.figure and is_whole
            yield f"{name}: {omission}", None if has_result else name
    if report.command == "check":
        yield from _pointers(report, found, replay)


def _reason(report: Report, name: str) -> str:
    """Where an item says what is wrong with the suite, the checks that need it do not."""
    section = report.sections()[name]
    reason = section.reason or ""
    is_broken = any(item.rule in _FAILURES for item in report.findings)
    is_cut = section.over_budget or reason == report.stopped
    needs_tests = name in ("ablation", "mutation") and not is_cut
    if is_broken and needs_tests:
        log = reason.split("\n")[1:][-1:]  # A reason that quotes a log ends with its path.
        return " ".join(["The tests have to pass first.", *log])
    untested = report.relevance.untested if report.relevance else ()
    if any(lines.why == NO_CODE_LOADED for lines in untested) and needs_tests:
        return "The tests have to load the code first."
    return reason


def _merged(omissions: Iterable[str]) -> Iterator[str]:
    """Merge the omissions that end in the same sentence, which is their reason."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for omission in omissions:
        what, stop, reason = omission.rpartition(". ")
        by_reason[reason].append(what + stop)
    return ("".join([*whats, reason]) for reason, whats in by_reason.items())


def _pointers(
    report: Report, found: dict[str, Summary], replay: Replay
) -> Iterator[tuple[str, str]]:
    if report.audit and not report.base and any(i.check == "audit" for i in report.findings):
        yield from ((f"audit: {inference}", "audit") for inference in inferences(report.audit))
    if report.mutation and report.mutation.gaps:
        listing = replay("mutate", "--survivors")
        yield f"mutation: {found['mutation'].headline}. All of them: {listing}", "mutation"


def _quiet(report: Report, clear: dict[str, Summary]) -> str | None:
    sections = report.sections()
    if any(item.check == "audit" for item in report.findings):
        clear.pop("ablation", None)  # Its results are already in the audit's items.
    names = [f"{name} ({one.figure})" if one.figure else name for name, one in clear.items()]
    idle = [
        f"{name} ({_first_clause(section.reason or '')})"
        for name, section in sections.items()
        if section.state != "evaluated" and not section.applies
    ]
    parts = {"Nothing to report from": names, "Nothing to check for": idle}
    lines = (f"{lead} {listed(some, len(some))}." for lead, some in parts.items() if some)
    return " ".join(lines) or None


def _first_clause(reason: str) -> str:
    first = reason.partition("\n")[0].partition(". ")[0].removesuffix(".")
    return first[:1].lower() + first[1:]
