"""Normalises the assertions of all test libraries into claims, such as `a == b`."""

import re

from ...languages.language import Language
from ...languages.terms import Term, negation, operation
from ...rules.testcode.scope import Scope

FALSE = Term("constant", "false")
_NULL, _UNDEFINED = Term("constant", "null"), Term("constant", "undefined")
_RELATIONS = {
    name: relation
    for relation, names in {
        "==": "be eq eql eqls equal equals equalto equalvalues exactly deepequal deepequals "
        "strictequal deepstrictequal strictsame listequal dictequal setequal tupleequal "
        "sequenceequal multilineequal arrayequal arrayequals",
        "is": "is same sameas sameinstanceas",
        "truthy": "ok true truthy",
        "falsy": "false falsy",
        "null": "none null nil",
        "undefined": "undefined",
        "defined": "defined",
        "exists": "exist exists",
        "instanceof": "instance instanceof isinstance",
        "in": "in oneof",
        "contains": "contain contains include includes match regex containequal",
        ">": "greater greaterthan above gt",
        ">=": "greaterequal greaterthanorequal greaterorequal greaterthanorequalto least gte",
        "<": "less lessthan below lt",
        "<=": "lessequal lessthanorequal lessorequal lessthanorequalto most lte",
        "length": "length lengthof len size",
        "close": "almostequal closeto allclose indelta",
        "raises": "raises raisesregex raisesmessage throw throws throwerror throwsasync "
        "rejects panics",
    }.items()
    for name in names.split()
}
_BINARY = frozenset({"==", "is", "instanceof", "in", "contains", ">", ">=", "<", "<=", "length"})
_PREFIX = re.compile(r"^(propassert|debugassert|assert|tohave|tobe|to|has)(?=.)")
_DIRECT = re.compile(r"(prop_|debug_)?assert(_\w+|[A-Z]\w*)|(prop|debug)_assert")
_SUBJECTS = frozenset({"expect", "assertThat", "assert_that"})
_SOFT_SUBJECTS = frozenset({"expect.soft", "expect.poll", "expect.that", "expect.element"})
_CHAIN_WORDS = frozenset({"to", "be", "not", "have", "deep", "resolves", "rejects"})
_NEEDS_CALL = re.compile(r"to[A-Z]\w*|eq|eql|equals?|include|contain|throw")
_QUERY = re.compile(r"(get|find)(All)?By[A-Z]")
_MOCK_TYPO = re.compile(r"(not_)?called(_once)?(_with)?|has_calls|any_call")
_FAILS = re.compile(
    r"(.*\.)?(fail|Fail|FailNow)|(t|b|tb|log)\.(Error|Fatal)f?|panic|unreachable|todo|sys\.exit"
    r"|process\.exit|expect\.unreachable"
)
_TAP = re.compile(r"not|pass|plan|snapshot|like|error|ifError|type|resolves|(has|match)\w*")
_SUITE_PLUMBING = frozenset({"T", "Run", "Require", "Assert"})
_ASSERT_MODULES = re.compile(r"(node:)?assert(/strict)?|uvu/assert")


def claim_of(call: Term, scope: Scope, language: Language) -> Term | None:
    """Return the claim of a call chain that completes an assertion, or None for any other."""
    links = call.links
    for at, link in enumerate(links):
        if link.kind == "attribute" and link.text == "should" and links[at + 1 :]:
            if links[at + 1].kind == "call":  # Cypress names the matcher in a string.
                return operation("matcher should", link.parts[0], *links[at + 1].parts[1:])
            return _fluent(link.parts[0], links[at + 1 :])
        if link.kind == "call" and _names_subject(link, scope):
            if link.name.startswith("assert") and link.arguments[1:] and link is call:
                return _with_matcher(link, language)
            return _fluent(link.arguments[0], links[at + 1 :])
    if call.kind != "call":
        return None
    if _FAILS.fullmatch(call.dotted):
        return None if [given.text for given in call.arguments] == ["0"] else FALSE
    return _direct(call, scope, language)


def suite_claim(call: Term, method: Term) -> Term | None:
    """Return the claim of `s.Equal(a, b)` or `s.Require().NoError(e)` in a testify suite."""
    receiver = [name.text for name in method.parts[0].find("name")]
    if call.kind != "call" or call.path[0] not in receiver[:1]:
        return None
    if not (method.text.startswith("Test") or "Suite" in receiver[-1]):
        return None
    match call.path[1:]:
        case ("T", name) if name.startswith(("Error", "Fatal", "Fail")):
            return FALSE
        case (name,) | ("Require" | "Assert", name) if name[0].isupper():
            return None if name in _SUITE_PLUMBING else _relation(name, list(call.arguments))
    return None


def unfinished(statement: Term, language: Language) -> bool:
    """Whether a statement that does nothing by itself was meant to be an assertion."""
    if statement.kind == "call":
        of_a_mock = language.idioms.permissive_mocks and statement.parts[0].kind == "attribute"
        return of_a_mock and bool(_MOCK_TYPO.fullmatch(statement.name))
    if statement.kind == "attribute":
        return statement.text.startswith("assert")
    return statement.is_operator("==")


def _names_subject(call: Term, scope: Scope) -> bool:
    """Whether this is the `expect(x)` of a known library. Supertest's `.expect(200)` is not."""
    callee = call.parts[0]
    path = callee.path
    named = path[-1] in _SUBJECTS or call.dotted in _SOFT_SUBJECTS
    if not named or not call.arguments or callee.find("call"):
        return False
    return scope.origin(callee) != "local" and (len(path) == 1 or path[0] in ("expect", "chai"))


