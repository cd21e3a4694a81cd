"""Rust keeps tests among its code, so only attributes tell the two apart."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from tree_sitter import Node

from ...core.source import Source, Unreadable
from ..syntax import ancestors, descendants, parse, text

_FOR_TESTS = re.compile(
    r"#!?\[(cfg\((all\((.*,)?)?(test|kani)[,)]"
    r"|(\w+::)*(test|bench|rstest|quickcheck|proptest|test_case|proof)[(\]])"
)
_PATH = re.compile(r'#\[path="(.+)"\]')


def leading(node: Node) -> Iterator[Node]:
    """The attributes and comments above an item, nearest first."""
    before = node.prev_named_sibling
    while before and (before.type == "attribute_item" or before.is_extra):
        yield before
        before = before.prev_named_sibling


def is_test_item(node: Node) -> bool:
    """Whether an item, a statement or a whole file is compiled only for tests."""
    if node.type == "attribute_item" or node.is_extra:
        return False
    return any(map(_FOR_TESTS.match, _attributes(node)))


def test_modules(
    paths: Iterable[str], read: Callable[[str], bytes | None]
) -> Callable[[str], bool]:
    """Whether a file belongs to a module that is declared as `#[cfg(test)] mod name;`."""
    places: list[str] = []
    for path in paths:
        if path.endswith(".rs") and b"test" in (data := read(path) or b""):
            with suppress(Unreadable):
                places += _declared_for_tests(Source.decode(path, data))
    return lambda path: path.startswith(tuple(places))


def _attributes(node: Node) -> list[str]:
    inside = node.child_by_field_name("body") if node.type == "mod_item" else node
    is_module = inside and node.type in ("mod_item", "source_file")
    own = inside.named_children if inside and is_module else []
    found = [*leading(node), *(child for child in own if child.type == "inner_attribute_item")]
    return ["".join(text(each).split()) for each in found]


def _declared_for_tests(source: Source) -> Iterator[str]:
    file = PurePosixPath(source.path)
    folder = file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    for node in descendants(parse(source)):
        if node.type != "mod_item" or node.child_by_field_name("body"):
            continue
        chain = [each for each in (node, *ancestors(node)) if each.type == "mod_item"]
        if any(map(is_test_item, chain)):
            place = folder.joinpath(*(text(m.child_by_field_name("name")) for m in chain[::-1]))
            yield from (f"{place}.rs", f"{place}/")
            yield from (str(file.parent / m[1]) for m in map(_PATH.match, _attributes(node)) if m)
