"""What a sandbox shows of the machine, so that tests can run. No program is run to find it."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..project.environments import interpreter
from ..project.packages import packages_of
from .kinds import Toolchain, all_toolchains

_SYSTEM = ("bin", "etc", "lib", "lib32", "lib64", "nix/store", "opt", "sbin", "snap", "usr")
_VERSION_MANAGERS = (".asdf", ".local/share/mise")
_VARIABLES = re.compile("PATH|HOME|USER|LANG|LANGUAGE|LC_.*|TZ|TERM|LD_LIBRARY_PATH")
_PACKAGE = Path(__file__).parents[1]


def clean_environment() -> dict[str, str]:
    declared = {
        name.partition("/")[0]
        for toolchain in all_toolchains()
        for name in (*toolchain.folder_variables, *toolchain.passed_variables)
    }
    return {n: value for n, value in os.environ.items() if n in declared or _VARIABLES.fullmatch(n)}


def toolchains(project: Project) -> set[Path]:
    """The paths to show, which never include the home folder or one that holds it."""
    home = Path.home()
    found = {
        *(Path("/", name) for name in _SYSTEM),
        *(home / name for name in _VERSION_MANAGERS),
        *(folder for toolchain in all_toolchains() for folder in _folders_of(toolchain, home)),
        *map(Path, os.get_exec_path()),
        *_python_homes(Path(sys.executable)),
        *(part.parent for part in _PACKAGE.glob("*/__init__.py")),
        *_installed_packages(project),
    }
    for folder in {".", *(one.folder for one in packages_of(project) if one.kind == "python")}:
        with suppress(NotEvaluated):
            found |= set(_python_homes(interpreter(project, folder)))
    present = {path for path in found if path.is_absolute() and os.path.exists(path)}
    too_wide = {home / ".local", home, *home.parents, Path("/tmp")}
    return {path for path in present if not {path, path.resolve()} & too_wide}


def _folders_of(toolchain: Toolchain, home: Path) -> Iterator[Path]:
    yield from (home / name for name in toolchain.home_folders)
    for name, _, inner in (each.partition("/") for each in toolchain.folder_variables):
        yield Path(os.environ.get(name, ""), inner)
    for program in filter(None, map(shutil.which, toolchain.installations)):
        yield Path(program).resolve().parents[1]


def _python_homes(python: Path) -> Iterator[Path]:
    """A virtual environment, and the installation that it was made from."""
    homes = [python.parent.parent, python.resolve().parent.parent]
    with suppress(OSError):
        settings = (homes[0] / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
        homes += [Path(path).parent for path in re.findall(r"(?m)^home *= *(.+)$", settings)]
    return (home for home in homes if any(home.glob("lib/*py*")))


def _installed_packages(project: Project) -> Iterator[Path]:
    """Each `node_modules` that lies above the project, or that a link in it leads to."""
    packages = [Path(path).parent for path in project.files if path.endswith("package.json")]
    for folder in (
        *(project.root / path for path in packages),
        project.root,
        *project.root.parents,
    ):
        if (modules := Path(os.path.realpath(folder / "node_modules"))).name == "node_modules":
            yield modules
