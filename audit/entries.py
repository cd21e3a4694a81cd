"""Where a demo starts."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ..core.facts import (
    NOTHING,
    Action,
    Call,
    Constant,
    FileFacts,
    Imported,
    Kind,
    Step,
    Symbol,
    last_name,
    walk,
)
from ..core.files import matcher
from ..project.manifests import files_named, manifest, strings, table
from ..rules.frameworks.catalogue import KNOWN, Framework, frameworks, merged
from .extract.builder import reference
from .link.flow import Flow
from .link.modules import Modules

_MAIN_GUARD = re.compile(rb"^if __name__ *==|require\.main|import\.meta\.main|\A#!", re.MULTILINE)
_PROGRAM_FILE = re.compile(r"(^|/)(__main__|app|cli|main|manage|run|server|shell)\.\w+$")
_FRONT_FILE = re.compile(r"(^|/)_?(app|cli|commands|console|main|repl|server|shell|t?ui)\.py$")
_PROGRAM_FOLDER = re.compile(r".+/(app|cli|server|ui|web|webapp)/")
_DOTTED_PATH = re.compile(r"([\w.]+)[.:](\w+)")
_matcher = cache(matcher)


def applicable(files: Iterable[FileFacts]) -> Framework:
    """What the frameworks that these files import do by themselves."""
    imported = {i.module.partition(".")[0] for facts in files for i in facts.imports}
    imported |= {name.partition("/")[0] for name in imported}
    return merged(tuple(f for f in frameworks() if not f.packages or f.packages & imported))


def is_program(modules: Modules, facts: FileFacts, framework: Framework) -> bool:
    """Whether a file inside a package starts a program of its own."""
    path = facts.module.file
    named = _PROGRAM_FILE.search(path) is not None
    if path.endswith("__main__.py") or _matcher(framework.entry_files)(path):
        return True
    if named and _MAIN_GUARD.search(modules.project.read(path) or b""):
        return True
    steps = facts.steps if named else (s for s in facts.steps if s.scope is facts.module)
    calls = (part for step in steps for part in walk(step.value) if isinstance(part, Call))
    return any(last_name(call) in framework.starts for call in calls)


def with_their_fronts(modules: Modules, programs: Sequence[str], paths: Sequence[str]) -> list[str]:
    """A `__main__.py` often only hands over to a `cli.py`, which nothing else imports."""

    def imported_by(files: Iterable[str]) -> set[str]:
        imports = [i for path in files for i in modules.facts(path).imports]
        found = {path for i in imports for path in modules.paths(i)}
        return found | {target.file for i in imports for target in modules.targets(i)}

    mains = (path for path in programs if path.endswith("__main__.py"))
    fronts = set(filter(_FRONT_FILE.search, imported_by(mains))).intersection(paths)
    if fronts:
        fronts -= imported_by(set(paths) - fronts - set(programs))
    return sorted({*programs, *fronts})


def with_their_folders(programs: Sequence[str], paths: Sequence[str]) -> list[str]:
    """A program in a folder such as `cli/` has all of that folder."""
    folders = tuple(found[0] for path in programs if (found := _PROGRAM_FOLDER.match(path)))
    return [path for path in paths if path in programs or path.startswith(folders)]


def entry_points(modules: Modules, demo: Sequence[FileFacts], framework: Framework) -> list[Step]:
    """A step for each variable that a framework, a manifest or a convention hands to a caller."""
    is_entry = matcher(framework.entry_files)
    imported = {path for facts in demo for i in facts.imports for path in modules.paths(i)}
    commands = set(_commands(modules))
    steps = []
    for facts in demo:
        module, path = facts.module, facts.module.file
        names = sorted({*framework.entry_names, *(() if path in imported else ["default"])})
        for variable in (
            public(facts) if is_entry(path) or path in commands else _named(facts, names)
        ):
            handed = Call(NOTHING, [reference(variable)], variable.start)
            steps.append(Step(Action.TEST, None, handed, module, module, path, variable.start))
    return steps


def named_by_strings(
    flow: Flow, demo: Sequence[FileFacts], framework: Framework
) -> Iterator[Symbol]:
    """What a settings file or a manifest names by its dotted path."""
    project, names_paths = flow.modules.project, matcher(framework.path_files)
    for facts in demo:
        if names_paths(facts.module.file):
            texts = (p for step in facts.steps for p in walk(step.value) if isinstance(p, Constant))
            yield from _at_paths(flow, (text.text for text in texts), facts.module.file)
    for path in files_named(project, "pyproject.toml"):
        declared = table(manifest(project, path), "project")
        scripts = [declared.get(key) for key in ("scripts", "gui-scripts", "entry-points")]
        yield from _at_paths(flow, strings(scripts), f"{path}.py")


def public(facts: FileFacts) -> list[Symbol]:
    """The variables that a file offers to others, without those that it merely imports."""
    own = [v for name, v in facts.exports.items() if name[:1] != "_" and not v.imports]
    return [*own, facts.module.bases] if facts.module.bases else own


def exposed(flow: Flow, variables: Iterable[Symbol]) -> list[Symbol]:
    """What outside code can run once it has these variables."""
    found = dict.fromkeys(variables)
    pending = list(found)
    for symbol in pending:
        inner = list(flow.held(symbol))
        if symbol.kind is Kind.OBJECT:
            inner += [m for name, m in symbol.members.items() if name not in KNOWN.inert_keys]
        elif symbol.kind in (Kind.CLASS, Kind.INSTANCE):
            members = flow.members(symbol, "*")
            inner += [m for m in members if not m.name.startswith("_") or m.name.endswith("__")]
        fresh = [other for other in inner if other not in found]
        found.update(dict.fromkeys(fresh))
        pending += fresh
    return pending


def _named(facts: FileFacts, names: Iterable[str]) -> list[Symbol]:
    return [facts.exports[name] for name in names if name in facts.exports]


def _commands(modules: Modules) -> Iterator[str | None]:
    for path in files_named(modules.project, "package.json"):
        package = manifest(modules.project, path)
        for entry in strings([package.get("bin"), package.get("main")]):
            place = posixpath.normpath(posixpath.join(posixpath.dirname(path), entry))
            yield modules.script.file_at(place)


def _at_paths(flow: Flow, texts: Iterable[str], file: str) -> list[Symbol]:
    paths = filter(None, map(_DOTTED_PATH.fullmatch, texts))
    targets = [
        t for path in paths for t in flow.modules.targets(Imported(path[1], path[2], file, 0))
    ]
    return exposed(flow, map(flow.modules.origin, targets))
