"""Playwright Test, with a web server and ports that belong to the trial alone."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....core.errors import NotEvaluated
from ....core.project import Project
from ...kinds import NO_FILES
from ...limits import Limits
from ...process import Finished
from ...runner import Run, Trial
from ...workspace import Workspace
from .arguments import any_of, escaped, names_of
from .launch import NodeLaunch
from .network import own_ports
from .packages import MODULES
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool

_SUFFIXES = (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs")
_SERVES_OUTPUT = re.compile(rb"command\W.*\b(preview|dist|storybook-static)\b")
_BUILDS = re.compile(rb"command\W.*\bbuild\b")
_PORT_TAKEN = re.compile(r"(\S+) is already used")
_BETWEEN_NAMES = r"(?: @\S+)*[ >]+"  # A group's tags follow its name.


class Playwright(NodeRunner):
    name, tool = "Playwright", "playwright"
    takes_probes = False
    _UNWANTED = ("--ui", "--headed", "--debug", "-x", "--pass-with-no-tests", "--last-failed")
    switches = (*_UNWANTED, "--quiet", "--forbid-only", "--fully-parallel")
    replaced = (
        *_UNWANTED,
        *("--reporter", "--retries", "--max-failures", "--config", "-c"),
        *("--update-snapshots", "-u"),
    )
    filters = ("--grep", "-g")

    def __init__(self, project: Project, launch: NodeLaunch, owners: dict[str, NodeLaunch]) -> None:
        super().__init__(project, launch, owners)
        given = self.arguments.value("--config", "-c") or "."
        path = posixpath.normpath(posixpath.join(launch.program.folder, given))
        candidates = [path, *(f"{path}/playwright.config{suffix}" for suffix in _SUFFIXES)]
        self._config = next((each for each in candidates if project.read(each) is not None), None)
        self._folder = posixpath.dirname(self._config) if self._config else path
        # To learn this by trying, as other runners do, would wait for every test to time out.
        settings = project.read(self._config or "") or b""
        if _SERVES_OUTPUT.search(settings) and not _BUILDS.search(settings):
            self.builds.needed = self.builds.all

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield f"--config={self._write_config(workspace)}"
        yield f"--reporter={REPORTERS / 'playwright.cjs'}"
        yield from ("--retries=0", "--pass-with-no-tests", f"--max-failures={trial.fail_fast:d}")
        if pattern := self.pattern(trial):
            yield f"--grep={pattern}"

    def names_pattern(self, tests: Iterable[str]) -> str:
        titles = (_BETWEEN_NAMES.join(map(escaped, _titles(test))) for test in tests)
        return f"{any_of(titles)}(?: @\\S+)*$"

    def selector(self, file: Path) -> str:
        return f"{escaped(str(file))}$"

    def execute(
        self, workspace: Workspace, command: Sequence[str], env: dict[str, str], limits: Limits
    ) -> Finished:
        # A test fails by waiting for its own timeout, which is far longer than passing takes.
        patient = replace(limits, seconds=self.project.settings.timeout)
        env = {**env, "PWTEST_CACHE_DIR": str(workspace.private / "playwright")}
        with own_ports(workspace) as prefix:
            return workspace.run([*prefix, *command], env, patient)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        run = super().run(workspace, trial, limits)
        if taken := _PORT_TAKEN.search(" ".join(run.errors.values())):
            raise NotEvaluated(
                f"A server is already running at {taken[1]}, and it would serve the unedited "
                "code. Stop it."
            )
        return run

    def _write_config(self, workspace: Workspace) -> Path:
        """Paths in the settings start from their file, so ours goes beside the project's."""
        name = posixpath.basename(self._config or "")
        path = posixpath.join(self._folder, f"deadload.config.{'mts' if '.m' in name else 'ts'}")
        home = self.project.root / self._folder
        scoped = any(
            (each / MODULES / "@playwright/test").exists() for each in (home, *home.parents)
        )
        lines = [
            f"import {{ chromium }} from '{'@' * scoped}playwright/test';",
            f"import adapt from {json.dumps(str(REPORTERS / 'playwright-config.cjs'))};",
            f"import given from {json.dumps(f'./{name}')};" if name else "const given = {};",
            "export default adapt(given, chromium);",
        ]
        try:
            workspace.mirror.write(path, "\n".join(lines).encode())
        except ValueError:
            raise NotEvaluated(f"{self._config} is outside the project. Judge its root.") from None
        return workspace.root / path


def _titles(test: str) -> list[str]:
    """The first name may be a project's, in brackets. Leaving out a real one only runs more."""
    first, *rest = names_of(test)
    return rest if rest and first.startswith("[") else [first, *rest]


KIND = Playwright.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])playwright test(?= |$)"),
        precedence=30,
        command="playwright test",
        executables=("playwright",),
        modules=("@playwright/test", "playwright/test"),
        prefers_script=True,
        end_to_end=True,
    ),
    replace(
        NO_FILES,
        sealed=("playwright.config.*",),
        settings=(r"playwright\.conf[\w.]+",),
        test_support=(r"playwright\.[\w.]+",),
    ),
)
