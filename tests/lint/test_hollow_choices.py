"""Which tests and mutants the experiment chooses for a step, before it runs anything."""

import pytest

from deadload.lint.hollow.experiment import _asserts, _may_be_skipped, _spread
from deadload.lint.hollow.subjects import Subject
from watched import read


@pytest.mark.parametrize(
    ("count", "chosen"),
    [(0, []), (3, [0, 1, 2]), (18, [0, 1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 16])],
)
def test_the_single_mutants_are_spread_evenly_over_all(count, chosen):
    assert _spread(list(range(count))) == chosen


def javascript(root, body):
    return read(root, {"a.test.js": f"it('a', () => {{ {body} }});"})[1]["a"]


@pytest.mark.parametrize(
    ("body", "is_sound", "asserts"),
    [
        ("total(3);", False, False),
        ("total(3);", True, True),
        ("expect(() => total(3)).not.toThrow();", False, False),
        ("assert(true);", False, False),
        ("assert(true); expect(total(3)).toBe(3);", False, True),
    ],
)
def test_mutants_are_tried_only_if_a_wrong_value_could_matter(root, body, is_sound, asserts):
    subject = Subject(javascript(root, body), (), (), frozenset(), True, True, is_sound)
    assert _asserts(subject) is asserts


@pytest.mark.parametrize(
    ("body", "may_be_skipped"),
    [
        ("assert(a);", False),
        ("if (b) { assert(a); }", True),
        ("for (const a of b) { assert(a); }", True),
        ("try { b(); } catch (a) { assert(a); }", True),
        ("if (b) { assert(false); }", False),
        ("if (b) { try { assert(a); } catch (error) {} }", False),
        ("if (b) { load().then((a) => { assert(a); }); }", False),
    ],
)
def test_a_guarded_assertion_may_be_skipped_unless_it_is_lost_or_meant_not_to_run(
    root, body, may_be_skipped
):
    [check] = javascript(root, body).checks
    assert _may_be_skipped(check) is may_be_skipped
