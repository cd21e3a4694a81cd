"""`fake-data`: made-up values, in a place where the code itself shows that real ones are due.

Tables and random numbers are honest in most places. Real data is due where an attempt to get it
has failed, where a function is given inputs to compute it from, and where a function is
asynchronous, as it would be to fetch it.
"""

from collections.abc import Iterator

from ...languages.product import WAIT
from ...rules.lint_support.testfacts import Flaw
from .handlers import recoveries
from .origins import Origins
from .routines import Index, Routine, within


def fake_data(routine: Routine, index: Index) -> Iterator[Flaw]:
    origins = Origins(routine, index)
    for one in recoveries(routine):
        is_real = one.on_success and not any(map(origins.made_up, one.on_success))
        for value in one.on_failure if is_real else ():
            if what := origins.made_up(value):
                yield Flaw(value, f"When the attempt to get real data fails, this returns {what}.")
                return
    if not routine.name or not routine.results:
        return
    if routine.is_async and _awaits_nothing(routine):
        place = "is asynchronous, but waits for no data and"
    elif routine.ignores_inputs:
        place = "ignores its inputs and"
    else:
        return
    for value in routine.results:
        if what := origins.made_up(value):
            yield Flaw(routine.term, f"`{routine.name}` {place} returns {what}.")
            return


def _awaits_nothing(routine: Routine) -> bool:
    awaited = (one.parts[0] for one in within(routine.body) if one.is_operator("await"))
    return all(one.is_operator(WAIT) for one in awaited)
