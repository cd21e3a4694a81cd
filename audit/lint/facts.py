"""Gathering what the rules may know of one test."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.scope import GIVEN, Scope
from ...core.terms import Term, words
from ...core.testcases import Case
from ...core.testfacts import Check, Facts
from ...rules.testing import PLAIN_MARKS
from .promises import PROPERTIES
from .skips import skips
from .suite import Suite, dialect

_HOOK = re.compile(
    r"(async)?(set_?up|tear_?down)(_?(class|method|module|function))?|(before|after)(each|all)?",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r'"""(.*?)"""|\'\'\'(.*?)\'\'\'|/\*(.*?)\*/|(?:^|\s)(?:#(?!\[)|//)([^\n]*)', re.S
)
_FOR_THE_COMPILER = re.compile(
    r"@ts-expect-error|\bsatisfies\b|\btype \w+ *=|# *(type|pyright): *ignore|\bvar _ |\blet _\w*: "
    r"|\b(const|let) _\w*: |\b(expect|assert)_?[tT]ype|\bassert\w*<"
)
_ABOUT_TYPES = re.compile(
    r"\b(types?|typed|typing|typings|typescript|compiles?|infer\w*|send|sync)\b"
)
_PROPERTY_MARKS = frozenset({"given", "prop", "proptest", "quickcheck", "Property"})


def facts_of(case: Case, suite: Suite) -> Facts:
    reader = suite.reader(case.source)
    language = dialect(case.source.path)
    generators = _generators(case)
    checks = reader.read(case.function)
    if not checks and generators is not None and language != "python":
        checks = list(_returned_verdicts(case))
    facts = Facts(
        case=case,
        language=language,
        scope=reader.scope,
        checks=tuple(checks),
        setup=tuple(_setup(case, reader.scope)),
        checked_elsewhere=False,
        type_level=_is_for_the_compiler(case),
        stated=_stated(case),
        generators=generators,
        skip=next((skip.site for skip in skips(case) if not skip.condition), None),
        code_files=suite.code_files,
    )
    return replace(facts, checked_elsewhere=not checks and _checked_elsewhere(facts, suite))


def _stated(case: Case) -> str:
    source, above = case.source, case.lines.start - 1
    lines = [source.slice(case.start, case.end)]
    while above and source.line(above).lstrip().startswith(("# ", "//", "/*", "*")):
        lines.append(source.line(above))
        above -= 1
    prose = (text for found in _PROSE.findall("\n".join(lines)) for text in found if text)
    return " . ".join(map(words, [case.name, *prose]))


def _generators(case: Case) -> tuple[Term, ...] | None:
    for mark in case.marks:
        if mark.name in _PROPERTY_MARKS:
            return mark.parts[1:] if mark.kind == "call" else ()
    for call in case.function.find("call"):
        if call.name in PROPERTIES and call.arguments[1:] and call.arguments[-1].kind == "function":
            return call.arguments[:-1]
    return None


def _returned_verdicts(case: Case) -> Iterator[Check]:
    """A property of quickcheck, jqwik or fast-check may return whether it holds."""
    if any(mark.name in _PROPERTY_MARKS - {"proptest"} for mark in case.marks):
        for step in case.function.find("return"):
            yield from (Check(step, verdict) for verdict in step.parts)


def _setup(case: Case, scope: Scope) -> Iterator[Term]:
    for outer in case.around:
        steps = outer.parts if outer.kind == "block" else outer.body.parts
        for step in steps:
            if step.kind == "function":
                marks = step.parts[0].parts
                if _HOOK.fullmatch(step.text) or any(
                    m.keyword("autouse") or re.match("After|Before", m.name) for m in marks
                ):
                    yield step
            elif step.kind == "call" and _HOOK.fullmatch(step.name):
                yield from step.arguments
            elif _loads_project(step, scope):
                yield step
        for base in outer.parts[1].parts if outer.kind == "class" else ():
            if not re.search("TestCase$|^object$", base.name) or scope.origin(base) != "plain":
                yield base


def _loads_project(step: Term, scope: Scope) -> bool:
    """A statement that may put the project's code behind any name: a plugin, or a star import."""
    if step.kind == "block":
        return any(one.kind == "assign" and one.parts[0].text == "*" for one in step.parts)
    if step.kind == "call" and not step.find("function"):
        return "project" in scope.origins([step])
    return step.kind == "import"


