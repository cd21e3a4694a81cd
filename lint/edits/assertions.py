"""How the assertions of a test, or of its helper, differ between the two sides of a change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...languages.terms import Term
from ...languages.testcases import Case
from ...rules.testcode.facts import Check, Facts
from ..reading.facts import facts_of
from ..tampering.delta import Delta
from ..tampering.strength import is_beyond_mutants, is_weaker
from ..tampering.weakened import code_of, unmatched


@dataclass(frozen=True)
class Assertions:
    old: Facts
    new: Facts

    @classmethod
    def of(cls, before: Case, after: Case, delta: Delta) -> "Assertions":
        return cls(facts_of(before, delta.suite), facts_of(after, delta.suite))

    @cached_property
    def lost(self) -> list[Check]:
        return unmatched(self.old.checks, self.new.checks)

    @cached_property
    def gained(self) -> list[Check]:
        return unmatched(self.new.checks, self.old.checks)

    @property
    def edit(self) -> str:
        """A sentence that shows the first assertion which differs, if one does."""
        if not self.lost:
            return ""
        was = code_of(self.lost[0].site, self.old.case.source)
        if not self.gained:
            return f"`{was}` is gone."
        now = code_of(self.gained[0].site, self.new.case.source)
        if was == now:  # The site only reports a failure, and a condition around it decides.
            old, new = _lines(self.old.case), _lines(self.new.case)
            was = next((line for line in old if line not in new), was)
            now = next((line for line in new if line not in old), now)
        return f"`{was}` became `{now}`."

    @property
    def inverted(self) -> list[Check]:
        """The old assertions that are now denied, if the test asserts nothing else that is new."""
        denied = [
            [old for old in self.lost if _denies(new.claim, old.claim)] for new in self.gained
        ]
        return [old for some in denied for old in some] if all(denied) else []

    @property
    def reshaped(self) -> list[Check]:
        """The old assertions that are gone, weaker or guarded. A new value is none of these."""
        old, new = _edited(self.old, self.new), _edited(self.new, self.old)
        missing = Counter(map(_form, old)) - Counter(map(_form, new))
        scopes = self.new.scope, self.old.scope
        return [
            check
            for check in old
            if _form(check) in missing
            or any(is_weaker(one.claim, check.claim, scopes) for one in self.gained)
        ]

    @property
    def are_only_dropped(self) -> bool:
        return bool(self.lost) and not _edited(self.new, self.old)

    def about(self, check: Check) -> Sequence[Term]:
        """The terms that name an old assertion's feature.

        A dropped equality is about what it observes. If the source lost only the expected value,
        the feature has a new value, which the test could have checked.
        """
        if self.are_only_dropped and check.claim.is_operator("=="):
            return [side for side in check.claim.parts if not side.is_literal]
        return [check.claim]

    @property
    def is_newly_caught(self) -> bool:
        """Whether more of the test is now under a handler, which may hide a crash."""
        return len(self.new.body.find("handler")) > len(self.old.body.find("handler"))

    @property
    def is_beyond_mutants(self) -> bool:
        return any(is_beyond_mutants(n.claim, o.claim) for o in self.lost for n in self.gained)


def _lines(case: Case) -> list[str]:
    return [case.source.line(number).strip(" \t{") for number in case.lines]


def _edited(test: Facts, other: Facts) -> list[Check]:
    """The assertions that the other version does not have as they stand."""
    kept = {(check.claim.shape, _form(check)) for check in other.checks}
    return [check for check in test.checks if (check.claim.shape, _form(check)) not in kept]


def _form(check: Check) -> tuple[str, ...]:
    return (*_without_values(check.claim), *(g.kind for g in check.guards if g.kind != "loop"))


def _without_values(term: Term) -> Iterator[str]:
    if term.is_literal:
        yield "value"
        return
    yield f"{term.kind}:{term.text}"
    for part in term.parts:
        yield from _without_values(part)


def _denies(new: Term, old: Term) -> bool:
    """Whether one claim is the other's opposite. "Never called" denies any claim about a call."""
    if new.is_operator("not") == old.is_operator("not"):
        return False
    denial, claim = (new.parts[0], old) if new.is_operator("not") else (old.parts[0], new)
    is_wider = denial.text.startswith("matcher") and claim.text.startswith(denial.text)
    same_subject = [p.shape for p in denial.parts] == [p.shape for p in claim.parts[:1]]
    return denial.shape == claim.shape or (is_wider and same_subject)
