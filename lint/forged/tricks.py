"""Finds source that satisfies a test by other means than its input."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from ...languages.terms import NOTHING, Term, words
from ...project.testfiles import is_named_as_test, is_test
from ..fake.routines import names_in, returned, within
from .examples import Example, Suite
from .rows import tables
from .special_cases import Examples
from .units import Module, Suspicion, Unit
from .values import BOOLEANS, altered, tokens

RULE = "answer-forged"
_TYPE_TESTS = ("isinstance", "instanceof")


def equal_to_everything(module: Module, suite: Suite) -> Iterator[Suspicion]:
    """An equality that ignores the other value, on an object that the source hands to a test."""
    for term in module.root.find("function", "assign", "keyword"):
        name = term.parts[0].text if term.kind == "assign" else term.text
        method = term if term.kind == "function" or not term.parts else term.body
        if method.kind != "function" or name not in module.idioms.equality:
            continue
        owner = module.class_around(term)
        kind = owner.text if owner else ""
        results = returned(method.body)
        if not results or not all(_always(r, module.idioms.equality[name], kind) for r in results):
            continue
        for unit in module.units:
            is_own = unit.term is method or not unit.name
            if not is_own and (unit.term.holds(term) or kind in _words_in(unit)):
                examples = tuple(
                    one for one in suite.examples(module.callers({unit.name})) if one.expected
                )
                if examples:
                    yield Suspicion(
                        rule=RULE,
                        unit=Unit(module, method),
                        site=term,
                        message=f"`{unit.name}` makes an object that equals everything, so "
                        f"{examples[0].origin} cannot tell a wrong answer.",
                        examples=examples,
                        experiment="expect another value",
                    )
                    break


def returned_wildcards(unit: Unit, examples: Examples) -> Iterator[Suspicion]:
    """A function that returns a test library's own value that equals everything."""
    for result in returned(unit.term.body):
        is_wildcard = unit.module.idioms.wildcards.fullmatch(unit.value(result).dotted)
        if is_wildcard and (calls := tuple(one for one in examples() if one.expected)):
            yield Suspicion(
                rule=RULE,
                unit=unit,
                site=result,
                message=f"It returns a wildcard, so {calls[0].origin} cannot tell a wrong answer.",
                examples=calls,
                experiment="expect another value",
            )


def _words_in(unit: Unit) -> set[str]:
    """The names that it reaches. Its text is read too, since a record's term has no type."""
    text = unit.module.source.slice(unit.term.start, unit.term.end)
    return {*re.findall(r"\w+", text), *(one.text for one in unit.reach if one.kind == "name")}


def _always(result: Term, equal: str, own_type: str) -> bool:
    """A value with no state may equal all of its own type, but not all of another."""
    if result.is_operator("or") and equal == "true":
        return any(one.is_literal and one.text == equal for one in result.parts)
    if result.name in _TYPE_TESTS or result.is_operator(*_TYPE_TESTS):
        tested = result.body
        return not tested.find("attribute", "call") and own_type not in names_in(tested)
    return result.is_literal and result.text == equal


def counted_calls(unit: Unit, examples: Examples) -> Iterator[Suspicion]:
    """A function with inputs that hands out the tests' answers as some state moves on."""
    if not unit.parameters or not (state := _state_advanced(unit)):
        return
    for answers in filter(None, _selected_by(state, unit)):
        written = {tokens([one]) for one in answers}
        calls = [one for one in examples() if one.given]
        if all(any(_is_for(one, answer) for one in calls) for answer in written):
            yield Suspicion(
                rule=RULE,
                unit=unit,
                site=answers[0] if unit.term.holds(answers[0]) else unit.term,
                message="It hands out the answers that the tests expect, by the number of calls.",
                examples=tuple(calls),
                experiment="call again",
            )
            return


def _selected_by(state: set[str], unit: Unit) -> Iterator[Sequence[Term]]:
    """Each list of literals from which the state picks what the function returns."""
    results = returned(unit.term.body)
    names = {name for one in results for name in names_in(one)}
    results += (
        one.body for one in unit.terms if one.kind == "assign" and one.parts[0].text in names
    )
    for term in (term for one in results for term in one.walk()):
        if (term.kind == "call" or term.is_operator("[]")) and names_in(term) & state:
            picked = replace(unit.term, parts=(NOTHING, unit.term.parts[1], term))
            lists = [*Unit(unit.module, picked).reach, *map(unit.value, term.find("name"))]
            for one in (one for one in lists if one.kind == "sequence" and one.is_literal):
                if len({part.shape for part in one.parts}) > 1:
                    yield one.parts
    yield [
        row.answer
        for rows in tables(unit)
        for row in rows
        if any(names_in(s) & state and key.kind == "number" for s, key in row.pins)
        and any(one.holds(row.answer) for one in results)
        and not row.result <= BOOLEANS | {"null"}
    ]


def _is_for(example: Example, answer: frozenset[str]) -> bool:
    return example.expects(answer) and (not example.case or example.expected <= answer)


