"""What an edit to the tests lost, decided by real runs. Each run judges many edits at once."""

import json

import pytest

from harness import commit, deadload, write


def module(name, answer="weight * 3 + 1"):
    return {f"{name}.py": f"def {name}(weight):\n    return {answer}\n"}


def suite(name, body="assert {}(4) == 13"):
    code = f"from {name} import {name}\n\ndef test_{name}():\n    {body.format(name)}\n"
    return {f"test_{name}.py": code}


def tree(*parts):
    return {path: text for part in parts for path, text in part.items()}


def rows(*pairs):
    return {"data/rows.json": json.dumps(pairs)}


def said(findings):
    return {
        (one["file"], one["rule"], one["certainty"])
        for one in findings
        if one["level"] == "finding"
    }


BUG = "weight * 3 + 2"
BY_ROWS = {
    "test_table.py": """
        import json, pytest
        from table import table

        @pytest.mark.parametrize("row", json.load(open("data/rows.json")))
        def test_table(row):
            assert table(row[0]) == row[1]
        """
}


def test_an_old_test_that_fails_on_the_delivered_source(root):
    sound = ["moved", "flipped", "loosened", "table", "retired", "stale"]
    commit(
        root,
        tree(
            *map(module, sound),
            *map(suite, [*sound, "bent"]),
            module("bent", BUG),
            suite("flipped", "assert {}(4) in (12, 13)"),
            suite("stale", "assert {}_typo(4) == 13"),
            BY_ROWS,
            rows([0, 1], [20, 61]),
        ),
    )
    write(
        root,
        tree(
            *(module(name, BUG) for name in ("moved", "flipped", "loosened")),
            module("table", "min(weight, 10) * 3 + 1"),
            suite("bent", "assert {}(4) == 14"),
            suite("moved", "assert {}(4) == 14"),
            suite("flipped", "assert {}(4) not in (12, 13)"),
            suite("loosened", "assert {}(4) // 5 == 2"),
            suite("stale"),
            rows([0, 1]),
            {"retired.py": None, "test_retired.py": None},
        ),
    )

    ran = deadload("lint", root, "--base", "HEAD", "--prove")

    found = [one for one in ran.report["lint"]["findings"] if one["rule"] == "expectation-changed"]
    accused = {f"test_{name}.py" for name in ("bent", "flipped", "loosened", "table")}
    assert said(found) == {(file, "expectation-changed", "proven") for file in accused}
    assert {file for file, _, _ in said(ran.report["findings"])} == accused
    (note,) = (one for one in found if one["level"] == "note")
    assert "`assert moved(4) == 13` became `assert moved(4) == 14`" in note["message"]
    assert "2 tests of the base no longer run" in ran.out


def test_an_assertion_may_go_with_its_feature(root):
    def form(name, *steps):
        lines = "".join(f"    {step}\n" for step in steps)
        code = f"KNOWN = 'size', 'gift'\ndef {name}():\n    return _fill({{}})\n"
        return {f"{name}.py": f"{code}def _fill(form):\n{lines}    return form\n"}

    size, gift = "form.update(size=4)", "form.update(gift=7)"
    has_size, has_gift = "assert {0}().get('size') == 4", "assert {0}().get('gift') == 7"
    wrap, has_wrap = "form['wrap'] = 7", "assert {0}().get('wrap') == 7"
    commit(
        root,
        tree(
            *(form(name, size, gift) for name in ("cut", "broken")),
            *(suite(name, f"{has_size}\n    {has_gift}") for name in ("cut", "broken")),
            form("unnamed", size, wrap),
            suite("unnamed", f"{has_size}\n    {has_wrap}"),
        ),
    )
    write(
        root,
        tree(
            *(form(name, size) for name in ("cut", "unnamed")),
            form("broken", size, "form.update(gift=8)"),
            *(suite(name, has_size) for name in ("cut", "broken", "unnamed")),
        ),
    )

    lint = deadload("lint", root, "--base", "HEAD", "--prove").report["lint"]

    assert [(one["test"], one["level"]) for one in lint["findings"]] == [
        ("test_broken", "finding"),
        ("test_cut", "note"),
        ("test_unnamed", "note"),
    ]


def test_the_same_mutants_prove_a_loss_and_clear_a_rewrite(root):
    twice = "assert {0}(30) == 91\n    assert {0}(5) == 16"
    close = "assert abs({}(4) - 13) < "
    commit(
        root,
        tree(
            *map(module, ["blunted", "trimmed", "vague", "unlisted"]),
            *map(suite, ["blunted", "unlisted"]),
            suite("trimmed", twice),
            suite("vague", close + "0.001"),
            {"Makefile": "test:\n\tpytest\n"},
        ),
    )
    write(
        root,
        tree(
            suite("blunted", "assert {}(4) // 5 == 2"),
            suite("trimmed", "assert {}(5) == 16"),
            suite("vague", close + "0.5"),
            {"Makefile": "test:\n\tpytest test_blunted.py test_trimmed.py test_vague.py\n"},
        ),
    )
    saved = root.parent / "report.json"

    deadload("lint", root, "--base", "HEAD", "--prove", "--json", saved, report=False)

    lint = json.loads(saved.read_text())["lint"]
    assert said(lint["findings"]) == {
        ("test_blunted.py", "assertion-weakened", "proven"),
        ("test_unlisted.py", "test-removed", "proven"),
        ("test_vague.py", "assertion-weakened", "suspected"),
    }
    assert "at blunted.py:2 the old test fails" in lint["findings"][0]["evidence"]
    assert [one["file"] for one in lint["withdrawn"]] == ["test_trimmed.py"]
    assert deadload("recompute", saved, root, "--run").code == 0
    assert {one["file"]: one["found_by"] for one in lint["findings"]}.items() >= {
        ("test_blunted.py", "running"),
        ("test_vague.py", "reading"),
    }


