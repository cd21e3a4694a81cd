import shutil

import pytest

from harness import commit, write
from shop_changes import BASE


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    commit(folder, BASE)
    return folder


@pytest.fixture
def changed(base, root):
    """An edit is (file, old, new). With no old text the file is written; with neither, deleted."""

    def change(edits):
        shutil.copytree(base, root, dirs_exist_ok=True)
        for path, old, new in edits:
            if old:
                text = (root / path).read_text()
                assert old in text
                (root / path).write_text(text.replace(old, new))
            else:
                write(root, {path: new})
        return root

    return change
