"""Decides whether one test file kills one mutant, with the result that a new process would give."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ....languages.javascript.operators import rejected
from ....trial.confirm import confirmed_failures
from ....trial.limits import Limits
from ...mutant import Decision
from ..plain import breaks_import
from ..warm import NeedsPlainEngine
from .session import FileReply, FileRequest, NodeSession
from .survey import NOT_LOADED, FileSurvey
from .weave import Switch

ROUTE = "switch"
_NEAR_THE_CAP = 0.8


@dataclass(frozen=True)
class FileJudge:
    flaky: Container[str]
    limits: Limits
    memory: int
    """How many bytes a mutant may use beyond what the unedited code does."""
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
        reply = self._run(session, survey, request)
        failed = survey.failures(reply, self.flaky)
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

    def _run(self, session: NodeSession, survey: FileSurvey, request: FileRequest) -> FileReply:
        reply = session.run(request, survey.limits_for(self.limits))
        if reply.peak - survey.reply.peak > _NEAR_THE_CAP * self.memory:
            raise NeedsPlainEngine("the tests came near the memory cap")
        return reply
