"""From a path to its facts."""

from collections.abc import Callable

from tree_sitter import Node

from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.javascript.components import embeds_scripts
from ...languages.syntax import language_of, syntax_errors
from .builder import Builder
from .facts import FileFacts
from .javascript.components import component_facts
from .javascript.statements import script_facts
from .python.statements import python_facts

LANGUAGES = ("python", "typescript", "javascript")


def can_read(path: str) -> bool:
    return language_of(path) in LANGUAGES or embeds_scripts(path)


def facts_of(project: Project, path: str, parse: Callable[[Source], Node]) -> FileFacts:
    """What does not parse is listed in `gaps`, and the rest is used."""

    def template(path: str) -> Source:
        if path.startswith(("../", "/")):
            raise Unreadable(f"{path} is outside the project.")
        return project.source(path)

    try:
        source = project.source(path)
    except Unreadable:
        facts = Builder(Source(path, b"")).facts
        facts.gaps.append((path, 0, 0))
        return facts
    root = parse(source)
    if language_of(path) == "python":
        facts = python_facts(source, root)
    elif embeds_scripts(path):
        facts = component_facts(source, root, template)
    else:
        facts = script_facts(source, root, template)
    facts.gaps += [(path, node.start_byte, node.end_byte) for node in syntax_errors(root)]
    return facts
