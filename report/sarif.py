"""A report as SARIF 2.1.0, for code scanning and editors.

Each check is one SARIF rule, whose help explains those of its own rules that the results cite.
A check that did not run is a notification, and never a result. Paths start at the project's root,
which is `%SRCROOT%`, and a region is whole lines.
"""

import re
from typing import Any
from urllib.parse import quote

from ..core.model.item import Item
from ..core.model.report import Report
from .explained import as_markdown, as_text, cited_rules
from .sources import Sources, is_relative
from .text import printable, rows_of

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# For each check, what it asks and what to do about a result.
_CHECKS = {
    "audit": (
        "Delivered code is unused, absent, or written twice.",
        "Keep one implementation, and call it. `deadload audit --explain NAME` shows the evidence.",
    ),
    "lint": (
        "A test cannot fail, the change weakens the tests, or the source fakes its work.",
        "Fix the test or the code. `deadload rules NAME` explains each rule, with examples.",
    ),
    "relevance": (
        "A test fails with the change, or no test fails without it.",
        "Fix what fails, and add a test that passes with the change and fails without it.",
    ),
    "ablation": (
        "The tests still pass when this code does nothing.",
        "Add a test that depends on its result or its effect.",
    ),
    "mutation": (
        "The tests still pass when a bug is put into this code.",
        "Add a case or an assertion that would notice. `deadload show ID` prints the edit.",
    ),
    "claims": (
        "Something that the agent said of its work is not so.",
        "Finish the work, or correct the statement.",
    ),
}
_ANY_CHECK = ("A result of deadload's {} check.", "Follow the advice in the result's message.")


def sarif(report: Report, sources: Sources) -> dict[str, Any]:
    sections = report.sections()
    not_run = [
        {
            "level": "error" if section.is_incomplete() else "note",
            "message": _message(f"{name} was not evaluated. {section.reason}"),
        }
        for name, section in sections.items()
        if section.state != "evaluated"
    ]
    invocation = {
        "executionSuccessful": not any(section.is_incomplete() for section in sections.values()),
        "exitCode": report.exit_code(),
        "toolExecutionNotifications": not_run,
    }
    cited = {item.check for item in report.findings}
    rules = [
        _rule(name, report)
        for name, section in sections.items()
        if section.state == "evaluated" or name in cited
    ]
    # GitHub refuses a result with no location, and a score or a claim has none of its own.
    anchor = next(filter(is_relative, report.inputs), None)
    run = {
        "tool": {"driver": {"name": "deadload", "version": report.version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [_result(item, anchor, sources) for item in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(check: str, report: Report) -> dict[str, Any]:
    description, advice = _CHECKS.get(check, _ANY_CHECK)
    cited = cited_rules(report, check).values()
    return {
        "id": check,
        "shortDescription": {"text": f"deadload {check}"},
        "fullDescription": {"text": description.format(check)},
        "help": {
            "text": "\n\n".join([advice, *map(as_text, cited)]),
            "markdown": "\n\n".join([advice, *map(as_markdown, cited)]),
        },
    }


def _result(item: Item, anchor: str | None, sources: Sources) -> dict[str, Any]:
    if item.file and is_relative(item.file):
        locations = [_location(item.file, item.line, item.end_line, sources)]
    else:
        locations = [_location(anchor, None, None, sources)] if anchor else []
    return {
        "ruleId": item.check,
        "level": "error" if item.level == "finding" else "note",
        "message": _message(f"{item.message} {item.next} ({item.rule}, {item.certainty})"),
        "locations": locations,
        "properties": {"rule": item.rule, "certainty": item.certainty, "replay": item.replay},
    }


def _location(file: str, line: int | None, end: int | None, sources: Sources) -> dict[str, Any]:
    """Whole lines. Without the source, the region ends where the next line starts."""
    first = max(line or 1, 1)
    last = max(first, (end or 0) - 1)
    region = {"startLine": first, "startColumn": 1, "endLine": last + 1, "endColumn": 1}
    if (source := sources.get(file)) and last <= source.line_count:
        region |= {"endLine": last, "endColumn": len(source.line(last)) + 1}
    artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    """In SARIF, brackets make a link and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, rows_of(text))))
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", escaped)}