def _with_matcher(call: Term, language: Language) -> Term:
    """Read Hamcrest's `assertThat(value, matcher)`, which may take a reason first."""
    has_reason = language.idioms.message_may_lead and (
        call.arguments[2:] or call.arguments[0].kind == "string"
    )
    return operation("matcher assertThat", *call.arguments[bool(has_reason) :])


def _fluent(subject: Term, links: list[Term]) -> Term:
    names = [link.text for link in links if link.kind == "attribute"]
    called = bool(links) and links[-1].kind == "call"
    is_run = not called and subject.kind != "function" and bool(subject.find("call"))
    throws = _QUERY.match(subject.name) or (subject.path[0] == "expect" and subject.path[1:])
    if is_run and (names[-2:] == ["not", "throw"] or (not names and throws)):
        return operation("completes", subject)
    if not names or (
        not called and (names[-1] in _CHAIN_WORDS or _NEEDS_CALL.fullmatch(names[-1]))
    ):
        return operation("unfinished", subject)
    steps = [link for link in links if link.kind == "call"]
    given = [argument for step in steps for argument in step.parts[1:]]
    if "rejects" in names:
        return operation("raises", subject, *given)
    if len(steps) > called or "and" in names:
        return operation(f"matcher {'.'.join(names)}", subject, *given)
    if "resolves" in names:
        subject = operation("await", subject)
    return _relation(names[-1], [subject, *given], negated="not" in names)


def _direct(call: Term, scope: Scope, language: Language) -> Term | None:
    path, given = scope.path(call), list(call.parts[1:])
    name, owner = path[-1], path[-2] if len(path) > 1 else ""
    if owner == "pytest" and name in ("raises", "warns", "RaisesGroup", "deprecated_call"):
        return operation("raises", call.parts[0], *given)
    if language.idioms.testify and owner in ("assert", "require"):
        return _relation(name, given[1:])
    if _ASSERT_MODULES.fullmatch(".".join(path).removeprefix("chai.")):
        return _relation("ok", given)
    if language.idioms.assert_objects and _is_assert_object(path):
        return _relation(name, given)
    is_the_projects_own = scope.values(call.parts[0]) and scope.origin(call) != "plain"
    if is_the_projects_own or not _DIRECT.fullmatch(name):
        return None
    if re.match(r"assert_(not_)?(called|awaited|any_call|has_calls)", name):
        return operation(f"matcher {name}", call.parts[0], *given)
    if language.idioms.message_may_lead:
        given = _without_message(name, given)
    if name.startswith("assertRaises"):
        given.insert(0, call.parts[0])
    return _relation("ok" if name.endswith("_assert") else name, given)


def _is_assert_object(path: tuple[str, ...]) -> bool:
    """Whether a call has the form of `assert.equal`, or of `t.equal` in AVA and tap."""
    if len(path) == 2 and path[0] == "t":
        return _known(path[1])[0] is not None or bool(_TAP.fullmatch(path[1]))
    return "assert" in path[:-1] or bool(_ASSERT_MODULES.fullmatch(path[0]))


def _without_message(name: str, given: list[Term]) -> list[Term]:
    """Drop the message, which is first in JUnit 4 and last in JUnit 5, without guessing."""
    if len(given) != 2 + (_known(name)[0] in _BINARY):
        return given
    first, last = (term.kind == "string" or term.is_operator("+") for term in (given[0], given[-1]))
    if first == last:
        return [operation("matcher", *given)]
    return given[1:] if first else given[:-1]


def _known(name: str) -> tuple[str | None, bool]:
    """The relation that a matcher's name stands for, and whether the name denies it."""
    key = _PREFIX.sub("", name.replace("_", "").lower())
    if key == "ne":
        return "==", True
    if key not in _RELATIONS:
        key = key.removeprefix("is")
    positive = re.sub("^(doesnot|not)", "", key)
    return _RELATIONS.get(positive or "is"), positive != key


def _relation(name: str, given: list[Term], negated: bool = False) -> Term:
    relation, denied = _known(name)
    plain = [term for term in given if term.kind != "keyword"]
    if relation is None or len(plain) <= (relation in _BINARY):
        claim, denied = operation(f"matcher {name}", *given), False
    elif relation in ("raises", "close"):
        claim = operation(relation, *given)
    else:
        claim = _stated(relation, *plain[:2])
    if negated == denied:
        return claim
    return operation("completes", *claim.parts) if claim.is_operator("raises") else negation(claim)


def _stated(relation: str, subject: Term, other: Term = FALSE) -> Term:
    match relation:
        case "truthy":
            return subject
        case "falsy":
            return negation(subject)
        case "null" | "undefined":
            return operation("is", subject, _NULL if relation == "null" else _UNDEFINED)
        case "defined" | "exists":
            return negation(operation("is", subject, _NULL if relation == "exists" else _UNDEFINED))
        case "contains":
            return operation("in", other, subject)
        case "length":
            return operation("==", Term("attribute", "length", (subject,)), other)
        case "==" | "is" if other.text in ("true", "false") and _is_condition(subject, other):
            if subject.kind == "constant":
                return operation(relation, subject, other) if subject.text == other.text else FALSE
            return subject if other.truth else negation(subject)
    return operation(relation, subject, other)


def _is_condition(subject: Term, other: Term) -> bool:
    is_boolean = subject.is_operator("and", "or", "not", "==", "<", ">", "<=", ">=", "instanceof")
    return other.kind == "constant" and (is_boolean or subject.kind == "constant")
