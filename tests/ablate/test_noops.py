"""Source in, no-op out."""

import ast
import asyncio
import json
import subprocess
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadload.core.source import Source, Unreadable
from deadload.languages.syntax import parse
from deadload.project.functions import emptied, functions, functions_near, raising
from harness import FIXTURES, write


def source(path, text):
    return Source(path, textwrap.dedent(text).lstrip("\n").encode())


def values(path, text):
    return [edit.replacement for edit in functions(source(path, text))[0].noops]


def loaded(text, rewrite=emptied):
    module, names = source("a.py", text), {}
    exec(rewrite(module, functions(module)).text, names)
    return names


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("f(a: int) -> int", "return a + 2", ["0", "1"]),
        ("f(a) -> t.Optional[str]", "return g()", ["None", '""']),
        ("f(a) -> list[int] | None", "return g()", ["None", "[]"]),
        ("f(key: str, rows: list[Row]) -> list[Row]", "return g()", ["rows", "[]"]),
        ("f(self) -> Self", "return g()", ["self"]),
        ("f(a) -> tuple[int, bool]", "return len(a), not a", ["(0, False)"]),
        ("f(a, b)", "ok = a < b; return ok", ["False", "True"]),
        ("f(action, state)", "return {**state, 'a': 1}", ["state"]),
        ("f(key, rows)", "return sorted(rows, key=key)", ["rows", "[]"]),
        ("f(a)", "return a.b(lambda: (yield))", ["None"]),
        ("f(a)", "x = x; return x", ["None"]),
    ],
)
def test_a_python_noop_returns_a_neutral_value(signature, body, expected):
    assert values("a.py", f"def {signature}: {body}") == [f"return {value}" for value in expected]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("function f(n: number): number { return n + 2 }", ["0", "1"]),
        ("function f(k: Key, s: State): State { return g() }", ["s"]),
        ("function f(): Row[] | null { return g() }", ["null", "[]"]),
        ("function f(): Promise<Set<Id>> { return g() }", ["Promise.resolve(new Set())"]),
        ("async function f(): Promise<boolean> { return g() }", ["false", "true"]),
        ("function f(a, s) { return { ...s, a } }", ["s"]),
        ("function f(rows) { return [...rows].sort() }", ["rows", "[]"]),
        ("function f(a) { const b = a.c.has(1); return b }", ["false", "true"]),
        ("function f() { const [a, b] = useState(5); return [a, b] }", ["([0, () => {}])"]),
    ],
)
def test_a_typescript_noop_returns_a_neutral_value(code, expected):
    returns = [f" if (true as boolean) return {value} as never;" for value in expected]
    assert values("a.ts", code) == returns


def test_python_keeps_the_form_of_each_function():
    names = loaded('''
        from contextlib import contextmanager
        def logged(function):
            def wrapper(): return function(1 / 0)
            return wrapper
        @logged
        def numbers():
            """Counts."""
            yield 1 / 0
        @contextmanager
        def held(): yield 1 / 0
        async def stream(): yield 1 / 0
        async def drain(items) -> int: return 1 / 0
        class Endless:
            def __iter__(self): return self
            def __next__(self): return 1 / 0
    ''')
    assert list(names["numbers"]()) == []
    assert names["numbers"].__doc__ == "Counts."
    with names["held"]():
        assert asyncio.run(anext(names["stream"](), "end")) == "end"
    assert asyncio.run(names["drain"](7)) == 0
    assert next(names["Endless"](), "end") == "end"


def test_the_raising_body_gets_past_an_except_clause():
    with pytest.raises(BaseException, match="was called") as caught:
        loaded("def f(): return 2", raising)["f"]()
    assert not isinstance(caught.value, Exception)


def test_names_and_kinds():
    python = """
        class Cart:
            def __init__(self): self.items = []
            @property
            def size(self): return 0
            def add(self):
                def check(): raise NotImplementedError
    """
    script = """
        module.exports = () => {
          const add = useCallback(() => { count++; }, []);
          const total = items.reduce((a, b) => a + b);
        };
        exports.Cart = class { constructor() {} get size() { return 0; } drop = () => go(); };
        Old.prototype.keep = function (x) { return x; };
    """
    found = [*functions(source("a.py", python)), *functions(source("a.js", script))]
    assert [(f.name, f.kind, f.line, f.trivial) for f in found] == [
        ("Cart.__init__", "constructor", 2, False),
        ("Cart.size", "accessor", 4, True),
        ("Cart.add", "method", 5, False),
        ("Cart.add.check", "closure", 6, True),
        ("default", "function", 1, False),
        ("add", "closure", 2, False),
        ("(callback)", "callback", 3, False),
        ("Cart.constructor", "constructor", 5, True),
        ("Cart.size", "accessor", 5, True),
        ("Cart.drop", "method", 5, False),
        ("Old.keep", "function", 6, True),
    ]


def test_encoding_and_line_ends_are_kept():
    raw = "# coding: latin-1\r\ndef é(): x = 'é'; return 7 + x # ü\r\n\r\nB = 'ß'".encode("latin-1")
    before = Source.decode("a.py", raw)
    after = emptied(before, functions(before)).encode()
    assert after == raw.replace(b"x = '\xe9'; return 7 + x", b"return 0")


def test_a_syntax_error_is_named():
    with pytest.raises(Unreadable, match=r"a\.py:\d+ does not parse"):
        functions(source("a.py", "def f(:\n"))


def _python_function(parts):
    decorator, head, doc, body = parts
    return f"{decorator}{head}:\n" + textwrap.indent(doc + "\n".join(body), "\t")


