"""Code that runs in another process or thread, or runs away."""

from .registry import situation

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
        "a + 1 => a + 2": ("survived", "fork"),
    },
)

situation(
    "a child process that watches imports",
    "def one():\n    return 1\n",
    """
def test_here():
    assert lib.one() == 1
def test_child():
    subprocess.run([sys.executable, "watch.py"], check=True)
""",
    {"1 => 2": ("killed", "swap")},
    watch__py="""
import builtins
plain = builtins.__import__
def watching(name, scope=None, *rest):
    scope and scope["__name__"]
    return plain(name, scope, *rest)
builtins.__import__ = watching
import lib
""",
)

situation(
    "a child process that reads no source",
    "def used():\n    return 1\ndef unused():\n    return 2\n",
    "def test_it():\n    assert subprocess.call(['true']) == 0 and lib.used() == 1\n",
    {"return 1 => return 3": ("killed", "swap"), "return 2 => return 3": ("no_coverage", "probe")},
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
