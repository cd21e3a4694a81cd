"""What is known of a test once it is read, and the shape of a rule that judges it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ...languages.terms import Term, words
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
    case: Case
    language: str
    """TypeScript counts as `javascript`."""
    scope: Scope = field(repr=False)
    checks: tuple[Check, ...]
    setup: tuple[Term, ...]
    """Hooks, fixtures and statements of the file that run with the test."""
    checked_elsewhere: bool
    """Of a test with no checks: whether a hook, a decorator or unseen code may check for it."""
    type_level: bool
    """Whether it has something for the compiler or a type checker to check."""
    stated: str
    """The words of its name, docstring and comments."""
    generators: tuple[Term, ...] | None
    """What makes the inputs of a property test. None for any other test."""
    skip: Term | None
    """What keeps it from running, whatever the machine."""
    code_files: Callable[[], Collection[str]] = field(repr=False)
    """The project's source files, other than its tests."""
    definitions: Callable[[str], list[Term]] = field(repr=False)
    """The functions and classes of a name in those files."""

    @property
    def body(self) -> Term:
        return self.case.function.body if self.case.function.parts else self.case.function

    @property
    def suite_words(self) -> str:
        return words(" ".join(self.case.suite))

    def ends_in(self, code: Term) -> bool:
        """Whether code calls the test's `done`, so that the test times out unless it runs."""
        if self.language != "javascript" or self.case.marks:
            return False
        taken = {name.text for name in self.case.function.parts[1].parts if name.kind == "name"}
        handed = (given.text for call in code.find("call") for given in call.arguments)
        is_handed_on = "done" in taken and "done" in handed
        return is_handed_on or any(call.dotted in taken for call in code.find("call"))

    @cached_property
    def calls(self) -> list[Term]:
        return self.body.find("call")

    @cached_property
    def origins(self) -> set[Origin]:
        """Of everything that the test can reach."""
        case = self.case
        return self.scope.origins([case.function, *case.marks, *case.inherited, *self.setup])


@dataclass(frozen=True)
class Flaw:
    site: Term
    message: str
    check: Check | None = None
    """The check that it makes worthless. None where the flaw is the whole test's."""
    harmless_alone: bool = False
    """Report it only if the test has no sound check left."""


@dataclass(frozen=True, kw_only=True)
class Explanation:
    name: str
    summary: str
    """One line."""
    fine: str
    """What looks like it, and is not reported."""


@dataclass(frozen=True, kw_only=True)
class Rule(Explanation):
    find: Callable[[Facts], Iterable[Flaw]]
    flagged: str
    """A test that this rule reports, for a project whose module is `shop`."""
    spared: str
    """A similar test that no rule reports. Further examples are in `tests/lint/fixtures`."""
    example_suffix: str = ".py"
    """The file suffix of the language in which both examples are written."""
    languages: tuple[str, ...] = ("python", "javascript", "java", "rust", "go")
    yields_to: tuple[str, ...] = ()
    """Rules that say it better, where both flag a test."""
    judges_skipped: bool = False
    emptying: Literal["decides", "confirms", None] = "decides"
    """What a run with the called functions emptied can do: a pass confirms the finding, and where
    it `decides`, a failed assertion also refutes it."""
