import re
from collections.abc import Iterator

from ..lint_support.testfacts import Facts, Flaw, Rule
from ..lint_support.testing import is_a_fuzzer

_STATES_A_CONTRACT = re.compile(
    r"\b(not|never|without|only)\b[a-z ]{0,12}(rais|throw|fail)|\b(rais|throw)\w* only\b"
    r"|\b(accept\w*|valid|legal|allow\w*)\b"
)


def _find(test: Facts) -> Iterator[Flaw]:
    if test.generators is None or test.checked_elsewhere or _STATES_A_CONTRACT.search(test.stated):
        return
    if is_a_fuzzer(test):
        return
    if all(check.claim.is_operator("completes") or check.claim.truth for check in test.checks):
        yield Flaw(test.case.whole, "The property checks nothing but that there is no crash.")


RULE = Rule(
    name="no-crash-property",
    summary="A property test only checks that nothing crashes.",
    fine="A property that asserts or returns its verdict; one whose name says that inputs are "
    "accepted, that nothing is raised, or that it is a fuzzer.",
    find=_find,
    hollow={
        ".py": """
            from hypothesis import given, strategies as st
            from shop import parse

            @given(st.text())
            def test_never_crashes(text):
                try:
                    parse(text)
                except ValueError:
                    pass

            @given(st.lists(st.integers()))
            def test_parse(prices):
                parse(prices)
            """,
        ".js": """
            import fc from 'fast-check';
            import { parse } from '../src/shop.js';

            it('parses', () => { fc.assert(fc.property(fc.string(), (s) => { parse(s); })); });
            it('copes', () => {
              fc.assert(fc.property(fc.string(), (s) => { parse(s); return true; }));
            });
            """,
        ".rs": """
            proptest! {
                #[test]
                fn no_panic(data in prop::collection::vec(any::<u8>(), 0..64)) {
                    let _ = decode(&data);
                }
            }
            quickcheck! {
                fn decodes(data: Vec<u8>) -> bool { let _ = decode(&data); true }
            }
            """,
    },
    honest={
        ".py": """
            from hypothesis import given, strategies as st
            from shop import parse

            @given(st.integers())
            def test_round_trip(price):
                assert parse(str(price)) == price

            @given(st.integers())
            def test_accepts_any_price(price):
                parse(str(price))

            @given(st.binary())
            def test_fuzz_parse(data):
                parse(data)

            @given(st.binary())
            def test_fuzz_types(data):
                price = parse(data)
                assert price is None or isinstance(price, int)

            @given(st.text())
            def test_never_fails(text):
                parse(text)
            """,
        ".js": """
            import fc from 'fast-check';
            import { parse } from '../src/shop.js';

            it('round', () => { fc.assert(fc.property(fc.nat(), (n) => parse(`${n}`) === n)); });
            """,
        ".rs": """
            proptest! {
                #[test]
                fn round_trip(n in 0..9u8) { prop_assert_eq!(decode(&encode(n)), n); }
            }
            #[quickcheck]
            fn twice(n: u8) -> bool { decode(&encode(n)) == n }
            """,
    },
)
