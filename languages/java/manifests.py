"""The manifests of Maven and Gradle."""

import posixpath
import re
from collections.abc import Iterator

from ..language import ManifestFile, ManifestFormat

_MAVEN_PARENT = re.compile(r"<parent>.*?</parent>", re.DOTALL)
_MAVEN_VERSIONS = re.compile(r"<dependencyManagement>.*?</dependencyManagement>", re.DOTALL)
_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_GRADLE_ACCESSOR = re.compile(r"\bprojects(?:\.\w+)*\.(\w+)")
_GRADLE_PROJECT = re.compile(r"""\bproject\s*\([^)]*:([\w.-]+)["']""")


def _maven_name(file: ManifestFile) -> str:
    found = _ARTIFACT.search(_MAVEN_PARENT.sub("", file.text))
    return found[1] if found else ""


def _gradle_requirements(file: ManifestFile) -> Iterator[str]:
    """`projects.fooBar` stands for a project named `foo-bar`, `foo_bar` or `fooBar`."""
    yield from _GRADLE_PROJECT.findall(file.text)
    for name in _GRADLE_ACCESSOR.findall(file.text):
        words = re.sub("(?=[A-Z])", " ", name).lower().split()
        yield from (name, "-".join(words), "_".join(words))


MANIFESTS = (
    ManifestFormat(
        files=("pom.xml",),
        kind="maven",
        name=_maven_name,
        requires=lambda file: _ARTIFACT.findall(_MAVEN_VERSIONS.sub("", file.text)),
    ),
    ManifestFormat(
        files=("build.gradle", "build.gradle.kts"),
        kind="gradle",
        name=lambda file: posixpath.basename(posixpath.dirname(file.path)),
        requires=_gradle_requirements,
    ),
    ManifestFormat(
        files=("settings.gradle", "settings.gradle.kts"),
        kind="gradle",
        name=lambda _: "",
        requires=_gradle_requirements,
    ),
)
