"""Python: stubs are appended to the module, and doctests are the tests inside its code."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import indent

from tree_sitter import Node

from ...core.source import Edit, Source
from ..dialect import Dialect, Stubbed
from ..operators import operands
from ..syntax import ancestors, captures, parse, text
from .operators import TABLE

_DEFINITIONS = ("function_definition", "class_definition")
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_KEPT_DECORATORS = re.compile(r"@(?:functools\.)?(staticmethod|classmethod|(?:cached_)?property)\b")
_READ_BY_IMPORT = ("__all__", "__getattr__", "__dir__", "__path__")
_EXCEPTION = re.compile(r"(Error|Exception|Warning)\b")
_METADATA = re.compile(r"__(all|version|version_info|author|email|license|copyright)__\b")
_TYPE_BASES = re.compile(r"\b(TypedDict|Protocol)\b")
_ENUMERATION = re.compile(r"\b(Int|Str)?(Enum|Flag)\b")
_TYPE_VALUE = re.compile(
    r"(\w+\.)?((Literal|Union|Optional|Callable|Annotated|[Dd]ict|[Ll]ist|[Tt]uple|Mapping|Sequence)"
    r"\[|(TypeVar|ParamSpec|TypeVarTuple|NewType|TypedDict)\()"
)
_SIGNATURE_ONLY = re.compile(r"@(\w+\.)?(overload|abstractmethod)")
_FOR_THE_CHECKER = re.compile(r"@(\w+\.)?(override|final|runtime_checkable|no_type_check)")
_MEMOISING = re.compile(r"@(functools\.)?(lru_cache|cache|cached_property)\b")
_ENTRY = re.compile(r"""__name__ == ["']__main__["']""")
_ATTRIBUTES = """
(assignment left: (attribute object: (identifier) @owner attribute: (identifier) @name)
  (#eq? @owner "self"))
"""
# Set from outside, a member disturbs no dataclass, model or enumeration, and overrides nothing.
_NEW_MEMBERS = """\
class _deadload_stubs:
{members}
for _deadload_name in {names!r}:
    try:
        if not hasattr({owner}, _deadload_name):
            setattr({owner}, _deadload_name, vars(_deadload_stubs)[_deadload_name])
    except (NameError, AttributeError, TypeError):
        pass
"""


class PythonDialect(Dialect):
    table = TABLE
    innermost_frame_last = True
    missing_name = re.compile(
        r"\b(ImportError|ModuleNotFoundError|NameError|AttributeError)\b|\bhasattr\(|\bgetattr\("
        r"|No module named|has no attribute|in \[?'__"
    )
    missing_package = re.compile(r"No module named '(\w+)")
    containers = frozenset({"module", "class_definition", "block"})
    types = frozenset({"type", "->", "type_alias_statement", "type_parameter"})
    reporting = re.compile(
        r"raise |assert |print\(|(help|description)=|[\w.]*(Error|Exception|\bwarn)\("
    )
    logging = re.compile(
        r"([\w.]+ = )?(logging|structlog)\.(getLogger|get_logger|basicConfig)\("
        r"|print\(.*\bfile=sys\.stderr|warnings\.warn\(",
        re.DOTALL,
    )
    raises_before = "raise BaseException"
    raises_if_true = "(({0}) and 1 / 0)"
    raises_if_false = "(({0}) or 1 / 0)"
    raises_if_unequal = "(({0}) if ({0}) == ({1}) else 1 / 0)"
    null = "None"

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        before = _declared(parse(old)) if old else {}
        stubs, names = [], set() if old else {_module_name(new.path)}
        for name, node in _declared(parse(new)).items():
            if name in _READ_BY_IMPORT:
                continue
            if name not in before:
                stubs.append(_stub(name, node))
                if node.type not in _IMPORTS or new.path.endswith("__init__.py"):
                    names.add(name)
            elif node.type == before[name].type == "class_definition":
                known = _members(before[name])
                if added := {n: m for n, m in _members(node).items() if n not in known}:
                    body = indent("".join(_stub(n, m) for n, m in added.items()), "    ")
                    stubs.append(_NEW_MEMBERS.format(members=body, names=list(added), owner=name))
                    names |= added.keys()
        if "__all__" in before and stubs:
            stubs.append(f"__all__ = [*__all__, *(globals().keys() & {sorted(names)!r})]\n")
        old = old or Source(new.path, b"")
        appended = "".join(["\n", *stubs]).encode() if stubs else b""
        return Stubbed(Source(new.path, old.data + appended, old.encoding), frozenset(names))

    def laid_over(self, old: Source | None, new: Source) -> Source | None:
        if old is None or b">>>" not in new.data:
            return old
        examples = {name: text(_docstring(body)) for name, body in _bodies(parse(new))}
        edits = []
        for name, body in _bodies(parse(old)):
            if ">>>" not in examples.get(name, "") or not body.named_children:
                continue
            if docstring := _docstring(body):
                edits.append(Edit(docstring.start_byte, docstring.end_byte, examples[name]))
            else:
                margin = " " * body.start_point.column
                edits.append(Edit(body.start_byte, body.start_byte, f"{examples[name]}\n{margin}"))
        return old.edited(edits)

    def is_inert(self, node: Node) -> bool:
        if node.type == "expression_statement":
            wordy = node.children[0].type in ("string", "concatenated_string", "ellipsis")
            return wordy or bool(_METADATA.match(text(node)))
        if node.type == "if_statement":
            return bool(_ENTRY.fullmatch(text(node.child_by_field_name("condition"))))
        return node.type in ("comment", "line_continuation", *_IMPORTS)

    def is_type(self, node: Node) -> bool:
        field = node.child_by_field_name
        match node.type:
            case "if_statement":
                return text(field("condition")).endswith("TYPE_CHECKING")
            case "class_definition":
                return bool(_TYPE_BASES.search(text(field("superclasses"))))
            case "decorated_definition":
                return any(_SIGNATURE_ONLY.fullmatch(text(each)) for each in node.named_children)
            case "decorator":
                return bool(_FOR_THE_CHECKER.fullmatch(text(node)))
            case "expression_statement" if node.children[0].type == "assignment":
                return _declares_a_type(node.children[0])
        return super().is_type(node)

    def is_tuning(self, node: Node) -> bool:
        return node.type == "decorator" and bool(_MEMOISING.match(text(node)))

    def without_cast(self, node: Node) -> Node | None:
        if node.type == "call" and text(node.children[0]) in ("cast", "typing.cast"):
            return next(reversed(operands(node.children[-1])), None)
        return None


def _declares_a_type(assignment: Node) -> bool:
    """Whether an assignment is a field with no value, a type alias, or an enumeration's member."""
    value, kind = (assignment.child_by_field_name(name) for name in ("right", "type"))
    if value is None or text(kind).endswith("TypeAlias") or _TYPE_VALUE.match(text(value)):
        return True
    owner = next((node for node in ancestors(assignment) if node.type in _DEFINITIONS), None)
    return bool(owner and _ENUMERATION.search(text(owner.child_by_field_name("superclasses"))))


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def _declared(scope: Node) -> dict[str, Node]:
    """Map each name of a module or class to the node that binds it, even under `if` or `try`."""
    found: dict[str, Node] = {}
    for node in scope.named_children:
        if node.type in _DEFINITIONS:
            found.setdefault(text(node.child_by_field_name("name")), node)
        elif node.type in ("import_statement", "import_from_statement"):
            found |= dict.fromkeys(_imported(node), node)
        elif node.type == "type_alias_statement":
            found[text(node.named_children[0]).partition("[")[0]] = node
        elif node.type == "assignment" and (left := node.child_by_field_name("left")):
            targets = left.named_children if "pattern" in left.type else [left]
            found |= {text(target): node for target in targets if target.type == "identifier"}
            found |= _declared(node)
        elif node.type.endswith(("statement", "clause", "block", "decorated_definition")):
            found = _declared(node) | found
    return found


def _imported(statement: Node) -> Iterator[str]:
    for name in statement.children_by_field_name("name"):
        yield text(name.child_by_field_name("alias") or name).partition(".")[0]
    if statement.named_children[-1].type == "wildcard_import":
        yield f"* from {text(statement.child_by_field_name('module_name'))}"


def _members(definition: Node) -> dict[str, Node]:
    assigned = captures("python", _ATTRIBUTES, definition).get("name", [])
    declared = _declared(definition.child_by_field_name("body") or definition)
    members = {text(name): name for name in assigned} | declared
    return {name: node for name, node in members.items() if not name.startswith(("__", "*"))}


def _stub(name: str, node: Node) -> str:
    if node.type == "class_definition":
        raised = _EXCEPTION.search(name + " " + text(node.child_by_field_name("superclasses")))
        members = [_stub(*member) for member in _members(node).items()]
        body = "".join([_examples(node), _function("__init__"), *members])
        return f"class {name}{'(Exception)' if raised else ''}:\n{indent(body, '    ')}"
    if node.type == "function_definition":
        decorated = node.parent and node.parent.type == "decorated_definition"
        above = text(node.parent).removesuffix(text(node)) if decorated else ""
        kept = [f"@{kind.removeprefix('cached_')}\n" for kind in _KEPT_DECORATORS.findall(above)]
        prefix = "async " if node.children[0].type == "async" else ""
        return "".join([*kept, prefix, _function(name, _examples(node))])
    if node.type in _IMPORTS:
        return _import(name, node)
    value = node.child_by_field_name("right")
    # A function stands for any value: it exists and equals nothing. But it would pass for True.
    return _function(name) if value and value.type != "true" else f"{name} = None\n"


def _function(name: str, docstring: str = "") -> str:
    return f"def {name}(*arguments, **keywords):\n{indent(docstring, '    ')}    pass\n"


def _import(name: str, statement: Node) -> str:
    """Write a guarded import of one name, which resolves to the base's code or to another stub."""
    written = dict(
        zip(_imported(statement), statement.children_by_field_name("name"), strict=False)
    )
    module = statement.child_by_field_name("module_name")
    line = f"{f'from {text(module)} ' if module else ''}import {text(written.get(name)) or '*'}"
    return f"try:\n    {line}\nexcept Exception:\n    pass\n"


def _examples(definition: Node) -> str:
    docstring = text(_docstring(definition.child_by_field_name("body") or definition))
    return f"{docstring}\n" if ">>>" in docstring else ""


def _docstring(body: Node) -> Node | None:
    first = next((node for node in body.named_children if node.type != "comment"), None)
    if first and first.type == "expression_statement" and first.children[0].type == "string":
        return first
    return None


def _bodies(body: Node, name: str = "") -> Iterator[tuple[str, Node]]:
    yield name, body
    for member, node in _declared(body).items():
        if node.type in _DEFINITIONS and (inner := node.child_by_field_name("body")):
            yield from _bodies(inner, f"{name}.{member}")


DIALECT = PythonDialect()
