"""What the languages' conventions say about a path. Nothing here reads a file."""

import re

from ..languages.registry import languages

_BUILD_FILE = re.compile(f"(^|/)({'|'.join(one.packaging.build_files for one in languages())})$")
PROSE = re.compile(
    r"\.(md|mdx|rst|adoc)$|(^|/)(docs?|\.github|\.claude|\.codex|\.cursor|\.gemini)/"
    r"|(^|/)(README|LICEN[CS]E|CHANGE(S|LOG)|NEWS|AUTHORS|NOTICE|\.gitignore)(\.txt)?$"
)
"""Docs, and the settings of tools that never run the project."""


def is_build_file(path: str) -> bool:
    """Whether new tests may need this file just to start, for dependencies, paths or plugins."""
    return _BUILD_FILE.search(path) is not None


def namespace_roots() -> list[str]:
    """Return the folders, such as `src/main/java/`, whose subfolders spell a namespace."""
    return [root for language in languages() if (root := language.packaging.namespace_root)]


_NAMESPACE = re.compile("|".join(f"(?<={re.escape(root)}).*/" for root in namespace_roots()))


def without_namespace(path: str) -> str:
    """Drop the folders of a namespace: `com/example/` does not make a file an example."""
    return _NAMESPACE.sub("", path)
