"""The manifest of a Node.js package."""

from ..language import ManifestFormat
from .package_json import PackageJson

MANIFESTS = (
    ManifestFormat(
        files=("package.json",),
        kind="node",
        name=lambda file: PackageJson.of(file.document).name,
        requires=lambda file: PackageJson.of(file.document).all_dependencies,
    ),
)
