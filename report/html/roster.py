"""The table of tests: what each check has to say of each one."""

import re
from collections import Counter, defaultdict

from ...core.model.report import Report
from ..overview import Grid

_SEPARATOR = re.compile(r"::| > ")
_PARAMETERS = re.compile(r"\[.*\]$")


def roster(report: Report) -> Grid | None:
    """Build the table, with flagged tests first. Empty columns are left out."""
    verdicts = (
        {test.id: test.verdict for test in report.relevance.tests} if report.relevance else {}
    )
    kills, has_matrix = _kills(report), bool(report.mutation and report.mutation.matrix)
    rules = _rules(report)
    known = {*verdicts, *kills}
    linted_only = set(rules).difference(map(_name, known))

    def row(test: str) -> list[str]:
        hollow = ", ".join(sorted(rules.get(_name(test), ())))
        return [test, verdicts.get(test, ""), hollow, str(kills.get(test, ""))]

    rows = [row(test) for test in known | linted_only]
    if not rows:
        return None
    rows.sort(key=lambda row: (row[1] in ("", "relevant") and not row[2], row[0]))
    headers = ["test", "relevance", "lint", "kills" if has_matrix else "first to kill"]
    used = [index for index in range(len(headers)) if any(row[index] for row in rows)]
    return Grid(
        [headers[index] for index in used],
        [index == len(headers) - 1 for index in used],
        [[row[index] for index in used] for row in rows],
    )


def _kills(report: Report) -> dict[str, int]:
    if report.mutation is None:
        return {}
    mutants, matrix = report.mutation.mutants, report.mutation.matrix
    kills = Counter(test for m in mutants for test in m.killers or filter(None, [m.killed_by]))
    return dict.fromkeys(matrix.kill_nothing if matrix else (), 0) | kills


def _rules(report: Report) -> dict[str, set[str]]:
    rules: dict[str, set[str]] = defaultdict(set)
    for finding in report.lint.findings if report.lint else ():
        if finding.test:
            rules[_name("::".join((finding.file, *finding.suite, finding.test)))].add(finding.rule)
    return rules


def _name(test: str) -> str:
    """Convert a runner's test id to the lint's form, which has no parameters."""
    return _SEPARATOR.sub("::", _PARAMETERS.sub("", test))
