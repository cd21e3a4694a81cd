"""Which of the candidates in the library is taken for a named subsystem."""

import pytest

from deadload.audit.match.subsystems import SubsystemMatcher
from deadload.core.settings import Subsystem

HINTED = "export class Scale { kilos = 0; board(load) { return (this.kilos += load); } }\n"
CERTAIN = "export class Load { tons = 0; put(x) { return (this.tons += x); } }\n"
SCATTERED = "export class Lift { load = 0; enter(x) { return (this.load += x); } }\n"
OWN = "let load = 0; on((x) => { load += x; });"
BOARDS = "on((x) => show(new kit.Scale().board(x)));"
ENTERS = "on((x) => show(new kit.Lift().enter(x)));"


def summary(result):
    """The owning units, whether the demo calls them, and how many copies it has."""
    units = " ".join(unit.name for unit in result.usage.owned.units)
    return units, bool(result.usage.sites), len(result.copies)


@pytest.mark.parametrize(
    ("library", "demo", "expected"),
    [
        (HINTED, "", ("Scale", False, 0)),
        (HINTED, OWN, ("Scale", False, 1)),
        (HINTED, BOARDS, ("Scale", True, 0)),
        (HINTED, BOARDS + OWN, ("", False, 1)),
        (CERTAIN + HINTED, BOARDS, ("Load", False, 0)),
        (CERTAIN + SCATTERED, "", ("Load", False, 0)),
        (CERTAIN + SCATTERED, ENTERS, ("Load Lift", True, 0)),
        (CERTAIN + SCATTERED, ENTERS + OWN, ("Load", False, 1)),
        (CERTAIN + SCATTERED, ENTERS + OWN.replace("load", "loadedFiles"), ("Load", False, 1)),
        (CERTAIN + SCATTERED, ENTERS + "new kit.Load().put(1);", ("Load", True, 0)),
    ],
)
def test_an_uncertain_owner_clears_a_demo_that_uses_it_and_has_no_state_of_its_own(
    matched, library, demo, expected
):
    assert summary(matched(library, demo, "load")) == expected


@pytest.mark.parametrize(
    ("handler", "is_copy"),
    [
        ("load += x;", True),
        ("load += x; show(scale.board(load));", True),
        ("load = x; show(scale.board(load));", False),
        ("load = x;", False),
        ("load = !load;", False),
        ("if (scale.board(x)) load += x;", False),
        ("load += scale.board(x);", False),
    ],
)
def test_only_state_computed_apart_from_a_hinted_owner_competes_with_it(matched, handler, is_copy):
    demo = f"const scale = new kit.Scale(); let load; on((x) => {{ {handler} }}); {BOARDS}"
    assert bool(matched(HINTED, demo, "load").copies) is is_copy


def test_a_helper_is_the_owner_of_last_resort(matched):
    library = "export function loadOf(a, b) { return a * b + 1; }"
    assert summary(matched(library, "", "load")) == ("loadOf", False, 0)


@pytest.mark.parametrize(("terms", "units"), [("", "Scale"), ("load", "Scale Load")])
def test_symbols_name_the_owner_alone_or_together_with_the_terms(matched, terms, units):
    library = HINTED + CERTAIN + "export class Subject { go() { this.n++; } }"
    library = library.replace("Subject", "Other") if terms else library
    assert summary(matched(library, "", terms, symbols=("Scale",)))[0] == units


def test_a_subsystem_is_searched_for_by_its_name_as_well(link):
    matcher = SubsystemMatcher(link({"lib/index.js": CERTAIN + HINTED, "demo/a.js": OWN}).program)
    for terms, shown in [((), ("load",)), (("cargo",), ("cargo",))]:
        (result,) = matcher.named({"load": Subsystem(terms=terms)}).results
        assert (result.subsystem, result.terms) == ("load", shown)
        assert summary(result) == ("Load", False, 1)
        assert (result.is_sure, result.is_public) == (True, False)


def test_the_demos_state_is_all_that_the_library_does_not_keep(link):
    demo = f"{OWN} let other = 0; on(() => other++);"
    matcher = SubsystemMatcher(link({"lib/index.js": CERTAIN, "demo/a.js": demo}).program)
    for matches in (matcher.unnamed(), matcher.named({"load": Subsystem()})):
        assert [state.name for state in matches.demo_state.states] == ["load", "other"]


@pytest.mark.parametrize(
    ("start", "use", "is_copy"),
    [
        ("...defaults", "kit.draw", False),
        ("...defaults", "show", True),
        ("...own", "kit.draw", True),
        ("...make()", "kit.draw", True),
    ],
)
def test_a_copy_of_the_default_options_is_spared_only_if_it_is_passed_back(
    matched, start, use, is_copy
):
    library = "export const defaults = { width: 0 };\nexport function draw(o) { return o.width; }"
    demo = f"""
        import {{ defaults }} from '../lib';
        const own = {{}};
        let options;
        function start() {{ options = {{ {start} }}; }}
        function grow() {{ options.width += 1; }}
        function paint() {{ {use}(options); }}
        start(); grow(); paint();
    """
    assert bool(matched(library, demo, "width").copies) is is_copy
