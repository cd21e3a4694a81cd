import pytest

from harness import commit, write

collect_ignore = ["releases"]  # The saved tasks have tests of their own.

TILL = """
class Till:
    def __init__(self):
        self.takings = []

    def ring(self, price):
        self.takings.append(price)
        return len(self.takings)
"""
TESTS = """
from demo import sell

def test_sales_are_counted():
    assert sell([5, 7]) == 2
"""


@pytest.fixture
def delivery(root):
    """A small change to which every check applies."""
    demo = "from till import Till\n\ndef sell(prices):\n    till = Till()\n"
    demo += "    return max(map(till.ring, prices))\n\nsell([1])\n"
    commit(root, {"till.py": TILL, "demo.py": demo, "test_demo.py": TESTS})
    added = "\ndef test_a_large_sale_has_no_fee():\n    from till import fee\n"
    added += "    assert (fee(10), fee(90)) == (3, 0)\n"
    fee = "\ndef fee(price):\n    return 0 if price > 50 else 3\n"
    return write(root, {"till.py": TILL + fee, "test_demo.py": TESTS + added})


@pytest.fixture
def verdicts():
    """What a report decided, without the parts that may differ from run to run."""

    def of(report):
        return {
            "audit": [cell["verdict"] for cell in report["audit"]["cells"]],
            "ablation": [cell["outcome"] for cell in report["ablation"]["cells"]],
            "lint": [(found["rule"], found["line"]) for found in report["lint"]["findings"]],
            "relevance": [test["verdict"] for test in report["relevance"]["tests"]],
            "mutation": [
                (mutant["line"], mutant["column"], mutant["replacement"], mutant["status"])
                for mutant in report["mutation"]["mutants"]
            ],
        }

    return of
