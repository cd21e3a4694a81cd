"""The first run of a Node.js suite, which shows the builds that its tests need."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from ....project.packages import Package
from ...runner import TRIED_BUILDS, Run, Trial, whole_file
from ...workspace import Workspace
from .arguments import file_of
from .builds import Builds

AT_A_LIMIT = ("timeout", "memory")

_Attempt = Callable[[Trial, Collection[Package]], Run]


def first_run(builds: Builds, attempt: _Attempt, workspace: Workspace, whole: Trial) -> Run:
    """Run the suite without old build output, and set `builds.needed` by what then fails."""
    attempts: list[Collection[Package]] = []

    def afresh(files: Iterable[str] | None, built: Collection[Package]) -> Run:
        if attempts:
            workspace.restore()
            workspace.apply(whole.files)
        attempts.append(built)
        tests = None if files is None else [whole_file(file) for file in files]
        return attempt(replace(whole, tests=tests), built)

    needed: Sequence[Package] = []
    if probe := builds.probe():  # One file tells sooner than the whole suite.
        needed = builds.used if afresh([probe], ()).errors else []
    run = afresh(None, needed)
    if run.ending in AT_A_LIMIT:
        return run
    unbuilt: list[list[Package]] = [] if run.tests("passed") else [[]]
    tried = [needed]
    for built in (*unbuilt, *builds.to_try(run)):
        if built not in tried and not run.green:
            tried.append(built)
            if better := _retry(afresh, run, built):
                run, needed = better, built
    builds.needed = needed
    folders = sorted({package.folder for built in attempts for package in built})
    return replace(run, facts={TRIED_BUILDS: folders} if folders else {})


def _retry(
    afresh: Callable[[Iterable[str] | None, Collection[Package]], Run],
    red: Run,
    built: Collection[Package],
) -> Run | None:
    """The whole suite after these builds, if they help. The red files are tried first."""
    failed = red.tests("failed")
    if red.tests("passed") and (failed or red.errors):
        part = afresh(dict.fromkeys([*map(file_of, failed), *red.errors]), built)
        loads_more = not red.errors.keys() <= part.errors.keys() and part.tests("passed")
        if not loads_more and set(failed).isdisjoint(part.tests("passed")):
            return None
    again = afresh(None, built)
    return again if _progress(again) > _progress(red) else None


def _progress(run: Run) -> tuple[int, int]:
    """A build may also fix a type check alone, as for the types of a package that is imported."""
    passed = len(run.tests("passed"))
    return passed, -len(run.errors) if passed else 0
