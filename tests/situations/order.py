"""Results that depend on what a skipped test, a fixture or another fork did before."""

from .registry import situation

RATE = """
RATE = 1
def convert(x):
    return x * RATE
def set_rate(rate):
    global RATE
    RATE = rate
"""
STACK = """
STACK = []
def render(x):
    STACK.append(x)
    text = "/".join(STACK)
    STACK.pop()
    return text
"""

situation(
    "a fixture that asks for another as it runs",
    "def make():\n    return 1 + 1\n",
    """
@pytest.fixture(scope="session")
def memory():
    return lib.make()
@pytest.fixture(scope="session", params=["memory"])
def backend(request):
    return request.getfixturevalue(request.param)
def test_first():
    pass
def test_backend(backend):
    assert backend == 2
""",
    {"1 + 1 => 1 - 1": ("killed", "fork")},
)

situation(
    "a temporary folder and an open file from collection",
    "def save(path, n):\n    path.write_text(str(abs(n) * 2))\n",
    """
import pathlib, tempfile
FOLDER, CASES = pathlib.Path(tempfile.mkdtemp()), open("cases.txt")
def test_save():
    for case in CASES:
        lib.save(FOLDER / "saved", int(case))
        assert (FOLDER / "saved").read_text() == "6"
""",
    {
        "abs(n) => int(n)": ("survived", "fork"),
        "path.write_text(str(abs(n) * 2)) => pass": ("killed", "fork"),
        "* 2 => + 2": ("killed", "fork"),
    },
    cases__txt="3\n",
)

situation(
    "a class whose set-up changes a module for good",
    RATE,
    """
class Early(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        lib.set_rate(3)
    def test_nothing(self):
        pass
def test_convert():
    assert lib.convert(6) == 6 * lib.RATE
""",
    {"x * RATE => x / RATE": ("killed", "fork")},
)

situation(
    "a writer that comes too late to matter",
    RATE,
    """
def test_convert():
    assert lib.convert(6) == 6 * lib.RATE
def test_set():
    lib.set_rate(3)
def test_second():
    pass
def test_third():
    pass
""",
    {"x * RATE => x / RATE": ("survived", "fork")},
)

situation(
    "a mutant that leaks from a shared fixture",
    STACK,
    """
class TestPage:
    @pytest.fixture(scope="class")
    def page(self):
        return lib.render("a")
    def test_page(self, page):
        assert page == "a"
def test_between():
    pass
def test_empty():
    assert not lib.STACK
""",
    {"STACK.pop() => pass": ("killed", "fork")},
)

situation(
    "a leak that a later test clears",
    STACK,
    """
def test_first():
    assert lib.render("a") == "a"
def test_empty():
    assert not lib.STACK
def test_tidy():
    lib.STACK.clear(), lib.render("b"), lib.STACK.clear()
""",
    {"STACK.pop() => pass": ("killed", "fork")},
)

situation(
    "state that differs only in a key",
    "SEEN = {}\ndef register(name):\n    SEEN[name.lower()] = True\n",
    """
def test_register():
    lib.register("Ab")
def test_lower():
    assert all(map(str.islower, lib.SEEN))
""",
    {"name.lower() => name.upper()": ("killed", "fork")},
)

situation(
    "a fixture that fills a wider one",
    "def add(prices, price):\n    prices.append(abs(price))\n",
    """
@pytest.fixture(scope="session")
def prices():
    return []
class TestFilled:
    @pytest.fixture(scope="class")
    def filled(self, prices):
        lib.add(prices, -1)
    def test_nothing(self, filled):
        pass
def test_between():
    pass
def test_positive(prices):
    assert all(price > 0 for price in prices)
""",
    {"abs(price) => price": ("killed", "fork")},
)

situation(
    "a shared fixture that has a parameter in one test only",
    "def area(n):\n    return abs(n) * n\n",
    """
@pytest.fixture(scope="module")
def size(request):
    return getattr(request, "param", 3)
@pytest.mark.parametrize("size", [2], indirect=True)
def test_small(size):
    assert lib.area(size) == 4
def test_default(size):
    assert lib.area(size) == size**2
""",
    {"* n => + n": ("killed", "swap")},
)

situation(
    "collection that changes a module which is not mutated",
    "import registry\ndef register(name):\n    registry.NAMES.append(name.lower())\n",
    "lib.register('Ab')\ndef test_nothing():\n    pass\n",
    {"name.lower() => name.upper()": ("killed", "import")},
    conftest__py="import lib",
    registry__py="NAMES = []",
    test_names__py="import registry\ndef test_lower():\n    assert ''.join(registry.NAMES) != 'AB'",
)

situation(
    "a skip that is not pytest's, and a lock that a failure leaves held",
    """
import threading
LOCK = threading.Lock()
def is_available():
    return True
def first(items):
    LOCK.acquire()
    item = items[0]
    LOCK.release()
    return item
""",
    """
def test_optional():
    if not lib.is_available():
        raise unittest.SkipTest
def test_first():
    assert lib.first([1]) == 1
""",
    {"True => False": ("survived", "fork"), "items[0] => items[1]": ("killed", "fork")},
)
