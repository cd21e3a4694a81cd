"""Makes each Python process of a trial import the workspace's copy of the project.

An editable install leads to the audited tree, through a `.pth` file or through a finder. Python
imports this module after it has set up both, in child processes too.
"""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

_ORIGINAL = os.environ.get("DEADLOAD_ORIGINAL", "")
_WORKSPACE = os.environ.get("DEADLOAD_WORKSPACE", "")


def _moved(path: str) -> str:
    """The same place in the workspace, unless it was not copied, as a `.venv` is not."""
    real = os.path.realpath(path) + os.sep
    # The workspace itself lies in the audited tree if the temporary folder does.
    if not real.startswith(_ORIGINAL + os.sep) or real.startswith(_WORKSPACE + os.sep):
        return path
    inner = real[len(_ORIGINAL) :]
    installed = real.startswith(_ENVIRONMENT) or "site-packages" in inner
    return path if installed else os.path.normpath(_WORKSPACE + inner)


class _Redirect:
    """Wraps the finder of an editable install."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> object:
        return getattr(self._finder, name)

    def find_spec(self, name: str, *where: object) -> "importlib.machinery.ModuleSpec | None":
        spec: importlib.machinery.ModuleSpec | None = self._finder.find_spec(name, *where)
        if spec and spec.has_location and spec.origin and _moved(spec.origin) != spec.origin:
            if not os.path.exists(_moved(spec.origin)):
                return None
            return importlib.util.spec_from_file_location(name, _moved(spec.origin))
        if spec and spec.submodule_search_locations and not spec.has_location:
            spec.submodule_search_locations = list(map(_moved, spec.submodule_search_locations))
        return spec


def _redirect_folder(path: str) -> Any:
    """A folder of the audited tree can still join the path later, as a namespace's does."""
    if _moved(path) == path:
        raise ImportError
    import pkgutil

    return pkgutil.get_importer(_moved(path))


def _run_the_shadowed_module() -> None:
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec(__name__, [p for p in sys.path if p != here])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


_prefix = os.path.realpath(sys.prefix) + os.sep
_ENVIRONMENT = (_prefix,) if _prefix.startswith(_ORIGINAL + os.sep) else ()
if _ORIGINAL and _WORKSPACE:
    sys.path[:] = map(_moved, sys.path)
    sys.path_hooks.insert(0, _redirect_folder)
    sys.meta_path[:] = [
        _Redirect(finder) if "editable" in getattr(finder, "__module__", "") else finder
        for finder in sys.meta_path
    ]
_run_the_shadowed_module()
