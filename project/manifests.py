"""Reading a project's manifests and settings files. A broken one reads as empty."""

import re
from typing import Any

from ..core.disk import decoded
from ..core.documents import json_document, toml_document, yaml_document
from ..core.documents import strings as strings
from ..core.documents import table as table
from ..core.project import Project
from ..languages.javascript.package_json import PackageJson

# A string or comment that is never closed matches too, or each later one would search to the end.
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*+"?)|,(?=\s*[\]}])')


def manifest(project: Project, path: str) -> dict[str, Any]:
    """Read a TOML or YAML file, or a JSON file that may have comments and trailing commas."""
    text = decoded(project.read(path) or b"", "replace")
    try:
        if path.endswith(".toml"):
            return toml_document(text.encode())
        if path.endswith((".yml", ".yaml")):
            found = yaml_document(text) if text else None
        else:
            found = json_document(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def package_json(project: Project, path: str) -> PackageJson:
    return PackageJson.of(manifest(project, path))


def package_jsons(project: Project) -> dict[str, PackageJson]:
    """Return every package.json by its folder, which is empty for the root."""
    paths = files_named(project, "package.json")
    return {path.rpartition("/")[0]: package_json(project, path) for path in paths}


def files_named(project: Project, *names: str) -> list[str]:
    return [path for path in project.files if path.rpartition("/")[2] in names]
