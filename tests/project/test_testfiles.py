import pytest

from deadload.core.project import Project
from deadload.project import testfiles
from deadload.project.testfiles import is_test
from harness import write

PYTHON = "def test_total():\n    assert total([2]) == 2\n"
SCRIPT = "it('adds', () => expect(total([2])).toBe(2));\n"
CASES = {
    "a default name": ({"cart_test.js": SCRIPT}, "cart_test.js", "suite"),
    "a test outside any pattern": ({"cart.check.js": SCRIPT}, "cart.check.js", "source"),
    "Vitest's own pattern": (
        {
            "web/vitest.config.ts": "export default { test: { include: ['**/*.check.{js,ts}'] } }",
            "web/cart.check.js": SCRIPT,
        },
        "web/cart.check.js",
        "suite",
    ),
    "the pattern of another package": (
        {"web/jest.config.js": "testMatch: ['**/*.check.js']", "api/cart.check.js": SCRIPT},
        "api/cart.check.js",
        "source",
    ),
    "pytest's own pattern": (
        {"pytest.ini": "[pytest]\npython_files = check_*.py", "shop/check_cart.py": PYTHON},
        "shop/check_cart.py",
        "suite",
    ),
    "a name that only unittest collects": (
        {"testcart.py": "class Cart(unittest.TestCase):\n    def test_a(self): ..."},
        "testcart.py",
        "suite",
    ),
    "a client for tests": (
        {"kit/testclient.py": "class TestClient: ..."},
        "kit/testclient.py",
        "source",
    ),
    "a module with no test": ({"cli/test_link.py": "def run(): ..."}, "cli/test_link.py", "source"),
    "a spec that the product imports": (
        {"src/api-spec.ts": "export const a = 1", "src/index.ts": "import './api-spec'"},
        "src/api-spec.ts",
        "source",
    ),
    "a folder that the product imports": (
        {"kit/spec/parse.py": "", "kit/__init__.py": "from .spec import parse"},
        "kit/spec/parse.py",
        "source",
    ),
    "a helper that a script borrows": (
        {"tests/data.py": "", "scripts/seed.py": "from tests.data import rows"},
        "tests/data.py",
        "helper",
    ),
    "a fake that only tests import": (
        {"src/testing/clock.ts": "", "src/a.test.ts": f"import './testing/clock';\n{SCRIPT}"},
        "src/testing/clock.ts",
        "helper",
    ),
    "a fake that the product imports too": (
        {
            "src/mocks/rows.ts": "",
            "src/a.ts": "import './mocks/rows'",
            "src/a.test.ts": f"import './mocks/rows';\n{SCRIPT}",
        },
        "src/mocks/rows.ts",
        "source",
    ),
    "tests that a helper declares": ({"a.test.ts": "runContract(adapter)"}, "a.test.ts", "suite"),
    "predicates in tests.py": (
        {"kit/tests.py": "def test_odd(value):\n    return value % 2 == 1"},
        "kit/tests.py",
        "source",
    ),
    "tests in tests.py": ({"kit/tests.py": PYTHON}, "kit/tests.py", "suite"),
    "a base class for its users' tests": (
        {"kit/testing.py": "class KitCase(unittest.TestCase): ..."},
        "kit/testing.py",
        "source",
    ),
    "a deleted file": ({}, "test_gone.py", "suite"),
}


@pytest.mark.parametrize(("files", "path", "expected"), CASES.values(), ids=CASES)
def test_a_file_is_a_suite_a_helper_or_source(root, files, path, expected):
    tests = testfiles.tests_of(Project(write(root, files)))
    answers = {"suite": (True, True), "helper": (False, True), "source": (False, False)}
    assert (tests.holds_tests(path), tests.includes(path)) == answers[expected]


def test_what_a_run_collected_is_a_test_unless_it_is_source_with_doctests(root):
    files = {"checks/cart.py": PYTHON, "cart.py": "def total(rows):\n    '>>> total([])'"}
    tests = testfiles.tests_of(Project(write(root, files)))
    assert [path for path in files if tests.includes(path, files)] == ["checks/cart.py"]
    assert not tests.includes("checks/cart.py")


def test_a_name_that_only_contains_test_is_no_test():
    assert all(map(is_test, ["a/test_b.py", "a.spec.ts", "e2e/a.js", "a_test.go", "test.js"]))
    assert not any(map(is_test, ["latest.py", "contest/a.py", "attest.js", "spec.py"]))


def test_a_snapshot_names_its_test_only_by_the_name_of_a_test_file():
    named = ["a/cart.test.js.snap", "a/test_cart.ambr", "cart.spec.ts-snapshots/home.png"]
    assert all(map(testfiles.names_its_test, named))
    assert not any(map(testfiles.names_its_test, ["golden/latest.txt", "special.snap"]))