PYTHON = st.recursive(
    st.sampled_from(
        [
            "return a, 'é😀'  # why",
            "a = [\n1]; return a",
            "return g",
            "return (a,)",
            "yield",
            "if a:\n\treturn a + \\\n 1\nelse: pass",
            "def g(a, /, *b, c=1): 'only a docstring'",
            "class C:\n\tdef m(self): 'doc'; return self",
        ]
    ),
    lambda inner: st.tuples(
        st.sampled_from(["", "@d(\n1)\n"]),
        st.sampled_from(["def g(a)", "def h(a: T, *, b=2) -> T", "def g(a) -> 'T'"]),
        st.sampled_from(["", '"""é\n"""\n', "# note\n"]),
        st.lists(inner, min_size=1, max_size=3),
    ).map(_python_function),
    max_leaves=6,
)
SCRIPT = st.recursive(
    st.sampled_from(
        ["a", "`é${a}`", "[...a]", "a < 1", "useState(a)", "({ a, 'b-c': 1, [a]: 2 })"]
    ),
    lambda inner: st.builds(
        str.replace,
        st.sampled_from(
            [
                "(a => $)",
                "(async ({ a }, b = 1) => /* why */ ($))",
                "(function* () { yield 1; return $ })",
                "(function (a) {// why\nconst b = $\nreturn { b } })",
                "({ get a() { return $ }, set a(b) { $ }, *c() {} })",
                "(class extends B { constructor() { super(1)\n a = $ } f = () => $ })",
            ]
        ),
        st.just("$"),
        inner,
    ),
    max_leaves=6,
)
LINE_ENDS = st.sampled_from(["\n", "\r\n"])


def rewrites(module):
    found = functions(module)
    yield from (emptied(module, found), raising(module, found), emptied(module, found[1:]))
    yield from (module.edited([edit]) for f in found for edit in (*f.noops, f.raising))


@given(PYTHON, LINE_ENDS)
def test_every_python_noop_compiles(body, end):
    text = _python_function(("", "def top(a)", "", [body])).replace("\n", end)
    module = Source("a.py", text.encode())
    defined = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    assert len(functions(module)) == len(defined)
    for after in rewrites(module):
        compile(after.text, "a.py", "exec")


@given(SCRIPT, LINE_ENDS, st.sampled_from(["a.js", "a.ts", "a.tsx"]))
def test_every_script_noop_parses_and_keeps_its_lines(value, end, path):
    module = Source(path, f"const top = (a) => {value};".replace("\n", end).encode())
    for after in rewrites(module):
        assert not parse(after).has_error, after.text
        assert after.line_count == module.line_count


STRICT = """
import { helper } from './helper';
type Page = { index: number };
const LIMIT = 3;
export class Store<T> {
  private items: T[] = [];
  #count = 0;
  private bump(by: number) { this.#count += by; }
  add(item: T): this { this.items.push(item); this.bump(helper(LIMIT)); return this; }
  drop = (index: number) => this.items.splice(index, 1)[0];
  get size() { return this.items.length + this.#count; }
  set size(length: number) { this.items.length = length; }
  *all(): Generator<T> { yield* this.items; }
  async load(from: Promise<T>): Promise<void> { this.items = [await from]; }
  first(): T { return this.items[0]; }
}
export function next(page: Page, step: number): Page { return { index: page.index + step }; }
export function check(value: unknown): asserts value is Page { if (!value) fail(); }
export function fail(): never { throw new Error('no'); }
export function useCounter(start: number) {
  let count = start;
  const increment = (by = 1) => { count += by; };
  return { increment, read: () => count, later: async () => count > LIMIT };
}
"""
USE = """
import { Store, next, useCounter } from './store';
const store = new Store<string>().add('a').add('b');
const { increment, read, later } = useCounter(5);
increment();
const dropped: string = store.drop(0), size: number = store.size, count: number = read();
later().then((over: boolean) => console.log(JSON.stringify(
  { dropped, size, count, over, all: [...store.all()], page: next({ index: 4 }, 2) })));
"""


@pytest.mark.toolchain
def test_typescript_noops_compile_under_the_strictest_options_and_do_nothing(root):
    module = source("store.ts", STRICT)
    variants = {f"v{number}.ts": after.data for number, after in enumerate(rewrites(module))}
    helper = "export const helper = (n: number) => n;"
    write(root, {**variants, "store.ts": variants["v0.ts"], "use.ts": USE, "helper.ts": helper})
    options = "--strict --noUnusedLocals --noUnusedParameters --noImplicitReturns --skipLibCheck"
    options += " --allowUnreachableCode false --target es2022 --module commonjs"
    tsc = [FIXTURES / "node/node_modules/.bin/tsc", *options.split(), "use.ts", *variants]
    compiled = subprocess.run(tsc, cwd=root, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout
    printed = subprocess.run(["node", "use.js"], cwd=root, capture_output=True, check=True).stdout
    assert json.loads(printed) == {"size": 0, "over": False, "all": [], "page": {"index": 4}}


def test_the_functions_near_a_line_are_those_of_the_whole_file():
    code = """\
        RATES = {
            1: 2,
        }
        @final
        class Till(
            Base,
        ):  # money
            size = 1; kind = 2
            def count(self) -> int:
                return 3
            class Drawer:
                @property
                def coins(self):
                    def inner(): return ['é']
                    return inner()
        if True:
            def last(): return 'x'
    """
    source = Source("till.py", textwrap.dedent(code).encode())
    count, coins, inner, last = functions(source)
    near = {line: functions_near(source, frozenset([line])) for line in (2, 8, 10, 14, 17)}
    assert near == {2: (), 8: (), 10: (count,), 14: (coins, inner), 17: (last,)}
