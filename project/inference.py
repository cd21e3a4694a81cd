"""Inferring a project's library and demos from the roles in each package, without settings.

A project is an application if it has a program, and no program shows a library that is offered to
others. These offer nothing to others: a private member of a workspace, unless an example uses it; a
folder inside a program, such as `src/lib/`; and a Python package that is started, and whose
`__init__.py` gathers fewer than two names. With no manifest, the library is each Python package,
`lib/` folder or folder with an index that imports no program. Beside a library and its demos, a
private site or tool that has no part in either is neither.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass

from ..core.project import Project
from .demos import documented_demos, examples_among, hidden_demos, imports_any
from .entries import entries_of
from .imports import imports_of, is_source
from .packages import Package, package_of, packages_of
from .roles import Roles, roles_in
from .support import is_foreign

_INLINE_SCRIPT = re.compile(r"<script\b[^>]{0,400}>\s*+[^<\s]", re.IGNORECASE)
_DECLARES_API = re.compile(
    r"^__all__\b|^class (?s:.*)^class |^export class |^module\.exports", re.M
)


@dataclass(frozen=True)
class Inference:
    """The inferred roles. The fields mean the same as those of `Layout`."""

    library: Set[str] = frozenset()
    demo: Set[str] = frozenset()
    api: Set[str] = frozenset()
    commands: Set[str] = frozenset()
    aside: Set[str] = frozenset()
    is_application: bool = False
    apart: Set[str] = frozenset()


def infer(project: Project, own: set[str], support: set[str], tests: set[str]) -> Inference:
    """Infer the roles of `own`, the source files that are neither support nor tests."""
    examples = examples_among(project, own, support)
    by_package = _by_package(project, filter(is_source, own - examples))
    roles = {one: roles_in(project, one, files, examples) for one, files in by_package.items()}
    offered = {one for one in roles if _is_published(project, one, roles[one], examples)}
    published = {path for one in offered for path in roles[one].library}
    shows = _shows(project, published)

    demo = set(examples)
    users = {one for one in roles.keys() - offered if any(map(shows, roles[one].programs))}
    for package, found in roles.items():
        demo.update(by_package[package] if package in users else found.programs)
    demo -= _assets(demo - examples, published)
    library = own - demo
    is_minified = imports_of(project).is_minified
    candidates = {p for p in support | tests if not (is_foreign(p) or is_minified(p))}
    aside = hidden_demos(project, published, demo, candidates)
    aside |= documented_demos(project, published, candidates - tests)
    demo |= aside

    code = [path for path in demo if is_source(path) and has_code(project, path)]
    if not library and len(code) == 1 and _is_also_a_library(imports_of(project).text(code[0])):
        return Inference(set(code), set(code))
    commands = {path for found in roles.values() for path in found.commands} & library
    is_shown = any(map(shows, _showcases(project, demo, by_package, shows) | examples | aside))
    others = {one: roles[one] for one in roles.keys() - offered - users} if is_shown else {}
    apart = _apart(project, others, published | demo, examples | aside, support - demo)
    return Inference(
        library=library - apart,
        demo=demo - apart,
        apart=apart,
        api={path for one in offered for path in roles[one].api},
        commands=commands - apart,
        aside=aside | (examples & support),
        is_application=bool(code or commands) and not is_shown,
    )


def has_code(project: Project, path: str) -> bool:
    """Whether a file has code of its own. An HTML page that only loads scripts has none."""
    is_page = path.endswith((".html", ".htm"))
    return not is_page or _INLINE_SCRIPT.search(imports_of(project).text(path)) is not None


def _apart(
    project: Project,
    others: Mapping[Package, Roles],
    shown: Set[str],
    examples: Set[str],
    support: Set[str],
) -> set[str]:
    """Return the files of the private packages that neither the library nor its demos import.

    Such a package is a site if it has a program and no API, and a tool if support files import it.
    Any other may be a library that the demos ought to use.
    """
    imports, found = imports_of(project), set[str]()
    for package, roles in others.items():
        if package.package_json.private and not any(map(package.holds, examples)):
            files = roles.library | roles.programs
            is_site = bool(roles.programs) and not roles.is_declared
            if (is_site or imports_any(project, support, files)) and files.isdisjoint(
                imports.closure(shown - files)
            ):
                found |= files
    return found


def _showcases(
    project: Project,
    demo: set[str],
    files: Mapping[Package, list[str]],
    shows: Callable[[str], bool],
) -> set[str]:
    """Return the entry points of the programs that might be demos.

    The programs of a package that installs a command are its product, so they are left out. If such
    a package is all programs and uses the library, the project is an application and has no demos.
    """
    entries = entries_of(project)
    products = {one: own for one, own in files.items() if entries.commands.intersection(own)}
    installed = (own for one, own in products.items() if one.package_json.bin)
    if any(demo.issuperset(own) and any(map(shows, own)) for own in installed):
        return set()
    return (demo & (entries.starts | entries.runnable) or demo).difference(*products.values())


def _assets(paths: set[str], published: set[str]) -> set[str]:
    """The scripts and pages that a Python library carries inside its package."""
    folders = tuple(p.removesuffix("__init__.py") for p in published if p.endswith("/__init__.py"))
    return {path for path in paths if not path.endswith(".py") and path.startswith(folders)}


def _by_package(project: Project, paths: Iterable[str]) -> dict[Package, list[str]]:
    found = defaultdict(list)
    for path in sorted(paths):
        kind = "python" if path.endswith(".py") else "node"
        around = [one for one in packages_of(project) if one.kind == kind and one.holds(path)]
        found[around[-1] if around else Package(".", kind)].append(path)
    return found


def _is_published(project: Project, package: Package, roles: Roles, examples: set[str]) -> bool:
    """Whether a package's library is for others, and not just a part of an application."""
    imports, entries = imports_of(project), entries_of(project)
    is_program = bool(roles.programs or roles.commands)
    shown = any(
        not imports.of(path).isdisjoint(roles.library) for path in examples - entries.stories
    )
    if package.package_json.private and package.folder != ".":
        return shown or (not is_program and any(map(package.holds, examples)))
    if not is_program:
        is_alone = entries.starts <= examples | roles.library
        return roles.is_declared or shown or bool(roles.api) or is_alone
    return shown or (roles.is_declared and bool(roles.api))


def _shows(project: Project, published: set[str]) -> Callable[[str], bool]:
    """Return a predicate for programs that import a published library or lie in its package."""
    packages = {package_of(project, path) for path in published}
    folders = {package.folder for package in packages if package}

    def shows(path: str) -> bool:
        package = package_of(project, path)
        if not published or package in packages or (package and package.depends_on & folders):
            return bool(published)
        return not published.isdisjoint(imports_of(project).closure([path]))

    return shows


def _is_also_a_library(text: str) -> bool:
    return _DECLARES_API.search(text) is not None and "@Component" not in text
