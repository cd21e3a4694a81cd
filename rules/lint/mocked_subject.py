"""A test must run the real code that it makes claims about.

If a test calls only mocks and asserts only on what they return or record, it checks its own setup.
Mocking a dependency of real code is fine, because the real code still runs.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.facts import Check, Facts, Flaw, LintRule
from ..testcode.mocks import Path, is_mocked, is_stubbing, patches

_ASKS_A_MOCK = re.compile(r"matcher (toHaveBeen|toBeCalled|assert_)")


def _find(test: Facts) -> Iterator[Flaw]:
    replaced = patches(test)
    mocked = [c for c in test.calls if is_mocked(c, _replaced_before(replaced, c, test), test)]
    if not mocked or not test.checks:
        return
    stubbing = [*replaced.values(), *filter(is_stubbing, test.body.find("call", "assign"))]
    calls = [call for call in test.calls if not any(site.holds(call) for site in stubbing)]
    if not (mocked := [call for call in mocked if call in calls]):
        return
    # Calls that only build a mock's arguments or its owner are not under test.
    supporting = set(test.scope.reach(mocked))
    if any(_runs_real_code(call, mocked, test) for call in calls if call not in supporting):
        return
    if all(_checks_only_mocks(check, mocked, test) for check in test.checks):
        yield Flaw(mocked[0], f"It tests `{mocked[0].dotted}`, which is a mock here.", level="note")


def _replaced_before(replaced: dict[Path, Term], call: Term, test: Facts) -> list[Path]:
    """The paths that are already mocked at a call. A later patch does not affect it."""
    return [
        p for p, site in replaced.items() if site.start <= call.end or not test.body.holds(site)
    ]


def _runs_real_code(call: Term, mocked: list[Term], test: Facts) -> bool:
    root = call.links[0]
    is_expected_value = call.name[:1].isupper() and any(c.site.holds(call) for c in test.checks)
    if is_expected_value or not set(mocked).isdisjoint(test.scope.value(root).links):
        return False
    owner = call.links[1] if root.text in ("self", "this") else root
    return bool(test.scope.origins([owner]) - {"plain"})


def _checks_only_mocks(check: Check, mocked: list[Term], test: Facts) -> bool:
    if _ASKS_A_MOCK.match(check.claim.text):
        return True
    members = (a for a in check.claim.find("attribute") if a.parts[0].text in ("self", "this"))
    for name in (*check.claim.find("name"), *members):
        made = [test.scope.value(name), *test.scope.values(name)]
        is_real = test.scope.origin(name) == "project" or any(v.name[:1].isupper() for v in made)
        if is_real and name.text[:1].islower() and not any(call.holds(name) for call in mocked):
            return False
    return not set(mocked).isdisjoint(test.scope.reach([check.claim]))


RULE = LintRule(
    name="mocked-subject",
    find=_find,
    needs_origins=True,
    found_by_running=True,
    flagged="""
        import shop

        def test_setattr(monkeypatch):
            monkeypatch.setattr(shop, "total", lambda prices: 7)
            assert shop.total([3, 4]) == 7
        """,
    spared="""
        from unittest.mock import patch
        import shop

        def test_edge():
            with patch("shop.charge") as charge:
                shop.checkout([3, 4])
            charge.assert_called_once_with(7)
        """,
)
