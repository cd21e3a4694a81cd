"""The mutation section, for reading."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from rich.console import RenderableType

from ...core.findings.gaps import ranked_survivors
from ...core.findings.outcomes import percent
from ...core.findings.replay import Replay
from ...core.findings.wording import counted, listed, sentence
from ...core.model.mutation import DETECTED, MISSED, Gap, MutantResult, Mutation, Status, Tally
from ...core.source import Source
from ..summary import Summary
from ..text import diff, line, table

_ROWS_SHOWN = 10
_TESTS_SHOWN = 3
_PLACES_SHOWN = 6
_CODE_SHOWN = 60
_TOO_WIDE = 0.3


def summarise(section: Mutation) -> Summary:
    caught, total = _total(section.counts, DETECTED), _total(section.counts, DETECTED | MISSED)
    omissions = list(_omissions(section))
    if sample := section.sample:
        tried = f"{sample.taken} of {counted(sample.of, 'mutant')}"
        omissions.append(f"There was time for only {tried}. A larger --budget tries more.")
    figure = f"{caught} of {counted(total, 'mutant')} caught" if total else "no mutants"
    return Summary(_headline(section), list(_remarks(section)), omissions, figure)


def detail(section: Mutation, replay: Replay, survivors: bool = False) -> Iterator[RenderableType]:
    yield line(sentence(_headline(section)), "bold")
    yield from map(line, _remarks(section))
    if section.routes:
        routes = ", ".join(f"{number} {route}" for route, number in section.routes.items())
        yield line(f"Decided by route: {routes}; {section.reused} reused.", "dim")
    if section.files:
        yield line("")
        yield _tallies("file", section.files)
    if weak := sorted(filter(_missed, section.functions), key=_missed, reverse=True):
        yield line("")
        yield _tallies("function with the most survivors", weak[:_ROWS_SHOWN])
    yield from _every_survivor(section) if survivors else _largest_gaps(section, replay)
    yield from _judged_tests(section)
    for wrong in section.verification.differences if section.verification else ():
        text = f"{wrong.id} is {wrong.status}, but {wrong.plain} on the plain engine"
        yield line(f"{text}: {replay('show', wrong.id)}", "red")


def catalogue(section: Mutation, source_of: Callable[[str], Source]) -> Iterator[RenderableType]:
    """A line for each mutant, for `--list`."""
    for one in section.mutants:
        source = source_of(one.file)
        old = source.slice(
            source.offset(one.line, one.column), source.offset(one.end_line, one.end_column)
        )
        if not old:  # An insertion is shown with what follows it.
            old = source.line(one.line)[one.column - 1 :]
            edit = f"{one.replacement} before {_short(old) or 'the end of the line'}"
        else:
            edit = f"{_short(old)} -> {_short(one.replacement) or '(nothing)'}"
        ignored = "  (ignored)" if one.status == "ignored" else ""
        yield line(f"{one.id}  {one.file}:{one.line}:{one.column}  {one.operator}  {edit}{ignored}")
    yield from (line(omission, "dim") for omission in _omissions(section))


def _short(code: str) -> str:
    code = " ".join(code.split())
    return code if len(code) <= _CODE_SHOWN else f"{code[: _CODE_SHOWN - 3]}..."


def _omissions(section: Mutation) -> Iterator[str]:
    yield from section.unparsed.values()
    yield from section.omitted
    if unmutated := section.unmutated_lines:
        places = (f"{file}:{span}" for file, lines in unmutated.items() for span in _spans(lines))
        lines = counted(sum(map(len, unmutated.values())), "changed line")
        yield f"{lines} got no mutant: {listed(places, _PLACES_SHOWN)}."


def _spans(lines: Sequence[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def _headline(section: Mutation) -> str:
    missed, total = _total(section.counts, MISSED), _total(section.counts, DETECTED | MISSED)
    if not total:
        return "there is no mutant to decide"
    mutants = counted(total, "sampled mutant" if section.sample else "mutant")
    headline = f"the tests miss {missed or 'none'} of {mutants}"
    if section.shard:
        headline += " in shard {}/{}".format(*section.shard)
    if section.is_too_low():
        headline += f", a score under the {section.fail_under:g} required"
    if section.verification and (wrong := len(section.verification.differences)):
        headline += f", and the plain engine disagrees on {wrong}"
    return headline


def _remarks(section: Mutation) -> Iterator[str]:
    if section.score is not None:
        counts = ", ".join(
            f"{n} {status.replace('_', ' ')}" for status, n in section.counts.items()
        )
        coverage = _coverage(section.files)
        lines = "line coverage not measured" if coverage == "-" else f"{coverage} lines covered"
        yield f"Score {percent(section.score)}: {counts}; {lines}."
    if (sample := section.sample) and sample.interval:
        low, high = sample.interval
        advice = " Narrow that with a larger --budget." if high - low > _TOO_WIDE else ""
        yield (
            f"A sample of {sample.taken} in {sample.of} (seed {sample.seed}): the whole score is "
            f"between {percent(low)} and {percent(high)}, with 95% confidence.{advice}"
        )
    if section.flaky:
        yield f"Flaky, so never counted as killing: {', '.join(section.flaky)}."
    if verification := section.verification:
        agreed = verification.replayed - len(verification.differences)
        yield f"{agreed} of {verification.replayed} statuses agree with the plain engine."
    yield from _omissions(section)
    yield from section.notes


def _tallies(title: str, tallies: Sequence[Tally]) -> RenderableType:
    headers = [title, ">score", ">detected", ">survived", ">no coverage", ">lines covered"]
    rows = (
        [
            f"{tally.file}: {tally.function}" if tally.function else tally.file,
            "-" if tally.score is None else percent(tally.score),
            str(_total(tally.counts, DETECTED)),
            str(tally.counts.get("survived", 0)),
            str(tally.counts.get("no_coverage", 0)),
            _coverage([tally]),
        ]
        for tally in tallies
    )
    return table(headers, rows)


def _largest_gaps(section: Mutation, replay: Replay) -> Iterator[RenderableType]:
    if not section.gaps:
        return
    yield line("")
    yield line("Missing tests", "bold")
    for gap in (one.gap for one in ranked_survivors(section)[:_ROWS_SHOWN]):
        yield line(f"  {gap.file}:{gap.line}", "cyan") + line(f"  {_advice(gap)}", "default")
        yield line(f"    $ {replay('show', gap.mutants[0])}", "dim")
    yield line(f"  All {len(section.gaps)}, with diffs and tests: add --survivors.", "dim")


def _every_survivor(section: Mutation) -> Iterator[RenderableType]:
    by_id = {mutant.id: mutant for mutant in section.mutants}
    for gap in sorted(section.gaps, key=lambda gap: gap.only_wording):
        yield line("")
        yield line(f"{gap.file}:{gap.line}", "cyan") + line(f"  {gap.advice}", "bold default")
        for mutant in map(by_id.__getitem__, gap.mutants):
            kind = f"{mutant.operator} ({mutant.minor})" if mutant.minor else mutant.operator
            yield line(f"  {mutant.id} {kind}, {_ran_by(mutant)}", "dim")
            rows = (mutant.diff or "").split("\n")[2:]
            yield diff("\n".join(row for row in rows if row.startswith(("+", "-"))), "    ")


def _ran_by(mutant: MutantResult) -> str:
    if mutant.covering is None:
        return "survived the whole suite"
    more = f" and {mutant.covering - _TESTS_SHOWN} more" if mutant.covering > _TESTS_SHOWN else ""
    return f"run by {', '.join(mutant.covered_by[:_TESTS_SHOWN]) or 'no test'}{more}"


def _judged_tests(section: Mutation) -> Iterator[RenderableType]:
    if not section.matrix:
        return
    lists = {
        "Tests that kill nothing": section.matrix.kill_nothing,
        "Tests whose every kill another test makes too": section.matrix.no_kill_of_their_own,
    }
    for title, tests in lists.items():
        yield line("")
        yield line(f"{title}: {len(tests)}", "bold")
        yield from (line(f"  {test}") for test in tests)


def _advice(gap: Gap) -> str:
    where = f" in {gap.function}" if gap.function else ""
    return f"{gap.advice} ({counted(len(gap.mutants), 'mutant')}{where})"


def _total(counts: Mapping[Status, int], statuses: frozenset[Status]) -> int:
    return sum(counts.get(status, 0) for status in statuses)


def _missed(tally: Tally) -> int:
    return _total(tally.counts, MISSED)


def _coverage(tallies: Sequence[Tally]) -> str:
    lines = sum(tally.lines or 0 for tally in tallies)
    return f"{sum(tally.lines_covered or 0 for tally in tallies)} of {lines}" if lines else "-"
