"""The requests that the controller sends to a server, and the replies to them.

Both sides import this module. A message is one line of JSON. A server that fails in its own code
replies `{"error": traceback}` and exits. A test is named by its index in the collected suite, or,
where the type is `str`, by the id that it has in the baseline.

A *site* is the number of a statement in the mutated files. A *mark* is a number from the same
series that stands for an infection check: it is reported with the sites that a test ran if the
mutant would have computed something else in that test.
"""

from __future__ import annotations

import json
import struct
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Optional, TypeVar, Union

Reply = TypeVar("Reply")
PROGRESS = struct.Struct("i?")
"""The index of the running test or -1, and whether it has failed already and is being rerun."""
CompileVerdict = Literal["invalid", "equivalent", "acts_anywhere"]
"""What compiling a mutant can show. The last is one that has an effect even where its statement
does not run, so that only a new import brings it in."""
Unswappable = Literal["unswappable"]
"""A live function or generator cannot take the mutant's code."""


class MutantEdit(NamedTuple):
    file: str
    start: int
    end: int
    replacement: str


class MutantLocation(NamedTuple):
    sites: list[int]
    """The mutant has an effect only where one of these runs."""
    entry: int | None
    """The first site of the outermost function around the mutant."""
    marks: dict[str, int]
    """The mark of the mutant's infection check, if it has one, under the kind of that check."""
    may_loop: bool
    """Whether the mutant is in or near a `while` loop, and so is likely to hang."""


class Collected(NamedTuple):
    tests: list[str]
    error: str | None = None
    """Why collection failed. The server has then exited."""


class CollectionRecord(NamedTuple):
    """What the probes saw while the tool collected the suite."""

    global_sites: set[int]
    """The sites that ran and could affect any test."""
    sites_by_test_file: dict[str, set[int]]
    """The sites that ran only on behalf of one test file."""
    reads: set[str]
    """The mutated files that were read as text."""
    starts_threads: bool
    imported: dict[str, str]
    """The file of each module that collection imported."""
    sets_environment: bool
    lines: dict[int, tuple[str, int]]
    """The file and line of each site that line coverage counts."""


class RecordedTest(NamedTuple):
    """What the probes saw in one run of one test."""

    passed: bool
    skipped: bool
    seconds: float
    hits: dict[int, int]
    """How often each site ran. A mark has the count 0."""
    writes_globals: bool
    """It changed a module or a setting of the process. Such a test is called a *writer*."""
    writes_shared_values: bool
    """It changed a fixture or a parameter that other tests have too, and so is a writer as well."""
    prepares: bool
    """A shared fixture that it set up or tore down changed shared state."""
    changes_parameters: bool
    """It changed its own parameters, so it cannot run twice in one process."""
    imports: bool
    """It imported a mutated file, here or in a child process, which a swap does not reach."""
    reads: set[str]
    """The mutated files that it read as text, or that a process which it started could have."""


class FixtureSpan(NamedTuple):
    """The set-up and teardown of a fixture that tests share, and the tests that they can affect."""

    first: int
    last: int
    hits: set[int]


class RecordedSuite(NamedTuple):
    """What the probes saw in one run of the suite."""

    tests: list[RecordedTest]
    fixtures: list[FixtureSpan]
    fixture_reads: set[str]
    torn_down: bool
    """Whether the last teardown succeeded."""
    exclusive_use: str | None
    """What the tests do that two runs cannot do at once, such as listen on a fixed port."""
    peak_memory: int
    abandoned_marks: set[int]
    """The marks whose checks were stopped early, so that their absence proves nothing."""
    checking_seconds: float
    """The time that the infection checks added to the run."""
    patterns: list[tuple[str, int]]
    """The text and flags of each regular expression that is in the cache of `re` afterwards."""


class SwapReply(NamedTuple):
    failed: str | None
    """The first test that failed."""
    is_consistent: bool
    """Whether that test failed again with the mutant, and then passed without it."""
    state_changed: bool
    """Whether shared state changed, which makes the process unfit for another mutant."""
    peak_memory: int


