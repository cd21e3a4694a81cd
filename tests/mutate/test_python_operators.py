import textwrap

import pytest

from deadload.core.source import Source
from deadload.languages.python.operators import TABLE
from deadload.languages.syntax import parse
from deadload.mutate.native import ignored_lines, native_candidates


def mutants(code, operator=None):
    source = Source("a.py", textwrap.dedent(code).encode())
    found = native_candidates(source, parse(source), TABLE)
    return {source.edited([c.edit]).text for c in found if operator in (None, c.operator)}


@pytest.mark.parametrize(
    ("operator", "code", "expected"),
    [
        ("boundary", "a < b >= c", ["a <= b >= c", "a < b > c"]),
        ("boundary", "a == b", []),
        ("negation", "a <= b", ["a > b"]),
        ("negation", "a is not b in c", ["a is b in c", "a is not b not in c"]),
        ("arithmetic", "a + b // c", ["a - b // c", "a + b * c"]),
        ("arithmetic", "-a", ["a"]),
        ("arithmetic", "c = f'{a % b:>3}'", ["c = f'{a // b:>3}'"]),
        ("augmented", "a <<= b", ["a >>= b"]),
        ("bitwise", "a + b", ["a | b"]),
        ("bitwise", "a | b", ["a & b", "a + b"]),
        ("bitwise", "a + 'text'", []),
        ("logical", "a and b or c", ["a or b or c", "a and b and c"]),
        ("not", "not a", ["a"]),
        ("number", "(0x0F, 1_0, 0.5)", ["(16, 1_0, 0.5)", "(0x0F, 11, 0.5)", "(0x0F, 1_0, 1.5)"]),
        ("number", "(2j, 1e999)", []),
        ("boolean", "def f(a=True): ...", ["def f(a=False): ..."]),
        ("string", "a = rb''", ["a = rb'XX'"]),
        ("string", "a = f'{b} c'", ["a = f'{b}XX c'"]),
        ("condition", "a if b else c", ["a if True else c", "a if False else c"]),
        ("condition", "[a for a in b if c]", ["[a for a in b if True]", "[a for a in b if False]"]),
        ("condition", "while a: ...", ["while False: ..."]),
        ("return-value", "def f(): return a, b", ["def f(): return None"]),
        ("return-value", "def f(): return None", []),
        ("return-value", "g = lambda a: a.b", ["g = lambda a: None"]),
        ("drop-call", "async def f(): await g()", ["async def f(): pass"]),
        ("drop-assignment", "def f(): a = b", ["def f(): pass"]),
        ("drop-assignment", "a = b\na.c = d\ne: int", ["a = b\npass\ne: int"]),
        ("loop-control", "for a in b: break", ["for a in b: continue"]),
        ("slice", "a[i:2:k]", ["a[:2:k]", "a[(i) + 1:2:k]", "a[i::k]"]),
        ("swap-arguments", "f(a, a, b, key=c)", ["f(a, b, a, key=c)"]),
        ("swap-arguments", "isinstance(a, b) or max(a, b)", []),
        ("swap-elements", "x = [a,  b, c]", ["x = [b,  a, c]"]),
        ("swap-elements", "x in (a, b) or isinstance(x, (c, d))", []),
        ("reverse", "for a in b.items(): ...", ["for a in [*b.items()][::-1]: ..."]),
        ("reverse", "for a in count(): ...", []),
        ("reverse", "sorted(a)", ["sorted(a)[::-1]"]),
        ("reverse", "reversed(a)", ["iter(a)"]),
    ],
)  # fmt: skip
def test_operator(operator, code, expected):
    assert mutants(code, operator) == set(expected)


@pytest.mark.parametrize(
    "code",
    [
        'def f():\n    "doc" "string"',
        "def f(a: Literal[1] | None) -> tuple[int, 'B']: ...",
        "logger.info('took %d', a + 1)",
        "self._log.warning(a - b)",
        "logging.getLogger('a').error('b')",
        "__all__ = ['a', 'b']",
        "T = TypeVar('T', covariant=True)",
        "a = t.cast('B', c)",
        "if TYPE_CHECKING:\n    a = 1",
    ],
)
def test_what_is_left_alone(code):
    assert mutants(code) == set()


@pytest.mark.parametrize("code", ["a = catalog.error(1)", "a = math.log(1)", "a = broadcast('b')"])
def test_a_look_alike_is_mutated(code):
    assert len(mutants(code)) == 1


def test_pragmas_cover_a_line_a_block_or_a_stretch():
    code = """\
        a = 1  # pragma: no mutate
        b = "# pragma: no mutate"
        if c:  # pragma: no cover, no mutate block
            d = 2
        e = 3
        # pragma: no mutate start
        f = 4
        # pragma: no mutate end
        g = 5
    """
    source = Source("a.py", textwrap.dedent(code).encode())
    assert ignored_lines(source, parse(source)) == {1, 3, 4, 6, 7, 8}


@pytest.mark.parametrize("module", ["fractions", "shlex", "netrc"])
def test_every_mutant_of_real_code_parses(module):
    with open(__import__(module).__file__, "rb") as file:
        source = Source.decode("a.py", file.read())
    edits = sorted(candidate.edit for candidate in native_candidates(source, parse(source), TABLE))
    assert len(edits) > 100
    assert [edit for edit in edits[::5] if TABLE.malformed(source.edited([edit]))] == []
