"""The spellings of each built-in operation, so that code compares equal however it spells one."""

_SPELLINGS = {
    "<": "> <= >=",
    "==": "=== != !== is",
    "not": "!",
    "+": "+= ++",
    "-": "-= --",
    "*": "*=",
    "/": "/= // //=",
    "%": "%=",
    "add": "append appendleft concat extend heappush insert insort push put unshift",
    "remove": "delete discard filter heappop pop popitem popleft shift splice",
    "has": "in includes indexOf findIndex some any hasOwnProperty",
    "every": "all",
    "at": "get find",
    "size": "len length",
    "slice": "substring substr islice",
    "sort": "sorted toSorted",
    "reverse": "reversed toReversed",
    "lower": "casefold toLocaleLowerCase toLowerCase",
    "upper": "toLocaleUpperCase toUpperCase",
    "strip": "trim",
    "startswith": "startsWith",
    "endswith": "endsWith",
    "number": "Number float int parseFloat parseInt",
    "now": "getTime monotonic perf_counter time",
    "replace": "replaceAll sub",
    "reduce": "sum",
    "timer": "Timer call_later interval requestAnimationFrame setInterval setTimeout",
    "cancel": "cancelAnimationFrame clearInterval clearTimeout",
    **dict.fromkeys(
        ("**", "abs", "ceil", "clear", "floor", "join", "max", "min", "round", "split"), ""
    ),
}

OPERATIONS = {
    spelling: operation
    for operation, others in _SPELLINGS.items()
    for spelling in (operation, *others.split())
}

CARRIERS = frozenset(
    """
    Array Boolean Date Map Set String asObservable asReadonly bool cast computed copy deque dict
    effect entries forEach from getValue input items keys list map output pipe readonly set str
    subscribe switchMap tap toRef toValue tuple unref values useRef watch watchEffect
    """.split()  # noqa: SIM905
)
"""Calls that only pass a value on, in another container or to a callback."""

COMMONPLACE = frozenset(
    {"==", "<", "+", "at", "k", "not", "size", "add", "reset", "store", "click"}
)
"""Operations and events that nearly all code has."""
