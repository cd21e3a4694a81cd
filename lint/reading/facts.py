"""Builds the `Facts` of one test, which are all that the rules see of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ...languages.terms import Term
from ...languages.testcases import Case
from ...rules.testcode.facts import Check, Facts
from ...rules.testcode.scope import Scope
from .elsewhere import checked_elsewhere
from .promises import PROPERTY_CALLS
from .skips import skips
from .suite import SuiteIndex

_HOOK = re.compile(
    r"(async)?(set_?up|tear_?down)(_?(class|method|module|function))?|(before|after)(each|all)?",
    re.IGNORECASE,
)
_FOR_THE_COMPILER = re.compile(
    r"\b(?:satisfies\b|type \w+ *[=<]|var _ |(?:const|let) _\w*!?: |interface \w+<"
    r"|(?:expect|assert)_?[tT]ype|assert\w*<)"
)
_ANNOTATED = re.compile(r"\b(const|let) \w+: [^=\n]*[A-Z]|\w(::)?<[\w&'][^;\n]*>\(")
_PROPERTY_MARKS = frozenset({"given", "prop", "proptest", "quickcheck", "Property"})


def facts_of(case: Case, suite: SuiteIndex) -> Facts:
    reader = suite.reader(case.source)
    language = reader.language
    generators = _generators(case)
    checks = reader.read(case.function)
    if not checks and generators is not None and language.idioms.properties_return_verdict:
        checks = list(_returned_verdicts(case))
    facts = Facts(
        case=case,
        language=language,
        scope=reader.scope,
        checks=tuple(checks),
        setup=tuple(step for outer in case.around for step in _setup(outer, reader.scope)),
        checked_elsewhere=False,
        type_level=generators is None and _is_for_the_compiler(case, checks, reader.scope),
        generators=generators,
        skip=next((skip.site for skip in skips(case) if not skip.condition), None),
        code_files=lambda: suite.code_files,
    )
    return replace(facts, checked_elsewhere=not checks and checked_elsewhere(facts, suite))


def _generators(case: Case) -> tuple[Term, ...] | None:
    for mark in case.marks:
        if mark.name in _PROPERTY_MARKS:
            return mark.parts[1:] if mark.kind == "call" else ()
    for call in case.function.find("call"):
        if (
            call.name in PROPERTY_CALLS
            and call.arguments[1:]
            and call.arguments[-1].kind == "function"
        ):
            return call.arguments[:-1]
    return None


def _returned_verdicts(case: Case) -> Iterator[Check]:
    """Treat the return values of a quickcheck, jqwik or fast-check property as checks."""
    if any(mark.name in _PROPERTY_MARKS - {"proptest"} for mark in case.marks):
        for step in case.function.find("return"):
            yield from (Check(step, verdict) for verdict in step.parts)


@lru_cache(maxsize=64)
def _setup(outer: Term, scope: Scope) -> list[Term]:
    """Return the setup code of a file, class or suite, and the base classes that may add more."""
    found: list[Term] = []
    for step in outer.parts if outer.kind == "block" else outer.body.parts:
        if step.kind == "call" and _HOOK.fullmatch(step.name):
            found += step.arguments
        elif _is_hook(step) or _loads_project(step, scope):
            found.append(step)
    for base in outer.parts[1].parts if outer.kind == "class" else ():
        if not re.search("TestCase$|^object$", base.name) or scope.origin(base) != "plain":
            found.append(base)
    return found


def _is_hook(step: Term) -> bool:
    if step.kind != "function":
        return False
    marked = (m.keyword("autouse") or re.match("After|Before", m.name) for m in step.parts[0].parts)
    return bool(_HOOK.fullmatch(step.text)) or any(marked)


def _loads_project(step: Term, scope: Scope) -> bool:
    """Whether a statement may put the project's code behind any name, as a plugin does."""
    match step.kind:
        case "block":
            return any(one.kind == "assign" and one.parts[0].text == "*" for one in step.parts)
        case "try":
            return any(_loads_project(one, scope) for one in step.parts[0].parts)
        case "call" if step.find("function"):
            return scope.origin(step) == "project"
        case "call":
            return "project" in scope.origins([step])
        case "assign" if step.parts[1].kind == "call":
            hands_out = (c for c in step.find("call") if c.text == "jsx" or c.find("function"))
            return any(scope.origin(call) == "project" for call in hands_out)
    return step.kind == "import"


def _is_for_the_compiler(case: Case, checks: Sequence[Check], scope: Scope) -> bool:
    """Whether it has a check of types, or names a type and asserts nothing about a result."""
    written = case.source.slice(case.start, case.end)
    if "@ts-expect-error" in written or _FOR_THE_COMPILER.search(written):
        return True
    claims = (check.claim for check in checks if not check.claim.is_operator("completes"))
    is_idle = all(term.kind in ("name", "constant", "operator") for term in scope.reach(claims))
    return is_idle and bool(_ANNOTATED.search(written))
