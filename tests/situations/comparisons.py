"""Mutants that are compared with the original during the baseline, and must not be misjudged."""

from .registry import situation

situation(
    "functions that only compute",
    """
import math
STEP = 3
def pad(text, fill="="):
    return text + fill * (-len(text) % 4)
def root(n):
    return math.isqrt(rounded(n))
def rounded(n):
    return abs(n) // STEP
def drain(n):
    return 0 if n < 1 else drain(n - 1)
def safe(n, log):
    try:
        return record(n + 1, log)
    except:
        return None
def record(n, log):
    SEEN.append(n)
SEEN = []
""",
    """
def test_pad():
    assert lib.pad("abcd") == "abcd" and lib.pad("ab", "+") == "ab++"
def test_root():
    assert lib.root(27) == 3
def test_root_with_another_step(monkeypatch):
    monkeypatch.setattr(lib, "STEP", 1)
    assert lib.root(27) == 5
def test_drain():
    assert lib.drain(3) == 0
def test_safe():
    lib.safe(1, None)
    assert lib.SEEN.pop() == 2 and not lib.SEEN
""",
    {
        '"=" => "XX"': ("survived", "probe"),
        "-len(text) => len(text)": ("survived", "probe"),
        "% 4 => % 5": ("killed", "swap"),
        "(rounded(n)) => (rounded(n + 2))": ("survived", "probe"),
        "(rounded(n)) => (rounded(n + 9))": ("killed", "swap"),
        "(rounded(n)) => (rounded(n) + 2 * (STEP == 1) + 7 % STEP)": ("survived", "probe"),
        "(rounded(n)) => (min(rounded(n), 15))": ("killed", "swap"),
        "drain(n - 1) => drain(n + 1)": ("killed", "swap"),
        "record(n + 1, log) => record(n + 2, log)": ("killed", "swap"),
    },
)

situation(
    "comparisons at import",
    """
def clamp(n):
    return n if n < 10 else 10
def wrap(n):
    return n if n < 7 else 0
LOW, EDGE = clamp(2), wrap(7)
""",
    "def test_it():\n    assert (lib.clamp(10), lib.wrap(1), lib.EDGE) == (10, 1, 0)\n",
    {
        "n < 10 => n <= 10": ("survived", "probe"),
        "else 10 => else 11": ("killed", "swap"),
        "n < 7 => n <= 7": ("killed", "import"),
    },
)

situation(
    "values that have a say",
    """
from typing import cast
class Anything(type):
    def __instancecheck__(cls, value):
        ASKED.append(value)
        return True
class Any(metaclass=Anything): ...
class Box:
    size = 0
ASKED = []
def kinds(box):
    return [isinstance(box, Box) or box.size > 0, isinstance(3, Any) or box.size > 1]
def typed(box):
    return cast("Box", box)
def converted(text, cast=lambda kind, value: kind + value):
    return cast("Mr ", text)
""",
    """
def test_it():
    assert lib.kinds(lib.Box()) == [True, True] and lib.ASKED.pop() == 3 and not lib.ASKED
def test_casts():
    assert lib.typed(1) == 1 and lib.converted("X") == "Mr X"
""",
    {
        "> 0 => >= 0": ("survived", "probe"),
        "Box) or => Box) and": ("killed", "fork"),
        "> 1 => >= 1": ("survived", "swap"),
        '"Box" => None': ("survived", "probe"),
        '"Mr " => "Ms "': ("killed", "swap"),
    },
)

situation(
    "constants in local variables",
    """
def first(items):
    found = None
    done = False
    for item in items:
        if not done:
            found, done = item, True
    return found
def last(items):
    latest = -1
    for latest in items:
        pass
    return latest
def count(items):
    total = 0
    for _ in items:
        total += 1
def shown(items):
    mark = "?"
    return f"{mark}{items}"
def later(items):
    kept = 5
    return lambda: kept
def stream(items):
    given = 7
    yield items
    yield given
""",
    """
def test_items():
    assert lib.first([4, 6]) == 4 and lib.last([4]) == 4 and lib.count([4]) is None
def test_no_items():
    assert lib.last([]) == -1
def test_scopes():
    assert lib.shown([]) == "?[]" and lib.later([])() == 5 and list(lib.stream([]))[1] == 7
""",
    {
        'None => ""': ("survived", "probe"),
        "False => None": ("survived", "probe"),
        "False => 1": ("killed", "swap"),
        "-1 => -2": ("killed", "swap"),
        "0 => None": ("killed", "swap"),
        '"?" => "!"': ("killed", "swap"),
        "5 => 6": ("killed", "swap"),
        "7 => 8": ("killed", "swap"),
    },
)

situation(
    "a constant that is read back in one test only",
    "def pick(items):\n    best = 0\n    for best in items:\n        pass\n    return [best]\n",
    """
def test_some():
    assert lib.pick([3]) == [3]
def test_none():
    assert lib.pick([]) == [0]
""",
    {"0 => 1": ("killed", "swap")},
)

situation(
    "a child process that differs",
    "def over(n):\n    return n > 5\n",
    """
def test_both():
    assert lib.over(9)
    subprocess.run([sys.executable, "-c", "import lib; assert not lib.over(5)"], check=True)
""",
    {"> 5 => >= 5": ("killed", "fork")},
)

situation(
    "a test that the comparisons disturb",
    "def over(n):\n    return n > 5\n",
    """
def test_calls():
    calls = []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    result = lib.over(5)
    sys.setprofile(None)
    assert len(calls) < 4 and not result
""",
    {"> 5 => >= 5": ("killed", "swap"), "> 5 => > 6": ("survived", "swap")},
)
