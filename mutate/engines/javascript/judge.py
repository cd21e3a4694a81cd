"""Whether one test file kills one mutant, as it would in a new process."""

from collections.abc import Container
from dataclasses import dataclass, field

from msgspec.structs import replace

from ....languages.javascript.operators import rejected
from ....trial.limits import Limits
from ...mutant import Decision
from ..plain import breaks_import
from .session import Order, Reply, Session, Undecided
from .survey import NOT_LOADED, Survey
from .weave import Switch

ROUTE = "switch"


@dataclass(frozen=True)
class Judge:
    flaky: Container[str]
    limits: Limits
    exhaustive: bool
    _unrepeatable: set[str] = field(default_factory=set)
    """The files that have behaved otherwise in a used worker than in a new one."""

    def kill(self, session: Session, survey: Survey, switch: Switch) -> Decision | None:
        """None if the file's tests pass. Raises Undecided if only the plain engine can tell."""
        if survey.reply.generated:
            raise Undecided("the tests load a module that they wrote")
        flaky = tuple(index for index, test in enumerate(survey.tests) if test in self.flaky)
        fresh = Order(
            survey.file, None, switch.site, switch.choice, None, not self.exhaustive, flaky
        )
        if survey.reusable and survey.file not in self._unrepeatable:
            used = replace(fresh, kind=survey.reply.kind, packages=survey.reply.packages)
            reply = self._run(session, survey, used)
            # Up to the mutant's first turn, the run must be the one that was surveyed.
            if not reply.stale and reply.first_hit == survey.reach[switch.site].first:
                return self._verdict(session, survey, fresh, reply)
        return self._verdict(session, survey, fresh, self._run(session, survey, fresh))

    def _verdict(
        self, session: Session, survey: Survey, fresh: Order, reply: Reply
    ) -> Decision | None:
        failed = survey.failures(reply, self.flaky)
        if not failed:
            skipped = [o == "skipped" for o in reply.outcomes]
            if (
                reply.unhandled
                or reply.stale
                or reply.first_hit is None
                or skipped != [o == "skipped" for o in survey.reply.outcomes]
            ):
                raise Undecided("the tests passed, but not as they do with no mutant")
            return None
        if reply.error is not None and rejected(reply.error):
            raise Undecided("the mutant may not compile")
        failed = failed if self.exhaustive else failed[:1]
        self._confirm(session, survey, fresh, failed)
        if reply.error is not None:
            return Decision("killed", ROUTE, reason=breaks_import(reply.error))
        return Decision("killed", ROUTE, tuple(survey.tests[index] for index in failed))

    def _confirm(self, session: Session, survey: Survey, fresh: Order, failed: list[int]) -> None:
        """The same tests must fail again, and then pass with the switch off.

        That rules out chance, and state that an earlier mutant left. The cheapest way comes first:
        those tests alone, then with the ones before them, then in a new worker.
        """
        alone = tuple(index for index in failed if index != NOT_LOADED)
        whole = replace(fresh, only=tuple(range(max(failed) + 1)))
        used = replace(whole, kind=survey.reply.kind)
        cheap = () if survey.file in self._unrepeatable else (replace(used, only=alone), used)
        for order in dict.fromkeys([*cheap, whole]):
            if self._fails(session, survey, order, failed):
                control = self._run(session, survey, replace(order, choice=0))
                if not survey.failures(control, self.flaky):
                    return
            if order == used:
                self._unrepeatable.add(survey.file)
        session.stop()
        raise Undecided("the failure is not the mutant's alone")

    def _fails(self, session: Session, survey: Survey, order: Order, tests: list[int]) -> bool:
        reply = self._run(session, survey, order)
        return not reply.stale and set(tests) <= set(survey.failures(reply, self.flaky))

    def _run(self, session: Session, survey: Survey, order: Order) -> Reply:
        return session.run(order, survey.patience(self.limits))
