"""The mutants in code that the suite does not compile: another feature's, or another platform's."""

import re
import secrets
from collections.abc import Sequence

from ..core.source import Source
from ..languages.rust.attributes import leading
from ..languages.syntax import ancestors, parse, text
from ..trial.lab import Lab
from ..trial.runners.cargo.runner import Cargo
from ..trial.runners.go.runner import Go
from .mutant import Decision, Mutant

_CONDITIONAL = re.compile(rb"cfg(_if)?\W+(?!test\))|required-features")
_BY_CARGO = "it is not built with the features that were chosen, or on this platform"
_BY_GO = "its file is not built with the tags that were chosen, or on this platform"


def unbuilt(lab: Lab, mutants: Sequence[Mutant]) -> dict[str, Decision]:
    """Return a `not_evaluated` decision for each uncompiled mutant, since no test could kill it."""
    runner = lab.runner
    if isinstance(runner, Go) and mutants:
        with lab.workspace() as workspace:
            files = runner.ignored_files(workspace, {mutant.file for mutant in mutants})
        return {m.id: Decision("not_evaluated", "", (), _BY_GO) for m in mutants if m.file in files}
    if isinstance(runner, Cargo) and mutants:
        left_out = _unbuilt_by_cargo(lab, runner, [m for m in mutants if m.file.endswith(".rs")])
        return {mutant.id: Decision("not_evaluated", "", (), _BY_CARGO) for mutant in left_out}
    return {}


def _unbuilt_by_cargo(lab: Lab, cargo: Cargo, mutants: Sequence[Mutant]) -> list[Mutant]:
    """Find the mutants that Cargo does not compile.

    Each place gets an `option_env!` probe under its own `cfg` conditions. The compiler's dependency
    files then list the variables of the probes that were compiled.
    """
    project = lab.project
    texts = (project.read(path) or b"" for path in project.files if path.endswith((".rs", ".toml")))
    if not any(map(_CONDITIONAL.search, texts)):
        return []
    places = {m: (m.file, _conditions(project.source(m.file), m)) for m in mutants}
    marks = {place: f"DEADLOAD_{secrets.token_hex(8)}" for place in places.values()}
    with lab.workspace() as workspace:
        for file in {mutant.file for mutant in mutants}:
            probes = "".join(
                f'\n{conditions} const _: () = {{ let _ = option_env!("{mark}"); }};\n'
                for (path, conditions), mark in marks.items()
                if path == file
            )
            workspace.mirror.write(file, project.source(file).encode() + probes.encode())
        if cargo.build(workspace).done.code:
            return []
        dependencies = cargo.target(workspace).rglob("*.d")
        listed = "".join(path.read_text(errors="replace") for path in dependencies)
    return [mutant for mutant in mutants if marks[places[mutant]] not in listed]


def _conditions(source: Source, mutant: Mutant) -> str:
    """Return every `#[cfg(...)]` attribute that applies to a mutant within its file."""
    root = parse(source)
    node = root.descendant_for_byte_range(mutant.edit.start, mutant.edit.end) or root
    around = [node, *ancestors(node)]
    above = [each for one in around if one.type != "attribute_item" for each in leading(one)]
    # The grammar puts the attributes of a match arm or a field inside it.
    inside = [one.children[0] for one in around if one.type in ("match_arm", "field_initializer")]
    return " ".join(text(each) for each in (*above, *inside) if text(each).startswith("#[cfg("))
