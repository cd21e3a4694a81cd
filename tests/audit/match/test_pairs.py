"""Which fragments are paired, and the signs that are gathered for each pair."""

import math

import pytest

from deadload.audit.match.pairs import pairs_of, running_definitions

COUNTER = """
    export class %s {
      up() { this.%s = Math.min(this.%s * 2, window.innerWidth); }
      down() { this.%s -= 1; }
    }
"""
APPLICATION = {"is_application": True}


def counter(name, field="n"):
    return COUNTER % (name, field, field, field)


ZOOM = {"lib/index.js": counter("Zoom")}
OWN = counter("Own") + "new Own().up();\n"


@pytest.fixture
def signs(link):
    """The signs of the first pair of each original and copy, by their names."""

    def run(files, before=None, **layout):
        found = {}
        for pair in pairs_of(*link(files, before, **layout).inputs):
            found.setdefault(f"{pair.original.home.name} {pair.copy.home.name}", pair.signs)
        return found

    return run


def test_a_definition_runs_if_its_code_does_and_not_if_it_is_only_constructed(link):
    library = """
        export class Built { constructor() { go(); } idle() { go(); } }
        export class Called { work() { go(); } }
        export class Read { size = go(); }
        export const made = go();
        export function dead() { go(); }
    """
    demo = """
        import { Built, Called, Read, made } from '../lib';
        new Built(); new Called().work(); show(made, new Read().size);
    """
    running = running_definitions(link({"lib/index.js": library, "demo/a.js": demo}).program)
    assert {home.name for home in running if home.file == "lib/index.js"} == {"Called", "made"}


def test_the_signs_of_a_plain_rewrite_in_a_demo_of_which_nothing_is_expected(signs):
    found = signs(ZOOM | {"demo/a.js": OWN})["Zoom Own"]._asdict()
    full = {"unshown", "keeps", "computes", "same_kind", "operations", "platform", "lead"}
    assert {sign for sign, value in found.items() if value == 1} == full
    assert {sign for sign, value in found.items() if value} == full | {"busy", "work", "wording"}
    assert (found["busy"], found["work"]) == pytest.approx((math.log(2), math.log(9)))


def test_a_small_fragment_has_each_sign_in_proportion(signs):
    files = {
        "lib/index.js": "export function a(x) { return [x % x, x / x, x ** x, x.alpha, x.beta]; }",
        "demo/a.js": "export function own(y) { return [y % y, y * y, y.alpha]; }\nown();",
    }
    found = signs(files)["a own"]
    operations, platform = 1 / (4**0.6 * 5**0.4), 1 / (3**0.6 * 4**0.4)
    assert (found.operations, found.platform) == pytest.approx((operations / 0.4, platform / 0.4))
    assert found.lead == 1
    assert (found.work, found.busy) == pytest.approx((math.log(3), math.log(1 + 2 / 8)))
    assert (found.keeps, found.computes, found.same_kind) == (False, 0, True)


@pytest.mark.parametrize(
    ("code", "keeps", "computes"),
    [
        ("up(x) { this.n = Math.min(x * 2, 9); }", True, 0),
        ("up() { this.n *= 2; }", True, 0.5),
        ("up(all) { let n = 1; for (const x of all) n *= 2; return n; }", False, 0.5),
    ],
)
def test_a_copy_keeps_lasting_state_and_computes_in_full_from_two_ways(
    signs, code, keeps, computes
):
    found = signs(ZOOM | {"demo/a.js": f"export class Own {{ {code} }}\nnew Own().up();"})
    own = found["Zoom Own"]
    assert (own.keeps, own.same_kind, own.computes) == (keeps, keeps, computes)


def test_uses_of_the_library_count_as_likeness_if_shared_and_as_a_client_if_not(signs):
    files = {
        "lib/parts.js": "".join(f"export function {x}() {{ return 1; }}\n" for x in "pqr"),
        "lib/index.js": "import { p } from './parts'; export function whole() { p(); }",
        "demo/a.js": "function own() { p(); q(); r(); }\nown();",
    }
    found = signs(files)["whole own"]
    assert (found.client, found.library) == pytest.approx((math.log(3), 2.5 / (5**0.6 * 3**0.4)))


