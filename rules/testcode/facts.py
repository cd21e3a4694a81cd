"""The data that lint rules work on: the facts about a test, a flaw in it, and a rule itself.

`lint/` reads each test into `Facts` and passes them to every `LintRule`.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ...core.model.item import Level
from ...languages.language import Language
from ...languages.terms import Term
from ...languages.testcases import Case
from .scope import Origin, Scope


@dataclass(frozen=True)
class Guard:
    """Something around a check that may keep it from running, or from failing the test."""

    kind: Literal["branch", "loop", "handler", "unreachable", "swallowed", "floating"]
    site: Term
    on: Term
    """The condition, what is iterated, what is tried, the handler, or the promise."""


@dataclass(frozen=True, eq=False)
class Check:
    """One assertion, in whatever style it was written.

    Its `claim` is what must hold: `assertEqual(a, b)` and `expect(a).toBe(b)` both claim `a == b`.
    Beside the operators of code, a claim may have these: `instanceof`, `raises`, `close`,
    `completes` (nothing is raised), `helper` (a function that asserts), `unfinished` (no matcher),
    and `matcher NAME` for the rest.
    """

    site: Term
    claim: Term
    guards: tuple[Guard, ...] = ()

    def guard(self, *kinds: str) -> Guard | None:
        return next((guard for guard in self.guards if guard.kind in kinds), None)


@dataclass(frozen=True, eq=False)
class Facts:
    """Everything that a rule may know about one test."""

    case: Case
    language: Language = field(repr=False)
    scope: Scope = field(repr=False)
    checks: tuple[Check, ...]
    setup: tuple[Term, ...]
    """Hooks, fixtures and statements of the file that run with the test."""
    checked_elsewhere: bool
    """Whether a hook, a decorator or unseen code may assert for a test that has no checks."""
    type_level: bool
    """Whether it has something for the compiler or a type checker to check."""
    generators: tuple[Term, ...] | None
    """The input generators of a property test. None for any other test."""
    skip: Term | None
    """The mark or call that skips the test unconditionally, if any."""
    code_files: Callable[[], Collection[str]] = field(repr=False)
    """The project's source files, other than its tests."""

    @property
    def body(self) -> Term:
        return self.case.function.body if self.case.function.parts else self.case.function

    @property
    def has_known_origins(self) -> bool:
        """Whether names in its language are traced well enough to tell the project's calls."""
        return self.language.idioms.plain_names is not None

    @property
    def may_reach_project(self) -> bool:
        return not self.origins.isdisjoint({"project", "unknown"})

    def ends_in(self, code: Term) -> bool:
        """Whether code calls the test's `done`, so that the test times out unless it runs."""
        if not self.language.idioms.done_callback or self.case.marks:
            return False
        taken = {name.text for name in self.case.function.parts[1].parts if name.kind == "name"}
        handed = (given.text for call in code.find("call") for given in call.arguments)
        is_handed_on = "done" in taken and "done" in handed
        return is_handed_on or any(call.dotted in taken for call in code.find("call"))

    def calls_elsewhere(self, call: Term) -> list[Term]:
        """The calls of the same function in the rest of the test's file."""
        others = self.case.around[0].find("call")
        return [one for one in others if one.name == call.name and not self.body.holds(one)]

    @cached_property
    def calls(self) -> list[Term]:
        return self.body.find("call")

    @cached_property
    def origins(self) -> set[Origin]:
        """The origins of everything that the test, its decorators and its setup reach."""
        case = self.case
        return self.scope.origins([case.function, *case.marks, *case.inherited, *self.setup])


@dataclass(frozen=True)
class Flaw:
    """One place where a test breaks a rule."""

    site: Term
    message: str
    check: Check | None = None
    """The check that it makes worthless. None where the flaw is the whole test's."""
    harmless_alone: bool = False
    """Report it only if the test has no sound check left."""
    level: Level = "finding"
    """A note, unless the code is a mistake whatever the test is meant to show."""


@dataclass(frozen=True, kw_only=True)
class LintRule:
    """A rule that finds one kind of hollow test. `core/explanations/hollow.toml` explains it."""

    name: str
    find: Callable[[Facts], Iterable[Flaw]] | None
    """None for a rule that only a run can apply."""
    flagged: str
    """A test that this rule reports, for a project whose module is `shop`."""
    spared: str
    """A similar test that no rule reports. Further examples are in `tests/lint/fixtures`."""
    example_suffix: str = ".py"
    """The file suffix of the language in which both examples are written."""
    needs_origins: bool = False
    """Whether it applies only to tests with `Facts.has_known_origins`."""
    yields_to: tuple[str, ...] = ()
    """More specific rules. If one of them flags the same test, this rule is not reported."""
    judges_skipped: bool = False
    """Whether it judges only skipped tests. Other rules judge only tests that run."""
    emptying: Literal["decides", "confirms", None] = "decides"
    """What running the test with no-ops for the functions that it runs can show. A pass proves the
    finding. With `decides`, a failed assertion also withdraws it. None: no run can tell."""
    found_by_running: bool = False
    """Whether a run may report it for a test in which reading finds nothing."""
