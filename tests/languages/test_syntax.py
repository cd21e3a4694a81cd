import pytest

from deadload.core.source import Source
from deadload.languages.syntax import captures, descendants, language_of, parse, syntax_errors, text


@pytest.mark.parametrize(
    ("path", "code", "language"),
    [
        ("a.py", "x = 1\n", "python"),
        ("a.jsx", "const x = <b />;", "javascript"),
        ("a.cts", "const x = <number>y;", "typescript"),
        ("a.tsx", "const x: Node = <b />;", "typescript"),
        ("A.java", "class A { int x = 1; }", "java"),
        ("a.rs", "const X: u8 = 1;", "rust"),
        ("a.go", "package a\nvar x = 1\n", "go"),
    ],
)
def test_each_suffix_has_its_grammar(path, code, language):
    assert language_of(path) == language
    assert not list(syntax_errors(parse(Source(path, code.encode()))))


def test_a_lone_return_ends_a_comment_and_moves_no_offset():
    source = Source("a.py", "# é\rfirst = 1\r\nsecond = 2\r".encode())
    names = captures("python", "(identifier) @name", parse(source))["name"]
    assert [(text(n), source.line_at(n.start_byte)) for n in names] == [("first", 2), ("second", 3)]


def test_captures_that_start_together_come_outermost_first():
    root = parse(Source("a.py", b"a.b.c.d\nx.y\n"))
    found = captures("python", "(attribute) @it", root)["it"]
    assert list(map(text, found)) == ["a.b.c.d", "a.b.c", "a.b", "x.y"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "x = 1\ny = $\n"),
        ("a.py", "x = 1\ndef f(:\n    pass\n"),
        ("a.py", "x = 1\nimport a import b\n"),
        ("a.py", "x = 1\npass pass\n"),
        ("a.go", "package a\nfunc f() { a() b() }\n"),
        ("a.ts", "let x = 1;\nlet y = (2;\n"),
    ],
)
def test_a_syntax_error_is_found_on_its_line(path, code):
    source = Source(path, code.encode())
    assert {source.line_at(node.start_byte) for node in syntax_errors(parse(source))} == {2}


def test_nesting_deeper_than_pythons_stack_is_walked():
    root = parse(Source("a.js", b"[" * 3000 + b"]" * 3000))
    assert sum(node.type == "array" for node in descendants(root)) == 3000


@pytest.mark.parametrize(
    ("path", "code", "position"),
    [
        ("a.vue", "<p>é {{ b }}</p>\r\n<i>é</i><script setup lang='ts'>a as 1</script>", (2, 33)),
        ("a.svelte", "<!-- <script>b</script> -->\n<script>\n a</script>{b}", (3, 2)),
        ("a.astro", "---\na as 1\n---\n<script is:inline src='b' /><p>{b}</p>", (2, 1)),
        ("a.html", "<script type='text/x-template'>b</script>\n<SCRIPT>a</SCRIPT>", (2, 9)),
    ],
)
def test_the_tree_of_markup_has_its_scripts_alone(path, code, position):
    source = Source(path, code.encode())
    root = parse(source)
    names = [node for node in descendants(root) if node.type == "identifier"]
    assert [(text(n), source.position(n.start_byte)) for n in names] == [("a", position)]
    assert not root.has_error


@pytest.mark.parametrize(
    "code",
    [
        "export type * from './a';",
        "const a = await importOriginal<typeof import('./a')>();",
        "let a: import('node:fs').Dirent[];",
        "class A { static accessor b = 1; }",
        "const a = <a href='?b=1&c_d=2'>Drag & drop</a>;",
    ],
)
def test_valid_code_that_the_grammar_rejects_is_read(code):
    root = parse(Source("a.tsx", f"{code}\nb & c".encode()))
    assert not root.has_error
    assert text(root.children[-1]) == "b & c"
