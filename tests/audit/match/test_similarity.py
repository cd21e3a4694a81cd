"""How much two fingerprints share, and which originals are nearest to a fragment."""

import math

import pytest

from deadload.audit.match.fingerprints import Fingerprint
from deadload.audit.match.fragments import Fragment
from deadload.audit.match.similarity import Comparison, Overlap, Rarity, Similarity


def marks(operations="", platform="", library=""):
    return Fingerprint(*(frozenset(text.split()) for text in (operations, platform, library)))


@pytest.fixture
def cut(define):
    """A fragment of a new definition, by default in a file of its own."""
    return lambda name, file=None: Fragment(define(name, file or f"{name}.js"), (), ())


def nearest(originals, copy, expected=()):
    return Similarity(originals, {}).originals_of(copy, expected)


def names(candidates):
    return [candidate.original.home.name for candidate in candidates]


def test_equal_fingerprints_are_the_more_alike_the_more_they_have():
    likeness = [Overlap(size, size, size).likeness for size in (0, 2, 18)]
    assert likeness == pytest.approx([0, 0.5, 0.9])


def test_what_the_copy_adds_counts_against_it_more_than_what_it_leaves_out():
    adds, leaves_out = (
        Overlap(copy=62, original=0, shared=1),
        Overlap(copy=0, original=62, shared=1),
    )
    assert (adds.likeness, leaves_out.likeness) == pytest.approx((1 / 16, 1 / 8))


def test_shared_outside_names_say_most_and_shared_uses_of_the_library_least():
    half, none = Overlap(2, 2, 2), Overlap(2, 2, 0)
    families = [(half, none, none), (none, half, none), (none, none, half), (half, half, half)]
    assert [Comparison(*one).likeness for one in families] == pytest.approx([0.5, 0.75, 0.25, 1.5])


def test_a_feature_of_one_pair_weighs_one_and_less_on_each_side_that_repeats_it():
    rarity = Rarity([{"pair", "left", "both"}, {"left", "both"}], [{"pair", "both"}, {"both"}])
    twice = math.log(1 + 10 / 2) / math.log(1 + 10)
    weights = [rarity[feature] for feature in ("pair", "unseen", "left", "both")]
    assert weights == pytest.approx([1, 1, twice, twice**2])
    assert rarity.of({"pair", "left"}) == pytest.approx(1 + twice)


@pytest.mark.parametrize(
    ("feature", "weight"),
    [
        ("change + and change reset", 0.4),
        ("read if", 0.4),
        ("< of size", 0.4),
        ("toString", 0.4),
        ("< of floor", 1),
    ],
)
def test_a_feature_made_only_of_what_all_code_has_weighs_less(feature, weight):
    assert Rarity([{feature}])[feature] == pytest.approx(weight)


def test_each_family_is_weighed_in_the_copy_in_the_original_and_in_both(cut):
    (found,) = nearest({cut("one"): marks("a b c", "d e f g", "h")}, marks("a x", "d e y", "a z"))
    assert found.comparison == Comparison(Overlap(2, 3, 1), Overlap(3, 4, 2), Overlap(2, 1, 0))


def test_the_originals_come_nearest_first_and_need_something_in_common(cut):
    originals = {cut("far"): marks("a x y"), cut("none"): marks("z"), cut("near"): marks("b c")}
    assert names(nearest(originals, marks("a b c"))) == ["near", "far"]
    assert nearest(originals, marks("q")) == []


def test_an_expected_original_is_compared_though_it_shares_nothing(cut):
    expected = cut("expected")
    originals = {expected: marks("z"), cut("other"): marks("y")}
    (found,) = nearest(originals, marks("a"), [expected.home])
    assert (found.original, found.comparison.likeness, found.lead) == (expected, 0, 0)


@pytest.mark.parametrize(("holders", "found"), [(1, 1), (2, 0), (3, 0)])
def test_one_commonplace_feature_is_enough_only_while_few_have_it(cut, holders, found):
    originals = {cut(f"f{n}"): marks("+") for n in range(holders)}
    assert len(nearest(originals, marks("+"))) == found


@pytest.mark.parametrize(("file", "rival"), [("other.js", 4 / 8**0.6 / 6**0.4), ("best.js", 0.25)])
def test_the_lead_is_over_the_nearest_other_file_or_else_over_chance(cut, file, rival):
    originals = {cut("best"): marks("", "a b c d e f"), cut("second", file): marks("u v w x")}
    best, second = nearest(originals, marks("u v w x y z", "a b c d e f"))
    assert best.lead == pytest.approx(best.comparison.likeness - rival)
    assert second.lead == pytest.approx(second.comparison.likeness - rival)


def test_only_the_24_that_share_most_for_their_size_are_compared(cut):
    originals = {cut("large"): marks("a0 b0 " + " ".join(f"x{n}" for n in range(30)))}
    originals |= {cut(f"f{n}"): marks(f"a{n + 1}") for n in range(24)}
    copy = marks("b0 " + " ".join(f"a{n}" for n in range(25)))
    assert set(names(nearest(originals, copy))) == {f"f{n}" for n in range(24)}


@pytest.mark.parametrize(("holders", "is_found"), [(200, True), (201, False)])
def test_features_that_hundreds_have_do_not_lead_to_an_original(cut, holders, is_found):
    common = marks("a b c d e")
    assert bool(nearest({cut(f"f{n}"): common for n in range(holders)}, common)) is is_found


def test_rarity_counts_the_librarys_definitions_and_the_demos_files(cut):
    def work(originals, copies):
        return Similarity(originals, copies).work(marks("a", "b c"))

    same_file = {cut("one", "a.js"): marks("a"), cut("two", "a.js"): marks("a")}
    two_files = {cut("one"): marks("a"), cut("two"): marks("a"), cut("three", "one.js"): marks()}
    assert work({}, same_file) == 1
    assert work(same_file, {}) == work({}, two_files) < 1


def test_only_the_whole_of_a_definition_counts_towards_rarity(cut):
    whole = cut("one")
    originals = {whole: marks("a"), Fragment(whole.home, (), ()): marks("b")}
    similarity = Similarity(originals | {cut("two"): marks("a b")}, {})
    assert similarity.work(marks("a")) < similarity.work(marks("b")) == 1
