"""Makes each Python process of a trial import the workspace's copy of the project.

An editable install leads to the audited tree, through a `.pth` file or through a finder. Python
imports this module after it has set up both, in child processes too. It also keeps bytecode out of
the audited tree.
"""

import importlib.machinery
import importlib.util
import os
import site
import sys
from typing import Any


def _listed(variable: str) -> "list[str]":
    return [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


# A worktree comes before its main checkout, which may hold it.
_ORIGINALS = tuple(original + os.sep for original in _listed("DEADLOAD_ORIGINAL"))
_WORKSPACE = os.environ.get("DEADLOAD_WORKSPACE", "")
_BYTECODE = os.environ.get("DEADLOAD_BYTECODE", "")


def _moved(path: str) -> str:
    """The same place in the workspace, unless it was not copied, as a `.venv` is not."""
    real = os.path.realpath(path) + os.sep
    # The workspace itself lies in the audited tree if the temporary folder does.
    if not real.startswith(_ORIGINALS) or real.startswith(_WORKSPACE + os.sep):
        return path
    inner = real[len(next(filter(real.startswith, _ORIGINALS))) - 1 :]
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


def _bytecode_folder(folder: str) -> str:
    """Our own cache stands in for a `__pycache__` that must not or cannot be written."""
    if folder not in _bytecode_folders:
        real = os.path.realpath(folder)
        audited = real.startswith(_ORIGINALS) and not real.startswith(_WORKSPACE + os.sep)
        usable = not audited and not real.startswith(_ENVIRONMENT)
        usable = usable and os.access(os.path.dirname(real), os.W_OK)
        _bytecode_folders[folder] = folder if usable else _BYTECODE + real
    return _bytecode_folders[folder]


def _cached(path: str) -> str:
    folder, name = os.path.split(path)
    is_bytecode = name.endswith(".pyc") and folder.endswith("__pycache__")
    return os.path.join(_bytecode_folder(folder), name) if is_bytecode else path


def _keep_bytecode_apart() -> None:
    loader: Any = importlib.machinery.SourceFileLoader

    def get_data(self: object, path: str) -> object:
        ours = _cached(path) if isinstance(path, str) else path
        return _read(self, ours if ours != path and os.path.exists(ours) else path)

    def set_data(self: object, path: str, data: bytes, **options: object) -> None:
        _write(self, _cached(path), data, **options)

    loader.get_data, loader.set_data = get_data, set_data
    sys.meta_path.insert(0, _RewriterFinder())
    sys.dont_write_bytecode = False


class _RewriterFinder:
    """pytest writes the bytecode of its plugins by itself, so it must be told where."""

    def find_spec(self, name: str, path: Any, *_: object) -> Any:
        if name != "_pytest.assertion.rewrite":
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            execute(module)
            usual = getattr(module, "get_cache_dir", None)
            if usual:
                module.get_cache_dir = lambda file: type(file)(_bytecode_folder(str(usual(file))))
            else:
                sys.dont_write_bytecode = True
            if usual and all(
                hasattr(module, n) for n in ("_read_pyc", "_rewrite_test", "PYC_TAIL")
            ):
                _keep_rewritten_tests(module)

        spec.loader.exec_module = exec_module
        return spec


def _keep_rewritten_tests(rewriter: Any) -> None:
    """Rewriting a suite's assertions can take as long as running it, and each copy would repeat it.

    The code is kept with the source that it was made from.
    """
    import _imp
    import marshal

    read_pyc, rewrite_test = rewriter._read_pyc, rewriter._rewrite_test
    loader = importlib.machinery.SourceFileLoader(__name__, __file__)

    def kept_at(path: str) -> str:
        folder, name = os.path.split(_ORIGINALS[0] + os.path.relpath(path, _WORKSPACE))
        return os.path.join(_BYTECODE + folder, "__pycache__", name + rewriter.PYC_TAIL)

    def _read_pyc(file: object, *more: object) -> object:
        code, path = read_pyc(file, *more), str(file)
        if code is not None or not path.startswith(_WORKSPACE + os.sep):
            return code
        try:
            source, code = marshal.loads(_read(loader, kept_at(path)))
            if source != _read(loader, path):
                return None
        except (OSError, EOFError, ValueError, TypeError):
            return None
        vars(_imp)["_fix_co_filename"](code, path)
        return code

    def _rewrite_test(file: object, *more: object) -> object:
        rewritten, path = rewrite_test(file, *more), str(file)
        if path.startswith(_WORKSPACE + os.sep):
            _write(loader, kept_at(path), marshal.dumps((_read(loader, path), rewritten[1])))
        return rewritten

    rewriter._read_pyc, rewriter._rewrite_test = _read_pyc, _rewrite_test


def _run_the_shadowed_modules() -> None:
    """Run the customisation modules that ours hides, before any more folders join the path."""
    _customised.append(os.path.dirname(__file__))
    left = [folder for folder in sys.path if os.path.abspath(folder) not in _customised]
    spec = importlib.machinery.PathFinder.find_spec(__name__, left)
    if spec and spec.loader and spec.origin:
        _customised.append(os.path.dirname(spec.origin))
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    if site.ENABLE_USER_SITE and not importlib.util.find_spec("usercustomize"):
        sys.modules["usercustomize"] = type(sys)("usercustomize")


def _add_import_roots() -> None:
    """Add the import roots where an install would: after the standard library, before
    other copies.
    """
    roots = [os.path.join(_WORKSPACE, root) for root in _listed("DEADLOAD_IMPORT_ROOTS")]
    given = set(_listed("PYTHONPATH"))
    installed = (i for i, p in enumerate(sys.path) if p.endswith("-packages") and p not in given)
    first = next(installed, len(sys.path))
    sys.path[first:first] = map(os.path.normpath, roots)


def _start() -> None:
    if _ORIGINALS and _WORKSPACE:
        sys.path[:] = map(_moved, sys.path)
        sys.path_hooks.insert(0, _redirect_folder)
        sys.meta_path[:] = [
            _Redirect(finder) if "editable" in getattr(finder, "__module__", "") else finder
            for finder in sys.meta_path
        ]
        if _BYTECODE:
            _keep_bytecode_apart()
    probe = os.path.join(os.environ.get("DEADLOAD_TRACE") or os.devnull, "probe.py")
    if os.path.exists(probe):
        with open(probe, "rb") as file:
            exec(compile(file.read(), probe, "exec"), {})
    try:
        _run_the_shadowed_modules()
    finally:
        _add_import_roots()


_read: Any = importlib.machinery.SourceFileLoader.get_data
_write: Any = importlib.machinery.SourceFileLoader.set_data
_bytecode_folders: "dict[str, str]" = {}
_prefix = os.path.realpath(sys.prefix) + os.sep
_ENVIRONMENT = (_prefix,) if _prefix.startswith(_ORIGINALS) else ()
# The folders whose module of this name has run. One that ours runs may run ours again.
_customised: "list[str]" = vars(sys).setdefault("_deadload_customised", [])
if _customised:
    _run_the_shadowed_modules()
else:
    _start()
