"""Finding the programs that show a library in use, wherever they lie."""

import posixpath
import re
from collections.abc import Collection, Set

from ..core.project import Project
from .entries import entries_of
from .imports import imports_of, is_source
from .manifests import files_named, package_jsons
from .packages import lies_in
from .testfiles import is_test, tests_of

_EXAMPLE = re.compile(
    r"(^|/)([\w.-]+[-_])?_?(demos?|examples?|stories|playground|showcase|samples)([-_][\w.-]+)?/"
    r"|(^|/|[-_.])(demo|example)([-_][\w-]+)?\.[\w.]+$"
    r"|(Demo|Example)\.([jt]sx|vue|svelte)$"
)
_COMPILED_EXAMPLE = re.compile(r"^([^/]+/)?(examples?|_examples|demos?|samples?)/")
_DOCUMENTATION = re.compile(r"(^|/)docs?/")
_COMPONENT = re.compile(r"\.([jt]sx|vue|svelte|component\.ts)$")
_SCRIPT = re.compile(r"(^|/)(scripts|tools)/")
_TEST_INPUT = re.compile(r"(^|/)_*(fixtures?|test[-_]?data|artifacts|templates?)_*/")


def examples_among(project: Project, own: Set[str], support: Set[str]) -> set[str]:
    """Return the Storybook stories, and the files named as examples that no other code imports."""
    imports, entries = imports_of(project), entries_of(project)
    compiled = {path for path in own if not is_source(path) and _COMPILED_EXAMPLE.search(path)}
    stories = entries.stories & (own | support)
    named = {path for path in own if is_source(path) and _is_named_example(project, path)}
    # An example may be started by a page or a launcher outside its folder.
    users = own - named - stories - {path for path in entries.starts if not path.endswith(".py")}
    used = imports.closure(users) & named if named else set()
    examples = (named - used) | stories
    return compiled | examples | (imports.closure(stories) & support)


def hidden_demos(project: Project, library: Set[str], demo: Set[str], among: Set[str]) -> set[str]:
    """Return the programs among tests, scripts and documentation that use the library.

    An application with its own manifest always counts. A single script is more often a maintenance
    task, so it counts only if the project has no other demo.
    """
    imports, entries, tests = imports_of(project), entries_of(project), tests_of(project)
    files = {p for p in among if is_source(p) and not _TEST_INPUT.search(p)} if library else set()
    files = {path for path in files if not tests.holds_tests(path)}
    found = set()
    for folder in _application_folders(project):
        inside = {path for path in files if lies_in(path, folder)}
        program = imports.closure(inside & (entries.starts | entries.runnable)) & inside
        found |= program if imports_any(project, program, library) else set()
    if found or demo:
        return found
    is_expected = bool(project.settings.subsystems or project.settings.pack)
    for path in files:
        runs = path in entries.runnable or path in entries.starts
        if _SCRIPT.search(path):
            uses = runs and imports_any(project, [path], library)
            found |= {path} if is_expected or uses or _EXAMPLE.search(path) else set()
        elif is_test(path) and runs and "assert" not in imports.text(path):
            found |= {path} if imports_any(project, [path], library) else set()
    return imports.closure(found) & files


def documented_demos(project: Project, library: Set[str], support: Set[str]) -> set[str]:
    """Return the components and examples of the documentation, if its code uses the library.

    One that does not import it counts too: a theme may register the library, or it may have a copy.
    """
    code = [path for path in support if _DOCUMENTATION.search(path) and is_source(path)]
    shown = (path for path in code if _COMPONENT.search(path) or _is_named_example(project, path))
    return (
        imports_of(project).closure(shown) & support
        if imports_any(project, code, library)
        else set()
    )


def _is_named_example(project: Project, path: str) -> bool:
    """Whether a path is named as an example. A package's own name (`example_kit`) is ignored."""
    found = _EXAMPLE.search(path)
    if found and found[2] and f"{path[: found.end()]}__init__.py" in project.files:
        return _EXAMPLE.search(path[found.end() :]) is not None
    return found is not None


def _application_folders(project: Project) -> list[str]:
    declared = package_jsons(project).items()
    folders = [folder for folder, one in declared if {"dev", "start"} & one.scripts.keys()]
    folders += map(posixpath.dirname, files_named(project, "index.html", "manage.py"))
    return [folder for folder in folders if folder]


def imports_any(project: Project, paths: Collection[str], library: Set[str]) -> bool:
    return any(not library.isdisjoint(imports_of(project).of(path)) for path in paths)
