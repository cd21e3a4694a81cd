"""Reading what a recorded run wrote.

The folder of a trace has two files. `due` has a byte for each probe: how many more of its calls
are to be reported in this test. Probes count it down, and it is refilled as each test starts. `log`
has the reports, in the order of the run. Its fields are separated by tabs:

    open NAME, close NAME    Code now counts for these tests, along with others that are open.
    switch NAME THREAD       Code now counts for these tests, in place of those that are open.
    group NAME               These tests get modules of their own. Code that runs while no test
                             is open counts for the group, which is at first the whole suite.
    serves NAME TEST         A shared fixture, which was open under this name, is used by a test.
    call N NAME CALLER...    Function N ran for these tests, or with `*` for those that are open.
    child N NAME CALLER...   The same, in a process that a test started.
    alias N SYMBOL           What a stack calls function N.
    read PATH                A file was read as text.
    unseen                   A program without probes was started.
    input PATH               A file outside the project was loaded.
    watched                  The process would have reported each `read` and `unseen`.

A NAME is one of `_names_of` a test. The first CALLER that is known counts: `PATH:LINE`, `#N`, a
symbol, or `!` for the test itself. A changed statement with a probe reports as a function does.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path, PurePosixPath

from msgspec import Struct, structs

from ..inside.mirror import remove
from .probes import Probes

TEST_CODE = ""
Caller = int | str
"""A function's number, the path of a file whose top level calls, or TEST_CODE."""

_FIRST_DUE = 16
_COPY = re.compile(r" \(\d+\)$")


class TraceScope(Struct, kw_only=True):
    """What ran for some tests, and for no other."""

    tests: list[str] | None
    """None for the whole suite."""
    group: str = ""
    functions: set[int] = set()
    calls: set[tuple[Caller, int]] = set()
    at_import: set[int] = set()
    """What the top level of a file called, which runs only for the first test to import it."""
    read: set[str] = set()
    skipped: set[str] = set()
    """The keys of the changed statements that did not run, although their functions did."""


class Trace(Struct, kw_only=True):
    scopes: list[TraceScope] = []
    groups: dict[str, str] = {}
    """For each test that was recorded, the group with which it shares its modules."""
    alone: set[str] = set()
    """The tests that were told apart from the others of their file."""
    inputs: set[str] = set()
    is_watched: bool = False


def start_trace(folder: Path, probes: Probes) -> None:
    remove(str(folder))
    folder.mkdir()
    (folder / "log").touch()
    count = len(probes.owners) + len(probes.statements)
    (folder / "due").write_bytes(bytes([_FIRST_DUE]) * (count + 1))


def read_trace(folder: Path, root: Path, probes: Probes, tests: Collection[str]) -> Trace:
    """Audited code could write to the log, so one that makes no sense gives an empty trace."""
    reader = _Reader(root, probes, tests)
    try:
        with open(folder / "log", encoding="utf-8", errors="replace", newline="\n") as log:
            for line in log:
                reader.take(line[:-1])
        return reader.trace()
    except (OSError, ValueError, LookupError):
        return Trace()


def _names_of(test: str) -> Iterator[str]:
    """The names by which a hook may refer to a test, alone or with others."""
    file, _, name = " ".join(test.split()).partition("::")
    for each in {name, _COPY.sub("", name)}:
        parts = each.split(" > ")
        yield from (f"{file}::{' > '.join(parts[:end])}" for end in range(len(parts) + 1))
        yield f"::{each}"  # A thread of Rust's.
        yield f"{file.rpartition('/')[0]}/::{each.partition('/')[0]}"  # In a package of Go's.
    yield file.partition("$")[0]  # A class of Java's.
    if "(doctest)" in name:
        yield "(doctest)"


