"""The audit in the terminal."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from rich.text import Text

from ...core.findings.replay import Replay
from ...core.findings.subsystems import is_noteworthy
from ...core.findings.unwired import is_unwired
from ...core.findings.wording import counted, listed, sentence
from ...core.model.audit import ACCUSATIONS, Audit, Cell, Place, Unwired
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


@dataclass(frozen=True)
class Terms:
    """What to call the two sides. An application has no demo, and no library."""

    user: str
    owner: str
    original: str
    copy: str


def summarise(audit: Audit) -> Summary:
    omissions, figures = [], []
    if audit.unread:
        first, count = audit.unread[0], counted(len(audit.unread), "place")
        omissions.append(f"{count} could not be parsed, the first at {first.file}:{first.line}.")
        figures.append(f"{count} not parsed")
    if audit.not_read:
        figures.append(f"{counted(audit.not_read, 'file')} far from the change not read")
    return Summary(_headline(audit), list(inferences(audit)), omissions, ", ".join(figures))


def terms_of(audit: Audit) -> Terms:
    if audit.shape == "application":
        return Terms("application", "parts", "The original", "The second copy")
    return Terms("demo", "library", "The library's state", "The demo's own copy")


def detail(audit: Audit, replay: Replay) -> Iterator[RenderableType]:
    yield line(sentence(_headline(audit)), "bold")
    yield from (line(remark, "dim") for remark in inferences(audit))
    if audit.not_read:
        yield line(f"Not read: {counted(audit.not_read, 'file')} far from the change.", "dim")
    if audit.cells:
        yield line("")
        yield table(
            ("subsystem", "verdict", ">refs", "meaning"),
            (_row(audit, cell) for cell in audit.cells),
        )
    labels = _ROLES | ({"library_state": "first"} if audit.shape == "application" else {})
    for cell in audit.cells:
        if is_noteworthy(audit, cell) and not is_unwired(audit, cell):
            yield line("")
            yield line(f"{cell.subsystem}: {cell.verdict} [suspected]", "bold")
            roles = {evidence.role: evidence for evidence in reversed(cell.evidence)}
            yield from (_place(labels[role], roles[role]) for role in _ROLES if role in roles)
            yield from (_place("doubt", doubt) for doubt in cell.doubts[:1])
            yield line(f"  $ {replay('audit', '--explain', cell.subsystem)}", "dim")
    if audit.unwired:
        yield line("")
        yield table(("unwired", "place", ">lines", "used by"), map(_unwired_row, audit.unwired))
    yield from (_place("comment", place) for place in audit.bad_suppressions)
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
    terms = terms_of(audit)
    by_role = {role: [e for e in cell.evidence if e.role == role] for role in _ROLES}
    blocks: tuple[tuple[str, Sequence[Place]], ...] = (
        (terms.original, by_role["library_state"]),
        (terms.copy, by_role["demo_state"]),
        (f"Uses by the {terms.user} ({cell.refs})", by_role["call"]),
        (f"The shortest path from the {terms.user}", cell.path),
        ("References that do not count", by_role["discounted"]),
        ("What could change this verdict", cell.doubts),
    )
    for title, places in blocks:
        if places:
            yield line("")
            yield line(title, "bold")
            yield from (_place("", place) for place in places)


def _headline(audit: Audit) -> str:
    items = audit.unwired or ()
    caused = sum(bool(one.cause) for one in items)
    unwired = f"no entry point reaches {counted(len(items), 'piece')} of code"
    unwired += f", {caused} of them because of the change" * bool(caused)
    if audit.disposition is None:
        found = unwired if items else "no unwired code was found"
        return f"{found}; copies are sought only in Python, TypeScript and JavaScript"
    return f"{unwired}; {_headline_of_cells(audit)}" if items else _headline_of_cells(audit)


def _headline_of_cells(audit: Audit) -> str:
    total = counted(len(audit.cells), "subsystem") + " near the change" * bool(audit.not_read)
    verdicts = Counter(cell.verdict for cell in audit.cells if cell.is_finding())
    kinds = ", ".join(f"{verdicts[v]} {v}" for v in ACCUSATIONS if verdicts[v])
    excused = [cell for cell in audit.cells if cell.verdict in ACCUSATIONS]
    if audit.shape == "application":
        return _headline_of_an_application(audit, verdicts.total(), kinds, excused)
    if verdicts:
        return f"the library does not carry {verdicts.total()} of {total} ({kinds})"
    if excused and all(cell.predates_change for cell in excused):
        return f"before the change, the library did not carry {len(excused)} of {total}"
    if excused:
        return f"the library may not carry {len(excused)} of {total}"
    if audit.shape == "library":
        if unreached := sum(is_noteworthy(audit, cell) for cell in audit.cells):
            return f"nothing in this library's API leads to {counted(unreached, 'stateful part')}"
        return "this is a library with no demo, so what it offers counts as public API"
    if not audit.cells:
        return "the library keeps no state, so the demo has nothing to copy"
    sure = [cell.certainty != "low" for cell in audit.cells if cell.verdict == "ND"]
    perhaps = f", perhaps {sure.count(False)} more" * (not all(sure))
    return f"the demo uses {sum(sure)} of {total}{perhaps}, and no copy was found"


def _headline_of_an_application(
    audit: Audit, findings: int, kinds: str, excused: Sequence[Cell]
) -> str:
    fault = "twice" if "subsystems" in audit.inferred else "twice, inline or not at all"
    if findings:
        return f"the application has {counted(findings, 'part')} {fault} ({kinds})"
    if excused:
        had = "already had" if all(cell.predates_change for cell in excused) else "may have"
        return f"the application {had} {counted(len(excused), 'part')} {fault}"
    if unused := sum(is_noteworthy(audit, cell) for cell in audit.cells):
        return f"the application never runs {counted(unused, 'stateful part')} of its own"
    return "no stateful part of this application is unused, or written twice"


def _meaning(audit: Audit, cell: Cell) -> str:
    meanings = _MEANINGS | (_IN_AN_APPLICATION if audit.shape == "application" else {})
    text = meanings[cell.verdict]
    if cell.verdict == "UNUSED" and audit.shape == "library":
        unreached = "nothing in the library's API leads to it"
        text = "public API, with no demo to use it" if cell.public else unreached
    elif cell.public:
        text = f"public API that the {terms_of(audit).user} does not use"
    elif cell.verdict == "ND" and cell.certainty == "low":
        text = "it may be used in a way that reading cannot follow"
    if cell.predates_change and cell.verdict != "ND":
        return f"{text} (older than the change)"
    return f"{text} (uncertain)" if cell.certainty == "low" else text


def _row(audit: Audit, cell: Cell) -> tuple[str | Text, ...]:
    verdict = line(cell.verdict, _STYLES.get(cell.verdict, "bold red"))
    return cell.subsystem, verdict, str(cell.refs), _meaning(audit, cell)


def _unwired_row(one: Unwired) -> tuple[str | Text, ...]:
    first = one.parts[0]
    names = listed((posixpath.basename(part.name) for part in one.parts), 2)
    cause = {"added": " (new)", "disconnected": " (lost its last caller)", None: ""}[one.cause]
    return (
        line(names + cause, "bold red" if one.cause else "yellow"),
        line(f"{first.file}:{first.line}", "cyan"),
        str(one.size()),
        "tests only" if one.tests or one.run_by else "nothing",
    )


def _place(label: str, place: Place) -> RenderableType:
    lead = line(f"  {label:<8}" if label else "  ")
    return lead + line(f"{place.file}:{place.line}", "cyan") + line(f"  {place.note}", "default")


def inferences(audit: Audit) -> Iterator[str]:
    if audit.shape == "application":
        if audit.inferred:
            yield f"Inferred: an application in {_folders([*audit.library, *audit.demo])}."
        return
    found = {
        "library": f"library {_folders(audit.library)}",
        "demo": f"demo {_folders(audit.demo)}",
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
