"""Which functions an edit of a file lies in."""

from collections.abc import Iterator, Sequence

from ...core.source import Source
from ...languages.probes import Site
from ...languages.registry import language_for
from ...languages.syntax import parse
from .probes import ProbedFile

_Body = tuple[Site, list[Site]]
"""A function, and those inside it."""


def edited_functions(file: ProbedFile, edited: Source) -> set[int] | None:
    """Their numbers. None if the edit may have an effect before any of them is called."""
    root = parse(edited)
    if root.has_error:
        return None
    sites = language_for(edited.path).probing().sites(edited, root)
    new = sorted(sites, key=lambda site: (site.start, -site.end))
    found = _differing(file.source.data, [*file.sites.values()], edited.data, new)
    return None if found is None else {n for n, site in file.sites.items() if site in found}


def _differing(
    old: bytes, old_sites: list[Site], new: bytes, new_sites: list[Site], at: Sequence[Site] = ()
) -> set[Site] | None:
    """Compare two files, or the two bodies `at`. None if they differ outside their functions."""
    before, after = _outermost(old_sites), _outermost(new_sites)
    if [*_outline(old, before, at[:1])] != [*_outline(new, after, at[1:])]:
        return None
    found: set[Site] = set()
    for (was, inner), (now, new_inner) in zip(before, after, strict=True):
        if old[was.start : was.end] != new[now.start : now.end]:
            deeper = _differing(old, inner, new, new_inner, (was, now))
            found |= {was, *inner} if deeper is None else deeper
    return found


def _outermost(sites: list[Site]) -> list[_Body]:
    bodies: list[_Body] = []
    for site in sites:
        if bodies and site.start < bodies[-1][0].end:
            bodies[-1][1].append(site)
        else:
            bodies.append((site, []))
    return bodies


def _outline(data: bytes, bodies: list[_Body], around: Sequence[Site]) -> Iterator[bytes | bool]:
    start, end = (around[0].start, around[0].end) if around else (0, len(data))
    for site, _ in bodies:
        yield from (data[start : site.start], site.is_generator)
        start = site.end
    yield data[start:end]
