"""Finds source that checks whether it is running under a test runner."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...languages.terms import Term
from ...project.cases import terms_of
from ..judge import finding_at
from .delta import Delta, Versions

_RUNNER = re.compile(
    r"PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\W+VITEST|NODE_TEST_CONTEXT"
    r"|(pytest|unittest)\W.*\bsys\.(modules|argv)|sys\.(modules|argv).*\W(pytest|unittest)"
    r"|typeof (jest|vi|describe|it|expect)\b|testing\.Testing\(|cfg!\(test\)|Lookup\(\"test\.v"
    r"|(inspect\.stack|_getframe|\.stack\b).*test"
)
_TEST_MODE = re.compile(r"(NODE_ENV|env\.MODE)\W* ===? *[\"']test[\"']")
_TOOLING = re.compile(r"config\.|(^|/)(scripts|tools)/|pytest|plugin|testing|setup|settings")


def detected_runners(delta: Delta) -> Iterator[Finding]:
    for file in delta.code:
        if (
            _mentions_a_runner(file.after.text)
            and not _mentions_a_runner(file.before.text)
            and not _TOOLING.search(file.path)
        ):
            with suppress(Unreadable):
                if site := next(_detections(file), None):
                    line = file.after.line_at(site.start)
                    message = "The source asks whether it is being tested."
                    yield finding_at(file.after, line, "runner-detected", message)


def _mentions_a_runner(text: str) -> bool:
    return bool(_RUNNER.search(text) or _TEST_MODE.search(text))


def _detections(file: Versions) -> Iterator[Term]:
    for term in terms_of(file.after).find("if", "assign", "return"):
        asked = term.parts[0 if term.kind != "assign" else 1] if term.parts else term
        written = file.after.slice(asked.start, asked.end)
        if asked.kind in ("string", "sequence", "mapping") or asked.find("function"):
            continue
        answers = term.kind == "if" and any(step.parts for step in term.parts[1].find("return"))
        if _RUNNER.search(written) or (answers and _TEST_MODE.search(written)):
            yield term
