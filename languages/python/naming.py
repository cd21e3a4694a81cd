"""Python's declarations, and the ways in which it uses code without naming it."""

import re
from collections.abc import Iterator, Set

from tree_sitter import Node

from ..naming import Declaration, ModuleRules, Naming
from ..syntax import text

_INERT_DECORATOR = re.compile(
    r"@([\w.]+\.)?(staticmethod|classmethod|property|cached_property|setter|getter|deleter|cache"
    r"|lru_cache|dataclass|(async)?contextmanager|abstractmethod|overload|final|total_ordering"
    r"|runtime_checkable)\b(?!\.)|@click\.\w+"
)
# These wrap a function in a tool, which does nothing until it is handed to an agent or a server.
_TOOL_IMPORT = re.compile(
    rb"^from (?:langchain[\w.]*|claude_agent_sdk|agents|smolagents) import "
    rb"(?:\([^)]*?|[^\n]*?)\b((?:function_)?tool)\b",
    re.MULTILINE,
)
_HOLDER = re.compile(r"@(\w+)\.\w+")
_GROUP = re.compile(r"@\w+\.group\(")
_ROUTER = re.compile(r"(\w+\.)?(APIRouter|Blueprint|Typer|RouteTableDef)")
_INERT_BASE = re.compile(
    r"object|ABC|Generic|Protocol|TypedDict|NamedTuple|BaseModel|str|int|(Str|Int)?Enum"
    r"|Exception|(Value|Runtime|Type|Key)Error"
)
# Special methods, the hooks of enums and of Pydantic, and the methods of a file-like object.
_PROTOCOL = re.compile(r"_\w+_|model_\w+|read(line|able)?|write|flush|close|fileno|isatty|seek")
_BLOCKS = re.compile(r"block|(if|try|with)_statement|(elif|else|except|finally)_clause")
_COMPUTED = r"""\(\s*+(\w++)\s*+(?:\)|,\s*+(?!f?["']))"""
_INSPECTS = re.compile(rf"\b(?:getattr|getmembers|vars|dir){_COMPUTED}")


def _declarations(root: Node) -> Iterator[Declaration]:
    wrappers = {f"@{name.decode()}" for name in _TOOL_IMPORT.findall(root.text or b"")}
    yield from _inside(root, wrappers, in_class=False)
    for statement in root.named_children:
        if statement.type == "expression_statement":
            yield from _router(statement.children[0])


def _inside(parent: Node, wrappers: Set[str], *, in_class: bool) -> Iterator[Declaration]:
    for outer in parent.named_children:
        node = outer.child_by_field_name("definition") or outer
        if _BLOCKS.fullmatch(node.type):
            yield from _inside(node, wrappers, in_class=in_class)
        elif node.type in ("function_definition", "class_definition"):
            yield from _declared(outer, node, wrappers, in_class=in_class)


def _router(node: Node) -> Iterator[Declaration]:
    name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    made_by = text(value.child_by_field_name("function")) if value else ""
    if name and name.type == "identifier" and _ROUTER.fullmatch(made_by):
        yield Declaration(
            kind="router",
            name=name,
            start=node.start_byte,
            end=node.end_byte,
            is_public=not text(name).startswith("_"),
            is_global=False,
        )


def _declared(
    outer: Node, node: Node, wrappers: Set[str], *, in_class: bool
) -> Iterator[Declaration]:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if not name or not body:
        return
    decorators = [text(child) for child in outer.children if child.type == "decorator"]
    hooks = [
        one
        for one in decorators
        if not _INERT_DECORATOR.match(one) and one.partition("(")[0] not in wrappers
    ]
    is_group = any(_GROUP.match(one) for one in decorators)
    is_class, word = node.type == "class_definition", text(name)
    is_implicit = is_class or bool(_PROTOCOL.fullmatch(word)) if in_class else word[-2:] == "__"
    yield Declaration(
        kind="class" if is_class else "router" if is_group else "function",
        name=name,
        start=outer.start_byte,
        end=outer.end_byte,
        is_public=not word.startswith("_"),
        is_hooked=bool(hooks) or is_implicit,
        is_global=False,
        bases=(*hooks, *_bases(node)),
        holders=[found[1] for found in map(_HOLDER.match, hooks) if found],
        members=tuple(_inside(body, wrappers, in_class=True)) if is_class else (),
    )


def _bases(node: Node) -> Iterator[str]:
    listed = node.child_by_field_name("superclasses")
    for base in listed.named_children if listed else ():
        name = text(base).partition("[")[0].rpartition(".")[2]
        if not base.is_extra and not _INERT_BASE.fullmatch(name):
            yield name


def _runs(root: Node) -> bool:
    return any(
        node.type in ("for_statement", "while_statement", "with_statement", "try_statement")
        or (node.type == "expression_statement" and node.children[0].type in ("call", "await"))
        for node in root.named_children
    )


def _inspected(code: str) -> Iterator[str]:
    for name in set(_INSPECTS.findall(code)) - {"self", "cls"}:
        yield from re.findall(rf"(\w++) as {name}\b", code) or [name]


NAMING = Naming(
    declarations=_declarations,
    query="""
        (comment) @prose
        (expression_statement . (string) @prose .)
        [(import_statement) (import_from_statement)] @import
        (module (expression_statement
            (assignment left: (identifier) @_ (#eq? @_ "__all__")) @import))
        (import_from_statement (aliased_import) @alias)
    """,
    reflection=re.compile(
        r"""\b(?:getattr|getmembers|dir)\(\s*+(?:self|cls|sys\.modules\[\w+\])"""
        r"""\s*+(?:\)|,\s*+(?!f?["']))|\bglobals\(\)"""
    ),
    is_private_to_folder=False,
    modules=ModuleRules(
        exports_everything=True,
        bases_register=True,
        runs=_runs,
        star=re.compile(r"\bimport\s*+\*"),
        computed_import=re.compile(
            r"""\b(?:import_module|__import__|load_extension|run_module)\(\s*+(?!["'][\w.]++["']\s*+[,)])"""
            r"|\b(?:iter_modules|walk_packages|spec_from_file_location|run_path)\("
        ),
        inspected=_inspected,
        idle=lambda _: (),
    ),
    is_importable=None,
)
