"""The runner for Vitest."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....core.documents import json_document
from ....languages.javascript.package_json import PackageJson
from ...kinds import HarnessFiles
from ...runner import Trial
from ...workspace import Workspace
from .packages import MODULES
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool

_FIRST_WITH_FILE_PARALLELISM = (1, 1)
_FIRST_WITH_LOCATIONS = (3, 0)
_ONE_WORKER = {
    f"VITEST_{end}_{pool}": "1" for end in ("MIN", "MAX") for pool in ("THREADS", "FORKS")
}
_SETUP = """const hook = %s;
process.getBuiltinModule?.('module').createRequire(hook)(hook)(globalThis.__vitest_worker__);
"""


class Vitest(NodeRunner):
    name, tool = "Vitest", "vitest"
    _UNWANTED = ("--run", "--watch", "-w", "--ui", "--coverage", "--passWithNoTests", "-u")
    switches = (*_UNWANTED, "--globals", "--silent", "--dom", "--typecheck", "--update")
    replaced = (*_UNWANTED, "--reporter", "--outputFile", "--bail", "--retry", "--update")
    filters = ("-t", "--testNamePattern")

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield from ("--run", "--passWithNoTests", "--retry=0")
        if self._is_old():
            yield "--no-coverage"
        else:
            yield from ("--no-file-parallelism", "--coverage.enabled=false")
        yield f"--bail={trial.fail_fast:d}"
        yield f"--reporter={reporter_stub(workspace, REPORTERS / 'vitest.mjs')}"
        if (self._version() or ()) >= _FIRST_WITH_LOCATIONS:
            yield "--includeTaskLocation"
        if pattern := self.pattern(trial):
            yield f"--testNamePattern={pattern}"

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        """In a recorded run, the reporter adds this setup file. Vite loads one only from nearby."""
        workers = _ONE_WORKER if self._is_old() else {}
        if not workspace.trace:
            return workers | {"DEADLOAD_SETUP": ""}
        setup = workspace.root / self.launch.program.folder / MODULES / ".deadload-setup.mjs"
        setup.parent.mkdir(exist_ok=True)
        setup.write_text(_SETUP % json.dumps(str(REPORTERS / "vitest-marks.cjs")))
        return workers | {"DEADLOAD_SETUP": str(setup)}

    def _is_old(self) -> bool:
        """Such a Vitest rejects `--no-file-parallelism`, and takes any `=false` for true."""
        return (version := self._version()) is not None and version < _FIRST_WITH_FILE_PARALLELISM

    def _version(self) -> tuple[int, ...] | None:
        start = self.project.root / self.launch.program.folder
        for home in (start, *start.parents):
            with suppress(OSError, ValueError):
                manifest = json_document((home / MODULES / "vitest/package.json").read_bytes())
                return tuple(map(int, PackageJson.of(manifest).version.split(".")[:2]))
        return None


def reporter_stub(workspace: Workspace, module: Path) -> Path:
    """Vitest 3 loads a reporter through Vite, which refuses any outside file but a package's."""
    stub = workspace.private / MODULES / module.name
    stub.parent.mkdir(exist_ok=True)
    stub.write_text(f"export {{ default }} from {json.dumps(module.as_uri())};")
    return stub


KIND = Vitest.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])vitest(\.mjs)?( run| watch| dev)?(?= |$)(?! bench)"),
        precedence=10,
        command="vitest",
        executables=("vitest",),
        modules=("vitest",),
        has_globals=True,
        subcommand="run",
    ),
    HarnessFiles(
        sealed=("vitest.config.*", "vitest.setup.*", "vitest.workspace.*", "vite.config.*"),
        shadowing=(),
        settings=(r"(vitest|vite)\.conf[\w.]+",),
        test_support=(r"vitest\.[\w.]+",),
        hooks=(),
    ),
)
