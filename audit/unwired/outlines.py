"""Reads a file's outline: its definitions, and the names that each of them uses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from ...core.model.audit import CodeKind
from ...core.source import Source
from ...languages.naming import Declaration, Naming
from ...languages.registry import grammar_for, language_for
from ...languages.syntax import captures, parse, text

_WORD = re.compile(r"""[.:/'"`]?[^\W\d]\w*+""")
MARKS = """.:/'"`"""
_BLANKS = re.compile(rb"  ++")
_NAME = re.compile(r"\w+")
_PREFIX = re.compile(r"""["'`](\w{2,}+)(?:\$?\{|%s|["']\s*+\+)""")
_SUFFIX = re.compile(r"""(?:\}|%s|\+\s*+["'])([_A-Z]\w{2,}+)["'`]""")


@dataclass(eq=False)
class Definition:
    """A module, or a class or function that is not inside a function. Compared by identity."""

    file: str
    name: str
    """The qualified name, as in `Cart.add`. A module's is its path."""
    kind: CodeKind
    line: int
    """The line of its name."""
    lines: range
    parent: "Definition | None" = None
    word: str = ""
    """The word by which code refers to it."""
    is_public: bool = True
    is_hooked: bool = False
    is_global: bool = False
    is_test: bool = False
    bases: tuple[str, ...] = ()
    holders: tuple[str, ...] = ()
    """`Declaration` explains these six."""
    code: str = field(default="", repr=False)
    """Its own text, without comments, imports and the definitions inside it."""

    def lineage(self) -> Iterator["Definition"]:
        """Itself and those that enclose it, innermost first."""
        yield self
        if self.parent:
            yield from self.parent.lineage()


@dataclass(frozen=True)
class Outline:
    module: Definition
    definitions: tuple[Definition, ...] = ()
    """Outer before inner, without the module."""
    naming: Naming | None = None
    """None for a file that was not parsed."""
    imports: str = ""
    """The text of its import statements and export lists."""
    runs: bool = False
    aliases: tuple[Definition, ...] = ()
    """One for each `name as alias` in an import. Its code is the name, and then the statement."""


def words(code: str) -> tuple[set[str], set[str]]:
    """The bare words, and those that follow a dot or a quote and so need no import."""
    found = set(_WORD.findall(code))
    marked = {word for word in found if word[0] in MARKS}
    return found - marked, {word[1:] for word in marked}


def affixes(code: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The starts and the ends of computed names, as in `f"on_{event}"`."""
    return tuple(_PREFIX.findall(code)), tuple(_SUFFIX.findall(code))


def unparsed(path: str, content: str) -> Outline:
    """The outline of a file that is only searched for words."""
    lines = range(1, content.count("\n") + 2)
    return Outline(Definition(path, path, "module", 1, lines, code=content))


def outline_of(source: Source, naming: Naming) -> Outline:
    """A file with a syntax error is not parsed, since the error may hide any use."""
    root = parse(source)
    if root.has_error:
        return unparsed(source.path, source.text)
    captured = captures(_grammar(source), naming.query, root)
    module = Definition(source.path, source.path, "module", 1, range(1, source.line_count + 1))
    declared = list(_defined(source, naming.declarations(root), module))
    blanks = [*captured.get("prose", ()), *captured.get("import", ())]
    for definition, declaration in declared:
        is_attached = declaration.receiver and definition.parent is not module
        blanks += filter(None, (declaration.name, declaration.receiver if is_attached else None))
    _share_out(_blanked(source.data, blanks), module, declared)
    renamed = _NAME.findall(" ".join(map(text, captured.get("renamed", ()))))
    module.code += "".join(f" .{word}" for word in renamed)
    return Outline(
        module,
        tuple(definition for definition, _ in declared),
        naming,
        imports="\n".join(map(text, captured.get("import", ()))),
        runs=bool(naming.modules and naming.modules.runs(root)),
        aliases=tuple(_alias(node, module) for node in captured.get("alias", ())),
    )


def _alias(node: Node, module: Definition) -> Definition:
    name, alias = (text(node.child_by_field_name(field)) for field in ("name", "alias"))
    statement = node
    while statement.parent and not statement.type.endswith("_statement"):
        statement = statement.parent
    code = f"{name} {text(statement)}"
    return Definition(module.file, alias, "object", 1, range(0), module, alias, code=code)


def _grammar(source: Source) -> str:
    embedded = language_for(source.path).syntax.embedded
    found = embedded(source, source.data) if embedded else None
    return found.grammar if found else grammar_for(source.path).name


def _defined(
    source: Source, declarations: Iterable[Declaration], parent: Definition
) -> Iterator[tuple[Definition, Declaration]]:
    types: dict[str, Definition] = {}
    for one in sorted(declarations, key=lambda one: one.receiver is not None):
        owner, name = types.get(text(one.receiver), parent), text(one.name)
        prefix = text(one.receiver) if owner.kind == "module" else owner.name
        word = max(_NAME.findall(name), key=len, default="")
        definition = Definition(
            source.path,
            f"{prefix}.{name}" if prefix else name,
            "method" if prefix and one.kind == "function" else one.kind,
            source.line_at(one.name.start_byte),
            range(source.line_at(one.start), source.line_at(one.end - 1) + 1),
            owner,
            word,
            is_public=one.is_public,
            is_hooked=one.is_hooked or not word[:1].isidentifier(),
            is_global=one.is_global or bool(prefix),
            is_test=one.is_test,
            bases=tuple(one.bases),
            holders=tuple(one.holders),
        )
        if one.kind == "class":
            types[name] = definition
        yield definition, one
        yield from _defined(source, one.members, definition)


def _blanked(data: bytes, nodes: Iterable[Node]) -> bytearray:
    blanked = bytearray(data)
    for node in nodes:
        blanked[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return blanked


def _share_out(
    data: bytearray, module: Definition, declared: list[tuple[Definition, Declaration]]
) -> None:
    """Give each definition its text, innermost first, and leave the rest to the module."""
    for definition, one in sorted(declared, key=lambda pair: pair[1].end - pair[1].start):
        for start, end in ((one.start, one.end), *(node.byte_range for node in one.attached)):
            definition.code += _without_blanks(data[start:end]) + "\n"
            data[start:end] = b" " * (end - start)
    module.code = _without_blanks(data)


def _without_blanks(data: bytearray) -> str:
    """Blanks are most of the text by now, and would slow every search of it."""
    return _BLANKS.sub(b" ", data).decode()
