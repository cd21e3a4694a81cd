"""Python's no-ops: the body is replaced, and the signature, decorators and docstring stay."""

from collections.abc import Iterator, Mapping

import libcst as cst
from libcst.metadata import CodePosition, CodeRange, MetadataWrapper, PositionProvider

from ...core.source import Edit, Source, Unreadable
from ..function import RAISED, Function, Kind
from . import neutral as table
from .returns import FunctionScope, last_name, neutral_values, scopes_of


def functions(source: Source) -> list[Function]:
    try:
        module = cst.parse_module(source.text)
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
