"""The commands, the Python API and the report's fields keep all that each release had.

Run this file with a release's own code to write that release's `interface.txt`.
"""

import inspect
from pathlib import Path

import click
import msgspec
import pytest

import deadload
from deadload.cli import main

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
PLAIN = (str, int, float, tuple, type(None))


def of_command(command, name):
    yield name
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    for param in command.params:
        is_argument = param in arguments
        words = [f"#{arguments.index(param)}"] if is_argument else param.opts + param.secondary_opts
        traits = [
            "flag" if getattr(param, "is_flag", False) else param.type.name,
            *["optional"] * (not param.required),
            *["repeatable"] * (param.multiple or param.nargs == -1),
            *[f"default {param.default!r}"] * isinstance(param.default, PLAIN),
            *(f"choice {choice}" for choice in getattr(param.type, "choices", ())),
        ]
        yield from (f"{name} {word}: {trait}" for word in words for trait in traits)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from of_command(command.get_command(context, word), f"{name} {word}")


def of_function(function, name):
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} requires {[one.name for one in parameters if one.default is one.empty]}"
    for place, one in enumerate(parameters):
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"{name}({one.name}{default})" + f" #{place}" * (one.kind != one.KEYWORD_ONLY)


def of_type(kind, path):
    match kind:
        case msgspec.inspect.StructType() | msgspec.inspect.DataclassType():
            for field in kind.fields:
                yield from of_type(field.type, f"{path}.{field.encode_name}")
        case msgspec.inspect.UnionType():
            for one in kind.types:
                yield from of_type(one, path)
        case msgspec.inspect.LiteralType():
            yield from (f"{path} = {value}" for value in kind.values)
        case msgspec.inspect.CollectionType():
            yield from of_type(kind.item_type, f"{path}[]")
        case msgspec.inspect.DictType():
            yield from of_type(kind.value_type, f"{path}{{}}")
        case _:
            yield f"{path}: {type(kind).__name__}"


def interface():
    (group,) = (value for value in vars(main).values() if isinstance(value, click.Group))
    yield from of_command(group, "deadload")
    for name in deadload.__all__:
        yield f"deadload.{name}"
        if inspect.isfunction(function := getattr(deadload, name)):
            yield from of_function(function, name)
    for name, method in inspect.getmembers(deadload.Report, inspect.isfunction):
        yield from of_function(method, f"Report.{name}")
    yield from of_type(msgspec.inspect.type_info(deadload.Report), "report")


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_nothing_that_a_release_offered_is_gone(release):
    offered = set((release / "interface.txt").read_text(encoding="utf-8").splitlines())
    assert {"deadload check --base: text", "report.schema: IntType"} <= offered
    assert offered - set(interface()) == set()


if __name__ == "__main__":
    print("\n".join(sorted(set(interface()))))
