"""The time limit of a single test, which ends a hang long before the limit of the whole suite."""

from collections.abc import Callable, Mapping

from .limits import Limits, Usage

_IDLE_SECONDS, _IDLE_SHARE = 0.4, 0.2


class Runaway:
    """For `Limits.stall`. A test gets the time that it would get as a suite by itself.

    `running` names the test that is running, if any, and `baseline` has each test's usual seconds.
    `on_idle` is called while the run or its test mostly waits, and so leaves its core free.
    """

    def __init__(
        self,
        running: Callable[[], str | None],
        baseline: Mapping[str, float],
        on_idle: Callable[[], None] = lambda: None,
    ) -> None:
        self._running, self._baseline, self._on_idle = running, baseline, on_idle
        self._test: str | None = None
        self._before = Usage()

    def __call__(self, usage: Usage) -> bool:
        if (test := self._running()) != self._test:
            self._test, self._before = test, usage
        if test is None or (usual := self._baseline.get(test)) is None:
            return False
        used = Usage(usage.seconds - self._before.seconds, cpu=usage.cpu - self._before.cpu)
        if _is_idle(usage) or _is_idle(used):
            self._on_idle()
        return Limits.over(Usage(usual), 0).excess(used) is not None


def _is_idle(usage: Usage) -> bool:
    return usage.seconds > _IDLE_SECONDS and usage.cpu < _IDLE_SHARE * usage.seconds
