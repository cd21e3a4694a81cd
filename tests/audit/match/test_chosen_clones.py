"""Which of the likely pairs are reported, and for which unit."""

import pytest

from deadload.audit.match.subsystems import SubsystemMatcher

ZOOM = """
    wider() { this.%(0)s = Math.min(this.%(0)s * 2, window.innerWidth); }
    closer() { if (this.%(0)s > screen.availLeft) this.%(0)s -= 1; }
"""
QUEUE = """
    put(x) { if (!this.%(0)s.includes(x)) this.%(0)s.push(x.trim().toLowerCase()); }
    send() { navigator.sendBeacon(this.%(0)s.shift()); }
"""
WRAP = """
    export function %s(text) {
      const words = text.trim().split(document.dir).reverse();
      return words.slice(Math.floor(words.length / 2)).join(navigator.language).padStart(9);
    }
"""


def unit(name, **fields):
    methods = "".join(f"{field} = [];" + code % {"0": field} for field, code in fields.items())
    return f"export class {name} {{ {methods} }}\n"


def described(copy):
    return " ".join((copy.home.name, *(state.symbol.name for state in copy.owned.states)))


@pytest.fixture
def clones(link):
    """For each unit that has clones, their homes with their states."""

    def run(files, **layout):
        results = SubsystemMatcher(link(files, **layout).program).unnamed().results
        return {r.subsystem: sorted(map(described, r.copies)) for r in results if r.copies}

    return run


def test_a_clone_inside_a_larger_class_is_reported_once(clones):
    files = {"lib/a.js": unit("Zoom", level=ZOOM), "demo/a.js": unit("Own", n=ZOOM, rows=QUEUE)}
    assert {unit: len(found) for unit, found in clones(files).items()} == {"Zoom": 1}


def test_one_demo_may_hold_the_clones_of_two_units(clones):
    files = {
        "lib/a.js": unit("Zoom", level=ZOOM),
        "lib/b.js": unit("Outbox", waiting=QUEUE),
        "demo/a.js": unit("Own", n=ZOOM) + unit("Mail", rows=QUEUE),
    }
    assert clones(files) == {"Zoom": ["Own n"], "Outbox": ["Mail rows"]}


def test_a_clone_is_reported_only_for_the_likelier_of_two_originals(clones):
    files = {
        "lib/a.js": unit("Scale", size=ZOOM.replace("screen.availLeft", "0")),
        "lib/b.js": unit("Zoom", level=ZOOM),
        "demo/zoom.js": unit("Own", n=ZOOM),
    }
    assert clones(files) == {"Zoom": ["Own n"]}


WEAKER = ZOOM.replace("screen.availLeft", "0").replace("window.innerWidth", "9")


@pytest.mark.parametrize(
    ("second", "path", "expected"),
    [
        (ZOOM, "demo/zoom/a.js", ["First n", "Second m"]),
        (WEAKER, "demo/zoom/a.js", ["First n"]),
        (WEAKER, "demo/zoom/b.js", ["First n", "Second m"]),
    ],
    ids=["as likely", "less likely", "less likely in another demo"],
)
def test_a_second_clone_in_one_demo_must_be_almost_as_likely_as_the_first(
    clones, second, path, expected
):
    files = {"lib/a.js": unit("Zoom", level=ZOOM), "demo/zoom/a.js": unit("First", n=ZOOM)}
    files[path] = files.get(path, "") + unit("Second", m=second)
    assert clones(files) == {"Zoom": expected}


def test_a_function_that_only_wraps_a_unit_of_its_file_stands_for_that_unit(clones):
    library = unit("Engine", level=ZOOM) + "export function zoom() { return new Engine(); }"
    assert clones({"lib/a.js": library, "demo/zoom.js": unit("Own", n=ZOOM)}) == {
        "Engine": ["Own n"]
    }


def test_a_clone_of_a_wrapper_is_also_reported_for_the_unit_in_another_file_that_it_wraps(clones):
    files = {
        "lib/a.js": unit("Engine", level=ZOOM),
        "lib/b.js": "import { Engine } from './a'; export function wrap() { return new Engine(); }",
        "demo/engine/wrap.js": unit("Own", n=ZOOM),
    }
    assert clones(files).keys() >= {"Engine"}


def test_a_function_with_the_name_of_its_module_stands_for_the_module(clones):
    code = "(x) { %s = Math.min(%s * 2, window.innerWidth); if (x > screen.availLeft) %s -= 1; }"
    files = {
        "lib/zoom.js": "let level = 1;\nexport function zoom" + code % (("level",) * 3),
        "demo/a.js": "let n = 1;\nexport function own" + code % (("n",) * 3),
    }
    assert list(clones(files)) == ["zoom"]


@pytest.mark.parametrize(
    ("library", "functions"),
    [
        (WRAP % "fold", ["fold"]),
        (
            (WRAP % "run").replace("export function", "export class Fold { constructor() {} n = 1;")
            + "}",
            ["run"],
        ),
    ],
    ids=["a function", "a class"],
)
def test_a_unit_with_no_state_owns_its_functions(link, library, functions):
    program = link({"lib/index.js": library, "demo/a.js": WRAP % "own"}).program
    (result,) = SubsystemMatcher(program).unnamed().results
    assert [function.name for function in result.usage.owned.transitions] == functions
    assert [[f.name for f in copy.owned.transitions] for copy in result.copies] == [["own"]]


@pytest.mark.parametrize(
    ("terms", "expected"), [("zoom", ["Own n"]), ("outbox", []), ("absent", [])]
)
def test_a_named_subsystem_has_only_the_clones_of_its_own_part_of_a_class(matched, terms, expected):
    library = unit("Viewer", zoom=ZOOM, outbox=QUEUE)
    assert list(map(described, matched(library, unit("Own", n=ZOOM), terms).copies)) == expected


def test_a_named_subsystem_has_no_clone_that_another_original_explains_better(matched):
    library = unit("Scale", size=ZOOM.replace("screen.availLeft", "0")) + unit("Zoom", level=ZOOM)
    found = [
        len(matched(library, unit("Own", n=ZOOM), terms).copies) for terms in ("scale", "zoom")
    ]
    assert found == [0, 1]


@pytest.mark.parametrize(("symbol", "expected"), [("fold", ["own"]), ("other", [])])
def test_a_named_function_has_only_its_own_clones(matched, symbol, expected):
    library = WRAP % "fold" + "export function other() { return 1; }"
    result = matched(library, WRAP % "own", "", symbols=(symbol,))
    assert list(map(described, result.copies)) == expected


@pytest.mark.parametrize(
    ("library", "name", "expected"),
    [(unit("Zoom", level=ZOOM), "Own", ["Zoom"]), (WRAP % "fold", "own", [])],
    ids=["a unit", "a function"],
)
def test_dead_code_of_an_application_is_replaced_only_if_it_is_a_unit(
    clones, library, name, expected
):
    demo = unit("Own", n=ZOOM) if name == "Own" else WRAP % "own"
    assert list(clones({"lib/a.js": library, "demo/a.js": demo}, is_application=True)) == expected
