"""Suites that mislead a shortcut. Each edit has its true status, and the route that may find it."""

SITUATIONS = {}


def situation(name, lib, tests, edits, **files):
    header = "import asyncio, inspect, os, subprocess, sys, unittest, pytest, lib\n"
    others = {path.replace("__", "."): text for path, text in files.items()}
    SITUATIONS[name] = {"lib.py": lib, "test_lib.py": header + tests, **others}, edits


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
        "super().size() => 7": ("survived", "swap"),
        "inner - => inner +": ("killed", "swap"),
        "n * factor => n + factor": ("killed", "import"),
        "rim = 2 => rim = 3": ("killed", "import"),
    },
)

situation(
    "results that are kept",
    """
from functools import cache
_seen = {}

@cache
def width(n):
    return n + 4

def compute(n):
    return n * 5

def remembered(n):
    return _seen.setdefault(n, compute(n))

def key(name):
    return name.lower()

_names = {}
def enrol(name):
    _names[key(name)] = True
def is_enrolled(name):
    return key(name) in _names
""",
    """
def test_warms_up():
    lib.width(1), lib.remembered(2), lib.enrol("Ab")
def test_values():
    assert (lib.width(1), lib.remembered(2)) == (5, 10)
def test_both_sides_change_together():
    assert lib.is_enrolled("aB")
""",
    {
        "n + 4 => n - 4": ("killed", "fork"),
        "n * 5 => n * 6": ("killed", "fork"),
        "name.lower() => name.upper()": ("survived", "fork"),
    },
)

situation(
    "a mutant that leaks into a test that never runs it",
    """
import os
DEFAULTS = {"depth": 1}

def options(**given):
    merged = dict(DEFAULTS)
    merged.update(given)
    return merged

def with_mode(action):
    os.environ["LIB_MODE"] = "on"
    result = action()
    del os.environ["LIB_MODE"]
    return result

def touch(path, keep=False):
    open(path, "w").close()
    if not keep:
        os.remove(path)
""",
    """
def test_options():
    assert lib.options(depth=3) == {"depth": 3}
def test_mode():
    assert lib.with_mode(lambda: 2) == 2
def test_touch():
    lib.touch("mark")
def test_nothing_is_left():
    assert lib.DEFAULTS == {"depth": 1} and "LIB_MODE" not in os.environ
    assert not os.path.exists("mark")
""",
    {
        "dict(DEFAULTS) => DEFAULTS": ("killed", "fork"),
        'del os.environ["LIB_MODE"] => pass': ("killed", "fork"),
        "os.remove(path) => pass": ("killed", "fork"),
        '"on" => "off"': ("survived", "swap"),
    },
)

situation(
    "a test that runs before the state is made",
    """
ITEMS = []
def add():
    ITEMS.append(0)
def label():
    return "some" if len(ITEMS) > 0 else "none"
""",
    """
def test_label_is_known():
    assert lib.label() in ("some", "none")
def test_add():
    lib.add()
""",
    {'"some" => "XX"': ("survived", "swap"), '"none" => "XX"': ("killed", "swap")},
)

situation(
    "a test that needs only a writer before it",
    "TABLE = {}\ndef fill():\n    TABLE['a'] = 4\ndef double():\n    return abs(TABLE['a'] * 2)\n",
    "def test_fill():\n    lib.fill()\ndef test_double():\n    assert lib.double() == 8\n",
    {
        "* 2 => * 3": ("killed", "swap"),
        "* 2 => * -2": ("survived", "swap"),
        "4 => 5": ("killed", "fork"),
    },
)

situation(
    "order through state that is not the project's",
    """
import json
def stash(n):
    json.stashed = n + 1
""",
    """
import json
def test_stash():
    lib.stash(1)
def test_read():
    assert json.stashed == 2
""",
    {"n + 1 => n - 1": ("killed", "fork")},
)

situation(
    "values made at collection",
    """
def norm(n):
    return n % 10
def sizes():
    return [1, 2]
""",
    """
@pytest.mark.parametrize("made", [lib.norm(17)])
def test_agrees_with_itself(made):
    assert lib.norm(17) == made
@pytest.mark.parametrize("size", lib.sizes())
def test_size(size):
    assert size < 3
""",
    {"% 10 => % 11": ("survived", "import"), "[1, 2] => [1, 2, 3]": ("killed", "import")},
    conftest__py="import lib",
)

