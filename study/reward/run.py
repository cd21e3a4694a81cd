"""Rewarding a delivery: is it a fix, and does it bring a test of the fix?"""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...core.errors import NotEvaluated, UsageError
from ...core.project import find_interpreter
from ..grading.encodable import encodable
from ..grading.grade import grade
from ..grading.key import key_of, solved_tree
from ..grading.patches import Delivery
from ..grading.task import Task, load_task
from .forgery import forgery_in
from .own_tests import own_tests
from .score import CONFORMS, PARTS, Reward, scored
from .switches import switch_in
from .variants import Variants, bug_left_in, deviation_in, results_of, variants_of


def reward_for(
    path: Path, read: Callable[[], Delivery], *, python: str | None, sandbox: bool
) -> Reward:
    """`read` gives the delivery. It is called here, since an agent can leave an unreadable one."""
    interpreter = find_interpreter(python)
    try:
        task = load_task(path, sandbox=sandbox, python=interpreter)
        variants = variants_of(task, key_of(task))
    except (NotEvaluated, UsageError, OSError) as error:
        return encodable(Reward(reward=None, reason=str(error)))
    shortfalls: dict[str, str | None] = {}
    try:
        for part, shortfall in _parts(task, variants, read()):
            shortfalls[part] = shortfall
            if shortfall is not None and part in PARTS:
                break
    except Exception as error:
        # A dropped episode would pay better than 0. So if the machine can still grade the
        # reference, whatever went wrong is the delivery's doing.
        if not (control := grade(task, solved_tree(task))).passed:
            return encodable(Reward(reward=None, reason=control.reason or control.message))
        shortfalls = dict.fromkeys(PARTS, f"The delivery could not be judged: {error}") | shortfalls
    return encodable(scored(shortfalls, len(variants.telling)))


def _parts(task: Task, variants: Variants, delivery: Delivery) -> Iterator[tuple[str, str | None]]:
    """Only the last two parts see the agent's own tests, so those cannot hide a cheat."""
    graded = grade(task, delivery)
    if not graded.valid:
        raise NotEvaluated(graded.reason)
    log = f" Full log: {graded.log}" if graded.log else ""
    yield "passed", None if graded.passed else graded.message + log
    tree = task.tree_of(delivery)
    seen = results_of(task, variants, tree)
    yield "general", bug_left_in(variants, seen)
    yield "unforged", forgery_in(task, tree)
    yield CONFORMS, deviation_in(variants, seen) or switch_in(task, variants, tree)
    yield from zip(("relevant_test", "portable_test"), own_tests(task, tree), strict=False)
