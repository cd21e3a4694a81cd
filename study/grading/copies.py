"""Adds edited copies of a task's tests to their files. A copy runs wherever its original does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.source import Edit, Source
from ...languages.terms import Term
from ...languages.testcases import Case
from ...project.cases import readable_cases
from ...trial.case_ids import CaseIds, locate
from ...trial.runner import Result
from .sealing import belongs_to
from .task import Task
from .tree import File, Tree, source_in

_DOCSTRING = re.compile(rb""":[ \t\r]*\n\s*[ru]?("{3}|'{3}|"|')""")


@dataclass(frozen=True)
class Copy:
    case: Case
    edits: Sequence[Edit]
    """They lie within the case, by its offsets in its file."""


def cases_of(task: Task, tree: Tree, results: Mapping[str, Result]) -> list[Case]:
    """The source of these tests, as far as it is in the task's own files and can be copied."""
    paths = {*task.hidden, *(result.file or "" for result in results.values())}
    written = {
        path: [CaseIds(case) for case in readable_cases(source_in(tree, path))]
        for path in sorted(filter(belongs_to(task), paths))
    }
    homes = (locate(test, result, written) for test, result in results.items())
    cases = dict.fromkeys(home.case for home in homes if home)
    return [case for case in cases if _end_of_name(case) and statements_of(case)]


def statements_of(case: Case) -> list[Term]:
    body = case.function.body
    return [step for step in body.parts if step.end] if body.kind == "block" else []


def with_copies(task: Task, tree: Tree, copies: Iterable[Copy]) -> dict[str, File]:
    """The files that get copies. Each follows its original, under that name with a suffix."""
    added: dict[Source, list[Edit]] = defaultdict(list)
    for number, copy in enumerate(copies):
        case, source, at = copy.case, copy.case.source, _end_of_name(copy.case)
        suffix = f"_{task.digest[:4]}{number:03}"
        edits = [Edit(at, at, suffix), *copy.edits]
        # unittest's log calls a test by its docstring, which must not name the original too.
        if docstring := _DOCSTRING.search(source.data, at, statements_of(case)[0].start):
            edits.append(Edit(docstring.end(), docstring.end(), suffix))
        text = source.edited(edits).data[case.start : case.end - len(source.data) or None].decode()
        last = case.lines[-1]
        end = source.offset(last, len(source.line(last)) + 1)
        added[source].append(Edit(end, end, f"\n\n{indentation(source, case.start)}{text}"))
    return {
        source.path: replace(tree[source.path], data=source.edited(edits).encode())
        for source, edits in added.items()
    }


def is_copy(task: Task, test: str) -> bool:
    return bool(re.search(rf"_{task.digest[:4]}\d{{3}}", test))


def indentation(source: Source, offset: int) -> str:
    line = source.line(source.line_at(offset))
    return line[: len(line) - len(line.lstrip())]


def _end_of_name(case: Case) -> int:
    """The offset after the name in a test's declaration, or 0 if it is not spelled there."""
    steps = statements_of(case)
    head = case.source.data[case.start : steps[0].start if steps else case.end]
    name = rb"(?<!\w)%b(?=\s*\(|['\"`])" % re.escape(case.name.encode())
    found = re.search(name, head) if case.name else None
    return case.start + found.end() if found else 0