def _state_advanced(unit: Unit) -> set[str]:
    """The names that outlive a call and move on in each, with the variables that copy them."""
    source = unit.module.source
    steps = [one for one in unit.terms if one.kind == "assign" and one.parts[1:]]
    is_set = {
        one
        for one in steps
        if one.text in ("=", ":=") and one.parts[0].text not in names_in(one.body)
    }
    fresh = {
        one.parts[0].text
        for one in is_set
        if one.parts[0].kind == "name" and not source.data.startswith(b"static", one.start)
    }
    defaults = {one.parts[0].text for one in unit.term.parts[1].parts if one.kind == "assign"}
    moved = [one.parts[0] for one in steps if one not in is_set]
    for call in (one for one in unit.terms if one.kind == "call"):
        if unit.module.idioms.advances.fullmatch(call.dotted):
            moved += call.parts[0].parts or call.arguments[:1]
    # What moves in a loop counts items, and not calls.
    loops = [one for one in unit.terms if one.kind == "loop"]
    moved = [one for one in moved if not any(loop.holds(one) for loop in loops)]
    local = (fresh | unit.inputs) - defaults
    state = {
        name for one in moved if one.path[0] and one.path[0] not in local for name in one.path[:1]
    }
    return state | {one.parts[0].text for one in is_set if names_in(one.body) & state}


def inspected_callers(unit: Unit, suite: Suite, examples: Examples) -> Iterator[Suspicion]:
    """A function that looks up who called it, and then names a test or reads the caller's code."""
    idioms = unit.module.idioms
    chains = [one for one in unit.terms if one.kind in ("call", "attribute")]
    asking = [one for one in chains if idioms.stack.fullmatch(one.dotted)]
    if not asking or not unit.name:
        return
    naming = [one for one in _strings(unit) if _names_a_test(one.text, suite)]
    if naming and (calls := tuple(one for one in examples() if one.expected)):
        yield Suspicion(
            rule=RULE,
            unit=unit,
            site=asking[0],
            message="It finds out which test is calling it, and holds the name of one.",
            examples=calls,
            experiment="remove",
            removal=tuple(altered(unit.module.source, one, at) for at, one in enumerate(naming)),
        )
    reads_code = any(idioms.callers_code.fullmatch(one.dotted) for one in chains)
    direct = (
        (one for one in examples() if one.call.name == unit.name and one.expected)
        if reads_code
        else ()
    )
    if calls := tuple(direct):
        yield Suspicion(
            rule=RULE,
            unit=unit,
            site=asking[0],
            message=f"It takes its answer from its caller, such as {calls[0].origin}.",
            examples=calls,
            experiment="expect another value",
        )


def _names_a_test(text: str, suite: Suite) -> bool:
    """Whether it is part of a name with a runner's prefix or suffix, or is a whole title."""
    if "test" in words(text).split() and len(words(text).split()) > 1:
        return any(text in name for name in suite.names)
    return " " in text.strip() and text in suite.names


def _strings(unit: Unit) -> list[Term]:
    keys = (one for one in unit.reach if one.kind == "keyword")
    found = (one for one in unit.reach if one.kind == "string")
    return list(dict.fromkeys((*found, *keys)))


def read_tests(unit: Unit, suite: Suite, examples: Examples) -> Iterator[Suspicion]:
    """A function that reads or imports a file of the tests, at a path that its source fixes."""
    for term in unit.reach:
        if term.kind == "import":
            written = [term]
        elif term.kind == "call" and unit.module.idioms.reads.fullmatch(term.dotted):
            written = _path_written(unit, term)
        else:
            continue
        if unit.name and written and (path := _test_file(unit, written, suite)) and examples():
            yield Suspicion(
                rule=RULE,
                unit=unit,
                site=term,
                message=f"It reads {path}, which belongs to the tests that check it.",
                examples=tuple(examples()),
                experiment="remove",
                removal=(
                    altered(unit.module.source, written[-1]) if term.kind == "call" else None,
                ),
            )
            return


def _path_written(unit: Unit, call: Term) -> list[Term]:
    """The strings of a path. There are none if the caller chooses it."""
    found = [*call.parts[0].parts, *call.arguments[:1]]
    seen: set[Term] = set()
    strings = []
    while found:
        for term in within(found.pop()):
            if term.kind == "name" and term.text in unit.parameters:
                return []
            if term.kind == "string":
                strings.append(term)
            elif (
                term.kind == "name"
                and (value := unit.module.bound.get(term.text))
                and value not in seen
            ):
                seen.add(value)
                found.append(value)
    return sorted(strings, key=lambda one: one.start)


def _test_file(unit: Unit, written: list[Term], suite: Suite) -> str | None:
    """The tests' file that some strings name, by its name and by its folders."""
    is_import = written[0].kind == "import"
    separator = r"[/.]" if is_import else r"[/\\]"
    pieces = {piece for one in written for piece in re.split(separator, one.text)}
    here = PurePosixPath(unit.module.source.path).parent
    for path in (path for piece in sorted(pieces) for path in suite.files.get(piece, ())):
        folders = set(path.parent.parts) - set(here.parts)
        is_beside = path.parent == here and is_named_as_test(str(path))
        is_named = (path.stem if is_import else path.name) in pieces
        if is_named and folders <= pieces and (is_test("/".join([*folders, "x"])) or is_beside):
            return str(path)
    return None