def _checked_elsewhere(facts: Facts, suite: Suite) -> bool:
    case, scope = facts.case, facts.scope
    hooks = [term for term in facts.setup if term.kind in ("function", "class")]
    for parameter in case.function.parts[1].find("name") if case.function.parts else ():
        hooks += [
            v for given in scope.values(parameter) for v in given.parts if v.kind == "function"
        ]
        if scope.values(parameter) == [GIVEN] and _fixture_checks(parameter.text, facts, suite):
            return True
    return (
        any(suite.checks_something(case.source, hook) for hook in hooks)
        or any(_mark_may_check(mark, facts) for mark in (*case.marks, *case.inherited))
        or facts.type_level
        or _hands_over(facts)
        or bool(facts.body.find("raise"))
        or any(map(_turns_warnings_into_errors, facts.calls))
    )


def _fixture_checks(name: str, facts: Facts, suite: Suite) -> bool:
    """Whether a fixture of another file asserts once the test is over."""
    for source, fixture in suite.helpers(name, facts.language):
        handover = max(
            (t.start for t in fixture.find("other") if t.text.startswith("yield")),
            default=fixture.end,
        )
        if any(check.site.start > handover for check in suite.reader(source).read(fixture)):
            return True
    return False


def _mark_may_check(mark: Term, facts: Facts) -> bool:
    if facts.language != "python":
        return (
            mark.name in ("should_panic", "ExtendWith")
            and mark.name != "ExtendWith"
            or any(mark.keyword(key) for key in ("expected", "expectedExceptions", "timeout"))
        )
    if mark.name == "filterwarnings":
        return _turns_warnings_into_errors(mark)
    return mark.name not in PLAIN_MARKS and (
        "mark" not in mark.path or bool(re.search("compare|bench|mypy|limit|timeout", mark.name))
    )


def _turns_warnings_into_errors(call: Term) -> bool:
    filters = call.name in ("filterwarnings", "simplefilter")
    return filters and any(text.text.startswith("error") for text in call.find("string"))


def _is_for_the_compiler(case: Case) -> bool:
    written = case.source.slice(case.start, case.end)
    if _FOR_THE_COMPILER.search(written):
        return True
    about = " ".join(map(words, [case.source.path, *case.qualified]))
    annotated = re.search(
        r"^\s*(const |let )?\w+: [^=\n]+=|\w(::)?<[\w&'][^;\n]*>\(", written, re.M
    )
    return bool(annotated and _ABOUT_TYPES.search(about))


def _hands_over(facts: Facts) -> bool:
    """Whether the test gives the verdict to code that is out of sight."""
    function, scope = facts.case.function, facts.scope
    own = (
        {term.text for term in function.parts[1].parts if term.kind == "name"}
        if function.parts
        else set()
    )
    inherits = any(term.kind in ("name", "attribute") for term in facts.setup)
    if inherits and not facts.calls:
        return True  # It switches off a test of its base class.
    for call in facts.calls:
        callee = call.parts[0]
        if (
            call.path[0] == "super"
            or call.text == "!"
            and call.name not in ("println", "eprintln", "dbg", "format")
        ):
            return True
        if (
            call.path[0] == "self"
            and len(callee.links) == 2
            and not scope.values(callee)
            and inherits
        ):
            return True
        if facts.language == "python" and callee.kind == "name" and callee.text in own:
            return True
        if (
            facts.language in ("javascript", "go")
            and own
            & {name.text for given in call.arguments for name in given.find("name")} - {"page"}
            and not facts.case.marks
        ):
            return True
    return False
