"""Weighs the evidence that a fragment of a demo is a copy of one of the library.

It is a logistic model of three questions: ought this demo to use the original, does the fragment do
work of its own, and is that work like the original's? A strong answer makes up for a weak one,
with one limit. Most demos have work of their own, so it counts only as far as it may be the
original's: because the demo is about the original, or because the two resemble each other.

The weights started from a fit to a development set of model-written rewrites, and were then
adjusted until none of its honest demos was accused. `removed` and `namesake` are set by judgement
alone.
"""

from typing import NamedTuple


class Signs(NamedTuple):
    """One value for each sign of a copy. Most run from 0 to 1."""

    titled: float
    """The demo is named for the original, and does not reach it."""
    namesake: float
    """The fragment or its state has the name of an unused original, and this likeness to it."""
    hinted: float
    """The original's name is a part of the demo's, or the demo constructs it and never uses it."""
    removed: float
    """The change took the original out of the demo."""
    usual: float
    """The share of like demos beside it that use the original."""
    bare: float
    """The demo uses no code of the library, while this share of its siblings do."""
    unshown: float
    """No demo reaches the original. It is up to 2 if they reach all the others."""
    wording: float
    """The share of the original's vocabulary in the demo's text."""
    reached: float
    """It refers to the original or to code that does, and so may mirror the original's state."""
    busy: float
    """The logarithm of the number of the demos' definitions that do much work."""
    chance: float
    """How like the original other demos are."""
    product: float
    """It is no namesake, and is part of an application, whose parts often come in families."""

    keeps: float
    """The fragment keeps state."""
    computes: float
    """It derives that state from its old value."""
    work: float
    """The logarithm of the weight of its operations."""
    client: float
    """The logarithm of the weight of its uses of the library that the original does not have."""

    same_kind: float
    """Both keep state, or neither does."""
    operations: float
    """With the next two, the likeness of each family of the fingerprints."""
    platform: float
    library: float
    lead: float
    """How much more it is like this original than like any in another file."""


_PRIOR = -8.3
_WEIGHTS = Signs(
    titled=3,
    namesake=4.5,
    hinted=1.5,
    removed=5,
    usual=2.8,
    bare=2.8,
    unshown=0.7,
    wording=2.8,
    reached=-3,
    busy=-0.6,
    chance=-1.6,
    product=-2,
    keeps=1.9,
    computes=1.1,
    work=1.5,
    client=-2.4,
    same_kind=0.9,
    operations=1.8,
    platform=3.2,
    library=1.2,
    lead=1.6,
)
_RESEMBLES = 0.4
"""The sum of the three likenesses from which a fragment's own work counts in full."""


def log_odds(signs: Signs) -> float:
    """Above zero, the fragment is taken for a copy."""
    likeness = signs.operations + signs.platform + signs.library
    share = max(signs.titled, signs.removed, min(likeness / _RESEMBLES, 1))
    if share < 1:
        signs = signs._replace(
            keeps=share * signs.keeps, computes=share * signs.computes, work=share * signs.work
        )
    return _PRIOR + sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
