import asyncio
import subprocess
import textwrap

import pytest

from deadload.core.source import Source
from deadload.languages.dialect import dialect_of
from deadload.relevance.behaviour import behaviour


def source(path, text):
    return Source(path, textwrap.dedent(text).encode())


def test_python_stubs_exist_do_nothing_and_leave_the_old_code_alone():
    old = """
        import dataclasses, enum
        __all__ = ["Colour"]
        class Colour(enum.IntEnum):
            RED = 1
        @dataclasses.dataclass
        class Bag(list):
            size: int = 1
    """
    new = """
        import dataclasses, enum
        from os.path import join as glue, nowhere
        __all__ = ["Colour", "fetch"]
        LOW, HIGH = 1, 2
        STRICT = True
        class Colour(enum.IntEnum):
            RED = 1
            BLUE = 2
        @dataclasses.dataclass
        class Bag(list):
            size: int = 2
            owner: str = "me"
            def copy(self):
                self.copies = 1
            @property
            def weight(self):
                return 3
            @staticmethod
            def make():
                return Bag()
        class Late(KeyError):
            def days(self):
                return 4
        if True:
            async def fetch(url):
                return url
    """
    stubbed = dialect_of("a.py").stubbed(source("a.py", old), source("a.py", new))
    module = {"__name__": "builtins"}
    exec(stubbed.source.text, module)
    bag = module["Bag"]()

    assert (bag.size, bag.copy(), module["Colour"].RED) == (1, [], 1)
    assert [bag.copies, bag.weight, bag.make(), module["STRICT"]] == [None] * 4
    assert bag.owner != "me"
    assert module["Colour"].BLUE not in (None, 2)
    assert module["HIGH"] not in (None, 2)
    assert asyncio.run(module["fetch"]("url")) is None
    assert module["Late"]("why", by=1).days() is None
    assert issubclass(module["Late"], Exception)
    assert module["glue"]("a", "b") == "a/b"
    assert {"fetch", "BLUE", "weight"} <= stubbed.names
    assert stubbed.names.isdisjoint({"Bag", "size", "days"})
    assert "fetch" in module["__all__"]


def test_typescript_stubs_are_not_type_checked_and_keep_a_leading_docblock():
    old = source("a.ts", "/** @jest-environment jsdom */\nconst f = 1;\nexport interface A {}")
    new = source("a.ts", "export const f = () => 2;\nexport type B = 1;\nexport default class {}")

    stubbed = dialect_of("a.ts").stubbed(old, new)

    assert stubbed.source.text.startswith("/** @jest-environment jsdom */// @ts-nocheck\n")
    assert stubbed.names == {"f", "default"}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.py",
            "def f(a, b=1):\n  return a",
            'def f(a: int, b: int = 1) -> int:\n  "Doc."\n  return (a)',
        ),
        ("a.py", "x = f('a',\n  2)", 'import os\n__version__ = "2"\n# Why.\nx = f("a", 2,)'),
        (
            "a.py",
            "class A:\n  def f(s): return 1\n  def g(s): return 2",
            "class A:\n  def g(s): return 2",
        ),
        ("a.ts", "function f(a) { return 'x' }", 'export function f(a: A): B {\n  return "x";\n}'),
        ("a.ts", "", "import a from 'a';\nexport interface A { b: 1 }\nexport * from './b';"),
        ("a.js", "function f() {}\nmodule.exports = { f, g };", "module.exports = { g };"),
    ],
)
def test_layout_types_imports_and_removals_are_no_new_behaviour(path, old, new):
    assert not behaviour(source(path, new)) - behaviour(source(path, old))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = a[1:]", "x = a[:1]"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = 'a\\n b'", "x = 'c\\n b'"),
        ("a.py", "x = '{a}'", "x = f'{a}'"),
        ("a.py", "def f():\n  if a:\n    b()\n  c()", "def f():\n  if a:\n    b()\n    c()"),
        ("a.py", "def f():\n  check()\n  return 1", "def f():\n  return 1"),
        ("a.py", "x = (1)", "x = (1,)"),
        ("a.ts", "export const f = (a) => a < 1;", "export const f = (a) => a <= 1;"),
        ("a.js", "x = `a ${b}`", "x = `a  ${b}`"),
        ("a.js", "x = ','", "x = ';'"),
        ("a.tsx", "x = <p>Hello</p>", "x = <p>Bye</p>"),
    ],
)
def test_small_edits_are_new_behaviour(path, old, new):
    assert behaviour(source(path, new)) - behaviour(source(path, old))


@pytest.mark.toolchain
def test_a_java_record_that_gains_components_still_serves_its_old_callers(tmp_path):
    old = "record Fee(int days) { Fee() { this(7); } }"
    new = """
        record Fee(String note, int days, byte rate) {
            Fee() { this("new", 9, (byte) 2); }
            Fee(int days) { this("new", days, (byte) 2); }
        }
    """
    stubbed = dialect_of("Fee.java").stubbed(source("Fee.java", old), source("Fee.java", new))
    main = "class Main { public static void main(String[] a) { System.out.print(new Fee()); } }"
    (tmp_path / "Main.java").write_text(main + stubbed.source.text)
    done = subprocess.run(["java", tmp_path / "Main.java"], capture_output=True, text=True)
    assert (done.stdout, stubbed.names) == ("Fee[note=null, days=7, rate=0]", {"note", "rate"})
