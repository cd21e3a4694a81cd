"""Chooses the switched engine where it applies, which is under `cargo test` and `go test`."""

from collections.abc import Sequence

from ....trial.lab import Lab
from ....trial.runners.cargo.runner import Cargo
from ....trial.runners.go.runner import Go
from ...mutant import Engine


def engine_for(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    runner = lab.runner
    if exhaustive or not isinstance(runner, Cargo | Go):
        return None
    from .engine import SwitchedEngine
    from .go import GoSwitching
    from .rust import RustSwitching

    return SwitchedEngine(
        lab, GoSwitching(runner) if isinstance(runner, Go) else RustSwitching(lab.project, runner)
    )
