"""What a rewrite of a fragment under other names would keep."""

import pytest

from deadload.audit.match.fingerprints import Fingerprinter

LIBRARY = """
    export class Motor { rpm = 0; spin() { this.rpm += 1; } }
    export const defaults = { gear: 1 };
"""


@pytest.fixture
def whole(link):
    """A fingerprinter, and the whole of the demo's definition `Own`."""

    def run(demo):
        demo = f"import {{ Motor }} from '../lib';\n{demo}"
        linked = link({"lib/index.js": LIBRARY, "demo/main.jsx": demo})
        return Fingerprinter(*linked.inputs), next(linked.fragments.of(linked["Own"]))

    return run


def test_the_changes_of_one_state_are_paired_and_hide_the_reads_that_they_need(whole):
    printer, fragment = whole("""
        export class Own {
          n = 0; on = false;
          up(by) { this.n = this.n + by; }
          set(to) { this.n = to; }
          flip() { this.on = !this.on; }
          over(limit) { return this.n > limit; }
        }
    """)
    changes = {"change +", "change store", "change not", "change + and change store"}
    assert printer.of(fragment) == ({"+", "not", "<", "read <", *changes}, set(), set())


def test_the_names_that_the_library_declares_are_kept_apart_from_the_platform(whole):
    printer, fragment = whole("export function Own(a) { new Motor().spin(); a.scrollTo(a.gear); }")
    found = printer.of(fragment)
    assert (found.platform, found.library) == ({"scrollto", "gear"}, {"Motor", "spin"})


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("onKeyDown", {"keydown"}),
        ("(document:keydown)", {"keydown"}),
        ("(keydown)", {"keydown"}),
        ("__keydown__", {"keydown"}),
        ("onCut", {"cut"}),
        ("once", {"once"}),
        ("button", {"button"}),
        ("--", set()),
    ],
)
def test_an_event_has_one_spelling_and_punctuation_has_none(whole, text, names):
    printer, fragment = whole(f"export function Own(a) {{ return a === '{text}'; }}")
    assert printer.of(fragment).platform == names


@pytest.mark.parametrize(
    ("code", "changes_state", "computed"),
    [
        ("a() { return this.n * 2; }", False, 0),
        ("a(all) { let sum = 0; for (const x of all) sum += x; return sum; }", False, 1),
        ("a(x) { this.n = x; } b() { this.n = 0; }", True, 0),
        ("a() { this.n++; } b() { this.n += 2; return this.n < 3; }", True, 1),
        ("a() { this.n++; } b() { this.n--; }", True, 2),
    ],
    ids=["a query", "a loop", "stores", "one way twice", "two ways"],
)
def test_only_lasting_changes_are_state_and_only_derived_ones_are_computed(
    whole, code, changes_state, computed
):
    printer, fragment = whole(f"export class Own {{ n = 0; {code} }}")
    assert printer.changes_state(fragment) is changes_state
    assert printer.computed_changes(fragment) == computed


@pytest.mark.parametrize(
    ("demo", "names"),
    [
        ("export function Own(a) { go({ given: a }); return { kept: a }; }", {"Own", "kept"}),
        ("export class Own { constructor() { go(); } spin() { go(); } }", {"spin"}),
        ("export class Own extends Motor { spin() { go(); } stop() { go(); } }", {"stop"}),
        ("@Component({ template: '{{ a() }}' }) export class Own { a() { go(); } }", {"a"}),
    ],
    ids=["returned keys", "no constructor", "nothing inherited", "no template"],
)
def test_a_definition_offers_its_own_functions_and_results(whole, demo, names):
    printer, fragment = whole(demo)
    assert printer.offered(fragment.home, fragment.steps) - {""} == names
