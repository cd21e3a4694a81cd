"""The harness files and the toolchain that all runners for Node.js have in common."""

from ...kinds import HarnessFiles, Toolchain
from .modules import KEPT, node_environment

HARNESS = HarnessFiles(
    sealed=("package.json", ".npmrc", "babel.config.*", ".babelrc*"),
    shadowing=(),
    settings=(r"package\.json", r"\.(nyc|c8)rc[\w.]*", r"stryker\.conf[\w.]+"),
    test_support=(),
    hooks=(r"[^/]*(setup|teardown|reporter)[^/]*\.[cm]?[jt]s",),
)
TOOLCHAIN = Toolchain(
    installations=("node",),
    home_folders=(".nvm", ".volta", ".cache/ms-playwright"),
    folder_variables=("NVM_DIR", "VOLTA_HOME", "PLAYWRIGHT_BROWSERS_PATH"),
    passed_variables=(),
    environment=lambda project, workspace, _, given: node_environment(project, workspace, given),
    kept=KEPT,
)
