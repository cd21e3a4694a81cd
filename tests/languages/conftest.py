import shutil

import pytest

from harness import FIXTURES


@pytest.fixture
def parking(tmp_path):
    """A copy of one language's fixture. The space shows that every path is quoted."""

    def copy(language):
        return shutil.copytree(FIXTURES / "languages" / language, tmp_path / "car park")

    return copy
