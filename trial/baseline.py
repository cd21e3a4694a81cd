"""Whether the run on the unedited tree can carry a verdict, and if not, why not."""

from collections.abc import Collection

from ..core.bounds import MOST_OUTPUT, in_mebibytes
from ..core.errors import NotEvaluated
from .runner import Run

_NAMED = 3


def require_tests(run: Run, runner: str) -> None:
    """Raise unless the run gave an outcome for at least one test, or says what is broken."""
    if run.ending == "timeout":
        raise NotEvaluated(
            "With no edit, the tests ran past the time limit. "
            "Choose fewer with --test, or raise 'timeout' in the settings."
        )
    if run.ending == "memory":
        raise NotEvaluated(
            f"With no edit, the tests ran past the limit on output ({in_mebibytes(MOST_OUTPUT)}) "
            "or on a sandbox's memory. Have them print less, or raise 'memory' in the settings."
        )
    if run.ending == "crashed":
        raise NotEvaluated(
            f"With no edit, {runner} ended without a report of every test: {last_words(run.output)}"
            " Make the suite run, or give the right command with --test."
        )
    if not run.results and not run.errors:
        raise NotEvaluated(f"{runner} found no tests. Add some, or give the command with --test.")


def require_green(first: Run, second: Run) -> frozenset[str]:
    """Given two runs of the unedited suite, the flaky tests. Raises if the suite is red."""
    if first.errors:
        file, message = next(iter(first.errors.items()))
        raise NotEvaluated(
            f"With no edit, {file} does not load: {last_words(message)} Fix that, or name an "
            "interpreter that has the project's dependencies with --python."
        )
    failed = first.tests("failed") + first.tests("missing")
    recovered = second.tests("passed")
    if red := [test for test in failed if test not in recovered]:
        raise NotEvaluated(
            f"With no edit, the tests already fail: {some_of(red)}. Make them pass, or leave them "
            "out with runner arguments after `--`."
        )
    if not recovered:
        raise NotEvaluated("Every test is skipped. Check why, or choose others with --test.")
    return frozenset(failed + second.tests("failed"))


def some_of(names: Collection[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(list(names)[:_NAMED]) + more


def last_words(output: str) -> str:
    """The last line of a program's output, as a sentence."""
    lines = output.strip().splitlines() or ["it printed nothing"]
    return lines[-1].strip()[:300].rstrip(".") + "."
