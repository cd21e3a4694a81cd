"""Go: each copy is a function of its own at the end of the file, and the original calls it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from tree_sitter import Node

from ....core.source import Edit, Source
from ....languages.go.neutral import declared
from ....languages.syntax import ancestors, captures, descendants, text
from ....trial.compiled.outcome import Diagnostic
from ....trial.compiled.tool import PhaseMarkers
from ....trial.limits import Limits
from ....trial.runner import Trial
from ....trial.runners.go.output import owner_of, places_of_tests
from ....trial.runners.go.runner import Go
from ....trial.workspace import Workspace
from ..warm import NeedsPlainEngine
from .language import Host, ProcessReport, SwitchFiles
from .recording import RecordedProcess

_IMPORTS = '; import (deadloadOS "os"; deadloadAtomic "sync/atomic"; deadloadText "strconv")'
# The state starts as zeros, so it is ready before any variable of the package is initialised.
_SWITCH = """
var deadloadKnown@FILE [@COUNT]int32

func deadloadChosen@FILE(slot int, host string) int32 {
	if known := deadloadAtomic.LoadInt32(&deadloadKnown@FILE[slot]); known != 0 {
		return known - 1
	}
	written, _ := deadloadOS.ReadFile(@CHOSEN)
	chosen, _ := deadloadText.Atoi(string(written))
	if chosen == 0 {
		file, _ := deadloadOS.OpenFile(@REACHED, deadloadOS.O_APPEND|deadloadOS.O_WRONLY, 0)
		file.WriteString(host + " ")
		file.Close()
	}
	deadloadAtomic.StoreInt32(&deadloadKnown@FILE[slot], int32(chosen)+1)
	return int32(chosen)
}
"""
_FUNCTIONS = ("function_declaration", "method_declaration")
_QUALIFIERS = """
(selector_expression operand: (identifier) @name) (qualified_type package: (_) @name)
(import_declaration) @import
"""
_NOT_COPIED = re.compile(rb'runtime\.Caller|^\s*(import )?\. "', re.MULTILINE)
_FAILED = re.compile(r"\x16 *--- FAIL: (\S+) ")
_RUNNING = re.compile(r"\x16=== (?:RUN|CONT) +(\S+)")
_CLOSED = re.compile(r"\x16(PASS|FAIL)$", re.MULTILINE)


class GoSwitching:
    markers = PhaseMarkers()

    def __init__(self, go: Go) -> None:
        self._go = go

    def host_of(self, source: Source, root: Node, edit: Edit) -> Node | None:
        node = root.descendant_for_byte_range(edit.start, edit.end) or root
        function = next((outer for outer in ancestors(node) if outer.type in _FUNCTIONS), None)
        if not function or _NOT_COPIED.search(source.data) or _recovers(function):
            return None
        # An import that the mutant leaves unused is an error, which the other copies would hide.
        for name, uses in _imported(root).items():
            replaced = all(edit.start <= use < edit.end for use in uses)
            if replaced and f"{name}." not in edit.replacement:
                return None
        return function

    def instrumented(self, source: Source, hosts: Sequence[Host], switch: SwitchFiles) -> Source:
        file = str(hosts[0].number)
        reader = _SWITCH.replace("@FILE", file).replace("@COUNT", str(len(hosts)))
        for mark, path in {"@CHOSEN": switch.chosen, "@REACHED": switch.reached}.items():
            reader = reader.replace(mark, json.dumps(str(path), ensure_ascii=False))
        *_, root = ancestors(hosts[0].node)
        package = next(node.end_byte for node in root.children if node.type == "package_clause")
        edits = [Edit(package, package, _IMPORTS)]
        for slot, host in enumerate(hosts):
            edits += _dispatch(host, f'deadloadChosen{file}({slot}, "{host.number}")')
        copies = (copy for host in hosts for copy in _copies(host))
        end = len(source.data)
        return source.edited([*edits, Edit(end, end, "".join([reader, *copies]))])

    def build(self, workspace: Workspace) -> list[Diagnostic] | None:
        built = self._go.build(workspace, Trial(), ["-gcflags=-e"])
        return self._go.diagnostics(workspace, built) if built.code else None

    def record(self, workspace: Workspace, recorder: Path, limits: Limits) -> Mapping[str, str]:
        options = ["-gcflags=-e", f"-exec=sh '{recorder}'"]
        if not self._go.test(workspace, Trial(fail_fast=True), limits, options).green:
            raise NeedsPlainEngine("with none of them chosen, the tests fail")
        return {}

    def read(
        self, workspace: Workspace, step: RecordedProcess, output: str, names: Mapping[str, str]
    ) -> ProcessReport:
        def named(found: list[str]) -> str | None:
            places = places_of_tests(workspace.root, Path(step.cwd)) if found else {}
            name = owner_of(found[0], places) if found else None
            return f"{places[name][0]}::{name}" if name in places else None

        whole = bool(_CLOSED.search(output)) or not _RUNNING.search(output)
        running = [] if whole else _RUNNING.findall(output)[-1:]
        return ProcessReport(named(_FAILED.findall(output)), named(running), whole)


@lru_cache(maxsize=256)
def _imported(root: Node) -> dict[str, list[int]]:
    """Where each name is used that may be an imported package's."""
    found = captures("go", _QUALIFIERS, root)
    imports = " ".join(map(text, found.get("import", ()))).replace("-", "")
    uses = defaultdict(list)
    for name in found.get("name", ()):
        if re.search(rf"{text(name)}(go)?\b", imports):
            uses[text(name)].append(name.start_byte)
    return uses


def _recovers(function: Node) -> bool:
    """`recover` works only in the very function that was deferred, not in one that it calls."""
    return "recover" in text(function) and any(
        text(node) == "recover" and all(outer.type != "func_literal" for outer in ancestors(node))
        for node in descendants(function)
    )


def _dispatch(host: Host, choice: str) -> Iterator[Edit]:
    field = host.node.child_by_field_name
    passed: dict[str, list[str]] = {"receiver": [], "parameters": []}
    for part, names in passed.items():
        for name, kind in declared(field(part)):
            assert kind.parent
            given = text(name)
            if given in ("", "_"):
                start = (name or kind.parent).start_byte
                yield Edit(start, start + len(given), f"deadload{start} ")
                given = f"deadload{start}"
            names.append(given + "..." * kind.parent.type.startswith("variadic"))
    types = ", ".join(text(name) for name, _ in declared(field("type_parameters")))
    receiver = "".join(f"{name}." for name in passed["receiver"])
    rest = f"{f'[{types}]' if types else ''}({', '.join(passed['parameters'])})"
    form = "case {0}: return {1}; " if field("result") else "case {0}: {1}; return; "
    cases = "".join(form.format(n, f"{receiver}deadloadCopy{n}{rest}") for n in host.edits)
    start = host.body.start_byte + 1
    yield Edit(start, start, f" switch {choice} {{ {cases}}};")


def _copies(host: Host) -> Iterator[str]:
    name = host.node.child_by_field_name("name") or host.node
    before = host.source.slice(host.node.start_byte, name.start_byte)
    after = host.source.slice(name.end_byte, host.body.start_byte)
    for number, body in host.copies().items():
        directives = f"\n//line deadload_variant_{number}.go:1\n//go:noinline\n"
        yield f"{directives}{before}deadloadCopy{number}{after}{body}\n"
