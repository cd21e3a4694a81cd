"""Results, state and values that outlive the test, or the import, that made them."""

from .registry import situation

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
    "results that are kept in a weak table",
    """
from weakref import WeakKeyDictionary
class Page:
    size = 3
HOME, _kept = Page(), WeakKeyDictionary()
def kept(page, measure):
    if page not in _kept:
        _kept[page] = [page, measure(page)]
    return _kept[page][1]
def width(page):
    return page.size + 4
def height(page):
    return page.size * 5
def depth(page):
    return page.size - 1
""",
    """
def test_own_page():
    assert lib.kept(lib.Page(), lib.width) == 7
def test_warms_up():
    lib.kept(lib.HOME, lib.height), lib.kept(lib.Page, lib.depth)
def test_shared_keys():
    assert (lib.kept(lib.HOME, lib.height), lib.kept(lib.Page, lib.depth)) == (15, 2)
""",
    {
        "+ 4 => - 4": ("killed", "swap"),
        "* 5 => * 6": ("killed", "fork"),
        "- 1 => + 1": ("killed", "fork"),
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
        '"on" => "off"': ("survived", "fork"),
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
    {'"some" => "XX"': ("survived", "probe"), '"none" => "XX"': ("killed", "swap")},
)

situation(
    "a test that needs only a writer before it",
    "TABLE = {}\ndef fill():\n    TABLE['a'] = 4\ndef double():\n    return abs(TABLE['a'] * 2)\n",
    "def test_fill():\n    lib.fill()\ndef test_double():\n    assert lib.double() == 8\n",
    {
        "* 2 => * 3": ("killed", "fork"),
        "* 2 => * -2": ("survived", "fork"),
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
    {
        "paid - => paid +": ("killed", "fork"),
        "paid - price => next(iter([5]))": ("survived", "fork"),
    },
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
    "effects that an earlier run of the same test would leave in place",
    """
import contextvars, copyreg, logging
USER = contextvars.ContextVar("user", default="nobody")
def set_up(folder):
    logging.getLogger("lib").disabled = True
    USER.set("root")
    copyreg.pickle(Ellipsis.__class__, repr)
    (folder / "made").touch()
    return max(1, 2)
""",
    """
import copyreg, logging
def test_set_up(tmp_path_factory):
    assert lib.set_up(folder := tmp_path_factory.getbasetemp()) > 0
    assert logging.getLogger("lib").disabled and lib.USER.get() == "root"
    assert type(...) in copyreg.dispatch_table and (folder / "made").exists()
""",
    {
        "max(1, 2) => min(1, 2)": ("survived", "fork"),
        'logging.getLogger("lib").disabled = True => pass': ("killed", "fork"),
        'USER.set("root") => pass': ("killed", "fork"),
        "copyreg.pickle(Ellipsis.__class__, repr) => pass": ("killed", "fork"),
        '(folder / "made").touch() => pass': ("killed", "fork"),
    },
)

situation(
    "source that is read through a cache",
    "def rate(amount):\n    return amount * 21 // 100\n",
    """
def test_first():
    assert "print" not in inspect.getsource(lib.rate)
def test_quoted():
    assert "* 21" in inspect.getsource(lib.rate)
def test_last():
    assert "TODO" not in inspect.getsource(lib.rate)
""",
    {"21 => 22": ("killed", "fork"), "100 => 101": ("survived", "fork")},
)

situation(
    "state that a mutant alters for a test that passes in any order",
    """
class Entry:
    def __init__(self, size):
        self.size, self.label = size, lambda: "entry"
ENTRIES = []
def enter(size, hint=None):
    hint = hint or str(size)
    ENTRIES.append(Entry(abs(size)))
""",
    """
def test_enter():
    lib.enter(-3)
def test_entries_are_sound():
    assert all(entry.size > 0 for entry in lib.ENTRIES) and len(lib.ENTRIES) < 2
def test_nothing():
    pass
""",
    {"abs(size) => size": ("killed", "fork"), "str(size) => repr(size)": ("survived", "fork")},
)

situation(
    "a fixture whose effect outlasts it",
    "MODES = []\ndef mode():\n    return max(1, 2)\n",
    """
class TestEarly:
    @pytest.fixture(scope="class", autouse=True)
    def enter(self):
        lib.MODES.append(lib.mode())
    def test_nothing(self):
        pass
def test_later():
    assert 1 not in lib.MODES
""",
    {"max => min": ("killed", "fork"), "1, 2 => 1, 3": ("survived", "fork")},
)

situation(
    "state in a module that a test imports",
    "def size(n):\n    return n * 2\n",
    """
def test_keeps():
    import store
    store.Store.size = lib.size(3)
def test_reads():
    import store
    assert getattr(store.Store, "size", 6) < 10
""",
    {"n * 2 => n * 4": ("killed", "fork"), "n * 2 => int(n + 3)": ("survived", "fork")},
    store__py="class Store:\n    pass\n",
)

situation(
    "a regular expression that warns as it compiles",
    "import re\ndef find(text):\n    return re.findall('[[a]', text)[:1]\n",
    """
def test_find():
    with pytest.warns(FutureWarning):
        assert lib.find("ba[") == ["a"]
""",
    {"[:1] => [:2]": ("killed", "fork"), "[:1] => [0:1]": ("survived", "fork")},
)
