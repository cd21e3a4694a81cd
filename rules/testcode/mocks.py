"""Recognises what a test replaces with mocks, in the libraries of Python and JavaScript."""

import re
from collections.abc import Collection, Iterator

from ...languages.terms import Term
from .facts import Facts

Path = tuple[str, ...]

_MAKES_MOCK = re.compile(
    r"(.*\.)?((NonCallable)?(Magic|Async|Property|Threading)?Mock|create_autospec)"
    r"|(jest|vi|(t\.)?mock)\.fn|sinon\.stub"
)
_PATCHES = re.compile(r"((mock|mocker|unittest\.mock)\.)?patch(\.object)?|monkeypatch\.setattr")
_STUBS = re.compile(r"sinon\.stub|(t\.)?mock\.method")
_CONFIGURES = re.compile(r"mock[A-Z]\w*|returns|resolves|callsFake|mocked|reset_mock|assert_\w+")
_KEEPS_THE_ORIGINAL = frozenset(
    {"wraps", "requireActual", "importActual", "importOriginal", "spy", "callThrough"}
)
_RECORDS = frozenset({"calls", "call_args", "call_args_list", "lastCall", "results"})


def patches(test: Facts) -> dict[Path, Term]:
    """The path of each thing that is replaced while a test runs, with the code that does it."""
    case = test.case
    found: dict[Path, Term] = {}
    for outer in (case.function, *case.marks, *case.inherited, *test.setup):
        for term in outer.find("call", "assign"):
            for path in _replaced(term, test):
                if _hides_the_original(term, test):
                    found[path] = term
    for step in (*case.around[0].parts, *test.body.parts):
        mocks_a_module = step.arguments and step.dotted in ("jest.mock", "vi.mock")
        if mocks_a_module and _hides_the_original(step, test) and not step.find("import"):
            found[(step.arguments[0].text,)] = step
    return found


def is_stubbing(term: Term) -> bool:
    """Whether a call or assignment creates a mock, configures it or asserts on it."""
    if term.kind == "assign":
        return term.parts[0].name in ("return_value", "side_effect")
    return bool(_CONFIGURES.fullmatch(term.name) or _MAKES_MOCK.fullmatch(term.dotted))


def is_mocked(call: Term, replaced: Collection[Path], test: Facts) -> bool:
    """Whether a call goes to a mock, given the paths that are patched at that point."""
    callee = call.parts[0]
    made = test.scope.value(call.links[0])
    is_mock = _makes_mock(made) or (made.kind == "call" and _PATCHES.fullmatch(made.dotted))
    if not (is_mock or replaced) or _RECORDS & set(callee.path) or callee.find("call"):
        return False
    if is_mock:
        return _hides_the_original(made, test)
    is_copy = test.language.idioms.python_imports and callee.kind == "name"
    if is_copy and not test.body.holds(made):
        return False  # A name that was imported before the patch still means the original.
    paths = [_path(callee, test)]
    if made.kind == "call" and made.name[:1].isupper():
        paths.append((*_path(made, test), *callee.path[1:]))
    return any(path in replaced or path[:1] in replaced for path in paths)


def _replaced(term: Term, test: Facts) -> Iterator[Path]:
    if term.kind == "assign":
        if term.parts[0].kind == "attribute" and _makes_mock(term.parts[1]):
            yield _path(term.parts[0], test)
        return
    given: tuple[Term, ...] = ()
    if term.name.startswith(("mockRet", "mockRes", "mockRej", "mockImpl")):
        spy = next((c for c in term.links if c.kind == "call" and c.name == "spyOn"), None)
        given = spy.arguments if spy else ()
    elif _PATCHES.fullmatch(dotted := term.dotted) or _STUBS.fullmatch(dotted):
        # With no implementation, node:test's mock.method is a spy.
        given = term.arguments if term.name != "method" or term.arguments[2:] else ()
    if given and given[0].kind == "string" and "." in given[0].text:
        yield tuple(given[0].text.split("."))
    elif given[1:] and given[1].kind == "string":
        yield (*_path(given[0], test), given[1].text)


def _makes_mock(term: Term) -> bool:
    return any(link.kind == "call" and _MAKES_MOCK.fullmatch(link.dotted) for link in term.links)


def _hides_the_original(patch: Term, test: Facts) -> bool:
    """Whether the replacement never calls project code. A spy does call it."""
    if any(term.text in _KEEPS_THE_ORIGINAL for term in patch.walk()):
        return False
    call = patch.parts[1] if patch.kind == "assign" else patch
    last = () if call.name == "create_autospec" else call.arguments[-1:]
    stand_ins = [*last, *filter(None, map(call.keyword, ("side_effect", "new")))]
    return not test.scope.origins(stand_ins) & {"project", "unknown"}


def _path(term: Term, test: Facts) -> Path:
    path = test.scope.path(term)
    return (*path[0].split("."), *path[1:]) if test.language.idioms.python_imports else path
