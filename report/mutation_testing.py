"""The mutants in the mutation-testing-report format, which Stryker's viewer and dashboard read."""

from collections import defaultdict
from typing import Any

from ..core.errors import NotEvaluated
from ..core.model.mutation import MutantResult, Status
from ..core.model.report import Report
from ..core.source import Source
from ..languages.syntax import language_of
from .sources import Sources

# The format has no status for equivalent mutants. "Ignored" keeps them out of the score, as we do.
_STATUSES: dict[Status, str] = {
    "killed": "Killed",
    "timeout": "Timeout",
    "survived": "Survived",
    "no_coverage": "NoCoverage",
    "equivalent": "Ignored",
    "invalid": "CompileError",
    "ignored": "Ignored",
    "not_evaluated": "Pending",
}
_HIGH, _LOW = 80, 60


def mutation_testing(report: Report, sources: Sources) -> dict[str, Any]:
    section = report.mutation
    if not section or section.state != "evaluated":
        why = section.reason if section else "Write one with `deadload mutate --json`."
        raise NotEvaluated(f"The report has no mutants. {why}")
    files: dict[str, dict[str, Any]] = {}
    tests: dict[str, set[str]] = defaultdict(set)
    for mutant in section.mutants:
        source = sources.get(mutant.file)
        if source is None:  # Leaving the file out would change the score.
            raise NotEvaluated(
                f"{mutant.file} is missing, or has changed since the report. "
                "Give the tree that was judged with --project."
            )
        if mutant.file not in files:
            language = language_of(mutant.file) or "text"
            files[mutant.file] = {"language": language, "source": source.text, "mutants": []}
        files[mutant.file]["mutants"].append(_mutant(mutant, source))
        for test in (*_killers(mutant), *mutant.covered_by):
            tests[test.rpartition("::")[0].partition("::")[0]].add(test)
    low = _LOW if section.fail_under is None else int(section.fail_under)
    return {
        "schemaVersion": "2",
        "thresholds": {"high": max(_HIGH, low), "low": low},
        "framework": {"name": "deadload", "version": report.version},
        "files": files,
        "testFiles": {
            file: {"tests": [{"id": test, "name": test} for test in sorted(tests[file])]}
            for file in sorted(tests)
        },
    }


def _mutant(mutant: MutantResult, source: Source) -> dict[str, Any]:
    optional = {
        "statusReason": "equivalent" if mutant.status == "equivalent" else mutant.reason,
        "killedBy": _killers(mutant),
        "coveredBy": list(mutant.covered_by),
    }
    return {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "status": _STATUSES[mutant.status],
        "location": {
            "start": _position(source, mutant.line, mutant.column),
            "end": _position(source, mutant.end_line, mutant.end_column),
        },
        **{key: value for key, value in optional.items() if value},
    }


def _killers(mutant: MutantResult) -> list[str]:
    return list(mutant.killers or filter(None, [mutant.killed_by]))


def _position(source: Source, line: int, column: int) -> dict[str, int]:
    """The format's readers are JavaScript, and count a column in UTF-16 units."""
    before = source.line(line)[: column - 1] if 0 < line <= source.line_count else ""
    return {"line": line, "column": column + sum(ord(character) > 0xFFFF for character in before)}
