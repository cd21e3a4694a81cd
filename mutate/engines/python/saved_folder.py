"""Giving each fork the temporary files that collection made, as collection left them."""

import os
import shutil
from pathlib import Path

from ....trial.inside.mirror import remove


class SavedFolder:
    def __init__(self, folder: Path, copy: Path) -> None:
        self._folder, self._copy = folder, copy
        shutil.copytree(folder, copy, symlinks=True)

    def restore(self) -> None:
        """Files are written in place, since the forks may have them open."""
        for path in list(self._folder.rglob("*")):
            is_saved = os.path.lexists(self._copy / path.relative_to(self._folder))
            if os.path.lexists(path) and (path.is_symlink() or not is_saved):
                remove(str(path))
        shutil.copytree(self._copy, self._folder, symlinks=True, dirs_exist_ok=True)
