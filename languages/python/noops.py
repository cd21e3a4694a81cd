"""Python's no-ops: the body is replaced, and the signature, decorators and docstring stay."""

from collections.abc import Iterator, Mapping, Set

import libcst as cst
from libcst.metadata import CodePosition, CodeRange, MetadataWrapper, PositionProvider
from tree_sitter import Node

from ...core.source import Edit, Source, Unreadable
from ..function import RAISED, Function, Kind
from ..operators import operands
from ..syntax import parse
from . import neutral as table
from .returns import FunctionScope, last_name, neutral_values, scopes_of

_HOLDERS = (
    *("function_definition", "class_definition", "decorated_definition", "if_statement"),
    *("try_statement", "with_statement", "for_statement", "while_statement", "match_statement"),
)
"""The statements in which a function can be defined. No other statement shares a line with one."""


def functions(source: Source) -> list[Function]:
    return _listed(source, source.text)


def functions_near(source: Source, lines: Set[int]) -> list[Function]:
    """libcst is slow, so it gets only the statements of the module or a class on these lines."""
    root = parse(source)
    if root.has_error:
        return functions(source)
    kept = {line for span in _spans_on(source, root, lines) for line in span}
    numbers = range(1, max(kept, default=0) + 1)
    return _listed(source, "".join(f"{source.line(n) if n in kept else ''}\n" for n in numbers))


def _spans_on(source: Source, block: Node, lines: Set[int]) -> Iterator[range]:
    for node in operands(block):
        span = range(source.line_at(node.start_byte), source.line_at(node.end_byte - 1) + 1)
        if lines.isdisjoint(span) or node.type not in _HOLDERS:
            continue
        definition = node.child_by_field_name("definition") or node
        body = definition.child_by_field_name("body")
        if definition.type != "class_definition" or not body:
            yield span
        elif inner := list(_spans_on(source, body, lines)):
            colon = next(child for child in definition.children if child.type == ":")
            yield from (range(span.start, source.line_at(colon.start_byte) + 1), *inner)


def _listed(source: Source, code: str) -> list[Function]:
    """Each function in `code` has the same lines as in the source."""
    try:
        module = cst.parse_module(code)
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        return [_function(source, scope, ranges) for scope in scopes_of(module)]
    except cst.ParserSyntaxError as error:
        place = f"{source.path}:{error.raw_line}"
        raise Unreadable(f"{place} does not parse. Correct it, or exclude the file.") from None
    except (RecursionError, KeyError):  # libcst loses a position when its stack runs out.
        raise Unreadable(f"{source.path} is nested too deeply to rewrite. Exclude it.") from None
    except cst.CSTValidationError as error:
        raise Unreadable(f"{source.path} cannot be rewritten ({error}). Exclude it.") from None


def _function(
    source: Source, scope: FunctionScope, ranges: Mapping[cst.CSTNode, CodeRange]
) -> Function:
    def offset(position: CodePosition) -> int:
        return source.offset(position.line, position.column + 1)

    def start_of(node: cst.CSTNode) -> int:
        return offset(ranges[(*getattr(node, "decorators", ()), node)[0]].start)

    node = scope.node
    statements = list(_statements(node.body))
    end = offset(ranges[statements[-1]].end)
    if node.get_docstring(clean=False) is not None:
        del statements[0]
    start, joint = (start_of(statements[0]), "") if statements else (end, "; ")
    # `except Exception` must not hide the call, and a generator must remain one.
    raising = f'raise BaseException("{RAISED}")' + ("; yield" if scope.yields else "")
    bodies = _bodies(scope)
    return Function(
        name=scope.name,
        kind=_kind(scope),
        start=start_of(node),
        end=end,
        line=ranges[node.name].start.line,
        noops=tuple(Edit(start, end, joint + body) for body in bodies),
        raising=Edit(start, end, joint + raising),
        trivial=all(map(_does_nothing, statements)) or source.slice(start, end) in bodies,
    )


def _statements(body: cst.BaseSuite) -> Iterator[cst.CSTNode]:
    for statement in body.body:
        if isinstance(statement, cst.SimpleStatementLine):
            yield from statement.body
        else:
            yield statement


def _bodies(scope: FunctionScope) -> list[str]:
    if scope.yields:
        return ["yield" if scope.decorators & table.YIELD_ONCE else "return; yield"]
    if refusal := table.REFUSALS.get(scope.node.name.value):
        return [refusal]
    return [f"return {value}" for value in neutral_values(scope)]


def _kind(scope: FunctionScope) -> Kind:
    if not scope.in_class:
        return "closure" if scope.outer else "function"
    if scope.node.name.value in table.CONSTRUCTORS:
        return "constructor"
    return "accessor" if scope.decorators & table.ACCESSORS else "method"


def _does_nothing(statement: cst.CSTNode) -> bool:
    match statement:
        case cst.Pass() | cst.Expr(cst.Ellipsis()):
            return True
        case cst.Return(None | cst.BaseNumber() | cst.SimpleString() | cst.List([]) | cst.Dict([])):
            return True
        case cst.Return(cst.Name("None" | "True" | "False" | "NotImplemented") | cst.Tuple([])):
            return True
        case cst.Raise(exc=error):
            return last_name(error) == "NotImplementedError"
    return False
