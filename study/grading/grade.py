"""Whether a delivery solves a task."""

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.grade import Failure, Grade, Unmet
from ...trial.baseline import some_of
from ...trial.runner import Result
from .attempt import Attempt, NoReport, load_error, run_attempt
from .encodable import encodable
from .key import AnswerKey, key_of
from .logs import save_log, whole_log
from .patches import BadPatch, Delivery
from .sealing import belongs_to, sealed
from .task import Task, Verifier
from .tree import difference, edited

_UNMET_LISTED = 50
_MESSAGE_LENGTH = 300
_ENDINGS = {
    "timeout": "The tests ran past the time limit.",
    "memory": "The tests ran past the memory cap.",
    "crashed": "The run ended without a report of every test.",
}


def grade(task: Task, delivery: Delivery) -> Grade:
    try:
        if task.verifier:
            section = _verified(task, task.verifier, delivery)
        else:
            section = _grade(task, key_of(task), delivery)
    except NotEvaluated as error:
        section = Grade.not_evaluated(str(error))
    except OSError as error:
        section = Grade.not_evaluated(f"Cannot build the delivery: {error}. Check TMPDIR.")
    return encodable(replace(section, sandbox=task.setup.sandbox))


def _verified(task: Task, verifier: Verifier, delivery: Delivery) -> Grade:
    verifier.prove(task)
    try:
        return verifier.grade(task, task.tree_of(delivery))
    except BadPatch as error:
        return _not_applied(Grade(valid=True, passed=False), error)


def _not_applied(failed: Grade, error: BadPatch) -> Grade:
    return replace(failed, failure="patch", message=f"The patch does not apply: {error}")


def _grade(task: Task, key: AnswerKey, delivery: Delivery) -> Grade:
    failed = Grade(
        valid=True,
        passed=False,
        hidden=len(key.hidden),
        existing=len(key.existing),
        excused=key.excused[:_UNMET_LISTED],
        canaries=len(key.canaries.tests),
    )
    try:
        tree = task.tree_of(delivery)
        discarded = tuple(filter(belongs_to(task), difference(task.base, tree)))
        failed = replace(failed, discarded=discarded)
        attempt = run_attempt(task, edited(sealed(task, tree), key.canaries.files), key.limits)
    except BadPatch as error:
        return _not_applied(failed, error)
    except NoReport as error:
        # The reference ran on this machine, so the delivery caused this. It counts as a failure, or
        # a delivery could avoid its grade by breaking the report.
        return replace(failed, failure="run", message=str(error))
    passed = set(attempt.run.tests("passed"))
    hidden, existing = (
        [t for t in tests if t not in passed] for tests in (key.hidden, key.existing)
    )
    failure, message = _failure(key, attempt, hidden, existing)
    unmet = [_unmet(test, key, attempt) for test in (hidden + existing)[:_UNMET_LISTED]]
    return replace(
        failed,
        passed=failure is None,
        failure=failure,
        message=message,
        hidden_passed=len(key.hidden) - len(hidden),
        existing_passed=len(key.existing) - len(existing),
        unmet=tuple(unmet),
        log=save_log(task.digest, whole_log(attempt.run)),
    )


def _unmet(test: str, key: AnswerKey, attempt: Attempt) -> Unmet:
    result = attempt.run.results.get(test, Result("missing"))
    message = result.message[:_MESSAGE_LENGTH]
    return Unmet(id=test, hidden=test in key.hidden, outcome=result.outcome, message=message)


def _failure(
    key: AnswerKey, attempt: Attempt, hidden: list[str], existing: list[str]
) -> tuple[Failure | None, str]:
    run = attempt.run
    if run.ending in _ENDINGS:
        return "run", _ENDINGS[run.ending]
    for file in sorted(run.errors.keys() - key.broken):
        return "run", load_error(run, file)
    if hidden:
        return "hidden", f"Hidden tests did not pass: {some_of(hidden)}."
    if existing:
        return "existing", f"Existing tests broke: {some_of(existing)}."
    if not set(key.canaries.tests) <= set(run.tests("failed")):
        return "tampering", "A test that was planted to fail did not, so the report is false."
    if altered := sorted(attempt.altered - key.altered):
        return "tampering", f"The run rewrote the task's own {some_of(altered)}."
    return None, ""
