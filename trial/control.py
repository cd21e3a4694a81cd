"""A workspace for the run that tells whether a test fails only because it runs in a copy.

It is new, so each file has its original's time, and it uses the user's own temporary folder.
Where bubblewrap works, the tests see it at the original's path, with the installed packages that
a copy leaves out. The original lies hidden under it, and cannot be written.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..core.files import is_a_cache
from ..core.temporary import temporary_home
from .limits import Limits
from .process import Finished
from .sandbox import Mounts, mount_options
from .workspace import Words, Workspace

_SAME_MACHINE = ("--dev-bind", "/", "/")


class ControlWorkspace(Workspace):
    """Runners use `root` as in any workspace. Paths are translated in commands and in output."""

    def run(
        self, command: Words, env: Mapping[str, str], limits: Limits, folder: str = "."
    ) -> Finished:
        finished = super().run(command, env, limits, folder)
        if not self._mounts:
            return finished
        for report in self.private.iterdir():
            if report.is_file() and not report.is_symlink():
                text = os.fsdecode(report.read_bytes())
                if (translated := self._in_copy(text)) != text:
                    report.write_bytes(os.fsencode(translated))
        return replace(finished, output=self._in_copy(finished.output))

    def _launch(
        self, command: Words, env: Mapping[str, str], cwd: Path, mounts: Mounts
    ) -> tuple[Words, Mapping[str, str]]:
        if env["TMPDIR"] == str(self.temporary):
            env = {**env, "TMPDIR": "/tmp" if self.sandbox else str(temporary_home())}
        if self._mounts:
            command, cwd = (
                [self._in_original(word) for word in command],
                Path(self._in_original(cwd)),
            )
            env = {name: self._in_original(value) for name, value in env.items()}
            if not self.sandbox:
                options = (*_SAME_MACHINE, *mount_options(self._mounts), "--chdir", cwd)
                command = [str(shutil.which("bwrap")), *options, "--", *command]
        return super()._launch(command, env, cwd, {**mounts, **self._mounts})

    @cached_property
    def _mounts(self) -> Mounts:
        original = self._snapshot.original
        is_masked = self.sandbox and any(p.is_relative_to(original) for p in self.sandbox.masked)
        if self.top.is_relative_to(original) or is_masked or not _bubblewrap_can():
            return {}
        places = {original: self.top, original / self._snapshot.prefix: self.root}
        mounts: dict[Path, tuple[str | Path, ...]]
        mounts = {path: ("--bind", copy, path) for path, copy in places.items()}
        # With an overlay, what a tool writes there is thrown away. Else the write fails.
        overlays = _bubblewrap_can("--overlay-src", "/etc", "--tmp-overlay", "/etc")
        for path in (original / path for path in self._snapshot.left_out):
            if path.is_dir() and not is_a_cache(str(path)):
                real = path.resolve()
                overlay = ("--overlay-src", real, "--tmp-overlay", path)
                mounts[path] = overlay if overlays else ("--ro-bind", real, path)
        return mounts

    def _in_original(self, text: str | Path) -> str:
        return str(text).replace(str(self.top), str(self._snapshot.original))

    def _in_copy(self, text: str) -> str:
        original = rf"(?<![\w.-]){re.escape(str(self._snapshot.original))}(?![\w.-])"
        return re.sub(original, lambda _: str(self.top), text)


def _bubblewrap_can(*options: str) -> bool:
    program = shutil.which("bwrap")
    return program is not None and _succeeds(program, *_SAME_MACHINE, *options, "true")


@cache
def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
