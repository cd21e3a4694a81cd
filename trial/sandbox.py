"""Confining a trial with bubblewrap. docs/sandbox.md says what that does not stop."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..core.bounds import MEBIBYTE
from ..core.errors import NotEvaluated
from ..core.files import belongs_to_a_tool
from ..core.project import Project
from .inside.sandbox_init import TOO_MANY
from .toolchains import toolchains

_INIT = (sys.executable, "-I", "-S", str(Path(__file__).with_name("inside") / "sandbox_init.py"))
_ISOLATION = (
    *("--unshare-all", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL"),
    *("--proc", "/proc", "--dev", "/dev"),
)
_MEMORY_FACTOR = 4
_NO_NETWORK = "Network is unreachable|Connection refused|name resolution|ECONNREFUSED|EAI_AGAIN"
_SIGNS = {
    "Read-only file system|EROFS": "lets them write only in their own copy",
    _NO_NETWORK: "has no network but its own loopback",
    TOO_MANY: "limits the number of processes",
}

Mounts = Mapping[Path, tuple[str | Path, ...]]
"""The options of bubblewrap that put something at each path."""


@dataclass(frozen=True)
class Sandbox:
    readable: frozenset[Path]
    masked: frozenset[Path]
    memory: int
    """The cap in bytes on a run that has no baseline to go by, and on each temporary folder."""

    def wrap(
        self, command: Sequence[str | Path], env: Mapping[str, str], own: Mounts, cwd: Path
    ) -> list[str | Path]:
        """`env` is set only inside: LD_PRELOAD, say, must not reach bubblewrap itself."""
        program, sized = _bubblewrap()
        size = ("--size", str(self.memory)) * sized
        mounts: dict[Path, tuple[str | Path, ...]] = {}
        for path in {Path("/tmp"), Path("/dev/shm"), Path.home(), *self.masked} - {Path("/")}:
            is_file = os.path.isfile(path)
            mounts[path] = ("--ro-bind", os.devnull, path) if is_file else (*size, "--tmpfs", path)
        mounts |= {path: ("--ro-bind", path, path) for path in self.readable}
        return [
            *(program, *_ISOLATION, *mount_options({**mounts, **own})),
            *("--remount-ro", "/", "--chdir", cwd),
            *(word for pair in env.items() for word in ("--setenv", *pair)),
            *("--", *_INIT, *command),
        ]


def mount_options(mounts: Mounts) -> list[str | Path]:
    return [word for path in sorted(mounts) for word in mounts[path]]  # Outer ones first.


def sandbox_for(project: Project) -> Sandbox:
    require_sandbox()
    secrets = [path.resolve() for path in project.secrets if path.exists()]
    shown = {project.root, *project.readable, *toolchains(project)}
    shown = {path for path in shown if not _is_secret(path.resolve(), secrets)}
    # A mount cannot be made on a link, so what is already shown is shown where it really is.
    shown = {path.resolve() if shown.intersection(path.parents) else path for path in shown}
    masked = {
        path / secret.relative_to(path.resolve())
        for path in shown
        for secret in secrets
        if secret.is_relative_to(path.resolve())
    }
    memory = _MEMORY_FACTOR * project.settings.memory * MEBIBYTE
    return Sandbox(frozenset(shown), frozenset(masked), memory)


def require_sandbox() -> None:
    """Raises NotEvaluated, with the way out, where no sandbox can be had."""
    _bubblewrap()


def sandbox_cause(output: str) -> str | None:
    """Name the sandbox, if the output shows that the tests met one of its rules."""
    for sign, rule in _SIGNS.items():
        if found := re.search(sign, output):
            return (
                f"The likely cause is the sandbox, which {rule} ('{found[0]}'). If you trust the "
                "code, use --no-sandbox."
            )
    return None


def sandbox_remark(output: str) -> str:
    """Explain a failure in the sandbox. The run is never repeated outside it to compare."""
    return sandbox_cause(output) or (
        "They ran in the sandbox, which hides the network, the home folder and most variables, "
        "and caps memory. If they need those and you trust the code, use --no-sandbox."
    )


def _is_secret(path: Path, secrets: Sequence[Path]) -> bool:
    """Whether a path must be hidden from the tests.

    Installed packages in a task's folder need not.
    """
    inside = [at for at in (path, *path.parents) if any(map(at.is_relative_to, secrets))]
    return bool(inside) and not any(belongs_to_a_tool(str(at)) for at in inside)


@cache
def _bubblewrap() -> tuple[str, bool]:
    """The program, and whether it is new enough to limit the size of a temporary folder."""
    way_out = "or use --no-sandbox if you trust the code or are in a container of its own."
    if not (program := shutil.which("bwrap")):
        raise NotEvaluated(f"The sandbox needs Linux and bubblewrap. Install bubblewrap, {way_out}")
    probe = [program, "--ro-bind", "/", "/", *_ISOLATION, "true"]
    if (done := subprocess.run(probe, capture_output=True, text=True)).returncode:
        raise NotEvaluated(
            f"bubblewrap cannot make a sandbox here ({done.stderr.strip()}). "
            f"Allow unprivileged user namespaces (on Ubuntu, see docs/sandbox.md), {way_out}"
        )
    usage = subprocess.run([program, "--help"], capture_output=True, text=True).stdout
    return os.path.abspath(program), "--size" in usage
