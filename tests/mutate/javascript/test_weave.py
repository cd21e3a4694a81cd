import pytest

from deadload.core.project import open_project
from deadload.core.source import Edit, Source
from deadload.languages.syntax import parse, syntax_errors
from deadload.mutate.catalogue import list_mutants
from deadload.mutate.engines.javascript.sites import is_near_a_loop, site_of
from deadload.mutate.engines.javascript.weave import weave
from deadload.mutate.mutant import Mutant
from harness import FIXTURES, write


def marked(code):
    """The source without its two `§`, and an edit of what stood between them."""
    start, end = code.index("§"), code.rindex("§") - 1
    return Source("a.ts", code.replace("§", "").encode()), Edit(start, end, "x")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("f(a §+§ b * c, d)", "a + b * c"),
        ("x = a §&&§ b && c", "a && b && c"),
        ("x = a && b §<§ c", "b < c"),
        ("x = a §<§ b ? c : d", "a < b ? c : d"),
        ("x = (a.§some§)(b)", "(a.some)(b)"),
        ("if (§a§) b", "a"),
        ("a §+=§ b;", "a += b;"),
        ("function f(a = §1§) {}", "1"),
        ("for (let i = 0; i §<§ n; i++) {}", "i < n"),
        ("f = () => §() => a§", "() => a"),
        ("function f() {§§ let a }", ""),
        ("function f() {§§ 'use strict' }", None),
        ("const f = (§a§) => 1", None),
        ("class A extends B { constructor() { super(§a, b§) } }", None),
    ],
)
def test_a_site_keeps_precedence_names_and_this(code, expected):
    source, edit = marked(code)
    site = site_of(parse(source), edit)
    assert (site and source.slice(site.start, site.end)) == expected


@pytest.mark.parametrize(
    ("code", "near"),
    [
        ("function f() { let n = §1§; while (n) n-- }", True),
        ("while (a) xs.map(() => §1§)", True),
        ("function f() { for (const x of xs) g(§1§) } while (a);", False),
    ],
)
def test_near_a_loop(code, near):
    source, edit = marked(code)
    assert is_near_a_loop(parse(source), edit) is near


def test_a_mutant_that_does_not_parse_gets_no_switch(root):
    project = open_project(write(root, {"a.js": "f(1)"}))
    mutants = [Mutant(code, "a.js", Edit(2, 3, code), "", None) for code in ("2 +", "2")]
    assert list(weave(project, mutants).switches) == ["2"]


def test_real_code_still_parses_with_every_mutant_in_it():
    project = open_project(FIXTURES / "deliveries/react_context_and_reducers")
    files = [path for path in project.files if path.endswith((".ts", ".tsx"))]
    mutants = list_mutants(project, files).mutants
    woven = weave(project, mutants)
    assert len(woven.switches) == len(mutants) > 50
    assert [s.path for s in woven.sources if any(syntax_errors(parse(s)))] == []
