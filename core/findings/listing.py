"""Collecting the findings of all sections, in order of severity."""

from collections.abc import Mapping
from typing import TypeVar

from ..model.ablation import Ablation
from ..model.audit import Audit
from ..model.calibration import Calibration
from ..model.claims import Claims
from ..model.grade import Grade
from ..model.item import Item
from ..model.lint import Lint
from ..model.mutation import Mutation
from ..model.recomputation import Recomputation
from ..model.relevance import Relevance
from ..model.section import Section
from . import outcomes
from .failures import failures, flaky_tests
from .fake_work import fake_work
from .flawed_tests import hollow_tests, tampering
from .gaps import other_notes, unchecked_code, untested_files
from .replay import Replay
from .subsystems import subsystems, weak_functions
from .unwired import unwired

_Section = TypeVar("_Section", bound=Section)


def findings_of(
    sections: Mapping[str, Section], replay: Replay, *, focused: bool
) -> tuple[Item, ...]:
    """Worst first. `focused` keeps only the notes on what a change brought, and few of those."""

    def section(kind: type[_Section]) -> _Section:
        return next((one for one in sections.values() if isinstance(one, kind)), kind())

    lint, relevance, mutation = section(Lint), section(Relevance), section(Mutation)
    items = [
        *failures(relevance, replay),
        *tampering(lint, replay),
        *outcomes.of_claims(section(Claims), replay),
        *subsystems(section(Audit), section(Ablation), replay, focused=focused),
        *unwired(section(Audit), replay, focused=focused),
        *fake_work(lint, replay),
        *untested_files(relevance, mutation, replay),
        *hollow_tests(lint, replay),
        *outcomes.of_the_score(mutation, replay),
        *flaky_tests(relevance, replay),
        *weak_functions(section(Ablation), replay),
        *unchecked_code(relevance, mutation, replay, focused=focused),
        *(() if focused else other_notes(relevance, replay)),
        *outcomes.of_a_grade(section(Grade), replay),
        *outcomes.of_a_grader(section(Calibration), replay),
        *outcomes.of_a_recomputation(section(Recomputation), replay),
    ]
    return tuple(sorted(items, key=lambda item: item.level != "finding"))
