"""The entry points of the call graph: the variables that external code may call."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...core.project import Project
from ...project.entries import CALLED_BY_NAME, entries_of
from ...project.imports import imported_modules, imports_of
from ...project.mentions import Mention, Mentions
from ...rules.frameworks.catalogue import KNOWN
from ..extract.builder import reference
from ..extract.facts import NOTHING, Action, CallExpr, FileFacts, FlowStep, Kind, Symbol
from ..extract.files import module_system
from .modules import Modules
from .points_to import PointsTo

_FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def entry_points(modules: Modules, programs: Sequence[FileFacts]) -> list[FlowStep]:
    """A synthetic step for each entry variable, which passes it to external code."""
    steps = []
    for variable in entry_variables(modules, programs, programs):
        module = modules.facts(variable.file).module
        handed = CallExpr(NOTHING, [reference(variable)], variable.start)
        steps.append(
            FlowStep(Action.TEST, None, handed, module, module, module.file, variable.start)
        )
    return steps


def entry_variables(
    modules: Modules, files: Sequence[FileFacts], programs: Sequence[FileFacts]
) -> list[Symbol]:
    """The variables of `files` that are named by settings, or by strings in `programs`.

    Conventional names such as `main` count too, as does the default export of a file that nothing
    imports. So do the exports of a program's file that an MDX page imports.
    """
    project, by_path = modules.project, {facts.module.file: facts for facts in files}
    paths = [facts.module.file for facts in programs]
    imported, mentions = imports_of(project).importers(paths), Mentions(project)
    named = [*entries_of(project).mentions]
    named += map(Mention, _shown_in_pages(project).intersection(paths))
    for path in paths:
        named += (mention for mention in mentions.in_code(path) if mention.file != path)
        named += (Mention(path, name) for name in CALLED_BY_NAME)
        named += () if path in imported else (Mention(path, "default"),)
    ordered = sorted(set(named), key=lambda mention: (mention.file, mention.name or ""))
    found = (
        v for file, name in ordered if file in by_path for v in _variables(by_path[file], name)
    )
    return list(dict.fromkeys(found))


def _shown_in_pages(project: Project) -> set[str]:
    imports = imports_of(project)
    return {
        path
        for page in project.files
        if page.endswith(".mdx")
        for module in imported_modules(page, _FENCED.sub("", imports.text(page)))
        for path in imports.resolve(module, page)
    }


def _variables(facts: FileFacts, name: str | None) -> Iterator[Symbol]:
    if name is None:
        yield from public(facts)
    elif name in facts.exports:
        yield facts.exports[name]


def public(facts: FileFacts) -> list[Symbol]:
    """The variables that a file offers to others, without those that it merely imports."""
    implicit = module_system(facts.module.file).has_implicit_exports
    named = (v for name, v in facts.exports.items() if name[:1] != "_")
    own = [variable for variable in named if not (variable.imports and implicit)]
    return [*own, facts.module.bases] if facts.module.bases else own


def exposed(points_to: PointsTo, variables: Iterable[Symbol]) -> list[Symbol]:
    """Every symbol that external code can reach through these variables and their members."""
    found = dict.fromkeys(variables)
    pending = list(found)
    for symbol in pending:
        inner = list(points_to.held(symbol))
        if symbol.kind is Kind.OBJECT:
            inner += [m for name, m in symbol.members.items() if name not in KNOWN.inert_keys]
        elif symbol.kind in (Kind.CLASS, Kind.INSTANCE):
            members = points_to.members(symbol, "*")
            inner += [m for m in members if not m.name.startswith("_") or m.name.endswith("__")]
        fresh = [other for other in inner if other not in found]
        found.update(dict.fromkeys(fresh))
        pending += fresh
    return pending
