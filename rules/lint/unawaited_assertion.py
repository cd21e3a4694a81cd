from collections.abc import Iterator

from ..lint_support.testfacts import Facts, Flaw, Rule


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if guard := check.guard("floating"):
            message = "The test ends without waiting for this assertion."
            # A helper's name alone does not show that its outcome was meant to count.
            is_helper = check.claim.is_operator("helper")
            waits = (term for term in test.body.walk() if term.is_operator("await"))
            may_settle = any(term.start >= guard.site.end for term in waits)
            yield Flaw(guard.site, message, check, harmless_alone=is_helper or may_settle)


RULE = Rule(
    name="unawaited-assertion",
    summary="An assertion is in a promise or timer that the test does not wait for.",
    fine="A promise that is awaited, returned or kept; a `done` callback; fake timers; "
    "`expect.assertions`.",
    find=_find,
    emptying="confirms",
    languages=("javascript",),
    hollow={
        ".js": """
            import { load } from '../src/shop.js';

            it('loads', () => { load(3).then((n) => { expect(n).toBe(3); }); });
            it('refuses', async () => { expect(load(-1)).rejects.toThrow(); });
            it('refuses too', () => { assert.rejects(load(-1)); });
            it('is late', () => { setTimeout(() => expect(load(3)).toBe(3), 10); });
            it('has each', () => { [3, 4].forEach(async (n) => expect(await load(n)).toBe(n)); });
            """,
        ".ts": """
            import { expect, test } from '@playwright/test';

            test('shows', async ({ page }) => { expect(page.locator('h1')).toBeVisible(); });
            """,
    },
    honest={
        ".js": """
            import { load } from '../src/shop.js';

            it('returns', () => load(3).then((n) => { expect(n).toBe(3); }));
            it('awaits', async () => { await expect(load(-1)).rejects.toThrow(); });
            it('is done', (done) => { load(3).then((n) => { expect(n).toBe(3); done(); }); });
            it('keeps', async () => {
              const refused = expect(load(-1)).rejects.toThrow();
              await refused;
            });
            it('has a clock', () => {
              setTimeout(() => expect(load(3)).toBe(3), 10);
              vi.runAllTimers();
            });
            it('starts to wait', () => { waitFor(load).then(() => {}); expect(load.n).toBe(0); });
            it('runs beside', async () => {
              expect(load(1)).resolves.toBe(1);
              expect(await load(3)).toBe(3);
            });
            it('is called back', async () => {
              await load((next) => { setTimeout(() => { expect(load.n).toBe(1); next(); }); });
            });
            it('commits', async () => {
              await load((work) => { work.add(3).then((n) => { expect(n).toBe(3); }); });
            });
            it('is in a DOM', () => { expect(load(3)).toBeVisible(); });
            """,
    },
)
