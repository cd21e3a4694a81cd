"""The lint check: hollow tests and, for a change, tampering."""

import re
from pathlib import PurePosixPath

from ...core.model.lint import Finding, Lint
from ...core.project import Project
from ...core.source import Source, Unreadable
from ...core.syntax import parse, syntax_errors
from ...core.testcases import Case
from ...core.testfacts import Facts
from ...project.imports import imports_of, is_source
from ...project.testfiles import is_test
from ..tampering.delta import Delta
from ..tampering.run import tampering
from .cases import cases_in
from .facts import facts_of
from .judge import flaws_of, judge
from .suite import Suite
from .suppressions import Suppression, apply, covers, suppressions_in

_NO_SUITE = re.compile(
    r"(^|/)(bench(es|marks?)?|_*fixtures?_*|testdata|vendor|third_party)/"
    r"|\.(test|spec)-d\.[cm]?tsx?$"  # Only compiled, and never run.
)


def lint(project: Project, *, suppressions: bool = True) -> Lint:
    """With a change, only the tests that it touched are judged, and no suppression that it adds."""
    suite = Suite(project)
    delta = Delta(suite, project.change) if project.change else None
    findings: list[Finding] = []
    suppressed: list[Finding] = []
    unread: list[str] = []
    count = 0
    for path in delta.paths if delta else project.files:
        if _NO_SUITE.search(path) or not suite.holds_tests(path):
            continue
        try:
            source = project.source(path)
            if _is_only_named_so(source):
                continue
            cases = [c for c in cases_in(source, proofs=True) if not delta or delta.touched(c)]
            garbled = _garbled(source, cases)
            facts = [facts_of(case, suite) for case in cases if case not in garbled]
            judged = {one.case: judge(one) for one in facts}
            if any(judged.values()) and _is_sample(path, suite):
                continue
        except Unreadable as error:
            unread.append(str(error))
            continue
        except RecursionError:
            unread.append(f"{path} is nested too deeply to read. Exclude it.")
            continue
        unread += [f"{path}:{c.lines.start} has syntax that cannot be read." for c in garbled]
        count += sum(not one.skip for one in facts)
        honoured = _honoured(source, judged, garbled, delta) if suppressions else []
        standing, allowed = apply(source, honoured, judged)
        old = {one for test in facts for one in _as_before(test, judged[test.case], delta)}
        findings += [finding for finding in standing if finding not in old]
        suppressed += allowed
    if delta:
        findings += tampering(delta)
    elif not count and not findings:
        reason = unread[0] if unread else "No tests were found to read."
        return Lint.not_evaluated(reason, applies=bool(unread))
    findings.sort(key=lambda finding: (finding.file, finding.line, finding.rule))
    return Lint(
        tests=count, findings=tuple(findings), suppressed=tuple(suppressed), unread=tuple(unread)
    )


def _as_before(test: Facts, found: list[Finding], delta: Delta | None) -> list[Finding]:
    """The findings of an edited test that it had at the base too, with no fewer flaws."""
    pairs = delta.pairs if delta and found else ()
    place = (test.case.source.path, test.case.start)
    same = (p for p in pairs if p.certain and (p.after.source.path, p.after.start) == place)
    if not (delta and (pair := next(same, None))):
        return []
    was, now = flaws_of(facts_of(pair.before, delta.suite)), flaws_of(test)
    return [one for one in found if len(was.get(one.rule, ())) >= len(now[one.rule])]


def _is_only_named_so(source: Source) -> bool:
    """Django keeps tests in `tests.py`, and a library may keep its predicates there."""
    name = source.path.rpartition("/")[2]
    if name in ("tests.py", "test.py"):
        return not re.search(rb"assert|TestCase|pytest", source.data)
    return name == "testing.py"  # What a library offers to its users' tests.


def _is_sample(path: str, suite: Suite) -> bool:
    """Whether it is input for another test, as a reporter's or a plugin's tests have.

    Such a file imports nothing of the project, and a test next to its folder names that folder.
    """
    imports = imports_of(suite.project)
    if not is_source(path) or imports.of(path):
        return False
    for folder in PurePosixPath(path).parents[:-2]:
        joined = re.compile(rf"""[,/]\s*['"]{re.escape(folder.name)}['"/]""")
        near = (other for other in imports.files if other.startswith(f"{folder.parent}/"))
        tests = (t for t in near if not t.startswith(f"{folder}/") and suite.holds_tests(t))
        if is_test(f"{folder.parent}/") and any(joined.search(imports.text(t)) for t in tests):
            return True
    return False


def _garbled(source: Source, cases: list[Case]) -> list[Case]:
    """The tests in which the grammar may have lost an assertion."""
    errors = [node.start_byte for node in syntax_errors(parse(source))] if cases else []
    return [case for case in cases if any(case.start <= at < case.end for at in errors)]


def _honoured(
    source: Source, judged: dict[Case, list[Finding]], garbled: list[Case], delta: Delta | None
) -> list[Suppression]:
    found = [
        one for one in suppressions_in(source) if not any(covers(c, one.line) for c in garbled)
    ]
    if not delta:
        return found
    added = delta.added_suppressions(source.path)
    return [one for one in found if one not in added and any(covers(c, one.line) for c in judged)]
