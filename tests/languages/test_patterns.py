import re

import pytest

from deadload.core.source import Source
from deadload.languages.registry import language_for
from deadload.languages.syntax import parse
from deadload.mutate.native import native_candidates


def mutants(path, around, code, operator="regex"):
    before, after = around.split("@")
    source = Source(path, (before + code + after).encode())
    found = native_candidates(source, parse(source), language_for(path).operators())
    texts = (source.edited([one.edit]).text for one in found if one.operator == operator)
    return {text.removeprefix(before).removesuffix(after) for text in texts}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"^é$", {r"é$", r"^é"}),
        (r"\d+?", {r"\D+?", r"\d*?", r"\d"}),
        (r"a*b?", {r"a+b?", r"a*b"}),
        (r"[^+\]$]\.", {r"[+\]$]\.", r"[^+\]$]."}),
        (r"a{2,3}b{4}", {r"a{1,3}b{4}", r"a{2,4}b{4}", r"a{2,3}b{5}"}),
        (r"(?P<n>a|b|c)", {r"(?P<n>b|c)", r"(?P<n>a|c)", r"(?P<n>a|b)"}),
        (r"(a)|b", {r"(a)"}),
        (r"(?i)(?<!a)\\d\$", {r"(?i)(?<=a)\\d\$"}),
        (r"(?x) a # b+", set()),
    ],
)
def test_each_mutant_is_another_valid_pattern(pattern, expected):
    assert mutants("a.py", "re.compile(r'@')", pattern) == expected
    assert all(map(re.compile, expected))


@pytest.mark.parametrize(
    ("path", "around", "backslash"),
    [
        ("a.py", "re.sub('@' 'a', 'b+', c)", "\\\\"),
        ("a.py", "re.search(rf'{a+b}@', c)", "\\"),
        ("a.py", "P = r'@'\ndef f():\n    P = 'a+'\ndef g():\n    re.match(P, a)", "\\"),
        ("a.py", "def make(p: str):\n    return re.compile(p)\np = 'a+'\nA = make(r'@')", "\\"),
        ("a.go", "package p\nconst P = `@`\nvar a = regexp.MustCompile(P)", "\\"),
        ("a.ts", "a.test(/@/g)", "\\"),
        ("a.js", "new RegExp(a + '@')", "\\\\"),
        ("a.go", "package p\nvar a = regexp.MustCompile(`@`)", "\\"),
        ("a.rs", 'fn f() { Regex::new(r#"@"#); }', "\\"),
        ("A.java", 'class A { Pattern p = Pattern.compile("@"); }', "\\\\"),
    ],
)
def test_a_pattern_is_found_in_each_language(path, around, backslash):
    assert mutants(path, around, f"{backslash}w$") == {f"{backslash}W$", f"{backslash}w"}


def test_a_string_that_is_no_pattern_is_left_alone():
    assert mutants("a.py", "@", "name.split('a+'); core.compile('a+')") == set()


@pytest.mark.parametrize(
    ("operator", "code", "expected"),
    [
        ("boundary", 'writeln!(w, "{}", a.len() < b)', {'writeln!(w, "{}", a.len() <= b)'}),
        ("not", 'print!("{x}", x = format!("{}", !a))', {'print!("{x}", x = format!("{}", a))'}),
        ("swap-arguments", 'write!(w, "{}{}", a, b)', {'write!(w, "{}{}", b, a)'}),
        ("arithmetic", 'eprintln!("{}", a + b); custom!(a + b); format!(a + => b)', set()),
    ],
)
def test_the_arguments_of_rusts_formatting_macros_are_code(operator, code, expected):
    assert mutants("a.rs", "fn f() { @; }", code, operator) == expected