@pytest.mark.parametrize(
    ("path", "titled", "hinted"), [("zoom", 1, 0), ("big-zoom", 0, 1), ("other", None, None)]
)
def test_an_unlike_fragment_is_paired_only_with_what_its_demo_is_named_for(
    signs, path, titled, hinted
):
    found = signs(ZOOM | {f"demo/{path}.js": "function own() { go(); }\nown();"}).get("Zoom own")
    assert (found and found.titled, found and found.hinted) == (titled, hinted)


def test_siblings_that_use_the_original_make_it_usual_and_shown(signs):
    use = "import { Zoom } from '../lib'; new Zoom().up();"
    found = signs(ZOOM | {"demo/a.js": OWN, "demo/b.js": use, "demo/c.js": use})["Zoom Own"]
    assert (found.usual, found.bare, found.unshown) == pytest.approx((0.4, 2 / 3, 0))


@pytest.mark.parametrize(("others", "unshown"), [("", 2), ("pqr", 1.25)])
def test_an_unshown_original_stands_out_more_the_fewer_others_are_unshown(signs, others, unshown):
    rest = "".join(f"export function {x}() {{ return 1; }}\n" for x in ("shown", *others))
    files = ZOOM | {"lib/rest.js": rest, "demo/a.js": OWN + "shown();"}
    assert signs(files)["Zoom Own"].unshown == unshown


def test_a_demo_that_names_the_original_has_its_words_anyway(signs):
    use = "import { Zoom } from '../lib'; new Zoom().up();"
    found = signs(ZOOM | {"demo/a.js": OWN + use})["Zoom Own"]
    assert (found.reached, found.wording) == (True, 0)


def test_an_original_that_the_change_took_out_is_removed(signs):
    assert signs(ZOOM | {"demo/a.js": OWN}, ZOOM | {"demo/a.js": "Zoom;"})["Zoom Own"].removed


@pytest.mark.parametrize(
    ("paths", "chance"),
    [("a b", 0), ("a b c", 1), ("a b zoom", 0)],
    ids=["two may be copies", "three are a habit", "a suspect is no witness"],
)
def test_likeness_is_put_down_to_chance_from_the_third_demo_on(signs, paths, chance):
    files = {f"demo/{path}.js": OWN for path in paths.split()}
    assert signs(ZOOM | files)["Zoom Own"].chance == chance


@pytest.mark.parametrize(("honest", "chance"), [(3, 1), (4, 0)])
def test_demos_that_ignore_the_library_unlike_most_do_not_show_what_chance_gives(
    signs, honest, chance
):
    files = {f"demo/own{n}.js": OWN for n in range(3)}
    files |= {f"demo/use{n}.js": "Zoom; new Zoom().up();" for n in range(honest)}
    files["demo/use0.js"] = "import { Zoom } from '../lib'; new Zoom().up();"
    assert signs(ZOOM | files)["Zoom Own"].chance == chance


@pytest.mark.parametrize(
    ("original", "name", "field", "more", "namesake"),
    [
        ("Zoom", "ZoomService", "n", "", 1),
        ("Zoom", "Own", "zoom", "", 1),
        ("Zoom", "Own", "zoomLevel", "", 0),
        ("Zoom", "Own", "zoom", "import { Zoom } from '../lib'; new Zoom().up();", 0),
        ("Store", "Own", "store", "", 0),
    ],
    ids=["by its name", "by its state", "a longer name", "a used original", "a generic name"],
)
def test_a_namesake_has_the_distinctive_name_of_an_unused_original(
    signs, original, name, field, more, namesake
):
    files = {
        "lib/index.js": counter(original),
        "demo/a.js": f"{counter(name, field)} new {name}().up(); {more}",
    }
    assert signs(files)[f"{original} {name}"].namesake == namesake


