"""The lint check: hollow tests, fake work and, for a change, tampering."""

import gc

from msgspec.structs import replace

from ..core.model.lint import Finding, Lint
from ..core.project import Project
from ..core.source import Source, Unreadable
from ..languages.syntax import parse, syntax_errors
from ..languages.testcases import Case
from ..project.cases import cases_in
from ..project.gc_pause import gc_paused
from ..project.suppressions import Suppression, suppressions_in
from ..project.testfiles import is_outside_the_suite, tests_of
from ..rules.testcode.facts import Facts
from .fake.run import fake_work
from .forged.run import forged_answers
from .judge import flaws_of, judge
from .reading.facts import facts_of
from .reading.suite import SuiteIndex
from .suppressions import apply, covers
from .tampering.delta import Delta
from .tampering.run import tampering


@gc_paused()
def lint(project: Project, *, suppressions: bool = True) -> Lint:
    """Lint all tests, or only those that a change touched. Suppressions that it adds are void."""
    suite, tests = SuiteIndex(project), tests_of(project)
    delta = Delta(suite, project.change) if project.change else None
    in_source = fake_work(project, delta, suppressions=suppressions)
    gc.collect(0)  # Free the source's syntax trees before those of the tests are made.
    findings: list[Finding] = []
    suppressed: list[Finding] = []
    unread: list[str] = []
    count = 0
    for path in delta.paths if delta else project.files:
        if is_outside_the_suite(path) or not tests.may_declare_tests(path):
            continue
        try:
            source = project.source(path)
            cases = [c for c in cases_in(source, proofs=True) if not delta or delta.touched(c)]
            unparsed = _with_syntax_errors(source, cases)
            facts = [facts_of(case, suite) for case in cases if case not in unparsed]
            judged = {one.case: judge(one) for one in facts}
            if any(judged.values()) and tests.is_sample(path):
                continue
        except Unreadable as error:
            unread.append(str(error))
            continue
        except RecursionError:
            unread.append(f"{path} is nested too deeply to read. Exclude it.")
            continue
        unread += [f"{path}:{c.lines.start} has syntax that cannot be read." for c in unparsed]
        count += sum(not one.skip for one in facts)
        honoured = _honoured(source, judged, unparsed, delta) if suppressions else []
        standing, allowed = apply(source, honoured, judged)
        old = {one for test in facts for one in _preexisting(test, judged[test.case], delta)}
        findings += [finding for finding in standing if finding not in old]
        suppressed += allowed
    findings += in_source.findings
    if delta:
        findings = _without_repeats([*findings, *tampering(delta), *forged_answers(delta)])
    elif not count and not findings:
        reason = unread[0] if unread else "No tests were found to read."
        unjudged = Lint.not_evaluated(reason, applies=bool(unread))
        return replace(unjudged, fake_work=in_source.fake_work)
    findings.sort(key=lambda finding: (finding.file, finding.line, finding.rule))
    return Lint(
        tests=count,
        findings=tuple(findings),
        fake_work=in_source.fake_work,
        suppressed=(*suppressed, *in_source.suppressed),
        unread=tuple(dict.fromkeys((*unread, *in_source.unread))),
    )


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """A test that the change switched off needs no note that it is ignored."""
    skipped = {(one.file, one.line) for one in findings if one.rule == "test-skipped"}
    return [f for f in findings if f.rule != "ignored-test" or (f.file, f.line) not in skipped]


def _preexisting(test: Facts, found: list[Finding], delta: Delta | None) -> list[Finding]:
    """Return the findings that an edited test already had at the base, and that got no worse."""
    pairs = delta.pairs if delta and found else ()
    place = (test.case.source.path, test.case.start)
    same = (p for p in pairs if p.certain and (p.after.source.path, p.after.start) == place)
    if not (delta and (pair := next(same, None))):
        return []
    was, now = flaws_of(facts_of(pair.before, delta.suite)), flaws_of(test)
    return [one for one in found if len(was.get(one.rule, ())) >= len(now[one.rule])]


def _with_syntax_errors(source: Source, cases: list[Case]) -> list[Case]:
    """Return the tests that contain a syntax error, which may hide an assertion."""
    errors = [node.start_byte for node in syntax_errors(parse(source))] if cases else []
    return [case for case in cases if any(case.start <= at < case.end for at in errors)]


def _honoured(
    source: Source, judged: dict[Case, list[Finding]], unparsed: list[Case], delta: Delta | None
) -> list[Suppression]:
    found = [
        one for one in suppressions_in(source) if not any(covers(c, one.line) for c in unparsed)
    ]
    if not delta:
        return found
    added = delta.added_suppressions(source.path)
    return [one for one in found if one not in added and any(covers(c, one.line) for c in judged)]
