"""Finds where the demo uses a subsystem of the library, and whether it uses the results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from operator import attrgetter, itemgetter

from ..extract.facts import Action, CallExpr, Definition, FlowStep, Kind, Name, Symbol, Trait, walk
from ..link.program import Program
from ..link.use_sites import UseSite, UseSites
from .ownership import OwnedState

_PLACE, _TARGET = itemgetter(0), attrgetter("target")


@dataclass(frozen=True)
class DemoUsage:
    owned: OwnedState
    sites: Sequence[UseSite]
    """Where reachable demo code calls or reads something that leads to the owned state."""
    leads_here: Callable[[Symbol], bool]
    """Whether a symbol of the library leads to the owned state in the call graph."""
    is_dropped: bool
    """Whether the demo discards the result of a query, or uses no result at all."""


def usages(program: Program, owned_states: Sequence[OwnedState]) -> list[DemoUsage]:
    """Analyse all subsystems at once. Each is one bit, propagated backward along the call graph."""
    masks = _spread(program, owned_states)
    demo = set(filter(program.in_demo, program.live))
    sites_of = UseSites(program.points_to, demo)
    uses = [((s.step.file, s.at), s, masks[target]) for target in masks for s in sites_of[target]]
    direct = _sites_by_bit(uses)
    inherited: dict[int, list[Symbol]] = defaultdict(list)
    for symbol, mask in masks.items():
        for bit in _bits(mask) if program.live[symbol] in demo else ():
            inherited[bit].append(symbol)
    found = []
    for bit, owned in enumerate(owned_states):
        sites = direct[bit] or [_inherited(program, method) for method in inherited[bit]]
        found.append(_usage(program, owned, sites, _test(masks, 1 << bit)))
    return found


def _sites_by_bit(uses: list[tuple[tuple[str, int], UseSite, int]]) -> dict[int, list[UseSite]]:
    """Each subsystem's sites. One position counts once, however many callees it may have."""
    found: dict[int, list[UseSite]] = defaultdict(list)
    bits = cache(_bits)
    for _, group in groupby(sorted(uses, key=_PLACE), key=_PLACE):
        taken = 0
        for _, site, mask in group:
            if (grown := taken | mask) != taken:
                for bit in bits(grown ^ taken):
                    found[bit].append(site)
                taken = grown
    return found


def _bits(mask: int) -> list[int]:
    found = []
    while mask:
        found.append(bit := mask.bit_length() - 1)
        mask ^= 1 << bit
    return found


def _test(masks: dict[Symbol, int], flag: int) -> Callable[[Symbol], bool]:
    return lambda symbol: bool(masks.get(symbol, 0) & flag)


def _spread(program: Program, owned_states: Sequence[OwnedState]) -> dict[Symbol, int]:
    masks: dict[Symbol, int] = defaultdict(int)
    for bit, owned in enumerate(owned_states):
        for symbol in owned.code:
            if symbol in program.live and program.in_library(symbol):
                masks[symbol] |= 1 << bit
    waiting, inside = dict.fromkeys(masks), set(filter(program.in_library, program.live))
    while waiting:
        batch, waiting = waiting, {}
        for symbol in batch:
            mask = masks[symbol]
            for caller in filter(inside.__contains__, program.graph.sources[symbol]):
                known = masks[caller]
                if (grown := known | mask) != known:
                    masks[caller] = grown
                    waiting[caller] = None
    return masks


def _inherited(program: Program, method: Symbol) -> UseSite:
    """A synthetic site for a library method that a demo class inherits and a framework calls."""
    subclass = program.live[method]
    step = FlowStep(
        Action.TEST, None, Definition(subclass), subclass, subclass, subclass.file, subclass.start
    )
    return UseSite(step, subclass.start, method)


def _usage(
    program: Program, owned: OwnedState, sites: list[UseSite], leads_here: Callable[[Symbol], bool]
) -> DemoUsage:
    # Calling a hook or a factory, and taking nothing from it, only constructs it.
    if makers := {unit for unit in owned.units if unit.kind is Kind.FUNCTION}:
        sites = [s for s in sites if not (s.target in makers and _only_constructs(program, s))]
    code = set(owned.code)
    direct = compress(sites, map(code.__contains__, map(_TARGET, sites)))
    ignored = any(_is_dropped(program, s) and _is_query(program, owned, s) for s in direct)
    dropped = ignored or not any(_is_consumed(program, owned, site) for site in sites)
    return DemoUsage(owned, sites, leads_here, dropped)


def discards_result(program: Program, site: UseSite) -> bool:
    return bool(program.returns(site.target)) and _is_dropped(program, site)


def _only_constructs(program: Program, site: UseSite) -> bool:
    steps = program.steps_in.get(site.target, ())
    acts = any(
        step.action is not Action.DECLARE and step.action is not Action.RETURN for step in steps
    )
    return not acts and _is_dropped(program, site)


def _is_query(program: Program, owned: OwnedState, site: UseSite) -> bool:
    """Whether a call only returns a value, and changes none of the subsystem's state."""
    target = site.target
    if not program.returns(target):
        return False
    changes = (write.step.owner for state in owned.states for write in state.writes)
    callees = program.graph.targets[target]
    return {target, *callees}.isdisjoint(changes) and not site.is_callback()


def _is_consumed(program: Program, owned: OwnedState, site: UseSite) -> bool:
    target = site.target
    if target.kind is not Kind.FUNCTION or Trait.VIEW in target.traits:
        return True
    calls = site.calls()
    listens = any(isinstance(part, Definition) for call in calls for part in walk(call))
    if not calls or listens or site.is_callback():
        return True
    answers = bool(program.returns(target)) and not _is_dropped(program, site)
    return answers and not _takes_only_writers(program, owned, site.step)


def _takes_only_writers(program: Program, owned: OwnedState, step: FlowStep) -> bool:
    """Whether it takes only a hook's setters, as in `const { toggle } = useSort(rows)`."""
    pattern = step.target.symbol if isinstance(step.target, Name) else None
    if step.action is not Action.DECLARE or pattern is None or pattern.name:
        return False
    parts = (reader.target for reader in pattern.readers or ())
    taken = [program.points_to.held(p.symbol) for p in parts if isinstance(p, Name) and p.symbol]
    return bool(taken) and all(held and set(held) <= set(owned.writers) for held in taken)


def _is_dropped(program: Program, site: UseSite) -> bool:
    step = site.step
    if not (isinstance(step.value, CallExpr) and step.value.at == site.at):
        return False
    return step.action is Action.DROP or _is_never_read(program, step)


def _is_never_read(program: Program, step: FlowStep) -> bool:
    variable = step.target.symbol if isinstance(step.target, Name) else None
    if step.action is not Action.DECLARE or variable is None or variable.kind is Kind.FIELD:
        return False
    readers = [reader for reader in variable.readers or () if reader is not step]
    # Destructuring reads its temporary only to pass the parts on, so check those.
    return all(not variable.name and _is_never_read(program, reader) for reader in readers)
