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

_SYSTEM = ("bin", "etc", "lib", "lib32", "lib64", "nix/store", "opt", "sbin", "snap", "usr")
# Not ~/.cargo or ~/.m2 whole: they hold the credentials for publishing.
_IN_HOME = (
    *(".asdf", ".pyenv", ".local/lib", ".local/share/mise", ".local/share/uv/python"),
    *(".nvm", ".volta", ".cache/ms-playwright", ".sdkman", ".m2/repository", ".m2/wrapper"),
    *(".rustup", ".cargo/git", ".cargo/registry", ".cargo/config.toml", ".config/go", "go/pkg/mod"),
)
_HOMES = (
    *("PYENV_ROOT", "NVM_DIR", "VOLTA_HOME", "PLAYWRIGHT_BROWSERS_PATH", "JAVA_HOME", "MAVEN_HOME"),
    *("RUSTUP_HOME", "GOROOT", "GOMODCACHE"),
)
_PROGRAMS = ("node", "java", "mvn", "gradle", "go")
_VARIABLES = re.compile(
    "|".join(_HOMES) + "|PATH|HOME|USER|LANG|LANGUAGE|LC_.*|TZ|TERM|VIRTUAL_ENV|CONDA_PREFIX"
    "|PYENV_VERSION|PYTEST_DISABLE_PLUGIN_AUTOLOAD|CARGO_HOME|RUSTUP_TOOLCHAIN|GOPATH|GOFLAGS"
    "|LD_LIBRARY_PATH"
)
_PACKAGE = Path(__file__).parents[1]


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)}


def toolchains(project: Project) -> set[Path]:
    """Never the home folder, or one that holds it."""
    home = Path.home()
    found = {
        *(Path("/", name) for name in _SYSTEM),
        *(home / name for name in _IN_HOME),
        *(Path(os.environ.get("CARGO_HOME", ""), name) for name in ("git", "registry")),
        *(Path(os.environ.get(name, "")) for name in _HOMES),
        *map(Path, os.get_exec_path()),
        *(Path(path).resolve().parents[1] for path in map(shutil.which, _PROGRAMS) if path),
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
