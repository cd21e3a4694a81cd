"""Reading the declarations beside this file. Calls and decorators go by their last name."""

import tomllib
from importlib import resources

import msgspec
from msgspec import Struct


class Framework(Struct, frozen=True, forbid_unknown_fields=True):
    inert_decorators: frozenset[str] = frozenset()
    inert_bases: frozenset[str] = frozenset()
    """Outside classes that call no ordinary method of their subclasses."""
    inert_keys: frozenset[str] = frozenset()
    """Keys of an options object that make their classes available without using them."""
    wrappers: frozenset[str] = frozenset()
    """Calls that hand back the function that they are given, and do not call it."""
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
    """Calls that make a new thing outside the program."""
    looks_up: frozenset[str] = frozenset()
    """Methods that return a part of their receiver, and no copy."""
    boxes: frozenset[str] = frozenset()
    """Properties that are the whole content of their receiver, like a ref's `current`."""
    common: frozenset[str] = frozenset()
    """Other methods of built-in types. On a receiver of unknown type they mean those."""


def _declared() -> Framework:
    """All files as one, since a name in any of them is rarely used for something else."""
    files = (file for file in resources.files(__package__).iterdir() if file.name.endswith(".toml"))
    each = [msgspec.convert(tomllib.loads(file.read_text("utf-8")), Framework) for file in files]
    fields = Framework.__struct_fields__
    return Framework(*(frozenset().union(*(getattr(f, name) for f in each)) for name in fields))


KNOWN = _declared()
