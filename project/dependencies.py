"""What a manifest calls its package, and the names of the packages that it requires."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from ..core.disk import decoded
from ..core.project import Project
from .manifests import manifest, strings, table

_NODE_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_REQUIREMENT = re.compile(r"\s*([\w.-]*)")
_SETUP_NAME = re.compile(r"""\bname\s*=\s*["']([\w.-]+)""")
_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_MAVEN_PARENT = re.compile(r"<parent>.*?</parent>", re.DOTALL)
_MAVEN_VERSIONS = re.compile(r"<dependencyManagement>.*?</dependencyManagement>", re.DOTALL)
_GRADLE_ACCESSOR = re.compile(r"\bprojects(?:\.\w+)*\.(\w+)")
_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_GRADLE_PROJECT = re.compile(r"""\bproject\s*\([^)]*:([\w.-]+)["']""")


def declared_name(project: Project, path: str) -> str:
    """Empty where the manifest gives none. A Python name is normalised, as pip compares them."""
    name: object = None
    match posixpath.basename(path):
        case "package.json":
            name = manifest(project, path).get("name")
        case "Cargo.toml":
            name = table(manifest(project, path), "package").get("name")
        case "pyproject.toml":
            document = manifest(project, path)
            names = (
                table(document, *keys).get("name") for keys in (["project"], ["tool", "poetry"])
            )
            name = _normalised(next(strings(list(names)), ""))
        case "setup.py":
            name = _normalised(_first(_SETUP_NAME, _text(project, path)))
        case "go.mod":
            name = _first(_GO_MODULE, _text(project, path))
        case "pom.xml":
            name = _first(_ARTIFACT, _MAVEN_PARENT.sub("", _text(project, path)))
        case "build.gradle" | "build.gradle.kts":
            name = posixpath.basename(posixpath.dirname(path))
    return name if isinstance(name, str) else ""


def required_names(project: Project, manifests: Iterable[str]) -> set[str]:
    """It may hold more than names: a word too many only brings one more package into a check."""
    return {name for path in manifests for name in _required(project, path)}


def _required(project: Project, path: str) -> Iterable[str]:
    match posixpath.basename(path):
        case "package.json":
            document = manifest(project, path)
            return [name for key in _NODE_TABLES for name in table(document, key)]
        case "Cargo.toml":
            return _cargo_requirements(manifest(project, path))
        case "pyproject.toml":
            return _python_requirements(manifest(project, path))
        case "setup.py":
            return map(_normalised, re.findall(r"""["']([\w.-]+)""", _text(project, path)))
        case "go.mod":
            return _text(project, path).split()
        case "pom.xml":
            return _ARTIFACT.findall(_MAVEN_VERSIONS.sub("", _text(project, path)))
        case _:
            return _gradle_requirements(_text(project, path))


def _gradle_requirements(script: str) -> Iterator[str]:
    """`projects.fooBar` stands for a project named `foo-bar`, `foo_bar` or `fooBar`."""
    yield from _GRADLE_PROJECT.findall(script)
    for name in _GRADLE_ACCESSOR.findall(script):
        words = re.sub("(?=[A-Z])", " ", name).lower().split()
        yield from (name, "-".join(words), "_".join(words))


def _cargo_requirements(document: object) -> Iterator[str]:
    for section in (document, *table(document, "target").values()):
        for key in _CARGO_TABLES:
            for name, details in table(section, key).items():
                yield str(table(details).get("package", name))


def _python_requirements(document: object) -> Iterator[str]:
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    listed = [project.get("dependencies"), project.get("optional-dependencies")]
    for requirement in strings([*listed, table(document, "dependency-groups")]):
        yield _normalised(_first(_REQUIREMENT, requirement))
    for group in (poetry, *table(poetry, "group").values()):
        yield from map(_normalised, table(group, "dependencies"))


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[1] if found else ""


def _text(project: Project, path: str) -> str:
    return decoded(project.read(path) or b"", "replace")
