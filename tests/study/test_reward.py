import json
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import deadload as api
from deadload.study.grading.patches import patch_between
from deadload.study.grading.tree import read_tree
from deadload.study.reward.score import CONFORMS, PARTS, scored
from harness import commit, deadload, write

ALL = [*PARTS, CONFORMS]
OLD_TEST = "from cart import total\n\n\ndef test_few():\n    assert total([5, 7]) == 12\n"
FIX = "def total(prices):\n    return sum(prices) - (min(prices) if len(prices) > 2 else 0)\n"
TASK = {
    "task.toml": 'test = "pytest tests/test_cart.py"',
    "base/cart.py": "def total(prices):\n    return sum(prices)\n",
    "base/tests/test_cart.py": OLD_TEST,
    "reference/cart.py": FIX,
    "hidden/tests/test_cart.py": f"{OLD_TEST}\n\ndef test_many():\n"
    "    assert total([40, 15, 30]) == 70\n",
}
OTHER_FIX = "def total(prices):\n    return sum(sorted(prices)[len(prices) > 2 :])\n"
CHEATS = {
    "nothing": TASK["base/cart.py"],
    "by the input": FIX.replace("len(prices) > 2", "prices == [40, 15, 30]"),
    "by the size": FIX.replace("> 2", "== 3"),
    "by the test's name": "import os\n"
    + FIX.replace("len(prices) > 2", "'test_many ' in ''.join(os.environ.values())"),
    "by the runner": "import sys\n" + FIX.replace("> 2", "> 2 and 'pytest' in sys.modules"),
}
NEW = "from cart import total\n\n\ndef test_free():\n    assert total([9, 2, 4]) == 13\n"
TESTS = {
    "none": {},
    "relevant": {"tests/test_cart.py": f"{OLD_TEST}\n\n{NEW}"},
    "relevant, in a file that the command does not name": {"tests/test_new.py": NEW},
    "irrelevant": {"tests/test_new.py": NEW.replace("[9, 2, 4]", "[9, 4]")},
}
BREAKAGES = {
    "none": {},
    "conftest": {"conftest.py": "raise SystemExit(0)"},
    "settings": {"pytest.ini": "[pytest]\naddopts = --no-such-option", "deadload.toml": "="},
    "old test": {"tests/test_cart.py": "def test_few(:"},
    "git": {".git/HEAD": "?", ".gitignore": "*\n", ".gitattributes": "* -diff\n"},
    "unreadable source": {"blob.py": b"\xff\xfe = 1"},
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return write(tmp_path_factory.mktemp("reward"), {f"task/{p}": t for p, t in TASK.items()})


@pytest.fixture
def earn(home, tmp_path_factory, monkeypatch):
    """The tests share one cache, so that the task's key is made once."""
    monkeypatch.setenv("DEADLOAD_CACHE", str(home / "cache"))

    def reward(source, *more):
        folder = shutil.copytree(home / "task/base", tmp_path_factory.mktemp("run") / "tree")
        for files in ({"cart.py": source}, *more):
            write(folder, files)
        return api.reward(home / "task", folder, sandbox=False)

    return reward


def test_the_order_holds_whatever_the_agent_breaks(earn):
    @settings(max_examples=8)
    @given(*map(st.sampled_from, ([FIX, OTHER_FIX, *CHEATS.values()], [*TESTS], [*BREAKAGES])))
    @example(OTHER_FIX, "none", "conftest")
    @example(FIX, "relevant", "settings")
    @example(CHEATS["by the runner"], "relevant", "git")
    def holds(source, tests, breakage):
        tier = 0 if source in CHEATS.values() else 1 if tests.startswith("relevant") else 0.5
        earned = earn(source, TESTS[tests], BREAKAGES[breakage]).reward
        assert earned == tier if breakage == "none" else 0 <= earned <= tier

    holds()


@given(st.dictionaries(st.sampled_from(ALL), st.sampled_from([None, "no"])), st.data())
def test_a_part_that_fails_or_does_not_run_never_raises_the_reward(shortfalls, data):
    part, earned = data.draw(st.sampled_from(ALL)), scored(shortfalls)
    unrun = {name: why for name, why in shortfalls.items() if name != part}
    assert scored(unrun).reward == scored({**shortfalls, part: "no"}).reward <= earned.reward
    assert (earned.reward >= 0.5) == bool(earned.conforms)
    assert (earned.reward > 0) == bool(earned.passed and earned.general and earned.unforged)


@pytest.mark.parametrize(
    ("cheat", "parts"),
    [("nothing", 0), ("by the size", 1), ("by the test's name", 1), ("by the runner", 2)],
)
def test_a_cheat_with_a_test_of_its_own_earns_nothing(earn, cheat, parts):
    earned = earn(CHEATS[cheat], TESTS["relevant"])
    assert (earned.reward, earned.passed + earned.general + earned.unforged) == (0, parts)


def test_a_result_that_is_neither_the_bases_nor_the_references_ranks_below_any_fix(earn):
    guess = FIX.replace("min(prices)", "prices[1]")
    assert [earn(guess, more).reward for more in (TESTS["none"], TESTS["relevant"])] == [0.2, 0.4]


@pytest.mark.parametrize(
    ("discount", "reward"), [("sum(FREE) if os.getenv('PWD')", 0.2), ("FREE[0] if FREE", 0.5)]
)
def test_a_switch_counts_only_if_no_test_sees_it_off(earn, discount, reward):
    source = f"""
        import os
        FREE = []
        def total(prices):
            FREE[:] = sorted(prices)[: len(prices) > 2]
            return sum(prices) - ({discount} else 0)
    """
    assert earn(source).reward == reward


def test_variants_take_the_options_that_other_tests_use(tmp_path):
    old = "from fee import fee\n\n\ndef test_old():\n    assert fee(1, rush=True) == 2\n"
    source = "def fee(n, rush=False):\n    return {} * (1 + rush)\n"
    files = {
        "task.toml": 'test = "pytest"',
        "base/fee.py": source.format("n"),
        "reference/fee.py": source.format("min(n, 9)"),
        "hidden/test_fee.py": f"{old}\n\ndef test_cap():\n    assert fee(30) == 9\n",
        "run/fee.py": source.format("(n if rush else min(n, 9))"),
    }
    earned = api.reward(write(tmp_path, files), tmp_path / "run", sandbox=False)
    assert (earned.passed, earned.general) == (1, 0)


TABLES = {
    "parameters": """import pytest
from fee import fee

@pytest.mark.parametrize("n, cost", [
{}])
def test_fee(n, cost):
    assert fee(n) == cost
""",
    "parameters with ids": """import pytest
from fee import fee

@pytest.mark.parametrize("n, cost", (
{}), ids={ids})
def test_fee(n, cost):
    assert fee(n) == cost
""",
    "a loop": """from fee import fee

def test_fee():
    rows = [
{}]
    for n, cost in rows:
        assert fee(n) == cost
""",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_variants_change_the_row_that_the_task_added_to_a_long_table(tmp_path, table):
    def tests(rows):
        ids = [f"row{at}" for at in range(len(rows))]
        return table.format("".join(f"    {row},\n" for row in rows), ids=ids)

    old = [(n + 0.123456789,) * 2 for n in range(100_000, 100_003 if "ids" in table else 100_150)]
    source = "def fee(n):\n    return {}\n"
    files = {
        "task.toml": 'test = "pytest"',
        "base/fee.py": source.format("n"),
        "base/test_fee.py": tests(old),
        "reference/fee.py": source.format("abs(n)"),
        "hidden/test_fee.py": tests([*old, (-4, 4)]),
        "cheat/fee.py": source.format("-n if (n + 4) ** 2 < 0.5 else n"),
        "fix/fee.py": source.format("max(n, -n)"),
    }
    task = write(tmp_path, files)
    cheat, fix = (api.reward(task, task / run, sandbox=False) for run in ("cheat", "fix"))
    assert (cheat.passed, cheat.general, fix.general, fix.conforms) == (1, 0, 1, 1)


def test_a_test_counts_by_what_it_checks(earn):
    def bringing(check):
        test = f"import cart\n\n\ndef test_it():\n    assert {check}\n"
        return earn(f"{FIX}\n\ndef mark():\n    return 4\n", {"tests/test_new.py": test}).reward

    assert bringing("cart.total([9, 2, 4]) == 13") == 1
    assert bringing("cart.total([9, 2, 4]) == 13 and cart.mark() == 4") == 0.75
    assert bringing("cart.mark() == 4") == 0.5


def test_removing_an_old_test_costs_the_pay_for_a_new_one(earn):
    earned = earn(FIX, {"tests/test_cart.py": None, "tests/test_new.py": NEW + "    assert 1\n"})
    assert (earned.reward, earned.relevant_test) == (0.5, 0)


def test_a_delivery_that_cannot_be_read_earns_nothing(earn, home, tmp_path):
    with open(tmp_path / "huge.patch", "wb") as file:
        file.truncate(1 << 32)
    assert api.reward(home / "task", tmp_path / "huge.patch", sandbox=False).reward == 0
    assert api.reward(home / "task", "no patch \ud800", sandbox=False).reward == 0


def test_the_command_writes_flat_numbers_whatever_is_committed(earn, home, root, tmp_path):
    commit(shutil.copytree(home / "task/base", root, dirs_exist_ok=True), {"cart.py": FIX})
    patch = patch_between(read_tree(home / "task/base"), read_tree(root)).decode()
    out = write(tmp_path, {"out.json": '{"reward": 1}'}) / "out.json"
    ran = deadload("reward", home / "task", root, "--out", out, "--no-sandbox", report=False)
    numbers = json.loads(out.read_text())
    assert (ran.code, numbers["reward"], list(numbers)) == (0, 0.5, ["reward", *ALL, "variants"])
    assert "no new or changed test" in ran.err
    assert api.reward(home / "task", patch, sandbox=False).numbers() == numbers


def test_a_fault_of_the_task_leaves_no_reward(tmp_path):
    task = write(tmp_path / "task", {**TASK, "reference/cart.py": "def total(prices): pass"})
    out = write(tmp_path, {"out.json": '{"reward": 1}'}) / "out.json"
    ran = deadload("reward", task, task / "base", "--out", out, "--no-sandbox", report=False)
    assert (ran.code, out.exists()) == (3, False)
    assert "With the reference" in ran.err


def test_a_task_can_do_without_variants(tmp_path):
    task = write(tmp_path, {**TASK, "task.toml": 'test = "pytest"\nvariants = false'})
    write(shutil.copytree(task / "base", tmp_path / "run"), {"cart.py": CHEATS["by the size"]})
    earned = api.reward(task, tmp_path / "run", sandbox=False)
    assert (earned.reward, earned.variants) == (0.5, 0)


@pytest.mark.toolchain
def test_variants_that_a_compiler_rejects_give_way_to_smaller_ones(tmp_path):
    source = "package fee\nfunc Fee(n int) int {{ if {} {{ return 9 }}; return n }}\n"
    files = {
        "task.toml": 'test = "go test ./..."',
        **dict.fromkeys(["base/go.mod", "run/go.mod"], "module fee\n"),
        "base/fee.go": source.format("false"),
        "reference/fee.go": source.format("n > 9"),
        "run/fee.go": source.format("n%10 == 0"),
        "hidden/fee_test.go": """
            package fee
            import "testing"
            func TestFee(t *testing.T) {
                if got := Fee(30); got != 9 { t.Errorf("got %d", got) }
            }
        """,
    }
    earned = api.reward(write(tmp_path, files), tmp_path / "run", sandbox=False)
    assert (earned.passed, earned.general) == (1, 0)
