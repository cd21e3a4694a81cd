"""The verdicts of a change's tests, the old tests that it broke, and whether it is untested."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..core.model.relevance import Exempt, JudgedTest, Relevance, Untested
from ..core.progress import Progress
from ..trial.baseline import some_of
from ..trial.confirm import RERUNS_OF_A_SUSPECT, Reruns, rerun
from ..trial.lab import Lab
from ..trial.observe import Observation
from .causes import lacking_package, load_errors
from .pinning import Answer, Pinning
from .suite import Suite
from .verdicts import Decision, without_change


def judge(suite: Suite, progress: Progress) -> Relevance:
    """Every finding, with the fewest runs that prove it."""
    lab, results = suite.lab, suite.lab.baseline.results
    progress("looking for flaky tests", 1, 3)
    excuses = {test: why for test in lab.baseline.tests("failed") if (why := suite.excuse(test))}
    accusing = [test for test in lab.baseline.tests("failed") if test not in excuses]
    passing = [test for test in suite.brought if results[test].outcome == "passed"]
    reruns = _rerun_with_change(lab, passing, accusing)
    decisions: dict[str, Decision] = {}
    for test in suite.brought:
        if test in reruns.flaky:
            decisions[test] = Decision("flaky", "With the change it passes only at times.")
        elif test in excuses:
            decisions[test] = Decision("not_evaluated", excuses[test])
        elif results[test].outcome == "skipped":
            decisions[test] = Decision("skipped", results[test].message)
        elif results[test].outcome != "passed":
            decisions[test] = Decision("failing", results[test].message)

    progress("running them without the change", 2, 3)
    decisions |= _of_passing(
        suite, [t for t in passing if t not in decisions], reruns.needs_whole_suite
    )
    tests = [suite.judged(test, decisions[test]) for test in results if test in decisions]
    failing = [t for t in accusing if t not in suite.brought and t not in reruns.flaky]
    section = _with_old_failures(suite, [*tests, *suite.not_run()], failing)
    # A test that is flaky only without the change may well check it, as for a race.
    steadied = any(test.id not in reruns.flaky for test in section.having("flaky"))
    may_be_tested = section.having("relevant") or section.having("not_evaluated") or steadied
    if may_be_tested or section.has_findings():
        return section
    pinning = Pinning(lab, suite.sides)
    if pinning.may_accuse and (fixed := fixed_tests(suite)):
        return replace(section, tests=(*section.tests, *fixed))
    return with_answers(section, pinning.proven(progress))


def with_answers(section: Relevance, answers: Iterable[Answer]) -> Relevance:
    ordered = sorted(answers, key=lambda answer: answer.file)
    return replace(
        section,
        untested=tuple(answer for answer in ordered if isinstance(answer, Untested)),
        exempt=tuple(answer for answer in ordered if isinstance(answer, Exempt)),
    )


def fixed_tests(suite: Suite) -> list[JudgedTest]:
    """The old tests that fail without the change: it fixed them, or updated their data."""
    lab, sides = suite.lab, suite.sides
    others = [test for test in lab.baseline.tests("passed") if test not in suite.brought]
    if others and sides.base_with_tests() == sides.base():
        passed = set(lab.at_base.tests("passed"))
        others = [test for test in others if test not in passed]
    found = without_change(lab, sides, (), others, suite.case_of, whole=True)
    fixed = {test: Observation("passed") for test in found if found[test].verdict == "relevant"}
    flaky = rerun(lab, {}, fixed, whole=True, times=2).flaky
    return [suite.judged(test, found[test]) for test in fixed if test not in flaky]


def _rerun_with_change(lab: Lab, passing: list[str], failing: list[str]) -> Reruns:
    """Rerun each test once. One that has failed at all is rerun four times, since it accuses."""
    first = dict.fromkeys(passing, Observation("passed"))
    doubted = rerun(lab, {}, first, whole=False, times=1).flaky
    again = {test: first[test] for test in doubted} | dict.fromkeys(failing, Observation("failed"))
    return rerun(lab, {}, again, whole=True, times=RERUNS_OF_A_SUSPECT)


def _of_passing(suite: Suite, passing: list[str], whole: bool) -> dict[str, Decision]:
    if not suite.sides.reverted:
        return dict.fromkeys(passing, Decision("irrelevant", "The change is only to tests."))
    return without_change(suite.lab, suite.sides, passing, (), suite.case_of, whole)


def _with_old_failures(suite: Suite, tests: list[JudgedTest], failing: list[str]) -> Relevance:
    """Each is the change's doing, the environment's, or older than the change."""
    lab, project, broken = suite.lab, suite.sides.project, []
    for old in suite.broken(failing):
        if why := lacking_package(project, old.message):
            tests.append(
                JudgedTest(
                    id=old.id,
                    verdict="not_evaluated",
                    file=old.file,
                    origin="existing",
                    message=why,
                )
            )
        else:
            broken.append(old)
    stopped = {test.id: test.message for test in tests if test.verdict == "failing"}
    stopped |= {test.id: test.message for test in broken}
    errors = {f: e for f, e in lab.baseline.errors.items() if suite.is_new_error(f, e)}
    old_errors = list(suite.old_errors(tests))
    explained = {*stopped, *(test.id for test in tests), *suite.stopped_by(old_errors)}
    older = [test for test in failing if test not in explained]
    left_out = dict.fromkeys(older, "It does not pass at the base either.") | lab.left_out
    return Relevance(
        tests=tuple(tests),
        broken=tuple(broken),
        load_errors=tuple(load_errors(project, errors, stopped, lab.baseline.output)),
        old_errors=tuple(old_errors),
        remarks=tuple(
            _left_out(names, why)
            for why in dict.fromkeys(left_out.values())
            if (names := [n for n in left_out if left_out[n] == why and n not in explained])
        ),
    )


def _left_out(names: list[str], why: str) -> str:
    """A file is named only before the first of its tests."""
    files = ["", *(name.partition("::")[0] for name in names)]
    short = [name.removeprefix(f"{file}::") for name, file in zip(names, files, strict=False)]
    if names[1:] and why.startswith("It "):
        why = why.replace("It", "Each", 1)
    return f"Left out: {some_of(short)}. {why}"