class OrderedReply(NamedTuple):
    failed: list[str]
    failed_again: bool
    """Whether the first test that failed also failed when it was rerun."""
    state_changed: bool
    """Whether shared state was left otherwise than the unmutated tests leave it."""
    inconclusive: bool
    """Nothing failed, but no test ran, or pytest might report a stray exception as it exits."""
    peak_memory: int


class ServerRequest(Generic[Reply]):
    """The type argument is the type of the reply."""


@dataclass
class LoadSources(ServerRequest[bool]):
    """Parse the files to mutate. Replies whether the tool has already imported one of them."""

    sources: dict[str, str]
    progress_file: str
    """Where the server keeps its `PROGRESS`, in case a test never returns."""


@dataclass
class ForkServer(ServerRequest[None]):
    """Fork a server that serves the socket sent with this request."""

    temporary: str


@dataclass
class PreloadModules(ServerRequest[bool]):
    """Import dependencies once for all forks. Replies whether the process is still fit to fork."""

    modules: list[str]


@dataclass
class CompilePatterns(ServerRequest[None]):
    """Compile regular expressions once for all forks."""

    patterns: list[tuple[str, int]]


@dataclass
class LocateMutants(ServerRequest[list[Optional[MutantLocation]]]):
    """Find each mutant's sites, before collection. None means that no probe can observe it."""

    edits: list[MutantEdit]
    checks: list[str]
    """The kinds of infection check to make."""


@dataclass
class CompileMutant(ServerRequest[Optional[CompileVerdict]]):
    edit: MutantEdit


@dataclass
class CollectTests(ServerRequest[Collected]):
    """Let the tool collect. The requests below this one are served only afterwards."""

    with_probes: bool
    known: list[str]
    """The ids of the baseline's tests, by which the server is to name its own."""
    wanted: list[str] | None = None
    """If given, the files, classes and functions that hold only other known tests are left out."""


@dataclass
class DescribeCollection(ServerRequest[CollectionRecord]):
    """Served only after a collection with probes."""


@dataclass
class RecordTests(ServerRequest[RecordedSuite]):
    """Run tests and record what each does. Served only after a collection with probes."""

    tests: list[int]
    all_hooks: bool


@dataclass
class FinishRun(ServerRequest[bool]):
    """Let the tool go on as if its tests had run. Replies whether it has no more of them."""


@dataclass
class WarmUp(ServerRequest[list[tuple[str, Optional[int]]]]):
    """Run tests unmutated, and prepare for many forks. Replies with a digest of the shared state
    after each test, where it can be described."""

    tests: list[str]


@dataclass
class RunSwapped(ServerRequest[Union[CompileVerdict, Unswappable, SwapReply]]):
    """Swap a mutant in, run tests in the order given until one fails, and swap it out again."""

    edit: MutantEdit
    tests: list[str]


@dataclass
class RunInOrder(ServerRequest[Union[Unswappable, OrderedReply]]):
    """Run tests in the suite's order, in a process that will not be used again."""

    edit: MutantEdit | None
    """The mutant to swap in, if it was not imported from disk."""
    tests: list[str] | None
    """None is the whole suite."""
    writers: dict[str, int | None] | None
    """If given, the reply says whether shared state went astray. No other test may change it, and
    where a writer has a digest, it must leave the state with that digest."""
    preparers: list[str]
    """Likewise, the only tests whose shared fixtures may change shared state."""
    tolerated: list[str]
    """The tests whose failures do not count."""
    exhaustive: bool
    stop_after: int | None


_REQUESTS: dict[str, type[ServerRequest[Any]]] = {
    kind.__name__: kind for kind in ServerRequest.__subclasses__()
}


def encode_request(request: ServerRequest[Reply]) -> bytes:
    return json.dumps([type(request).__name__, vars(request)]).encode()


def decode_request(line: bytes) -> ServerRequest[Any]:
    name, fields = json.loads(line)
    if fields.get("edit"):
        fields["edit"] = MutantEdit(*fields["edit"])
    if "edits" in fields:
        fields["edits"] = [MutantEdit(*edit) for edit in fields["edits"]]
    return _REQUESTS[name](**fields)
