"""Finding whether a test itself uses a new name, or only other code in its file does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from ..core.source import Source
from ..languages.dialect import dialect_of
from ..languages.syntax import ancestors, descendants, parse, text
from ..languages.testcases import Case
from ..project.cases import cases_in

_WORD = re.compile(r"[\w$]+")
_FOREIGN = re.compile(r"""(?:\.|::|, ?['"]|require\(['"][^'"]*/)([\w$]+)""")
_DEFINITIONS = (
    *("function_definition", "function_declaration", "class_definition", "class_declaration"),
    *("variable_declarator", "assignment", "assignment_expression"),
)


@dataclass(frozen=True, slots=True)
class _Binding:
    name: str
    start: int
    foreign: frozenset[str]
    """The names that it takes from another module or an object."""
    words: frozenset[str] = frozenset()


def uses_any(case: Case, names: frozenset[str]) -> bool:
    """Whether a test uses a name directly, by an alias, or through a helper in its file."""
    own = case.source.slice(case.start, case.end)
    inside = (b for b in _bindings(case.source) if case.start <= b.start < case.end)
    if names & set(_FOREIGN.findall(own)) or any(names & b.foreign for b in inside):
        return True
    return not _leading_to(case.source, names).isdisjoint(_WORD.findall(own))


@lru_cache(maxsize=16)
def _leading_to(source: Source, names: frozenset[str]) -> set[str]:
    """Return the file's top-level names that lead to any of `names`.

    A test's local variable with the same spelling does not count.
    """
    spans = [range(case.start, case.end) for case in cases_in(source)]
    shared = [b for b in _bindings(source) if not any(b.start in span for span in spans)]
    in_scope = dialect_of(source.path).compiled or b"import *" in source.data
    found = set(names) if in_scope else set()
    while more := {b.name for b in shared if b.words & found or b.foreign & names} - found:
        found |= more
    return found


@lru_cache(maxsize=16)
def _bindings(source: Source) -> list[_Binding]:
    return [binding for node in descendants(parse(source)) for binding in _bound_by(node)]


def _bound_by(node: Node) -> Iterator[_Binding]:
    field = node.child_by_field_name

    def imported(name: Node | None, original: str) -> _Binding:
        return _Binding(text(name), node.start_byte, frozenset(_WORD.findall(original)))

    if node.type in ("aliased_import", "import_specifier", "pair_pattern"):
        original = field("name") or field("key")
        yield imported(field("alias") or field("value") or original, text(original))
    elif node.type == "shorthand_property_identifier_pattern":
        yield imported(node, text(node))
    elif node.type == "import_statement" and field("source"):
        # A default or namespace import stands for its module.
        module = text(field("source")).rpartition("/")[2].partition(".")[0]
        for name in descendants(node):
            if name.type == "identifier" and name.parent and name.parent.type != "import_specifier":
                yield imported(name, module)
    elif node.type in ("import_statement", "import_from_statement"):
        yield from (imported(name, text(name)) for name in node.children_by_field_name("name"))
    elif node.type in _DEFINITIONS and not _is_local(node):
        value = text(field("body") or field("value") or field("right"))
        target = text(field("name") or field("left")).rpartition(".")[2]
        foreign, words = frozenset(_FOREIGN.findall(value)), frozenset(_WORD.findall(value))
        yield _Binding(target, node.start_byte, foreign, words)


def _is_local(node: Node) -> bool:
    target = node.child_by_field_name("name") or node.child_by_field_name("left")
    declares = node.type != "assignment_expression" and "." not in text(target)
    return declares and any(above.type.startswith("function_de") for above in ancestors(node))
