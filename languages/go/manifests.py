"""The manifests of a Go module and of a workspace."""

import re

from ..language import ManifestFile, ManifestFormat


def _module_path(file: ManifestFile) -> str:
    found = re.search(r'^module\s+"?([^\s"]+)', file.text, re.MULTILINE)
    return found[1] if found else ""


MANIFESTS = (
    ManifestFormat(
        files=("go.mod",), kind="go", name=_module_path, requires=lambda file: file.text.split()
    ),
    ManifestFormat(files=("go.work",), kind="go", name=lambda _: "", requires=lambda _: ()),
)
