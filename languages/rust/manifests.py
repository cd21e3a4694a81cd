"""The manifest of a Cargo package."""

from collections.abc import Iterator

from ...core.documents import table
from ..language import ManifestFile, ManifestFormat


def _name(file: ManifestFile) -> str:
    name = table(file.document, "package").get("name")
    return name if isinstance(name, str) else ""


def _requirements(file: ManifestFile) -> Iterator[str]:
    for section in (file.document, *table(file.document, "target").values()):
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, details in table(section, key).items():
                yield str(table(details).get("package", name))


MANIFESTS = (
    ManifestFormat(files=("Cargo.toml",), kind="cargo", name=_name, requires=_requirements),
)
