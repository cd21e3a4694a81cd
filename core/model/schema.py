"""The report's JSON Schema, generated from the model.

A field's description is the docstring below it. Those are read from the source only here, whereas
`Annotated[..., Meta(description=...)]` would be evaluated at the start of every command.
"""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from .report import SCHEMA, Report


def report_schema() -> dict[str, Any]:
    """It admits unknown fields, since a later release may add some under the same schema number."""
    generated = msgspec.json.schema(Report)
    definitions = generated["$defs"]
    definitions["Report"]["properties"]["schema"] = {"const": SCHEMA}
    for struct in set(_structs(msgspec.inspect.type_info(Report))):
        definition = definitions[struct.__name__]
        if "description" in definition:  # Python versions indent a docstring differently.
            definition["description"] = " ".join(definition["description"].split())
        if "state" in definition["properties"]:
            definition["required"] = ["state"]
        for field, text in _field_docstrings(struct):
            definition["properties"][field]["description"] = " ".join(text.split())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **generated}


def _structs(shape: msgspec.inspect.Type) -> Iterator[type]:
    """Each struct that a value of this type can hold."""
    match shape:
        case msgspec.inspect.StructType(cls=struct, fields=fields):
            yield struct
            for field in fields:
                yield from _structs(field.type)
        case msgspec.inspect.UnionType(types=members):
            for member in members:
                yield from _structs(member)
        case (
            msgspec.inspect.CollectionType(item_type=inner)
            | msgspec.inspect.DictType(value_type=inner)
        ):
            yield from _structs(inner)


def _field_docstrings(struct: type) -> Iterator[tuple[str, str]]:
    """Each field that has a docstring, with its text. Inherited fields come first."""
    for owner in reversed(struct.__mro__[: struct.__mro__.index(msgspec.Struct)]):
        (definition,) = ast.parse(inspect.getsource(owner)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                    yield field, text
