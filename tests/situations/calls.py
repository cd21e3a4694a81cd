"""The ways in which tests reach code, and in which pytest decides their outcome."""

from .registry import situation

situation(
    "ordinary code",
    """
def fee(grams, base=4):
    if grams > 500:
        return 20
    return base + grams // 100

def unused(a):
    return a * 1

class Base:
    def size(self):
        return 7

class Box(Base):
    __rim = 2
    def size(self):
        inner = super().size()
        return inner - self.__rim

def scaled(factor):
    return lambda n: n * factor
triple = scaled(3)
""",
    """
def test_fee():
    assert lib.fee(200) == 6
def test_box():
    assert lib.Box().size() == 5
def test_closure():
    assert lib.triple(2) == 6
""",
    {
        "base + => base -": ("killed", "swap"),
        "20 => 21": ("no_coverage", "probe"),
        "grams > => grams >=": ("survived", "probe"),
        "// 100 => // 99": ("survived", "probe"),
        "base=4 => base=(5)": ("killed", "import"),
        "4 => 5": ("killed", "swap"),
        "a * 1 => (a * 1)": ("equivalent", "compile"),
        "return a => return return a": ("invalid", "compile"),
        "super().size() => 7": ("survived", "fork"),
        "inner - => inner +": ("killed", "swap"),
        "n * factor => n + factor": ("killed", "import"),
        "rim = 2 => rim = 3": ("killed", "import"),
    },
)

situation(
    "tests that look and do not call",
    "def wait(step=2):\n    return 'later'\n",
    """
def test_signature():
    assert inspect.signature(lib.wait).parameters["step"].default == 2
def test_text():
    assert "later" in open(lib.__file__).read()
""",
    {"2 => 3": ("killed", "swap"), "later => sooner": ("killed", "fork")},
)

situation(
    "what pytest holds against a test",
    """
import logging, threading, warnings
def note(n):
    logging.getLogger("lib").error("%d", n)
def level(n):
    if n > 10:
        warnings.warn("loud")
def background(n):
    thread = threading.Thread(target=lambda: 6 // n)
    thread.start(), thread.join()
def same(a):
    return a == 1
""",
    """
def test_it():
    lib.note(1), lib.level(10), lib.background(1)
    assert lib.same(1)
""",
    {
        '"%d", n => "%d", None': ("killed", "swap"),
        "n > 10 => n >= 10": ("killed", "swap"),
        "6 // n => 6 // (n - 1)": ("killed", "plain"),
        "a == 1 => a is 1": ("killed", "import"),
    },
    pytest__ini="[pytest]\nfilterwarnings = error",
)

situation(
    "fixtures of every shape",
    "def half(n):\n    return n // 2\ndef third(n):\n    return n // 3\n"
    "def odd(n):\n    return n % 2\n",
    """
@pytest.fixture(params=[8])
def number(request):
    return request.param
@pytest.fixture
def checked_afterwards():
    yield
    assert lib.third(9) == 3
class TestOverride:
    @pytest.fixture
    def number(self, number):
        self.seen = getattr(self, "seen", 0) + 1
        return number + 2
    def test_half(self, number, checked_afterwards):
        assert (lib.half(number), self.seen) == (5, 1)
class Classic(unittest.TestCase):
    def test_odd(self):
        self.assertEqual(lib.odd(7), 1)
""",
    {
        "n // 2 => n // 1": ("killed", "swap"),
        "n // 3 => n // 4": ("killed", "swap"),
        "n % 2 => n % 4": ("killed", "swap"),
        "n % 2 => sum([n]) % 6": ("survived", "fork"),
    },
)

situation(
    "a conftest that changes outcomes",
    "def one():\n    return 1\n",
    "def test_it():\n    assert lib.one() == 1\n",
    {"1 => 2": ("survived", "fork")},
    conftest__py="""
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
""",
)

situation(
    "ids that differ in each collection",
    "def half(n):\n    return abs(n) // 2\n",
    """
@pytest.mark.parametrize("n, half", [(0, 0), (8, 4)], ids=lambda _: os.urandom(4).hex())
def test_half(n, half):
    assert lib.half(n) == half
""",
    {"// 2 => // 3": ("killed", "swap"), "abs(n) => int(n)": ("survived", "fork")},
)

situation(
    "the outcomes of unittest's cases",
    """
def half(n):
    return n // 2
def third(n):
    return n // 3
def fifth(n):
    return n // 5
def tenth(n):
    return n // 10
def close(n):
    assert n > 0
def ninth(n):
    return n // 9
""",
    """
class TestCases(unittest.TestCase):
    def test_subtests(self):
        for n in (0, 1, 8):
            with self.subTest(n=n):
                n or pytest.version_tuple < (9,) or self.skipTest("nothing to halve")
                self.assertEqual(lib.half(n), n >> 1)
    @unittest.expectedFailure
    def test_known_bug(self):
        self.assertEqual(lib.third(8), 4)
    def test_skipped_by_pytest(self):
        lib.fifth(10) == 2 or pytest.skip()
    def test_teardown_after_a_skip(self):
        self.addCleanup(lambda: self.assertEqual(lib.tenth(30), 3))
        pytest.skip()
    def test_class_cleanup(self):
        self.addClassCleanup(lib.close, 1)
class TestPrepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.n = 18
    def test_first(self):
        self.assertFalse(hasattr(self, "used"))
        self.used = lib.ninth(self.n)
    def test_second(self):
        self.assertEqual(lib.ninth(self.n), 2)
""",
    {
        "n // 2 => n // 4": ("killed", "swap"),
        "n // 3 => n // 2": ("killed", "swap"),
        "n // 3 => n // 1": ("survived", "fork"),
        "n // 5 => n // 1": ("survived", "fork"),
        "n // 10 => n // 1": ("killed", "swap"),
        "n > 0 => n > 1": ("killed", "fork"),
        "n // 9 => n // 1": ("killed", "swap"),
    },
)
