"""Loads the TOML files beside this one. A call or decorator is matched by its last name."""

import tomllib
from importlib import resources

import msgspec
from msgspec import Struct


class Framework(Struct, frozen=True, forbid_unknown_fields=True):
    inert_decorators: frozenset[str] = frozenset()
    """Decorators that neither call nor register what they decorate."""
    inert_bases: frozenset[str] = frozenset()
    """Outside classes that call no ordinary method of their subclasses."""
    inert_keys: frozenset[str] = frozenset()
    """Keys of an options object that make their classes available without using them."""
    wrappers: frozenset[str] = frozenset()
    """Calls that return the function that they are given, and do not call it."""
    injectors: frozenset[str] = frozenset()
    """Calls that construct the class that they are given, and do no more."""
    watchers: frozenset[str] = frozenset()
    """Calls whose last argument only lists what they depend on."""
    scalars: frozenset[str] = frozenset()
    """Calls whose result holds nothing of what they are given."""
    views: frozenset[str] = frozenset()
    """Class decorators that take a selector and a template."""
    hooks: frozenset[str] = frozenset()
    """Methods that run when a view is shown."""

    holders: frozenset[str] = frozenset()
    """Calls that make a piece of state."""
    pairs: frozenset[str] = frozenset()
    """Calls that return a piece of state and its setter."""
    reducers: frozenset[str] = frozenset()
    """Like `pairs`, where the first argument computes each next value."""
    adds: frozenset[str] = frozenset()
    removes: frozenset[str] = frozenset()
    replaces: frozenset[str] = frozenset()
    """With `adds` and `removes`, the methods that change their receiver."""
    changes_argument: frozenset[str] = frozenset()
    """Functions that change their first argument."""
    effects: frozenset[str] = frozenset()
    """Methods that change state which lives outside the program."""
    makes: frozenset[str] = frozenset()
    """Calls that create an object outside the program, such as a DOM element."""
    looks_up: frozenset[str] = frozenset()
    """Methods that return a part of their receiver, rather than a copy."""
    boxes: frozenset[str] = frozenset()
    """Properties that are the whole content of their receiver, like a ref's `current`."""
    common: frozenset[str] = frozenset()
    """Other methods of built-in types. They are never resolved to the project by name alone."""


def _declared() -> Framework:
    """Merge all the files, since one framework rarely gives a name of another a new meaning."""
    files = (file for file in resources.files(__package__).iterdir() if file.name.endswith(".toml"))
    each = [msgspec.convert(tomllib.loads(file.read_text("utf-8")), Framework) for file in files]
    fields = Framework.__struct_fields__
    return Framework(*(frozenset().union(*(getattr(f, name) for f in each)) for name in fields))


KNOWN = _declared()