class _Reader:
    def __init__(self, root: Path, probes: Probes, tests: Collection[str]) -> None:
        self._root, self._probes = f"{root}/", probes
        self._tests: dict[str, dict[str, None]] = defaultdict(dict)
        for test in tests:
            for name in _names_of(test):
                self._tests[name][test] = None
        self._by_file_name = defaultdict(list)
        for path in probes.project.files:
            self._by_file_name[PurePosixPath(path).name].append(path)
        self._lines: dict[tuple[str, frozenset[str]], set[str]] = defaultdict(set)
        self._open: list[str] = []
        self._group = ""
        self._current = self._lines["", frozenset()]
        self._marked: dict[str, str] = {}
        self._switches: list[str] = []
        self._aliases: dict[str, int] = {}
        self._trace = Trace()
        self._call = cache(self._parse_call)

    def take(self, line: str) -> None:
        match line.split("\t", 3):
            case ["call" | "child", _, "*", *_] | ["read", _] | ["unseen"]:
                self._current.add(line)
            case ["call" | "child", _, name, *_]:
                self._lines[self._group, frozenset([name])].add(line)
                self._marked.setdefault(name, self._group)
            case ["alias", number, symbol]:
                self._aliases[symbol] = int(number)
            case ["input", path]:
                self._trace.inputs.add(path)
            case ["watched"]:
                self._trace.is_watched = True
            case [kind, name, *more]:
                self._mark(kind, name, "".join(more))

    def _mark(self, kind: str, name: str, more: str) -> None:
        if kind == "close" and name in self._open:
            self._open.remove(name)
        elif kind == "group":
            self._group, self._open = name, []
        elif kind == "switch":
            self._open = [name]
            self._switches.append(more)
        elif kind == "open":
            self._open.append(name)
        elif kind == "serves":
            self._tests[name].update(self._tests[more])
            return
        self._marked[name] = self._group
        self._current = self._lines[self._group, frozenset(self._open)]

    def trace(self) -> Trace:
        trace, threads = self._trace, [thread for thread, _ in groupby(self._switches)]
        if len(threads) > len(set(threads)):  # Classes ran side by side, so order tells nothing.
            return Trace()
        for name, group in self._marked.items():
            trace.groups.update(dict.fromkeys(self._tests.get(name, ()), group))
            if name.partition("::")[2]:
                trace.alone.update(self._tests.get(name, ()))
        for (group, names), lines in self._lines.items():
            if lines:
                trace.scopes += self._scopes(group, names or frozenset([group]), lines)
        return trace

    def _scopes(
        self, group: str, names: Collection[str], lines: Iterable[str]
    ) -> Iterator[TraceScope]:
        """A name that stands for no known test, as the empty one does, stands for them all."""
        tests = list({test: None for name in names for test in self._tests.get(name, ())})
        scope = TraceScope(tests=tests, group=group)
        statements, ran = self._probes.statements, set()
        for line in lines:
            if line == "unseen":
                for test in tests if any(name.partition("::")[2] for name in names) else ():
                    self._trace.groups.pop(test, None)
            elif line.startswith("read\t"):
                path = line.partition("\t")[2].removeprefix(self._root)
                scope.read |= {path} & self._probes.files.keys()
            else:
                caller, number = self._call(line)
                ran.add(number)
                function = statements[number].function if number in statements else number
                _add_call(scope, caller, function, in_child=line.startswith("child"))
        idle = (statements[number] for number in statements.keys() - ran)
        scope.skipped = {each.key for each in idle if each.function in scope.functions}
        if tests:
            yield scope
        if not all(map(self._tests.get, names)):
            yield structs.replace(scope, tests=list(self._tests.get(group, ())) or None)

    def _parse_call(self, line: str) -> tuple[Caller | None, int]:
        _, number, _, *callers = line.split("\t")
        if int(number) not in self._probes.statements:
            self._probes.site(int(number))  # It raises for a number that no function has.
        known = (each for each in map(self._find_caller, callers) if each is not None)
        return next(known, None), int(number)

    def _find_caller(self, written: str) -> Caller | None:
        if written == "!":
            return TEST_CODE
        if written.startswith("#"):
            self._probes.site(number := int(written[1:]))
            return number
        place, _, line = written.rpartition(":")
        if not line.isdecimal():
            return self._aliases.get(written.removesuffix("::{{closure}}"))
        # A stack of Java's has only the end of a path.
        place = place.removeprefix(self._root)
        paths = self._by_file_name.get(place.rpartition("/")[2], ())
        path = min((p for p in paths if f"/{p}".endswith(f"/{place}")), key=len, default=None)
        if path in self._probes.tests:
            return TEST_CODE
        file = self._probes.files.get(path or "")
        function = file.at_line(int(line)) if file else None
        return path if function is None else function


def _add_call(scope: TraceScope, caller: Caller | None, number: int, in_child: bool) -> None:
    scope.functions.add(number)
    if caller is not None:
        scope.calls.add((caller, number))
    if isinstance(caller, str) and caller != TEST_CODE and not in_child:
        scope.at_import.add(number)
