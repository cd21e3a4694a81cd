"""Words that share a stem, and mean different things."""

import pytest

BALLOTS = """
export class Count {
  votes = new Map();
  castVote(choice) { this.votes.set(choice, (this.votes.get(choice) ?? 0) + 1); }
  winner() { return [...this.votes].sort((a, b) => b[1] - a[1])[0]; }
}
"""
REGISTER = """
export class Register { voters = new Set(); enrol(name) { this.voters.add(name); } }
"""


def polling(library, state, writer="admit"):
    demo = f"""
        import {{ Count }} from '../lib';
        const count = new Count(), {state} = new Set();
        function {writer}(name) {{ if (!{state}.has(name)) {state}.add(name); }}
        window.onkeyup = {writer};
        window.onclick = (choice) => {{ count.castVote(choice); show(count.winner()); }};
    """
    return {"lib/index.js": library, "demo/main.js": demo}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (polling(BALLOTS, "voters"), ["ND", "L1"]),
        (polling(BALLOTS, "names", "admitVoter"), ["ND", "L1"]),
        (polling(BALLOTS + REGISTER, "voters"), ["ND", "L2"]),
        (polling(BALLOTS + REGISTER, "votes"), ["MIXED", "UNUSED"]),
        (polling(BALLOTS + REGISTER, "voted", "admitVoter"), ["MIXED", "UNUSED"]),
    ],
)
def test_where_terms_share_a_stem_the_spelling_decides(audited, files, expected):
    assert [cell.verdict for cell in audited(files, poll="vote", roll="voter").cells] == expected


@pytest.mark.parametrize(
    ("state", "terms", "expected"),
    [("voters", "vote", "ND"), ("votes", "vote", "MIXED"), ("voters", "vote voter", "MIXED")],
)
def test_a_list_of_those_who_do_a_thing_is_not_the_thing(cell, state, terms, expected):
    assert cell(polling(BALLOTS, state), poll=terms).verdict == expected
