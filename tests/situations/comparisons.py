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
        '"=" => "XX"': ("survived", "fork"),
        "-len(text) => len(text)": ("survived", "fork"),
        "% 4 => % 5": ("killed", "swap"),
        "(rounded(n)) => (rounded(n + 2))": ("survived", "fork"),
        "(rounded(n)) => (rounded(n + 9))": ("killed", "swap"),
        "(rounded(n)) => (rounded(n) + 2 * (STEP == 1) + 7 % STEP)": ("survived", "fork"),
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
        "> 1 => >= 1": ("survived", "fork"),
        '"Box" => None': ("survived", "probe"),
        '"Mr " => "Ms "': ("killed", "swap"),
    },
)

situation(
    "values that are equal and can be told apart, or are read through a frame",
    """
import sys
def flip(x):
    return -x
def kept(text, empty):
    return text + empty + "!" if empty else text
def ask(name):
    return sys._getframe(1).f_locals[name]
def limit():
    most = 100
    return ask("most")
""",
    """
import math
def test_sign():
    assert math.copysign(1, lib.flip(math.nan)) == -1
def test_identity():
    assert lib.kept(text := "some text", "") is text
def test_frame():
    assert lib.limit() == 100
""",
    {
        "-x => +x": ("killed", "swap"),
        "else text => else text[:4] + text[4:]": ("killed", "swap"),
        '"!" => "?"': ("survived", "probe"),
        "100 => 101": ("killed", "swap"),
    },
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
    {"> 5 => >= 5": ("killed", "swap"), "> 5 => > 6": ("survived", "fork")},
)
