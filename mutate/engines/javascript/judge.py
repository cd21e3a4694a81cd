"""Decides whether one test file kills one mutant, with the result that a new process would give."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ....languages.javascript.operators import rejected
from ....trial.confirm import confirmed_failures
from ....trial.limits import Limits, Usage
from ...mutant import Decision
from ..plain import breaks_import
from ..warm import NeedsPlainEngine, unfinished
from .session import FileReply, FileRequest, NodeSession, Overran, Watchdog
from .survey import NOT_LOADED, FileSurvey
from .weave import Switch

ROUTE = "switch"
# As shares of the memory that a mutant may use.
_GROWING, _NEAR_THE_CAP, _PAST_THE_CAP = 0.15, 0.8, 1.2


@dataclass(frozen=True)
class FileJudge:
    flaky: Container[str]
    limits: Limits
    memory: int
    """How many bytes a mutant may use beyond what the unedited code does."""
    usual: Usage
    """The time of a plain run of the suite, and the size of the largest process of a test file."""
    exhaustive: bool

    def kill(self, session: NodeSession, survey: FileSurvey, switch: Switch) -> Decision | None:
        """None if the file's tests pass. Raises NeedsPlainEngine if the result is in doubt."""
        if survey.reply.generated:
            raise NeedsPlainEngine("the tests load a module that they wrote")
        request = replace(
            survey.request(),
            site=switch.site,
            choice=switch.choice,
            fail_fast=not self.exhaustive,
            flaky=tuple(index for index, test in enumerate(survey.tests) if test in self.flaky),
        )
        try:
            reply = self._first_run(session, survey, request)
        except Overran as overran:
            return unfinished(ROUTE, overran.excess, (survey.tests[overran.test],))
        failed = survey.failures(reply, self.flaky)
        if reply.confirmed is not None and reply.confirmed in failed:
            return Decision("killed", ROUTE, (survey.tests[reply.confirmed],))
        if not failed:
            skipped = [o == "skipped" for o in reply.outcomes]
            if (
                reply.unhandled
                or not reply.hit
                or skipped != [o == "skipped" for o in survey.reply.outcomes]
            ):
                raise NeedsPlainEngine("the tests passed, but not as they do with no mutant")
            return None
        if reply.error is not None and rejected(reply.error):
            raise NeedsPlainEngine("the mutant may not compile")
        failed = failed if self.exhaustive else failed[:1]
        self._confirm(session, survey, request, failed)
        if reply.error is not None:
            return Decision("killed", ROUTE, reason=breaks_import(reply.error))
        return Decision("killed", ROUTE, tuple(survey.tests[index] for index in failed))

    def _confirm(
        self, session: NodeSession, survey: FileSurvey, first: FileRequest, failed: list[int]
    ) -> None:
        """The same tests must fail again, and then pass with the switch off.

        That rules out chance, and what has changed outside the process, such as the time since the
        file was loaded. Those tests are tried alone first, and then with the ones before them.
        """
        alone = tuple(index for index in failed if index != NOT_LOADED)
        in_order = tuple(range(max(failed) + 1))
        if survey.start == "new":  # It is as the plain engine's run, which needs no control.
            if self._fails(session, survey, replace(first, only=in_order), failed):
                return
        else:
            for only in dict.fromkeys([alone, in_order]):
                if self._fails(session, survey, replace(first, only=only), failed):
                    control = self._run(session, survey, replace(survey.request(), only=only))
                    if not survey.failures(control, self.flaky):
                        return
        raise NeedsPlainEngine("the failure is not the mutant's alone")

    def _fails(
        self, session: NodeSession, survey: FileSurvey, request: FileRequest, tests: list[int]
    ) -> bool:
        def failing_again(tests: Sequence[int]) -> list[int]:
            failed = survey.failures(self._run(session, survey, request), self.flaky)
            return [test for test in tests if test in failed]

        return confirmed_failures(tests, failing_again) == tests

    def _first_run(
        self, session: NodeSession, survey: FileSurvey, request: FileRequest
    ) -> FileReply:
        """Let a slow test run to the runner's own time limit, past which it can only fail.

        A slow run that ends by itself may still be past the plain engine's limits.
        """
        patience, allowed = survey.reply.patience, survey.allowed_seconds
        if not patience or survey.start == "new" or self.exhaustive:
            return self._run(session, survey, request)
        growing = survey.reply.peak + _GROWING * self.memory
        most = self.usual.memory + _PAST_THE_CAP * self.memory
        watchdog = Watchdog(int(growing), Limits.over(self.usual, 0).cpu, int(most))
        memory = self.limits.memory and self.limits.memory + self.memory
        # A failure is retried, and the watchdog does not count the kernel's time.
        limits = Limits(allowed + 2 * max(patience, watchdog.seconds), memory)
        reply = self._run(session, survey, replace(request, watchdog=watchdog), limits)
        waited_long = reply.seconds > allowed + patience and reply.confirmed is None
        if reply.cpu > allowed or waited_long:
            raise NeedsPlainEngine("the tests came near a time limit")
        return reply

    def _run(
        self,
        session: NodeSession,
        survey: FileSurvey,
        request: FileRequest,
        limits: Limits | None = None,
    ) -> FileReply:
        seconds = min(survey.allowed_seconds, self.limits.seconds)
        reply = session.run(request, limits or Limits(seconds, self.limits.memory, self.limits.cpu))
        if reply.peak - survey.reply.peak > _NEAR_THE_CAP * self.memory:
            raise NeedsPlainEngine("the tests came near the memory cap")
        return reply
