import pytest

from deadload.core.source import Source
from deadload.languages.registry import language_for
from deadload.languages.syntax import parse
from deadload.mutate.native import enclosing_function, native_candidates


def mutants(code, operator=None, path="a.ts"):
    source = Source(path, code.encode())
    found = native_candidates(source, parse(source), language_for(path).operators())
    return {source.edited([c.edit]).text for c in found if operator in (None, c.operator)}


@pytest.mark.parametrize("path", ["a.js", "a.ts", "a.tsx"])
@pytest.mark.parametrize(
    ("operator", "code", "expected"),
    [
        ("boundary", "a < b; c >= d", {"a <= b; c >= d", "a < b; c > d"}),
        ("negation", "a === b; c != d", {"a !== b; c != d", "a === b; c == d"}),
        ("arithmetic", "x = a % -b", {"x = a / -b", "x = a % b"}),
        ("arithmetic", "a+-b", {"a- -b", "a+b"}),
        ("arithmetic", "'n: ' + a + b; s += `x`", set()),
        ("augmented", "a += b; c ??= d", {"a -= b; c ??= d", "a += b; c &&= d"}),
        ("augmented", "for (;; i++) n++", {"for (;; i++) n--"}),
        ("bitwise", "x = a >>> ~b", {"x = a << ~b", "x = a >>> b"}),
        ("logical", "a && b; c ?? d", {"a || b; c ?? d", "a && b; c && d"}),
        ("logical", "a ?? b ?? c", set()),
        ("not", "function f() { return!a }", {"function f() { return a }"}),
        ("not", "!function () {}()", set()),
        ("number", "f(0x1F); g(1_0.5)", {"f(32); g(1_0.5)", "f(0x1F); g(11.5)"}),
        ("number", "f(9n, 1e21, 9007199254740992)", {"f(10n, 1e21, 9007199254740992)"}),
        ("boolean", "f(true)", {"f(false)"}),
        ("string", "f('a'); g(`${b}c`)", {"f('XXa'); g(`${b}c`)", "f('a'); g(`${b}XXc`)"}),
        ("string", "f({ 'key': sql`x` })", set()),
        ("condition", "if (a) b", {"if (true) b", "if (false) b"}),
        ("condition", "a ? b : c", {"true ? b : c", "false ? b : c"}),
        ("condition", "for (; a; ) while (true);", {"for (; false; ) while (true);"}),
        ("return-value", "f = () => a; g = () => {}", {"f = () => undefined; g = () => {}"}),
        ("return-value", "function f() { return[a] }", {"function f() { return undefined }"}),
        ("drop-call", "if (a) b(); else c", {"if (a) ; else c"}),
        ("drop-call", "class A extends B { constructor() { super() } }", set()),
        ("drop-assignment", "exports.f = () => { a = b }", {"exports.f = () => { ; }"}),
        ("loop-control", "for (;;) { break }", {"for (;;) { continue }"}),
        ("loop-control", "o: for (;;) switch (a) { case b: break; default: break o }", set()),
        ("condition", "for (;;);", set()),
        ("method", "Math.min(a); s.min(b)", {"Math.max(a); s.min(b)"}),
        ("method", "s.endsWith(b)", {"s.startsWith(b)"}),
        ("optional-chain", "a?.b?.[c]?.()", {"a.b?.[c]?.()", "a?.b[c]?.()", "a?.b?.[c]()"}),
        ("slice", "a.slice(i, j)", {"a.slice((i) + 1, j)", "a.slice(i, (j) - 1)"}),
        ("swap-arguments", "new F(a, a, b)", {"new F(a, b, a)"}),
        ("swap-arguments", "Math.max(a, b); xs.reduce(() => a, b)", set()),
        ("swap-elements", "[a, b] = [c, d]", {"[a, b] = [d, c]"}),
        ("reverse", "for (const x of xs);", {"for (const x of [...xs].reverse());"}),
        ("reverse", "for (const x in xs); for (const y of endless());", set()),
        ("reverse", "a.sort(f)", {"a.sort(f).reverse()"}),
        ("reverse", "a.reverse()", {"a.slice()"}),
    ],
)  # fmt: skip
def test_operator(operator, code, expected, path):
    assert mutants(code, operator, path) == expected


@pytest.mark.parametrize(
    "code",
    [
        "'use strict'",
        "import a from 'a'; export * from 'b'; export { c as 'd' } from 'e'",
        "const a = require('a'), b = import('b'), c = new URL('c', import.meta.url)",
        "console.log('a', 1); this.logger.warn('b' + 2)",
        "type A = 'a' | 1; interface B { b: true }; enum C { D = 1 }; declare const e = 2",
        "let a: 'a' = b as 'b', c = d satisfies 1 | 2, e = f<'f'>()",
        "function f(a: 1): 2; function f<T extends 3>(a: any): a is 4 {}",
        "if (import.meta.vitest) { test('a', () => expect(1 + 1).toBe(2)) }",
    ],
)
def test_left_alone(code):
    assert mutants(code) == set()


def test_a_function_is_named_by_what_holds_it():
    code = "class Cart { add() { const total = () => [].map((item) => HERE) } }"
    root, at = parse(Source("a.ts", code.encode())), code.index("HERE")
    assert (
        enclosing_function(root, language_for("a.ts").operators(), at, at + 4) == "Cart.add.total"
    )


@pytest.mark.parametrize(
    ("message", "rejected"),
    [
        ("src/a.ts:2:3 - error TS2322: Type 'undefined' is not assignable", True),
        ("Error: Transform failed with 1 error", True),
        ("SyntaxError: src/a.js: Unexpected token (1:2)", True),
        ("SyntaxError: Unexpected token 'X', \"XX{}\" is not valid JSON", False),
        ("SyntaxError: Invalid regular expression: /XX(/", False),
        ("TypeError: Cannot read properties of undefined", False),
    ],
)
def test_only_a_compilers_refusal_makes_a_mutant_invalid(message, rejected):
    assert language_for("a.ts").operators().rejected(message) is rejected
