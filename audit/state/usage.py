"""How the demo uses a holding of the library."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from operator import attrgetter, itemgetter

from ..extract.facts import Action, Call, Definition, Kind, Name, Step, Symbol, Trait, walk
from ..link.program import Program
from ..link.use_sites import Site, Sites
from .ownership import Holding

_PLACE, _TARGET = itemgetter(0), attrgetter("target")


@dataclass(frozen=True)
class Usage:
    holding: Holding
    sites: Sequence[Site]
    """Where reachable demo code calls or reads something that leads to the holding."""
    leads_here: Callable[[Symbol], bool]
    is_dropped: bool
    """Whether the demo does nothing with an answer that it gets."""


def usages(program: Program, holdings: Sequence[Holding]) -> list[Usage]:
    """All at once: each holding is one bit, and the bits spread backward along the graph."""
    masks = _spread(program, holdings)
    demo = set(filter(program.in_demo, program.live))
    sites_of = Sites(program.flow, demo)
    uses = [((s.step.file, s.at), s, masks[target]) for target in masks for s in sites_of[target]]
    direct = _by_holding(uses)
    heirs: dict[int, list[Symbol]] = defaultdict(list)
    for symbol, mask in masks.items():
        for bit in _bits(mask) if program.live[symbol] in demo else ():
            heirs[bit].append(symbol)
    found = []
    for bit, holding in enumerate(holdings):
        sites = direct[bit] or [_inherited(program, method) for method in heirs[bit]]
        found.append(_usage(program, holding, sites, _test(masks, 1 << bit)))
    return found


def _by_holding(uses: list[tuple[tuple[str, int], Site, int]]) -> dict[int, list[Site]]:
    """One place in the code is one reference, however many things it may call."""
    found: dict[int, list[Site]] = defaultdict(list)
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


def _spread(program: Program, holdings: Sequence[Holding]) -> dict[Symbol, int]:
    masks: dict[Symbol, int] = defaultdict(int)
    for bit, holding in enumerate(holdings):
        for symbol in holding.code:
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


def _inherited(program: Program, method: Symbol) -> Site:
    """A framework calls what a class of the demo inherits, and no line of the demo shows that."""
    heir = program.live[method]
    step = Step(Action.TEST, None, Definition(heir), heir, heir, heir.file, heir.start)
    return Site(step, heir.start, method)


def _usage(
    program: Program, holding: Holding, sites: list[Site], leads_here: Callable[[Symbol], bool]
) -> Usage:
    # Calling a hook or a factory, and taking nothing from it, only constructs it.
    if makers := {unit for unit in holding.units if unit.kind is Kind.FUNCTION}:
        sites = [s for s in sites if not (s.target in makers and _only_constructs(program, s))]
    code = set(holding.code)
    direct = compress(sites, map(code.__contains__, map(_TARGET, sites)))
    ignored = any(_is_dropped(program, s) and _is_question(program, holding, s) for s in direct)
    dropped = ignored or not any(_is_consumed(program, holding, site) for site in sites)
    return Usage(holding, sites, leads_here, dropped)


def drops_an_answer(program: Program, site: Site) -> bool:
    return bool(program.returns(site.target)) and _is_dropped(program, site)


def _only_constructs(program: Program, site: Site) -> bool:
    steps = program.steps_in.get(site.target, ())
    acts = any(
        step.action is not Action.DECLARE and step.action is not Action.RETURN for step in steps
    )
    return not acts and _is_dropped(program, site)


def _is_question(program: Program, holding: Holding, site: Site) -> bool:
    """Whether all that a call does is to answer."""
    target = site.target
    if not program.returns(target):
        return False
    changes = (write.step.owner for state in holding.states for write in state.writes)
    callees = program.graph.targets[target]
    return {target, *callees}.isdisjoint(changes) and not site.is_callback()


def _is_consumed(program: Program, holding: Holding, site: Site) -> bool:
    target = site.target
    if target.kind is not Kind.FUNCTION or Trait.VIEW in target.traits:
        return True
    calls = site.calls()
    listens = any(isinstance(part, Definition) for call in calls for part in walk(call))
    if not calls or listens or site.is_callback():
        return True
    answers = bool(program.returns(target)) and not _is_dropped(program, site)
    return answers and not _takes_only_writers(program, holding, site.step)


def _takes_only_writers(program: Program, holding: Holding, step: Step) -> bool:
    """`const { toggle } = useSort(rows)` leaves the hook's answer where it is."""
    pattern = step.target.symbol if isinstance(step.target, Name) else None
    if step.action is not Action.DECLARE or pattern is None or pattern.name:
        return False
    parts = (reader.target for reader in pattern.readers or ())
    taken = [program.flow.held(p.symbol) for p in parts if isinstance(p, Name) and p.symbol]
    return bool(taken) and all(held and set(held) <= set(holding.writers) for held in taken)


def _is_dropped(program: Program, site: Site) -> bool:
    step = site.step
    if not (isinstance(step.value, Call) and step.value.at == site.at):
        return False
    return step.action is Action.DROP or _is_never_read(program, step)


def _is_never_read(program: Program, step: Step) -> bool:
    variable = step.target.symbol if isinstance(step.target, Name) else None
    if step.action is not Action.DECLARE or variable is None or variable.kind is Kind.FIELD:
        return False
    readers = [reader for reader in variable.readers or () if reader is not step]
    # A pattern reads its hidden variable only to hand the parts on.
    return all(not variable.name and _is_never_read(program, reader) for reader in readers)
