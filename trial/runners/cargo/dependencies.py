"""Compiled dependencies, kept in the cache folder so that each copy need not build them again.

Only crates from a registry or a git URL are kept, since their source cannot change. Cargo still
compares each fingerprint, so what does not fit the compiler or the flags is rebuilt.
"""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....core.cache import cache_folder
from ....core.project import Project
from ....project.inputs import digest
from ....project.manifests import files_named

_MOST_STORES = 4
_IS_FOREIGN = re.compile(r"(^|\()(registry|sparse|git)\+")
_UNIT = re.compile(r"-([0-9a-f]{16})(?![^./])")
"""Cargo names all files of one compilation by the same hash."""
_FOLDERS = (".fingerprint", "build", "deps")


def store_for(project: Project, options: Sequence[str]) -> Path:
    paths = (path for name in ("Cargo.toml", "Cargo.lock") for path in files_named(project, name))
    return cache_folder("cargo", digest([(path, project.read(path)) for path in paths], options))


def restore(store: Path, target: Path) -> None:
    """Fill a new target folder. A copy that is not whole is dropped."""
    if store.is_dir() and not target.exists():
        try:
            store.touch()
            shutil.copytree(store, target, symlinks=True)
        except OSError:
            shutil.rmtree(target, ignore_errors=True)


def keep(store: Path, target: Path, messages: Iterable[dict[str, Any]]) -> None:
    """Store the dependencies that Cargo's messages name, unless the store has them already."""
    entries = list(_entries(target, messages))
    if all((store / entry).exists() for entry in entries):
        return
    with suppress(OSError):
        store.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store.parent) as scratch:
            new = Path(scratch, "new")
            for entry in entries:
                (new / entry).parent.mkdir(parents=True, exist_ok=True)
                if (target / entry).is_dir():
                    shutil.copytree(target / entry, new / entry, symlinks=True)
                else:
                    shutil.copy2(target / entry, new / entry)
            if store.exists():
                store.rename(Path(scratch, "old"))
            new.rename(store)
        by_age = sorted(store.parent.iterdir(), key=lambda one: -one.stat().st_mtime)
        for unused in by_age[_MOST_STORES:]:
            shutil.rmtree(unused)


def _entries(target: Path, messages: Iterable[dict[str, Any]]) -> Iterator[Path]:
    foreign = (one for one in messages if _IS_FOREIGN.search(one.get("package_id", "")))
    paths = (
        path for one in foreign for path in (*one.get("filenames", ()), one.get("out_dir", ""))
    )
    units = {unit for path in paths for unit in _UNIT.findall(path)[-1:]}
    for profile in ("*", "*/*") if units else ():
        for folder in _FOLDERS:
            for entry in target.glob(f"{profile}/{folder}/*"):
                if not units.isdisjoint(_UNIT.findall(entry.name)):
                    yield entry.relative_to(target)
