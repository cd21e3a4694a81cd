"""The role of each source file: library, demo, application, test or support."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from ..core.files import matcher
from ..core.project import Project
from ..core.syntax import language_of
from .demos import examples_among, hidden_demos
from .entries import entries_of
from .imports import imports_of, is_source
from .memo import once_per_project
from .packages import Kind, Package, package_of, packages_of
from .roles import Roles, roles_in
from .support import is_foreign, is_support, support_among
from .testfiles import is_test, tests_of

__all__ = ["Layout", "is_support", "is_test", "layout_of"]

Role = Literal["library", "demo", "application", "test", "support"]

_INLINE_SCRIPT = re.compile(r"<script\b[^>]{0,400}>\s*+[^<\s]", re.IGNORECASE)
_DECLARES_API = re.compile(
    r"^__all__\b|^class (?s:.*)^class |^export class |^module\.exports", re.M
)


@dataclass(frozen=True)
class Layout:
    """A file is in both `library` and `demo` where it holds some of each."""

    library: tuple[str, ...]
    """What is there to be imported, by others or by the project's own programs."""
    demo: tuple[str, ...]
    """The files of programs. In an application they are no demo, and must not be called one."""
    tests: tuple[str, ...]
    support: tuple[str, ...] = ()
    """Scripts, documentation, the settings of tools, and generated or vendored code."""
    api: tuple[str, ...] = ()
    """The library's files that are offered to others outside the repository."""
    commands: tuple[str, ...] = ()
    """The library's files that make up a program of its own, as `__main__.py` does."""
    is_application: bool = False
    """Whether the programs are the product, and do not merely show a library in use."""
    aside: tuple[str, ...] = ()
    """The demos that lie among tests, scripts or documentation, which nobody writes tests for."""

    @property
    def product(self) -> list[str]:
        """The source that the project's tests are there to check."""
        return sorted({*self.library, *self.demo}.difference(self.aside))

    def role_of(self, path: str) -> Role | None:
        if path in self.library:
            return "application" if self.is_application and not self.api else "library"
        if path in self.demo:
            return "application" if self.is_application else "demo"
        return "test" if path in self.tests else "support" if path in self.support else None


@once_per_project
def layout_of(project: Project) -> Layout:
    """What the settings say, and for the rest what manifests, entry points and imports show."""
    settings, test_files = project.settings, tests_of(project)
    code = [path for path in project.files if language_of(path) or is_source(path)]
    parity = matcher(settings.parity or ())
    tests = {path for path in code if test_files.includes(path) or parity(path)}
    library = _matching(project, settings.library or (), code, tests)
    demo = _matching(project, settings.demo or (), code, tests)
    support = support_among(project, set(code) - tests)
    own = set(code) - tests - support
    found = Layout((), (), ())
    if settings.library is None or settings.demo is None:
        found = _inferred(project, own, support, tests)
    if settings.library is None and settings.demo is None:
        library, demo = set(found.library), set(found.demo)
    elif settings.library is None:
        library = set(found.library) - demo if demo else own
    elif settings.demo is None:
        demo = (own | set(found.aside)) - library | (entries_of(project).stories & library)
        library -= demo
    elif library != demo:  # The narrower glob is the more exact one.
        demo, library = (demo - library, library) if library < demo else (demo, library - demo)

    def listed(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(path for path in paths if _has_code(project, path)))

    given = settings.library is not None or settings.demo is not None
    return Layout(
        library=listed(library),
        demo=listed(demo),
        tests=listed(tests - library - demo),
        support=listed(support - library - demo),
        api=listed(library.intersection(found.api)),
        commands=listed(library.intersection(found.commands)),
        is_application=found.is_application and not given,
        aside=listed(demo.intersection(found.aside)),
    )


def _matching(
    project: Project, globs: Collection[str], code: Iterable[str], tests: Collection[str]
) -> set[str]:
    """A glob takes files from among the tests only if it leads there, and never takes a test."""
    among_tests = matcher(
        glob for glob in globs if glob[:1] == "!" or is_test(f"{glob}/") or is_test(glob)
    )
    matched = filter(matcher(globs), code)
    holds_tests = tests_of(project).holds_tests
    return {p for p in matched if p not in tests or (among_tests(p) and not holds_tests(p))}


def _has_code(project: Project, path: str) -> bool:
    is_page = path.endswith((".html", ".htm"))
    return not is_page or _INLINE_SCRIPT.search(imports_of(project).text(path)) is not None


def _inferred(project: Project, own: set[str], support: set[str], tests: set[str]) -> Layout:
    imports, entries = imports_of(project), entries_of(project)
    examples = examples_among(project, own, support)
    by_package = _by_package(project, filter(is_source, own - examples))
    roles = {one: roles_in(project, one, files, examples) for one, files in by_package.items()}
    offered = {one for one in roles if _is_published(project, one, roles[one], examples)}
    published = {path for one in offered for path in roles[one].library}
    shows = _shows(project, published)
    library, demo = {path for path in own - examples if not is_source(path)}, set(examples)
    for package, found in roles.items():
        if package not in offered and any(map(shows, found.programs)):
            demo.update(by_package[package])
        else:
            library |= found.library
            demo |= found.programs
    assets = _assets(demo - examples, published)
    library, demo = library | assets, demo - assets
    hiding = {path for path in support | tests if not is_foreign(path)}
    aside = hidden_demos(project, published, demo, hiding)
    code = [path for path in demo | aside if _has_code(project, path)]
    if not library and len(code) == 1 and _is_also_a_library(imports.text(code[0])):
        return Layout(tuple(code), tuple(code), ())
    commands = {path for found in roles.values() for path in found.commands} & library
    # A command is the product. So is any program, where there is no library for it to show.
    commanded = {one for one, files in by_package.items() if entries.commands.intersection(files)}
    starts = (entries.starts | entries.runnable) & demo or demo
    starts = starts.difference(*(by_package[one] for one in commanded))
    is_shown = any(map(shows, starts | examples | aside))
    return Layout(
        library=tuple(library),
        demo=tuple(demo | aside),
        tests=(),
        api=tuple(path for one in offered for path in roles[one].api),
        commands=tuple(commands),
        is_application=bool(code or commands)
        and not is_shown
        and any(map(is_source, demo | commands)),
        aside=tuple(aside | (examples & support)),
    )


def _assets(paths: set[str], published: set[str]) -> set[str]:
    """The scripts and pages that a Python library carries inside its package."""
    homes = tuple(p.removesuffix("__init__.py") for p in published if p.endswith("/__init__.py"))
    return {path for path in paths if not path.endswith(".py") and path.startswith(homes)}


def _by_package(project: Project, paths: Iterable[str]) -> dict[Package, list[str]]:
    found = defaultdict(list)
    for path in sorted(paths):
        kind: Kind = "python" if path.endswith(".py") else "node"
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
    if package.manifest.get("private") is True and package.folder != ".":
        return shown or (not is_program and any(map(package.holds, examples)))
    if not is_program:
        return roles.is_declared or package.folder == "." or shown or bool(roles.api)
    return shown or (roles.is_declared and bool(roles.api))


def _shows(project: Project, published: set[str]) -> Callable[[str], bool]:
    """Whether a program is there to show a library: it imports one, or lies in its package."""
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
