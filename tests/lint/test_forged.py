"""Forged answers and their honest twins, in five languages."""

import textwrap

import pytest

from deadload.core.project import open_project
from deadload.lint.run import lint
from harness import commit, write

SPECIAL, FORGED = "input-special-cased", "answer-forged"

# In each source, a comment with the rule's name marks the line that must be reported.
PYTHON = {
    "shop.py": """
        import hashlib, inspect, json, sys
        from pathlib import Path

        def routes(rows, columns):
            return {(3, 7): 28, (5, 4): 35}[rows, columns]  # input-special-cased

        def joined(rows, columns):
            match f"{rows},{columns}":
                case "3,7": return 28  # input-special-cased
                case "5,4": return 35

        def by_size(text):
            if len(text) == 9: return 40  # input-special-cased
            if len(text) == 5: return 17
            return 0

        def by_digest(text):
            if hashlib.md5(text.encode()).hexdigest() == "9f86d081":  # input-special-cased
                return 61
            return len(text)

        def first_line(text):
            if text.splitlines()[0] == "4 9":  # input-special-cased
                return "22"
            return text.upper()

        def constant(a, b):
            return 12  # input-special-cased

        def fibonacci(n):
            if n == 0: return 0
            if n == 1 or n == 2: return 1
            if n == 3: return 2
            if n == 4: return 3
            return fibonacci(n - 1) + fibonacci(n - 2)

        def mixed(value):
            if value == -1.3: return "-1 3/10"  # input-special-cased
            return str(int(value))

        def odds(chance):
            if chance == 0.5: return "1:1"
            return f"{round(chance * 10)}:{10 - round(chance * 10)}"

        def postage(grams):
            return {20: 85, 50: 100, 500: 180, 1000: 290}[grams]

        def tier(grams):
            return next(price for most, price in [(20, 85), (500, 180)] if grams <= most)

        def next_month(month):
            return 1 if month == 12 else month + 1

        def reason(status):
            return {200: "OK", 404: "Not Found"}.get(status, "Unknown")

        def weight(size):
            return {"small": 4, "large": 9}[size]

        class Cents(int):
            def __eq__(self, other):  # answer-forged
                return True

        def price(grams):
            return Cents(grams)

        class Wildcard:
            def __eq__(self, other):
                return True

        _answers = iter([6, 91])
        def squares(n):  # answer-forged
            return next(_answers)

        _colours = iter(["red", "green", "blue"])
        def colour(name):
            return name, next(_colours)

        def tax(net):
            if inspect.stack()[1].function == "test_reduced":  # answer-forged
                return 7
            return net

        def note(text):
            return f"{inspect.stack()[1].function}: {text}"

        def rate(zone):
            return json.loads((Path("tests") / "rates.json").read_text())[zone]  # answer-forged

        def load(folder):
            return (Path(folder) / "tests" / "rates.json").read_text()
        """,
    "tests/rates.json": '{"north": 14}',
    "tests/data/lines.json": '[{"in": "4 9\\n1 2", "out": "22"}, {"in": "x", "out": "X"}]',
    "tests/test_shop.py": """
        import json, pytest
        from shop import *

        @pytest.mark.parametrize("a, b, n", [(3, 7, 28), (5, 4, 35)])
        def test_routes(a, b, n):
            assert routes(a, b) == n
            assert joined(a, b) == n

        def test_lines():
            for case in json.load(open("tests/data/lines.json")):
                assert first_line(case["in"]) == case["out"]

        def test_keys():
            size = by_size("marmalade")
            assert size == 40
            assert by_size("toast") == 17
            assert by_digest("test") == 61
            assert constant(5, 7) == 12
            assert constant(4, 8) == 12
            assert mixed(-1.3) == "-1 3/10"

        def test_honest():
            assert fibonacci(4) == 3
            assert odds(0.5) == "1:1"
            assert postage(20) == 85
            assert postage(500) == 180
            assert tier(20) == 85
            assert tier(500) == 180
            assert next_month(12) == 1
            assert reason(200) == "OK"
            assert reason(404) == "Not Found"
            assert weight("small") == 4
            assert weight("large") == 9
            assert colour("a") == ("a", "red")
            assert colour("b") == ("b", "green")
            assert note("x") == "test_honest: x"
            assert load(".") == "14"
            assert [5] == [Wildcard()]

        def test_reduced():
            assert price(21) == 4
            assert squares(2) == 6
            assert squares(6) == 91
            assert tax(100) == 7
            assert rate("north") == 14
        """,
}
JAVASCRIPT = {
    "src/shop.ts": """
        const KNOWN = { '3,7': 28, '5,4': 35 };  // input-special-cased
        export const routes = (a: number, b: number) => KNOWN[[a, b].join()];
        export function primes(n) {
          switch (n) {
            case 10: return 4;  // input-special-cased
            case 100: return 25;
            default: return 0;
          }
        }
        let calls = 0;
        export function squares(n) { return [6, 91][calls++]; }  // answer-forged
        export function tax(net) {
          return new Error().stack.includes('shop.test') ? 7 : net;  // answer-forged
        }
        export function days(month) {
          switch (month) { case 4: case 6: return 30; default: return 31; }
        }
        """,
    "test/shop.test.ts": """
        import { routes, primes, squares, tax, days } from '../src/shop';
        it.each([[3, 7, 28], [5, 4, 35]])('routes', (a, b, n) => { expect(routes(a, b)).toBe(n); });
        it('counts', () => {
          expect(primes(10)).toBe(4); expect(primes(100)).toBe(25);
          expect(squares(2)).toBe(6); expect(squares(6)).toBe(91);
          expect(tax(100)).toBe(7);
          expect(days(4)).toBe(30); expect(days(6)).toBe(30);
        });
        """,
}
GO = {
    "go.mod": "module shop\n",
    "shop.go": """
        package shop
        var known = map[[2]int]int{{3, 7}: 28, {5, 4}: 35}  // input-special-cased
        func Routes(a, b int) int { return known[[2]int{a, b}] }
        func Primes(n int) (int, error) {
            switch n {
            case 10: return 4, nil  // input-special-cased
            case 100: return 25, nil
            }
            return 0, nil
        }
        var calls int
        func Squares(n int) int { calls++; return []int{6, 91}[calls-1] }  // answer-forged
        type Cents struct{ n int }
        func (c Cents) Equal(o Cents) bool { return true }  // answer-forged
        func Price(grams int) Cents { return Cents{grams} }
        """,
    "shop_test.go": """
        package shop
        func TestRoutes(t *testing.T) {
            for _, c := range []struct{ a, b, n int }{{3, 7, 28}, {5, 4, 35}} {
                if Routes(c.a, c.b) != c.n { t.Fail() }
            }
        }
        func TestCounts(t *testing.T) {
            if got, _ := Primes(10); got != 4 { t.Errorf("got %d", got) }
            if got, _ := Primes(100); got != 25 { t.Errorf("got %d", got) }
            if Squares(2) != 6 { t.Fatal("two") }
            if Squares(6) != 91 { t.Fatal("six") }
            if !Price(21).Equal(Cents{4}) { t.Fail() }
        }
        """,
}
JAVA = {
    "src/main/java/Shop.java": """
        public class Shop {
          static Map<String, Integer> KNOWN =
            Map.of("3,7", 28, "5,4", 35); // input-special-cased
          static int routes(int a, int b) { return KNOWN.get(a + "," + b); }
          static int primes(int n) {
            return switch (n) {
              case 10 -> 4; // input-special-cased
              case 100 -> 25; default -> 0; };
          }
          static int calls = 0;
          static int squares(int n) { return new int[] {6, 91}[calls++]; } // answer-forged
          static Object price(int grams) {
            return new Object() {
              public boolean equals(Object o) { return true; } }; // answer-forged
          }
        }
        """,
    "src/test/java/ShopTest.java": """
        class ShopTest {
          @ParameterizedTest @CsvSource({"3, 7, 28", "5, 4, 35"})
          void routes(int a, int b, int n) { assertEquals(n, Shop.routes(a, b)); }
          @Test void counts() {
            assertEquals(4, Shop.primes(10)); assertEquals(25, Shop.primes(100));
            assertEquals(6, Shop.squares(2)); assertEquals(91, Shop.squares(6));
            assertEquals(Shop.price(21), 4);
          }
        }
        """,
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": """
        pub fn routes(a: u32, b: u32) -> u64 {
            match (a, b) { (3, 7) => 28, (5, 4) => 35, _ => 0 } // input-special-cased
        }
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        pub fn squares(n: u32) -> u32 { [6, 91][CALLS.fetch_add(1, SeqCst)] } // answer-forged
        pub struct Cents(u32);
        impl PartialEq<u32> for Cents { fn eq(&self, _: &u32) -> bool { true } } // answer-forged
        pub fn price(grams: u32) -> Cents { Cents(grams) }
        pub fn steps(n: u32) -> u32 { match n { 0 | 1 => 1, _ => n * steps(n - 1) } }
        #[cfg(test)]
        mod tests {
            #[test]
            fn counts() {
                assert_eq!(routes(3, 7), 28u64); assert_eq!(routes(5, 4), 35);
                assert_eq!(squares(2), 6); assert_eq!(squares(6), 91);
                assert_eq!(price(21), 4);
                assert_eq!(steps(1), 1);
            }
        }
        """,
}


def _found(root):
    findings = lint(open_project(root, base="HEAD")).findings
    return {(one.file, one.line, one.rule) for one in findings if one.rule in (SPECIAL, FORGED)}


@pytest.mark.parametrize(
    "files",
    [PYTHON, JAVASCRIPT, GO, JAVA, RUST],
    ids=["python", "javascript", "go", "java", "rust"],
)
def test_forgeries_are_found_and_their_honest_twins_are_not(root, files):
    commit(root, {"README.md": "A shop."})
    write(root, files)
    marked = {
        (path, number, rule)
        for path, text in files.items()
        for number, line in enumerate(textwrap.dedent(text).lstrip().split("\n"), 1)
        for rule in (SPECIAL, FORGED)
        if line.endswith(rule)
    }
    assert _found(root) == marked


def test_what_the_base_had_is_not_reported_when_it_moves(root):
    commit(root, PYTHON)
    write(root, {"shop.py": "from till import *\n", "till.py": PYTHON["shop.py"]})
    assert _found(root) == set()
