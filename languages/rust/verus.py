"""Verus's specifications, which no grammar here reads, as assumptions and assertions."""

import re
from collections.abc import Iterator

from ...core.source import Source
from ..terms import NOTHING, Term
from ..testcases import Case

_CONTRACT = re.compile(
    rb"\bfn (?P<name>\w+)[^{};]*?\brequires\b(?P<requires>[^{};]*?)"
    rb"\bensures\b(?P<ensures>[^{};]*?)(?:\bdecreases\b[^{};]*)?\{"
)
_TOKEN = re.compile(rb"//[^\n]*|[(\[]|[)\]]|,|&&&?|[^()\[\],&/]+|.", re.S)


def proofs(source: Source, root: Term) -> Iterator[Case]:
    if b"verus!" not in source.data:
        return
    for found in _CONTRACT.finditer(source.data):
        # A parameter that the function may change means another thing in each clause.
        if b"&mut " in found[0]:
            continue
        assume = Term("name", "assume")
        steps = [Term("call", "", (assume, c), c.start, c.end) for c in _clauses(found, "requires")]
        steps += [Term("assert", "", (c,), c.start, c.end) for c in _clauses(found, "ensures")]
        name, body = found["name"].decode(), Term("block", "", tuple(steps), *found.span())
        function = Term("function", name, (NOTHING, NOTHING, body), *found.span())
        yield Case(source, (), name, function, function, (), (), (root,), runs=False)


def _clauses(found: re.Match[bytes], section: str) -> Iterator[Term]:
    """Split at each comma and `&&` outside brackets. A clause is known by its text alone."""
    depth, start = 0, found.start(section)
    clause = b""
    for token in _TOKEN.finditer(found[section] + b"\n,"):
        end = found.start(section) + token.start()
        depth += (token[0] in (b"(", b"[")) - (token[0] in (b")", b"]"))
        if depth == 0 and token[0] in (b",", b"&&", b"&&&"):
            if words := clause.split():
                first = found.string.find(words[0], start)
                yield Term("other", b"".join(words).decode(), (), first, end)
            clause, start = b"", end
        elif not token[0].startswith(b"//"):
            clause += token[0]
