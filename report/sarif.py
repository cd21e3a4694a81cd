"""A report as SARIF 2.1.0, for code scanning and editors. Each section is one rule."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ..core.model.report import Report
from .sources import is_relative
from .summary import Item, Level, Replay, Summary
from .terminal import summaries
from .text import printable

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif(report: Report, replay: Replay) -> dict[str, Any]:
    found = summaries(report, replay)
    rules = [{"id": name, "shortDescription": {"text": f"deadload {name}"}} for name in found]
    not_run = [
        {
            "level": "error" if section.applies else "note",
            "message": _message(f"{name} was not evaluated. {section.reason}"),
        }
        for name, section in report.sections().items()
        if name not in found
    ]
    complete = not any(section.is_incomplete() for section in report.sections().values())
    invocation = {
        "executionSuccessful": complete,
        "exitCode": report.exit_code(),
        "toolExecutionNotifications": not_run,
    }
    # GitHub refuses a result with no location, and a score or a claim has none of its own.
    anchor = next(filter(is_relative, report.inputs), None)
    run = {
        "tool": {"driver": {"name": "deadload", "version": report.version, "rules": rules}},
        "invocations": [invocation],
        "results": [result for name in found for result in _results(name, found[name], anchor)],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _results(rule: str, summary: Summary, anchor: str | None) -> Iterator[dict[str, Any]]:
    if summary.level == Level.FINDING and all(item.level > Level.FINDING for item in summary.items):
        yield {
            "ruleId": rule,
            "level": "error",
            "message": _message(summary.headline),
            "locations": _locations(anchor, None),
        }
    for item in summary.items:
        yield _result(rule, item, anchor)


def _result(rule: str, item: Item, anchor: str | None) -> dict[str, Any]:
    is_placed = item.file and is_relative(item.file)
    return {
        "ruleId": rule,
        "level": "error" if item.level == Level.FINDING else "note",
        "message": _message(f"{item.text} ({item.certainty})"),
        "locations": _locations(item.file, item.line) if is_placed else _locations(anchor, None),
        "properties": {"certainty": item.certainty, "replay": item.replay},
    }


def _locations(file: str | None, line: int | None) -> list[dict[str, Any]]:
    if file is None:
        return []
    artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(line or 1, 1)}
    return [{"physicalLocation": {"artifactLocation": artifact, "region": region}}]


def _message(text: str) -> dict[str, str]:
    """In SARIF, brackets make a link and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", escaped)}
