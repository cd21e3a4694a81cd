"""A test that never runs checks nothing.

It may be kept to be run by hand, which only its wording could tell, so this is a note. An ignored
override only opts one class out of an inherited test, which still runs elsewhere.
"""

from collections.abc import Iterator

from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    if not test.language.idioms.reports_ignored_tests:
        return
    is_inherited = any(mark.name == "Override" for mark in test.case.marks)
    if test.skip and not is_inherited:
        site = test.skip if test.case.whole.holds(test.skip) else test.case.whole
        message = "It is ignored on every machine, so an ordinary run checks nothing with it."
        yield Flaw(site, message, level="note")


RULE = LintRule(
    name="ignored-test",
    find=_find,
    judges_skipped=True,
    emptying=None,
    example_suffix=".rs",
    flagged="""
        #[test] #[ignore] fn adds() { assert_eq!(total(&[3, 4]), 7); }
        """,
    spared="""
        #[test] #[cfg_attr(not(feature = "slow"), ignore)]
        fn adds_millions() { assert_eq!(total(&many()), 7); }
        """,
)