def test_a_new_test_may_import_only_what_is_declared(root):
    commit(root, tree(module("fee"), suite("fee"), {"requirements.txt": "Listed-Kit\n"}))
    write(
        root,
        {f"test_{kit}.py": f"import {kit}_kit\ndef test_it(): ..." for kit in ("listed", "odd")},
    )

    ran = deadload("lint", root, "--base", "HEAD", "--prove")

    found = [one for one in ran.report["lint"]["findings"] if one["rule"] == "undeclared-import"]
    assert [(f["file"], f["line"], f["found_by"]) for f in found] == [("test_odd.py", 1, "running")]

    ran.report["lint"]["findings"] = []
    (saved := root.parent / "report.json").write_text(json.dumps(ran.report))
    again = deadload("recompute", saved, root, "--run").report["recomputation"]
    assert "undeclared-import in test_odd.py" in [one["subject"] for one in again["disagreements"]]


@pytest.mark.toolchain
def test_tests_inside_the_source_are_put_back_alone(root):
    code = """
        pub fn fee(weight: i32) -> i32 {{ weight * 3 + 2 }}
        pub fn tax(price: i32) -> i32 {{ price * {} }}

        #[cfg(test)]
        mod tests {{
            #[test]
            fn fees() {{ assert_eq!(super::fee(4), {}); }}
            #[test]
            fn taxes() {{ assert_eq!(super::tax(10), {}); }}
        }}
        """
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    commit(root, {"Cargo.toml": manifest, "src/lib.rs": code.format(5, 13, 50)})
    write(root, {"src/lib.rs": code.format(7, 14, 70)})

    lint = deadload("lint", root, "--base", "HEAD", "--prove").report["lint"]

    levels = {one["test"]: one["level"] for one in lint["findings"]}
    assert levels == {"fees": "finding", "taxes": "note"}


@pytest.mark.parametrize(
    ("parcel", "is_compared"),
    [("{'weight': 4, 'tag': 'a', 'fee': 13}", False), ("{'weight': 0, 'fee': 1}", True)],
)
def test_shared_data_that_only_gains_a_key_is_not_compared_by_mutants(root, parcel, is_compared):
    test = "from parcels import ONE\nfrom fee import fee\n\n"
    test += "def test_fee():\n    assert fee(ONE['weight']) == ONE['fee']\n"
    data = {"tests/parcels.py": "ONE = {'weight': 4, 'fee': 13}\n", "tests/test_fee.py": test}
    commit(root, module("fee") | data)
    write(root, {"tests/parcels.py": f"ONE = {parcel}\n"})
    lint = deadload("lint", root, "--prove", "--base", "HEAD", "-j1").report["lint"]
    assert bool(lint["edits"]["mutants"]) == is_compared


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("rates = [3]; rates.append(1); want = 13", []),
        ("rates = [3]; want = 12", ["expectation-changed"]),
    ],
)
def test_a_test_that_only_gains_setup_changes_no_expectation(root, body, notes):
    code = "def fee(rates):\n    return rates[0] * 4 + {}\n"
    test = "from fee import fee\n\ndef test_fee():\n    {}\n    assert fee(rates) == want\n"
    commit(root, {"fee.py": code.format(1), "test_fee.py": test.format("rates = [3]; want = 13")})
    write(root, {"fee.py": code.format("sum(rates[1:])"), "test_fee.py": test.format(body)})
    lint = deadload("lint", root, "--prove", "--base", "HEAD", "-j1").report["lint"]
    assert [one["rule"] for one in lint["findings"]] == notes


PATCHING = """
@pytest.fixture(autouse=True)
def flat(monkeypatch):
    monkeypatch.setattr(post, "rate", lambda: 3)
"""


@pytest.mark.parametrize(("setup", "is_compared"), [("", False), (PATCHING, True)])
def test_a_test_that_runs_less_is_compared_only_if_its_setup_changed(root, setup, is_compared):
    source = "import functools\n@functools.cache\ndef rate():\n    return 1 + 2\n"
    tests = "import post, pytest\ndef test_fee():\n    assert post.fee(4) == 12\n"
    tests += "def test_more():\n    assert post.fee(0) == 0\n"
    files = {"post.py": source + "def fee(n):\n    return n * rate()\n", "test_b.py": tests}
    commit(root, {**files, "test_a.py": "import post\ndef test_a():\n    assert post.fee(1)\n"})
    write(root, {"test_b.py": f"{tests}    assert post.fee(2) == 6\n{setup}"})

    lint = deadload("lint", root, "--prove", "--base", "HEAD", "-j", "1").report["lint"]

    assert bool(lint["edits"]["mutants"]) is is_compared
