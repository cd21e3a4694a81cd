"""The text search for the library's names."""

from dataclasses import replace

from deadload.audit.match.name_index import NameIndex


def test_whole_words_are_found_in_the_demo_and_then_in_the_tests(link):
    files = {
        "lib/index.js": "export class Cart {}",
        "demo/b.js": "// Cart, MyCart, $Cart, Carts, Cart$, Cart",
        "demo/a.js": "x; Cart; Till;",
        "tests/a.test.js": "Cart",
    }
    index = NameIndex(link(files).program, ["Cart", "x"])
    assert list(index.occurrences("Cart")) == [
        ("demo/a.js", 3),
        ("demo/b.js", 3),
        ("demo/b.js", 38),
        ("tests/a.test.js", 0),
    ]


def test_only_the_given_names_of_two_letters_or_more_are_searched_for(link):
    index = NameIndex(link({"demo/a.js": "x; go; Till;"}).program, ["x", "go"])
    assert [len(list(index.occurrences(name))) for name in ("x", "go", "Till")] == [0, 1, 0]


def test_a_file_that_cannot_be_read_does_not_end_the_search(link):
    program = link({"tests/b.test.js": "Cart"}).program
    program.layout = replace(program.layout, tests=("tests/gone.test.js", "tests/b.test.js"))
    assert list(NameIndex(program, ["Cart"]).occurrences("Cart")) == [("tests/b.test.js", 0)]
