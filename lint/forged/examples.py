"""What the tests give to a function and expect of it, whether in their code or in data files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath

from ...core.documents import json_document
from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.syntax import language_of
from ...languages.terms import NOTHING, Kind, Term
from ...languages.testcases import Case
from ...project.cases import readable_cases, terms_of
from ...project.testfiles import is_test, tests_of
from ..fake.routines import within
from .values import BOOLEANS, Tokens, scalars, tokens, tokens_of_text

_LARGEST_DATA = 1 << 18
_CODE: tuple[Kind, ...] = ("function", "block", "assign")
_RECORD_START = re.compile(r"\n\s*\n|\n\s*- |\n\[\[")
_ROLE_IN_A_NAME = re.compile(r"[\W_]*[^\W\d_]+$|[^\W\d_]+(?=[\W_]*\d)")


@dataclass(frozen=True, eq=False)
class Example:
    """One call in a test. In a row of data, any value may be the input or the answer."""

    origin: str
    """The test or the file, for a message."""
    given: Tokens
    expected: Tokens
    case: Case | None = None
    call: Term = NOTHING
    statement: Term = NOTHING
    """The statement of the test's body that holds the call."""
    checks: tuple[Term, ...] = ()
    """That statement, and those that use its result."""

    def expects(self, answer: Tokens) -> bool:
        """A test that asserts truth writes no value, and neither does one for an empty answer."""
        if answer <= BOOLEANS | {"null", ""}:
            return not self.expected or not answer or answer <= self.expected
        return answer <= self.expected


class Suite:
    """The tests of a project, read only as far as a question needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._code_rows = cache(self._rows_of_code)
        self._cases = cache(readable_cases)

    def examples(self, names: Collection[str]) -> list[Example]:
        """The examples of the tests that use any of these names."""
        found: list[Example] = []
        word = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        for source in self.sources:
            if any(name.encode() in source.data for name in names) and word.search(source.text):
                with suppress(Unreadable):
                    found += self._in_file(source, names)
        return found

    @cached_property
    def sources(self) -> list[Source]:
        found = []
        for path in filter(tests_of(self._project).may_declare_tests, self._project.files):
            with suppress(Unreadable):
                found.append(self._project.source(path))
        return found

    @cached_property
    def names(self) -> set[str]:
        """The names of the tests, of their suites and of their files."""
        cases = [case for source in self.sources for case in self._cases(source)]
        files = (
            PurePosixPath(case.source.path).name for case in cases if is_test(case.source.path)
        )
        return {*files, *(name for case in cases for name in case.qualified)}

    @cached_property
    def files(self) -> dict[str, list[PurePosixPath]]:
        """The tests' code and data, by file name and by stem."""
        found = defaultdict(list)
        for path in map(PurePosixPath, filter(is_test, self._project.files)):
            found[path.name].append(path)
            found[path.stem].append(path)
        return found

    def _in_file(self, source: Source, names: Collection[str]) -> Iterator[Example]:
        cases = self._cases(source)
        is_driven_by_data = False
        for case in cases:
            for example in _calls(case, names):
                is_picked = any(one.is_operator("[]") for one in example.call.walk())
                is_driven_by_data |= is_picked or not example.given or not example.expected
                yield example
        # The function may also be called by a helper, passed as a value or run as a program.
        in_tests = any(one.name in names for case in cases for one in case.whole.find("call"))
        if cases and (is_driven_by_data or not in_tests):
            yield from self._code_rows(source)

    def _rows_of_code(self, source: Source) -> list[Example]:
        """The rows in a file of tests, and in the data files that it names."""
        root = terms_of(source)
        parts = [root] if is_test(source.path) else [case.whole for case in self._cases(source)]
        rows = (tokens([row]) for part in parts for row in _rows(part))
        named = {word for one in root.find("string") for word in re.split(r"[/\\]", one.text)}
        in_data = self._rows_of_data(named - {"", ".", ".."})
        return [*(Example(source.path, row, row) for row in rows), *in_data]

    def _rows_of_data(self, named: set[str]) -> list[Example]:
        """The rows of the files that a test names, by themselves or by a folder."""
        rows: list[tuple[str, Tokens]] = []
        pairs: dict[tuple[object, str], list[tuple[str, Tokens]]] = defaultdict(list)
        for path in map(PurePosixPath, self._project.files):
            nearby = path.parts[-3:] if is_test(str(path)) else [path.name]
            if named.isdisjoint(nearby) or language_of(str(path)):
                continue
            raw = self._project.read(str(path)) or b""
            if len(raw) <= _LARGEST_DATA and b"\0" not in raw:
                text = raw.decode(errors="replace")
                rows += ((str(path), tokens_of_text(one)) for one in _records(text))
                # `3.in` goes with `3.out`, and `input3.txt` with `output3.txt`.
                for stem in {path.stem, _ROLE_IN_A_NAME.sub("", path.stem)}:
                    pairs[path.parent, stem].append((str(path), tokens_of_text(text)))
        for (origin, first), *others in pairs.values():
            if others:
                rows.append((origin, first.union(*(row for _, row in others))))
        return [Example(path, row, row) for path, row in rows]


