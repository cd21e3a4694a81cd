"""Judging a change: its tests' verdicts, the old tests that it broke, and its untested files."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from ..core.model.relevance import Exempt, JudgedTest, Relevance, Untested
from ..core.progress import Progress
from ..trial.affected import affected_tests
from ..trial.baseline import some_of
from ..trial.confirm import RERUNS_OF_A_SUSPECT, Reruns, not_passing, rerun
from ..trial.lab import Lab
from ..trial.observe import Files, Observed
from ..trial.reaching import tests_for
from ..trial.runner import Trial
from .causes import lacking_package, load_errors
from .refactoring import Answer, RefactoringCheck
from .remembered import remembered
from .suite import SuiteComparison
from .verdicts import TestVerdict, without_change


def judge(suite: SuiteComparison, progress: Progress) -> Relevance:
    """Return every finding, using as few runs as can prove it."""
    lab, results = suite.lab, suite.lab.baseline.results
    progress("looking for flaky tests", 1, 3)
    excuses = {test: why for test in lab.baseline.tests("failed") if (why := suite.excuse(test))}
    unexcused = [test for test in lab.baseline.tests("failed") if test not in excuses]
    passing = [test for test in suite.brought if results[test].outcome == "passed"]
    reruns = _rerun_with_change(lab, passing, unexcused)
    decisions: dict[str, TestVerdict] = {}
    for test in suite.brought:
        if test in reruns.flaky:
            decisions[test] = TestVerdict("flaky", "With the change it passes only at times.")
        elif test in excuses:
            decisions[test] = TestVerdict("not_evaluated", excuses[test])
        elif why := suite.excuse_for_skip(test):
            decisions[test] = TestVerdict("not_evaluated", why)
        elif results[test].outcome == "skipped":
            decisions[test] = TestVerdict("skipped", results[test].message)
        elif results[test].outcome != "passed":
            decisions[test] = TestVerdict("failing", results[test].message)

    progress("running them without the change", 2, 3)
    decisions |= _of_passing(
        suite, [t for t in passing if t not in decisions], reruns.needs_whole_suite
    )
    tests = [suite.judged(test, decisions[test]) for test in results if test in decisions]
    failing = [t for t in unexcused if t not in suite.brought and t not in reruns.flaky]
    section = _with_old_failures(suite, [*tests, *suite.not_run()], failing)
    # A test that is flaky only without the change may check it, for example by exposing a race.
    fixes_flakiness = any(test.id not in reruns.flaky for test in section.having("flaky"))
    may_be_tested = section.having("relevant") or section.having("not_evaluated") or fixes_flakiness
    if may_be_tested or section.has_findings():
        return section
    refactoring = RefactoringCheck(lab, suite.sides)
    if refactoring.may_be_untested and (fixed := fixed_tests(suite)):
        return replace(section, tests=(*section.tests, *fixed))
    return with_answers(section, refactoring.proven(progress))


def with_answers(section: Relevance, answers: Iterable[Answer]) -> Relevance:
    ordered = sorted(answers, key=lambda answer: answer.file)
    return replace(
        section,
        untested=tuple(answer for answer in ordered if isinstance(answer, Untested)),
        exempt=tuple(answer for answer in ordered if isinstance(answer, Exempt)),
    )


def fixed_tests(suite: SuiteComparison) -> list[JudgedTest]:
    """Return the old tests that fail without the change, which fixed them or updated their data."""
    lab, sides = suite.lab, suite.sides
    others = [test for test in lab.baseline.tests("passed") if test not in suite.brought]
    reverted = sides.base_with_tests()
    reaching = tests_for(lab, reverted)
    if reaching is not None:
        others = [test for test in reaching if test not in suite.brought]
    elif others and reverted == sides.base():
        passed = set(lab.at_base.tests("passed"))
        others = [test for test in others if test not in passed]
    if reaching and others and _pass_without_the_change(lab, reverted, others, reaching):
        return []
    found = without_change(lab, sides, (), others, suite.case_of, whole=True)
    fixed = {test: Observed("passed") for test in found if found[test].verdict == "relevant"}
    flaky = rerun(lab, {}, fixed, whole=True, times=2).flaky
    return [suite.judged(test, found[test]) for test in fixed if test not in flaky]


def _pass_without_the_change(
    lab: Lab, reverted: Files, tests: list[str], with_their_files: list[str]
) -> bool:
    """Those that reach the change run first. One that fails alone may need the rest of its file."""
    affected = affected_tests(lab.project, lab.baseline, lab.coverage, reverted) or ()
    own = [test for test in tests if test in affected]
    if own and not not_passing(lab.run(Trial(reverted, own)), own):
        return True
    return own != with_their_files and not not_passing(
        lab.run(Trial(reverted, with_their_files)), tests
    )


def _rerun_with_change(lab: Lab, passing: list[str], failing: list[str]) -> Reruns:
    """Rerun each passing test once, and each test that has failed several times."""
    first = dict.fromkeys(passing, Observed("passed"))
    doubted = rerun(lab, {}, first, whole=False, times=1).flaky
    again = {test: first[test] for test in doubted} | dict.fromkeys(failing, Observed("failed"))
    return rerun(lab, {}, again, whole=True, times=RERUNS_OF_A_SUSPECT)


def _of_passing(suite: SuiteComparison, passing: list[str], whole: bool) -> dict[str, TestVerdict]:
    if not suite.sides.reverted:
        return dict.fromkeys(passing, TestVerdict("irrelevant", "The change is only to tests."))
    judge = partial(without_change, suite.lab, suite.sides, passing, (), suite.case_of, whole)
    return judge() if whole else remembered(suite.lab, suite.sides, passing, judge)


def _with_old_failures(
    suite: SuiteComparison, tests: list[JudgedTest], failing: list[str]
) -> Relevance:
    """Attribute each failing old test to the change, to the environment or to the base."""
    lab, project, broken = suite.lab, suite.sides.project, []
    flaky = suite.flaky_at_base(failing)
    for old in suite.broken([test for test in failing if test not in flaky]):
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
    left_out |= dict.fromkeys(flaky, "It is flaky at the base.")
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
    """Write the remark on left-out tests, naming each file only before its first test."""
    files = ["", *(name.partition("::")[0] for name in names)]
    short = [name.removeprefix(f"{file}::") for name, file in zip(names, files, strict=False)]
    if names[1:] and why.startswith("It "):
        why = why.replace("It", "Each", 1)
    return f"Left out: {some_of(short)}. {why}"
