"""Whether a change that no test tells from the base is a refactoring, or is untested."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ..core.change import ChangedFile
from ..core.errors import NotEvaluated
from ..core.model.mutation import DETECTED, MISSED
from ..core.model.relevance import Exempt, Exemption, Untested
from ..core.progress import Progress
from ..languages.dialect import Aside
from ..languages.javascript.components import is_component
from ..languages.syntax import ancestors, descendants, text
from ..mutate.catalogue import list_mutants
from ..mutate.deciding import Decider
from ..mutate.gaps import gaps_in
from ..mutate.mutant import Decision, Mutant
from ..trial.lab import Lab
from ..trial.workspace import Cancelled
from .challenges import HALT, UNDO, Challenge, Challenges
from .novelty import Novelty, lines_of
from .reach import Reach, loads_no_source, why_no_suite
from .sides import Sides

_LEAST_SECONDS, _RUNS_OF_THE_SUITE = 60, 4
"""No further mutant is started after the longer of these."""
_ASIDES: dict[Aside, tuple[Exemption, str]] = {
    "types": ("types", "only types change"),
    "messages": ("messages", "only logging, styling or the text of messages changes"),
    "version": ("messages", "only a version number changes"),
}
_LOGIC = re.compile(r"func|method_de|constructor|lambda|closure|macro_def|^(for|while|do)_|^jsx_")
_OTHERS_MAY = "the nearest tests do not check the change, and there was no time for the others"
_RAISES = ("raise_statement", "throw_statement")

Answer = Untested | Exempt
Decisions = Mapping[str, Decision]


@dataclass(frozen=True)
class Pinning:
    lab: Lab
    sides: Sides

    @cached_property
    def read(self) -> dict[ChangedFile, Answer]:
        """The answer for each file that needs no run. Mere layout or a move gets none."""
        answers = {file: self._read(file) for file in self._novelty.after}
        return {file: answer for file, answer in answers.items() if answer}

    @cached_property
    def open(self) -> dict[ChangedFile, list[Challenge]]:
        """The files that only a run can judge."""
        return {f: found for f, found in self._challenges.items() if found and f not in self.read}

    @property
    def may_accuse(self) -> bool:
        return bool(self.open) or any(isinstance(one, Untested) for one in self.read.values())

    def suspected(self) -> Iterator[Answer]:
        """What to say where the suite cannot be run."""
        yield from self.read.values()
        for file, challenges in self.open.items():
            yield self._untested(file, challenges[0].mutant, "the change brings no test")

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
                why = "no test loads the project's code"
                answers = [self._untested(f, c[0].mutant, why) for f, c in self.open.items()]
        for file, answer in zip(self.open, answers, strict=True):
            is_doubtful = isinstance(answer, Untested) and self.lab.is_partial
            yield self._exempt(file, "undecided", _OTHERS_MAY) if is_doubtful else answer

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.lab, self.sides)

    @cached_property
    def _novelty(self) -> Novelty:
        return Novelty(self.sides)

    @cached_property
    def _challenges(self) -> dict[ChangedFile, list[Challenge]]:
        altered = [file for file in self._novelty.after if self._novelty.alters(file)]
        listed = list_mutants(self.sides.project, [file.name for file in altered]).mutants
        return {
            file: list(Challenges(self._novelty, file, [m for m in listed if m.file == file.name]))
            for file in altered
        }

    def _read(self, file: ChangedFile) -> Answer | None:
        if file in self._challenges and (why := why_no_suite(self.lab, file.name)):
            return self._exempt(file, "untestable", why)
        new = self._novelty.after[file]
        if self._challenges.get(file):
            if is_component(file.name) or any(map(_is_logic, new.shapes)):
                return None
            return self._exempt(file, "settings", "only settings or constants change")
        if aside := self._new_aside(file):
            return self._exempt(file, *_ASIDES[aside])
        if file not in self._challenges:
            return None
        if is_component(file.name):
            return self._exempt(file, "untestable", "a component's template has no mutants")
        if refusal := self._removed_refusal(file):
            line = self._exempt(file, "removal", "").line
            why = f"no test notices that `{text(refusal).splitlines()[0]}` is gone"
            return Untested(file=file.name, line=line, end_line=line, why=why)
        if any(self._novelty.is_new(new, n) for n in new.touched if not n.named_child_count):
            return self._exempt(file, "types", "only declarations change")
        return self._exempt(file, "removal", "code is only removed or rearranged")

    def _new_aside(self, file: ChangedFile) -> Aside | None:
        """Where nothing else in the file changes. A version may replace another value."""
        old, new = self._novelty.before.get(file), self._novelty.after[file]
        known = Counter(text(node) for _, node in old.shapes.asides) if old else Counter[str]()
        fresh = Counter(text(node) for _, node in new.shapes.asides) - known
        kinds = (kind for kind, node in new.shapes.asides if text(node) in fresh)
        return next((k for k in kinds if k == "version" or file not in self._challenges), None)

    def _removed_refusal(self, file: ChangedFile) -> Node | None:
        """A check that is cut out of a function lets new input in, unless a test went with it."""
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
        """A file's mutants are tried until one of them shows it to be untested."""
        owners = {
            mutant.id: (file, challenge)
            for file, challenges in self.open.items()
            for challenge in challenges
            for mutant in (challenge.mutant, *challenge.unless)
        }

        def wanted(mutant: Mutant, decisions: Decisions) -> bool:
            file, challenge = owners[mutant.id]
            settled = _status(challenge.mutant, decisions) not in (None, "survived")
            return not settled and not any(_fails(one, decisions) for one in self.open[file])

        # The files take turns, so that each has been tried when time runs out.
        turns = sorted((pair for one in self.open.values() for pair in enumerate(one)), key=_turn)
        mutants = [mutant for _, one in turns for mutant in (one.mutant, *one.unless)]
        budget = max(_LEAST_SECONDS, _RUNS_OF_THE_SUITE * self.lab.baseline.usage.seconds)
        with Decider(self.lab, [file.name for file in self.open]) as decider:
            return decider.decide(mutants, progress, budget, wanted=wanted)

    def _answer(self, file: ChangedFile, decisions: Decisions) -> Answer:
        challenges = self.open[file]
        if failed := next((one for one in challenges if _fails(one, decisions)), None):
            if why := self._reach.why_not(file):
                return self._exempt(file, "untestable", why)
            return self._untested(file, failed.mutant, self._evidence(file, failed, decisions))
        tried = [decisions[one.mutant.id] for one in challenges if one.mutant.id in decisions]
        if unbuilt := next((one for one in tried if one.status == "not_evaluated"), None):
            return self._exempt(file, "untestable", unbuilt.reason or "")
        if not tried or (self.lab.cancelled and len(tried) < len(challenges)):
            return self._exempt(file, "undecided", "time ran out before its mutants were tried")
        if all(one.status == "invalid" for one in tried):
            return self._exempt(file, "refactoring", "none of its mutants compiles")
        why = "the tests run the changed code, and kill its mutants that matter"
        sample = f" ({len(tried)} of {len(challenges)} were tried)"
        return self._exempt(file, "refactoring", why + sample * (len(tried) < len(challenges)))

    def _evidence(self, file: ChangedFile, challenge: Challenge, decisions: Decisions) -> str:
        shapes, mutant = self._novelty.after[file].shapes, challenge.mutant
        edit, source = mutant.edit, shapes.source
        if mutant.operator == HALT and _status(mutant, decisions) == "survived":
            return f"no test notices if line {source.line_at(edit.start)} raises an error"
        return next(gaps_in(source, shapes.root, [mutant], decisions)).advice

    def _untested(self, file: ChangedFile, mutant: Mutant, why: str) -> Untested:
        line = self._novelty.after[file].shapes.source.line_at(mutant.edit.start)
        listed = None if mutant.operator in (HALT, UNDO) else mutant.id
        return Untested(file=file.name, line=line, end_line=line + 1, why=why, mutant=listed)

    def _exempt(self, file: ChangedFile, kind: Exemption, why: str) -> Exempt:
        """At the first line on which the change wrote code, or else where it first cut some."""
        new = self._novelty.after[file]
        source = new.shapes.source
        nodes = [*new.touched, *(n for _, aside in new.shapes.asides for n in descendants(aside))]
        starts = new.lines.intersection(source.line_at(node.start_byte) for node in nodes)
        cut = min((hunk.new.start for hunk in file.hunks), default=1)
        line = min(starts, default=max(1, min(cut, source.line_count)))
        return Exempt(file=file.name, line=line, end_line=line + bool(starts), kind=kind, why=why)


def _is_logic(node: Node) -> bool:
    """A test of a file that has only values could do no more than repeat them."""
    return bool(_LOGIC.search(node.type))


def _turn(pair: tuple[int, Challenge]) -> int:
    return pair[0]


def _status(mutant: Mutant, decisions: Decisions) -> str | None:
    return decisions[mutant.id].status if mutant.id in decisions else None


def _fails(challenge: Challenge, decisions: Decisions) -> bool:
    """A probe that does not compile excuses nothing, and one that is yet to be tried may."""
    status = _status(challenge.mutant, decisions)
    if status == "survived" and challenge.unless:
        return any(_status(one, decisions) not in (None, *DETECTED) for one in challenge.unless)
    return status in MISSED
