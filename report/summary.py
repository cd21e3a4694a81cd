"""What each section says besides its items, in a form that any renderer can show.

The module in `sections/` that is named after a section has two functions, which are called only
for a section that was evaluated:

    summarise(section) -> Summary
    detail(section, replay) -> Iterator[RenderableType]
"""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

from ..core.model.report import Report


@dataclass(frozen=True)
class Summary:
    headline: str
    """A clause, such as "2 of 4 subsystems are dead". No percentage."""
    remarks: Sequence[str] = ()
    """What was inferred, counted or set aside."""
    omissions: Sequence[str] = ()
    """What was not judged. The first screen shows these, and no remarks."""
    figure: str = ""
    """A few words on how much was judged, for the line of checks that found nothing."""


def summaries(report: Report) -> dict[str, Summary]:
    """The summary of each section that was evaluated."""
    return {
        name: view_of(name).summarise(section)
        for name, section in report.sections().items()
        if section.state == "evaluated"
    }


def view_of(section: str) -> ModuleType:
    return importlib.import_module(f".sections.{section}", __package__)
