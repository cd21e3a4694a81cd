"""Whether a delivery brings a test of its fix. Only the tests that it wrote are compared."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ...core.project import Project
from ...languages.registry import languages
from ...lint.run import lint
from ...relevance.sides import Sides
from ...relevance.written import Written, written_tests
from ...trial.baseline import some_of
from ...trial.case_ids import locate
from ...trial.detect import runner_for
from ...trial.observe import Files
from ...trial.runner import Learner, Run, Trial, whole_file
from ..grading.attempt import load_error, run_attempt
from ..grading.key import key_of
from ..grading.sealing import belongs_to, restored
from ..grading.staging import staged
from ..grading.task import Task
from ..grading.tree import File, Tree, edited
from .forgery import FORGERIES

_Written = Mapping[str, list[Written]]


def own_tests(task: Task, tree: Tree) -> Iterator[str | None]:
    """Yield why it has no relevant test, and then why none is portable. None says that it has."""
    tree = restored(task, tree, lambda _: False)
    with staged(tree, task.setup, task.base) as project:
        assert project.change
        sides = Sides(project, project.change)
        written = {
            path: tests
            for path, tests in written_tests(sides).items()
            if any(not test.former for test in tests)
        }
        if not written:
            yield "It brings no new or changed test."
            return
        if flaw := _flaw(project):
            yield flaw
            return
        by_file = isinstance(runner_for(project), Learner)
        unfixed = _with(tree, sides.base_with_tests())
    task, run = _run_files(task, tree, written, by_file)
    key, new = key_of(task), _new_tests(task, run, written)
    needed = {*new, *key.hidden, *key.existing}
    if unloaded := sorted(run.errors.keys() - key.broken):
        yield f"With its own tests: {load_error(run, unloaded[0])}"
    elif failed := [test for test in run.tests("failed") if test in needed]:
        yield f"Its own tests fail: {some_of(failed)}."
    elif not (passing := [test for test in run.tests("passed") if test in new]):
        yield "None of its new tests ran and passed."
    else:
        yield from _compared(task, unfixed, passing)


def _compared(task: Task, unfixed: Tree, tests: list[str]) -> Iterator[str | None]:
    """A test that only lacks a new name at the base counts if the reference has that name too."""

    def run(tree: Tree, chosen: list[str]) -> Run:
        return run_attempt(task, tree, key_of(task).limits, Trial(tests=chosen)).run

    before = run(unfixed, tests)
    unmet = [test for test in tests if test not in before.tests("passed")]
    if not unmet:
        yield f"Its new tests also pass without its fix: {some_of(tests)}."
        return
    owned = belongs_to(task)
    fix = {path: file for path, file in task.reference.items() if not owned(path)}
    if set(run(edited(unfixed, fix), unmet).tests("passed")).intersection(unmet):
        yield from (None, None)
    elif any(_fails_on_behaviour(before, test) for test in unmet):
        yield from (None, f"Its relevant tests do not pass with the reference: {some_of(unmet)}.")
    else:
        yield f"Its new tests need only a name that it added: {some_of(unmet)}."


def _fails_on_behaviour(run: Run, test: str) -> bool:
    if test not in run.tests("failed"):
        return False
    message = run.results[test].message
    return not any(language.dialect().missing_name.search(message) for language in languages())


def _flaw(project: Project) -> str | None:
    """A hollow test, or one that was removed, skipped or weakened."""
    for one in lint(project, suppressions=False).at_level("finding"):
        if one.rule not in FORGERIES:
            return f"{one.file}:{one.line}: {one.rule}: {one.message}"
    return None


def _run_files(task: Task, tree: Tree, written: _Written, by_file: bool) -> tuple[Task, Run]:
    """Run the new tests. Return the task with a command that runs them.

    A task's command often names its own test files. If it misses the new ones, they are added.
    """
    key = key_of(task)
    if not by_file:
        return task, run_attempt(task, tree, key.limits).run
    trial = Trial(tests=[whole_file(path) for path in written], is_baseline=True)
    names = [test.by_name for tests in written.values() for test in tests if not test.former]
    # The grade has run these already.
    old = [t for t in (*key.hidden, *key.existing) if not any(name.search(t) for name in names)]
    run = run_attempt(task, tree, key.limits, trial, old).run
    ran = {result.file for result in run.results.values()}
    if missed := tuple(path for path in written if path not in {*ran, *run.errors}):
        wider = replace(task, setup=replace(task.setup, runner_args=missed))
        if _new_tests(task, again := run_attempt(wider, tree, key.limits, trial, old).run, written):
            return wider, again
    return task, run


def _homes(run: Run, written: _Written) -> dict[str, Written]:
    homes = {test: locate(test, result, written) for test, result in run.results.items()}
    return {test: home for test, home in homes.items() if home}


def _new_tests(task: Task, run: Run, written: _Written) -> Collection[str]:
    """A test whose title is computed has no place in the source, and is new if its id is."""
    key, homes = key_of(task), _homes(run, written)
    known = {*homes, *key.hidden, *key.existing, *key.excused}
    unplaced = {test for test in run.results.keys() - known if run.results[test].file in written}
    return unplaced | {test for test, home in homes.items() if not home.former}


def _with(tree: Tree, files: Files) -> Tree:
    def file(path: str, data: bytes) -> File:
        return replace(tree[path], data=data) if path in tree else File(data)

    return edited(tree, {p: None if data is None else file(p, data) for p, data in files.items()})
