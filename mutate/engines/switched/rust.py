"""Rust: a function's body becomes a `match`, whose arms include the copies."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from ....core.project import Project
from ....core.source import Edit, Source
from ....languages.syntax import ancestors, text
from ....trial.compiled.outcome import Diagnostic
from ....trial.compiled.tool import PhaseMarkers
from ....trial.limits import Limits
from ....trial.runner import Trial
from ....trial.runners.cargo import libtest
from ....trial.runners.cargo.runner import Build, Cargo
from ....trial.workspace import Workspace
from ..warm import NeedsPlainEngine
from .language import Host, ProcessReport, SwitchFiles
from .recording import RecordedProcess, recorded

# It stands alone, and uses no `unsafe`, so that it fits any crate and any edition.
_SWITCH = """{
    extern crate std as deadload;
    static CHOSEN: deadload::sync::atomic::AtomicUsize =
        deadload::sync::atomic::AtomicUsize::new(!0);
    fn read() -> usize {
        let written = deadload::fs::read_to_string(@CHOSEN).unwrap();
        let chosen: usize = written.parse().unwrap();
        if chosen == 0 {
            let mut file = deadload::fs::OpenOptions::new().append(true).open(@REACHED).unwrap();
            deadload::io::Write::write_all(&mut file, b"@HOST ").unwrap();
        }
        CHOSEN.store(chosen, deadload::sync::atomic::Ordering::Relaxed);
        chosen
    }
    let deadload_known = CHOSEN.load(deadload::sync::atomic::Ordering::Relaxed);
    if deadload_known == !0 { read() } else { deadload_known }
}"""
# What depends on where it is written, or must exist only once.
_NOT_COPIED = re.compile(r"\b(line|column|file|include\w*)!|\bLocation\b|no_mangle|macro_export")
_UNUSED = r"(warnings|unused|dead.code)"
_STRICT = re.compile(
    rf"(deny|forbid)\([^)]*{_UNUSED}|{_UNUSED}.*=.*(deny|forbid)|(-D|--deny)\W*{_UNUSED}"
)
_NAME = re.compile(r"[^\W\d]\w*")
_DOCTEST_RAN = re.compile(r"\(line \d+\)( - should panic)? \.\.\. ok$", re.MULTILINE)
_DOCTEST_PROGRAM = "rust_out"


class RustSwitching:
    markers = PhaseMarkers(enough=libtest.FAILED)

    def __init__(self, project: Project, cargo: Cargo) -> None:
        self._project, self._cargo = project, cargo
        self._builds: dict[Workspace, Build] = {}

    def host_of(self, source: Source, root: Node, edit: Edit) -> Node | None:
        node = root.descendant_for_byte_range(edit.start, edit.end) or root
        function = next((n for n in ancestors(node) if n.type.endswith("_item")), None)
        if not function or function.type != "function_item" or _NOT_COPIED.search(text(function)):
            return None
        modifiers = (text(n) for n in function.children if n.type == "function_modifiers")
        opaque = "impl" in _NAME.findall(text(function.child_by_field_name("return_type")))
        if opaque or "const" in "".join(modifiers):
            return None
        # A name that the mutant no longer uses is still used by the other copies.
        old = source.slice(edit.start, edit.end)
        lost = set(_NAME.findall(old)) - {*_NAME.findall(edit.replacement), "true", "false"}
        return None if lost and self._rejects_unused else function

    def instrumented(self, source: Source, hosts: Sequence[Host], switch: SwitchFiles) -> Source:
        edits = []
        for host in hosts:
            reader = _SWITCH.replace("@HOST", str(host.number))
            reader = reader.replace("@CHOSEN", _quoted(switch.chosen))
            reader = reader.replace("@REACHED", _quoted(switch.reached))
            choice = _included(switch.folder / f"switch_{host.number}.rs", reader)
            arms = "".join(
                f"{number} => {_included(switch.folder / f'deadload_variant_{number}.rs', body)}, "
                for number, body in host.copies().items()
            )
            start, end = host.body.start_byte + 1, host.body.end_byte - 1
            edits += [Edit(start, start, f" match {choice} {{ {arms}_ => {{"), Edit(end, end, "}}")]
        return source.edited(edits)

    def build(self, workspace: Workspace) -> list[Diagnostic] | None:
        build = self._builds[workspace] = self._cargo.build(workspace)
        return build.diagnostics if build.done.code else None

    def record(self, workspace: Workspace, recorder: Path, limits: Limits) -> Mapping[str, str]:
        build = self._builds[workspace]
        options = ["--config", f"target.'cfg(all())'.runner=['sh', {_quoted(recorder)}]"]
        run = self._cargo.test(workspace, build, Trial(), limits, options)
        if not run.green:
            raise NeedsPlainEngine("with none of them chosen, the tests fail")
        programs = {Path(step.command[0]).name for step in recorded(recorder.parent)}
        if _DOCTEST_RAN.search(run.output) and _DOCTEST_PROGRAM not in programs:
            raise NeedsPlainEngine("their documentation tests need Rust 1.89 or later")
        return build.roots

    def read(
        self, workspace: Workspace, step: RecordedProcess, output: str, names: Mapping[str, str]
    ) -> ProcessReport:
        root = names.get(Path(step.command[0]).name)
        if not libtest.has_harness(output):
            test = root or self._cargo.doctest_id(step.announced.removeprefix("test "))
            return ProcessReport(failed=None, running=test, whole=True, single=True)
        first: dict[str, str] = {}
        for line in libtest.lines_of(output):
            first.setdefault(
                line.outcome, f"{root}::{line.name}" if root else self._cargo.doctest_id(line.name)
            )
        return ProcessReport(first.get("failed"), first.get("missing"), libtest.is_whole(output))

    @cached_property
    def _rejects_unused(self) -> bool:
        project = self._project
        files = (path for path in project.files if path.endswith((".rs", ".toml")))
        texts = [(project.read(path) or b"").decode(errors="replace") for path in files]
        flags = [value for name, value in os.environ.items() if name.endswith("RUSTFLAGS")]
        return any(map(_STRICT.search, [*texts, *flags, project.settings.test or ""]))


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _included(file: Path, code: str) -> str:
    file.write_bytes(code.encode())
    return f"include!({_quoted(file)})"
