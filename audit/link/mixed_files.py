"""Separates the library's definitions from the demo's, in a file that holds both."""

import re

from ..extract.facts import FileFacts, Kind, Name, Symbol, Trait

_HEADING = re.compile(rb"^(#|//|/\*)[^\w\n]*(the |an? )?(demo|example)\b", re.I | re.MULTILINE)
_DEMO_NAME = re.compile(
    r"^(main|run|repl|cli|default)$|^(cmd|do|handle)_|(^|_)(demo|example)"
    r"|(App|Cli|CLI|Demo|Example|Page|Repl|Shell|Story)(Component)?$|^(Demo|Example)"
)


def library_names(facts: FileFacts, data: bytes) -> set[str]:
    """The declared API and all that it refers to, or all above a heading such as `# Demo`."""
    variables = {name: v for name, v in facts.module.members.items() if not v.imports}
    first = min((v.start for v in variables.values() if v.defines), default=0)
    heading = _HEADING.search(data, first)
    if heading and facts.public is None:
        return {name for name, variable in variables.items() if variable.start < heading.start()}
    mentions = _mentions(facts)
    offered = facts.public or [v.name for v in facts.exports.values() if v.defines]
    offered = offered or [name for name, variable in variables.items() if variable.defines]
    found = [name for name in offered if name in variables and _may_be_api(variables[name], facts)]
    for name in found:
        found += [other for other in mentions.get(name, ()) if other not in found]
    return set(found)


def _may_be_api(variable: Symbol, facts: FileFacts) -> bool:
    defined = variable.defines
    registered = defined and defined.kind is Kind.FUNCTION and Trait.DECORATED in defined.traits
    private = variable.name.startswith("_") and facts.public is None
    return not (registered or private or _DEMO_NAME.search(variable.name))


def _mentions(facts: FileFacts) -> dict[str, dict[str, None]]:
    found: dict[str, dict[str, None]] = {}
    for step in facts.steps:
        for part in step.expressions():
            if isinstance(part, Name) and part.symbol and part.symbol.parent is facts.module:
                found.setdefault(step.owner.outermost.name, {})[part.name] = None
    return found