def _calls(case: Case, names: Collection[str]) -> Iterator[Example]:
    statements = [s for block in case.function.find("block") for s in block.parts if s.parts]
    for call in (one for one in case.function.find("call") if one.name in names):
        holding = [one for one in statements if one.holds(call) and one.kind != "block"]
        if not holding:
            continue
        inputs = _written(case, [*call.parts[0].parts, *call.parts[1:]], call)
        checks = [holding[-1]]
        if holding[-1].kind == "assign":
            results = {name.text for name in holding[-1].parts[0].find("name")}
            checks += _uses(results, [one for one in statements if one.start >= holding[-1].end])
        beside = [part for check in checks for part in _outside(check, call)]
        sizes = (str(n) for one in inputs for n in _sizes(one))
        given = tokens(inputs)
        yield Example(
            origin=f"`{case.name}`",
            given=given.union(sizes) if given else given,
            expected=tokens(_written(case, beside, call)),
            case=case,
            call=call,
            statement=holding[-1],
            checks=tuple(checks),
        )


def _uses(results: set[str], later: list[Term]) -> Iterator[Term]:
    """The statements that use a result, until it is assigned again."""
    for one in sorted(later, key=lambda one: one.start):
        if one.kind == "assign" and one.parts[0].text in results:
            return
        head = one.parts[0] if one.kind == "if" else one
        if one.kind != "block" and any(name.text in results for name in head.find("name")):
            yield one


def _outside(term: Term, call: Term) -> Iterator[Term]:
    """The parts of a check, without the call and without the message of a failure."""
    if term.kind in ("if", "assert") and term.parts:
        yield from _outside(term.parts[0], call)
    elif term is not call and (term.holds(call) or not term.end):
        yield from (one for part in term.parts for one in _outside(part, call))
    elif term is not call:
        yield term


def _written(case: Case, terms: list[Term], call: Term) -> list[Term]:
    """These terms, and the values last assigned to the variables in them."""
    outer = (one for one in within(case.around[0]) if one.kind == "assign")
    assigned = [*outer, *(one for one in case.function.find("assign") if one.end <= call.start)]
    values = {one.parts[0].text: one.parts[-1] for one in assigned if one.parts[0].kind == "name"}
    found = list(terms)
    for term in found:  # It grows, since one variable may be built from another.
        found += (values.pop(one.text) for one in term.find("name") if one.text in values)
    return found


def _sizes(value: Term) -> Iterator[int]:
    for one in value.walk():
        if one.kind == "string":
            yield len(one.text)
        elif one.kind in ("sequence", "other"):
            yield len(one.parts)


def _rows(code: Term) -> Iterator[Term]:
    """The groups of values in some code. A list of rows is not a row itself."""
    for term in code.walk():
        if term.kind == "string":  # A table may also be written as text.
            yield from (Term("string", line) for line in re.split(r"\\n|\n", term.text))
        elif _is_group(term) and not _holds_rows(term):
            yield term


def _is_group(term: Term) -> bool:
    is_code = term.kind in _CODE or term.find(*_CODE)
    return not is_code and len(scalars(term)) > 1


def _holds_rows(term: Term) -> bool:
    """Whether it is or wraps a list of three or more groups that have the same form."""
    groups = [part for part in term.parts if len(scalars(part)) > 1]
    if len(groups) == 1 and len(scalars(term)) == len(scalars(groups[0])):
        return _holds_rows(groups[0])
    forms = {(part.kind, part.text, len(part.parts)) for part in groups}
    return len(groups) == len(term.parts) > 2 and len(forms) == 1


def _records(text: str) -> Iterator[str]:
    """The pieces of a data file that may each be one example."""
    with suppress(ValueError):
        pending = [json_document(text)]
        for value in pending:
            inner = list(value.items()) if isinstance(value, dict) else value
            if isinstance(inner, list | tuple):
                pending += inner
                yield from map(repr, inner)
        return
    yield from text.splitlines()
    yield from _RECORD_START.split(text)
