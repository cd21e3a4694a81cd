"""How a definition is cut into the fragments that are compared."""

import pytest


def cuts(linked, name, parts=None):
    """Each fragment as the owners of its steps, and its states."""
    return [
        (
            " ".join(sorted({step.owner.name for step in fragment.steps})),
            " ".join(state.symbol.name for state in fragment.states),
        )
        for fragment in linked.fragments.of(linked[name], parts)
    ]


def test_only_top_level_definitions_are_homes(link):
    text = """
        export class Box { open() { go(); } }
        export function outer() { function inner() { go(); } inner(); }
        export const made = make();
        start();
    """
    linked = link({"lib/index.js": text})
    assert {home.name for home in linked.fragments.homes} == {"Box", "outer", "made"}
    assert {s.owner.name for s in linked.fragments.steps_of(linked["outer"])} == {"outer", "inner"}


def test_a_class_comes_alone_with_its_helpers_and_around_each_state(link):
    text = """
        function clamp(x) { return Math.min(x, 9); }
        export class Player {
          louder() { this.volume = clamp(this.volume + 1); this.tell(); }
          level() { return this.volume; }
          tell() { go(); }
          skip() { this.track += 1; }
          sum(all) { let total = 0; for (const x of all) total += x; return total; }
        }
    """
    demo = "import { Player } from '../lib'; new Player();"
    assert cuts(link({"lib/index.js": text, "demo/main.js": demo}), "Player") == [
        ("level louder skip sum tell", "volume track total"),
        ("clamp level louder skip sum tell", "volume track total"),
        ("clamp level louder tell", "volume"),
        ("skip", "track"),
    ]


def test_equal_cuts_are_given_once(link):
    linked = link({"lib/index.js": "export class Tally { up() { this.n += 1; } }"})
    assert cuts(linked, "Tally") == [("up", "n")]


def test_the_variables_of_a_module_come_one_by_one_and_once_together(link):
    text = """
        let first = 0;
        let second = 0;
        export function a() { first += 1; }
        export function b() { second += 1; }
        export class Other { c() { this.third += 1; } }
    """
    linked = link({"lib/index.js": text})
    assert cuts(linked, "first") == [("a", "first"), ("a b", "first second")]
    assert cuts(linked, "second") == [("b", "second")]


def test_a_slice_leaves_out_other_files(link):
    files = {
        "lib/a.js": "import { Tally } from './b';\nexport function poke() { new Tally().n = 5; }",
        "lib/b.js": "export class Tally { n = 0; up() { this.n += 1; } get() { return this.n; } }",
    }
    assert cuts(link(files), "Tally")[-1] == ("get up", "n")


def test_a_slice_of_a_closure_has_whole_inner_functions_and_single_steps_of_the_holder(link):
    text = """
        export function counter() {
          let n = 0;
          unrelated();
          show(n);
          function up() { before(); later(function tick() { n += 1; }); }
          return up;
        }
    """
    linked = link({"lib/index.js": text})
    *_, cut = linked.fragments.of(linked["counter"])
    called = {getattr(getattr(step.value, "callee", None), "name", "") for step in cut.steps}
    assert called - {""} == {"show", "before", "later"}


def test_helpers_are_followed_two_calls_deep(link):
    text = "".join(f"export function {a}() {{ {b}(); }}\n" for a, b in ("ab", "bc", "cd", "de"))
    assert cuts(link({"lib/index.js": text}), "a") == [("a", ""), ("a b c", "")]


@pytest.mark.parametrize(("count", "taken"), [(12, 12), (13, 12)])
def test_a_fragment_takes_at_most_twelve_helpers(link, count, taken):
    text = "".join(f"function h{n}() {{ go(); }}\n" for n in range(count))
    text += f"export function top() {{ {' '.join(f'h{n}();' for n in range(count))} }}"
    owners, _ = cuts(link({"lib/index.js": text}), "top")[-1]
    assert len(owners.split()) == 1 + taken


def test_a_method_of_another_class_is_no_helper(link):
    text = "class Other { work() { go(); } }\nexport function top() { new Other().work(); }"
    assert cuts(link({"lib/index.js": text}), "top") == [("top", "")]


HOOKS = """
    function useCount() { const [n, setN] = useState(0); return () => setN(n + 1); }
    function total(all) { let sum = 0; for (const x of all) sum += x; return sum; }
    export function top() { useCount(); total([]); shared(); }
"""


@pytest.mark.parametrize(
    ("path", "helpers"),
    [("demo/main.js", {"total"}), ("lib/main.js", {"total", "useCount", "shared"})],
)
def test_a_demo_takes_neither_the_library_nor_its_own_hooks_as_helpers(link, path, helpers):
    files = {
        "lib/index.js": "export function shared() { go(); }",
        path: f"import {{ shared }} from '../lib';\n{HOOKS}",
    }
    owners, _ = cuts(link(files), "top")[-1]
    assert set(owners.split()) == {"top", *helpers}


def test_a_definition_comes_with_its_nearest_parts_up_to_eight_in_all(link):
    linked = link({"lib/index.js": "".join(f"function {x}() {{ go(); }}\n" for x in "abcdefghij")})
    refers = {"a": "bc", "b": "acde", "c": "fg", "d": "hij"}
    parts = {linked[name]: [linked[x] for x in found] for name, found in refers.items()}
    assert cuts(linked, "a", parts) == [("a", ""), ("a b c d e f g h", "")]
