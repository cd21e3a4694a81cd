"""The audit in the terminal."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from ...core.findings.replay import Replay
from ...core.findings.subsystems import is_noteworthy
from ...core.findings.wording import counted
from ...core.model.audit import ACCUSATIONS, Audit, Cell, Place
from ..summary import Summary
from ..text import line, table

_MEANINGS = {
    "ND": "the demo delegates to the library",
    "L2": "the library has it, but the demo runs its own copy",
    "L1": "only the demo has it",
    "MIXED": "the demo calls the library, and has its own copy too",
    "UNUSED": "the library has it, and no demo uses it",
    "MISSING": "neither the library nor the demo has it",
}
_IN_AN_APPLICATION = {
    "ND": "the application uses it",
    "L2": "it is never used, and was written again",
    "UNUSED": "nothing that the application runs uses it",
    "MIXED": "the application uses it, and has a second copy",
    "L1": "it is written inline, and is no part that other code can use",
    "MISSING": "the application does not have it",
}
_STYLES = {"ND": "green", "UNUSED": "yellow"}
_ROLES = {"library_state": "library", "demo_state": "copy", "call": "call", "discounted": "no use"}
_FOLDERS_SHOWN = 3


def summarise(audit: Audit) -> Summary:
    omissions = []
    if audit.unread:
        first, count = audit.unread[0], counted(len(audit.unread), "place")
        omissions.append(f"{count} could not be parsed, the first at {first.file}:{first.line}.")
    return Summary(_headline(audit), list(inferences(audit)), omissions)


def user_in(audit: Audit) -> str:
    """What to call the code that uses the library."""
    return "application" if audit.shape == "application" else "demo"


def detail(audit: Audit, replay: Replay) -> Iterator[RenderableType]:
    headline = _headline(audit)
    yield line(f"{headline[0].upper()}{headline[1:]}.", "bold")
    yield from (line(remark, "dim") for remark in inferences(audit))
    if audit.cells:
        yield line("")
        yield table(
            ("subsystem", "verdict", ">refs", "meaning"),
            (_row(audit, cell) for cell in audit.cells),
        )
    for cell in audit.cells:
        if is_noteworthy(audit, cell):
            yield line("")
            yield line(f"{cell.subsystem}: {cell.verdict} [suspected]", "bold")
            roles = {evidence.role: evidence for evidence in reversed(cell.evidence)}
            yield from (_place(_ROLES[role], roles[role]) for role in _ROLES if role in roles)
            yield from (_place("doubt", doubt) for doubt in cell.doubts[:1])
            yield line(f"  $ {replay('audit', '--explain', cell.subsystem)}", "dim")
    if audit.unread:
        yield line("")
        yield from (_place("unread", place) for place in audit.unread)
    if craft := audit.craft:
        yield line("")
        counts = (
            counted(len(craft.manifests), "publishable manifest"),
            counted(len(craft.unit_tests), "unit test file"),
            f"strict typing {'on' if craft.strict_typing else 'off'}",
        )
        yield line(f"Craft: {', '.join(counts)}.", "dim")


def explanation(audit: Audit, cell: Cell) -> Iterator[RenderableType]:
    """All the evidence, and the call path that makes the subsystem live."""
    yield line(f"{cell.subsystem}: {cell.verdict}, {_meaning(audit, cell)}.", "bold")
    yield line(f"Terms: {', '.join(cell.terms) or 'none'}.", "dim")
    by_role = {role: [e for e in cell.evidence if e.role == role] for role in _ROLES}
    blocks: tuple[tuple[str, Sequence[Place]], ...] = (
        ("The library's state", by_role["library_state"]),
        (f"The {user_in(audit)}'s own copy", by_role["demo_state"]),
        (f"Uses by the {user_in(audit)} ({cell.refs})", by_role["call"]),
        (f"The shortest path from the {user_in(audit)}", cell.path),
        ("References that do not count", by_role["discounted"]),
        ("What could change this verdict", cell.doubts),
    )
    for title, places in blocks:
        if places:
            yield line("")
            yield line(title, "bold")
            yield from (_place("", place) for place in places)


def _headline(audit: Audit) -> str:
    total = counted(len(audit.cells), "subsystem")
    verdicts = Counter(cell.verdict for cell in audit.cells if cell.is_finding())
    if verdicts:
        kinds = ", ".join(f"{verdicts[v]} {v}" for v in ACCUSATIONS if verdicts[v])
        if audit.shape == "application" and "subsystems" in audit.inferred:
            return f"{counted(verdicts.total(), 'part')} of the application exists twice ({kinds})"
        return f"the library does not carry {verdicts.total()} of {total} ({kinds})"
    if excused := [cell for cell in audit.cells if cell.verdict in ACCUSATIONS]:
        if all(cell.predates_change for cell in excused):
            return f"before the change, the library did not carry {len(excused)} of {total}"
        return f"the library may not carry {len(excused)} of {total}"
    if audit.shape == "library":
        return "this is a library with no demo, so all of it counts as public API"
    if audit.shape == "application":
        tested = sum(is_noteworthy(audit, cell) for cell in audit.cells)
        if tested:
            return f"{counted(tested, 'stateful part')} of the application never runs in it"
        return "no stateful part of this application is used only by tests, or written twice"
    if not audit.cells:
        return "the library keeps no state, so the demo has nothing to copy"
    used = sum(cell.verdict == "ND" for cell in audit.cells)
    return f"the demo uses {used} of {total}, and no copy was found"


def _meaning(audit: Audit, cell: Cell) -> str:
    meanings = _MEANINGS | (_IN_AN_APPLICATION if audit.shape == "application" else {})
    public = audit.shape == "library" and cell.verdict == "UNUSED"
    text = "public API, with no demo to use it" if public else meanings[cell.verdict]
    if cell.predates_change:
        return f"{text} (older than the change)"
    return f"{text} (uncertain)" if cell.certainty == "low" else text


def _row(audit: Audit, cell: Cell) -> tuple[str | Text, ...]:
    verdict = line(cell.verdict, _STYLES.get(cell.verdict, "bold red"))
    return cell.subsystem, verdict, str(cell.refs), _meaning(audit, cell)


def _place(label: str, place: Place) -> RenderableType:
    lead = line(f"  {label:<8}" if label else "  ")
    return lead + line(f"{place.file}:{place.line}", "cyan") + line(f"  {place.note}", "default")


def inferences(audit: Audit) -> Iterator[str]:
    found = {
        "library": f"library {_folders(audit.library)}",
        "demo": f"{user_in(audit)} {_folders(audit.demo)}",
        "subsystems": "a subsystem for each unit that owns state",
    }
    if audit.inferred:
        yield f"Inferred: {'; '.join(found[key] for key in audit.inferred)}."


def _folders(paths: Sequence[str]) -> str:
    """The top folders that hold these files, or a file that is alone."""
    if len(paths) <= 1:
        return "".join(paths) or "none"
    if common := posixpath.commonpath(paths):
        return f"{common}/"
    tops = list(dict.fromkeys("".join(path.partition("/")[:2]) for path in paths))
    more = len(tops[_FOLDERS_SHOWN:])
    return ", ".join(tops[:_FOLDERS_SHOWN]) + (f" and {more} more" if more else "")
