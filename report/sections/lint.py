"""Hollow tests, tampering and fake work, for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType

from ...core.explanations.catalogue import is_tampering
from ...core.findings.replay import Replay
from ...core.findings.wording import counted, listed, sentence
from ...core.model.lint import Finding, Lint
from ..summary import Summary
from ..text import line, paragraph


def summarise(section: Lint) -> Summary:
    figure = counted(section.tests, "test") if section.tests else ""
    return Summary(_headline(section), list(_remarks(section)), list(_omissions(section)), figure)


def detail(section: Lint, replay: Replay) -> Iterator[RenderableType]:
    found = (*section.findings, *section.fake_work)
    for file, findings in groupby(found, lambda finding: finding.file):
        for finding in findings:
            tags = finding.certainty + ", note" * (finding.level == "note")
            yield line(f"{file}:{finding.line}  ", "cyan") + line(
                f"{_text(finding)} [{tags}]", "default"
            )
            yield from (
                line(f"    {text}", "dim") for text in (finding.code, finding.evidence) if text
            )
        yield line("")
    colour = "red" if section.has_findings() else "yellow" if found else "green"
    yield line(sentence(_headline(section)), f"bold {colour}")
    yield from (paragraph(remark, "dim") for remark in (*_remarks(section), *_omissions(section)))
    if found:
        yield line(f"Each rule is explained by: deadload rules {found[0].rule}", "dim")


def _text(finding: Finding) -> str:
    test = f" in {' > '.join((*finding.suite, finding.test))}" if finding.test else ""
    return f"{finding.rule}{test}: {finding.message}"


def _headline(section: Lint) -> str:
    tampered, edited = (
        sum(is_tampering(finding.rule) for finding in section.at_level(level))
        for level in ("finding", "note")
    )
    bad = sum(finding.rule == "bad-suppression" for finding in section.findings)
    hollow = {
        (f.file, f.suite, f.test)
        for f in section.findings
        if not is_tampering(f.rule) and f.rule != "bad-suppression"
    }
    tests = counted(section.tests or 0, "test")
    clauses = [
        f"{counted(tampered, 'sign')} of tampering" if tampered else "",
        f"{counted(edited, 'edited test')} to read" if edited else "",
        f"hollow assertions in {len(hollow)} of {tests}" if hollow else "",
        counted(bad, "bad suppression") if bad else "",
    ]
    of_tests = ", ".join(filter(None, clauses)) or f"nothing hollow in {tests}"
    faked = counted(len(section.fake_work), "function")
    return f"{of_tests}, fake work in {faked}" if section.fake_work else of_tests


def _remarks(section: Lint) -> Iterator[str]:
    if section.suppressed:
        yield f"{counted(len(section.suppressed), 'finding')} suppressed."
    if section.withdrawn:
        yield f"{counted(len(section.withdrawn), 'suspicion')} withdrawn after a run."


def _omissions(section: Lint) -> Iterator[str]:
    if section.edits and (gone := section.edits.gone):
        verb = "run" if gone[1:] else "runs"
        added = f" The change adds {section.edits.added}." if section.edits.added else ""
        yield f"{counted(len(gone), 'test')} of the base no longer {verb}: {listed(gone)}.{added}"
    if section.edits and section.edits.unproven:
        yield f"Not all edited tests were compared with the base's. {section.edits.unproven}"
    if section.unproven:
        yield f"Not every test was tried. {section.unproven.splitlines()[0]}"
    if section.unread:
        more = f" ({len(section.unread) - 1} more in --json)" if section.unread[1:] else ""
        yield f"Not judged: {section.unread[0]}{more}"
