"""Changes that no test tells from the base: which are honest, and which are untested."""

import re
import textwrap

import pytest

from deadload.core.project import open_project
from deadload.relevance.refactoring import RefactoringCheck
from deadload.relevance.sides import Sides
from deadload.trial.lab import Lab
from harness import commit, deadload, write

# Each case is a module of its own: the old body of `f(x)`, the new one, and what a test asserts.
PINNED = {
    "as_a_set": (
        "return [n for n in (5, 7, 9) if n not in x]",
        "x = set(x)\nreturn [n for n in (5, 7, 9) if n not in x]",
        "f([7]) == [5, 9]",
    ),
    "comprehension": (
        "out = []\nfor n in x:\n    out.append(n * 3)\nreturn out",
        "return [3 * item for item in x]",
        "f([2, 5]) == [6, 15]",
    ),
    "delegated": (
        "for n in (5, 7):\n    x.append(n)\nreturn x[0]",
        "x.extend((5, 7))\nreturn x[0]",
        "f([2]) == 2",
    ),
    "fast_path": (
        "return sum(x)",
        "if not x:\n    return 0\nreturn sum(x)",
        "(f([]), f([2, 5])) == (0, 7)",
    ),
    "extracted_with_a_branch_that_was_never_run": (
        "if x > 90:\n    return x - 4\nreturn x * 3",
        "def g(x):\n    if x > 90:\n        return x - 4\n    return x * 3\nreturn g(x)",
        "f(2) == 6",
    ),
    "with_logging_and_a_message": (
        "if x < 0:\n    raise ValueError('too low')\nreturn x + x",
        "import logging\nlogging.info('doubling %s', x + 1)\n"
        "if x < 0:\n    raise ValueError(f'{x} is too low')\nreturn 2 * x",
        "f(5) == 10",
    ),
}
UNTESTED = {
    "cap": ("return 2 * x", "return min(2 * x, 30)", "f(4) == 8"),
    "boundary": ("return x > 3", "return x >= 3", "(f(1), f(9)) == (False, True)"),
    "threshold": ("return x > 3", "return x > 4", "(f(3), f(5)) == (False, True)"),
    "stripped": ("return x.title()", "return x.strip().title()", "f('tea') == 'Tea'"),
    "rebound": ("return x * 3", "x = abs(x)\nreturn x * 3", "f(2) == 6"),
    "argument": ("return sorted(x)", "return sorted(x, key=abs)", "f([5, 2]) == [2, 5]"),
    "swapped_call": ("x.sort()\nreturn len(x)", "x.reverse()\nreturn len(x)", "f([5, 2]) == 2"),
    "guard": ("return len(x)", "if x is not None:\n    return len(x)", "f('ab') == 2"),
    "handler": (
        "return int(x)",
        "try:\n    return int(x)\nexcept ValueError:\n    raise LookupError from None",
        "f('7') == 7",
    ),
    "check_removed": ("if x < 0:\n    raise ValueError\nreturn x * 3", "return x * 3", "f(2) == 6"),
}


def function(body, parameter):
    """Each case has its own name for `x`, or code that one removes would seem to have moved."""
    return re.sub(r"\bx\b", parameter, f"def f(x):\n{textwrap.indent(body, '    ')}\n")


def judge(root):
    ran = deadload("relevance", root, "--quick", "--jobs", "1")
    return ran.code, ran.report["relevance"]


def judge_cases(root, cases):
    tests = (
        f"def test_{name}():\n    from {name} import f\n    assert {check}\n"
        for name, (_, _, check) in cases.items()
    )
    old, new = ({f"{n}.py": function(c[i], n[:3] + "_") for n, c in cases.items()} for i in (0, 1))
    commit(root, {**old, "test_all.py": "".join(tests)})
    return judge(write(root, new))


def test_a_change_that_old_tests_pin_down_is_a_refactoring(root):
    code, section = judge_cases(root, PINNED)

    assert (code, section["untested"]) == (0, [])
    kinds = {one["file"].removesuffix(".py"): one["kind"] for one in section["exempt"]}
    assert kinds == dict.fromkeys(PINNED, "refactoring")


def test_new_behaviour_is_untested_and_says_what_no_test_notices(root):
    code, section = judge_cases(root, UNTESTED)

    assert (code, section["exempt"]) == (1, [])
    whys = {one["file"].removesuffix(".py"): one["why"] for one in section["untested"]}
    assert whys.keys() == UNTESTED.keys()
    assert [whys[name] for name in ("cap", "guard", "handler", "check_removed")] == [
        "no test tells `return min(2 * cap_, 30)` from `return 2 * cap_`",
        "no test has `gua_ is not None` false",
        "no test runs line 5",
        "no test notices that `raise ValueError` is gone",
    ]


