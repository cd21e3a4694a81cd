import re
from collections.abc import Iterator

from ..lint_support.testfacts import Check, Facts, Flaw, Rule

_GIVES_UP = re.compile("skip|xfail")
_BROAD = frozenset({"Exception", "BaseException", "Throwable"})


def _find(test: Facts) -> Iterator[Flaw]:
    # After a `try` that is expected to fail, or in a loop that retries, a later check decides.
    decided_later = any(
        check.claim.truth is False and not check.guard("swallowed") for check in test.checks
    )
    # Where assertions are counted, one that is cut short changes the count.
    counted = any(call.name in ("plan", "assertions") for call in test.calls)
    for check in () if counted else test.checks:
        if check.site.kind == "raise" and test.ends_in(test.body):
            continue
        if check.site.path[:-1] == ("t",) and test.language == "javascript":
            continue  # Tape, tap and AVA record a failure, whether or not it is caught.
        if (guard := check.guard("swallowed")) and not test.ends_in(guard.site.parts[0]):
            if check.site.kind == "raise" and guard.site.parts[0].parts == (check.site,):
                continue  # It is raised only to be handled.
            retried = any(loop.holds(guard.site) for loop in test.body.find("loop"))
            # The test may raise on purpose, or skip where a service is not ready.
            skips = any(_GIVES_UP.search(call.name) for call in guard.on.find("call"))
            excusable = decided_later or retried or skips or _provokes(check)
            message = "A failure of this assertion is caught and dropped."
            yield Flaw(check.site, message, check, harmless_alone=excusable)
    if not test.checks and not test.checked_elsewhere and test.generators is None:
        yield from _catches_everything(test)


def _provokes(check: Check) -> bool:
    """A `raise`, `fail` or helper may be there to cause the error whose aftermath is tested.

    A constant only marks a place.
    """
    is_fixed = check.site.kind == "raise" or check.claim.truth is not None
    return is_fixed or check.claim.is_operator("helper")


def _catches_everything(test: Facts) -> Iterator[Flaw]:
    last = test.body.parts[-1:]
    for handler in (h for step in last if step.kind == "try" for h in step.parts[1].parts):
        caught = {name.text for name in handler.parts[0].find("name", "attribute")}
        if not caught or caught & _BROAD:
            yield Flaw(handler, "It asserts nothing, and catches whatever is raised.")
    for call in test.calls:
        if call.dotted == "recover":
            yield Flaw(call, "It asserts nothing, and recovers from any panic.")


RULE = Rule(
    name="swallowed-failure",
    summary="A failed assertion, or any error at all, is caught and dropped.",
    fine="A handler that fails, raises again, records the error or catches another type; a loop "
    "that retries and then asserts.",
    find=_find,
    hollow={
        ".py": """
            import contextlib
            import pytest
            from shop import total

            def test_bare():
                try:
                    assert total([3, 4]) == 8
                except Exception:
                    pass

            def test_skips():
                try:
                    assert total([3, 4]) == 8
                except AssertionError as error:
                    pytest.skip(str(error))

            def test_suppress():
                with contextlib.suppress(AssertionError):
                    assert total([3, 4]) == 8

            def test_does_not_raise():
                try:
                    total([])
                except Exception as error:
                    print(error)
            """,
        ".js": """
            import { load, total } from '../src/shop.js';

            it('adds', () => {
              try { expect(total([3, 4])).toBe(8); } catch (e) { console.log(e); }
            });
            it('loads', () => load().then((n) => expect(n).toBe(8)).catch(() => {}));
            it('refuses', () => {
              try { total([-1]); assert.fail(); } catch (e) { expect(e).toBeDefined(); }
            });
            """,
        ".java": """
            class ShopTest {
              @Test void a() { try { assertEquals(8, Shop.total()); } catch (AssertionError e) { } }
              @Test void b() { try { Shop.total(); } catch (Exception e) { e.printStackTrace(); } }
            }
            """,
        ".rs": "#[test] fn adds() { let _ = catch_unwind(|| { assert_eq!(total(), 8); }); }",
        ".go": "func TestTotal(t *testing.T) { defer func() { recover() }(); Total(3) }",
    },
    honest={
        ".py": """
            import pytest
            from shop import total

            def test_other_type():
                try:
                    total([-1])
                    assert False, "should have raised"
                except ValueError:
                    pass

            def test_raises_again():
                try:
                    assert total([3, 4]) == 7
                except AssertionError:
                    print("cart")
                    raise

            def test_retries():
                for _ in range(3):
                    try:
                        assert total([3, 4]) == 7
                        return
                    except AssertionError:
                        continue
                pytest.fail("never settled")

            def test_chained_error():
                try:
                    try:
                        1 / 0
                    except ZeroDivisionError:
                        raise ValueError("tea")
                except Exception:
                    log.exception("lost")
                assert total([]) == 0

            def test_logs_an_error():
                try:
                    raise Exception
                except Exception:
                    logger.exception("tea")

            def test_known_fault():
                assert total([3]) == 3
                try:
                    assert total([0.1, 0.2]) == 0.3
                except AssertionError:
                    pytest.xfail("rounding")

            def test_fails_instead():
                try:
                    total([])
                except Exception as error:
                    pytest.fail(str(error))
            """,
        ".js": """
            import { total } from '../src/shop.js';

            const broken = () => { total([3]); throw new Error('broken'); };

            it('recovers', () => { try { broken(); } catch {} expect(total([3])).toBe(3); });
            it('marks a place', () => {
              try { total([]); expect(true).toBeTruthy(); } catch {}
              expect(total([3])).toBe(3);
            });
            test('counts', (t) => {
              t.plan(1);
              try { total([-1]); t.assert.fail(); } catch (e) { t.assert.ok(e); }
            });
            it('times out instead', (done) => {
              try { expect(total([3])).toBe(3); done(); } catch (e) { console.log(e); }
            });
            it('logs a rejection', (done) => {
              const logger = total(() => done());
              new Promise(() => { throw new Error('tea'); }).catch(logger.error);
            });
            test('records and goes on', (t) => { try { t.equal(total([3]), 3); } catch {} });
            it('keeps the first error', () => {
              let error;
              return total([3]).then((n) => expect(n).toBe(3))
                .catch((e) => (error = e)).catch(() => {}).then(() => { if (error) throw error; });
            });
            it('hands it on', (done) => {
              try { expect(total([3])).toBe(3); done(); } catch (e) { done(e); }
            });
            """,
        ".java": """
            class ShopTest {
              @Test void a() { try { Shop.total(); fail(); } catch (Exception expected) { } }
            }
            """,
        ".rs": "#[test] fn a() { assert!(catch_unwind(|| { assert_eq!(total(), 8); }).is_err()); }",
    },
)
