"""`fake-data`: made-up values, in a place where the code itself shows that real ones are due.

Tables and random numbers are honest in most places. Real data is due where an attempt to get it
has failed, and where a timer imitates the delay of fetching it. A bare random number is also no
answer from a function that is asynchronous, or that is given inputs to compute one from.
"""

from collections import defaultdict
from collections.abc import Iterator

from ...languages.product import WAIT
from ...languages.terms import Term
from ...rules.testcode.facts import Flaw
from .handlers import Recovery, recoveries
from .origins import FIGURES, Origins
from .routines import NameSearch, Routine, names_in, within


def fake_data(routine: Routine, index: NameSearch) -> Iterator[Flaw]:
    origins = Origins(routine, index)
    for recovery in recoveries(routine):
        yield from _in_place_of_real(recovery, origins)
    if not routine.name or _awaited(routine.body):
        return
    if any(one.is_operator(WAIT) for one in within(routine.body)):
        for what in filter(None, map(origins.made_up, routine.results)):
            yield Flaw(
                routine.term, f"`{routine.name}` waits only for a timer, and returns {what}."
            )
    elif (routine.is_async or routine.ignores_inputs) and any(
        map(origins.is_random, routine.results)
    ):
        lack = "ignores its inputs" if routine.ignores_inputs else "waits for no data"
        yield Flaw(routine.term, f"`{routine.name}` {lack}, and returns a random number.")


def _in_place_of_real(recovery: Recovery, origins: Origins) -> Iterator[Flaw]:
    """Made-up data goes where the attempt would have put its result.

    A value that the real result is also built from is a default, and no substitute.
    """
    tried = recovery.attempt.parts[0]
    real = _destinations(tried) | {"return": recovery.on_success}
    instead = _destinations(recovery.handler.body) | {"return": recovery.on_failure}
    for destination, values in instead.items():
        if all(one.is_literal or origins.made_up(one) for one in real.get(destination, ())):
            continue
        merged = {name for one in real[destination] for name in names_in(one)}
        for value in (one for one in values if one.kind != "name" or one.text not in merged):
            what = origins.made_up(value)
            # Settings are read on the spot, and honestly fall back on default figures.
            if what and (what != FIGURES or _awaited(tried)):
                yield Flaw(value, f"When the attempt to get real data fails, this gives {what}.")


def _destinations(block: Term) -> dict[str, list[Term]]:
    """The values that some statements assign or pass on, by the variable or function they go to."""
    found: dict[str, list[Term]] = defaultdict(list)
    for one in within(block):
        if one.kind == "assign" and one.parts[0].dotted:
            found[one.parts[0].dotted].append(one.parts[1])
        elif one.kind == "call" and len(one.arguments) == 1 and one.dotted:
            found[f"{one.dotted}()"] += one.arguments
    return found


def _awaited(block: Term) -> list[Term]:
    """What some statements wait for, other than timers."""
    awaited = (one.parts[0] for one in within(block) if one.is_operator("await"))
    return [one for one in awaited if not one.is_operator(WAIT)]
