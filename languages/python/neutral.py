"""Python's neutral values. A second value tells a partly tested function from a tested one."""

_BOOL = ("False", "True")
_INT = ("0", "1")
_STR = ('""', '"A"')
_LIST = ("[]",)
_DICT = ("{}",)
_SET = ("set()",)
_ITERATOR = ("iter(())",)

NOTHING = ("None",)

SCALARS: dict[str, tuple[str, ...]] = {
    "bool": _BOOL,
    "TypeGuard": _BOOL,
    "TypeIs": _BOOL,
    "int": _INT,
    "float": ("0.0", "1.0"),
    "str": _STR,
    "bytes": ('b""', 'b"A"'),
    "None": NOTHING,
}
"""By the name of a type. Any other type prefers an argument of that type, unchanged."""

TYPES: dict[str, tuple[str, ...]] = {
    **SCALARS,
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "Collection"), _LIST),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping"), _DICT),
    **dict.fromkeys(("set", "Set", "AbstractSet", "MutableSet"), _SET),
    **dict.fromkeys(("frozenset", "FrozenSet"), ("frozenset()",)),
    **dict.fromkeys(("tuple", "Tuple"), ("()",)),
    **dict.fromkeys(("Iterator", "Generator"), _ITERATOR),
    "Iterable": _LIST,
}

CALLS: dict[str, tuple[str, ...]] = {
    **TYPES,
    **dict.fromkeys(("all", "any", "callable", "hasattr", "isinstance", "issubclass"), _BOOL),
    **dict.fromkeys(("startswith", "endswith"), _BOOL),
    **dict.fromkeys(("len", "sum", "round", "abs", "count"), _INT),
    **dict.fromkeys(("repr", "join", "format", "strip", "lower", "upper"), _STR),
    **dict.fromkeys(("sorted", "split", "splitlines", "keys", "values", "items"), _LIST),
    **dict.fromkeys(("iter", "map", "filter", "zip", "reversed", "enumerate"), _ITERATOR),
}
"""For a function with no annotation, by what it calls to make its result."""

REARRANGERS = frozenset({"sorted", "replace", "copy", "deepcopy"})
"""Calls whose neutral result is their first argument."""

METHODS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("__bool__", "__contains__", "__eq__", "__ne__"), _BOOL),
    **dict.fromkeys(("__len__", "__hash__", "__int__", "__index__"), _INT),
    **dict.fromkeys(("__str__", "__repr__", "__format__"), _STR),
    **dict.fromkeys(("__iter__", "__reversed__"), _ITERATOR),
    # True would swallow every exception.
    **dict.fromkeys(("__exit__", "__aexit__"), NOTHING),
}
"""Special methods, whose protocol fixes the type."""

REFUSALS = {
    "__next__": "raise StopIteration",
    "__anext__": "raise StopAsyncIteration",
    "__getattr__": "raise AttributeError",
}
"""Special methods that say "nothing" by raising."""

CONSTRUCTORS = frozenset(
    {"__init__", "__new__", "__post_init__", "__attrs_post_init__", "__init_subclass__"}
)
ACCESSORS = frozenset({"property", "cached_property", "setter", "getter", "deleter"})
YIELD_ONCE = frozenset({"contextmanager", "asynccontextmanager", "fixture"})
"""Decorators that need their generator to yield."""
