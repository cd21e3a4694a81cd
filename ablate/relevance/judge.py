"""The verdicts of a change's tests, the old tests that it broke, and whether it is untested."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.relevance import JudgedTest, Relevance
from ...core.progress import Progress
from ...trial.baseline import some_of
from ...trial.lab import Lab
from .hunks import first_changes
from .observe import Seen, lacking_package, rerun
from .sides import Sides, is_product_code
from .suite import Suite
from .verdicts import Decision, without_change

_IMPORT = re.compile(rb"^\s*(?:import|from)\b.*|\brequire\(.*|\bfrom ['\"].*", re.MULTILINE)
_BUILT = {b"dist", b"build", b"out", b"lib"}


def judge(suite: Suite, progress: Progress, thorough: bool) -> tuple[Relevance, frozenset[str]]:
    """The verdicts and findings, and every test that proved flaky."""
    lab, sides, results = suite.lab, suite.sides, suite.lab.baseline.results
    progress("looking for flaky tests", 1, 3)
    first = {
        test: Seen(result.outcome, result.message)
        for test, result in results.items()
        if result.outcome == "failed" or (result.outcome == "passed" and test in suite.brought)
    }
    # A failure accuses, so it gets more chances to prove flaky.
    times = 4 if lab.baseline.tests("failed") else 2
    steadiness = rerun(lab, {}, first, whole=True, times=times)
    decisions: dict[str, Decision] = {}
    for test in suite.brought:
        if test in steadiness.flaky:
            decisions[test] = Decision("flaky", "With the change it passes only at times.")
        elif results[test].outcome == "skipped":
            decisions[test] = Decision("skipped", results[test].message)
        elif results[test].outcome != "passed":
            decisions[test] = suite.failure(results[test].message)

    progress("running them without the change", 2, 3)
    passing = [test for test in suite.brought if test not in decisions]
    decisions |= _of_passing(suite, passing, steadiness.whole, thorough)
    tests = [suite.judged(test, decisions[test]) for test in results if test in decisions]
    tests += suite.not_run()

    failing = [test for test in lab.baseline.tests("failed") if test not in suite.brought]
    section = _with_old_failures(suite, tests, [t for t in failing if t not in steadiness.flaky])
    # A test that is flaky only without the change may well check it, as for a race.
    steadied = any(test.id not in steadiness.flaky for test in section.having("flaky"))
    if not (section.having("relevant") or section.having("not_evaluated") or steadied):
        section = replace(section, untested=first_changes(sides))
        if section.untested and section.having("irrelevant"):
            _require_workspace_code(lab, sides)
    return section, steadiness.flaky


def _with_old_failures(suite: Suite, tests: list[JudgedTest], failing: list[str]) -> Relevance:
    """Each is the change's doing, the environment's, or older than the change."""
    broken, excused = [], []
    for old in suite.broken(failing):
        if advice := lacking_package(suite.sides.project, old.message):
            excused.append(
                JudgedTest(
                    id=old.id,
                    verdict="not_evaluated",
                    file=old.file,
                    origin="existing",
                    message=advice,
                )
            )
        else:
            broken.append(old)
    explained = {test.id for test in broken} | {test.id for test in excused}
    older = [test for test in failing if test not in explained]
    remarks = (f"Not passing at the base either: {some_of(older)}.",) if older else ()
    return Relevance(tests=(*tests, *excused), broken=tuple(broken), remarks=remarks)


def _of_passing(
    suite: Suite, passing: list[str], whole: bool, thorough: bool
) -> dict[str, Decision]:
    """With the old tests that fail without the change: it fixed them, or updated their data."""
    lab, sides = suite.lab, suite.sides
    if not sides.reverted:
        return dict.fromkeys(passing, Decision("irrelevant", "The change is only to tests."))
    decisions: dict[str, Decision] = {}
    if passing and not thorough:
        decisions = without_change(lab, sides, passing, (), suite.case_of, whole)
        if any(decision.verdict == "relevant" for decision in decisions.values()):
            return decisions
        passing = []
    others = [test for test in lab.baseline.tests("passed") if test not in suite.brought]
    found = without_change(lab, sides, passing, others, suite.case_of, whole)
    fixed = {t: Seen("passed") for t in others if t in found and found[t].verdict == "relevant"}
    flaky = rerun(lab, {}, fixed, whole=True, times=2).flaky
    return decisions | {test: found[test] for test in (*passing, *fixed) if test not in flaky}


def _require_workspace_code(lab: Lab, sides: Sides) -> None:
    """Tests of a built or installed copy pass both ways, through no fault of their own."""
    texts = (sides.project.read(file.name) or b"" for file in sides.tests)
    lines = (line for text in texts for line in _IMPORT.findall(text))
    imported = {word for line in lines for word in re.findall(rb"\w+", line)}
    paths = (PurePosixPath(file.name).with_suffix("") for file in sides.code)
    own = {part.encode() for path in paths for part in path.parts}
    code = list(filter(is_product_code, sides.project.files))
    if imported & (own | _BUILT) and not lab.loads(code):
        raise NotEvaluated(
            "The tests pass with every source file broken, so they load a built or installed copy. "
            "Give a command that builds first with --test, or install the project as editable."
        )
