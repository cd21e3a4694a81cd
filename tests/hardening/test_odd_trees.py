"""How a project is named, saved, linked and laid out changes no verdict."""

import random

from deadload.core.source import Source
from harness import commit, deadload, snapshot, write
from rewrites import rewritten

TILL = """class Till:
    def __init__(self):
        self.takings = []

    def ring(self, price):
        self.takings.append(price)
        count = len(self.takings)
        return count
"""
FEE = """def fee(price):
    return "néant" if price > 50 else "dû"
"""
DEMO = """from caisse_é import Till

def sell(prices):
    till = Till()
    return max(map(till.ring, prices))

sell([1])
"""
TESTS = """from demo import sell

def test_sales():
    sold = sell([5, 7])
    assert sold == 2
"""
NEW_TESTS = """import caisse_é

def test_fee():
    assert (caisse_é.fee(10), caisse_é.fee(90)) == ("dû", "néant")

def test_déjà_vu():
    fee = caisse_é.fee(1)
    assert fee == fee
"""


def deliver(root):
    base = {"caisse_é.py": TILL, "demo.py": DEMO, "mes tests/test_demo.py": TESTS}
    change = {"caisse_é.py": TILL + FEE, "mes tests/test_é.py": NEW_TESTS}
    commit(root, {path: awkwardly(path, text) for path, text in base.items()})
    return write(root, {path: awkwardly(path, text) for path, text in change.items()})


def awkwardly(path, text):
    text = rewritten(Source(path, text.encode()), random.Random(path)).text.replace("\r", "") + "\n"
    if path == "caisse_é.py":
        return f"# coding: latin-1\n{text}".replace("\n", "\r\n").encode("latin-1")
    return text.replace("\n", "\r" if path == "demo.py" else "\r\n").encode("utf-8-sig")


def decided(root):
    ran = deadload("check", root, "-j", "2")
    report, mutants = ran.report, ran.report["mutation"]["mutants"]
    return {
        "code": ran.code,
        "audit": [(cell["verdict"], cell["refs"]) for cell in report["audit"]["cells"]],
        "ablation": [cell["outcome"] for cell in report["ablation"]["cells"]],
        "lint": [(f["test"], f["rule"], f["certainty"]) for f in report["lint"]["findings"]],
        "relevance": sorted((t["id"], t["verdict"]) for t in report["relevance"]["tests"]),
        "missed": [(m["file"], m["replacement"]) for m in mutants if m["status"] != "killed"],
    }


def test_an_awkward_tree_gets_the_true_verdicts(tmp_path):
    root = deliver(tmp_path / "a b" / "-l'été (1) $x %s")
    outside = write(tmp_path / "outside", {"shared.py": "LIMIT = 3\n"})
    links = {name: name for name in (".gitignore", "package.json", "deadload.toml", "src")}
    links |= {"a.py": "b.py", "b.py": "a.py", "gone.py": "nowhere", "data": outside}
    for name, target in {**links, "shared.py": outside / "shared.py"}.items():
        (root / name).symlink_to(target)
    write(root, {"app.min.js": "a+=1;" * 9000, "till_pb2.py": "SIZE = 3\n", "logo.png": b"\0\xff"})
    before = snapshot(tmp_path)
    assert decided(root) == {
        "code": 1,
        "audit": [("ND", 2)],
        "ablation": ["load-bearing"],
        "lint": [("test_déjà_vu", "tautology", "proven")],
        "relevance": [
            ("mes tests/test_é.py::test_déjà_vu", "needs_symbol"),
            ("mes tests/test_é.py::test_fee", "relevant"),
        ],
        "missed": [("caisse_é.py", ">="), ("caisse_é.py", "51")],
    }
    assert snapshot(tmp_path) == before
