"""A test that never runs checks nothing.

A test that is ignored because it is slow or needs a resource still runs on request. An ignored
override only opts one class out of an inherited test, which still runs elsewhere.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..testcode.facts import Facts, Flaw, LintRule

_NEEDS_SOMETHING = re.compile(
    r"\b(slow|expensive|long|network|internet|manual\w*|requires?|needs? (a|an|the|root|docker)"
    r"|hardware|gpu|bench\w*|perf\w*|integration|live|stress|run (it )?with|memory|only)\b"
)


def _find(test: Facts) -> Iterator[Flaw]:
    if not test.language.idioms.reports_ignored_tests:
        return
    is_inherited = any(mark.name == "Override" for mark in test.case.marks)
    if test.skip and not is_inherited and not _runs_on_request(test.skip, test):
        site = test.skip if test.case.whole.holds(test.skip) else test.case.whole
        yield Flaw(site, "It is ignored on every machine, so it checks nothing.")


def _runs_on_request(skip: Term, test: Facts) -> bool:
    reasons = (words(text.text) for text in skip.find("string"))
    return any(
        map(_NEEDS_SOMETHING.search, (test.stated, words(" ".join(test.case.suite)), *reasons))
    )


RULE = LintRule(
    name="ignored-test",
    summary="A test in Java, Rust or Go is always ignored.",
    fine="A skip on a condition; one whose reason is that the test is slow or needs something, "
    "since such a test is run on request; an override that opts out of an inherited test.",
    find=_find,
    judges_skipped=True,
    emptying=None,
    example_suffix=".rs",
    flagged="""
        #[test] #[ignore] fn adds() { assert_eq!(total(&[3, 4]), 7); }
        """,
    spared="""
        #[test] #[ignore = "slow"] fn adds_millions() { assert_eq!(total(&many()), 7); }
        """,
)