def test_code_that_no_suite_runs_is_named_and_not_accused(root):
    script = "export const fee = (days) => days * {};\n"
    test = "from shop import f\ndef test_f():\n    assert f(2) == 6\n"
    commit(root, {"shop.py": function("return x * 3", "x"), "test_shop.py": test})
    commit(root, {"static/fee.js": script.format(2)})
    backfill = function("return x * 7", "x") + "if __name__ == '__main__':\n    f(1)\n"

    code, section = judge(write(root, {"static/fee.js": script.format(5), "backfill.py": backfill}))

    assert (code, [(e["file"], e["kind"]) for e in section["exempt"]]) == (
        0,
        [("backfill.py", "untestable"), ("static/fee.js", "untestable")],
    )


def read(root, old, new):
    """The kinds of exemption that reading gives, and the edits that it leaves to a run."""
    commit(root, old)
    project = open_project(write(root, new), base="HEAD")
    pinning = RefactoringCheck(Lab(project), Sides(project, project.change))
    edits = [one.mutant.edit.replacement for found in pinning.open.values() for one in found]
    return [answer.kind for answer in pinning.read.values()], edits


GO, JAVA = "package a\nfunc F(n int) error {{ {} }}", "class A {{ {} }}"


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("a.py", "", "class Row(TypedDict, total=False):\n    due: int", "types"),
        ("a.py", "", "class Till(Protocol):\n    def add(self, n=1): ...", "types"),
        ("a.py", "Mode = Literal['a']", "Mode = Literal['a', 'b']", "types"),
        ("a.py", "class Cup(Enum):\n  S = 1", "class Cup(Enum):\n  S = 1\n  L = 2", "types"),
        ("a.py", "def f(n):\n  return n + 1", "def f(n):\n  return cast(int, n + 1)", "types"),
        ("a.py", "class A:\n  a: int", "class A:\n  a: int\n  b: str | None = None", "types"),
        (
            "a.py",
            "def f(n):\n  g(n)",
            "def f(n):\n  if n > 3:\n    log.info(n)\n  g(n)",
            "messages",
        ),
        ("a.py", "p.add('-n', help='how many')", "p.add('-n', help='the number')", "messages"),
        ("a.py", "def f(): return 'You are a poet'", "def f(): return 'You are brief'", "messages"),
        ("a.py", "TIMEOUT = 30", "TIMEOUT = 60", "settings"),
        ("a.py", "RELEASE = '1.2.3'", "RELEASE = '1.3.0rc1'", "messages"),
        ("a.py", "def f(n):\n  m = 2\n  return n", "def f(n):\n  return n", "removal"),
        ("a.ts", "let f = (a) => a.b + 1", "let f = (a?: A) => (a! as B).b + 1", "types"),
        ("a.ts", "", "export enum Cup { S = 's' }\nexport interface A { b: 1 }", "types"),
        ("a.jsx", "x = <p className='a'>Hi</p>", "x = <p className='a b'>Hi</p>", "messages"),
        ("a.js", "throw new Error('no cup')", "throw new Error(`no cup ${n}`)", "messages"),
        (
            "a.go",
            GO.format('return errors.New("a b")'),
            GO.format('return errors.New("a c")'),
            "messages",
        ),
        ("a.go", 'package a\nvar v = "dev"', 'package a\nvar v = "1.1.0"', "messages"),
        ("a.go", "package a", "package a\ntype Till interface { Add(n int) }", "types"),
        ("a.rs", "struct A;", "#[derive(Clone)]\npub struct A;", "types"),
        ("a.rs", "fn f() { g(); }", 'fn f() { log::info!("hi"); g(); }', "messages"),
        ("A.java", JAVA.format("void f() {}"), JAVA.format("@Override void f() {}"), "types"),
    ],
)
def test_types_messages_and_removals_need_no_run(root, path, old, new, kind):
    assert read(root, {path: old}, {path: new}) == ([kind], [])


def test_a_consistent_rename_is_no_change(root):
    till = "def total(prices):\n    due = sum(prices)\n    return due * 2\n"
    old = {"till.py": till, "shop.py": "import till\ndef pay():\n    till.total([4])\n"}
    new = {p: text.replace("total", "amount").replace("due", "owed") for p, text in old.items()}

    assert read(root, old, new) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "edits"),
    [
        ("return floor(x)", "return ceil(x)", ["None"]),
        ("a = 1\nb = 2\nreturn a - b", "b = 1\nb = 2\nreturn a - b", ["pass"]),
        (
            "return 'select id from car'",
            "return 'select id from van'",
            ["None", "XX", "select id from car"],
        ),
        ("run('git log all $A')", "run('git log all $B')", ["pass", "XX", "git log all $A"]),
        ("raise Late('E_DUE')", "raise Late('E_OWED')", ["XX", "E_DUE"]),
        ("@wrap\ndef g(): return 4", "@wrap\n@login\ndef g(): return 4", [""]),
        ("return x > 30", "most = 30\nreturn x > most", ["pass", "None", "<=", ">="]),
    ],
)
def test_only_what_the_change_wrote_is_mutated(root, old, new, edits):
    assert read(root, *({"a.py": function(body, "x")} for body in (old, new))) == ([], edits)
