"""The manifests of a Python distribution. Names are normalised, as pip compares them."""

import re
from collections.abc import Iterator

from ...core.documents import strings, table
from ..language import ManifestFile, ManifestFormat


def _pyproject_name(file: ManifestFile) -> str:
    tables = (table(file.document, "project"), table(file.document, "tool", "poetry"))
    return _normalised(next(strings([one.get("name") for one in tables]), ""))


def _pyproject_requirements(file: ManifestFile) -> Iterator[str]:
    project, poetry = table(file.document, "project"), table(file.document, "tool", "poetry")
    listed = [project.get("dependencies"), project.get("optional-dependencies")]
    for requirement in strings([*listed, table(file.document, "dependency-groups")]):
        yield from map(_normalised, re.findall(r"^\s*([\w.-]+)", requirement))
    for group in (poetry, *table(poetry, "group").values()):
        yield from map(_normalised, table(group, "dependencies"))


def _setup_name(file: ManifestFile) -> str:
    found = re.search(r"""\bname\s*=\s*["']([\w.-]+)""", file.text)
    return _normalised(found[1]) if found else ""


def _setup_requirements(file: ManifestFile) -> Iterator[str]:
    """The script is never run, so the first word of every string in it counts."""
    return map(_normalised, re.findall(r"""["']([\w.-]+)""", file.text))


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


MANIFESTS = (
    ManifestFormat(
        files=("pyproject.toml",),
        kind="python",
        name=_pyproject_name,
        requires=_pyproject_requirements,
    ),
    ManifestFormat(
        files=("setup.py",), kind="python", name=_setup_name, requires=_setup_requirements
    ),
)
