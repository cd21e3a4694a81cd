"""Finding tests, and telling whether two are the same."""

import textwrap

import pytest

from deadload.core.source import Source
from deadload.project.cases import cases_in


def source(path, code):
    return Source(path, textwrap.dedent(code).lstrip("\n").encode())


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        (
            "test_a.py",
            """
            @pytest.fixture
            def test_data(): ...
            class Helper:
                def test_connection(self): ...
            class Cart(unittest.TestCase):
                @slow
                async def test_adds(self):
                    def test_inner(): ...
            """,
            [(("Cart", "test_adds"), range(6, 9))],
        ),
        (
            "a.test.ts",
            """
            describe.each([1])('cart %i', () => {
              test.skip(process.env.CI, 'why');
              for (const n of [1, 2])
                it.concurrent(`adds ${n}`, async () => {
                  /a/.test('a');
                });
            });
            """,
            [(("cart %i", "adds ${n}"), range(4, 7))],
        ),
        (
            "CartTest.java",
            """
            class CartTest {
              void helper() {}
              @Nested class Empty {
                @ParameterizedTest
                void adds(int n) {}
              }
            }
            """,
            [(("CartTest", "Empty", "adds"), range(4, 6))],
        ),
        (
            "lib.rs",
            """
            #[cfg(test)]
            mod tests {
                fn helper() {}
                proptest! {
                    #[test]
                    fn adds(n in 0..9u8) {}
                }
            }
            """,
            [(("tests", "adds"), range(5, 7))],
        ),
        (
            "cart_test.go",
            """
            func TestMain(m *testing.M) {}
            func Testing() {}
            func (s *CartSuite) TestAdds() {}
            """,
            [(("CartSuite", "TestAdds"), range(3, 4))],
        ),
    ],
)
def test_tests_are_found_with_their_suites_and_lines(path, code, expected):
    assert [(case.qualified, case.lines) for case in cases_in(source(path, code))] == expected


@pytest.mark.parametrize(
    ("path", "first", "second", "same"),
    [
        (
            "a.py",
            "def test_a():\n f('x', 1)",
            'def test_b():\n """Doc."""\n (f("x",\n 1,)) # c',
            True,
        ),
        ("a.py", "def test_a():\n f(1, 2)", "def test_a():\n f(2, 1)", False),
        ("a.py", "def test_a():\n f(*x)", "def test_a():\n f(**x)", False),
        (
            "a.py",
            "def test_a():\n if x:\n  f()\n g()",
            "def test_a():\n if x:\n  f()\n  g()",
            False,
        ),
        ("a.py", "@each(1)\ndef test_a(): ...", "@each(2)\ndef test_a(): ...", False),
        ("a.js", "it('a', () => { f('x') })", 'test("b", () => {\n f("x"); // c\n});', True),
        ("a.js", "it('a', () => f(a == b))", "it('a', () => f(a != b))", False),
        ("a.js", "it('a', () => f(/a/))", "it('a', () => f(/a/i))", False),
        ("a.rs", "#[test] fn a() { m!(1 + 2); }", "#[test] fn a() { m!(1 - 2); }", False),
    ],
)
def test_a_fingerprint_ignores_only_name_layout_and_comments(path, first, second, same):
    [one], [other] = (cases_in(source(path, code)) for code in (first, second))
    assert (one.fingerprint == other.fingerprint) == same
