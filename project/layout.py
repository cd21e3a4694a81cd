"""The role of each source file: library, demo, application, test or support."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from ..core.files import matcher
from ..core.project import Project
from ..languages.syntax import language_of
from .entries import entries_of
from .imports import is_source
from .inference import Inference, has_code, infer
from .memo import once_per_project
from .support import support_among
from .testfiles import is_test, tests_of

Role = Literal["library", "demo", "application", "test", "support"]


@dataclass(frozen=True)
class Layout:
    """The project's source files by role. A file with both kinds of code is library and demo."""

    library: tuple[str, ...]
    """The files that exist to be imported, by other projects or by this one's programs."""
    demo: tuple[str, ...]
    """The files of programs. If `is_application` is set, reports must not call them a demo."""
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
    apart: tuple[str, ...] = ()
    """Private sites and tools that have no part in the library or its demos."""

    @property
    def product(self) -> list[str]:
        """The source that the project's tests are there to check."""
        return sorted({*self.library, *self.demo, *self.apart}.difference(self.aside))

    def role_of(self, path: str) -> Role | None:
        if path in self.library:
            return "application" if self.is_application and not self.api else "library"
        if path in self.demo:
            return "application" if self.is_application else "demo"
        if path in self.apart:
            return "application"
        return "test" if path in self.tests else "support" if path in self.support else None


@once_per_project
def layout_of(project: Project) -> Layout:
    """Assign roles from the settings, and infer the rest from manifests, entries and imports."""
    settings, test_files = project.settings, tests_of(project)
    code = [path for path in project.files if language_of(path) or is_source(path)]
    parity = matcher(settings.parity or ())
    tests = {path for path in code if test_files.includes(path) or parity(path)}
    library = _matching(project, settings.library or (), code, tests)
    demo = _matching(project, settings.demo or (), code, tests)
    support = support_among(project, set(code) - tests)
    own = set(code) - tests - support
    found = Inference()
    if settings.library is None or settings.demo is None:
        found = infer(project, own, support, tests)
    if settings.library is None and settings.demo is None:
        library, demo = set(found.library), set(found.demo)
    elif settings.library is None:
        library = set(found.library - demo) if demo else own
    elif settings.demo is None:
        demo = ((own | found.aside) - library - found.apart) | (
            library & entries_of(project).stories
        )
        library -= demo
    elif library != demo:  # Where the globs overlap, the narrower one wins.
        demo, library = (demo - library, library) if library < demo else (demo, library - demo)

    def listed(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(path for path in paths if has_code(project, path)))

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
        apart=listed(found.apart - library - demo),
    )


def _matching(
    project: Project, globs: Collection[str], code: Iterable[str], tests: Collection[str]
) -> set[str]:
    """Return the files that the globs match.

    A helper of the tests matches only if the glob itself points into the tests. A file that holds
    tests never matches.
    """
    among_tests = matcher(
        glob for glob in globs if glob[:1] == "!" or is_test(f"{glob}/") or is_test(glob)
    )
    matched = filter(matcher(globs), code)
    holds_tests = tests_of(project).holds_tests
    return {p for p in matched if p not in tests or (among_tests(p) and not holds_tests(p))}
