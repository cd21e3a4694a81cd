"""Switching JUnit tests off in their source, which every version of Surefire honours."""

from collections.abc import Iterable

from ....core.source import Edit, Source
from ....languages.syntax import descendants, parse, text
from .builds import class_and_method

_ANNOTATIONS = {
    b"org.junit.jupiter": "@org.junit.jupiter.api.Disabled ",
    b"org.testng": "@org.testng.annotations.Ignore ",
    b"org.junit": "@org.junit.Ignore ",
}


def disabled(source: Source, tests: Iterable[str]) -> Source:
    """Disable these tests without moving any line.

    An inherited method is not found, and still runs.
    """
    annotation = next((a for name, a in _ANNOTATIONS.items() if name in source.data), "")
    starts = set()
    for name, method in map(class_and_method, tests):
        kind = "method_declaration" if method else "class_declaration"
        wanted = method or name.replace("$", ".").rpartition(".")[2]
        for node in descendants(parse(source)):
            if node.type == kind and text(node.child_by_field_name("name")) == wanted:
                starts.add(node.start_byte)
    return source.edited(Edit(start, start, annotation) for start in starts)
