"""A proof must conclude something that it did not assume.

If every conclusion repeats an assumption, the proof holds for any code. Where state changes between
the two, the same claim is an invariant, which is worth proving.
"""

from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.facts import Facts, Flaw, LintRule

_MIRRORED = {">": "<", ">=": "<="}


def _find(test: Facts) -> Iterator[Flaw]:
    if test.case.runs or not test.checks:
        return
    assumptions = [call for call in test.calls if call.name == "assume" and call.arguments]
    assumed = {fact for call in assumptions for fact in _conjuncts(call.arguments[0])}
    restates = all(set(_conjuncts(check.claim)) <= assumed for check in test.checks)
    if restates and not _changes_state(test, assumptions[0]):
        yield Flaw(test.checks[0].site, "Its conclusions only restate its assumptions.")


def _conjuncts(claim: Term) -> Iterator[str]:
    if claim.is_operator("and"):
        for part in claim.parts:
            yield from _conjuncts(part)
    elif claim.is_operator(*_MIRRORED):
        yield Term("operator", _MIRRORED[claim.text], claim.parts[::-1]).shape
    else:
        yield claim.shape


def _changes_state(test: Facts, assumption: Term) -> bool:
    """Whether state may change after the assumption, which makes the claim an invariant."""
    written = test.case.source.slice(test.case.start, test.case.end)
    rebound = (step for step in test.body.find("assign") if step.start > assumption.start)
    assumed = {name.text for name in assumption.find("name")}
    return "mut " in written or any(step.parts[0].text in assumed for step in rebound)


RULE = LintRule(
    name="vacuous-proof",
    find=_find,
    emptying=None,
    example_suffix=".rs",
    flagged="""
        #[kani::proof]
        fn index_is_in_bounds() {
            let index: usize = kani::any();
            kani::assume(index < 8 && index != 3);
            assert!(8 > index);
        }
        """,
    spared="""
        #[kani::proof]
        fn push_keeps_the_invariant() {
            let mut cart: Cart = kani::any();
            kani::assume(cart.is_valid());
            cart.push(3);
            assert!(cart.is_valid());
        }
        """,
)
