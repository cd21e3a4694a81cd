"""Deciding whether a change that no test detects is a tested refactoring or is untested.

Only what the change wrote is mutated, and a file's first survivor is its evidence. Survivors that
often change nothing do not count: another order, `+` for `|`, `continue` for `break`, a memoising
decorator, or the capacity of a new collection. `required_mutants` has the other exceptions.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ..core.change import ChangedFile
from ..core.errors import NotEvaluated
from ..core.model.mutation import DETECTED, MISSED
from ..core.model.relevance import NO_CODE_LOADED, ONLY_NEAREST_RAN, Exempt, Exemption, Untested
from ..core.progress import Progress
from ..languages.dialect import Aside
from ..languages.javascript.components import is_component
from ..languages.syntax import ancestors, descendants, text
from ..mutate.catalogue import list_mutants
from ..mutate.deciding import Decider
from ..mutate.engines.plain import ROUTE
from ..mutate.gaps import gaps_in
from ..mutate.mutant import Decision, Mutant
from ..trial.lab import Lab
from ..trial.loading import is_noticed
from ..trial.observe import Files
from ..trial.reaching import can_clear, tests_for
from ..trial.runner import Trial
from ..trial.workspace import Cancelled
from .novelty import Novelty, lines_of
from .required_mutants import RAISE, UNDO, RequiredMutant, RequiredMutants
from .sides import Sides
from .testability import Testability, loads_no_source, why_no_suite

_LEAST_SECONDS, _RUNS_OF_THE_SUITE = 60, 4
"""No further mutant is started after the longer of these two times."""
_SECONDS_TO_CONFIRM = 15
"""A survivor that accuses is also tried on the whole suite, if that takes no longer."""
_ASIDES: dict[Aside, tuple[Exemption, str]] = {
    "types": ("types", "only types change"),
    "messages": ("messages", "only logging, styling or the text of messages changes"),
    "version": ("messages", "only a version number changes"),
}
_LOGIC = re.compile(r"func|method_de|constructor|lambda|closure|macro_def|^(for|while|do)_|^jsx_")
_RAISES = ("raise_statement", "throw_statement")

Answer = Untested | Exempt
Decisions = Mapping[str, Decision]


@dataclass(frozen=True)
class RefactoringCheck:
    lab: Lab
    sides: Sides

    @cached_property
    def read(self) -> dict[ChangedFile, Answer]:
        """The answers that need no run. A file that was only reformatted or moved has none."""
        answers = {file: self._read(file) for file in self._novelty.after}
        return {file: answer for file, answer in answers.items() if answer}

    @cached_property
    def open(self) -> dict[ChangedFile, list[RequiredMutant]]:
        """The files that only a run can judge."""
        return {f: found for f, found in self._required.items() if found and f not in self.read}

    @property
    def may_be_untested(self) -> bool:
        return bool(self.open) or any(isinstance(one, Untested) for one in self.read.values())

    def suspected(self) -> Iterator[Answer]:
        """Yield unproven answers, for a project whose suite cannot be run."""
        yield from self.read.values()
        for file, required in self.open.items():
            yield self._untested(file, required[0].mutant, "the change brings no test")

    def proven(self, progress: Progress) -> Iterator[Answer]:
        yield from self.read.values()
        if not self.open:
            return
        try:
            decisions = self._decide(progress)
            answers = [self._answer(file, decisions) for file in self.open]
        except NotEvaluated as error:
            if isinstance(error, Cancelled) or not loads_no_source(self.lab, self.sides):
                answers = [self._exempt(file, "undecided", str(error)) for file in self.open]
            else:
                answers = [
                    self._untested(f, c[0].mutant, NO_CODE_LOADED) for f, c in self.open.items()
                ]
        for file, answer in zip(self.open, answers, strict=True):
            is_doubtful = isinstance(answer, Untested) and self.lab.is_partial
            yield self._exempt(file, "undecided", ONLY_NEAREST_RAN) if is_doubtful else answer

    @cached_property
    def _testability(self) -> Testability:
        return Testability(self.lab, self.sides)

    @cached_property
    def _novelty(self) -> Novelty:
        return Novelty(self.sides)

    @cached_property
    def _required(self) -> dict[ChangedFile, list[RequiredMutant]]:
        altered = [file for file in self._novelty.after if self._novelty.alters(file)]
        listed = list_mutants(self.sides.project, [file.name for file in altered]).mutants
        return {
            file: list(
                RequiredMutants(self._novelty, file, [m for m in listed if m.file == file.name])
            )
            for file in altered
        }

    def _read(self, file: ChangedFile) -> Answer | None:
        if file in self._required and (why := why_no_suite(self.lab, file.name)):
            return self._exempt(file, "untestable", why)
        new = self._novelty.after[file]
        if self._required.get(file):
            if is_component(file.name) or any(map(_is_logic, new.shapes)):
                return None
            return self._exempt(file, "settings", "only settings or constants change")
        if aside := self._new_aside(file):
            return self._exempt(file, *_ASIDES[aside])
        if file not in self._required:
            return None
        if is_component(file.name):
            return self._exempt(file, "untestable", "a component's template has no mutants")
        if removed := self._removed_raise(file):
            line = self._exempt(file, "removal", "").line
            why = f"no test notices that `{text(removed).splitlines()[0]}` is gone"
            return Untested(file=file.name, line=line, end_line=line, why=why)
        if any(self._novelty.is_new(new, n) for n in new.touched if not n.named_child_count):
            return self._exempt(file, "types", "only declarations change")
        return self._exempt(file, "removal", "code is only removed or rearranged")

    def _new_aside(self, file: ChangedFile) -> Aside | None:
        """Classify a change that is only to types or messages, or is to a version number."""
        old, new = self._novelty.before.get(file), self._novelty.after[file]
        known = Counter(text(node) for _, node in old.shapes.asides) if old else Counter[str]()
        fresh = Counter(text(node) for _, node in new.shapes.asides) - known
        kinds = (kind for kind, node in new.shapes.asides if text(node) in fresh)
        return next((k for k in kinds if k == "version" or file not in self._required), None)

    def _removed_raise(self, file: ChangedFile) -> Node | None:
        """Find a `raise` or `throw` that was removed from a function that remains.

        The function now accepts more input, which needs a test unless an old test was edited too.
        """
        old = self._novelty.before.get(file)
        if not old or any(hunk.old for test in self.sides.tests for hunk in test.hunks):
            return None
        for node in old.touched:
            if node.type in _RAISES and self._novelty.is_gone(old, node):
                around = [n for n in ancestors(node) if n.child_by_field_name("parameters")]
                if around and not old.lines.issuperset(lines_of(old.shapes.source, around[0])):
                    return node
        return None

    def _decide(self, progress: Progress) -> Decisions:
        """Try each file's mutants until one of them shows that the file is untested."""
        owners = {
            mutant.id: (file, requirement)
            for file, required in self.open.items()
            for requirement in required
            for mutant in (requirement.mutant, *requirement.unless)
        }

        def wanted(mutant: Mutant, decisions: Decisions) -> bool:
            file, requirement = owners[mutant.id]
            settled = _status(requirement.mutant, decisions) not in (None, "survived")
            return not settled and not any(_shows_a_gap(one, decisions) for one in self.open[file])

        # Interleave the files, so that each has had some mutants tried when time runs out.
        turns = sorted((pair for one in self.open.values() for pair in enumerate(one)), key=_turn)
        mutants = [mutant for _, one in turns for mutant in (one.mutant, *one.unless)]
        budget = max(_LEAST_SECONDS, _RUNS_OF_THE_SUITE * self.lab.baseline.usage.seconds)
        with Decider(self.lab, [file.name for file in self.open]) as decider:
            decisions = decider.decide(mutants, progress, budget, wanted=wanted)
        if any(self._is_killed_from_afar(each, decisions) for each in self.open.values()):
            with Decider(self.lab, [file.name for file in self.open], fast=False) as decider:
                return decider.decide(mutants, progress, budget, wanted=wanted)
        return decisions

    def _is_killed_from_afar(self, required: list[RequiredMutant], decisions: Decisions) -> bool:
        """Whether the survivor that would accuse a file fails a test that does not reach it.

        That takes state which an earlier test file leaves. The plain engine rules that out itself.
        """
        lab = self.lab
        gap = next((one for one in required if _shows_a_gap(one, decisions)), None)
        if not gap or lab.cancelled or lab.baseline.usage.seconds > _SECONDS_TO_CONFIRM:
            return False
        survivors = (m for m in (*gap.unless, gap.mutant) if _status(m, decisions) == "survived")
        if not (mutant := next(survivors, None)) or decisions[mutant.id].route == ROUTE:
            return False
        edit: Files = {mutant.file: lab.project.source(mutant.file).edited([mutant.edit]).encode()}
        tests = tests_for(lab, edit)
        return tests is not None and not can_clear(lab, tests) and is_noticed(lab, Trial(edit))

    def _answer(self, file: ChangedFile, decisions: Decisions) -> Answer:
        required = self.open[file]
        if failed := next((one for one in required if _shows_a_gap(one, decisions)), None):
            if why := self._testability.why_not(file):
                return self._exempt(file, "untestable", why)
            return self._untested(file, failed.mutant, self._evidence(file, failed, decisions))
        tried = [decisions[one.mutant.id] for one in required if one.mutant.id in decisions]
        if unbuilt := next((one for one in tried if one.status == "not_evaluated"), None):
            return self._exempt(file, "untestable", unbuilt.reason or "")
        if not tried or (self.lab.cancelled and len(tried) < len(required)):
            return self._exempt(file, "undecided", "time ran out before its mutants were tried")
        if all(one.status == "invalid" for one in tried):
            return self._exempt(file, "refactoring", "none of its mutants compiles")
        why = "the tests run the changed code, and kill its mutants that matter"
        sample = f" ({len(tried)} of {len(required)} were tried)"
        return self._exempt(file, "refactoring", why + sample * (len(tried) < len(required)))

    def _evidence(
        self, file: ChangedFile, requirement: RequiredMutant, decisions: Decisions
    ) -> str:
        shapes, mutant = self._novelty.after[file].shapes, requirement.mutant
        edit, source = mutant.edit, shapes.source
        if mutant.operator == RAISE and _status(mutant, decisions) == "survived":
            return f"no test notices if line {source.line_at(edit.start)} raises an error"
        return next(gaps_in(source, shapes.root, [mutant], decisions)).advice

    def _untested(self, file: ChangedFile, mutant: Mutant, why: str) -> Untested:
        line = self._novelty.after[file].shapes.source.line_at(mutant.edit.start)
        listed = None if mutant.operator in (RAISE, UNDO) else mutant.id
        return Untested(file=file.name, line=line, end_line=line + 1, why=why, mutant=listed)

    def _exempt(self, file: ChangedFile, kind: Exemption, why: str) -> Exempt:
        """Place an exemption at the first line that the change wrote, or else removed."""
        new = self._novelty.after[file]
        source = new.shapes.source
        nodes = [*new.touched, *(n for _, aside in new.shapes.asides for n in descendants(aside))]
        starts = new.lines.intersection(source.line_at(node.start_byte) for node in nodes)
        cut = min((hunk.new.start for hunk in file.hunks), default=1)
        line = min(starts, default=max(1, min(cut, source.line_count)))
        return Exempt(file=file.name, line=line, end_line=line + bool(starts), kind=kind, why=why)


def _is_logic(node: Node) -> bool:
    """Whether a node is logic. A test of a file with only values could just repeat them."""
    return bool(_LOGIC.search(node.type))


def _turn(pair: tuple[int, RequiredMutant]) -> int:
    return pair[0]


def _status(mutant: Mutant, decisions: Decisions) -> str | None:
    return decisions[mutant.id].status if mutant.id in decisions else None


def _shows_a_gap(requirement: RequiredMutant, decisions: Decisions) -> bool:
    """Whether a required mutant shows a missing test.

    A survivor with probes does so once a probe survives or does not compile.
    """
    status = _status(requirement.mutant, decisions)
    if status == "survived" and requirement.unless:
        return any(_status(one, decisions) not in (None, *DETECTED) for one in requirement.unless)
    return status in MISSED
