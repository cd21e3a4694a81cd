"""The neutral values of TypeScript and JavaScript, with a second one where a type has it."""

_BOOLEAN = ("false", "true")
_NUMBER = ("0", "1")
_STRING = ('""', '"A"')
_ARRAY = ("[]",)

NOTHING = ("undefined",)

SCALARS: dict[str, tuple[str, ...]] = {
    "boolean": _BOOLEAN,
    "number": _NUMBER,
    "bigint": ("BigInt(0)", "BigInt(1)"),
    "string": _STRING,
    "void": NOTHING,
    "undefined": NOTHING,
    "null": ("null",),
}
"""By the name of a type. Any other type prefers an argument of that type, unchanged."""

TYPES: dict[str, tuple[str, ...]] = {
    **SCALARS,
    **dict.fromkeys(("Array", "ReadonlyArray", "Iterable"), _ARRAY),
    **dict.fromkeys(("Set", "ReadonlySet"), ("new Set()",)),
    **dict.fromkeys(("Map", "ReadonlyMap"), ("new Map()",)),
    **dict.fromkeys(("Record", "Partial", "object"), ("{}",)),
    **dict.fromkeys(("Iterator", "IterableIterator"), ("[].values()",)),
    **dict.fromkeys(("ReactNode", "ReactElement"), ("null",)),
    "Promise": ("Promise.resolve()",),
    "this": ("this",),
}

NODES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("true", "false", "type_predicate"), _BOOLEAN),
    **dict.fromkeys(("string", "template_string", "template_literal_type"), _STRING),
    **dict.fromkeys(("number", "update_expression"), _NUMBER),
    **dict.fromkeys(("array_type", "readonly_type"), _ARRAY),
    **dict.fromkeys(("jsx_element", "jsx_self_closing_element"), ("null",)),
    "this": ("this",),
}
"""By the grammar's name for an expression or a type."""

OPERATORS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("!", "delete", "in", "instanceof"), _BOOLEAN),
    **dict.fromkeys(("==", "===", "!=", "!==", "<", "<=", ">", ">="), _BOOLEAN),
    **dict.fromkeys(("-", "*", "/", "%", "**"), _NUMBER),
}

MEMBERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("has", "includes", "some", "every", "test", "delete", "Boolean"), _BOOLEAN),
    **dict.fromkeys(("startsWith", "endsWith"), _BOOLEAN),
    **dict.fromkeys(("indexOf", "findIndex", "Number"), _NUMBER),
    **dict.fromkeys(("round", "floor", "ceil", "min", "max", "abs"), _NUMBER),
    **dict.fromkeys(("join", "trim", "toString", "toFixed", "stringify", "String"), _STRING),
    **dict.fromkeys(("map", "flatMap", "split", "from", "keys", "values", "entries"), _ARRAY),
}
"""For a function with no annotation, by the last name in what it returns."""

REARRANGERS = frozenset({"sort", "toSorted", "filter", "slice", "reverse", "toReversed", "concat"})
"""Array methods whose neutral result is the array itself."""

WRAPPERS = frozenset({"useCallback", "freeze"})
"""Calls that give back their first argument."""

COMPUTERS = frozenset({"useMemo"})
"""Calls that give what their first argument returns."""

READERS = frozenset({"signal", "computed", "createMemo"})
"""Calls that give a function, which reads a value."""

STATE_PAIRS = frozenset({"useState", "useReducer"})
"""Hooks that give a value and the function that changes it."""
