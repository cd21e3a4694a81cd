"""Which of the library's definitions each demo ought to use and does not."""

import pytest

from deadload.audit.match.demos import Demos
from deadload.audit.match.references import References
from deadload.audit.match.titles import Titles

LIBRARY = """
    export function useZoom() { clamp(); }
    export function useUndo() { go(); }
    export function clamp() { go(); }
    export class Pager { next() { go(); } }
"""
OWN = "export function own() { go(); }\n"


def names(homes):
    return [home.name for home in homes]


def shares(demo):
    return {home.name: share for home, share in demo.usual.items()}


@pytest.fixture
def demos(link):
    def run(files, before=None):
        library = {"lib/index.js": LIBRARY}
        linked = link(library | files, before and library | before)
        homes, titles = linked.library, Titles(linked.library)
        references = References(linked.program, homes, titles, {linked["Pager"]})
        offered = dict.fromkeys(homes, ()) | {linked["useZoom"]: ("pinch", "getScale")}
        return linked, Demos(linked.program, offered, references, titles)

    return run


@pytest.fixture
def demo(demos):
    """The demo around the definition `own`."""

    def run(files, before=None):
        linked, found = demos(files, before)
        return found.around(linked["own"])

    return run


def test_a_demo_is_a_file_with_those_that_it_imports_and_those_that_use_it(demo):
    found = demo(
        {
            "demo/own.js": f"import './part'; import '../lib';\n{OWN}",
            "demo/part.js": "useZoom();",
            "demo/user.js": "import { own } from './own'; own(); useUndo();",
        }
    )
    assert found.files == {"demo/own.js", "demo/user.js"}
    assert set(names(found.named)) == {"useZoom", "useUndo"}
    assert set(names(found.reached)) == {"useZoom", "useUndo", "clamp"}


@pytest.mark.parametrize(
    ("path", "code", "titled", "hinted"),
    [
        ("demo/clamp.js", "", ["clamp"], []),
        ("demo/clamp.js", "useZoom();", [], []),
        ("demo/easy-undo.js", "", [], ["useUndo"]),
        ("demo/a.js", "import { Pager } from '../lib'; new Pager();", [], ["Pager"]),
    ],
)
def test_a_demo_is_expected_to_use_what_it_is_named_for_or_constructs(
    demo, path, code, titled, hinted
):
    found = demo({path: OWN + code})
    assert (names(found.titled), names(found.hinted)) == (titled, hinted)
    assert names(found.expected) == titled + hinted


@pytest.mark.parametrize(
    ("users", "titled", "hinted"),
    [
        (("undo/a", "undo/b"), ["useUndo"], []),
        (("undo/a", "zoom/b"), [], []),
        (("x/easy-undo", "x/undo-zoom"), [], ["useUndo"]),
    ],
)
def test_a_helper_of_several_demos_is_about_what_they_have_in_common(demo, users, titled, hinted):
    files = {f"demo/{user}.js": "import { own } from '../own'; own();" for user in users}
    found = demo(files | {"demo/own.js": OWN})
    assert (names(found.titled), names(found.hinted)) == (titled, hinted)


def test_what_a_change_took_out_of_a_demo_is_expected_unless_it_only_moved(demo):
    before = {"demo/own.js": "useUndo(); clamp();", "demo/user.js": "useZoom();"}
    after = {"demo/own.js": OWN, "demo/user.js": "import { own } from './own'; own(); clamp();"}
    found = demo(after, before)
    assert names(found.expected) == ["useZoom", "useUndo"]
    assert set(found.expected) == found.removed


def test_a_demo_that_uses_nothing_is_bare_by_the_share_of_siblings_that_use_something(demo):
    siblings = {"demo/a.js": "useUndo();", "demo/b/one.js": "clamp();", "demo/c.js": "go();"}
    siblings |= {"demo/b/two.js": "useZoom();", "demo/a.more.js": "useUndo();"}
    assert demo(siblings | {"demo/own.js": OWN}).bare == 2 / 4
    assert demo(siblings | {"demo/own.js": OWN + "clamp();"}).bare == 0


@pytest.mark.parametrize(("near", "usual"), [("a", {"useUndo", "useZoom"}), ("ab", {"useUndo"})])
def test_the_siblings_are_in_the_nearest_folder_that_has_two(demo, near, usual):
    files = {"demo/x/own.js": OWN, "demo/xy.js": "useZoom();", "demo/z.js": "useUndo();"}
    found = demo(files | {f"demo/x/{name}.js": "useUndo();" for name in near})
    assert shares(found).keys() == usual


@pytest.mark.parametrize(("users", "share", "expected"), [(1, 1 / 8, []), (3, 3 / 8, ["useUndo"])])
def test_a_definition_is_expected_once_enough_siblings_use_it(demo, users, share, expected):
    files = {f"demo/s{n}.js": "useUndo();" if n < users else "go();" for n in range(5)}
    found = demo(files | {"demo/own.js": OWN})
    assert shares(found) == {"useUndo": pytest.approx(share)}
    assert names(found.expected) == expected


def test_a_sibling_that_uses_the_same_things_counts_for_more(demo):
    files = {"demo/like.js": "clamp(); useUndo();", "demo/unlike.js": "useZoom();"}
    found = demo(files | {"demo/own.js": OWN + "clamp();"})
    assert shares(found) == pytest.approx({"useUndo": 0.6, "useZoom": 0.1})


@pytest.mark.parametrize(
    ("text", "share"),
    [("// get", 0), ("// Pinch it", 1 / 4), ("show('zooming', pinch, scales);", 3 / 4)],
)
def test_wording_is_the_share_of_a_definitions_distinctive_words_in_the_demo(demos, text, share):
    linked, found = demos({"demo/own.js": OWN + text, "demo/other.js": "go();"})
    assert found.wording(found.around(linked["own"]), linked["useZoom"]) == pytest.approx(share)
