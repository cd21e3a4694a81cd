"""A test must wait for its assertions.

An assertion in a promise or timer that nothing awaits runs after the test has passed, or never.
"""

from collections.abc import Iterator

from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if guard := check.guard("floating"):
            message = "The test ends without waiting for this assertion."
            # A helper's name alone does not show that its outcome was meant to count.
            is_helper = check.claim.is_operator("helper")
            waits = (term for term in test.body.walk() if term.is_operator("await"))
            may_settle = any(term.start >= guard.site.end for term in waits)
            yield Flaw(guard.site, message, check, harmless_alone=is_helper or may_settle)


RULE = LintRule(
    name="unawaited-assertion",
    find=_find,
    example_suffix=".js",
    flagged="""
        import { load } from '../src/shop.js';

        it('refuses', async () => { expect(load(-1)).rejects.toThrow(); });
        """,
    spared="""
        import { load } from '../src/shop.js';

        it('awaits', async () => { await expect(load(-1)).rejects.toThrow(); });
        """,
)