situation(
    "shared fixtures",
    """
def build():
    return {"rows": 4, "heated": True}
def checker():
    def is_full(n):
        return n >= 9
    return is_full
""",
    """
@pytest.fixture(scope="module")
def hall():
    return lib.build(), lib.checker()
def test_first(hall):
    assert hall
def test_second(hall):
    assert hall[0]["rows"] == 4 and hall[1](9)
""",
    {
        '": 4 => ": 5': ("killed", "fork"),
        "True => False": ("survived", "fork"),
        "n >= 9 => n > 9": ("killed", "fork"),
    },
)

situation(
    "a child process",
    """
def total(a, b):
    return a + b
if __name__ == "__main__":
    print(total(2, 3), end=" ")
""",
    """
def test_command():
    assert subprocess.check_output([sys.executable, "lib.py"]).split() == [b"5"]
""",
    {"a + b => a - b": ("killed", "fork"), 'end=" " => end=""': ("survived", "fork")},
)

situation(
    "a child process that imports",
    "def there(a):\n    return a * 2\ndef here(a):\n    return a + 1\n"
    "def forked(a):\n    return a - 1\n",
    """
def test_child():
    code = "import lib; assert lib.there(3) == 6"
    subprocess.run([sys.executable, "-c", code], env={}, check=True)
def test_fork():
    if not (pid := os.fork()):
        os._exit(lib.forked(1))
    assert os.waitpid(pid, 0)[1] == 0
def test_here():
    assert lib.here(1) > 0
""",
    {
        "a * 2 => a + 2": ("killed", "fork"),
        "a - 1 => a + 1": ("killed", "fork"),
        "a + 1 => a + 2": ("survived", "swap"),
    },
)

situation(
    "a child process that reads no source",
    "def used():\n    return 1\ndef unused():\n    return 2\n",
    "def test_it():\n    assert subprocess.call(['true']) == 0 and lib.used() == 1\n",
    {"return 1 => return 3": ("killed", "swap"), "return 2 => return 3": ("no_coverage", "probe")},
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
    "tests that pass only once",
    "def left(paid, price):\n    return paid - price if paid > 0 else 0\n",
    """
@pytest.mark.parametrize("amounts", [iter([9, 4])])
def test_iterator(amounts):
    assert lib.left(next(amounts), next(amounts)) == 5
@pytest.mark.parametrize("amounts", [[4, 9]])
def test_list(amounts):
    assert lib.left(amounts.pop(), amounts.pop()) == 5
""",
    {"paid - => paid +": ("killed", "fork"), "> 0 => > 1": ("survived", "fork")},
)

situation(
    "a generator that started at import",
    """
def numbers():
    yield 0
    yield 1 + 1
STREAM = numbers()
next(STREAM)
def empty():
    return
    yield
""",
    "def test_it():\n    assert next(lib.STREAM) == 2 and list(lib.empty()) == []\n",
    {"1 + 1 => 1 - 1": ("killed", "import"), "return\n    yield => return": ("killed", "import")},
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
        "n % 2 => int(n) % 6": ("survived", "swap"),
    },
)

situation(
    "a conftest that changes outcomes",
    "def one():\n    return 1\n",
    "def test_it():\n    assert lib.one() == 1\n",
    {"1 => 2": ("survived", "swap")},
    conftest__py="""
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
""",
)

situation(
    "a thread that starts at import",
    """
from concurrent.futures import ThreadPoolExecutor
POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()
def net(a, b):
    return max(0, a - b)
""",
    "def test_it():\n    assert lib.POOL.submit(lib.net, 7, 2).result(20) == 5\n",
    {"a - b => a + b": ("killed", "import"), "max(0 => max(1": ("survived", "import")},
)

situation(
    "runaways",
    """
import os
def count(limit):
    done = 0
    while done != limit:
        done += 2
    return done
def reserve(size):
    return len(b"x" * size) > 0
def leave(code):
    if code > 0:
        os._exit(0)
""",
    """
def test_fails_first():
    assert lib.count(0) == 0
def test_then_hangs():
    assert lib.count(4) == 4
def test_the_rest():
    assert lib.reserve(1000) and not lib.leave(0)
""",
    {
        "+= 2 => += 3": ("timeout", "fork"),
        "done = 0 => done = -1 if limit else -2 + None": ("killed", "swap"),
        "* size => * size * 300_000": ("killed", "fork"),
        "code > 0 => code >= 0": ("killed", "fork"),
    },
)