def test_a_function_with_no_state_is_no_namesake(signs):
    files = ZOOM | {"demo/a.js": "function zoom(x) { return Math.min(x * 2, 9); }\nzoom();"}
    assert signs(files)["Zoom zoom"].namesake == 0


@pytest.mark.parametrize(
    "files",
    [
        {"demo/a.js": "function own(x) { return Math.min(x * 2); }\nfunction main() {} main();"},
        {"demo/a.js": "import { Zoom } from '../lib';" + OWN.replace("* 2", "* new Zoom().up()")},
        {
            "demo/a.js": "import { Mid } from './b';" + OWN.replace("Own {", "Own extends Mid {"),
            "demo/b.js": "import { Zoom } from '../lib'; export class Mid extends Zoom {}",
        },
        {"demo/zoom.py": "def own(n):\n    return min(n * 2, 9)\nown(1)"},
    ],
    ids=["dead code", "a client", "an heir", "another language"],
)
def test_code_that_could_not_have_replaced_the_original_is_not_paired(signs, files):
    assert signs(ZOOM | files) == {}


@pytest.mark.parametrize(
    ("library", "is_paired"),
    [
        ("export const zoom = 5;", False),
        ("export const zoom = make();", True),
        ("export class zoom { all = make(); }", False),
        ("class Base { a() { go(); } }\nexport class zoom extends Base { all = 1; }", True),
    ],
    ids=["a constant", "a call's result", "a class of fields", "inherited methods"],
)
def test_only_a_definition_with_code_is_an_original(signs, library, is_paired):
    assert ("zoom Own" in signs({"lib/index.js": library, "demo/zoom.js": OWN})) is is_paired


@pytest.mark.parametrize(("api", "pairs"), [((), []), (("lib/index.js",), ["Zoom Own"])])
def test_a_command_of_the_library_is_no_original_unless_it_is_also_offered(signs, api, pairs):
    assert list(signs(ZOOM | {"demo/a.js": OWN}, commands=("lib/index.js",), api=api)) == pairs


def test_nothing_is_expected_of_the_files_of_an_application(signs):
    files = ZOOM | {"demo/zoom/big-zoom.js": OWN, "demo/b.js": "Zoom;", "demo/c.js": "Zoom;"}
    files["lib/rest.js"] = "export function rest() { go(); }"
    files["demo/d.js"] = "rest();"
    found = signs(files, **APPLICATION)["Zoom Own"]
    assert (found.product, found.titled, found.hinted, found.usual, found.bare) == (1, 0, 0, 0, 0)


def test_a_published_library_that_its_programs_ignore_is_no_product(signs):
    found = signs(ZOOM | {"demo/zoom.js": OWN}, api=("lib/index.js",), **APPLICATION)["Zoom Own"]
    assert (found.product, found.titled) == (False, True)


@pytest.mark.parametrize(
    ("use", "field", "product"),
    [
        ("", "n", True),
        ("new Zoom();", "n", None),
        ("new Zoom();", "zoom", False),
        ("new Zoom().up();", "zoom", None),
    ],
    ids=["abandoned", "constructed", "constructed but a namesake", "running"],
)
def test_an_application_replaces_only_what_is_abandoned_or_has_the_same_name(
    signs, use, field, product
):
    demo = f"import {{ Zoom }} from '../lib'; {use} {counter('Own', field)} new Own().up();"
    found = signs(ZOOM | {"demo/a.js": demo}, **APPLICATION).get("Zoom Own")
    assert (found and found.product) == product


@pytest.mark.parametrize(
    ("layout", "pairs"),
    [(APPLICATION, ["Zoom Own"]), ({}, []), (APPLICATION | {"api": ("lib/index.js",)}, [])],
    ids=["an application", "a library", "a published application"],
)
def test_only_an_applications_own_modules_can_be_copies_of_each_other(signs, layout, pairs):
    demo = "import { Own } from '../lib/own'; new Own().up();"
    files = ZOOM | {"lib/own.js": counter("Own"), "demo/a.js": demo}
    assert list(signs(files, **layout)) == pairs
