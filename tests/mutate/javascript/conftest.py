import shutil

import pytest

from harness import FIXTURES


@pytest.fixture
def package(root):
    """The fixture with a strong and a weak suite, with its packages installed."""
    shutil.copytree(FIXTURES / "node/strong-and-weak-suites", root, dirs_exist_ok=True)
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    return root
