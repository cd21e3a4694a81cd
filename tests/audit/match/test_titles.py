"""Which of the library's definitions a path or a name is about."""

import pytest

from deadload.audit.match.titles import Titles, title


def names(homes):
    return " ".join(sorted(home.name for home in homes))


@pytest.fixture
def about(define):
    """What a path is named for, as a whole and in part, in a library with these definitions."""

    def run(library, path, reached=""):
        homes = {name: define(name) for name in library.split()}
        found = Titles(homes.values()).of(path, {homes[name] for name in reached.split()})
        return tuple(map(names, found))

    return run


def test_a_title_leaves_out_the_words_for_a_role():
    assert title("useCountDown") == ["count", "down"]
    assert title("DatePickerComponent") == ["date", "picker"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("demo/count-down.basic.jsx", ("useCountDown", "")),
        ("demo/countdown/basic.jsx", ("useCountDown", "")),
        ("demo/scrolling.jsx", ("useScroll", "")),
        ("demo/big-count-down.jsx", ("", "useCountDown")),
        ("demo/scroll-count-down-page.jsx", ("", "useCountDown useScroll")),
        ("demo/count-it-down.jsx", ("", "")),
        ("demo/basic.scroll.jsx", ("", "")),
        ("scroll/a/b/c/d.jsx", ("useScroll", "")),
        ("scroll/a/b/c/d/e.jsx", ("", "")),
    ],
)
def test_the_five_nearest_parts_of_a_path_name_a_definition_wholly_or_in_part(
    about, path, expected
):
    assert about("useCountDown useScroll use", path) == expected


def test_a_demo_that_reaches_one_of_its_subjects_is_not_about_the_others(about):
    library, path = "useScroll usePaging", "useScroll/paging.jsx"
    assert about(library, path) == ("usePaging useScroll", "")
    assert about(library, path, reached="useScroll") == ("", "")


@pytest.mark.parametrize(
    ("reached", "hinted"),
    [("", "Picker TimePicker"), ("TimePicker", ""), ("Picker", "TimePicker")],
)
def test_reaching_a_longer_name_satisfies_the_shorter_ones_in_it(about, reached, hinted):
    assert about("Picker TimePicker", "demo/big-time-picker.jsx", reached) == ("", hinted)


@pytest.mark.parametrize(
    ("prefixed", "others", "is_prefix"),
    [(3, 0, False), (4, 0, True), (4, 12, True), (4, 13, False)],
)
def test_a_word_that_starts_four_names_and_a_quarter_of_all_is_the_librarys_prefix(
    about, prefixed, others, is_prefix
):
    library = ["MatSlider", "MatTabs", "MatMenu", "MatCard"][:prefixed]
    library += [f"{letter}x" for letter in "abcdefghijklm"[:others]]
    assert about(" ".join(library), "demo/slider.ts") == ("MatSlider" if is_prefix else "", "")
    assert about(" ".join(library), "demo/mat-slider.ts") == ("MatSlider", "")


def test_a_name_is_matched_as_a_whole_or_by_consecutive_words(define):
    titles = Titles([define("usePager"), define("DatePicker")])
    assert names(titles.named("PagerService")) == "usePager"
    assert names(titles.named("el-pager")) == ""
    assert names(titles.within("el-pager")) == "usePager"
    assert names(titles.within("date-range-picker")) == ""
