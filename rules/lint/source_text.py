"""A test must check what code does, and not how it is written.

Finding a word in a source file does not show that the code works. Reading the source is right only
where the text is itself the subject: a licence header, generated code, or the absence of a word.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.facts import Facts, Flaw, LintRule

_READS = frozenset({"open", "read", "read_text", "read_bytes", "readFile", "readFileSync"})
_INSPECTS = frozenset({"getsource", "getsourcelines"})
_GIVES_TEXT = _READS | _INSPECTS | {"toString"}
_SEARCHES = frozenset(
    {"includes", "search", "match", "test", "findall", "count", "indexOf", "find"}
)
_NOT_SOURCE = re.compile(r"(?i)tmp|temp(?!late)|fixture|^out|^dist|^build|generat|cwd=|licen[cs]e")
_ABOUT_TEXT = re.compile(r"(?i)licen[cs]e|copyright|#!|version")
"""In what is looked for: a header or a version, which no run of the code would show."""


def _find(test: Facts) -> Iterator[Flaw]:
    # Few tests read any text, and one search of the whole test costs less than one for each check.
    reached = test.scope.reach(check.claim for check in test.checks)
    if _GIVES_TEXT.isdisjoint(term.name for term in reached if term.kind == "call"):
        return
    reading = {
        check: what
        for check in test.checks
        if _looks_for_text(check.claim, test) and (what := _source_in(check.claim, test))
    }
    # Only reading the source can show that a word is absent from it.
    if not all(_claims_absence(check.claim) for check in reading):
        for check, what in reading.items():
            message = f"It asserts on the text of {what}, and not on what that does."
            yield Flaw(check.site, message, check, harmless_alone=True)


def _claims_absence(claim: Term) -> bool:
    if claim.is_operator("==", "is"):
        return claim.parts[1].truth is False or claim.parts[1].text == "-1"
    return claim.is_operator("not") and not _claims_absence(claim.parts[0])


def _looks_for_text(claim: Term, test: Facts) -> bool:
    terms = [inner for term in claim.walk() for inner in test.scope.value(term).walk()]
    if not any(term.is_operator("in") or term.name in _SEARCHES for term in terms):
        return False
    return not any(_ABOUT_TEXT.search(one.text) for one in terms if one.kind in ("string", "name"))


def _source_in(claim: Term, test: Facts) -> str | None:
    """The source file that a claim reads, unless the project's own code has a part in it."""
    reached = list(test.scope.reach([claim]))
    calls = [term for term in reached if term.kind == "call"]
    if any(test.scope.origin(call) == "project" and call.name != "toString" for call in calls):
        return None
    for call in calls:
        if call.name in _INSPECTS and "project" in test.scope.origins([call]):
            return f"`{call.arguments[0].dotted}`"
        value = test.scope.value(call.links[0])
        is_export = value.kind == "attribute" and value.text[:1].islower()
        if call.path[1:] == ("toString",) and is_export and test.scope.origin(call) == "project":
            return f"`{call.path[0]}`"
    sought = [term.parts[0] for term in claim.walk() if term.is_operator("in")]
    place = set(reached) - set(test.scope.reach(sought))
    if _READS.isdisjoint(call.name for call in calls):
        return None
    if any(_NOT_SOURCE.search(term.text) for term in place if term.kind != "other"):
        return None
    return min(filter(None, (_code_file(term, test) for term in place)), default=None)


def _code_file(term: Term, test: Facts) -> str | None:
    if term.kind == "attribute" and term.text == "__file__":
        opened = (
            c for c in test.calls if c.name in ("open", "Path") and c.arguments[:1] == (term,)
        )
        names_another_file = any(
            a.text in ("parent", "with_name") for a in test.body.find("attribute")
        )
        is_read = any(opened) and not names_another_file and test.scope.origin(term) == "project"
        return f"`{term.parts[0].dotted}`" if is_read else None
    if term.kind != "string" or not re.search(r"\.(py|[cm]?[jt]sx?)$", term.text):
        return None
    tail = "/" + re.sub(r"^[./]+", "", term.text)
    return next((path for path in test.code_files() if f"/{path}".endswith(tail)), None)


RULE = LintRule(
    name="source-text",
    find=_find,
    emptying=None,
    needs_origins=True,
    flagged="""
        import inspect
        import shop

        def test_sorts():
            assert "sorted" in inspect.getsource(shop.total)
        """,
    spared="""
        import shop

        def test_generated(tmp_path):
            shop.scaffold(tmp_path)
            assert "def total" in (tmp_path / "shop.py").read_text()
        """,
)
