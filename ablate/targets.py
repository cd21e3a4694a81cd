"""The groups of functions that are emptied together, such as the state owners of a subsystem."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..audit.run import Examination
from ..audit.state.owners import Owner
from ..core.errors import UsageError
from ..core.model.ablation import Emptied
from ..core.model.audit import Verdict
from ..core.project import Project
from ..core.settings import suggestion
from ..core.source import Source, Unreadable, patch
from ..languages.function import Function
from ..project.functions import emptied, functions
from ..project.layout import layout_of

Rewriter = Callable[[Source, Iterable[Function]], Source]


@dataclass(frozen=True)
class Target:
    name: str
    functions: Mapping[str, Sequence[Function]]
    """The functions to empty, by file."""
    verdict: Verdict | None = None
    problem: str | None = None
    """Why there are no functions, where that is not the audit's verdict."""
    copy: "Target | None" = None
    """The demo's own functions for the same subsystem."""

    def places(self) -> tuple[Emptied, ...]:
        return tuple(
            Emptied(name=function.name, file=file, line=function.line)
            for file, chosen in self.functions.items()
            for function in chosen
        )

    def rewritten(self, project: Project, rewrite: Rewriter = emptied) -> list[Source]:
        return [rewrite(project.source(file), chosen) for file, chosen in self.functions.items()]

    def patches(self, project: Project) -> Iterator[tuple[str, str]]:
        """The no-op as a diff for each file, with that file's encoding."""
        for after in self.rewritten(project):
            yield patch(project.source(after.path), after), after.encoding


def together(targets: Iterable[Target]) -> Target:
    merged: dict[str, list[Function]] = {}
    for target in targets:
        for file, chosen in target.functions.items():
            merged.setdefault(file, []).extend(chosen)
    return Target("", merged)


def subsystems(project: Project, examination: Examination, only: Collection[str]) -> list[Target]:
    return targets_for(project, examination, subsystem_names(project, examination, only))


def subsystem_names(project: Project, examination: Examination, only: Collection[str]) -> list[str]:
    """Return the name of each audit cell, then of each subsystem that only `symbols` defines."""
    defined = (name for name, one in project.settings.subsystems.items() if one.symbols)
    names = dict.fromkeys([*(cell.subsystem for cell in examination.audit.cells), *defined])
    require_known(only, names, "subsystem")
    return [name for name in names if not only or name in only]


def targets_for(project: Project, examination: Examination, names: Iterable[str]) -> list[Target]:
    """It lists the functions of each file that has an owner, which is slow."""
    verdicts = {cell.subsystem: cell.verdict for cell in examination.audit.cells}
    symbols = {name: s.symbols for name, s in project.settings.subsystems.items() if s.symbols}
    targets = []
    for name in names:
        verdict = verdicts.get(name)
        owners = examination.owners.get(name, ())
        try:
            found = list(_owned(project, owners) or _named(project, symbols.get(name, ())))
        except Unreadable as error:
            targets.append(Target(name, {}, verdict, str(error)))
            continue
        copy = target_of(project, examination.copies.get(name, ()))
        targets.append(Target(name, _by_file(found), verdict, copy=copy))
    return targets


def target_of(project: Project, owners: Iterable[Owner]) -> Target:
    return Target("", _by_file(_owned(project, owners)))


def _by_file(found: Iterable[tuple[str, Function]]) -> Mapping[str, Sequence[Function]]:
    return together(Target("", {file: [each]}) for file, each in dict.fromkeys(found)).functions


def require_known(names: Iterable[str], known: Collection[str], noun: str) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(name, known) if known else "None was found."
            raise UsageError(f"--only {name}: there is no such {noun}. {hint}")


def _owned(project: Project, owners: Iterable[Owner]) -> list[tuple[str, Function]]:
    found = []
    for owner in owners:
        listed = functions(project.source(owner.file))
        around = [function for function in listed if function.start <= owner.start < function.end]
        # If the owner is not listed, as a lambda is not, do not empty the function around it.
        if around and (around[-1].line == owner.line or _same_name(around[-1], owner)):
            found.append((owner.file, around[-1]))
    return found


def _same_name(function: Function, owner: Owner) -> bool:
    return function.kind == "callback" or owner.name.endswith(function.name.rpartition(".")[2])


def _named(project: Project, symbols: Sequence[str]) -> Iterator[tuple[str, Function]]:
    """A symbol is a function, or a type with all of its functions. `path:` may come before it."""
    for symbol in symbols:
        path, _, name = symbol.replace("::", ".").rpartition(":")
        for file in layout_of(project).library:
            if file.endswith(path) and name.rpartition(".")[2].encode() in (
                project.read(file) or b""
            ):
                named = [f for f in functions(project.source(file)) if f".{name}." in f".{f.name}."]
                inner = [f for f in named if f.kind not in ("constructor", "callback")]
                yield from ((file, f) for f in inner if not any(map(f.encloses, inner)))
