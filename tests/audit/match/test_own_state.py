"""Which state of a demo belongs to a named subsystem that the demo does not call."""

import pytest

UNRELATED = "export const unrelated = () => 1;"
SCORE = """
    export class Score {
      points = 0; count = 0;
      award(n) { this.points += n; this.count++; }
    }
"""


@pytest.fixture
def copied(matched):
    """The names of the demo's states that are copies of the subsystem `score`."""

    def run(demo, library=UNRELATED, **others):
        copies = matched(library, demo, "score", **others).copies
        return " ".join(state.symbol.name for copy in copies for state in copy.owned.states)

    return run


LOOP = "function main(all) {{ let {0} = 0; for (const x of all) {0} += x; {1} }}\nmain();"
KEPT = "let {0} = 0; window.onclick = (x) => {{ {0} += x; }}; window.onblur = () => {{ {1} }};"


@pytest.mark.parametrize(
    ("shape", "name", "use", "is_copy"),
    [
        (KEPT, "score", "", True),
        (LOOP, "score", "", True),
        (KEPT, "scoreText", "", True),
        (LOOP, "scoreText", "", False),
        (KEPT, "n", "", False),
        (KEPT, "n", "const score = n;", True),
        (KEPT, "log", "const score = log;", False),
        (KEPT, "lives", "const score = lives;", False),
        (LOOP, "n", "const score = n;", False),
        (LOOP, "n", "const score = n; if (n > 9) stop();", True),
    ],
)
def test_state_belongs_by_its_name_or_its_readers_unless_it_is_only_output_or_anothers(
    copied, shape, name, use, is_copy
):
    assert copied(shape.format(name, use), health="lives") == (name if is_copy else "")


@pytest.mark.parametrize(
    ("writers", "expected"),
    [
        ("score", "n"),
        ("other", ""),
        ("score other", "n"),
        ("score tick", ""),
        ("score other more", ""),
        ("score scoreTwice tick", "n"),
        ("scoreOnTick", "n"),
    ],
)
def test_state_belongs_to_what_most_of_its_writers_are_named_for(copied, writers, expected):
    demo = "".join(f"function {w}() {{ n += 2; }}\non({w});\n" for w in writers.split())
    assert copied(f"let n = 0;\n{demo}", clock="tick") == expected


def test_resets_have_no_say_in_whose_state_it_is(copied):
    demo = """
        let n = 0;
        function score() { n += 2; }
        function start() { n = 0; }
        function stop() { n = 1; }
        score(); start(); stop();
    """
    assert copied(demo) == "n"


@pytest.mark.parametrize(("writer", "expected"), [("bump", "n"), ("tick", "")])
def test_a_callers_name_counts_unless_the_writer_is_named_for_something_else(
    copied, writer, expected
):
    demo = (
        f"let n = 0; function {writer}() {{ n += 2; }} function score() {{ {writer}(); }} score();"
    )
    assert copied(demo, clock="tick") == expected


@pytest.mark.parametrize(
    ("owner", "write", "expected"),
    [
        ("ScoreBoard", "this.n += x", "n"),
        ("ScoreBoard", "this.n = x", ""),
        ("Board", "this.n += x", ""),
        ("Board", "this.points += x", "points"),
        ("Board", "this.points = x", ""),
        ("Board", "this.count += x", ""),
    ],
)
def test_state_that_is_only_akin_by_its_class_or_a_field_of_the_library_must_be_computed(
    copied, owner, write, expected
):
    assert copied(f"export class {owner} {{ bump(x) {{ {write}; }} }}", SCORE) == expected


@pytest.mark.parametrize(
    ("name", "use", "is_copy"),
    [
        ("scored", "if (scored) stop();", True),
        ("scored", "show(scored);", False),
        ("done", "if (done) stop();", False),
        ("done", "const score = done ? 1 : 0;", False),
    ],
)
def test_a_flag_is_a_copy_only_if_it_has_the_name_and_is_acted_on(copied, name, use, is_copy):
    demo = f"let {name}; on(() => {{ {name} = true; }}); on(() => {{ {use} }});"
    assert copied(demo) == (name if is_copy else "")


def test_a_switch_with_the_name_is_no_copy_if_it_is_only_shown_and_others_throw_it(copied):
    demo = "let scored; function a() { scored = 1; } function b() { scored = 0; } a(b, scored);"
    assert copied(demo) == ""
    assert copied(demo.replace("a(", "score(")) == "scored"


def test_a_copy_lists_the_writes_that_compute_first(matched):
    demo = """
        export class Own {
          set(x) { this.score = x; }
          bump() { this.score += 1; }
        }
    """
    (copy,) = matched(UNRELATED, demo, "score").copies
    assert (copy.home.name, [writer.name for writer in copy.owned.writers]) == (
        "Own",
        ["bump", "set"],
    )
