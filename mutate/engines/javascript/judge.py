"""Decides whether one test file kills one mutant, with the result that a new process would give."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class FileJudge:
    flaky: Container[str]
    limits: Limits
    exhaustive: bool
    _unrepeatable: set[str] = field(default_factory=set)
    """The files that have behaved otherwise in a used worker than in a new one."""

    def kill(self, session: NodeSession, survey: FileSurvey, switch: Switch) -> Decision | None:
        """None if the file's tests pass. Raises NeedsPlainEngine if the result is in doubt."""
        if survey.reply.generated:
            raise NeedsPlainEngine("the tests load a module that they wrote")
        flaky = tuple(index for index, test in enumerate(survey.tests) if test in self.flaky)
        fresh = FileRequest(
            survey.file, None, switch.site, switch.choice, None, not self.exhaustive, flaky
        )
        if survey.reusable and survey.file not in self._unrepeatable:
            used = replace(fresh, kind=survey.reply.kind, packages=survey.reply.packages)
            reply = self._run(session, survey, used)
            # Until the mutant is first reached, the run must match the control run.
            if not reply.stale and reply.first_hit == survey.reach[switch.site].first:
                return self._verdict(session, survey, fresh, reply)
        return self._verdict(session, survey, fresh, self._run(session, survey, fresh))

    def _verdict(
        self, session: NodeSession, survey: FileSurvey, fresh: FileRequest, reply: FileReply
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
                raise NeedsPlainEngine("the tests passed, but not as they do with no mutant")
            return None
        if reply.error is not None and rejected(reply.error):
            raise NeedsPlainEngine("the mutant may not compile")
        failed = failed if self.exhaustive else failed[:1]
        self._confirm(session, survey, fresh, failed)
        if reply.error is not None:
            return Decision("killed", ROUTE, reason=breaks_import(reply.error))
        return Decision("killed", ROUTE, tuple(survey.tests[index] for index in failed))

    def _confirm(
        self, session: NodeSession, survey: FileSurvey, fresh: FileRequest, failed: list[int]
    ) -> None:
        """The same tests must fail again, and then pass with the switch off.

        That rules out chance, and state that an earlier mutant left. The cheapest way comes first:
        those tests alone, then with the ones before them, then in a new worker.
        """
        alone = tuple(index for index in failed if index != NOT_LOADED)
        whole = replace(fresh, only=tuple(range(max(failed) + 1)))
        used = replace(whole, kind=survey.reply.kind)
        cheap = () if survey.file in self._unrepeatable else (replace(used, only=alone), used)
        for request in dict.fromkeys([*cheap, whole]):
            if self._fails(session, survey, request, failed):
                control = self._run(session, survey, replace(request, choice=0))
                if not survey.failures(control, self.flaky):
                    return
            if request == used:
                self._unrepeatable.add(survey.file)
        session.stop()
        raise NeedsPlainEngine("the failure is not the mutant's alone")

    def _fails(
        self, session: NodeSession, survey: FileSurvey, request: FileRequest, tests: list[int]
    ) -> bool:
        def failing_again(tests: Sequence[int]) -> list[int]:
            reply = self._run(session, survey, request)
            failed = () if reply.stale else survey.failures(reply, self.flaky)
            return [test for test in tests if test in failed]

        return confirmed_failures(tests, failing_again) == tests

    def _run(self, session: NodeSession, survey: FileSurvey, request: FileRequest) -> FileReply:
        return session.run(request, survey.limits_for(self.limits))
