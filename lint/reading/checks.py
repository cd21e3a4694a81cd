"""Finds a function's assertions, and the guards that may keep each from failing the test."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ...languages.language import Language
from ...languages.lowering import group
from ...languages.terms import NOTHING, Term, negation, operation
from ...rules.testcode.facts import Check, Guard
from ...rules.testcode.scope import Scope
from . import promises
from .claims import FALSE, claim_of, suite_claim, unfinished

Guards = tuple[Guard, ...]

_LOGS_OR_SKIPS = re.compile(
    r"print\w*|(console|log|logger|logging|warnings|traceback|System)\..*|.*\.(skip|xfail|skipTest)"
    r"|\w+\.printStackTrace"
)
_LEAVES = re.compile(r"(pytest|self|t|this|test|ctx|context)\.(skip|xfail|skipTest|Skip\w*)")
_ITERATES = frozenset({"forEach", "map"})


@dataclass(frozen=True)
class CheckReader:
    scope: Scope
    language: Language
    asserts: Callable[[Term, bool], bool]
    """Tells whether a call goes to a helper that asserts, given whether its result is unused."""
    function: Term = NOTHING
    """The function that is being read."""

    def read(self, function: Term) -> list[Check]:
        if not function.parts:
            return []
        return list(replace(self, function=function)._visit(function.body, ()))

    def _visit(self, term: Term, guards: Guards, dropped: bool = False) -> Iterator[Check]:
        match term.kind:
            case "block":
                yield from self._block(term, guards)
            case "assert" if term.parts:
                yield Check(term, term.parts[0], guards)
            case "raise":
                if term.parts and self.scope.values(term.parts[0]) != [NOTHING]:
                    yield Check(term, FALSE, guards)
            case "if":
                yield from self._branch(term, guards)
            case "try":
                yield from self._try(term, guards)
            case "call" | "attribute":
                yield from self._chain(term, guards, dropped)
            case "function":
                yield from self._inner_function(term, guards)
            case _:
                yield from self._parts(term, guards, dropped)

    def _parts(self, term: Term, guards: Guards, dropped: bool) -> Iterator[Check]:
        if term.is_operator("?"):
            yield Check(term, operation("completes", *term.parts), guards)
        passed_on = (dropped and term.is_operator("await")) or term.kind == "return"
        for part in term.parts:
            if part.parts:
                inner = (*guards, *self._around_body(term)) if part is term.parts[-1] else guards
                yield from self._visit(part, inner, passed_on)

    def _around_body(self, term: Term) -> Iterator[Guard]:
        if term.kind == "loop" and term.text == "for":
            yield Guard("loop", term, term.parts[1])
        for manager in term.parts[0].parts if term.kind == "with" else ():
            if manager.name == "suppress" and self._catches_assertions(manager):
                yield Guard("swallowed", term, manager)

    def _block(self, block: Term, guards: Guards) -> Iterator[Check]:
        for statement in block.parts:
            is_floating = promises.floating(statement, self.function, self.scope, self.language)
            own = (*guards, Guard("floating", statement, statement)) if is_floating else guards
            found = list(self._visit(statement, own, dropped=True))
            if not found and unfinished(statement, self.language):
                found = [Check(statement, operation("unfinished", statement), guards)]
            yield from found
            if statement.kind == "return":
                guards = (*guards, Guard("unreachable", statement, statement))
            elif not found and _may_leave(statement):
                guards = (*guards, Guard("branch", statement, statement.parts[0]))

    def _branch(self, term: Term, guards: Guards) -> Iterator[Check]:
        condition, then, otherwise = term.parts
        yield from self._visit(condition, guards)
        sides = [list(self._visit(side, guards)) for side in (then, otherwise)]
        for checks, claim in zip(sides, (negation(condition), condition), strict=True):
            for check in checks:
                if check.claim is FALSE and check.guards == guards:
                    yield Check(check.site, claim, guards)
                elif all(sides):
                    yield check
                else:
                    guard = Guard("branch", term, condition)
                    yield replace(check, guards=(*check.guards, guard))

    def _try(self, term: Term, guards: Guards) -> Iterator[Check]:
        body, handlers, otherwise, last = term.parts
        after = list(self._visit(otherwise, guards))
        swallower = None if any(map(_fails, after)) else self._swallowing_handler(handlers)
        inner = (*guards, Guard("swallowed", term, swallower)) if swallower else guards
        tried = list(self._visit(body, inner))
        yield from tried
        for handler in handlers.parts:
            for check in self._visit(handler.body, guards):
                if _fails(check) and check.guards == guards:
                    yield Check(check.site, operation("completes", body), guards)
                elif tried or after:
                    yield from [] if handler is swallower else [check]
                else:
                    yield replace(check, guards=(*check.guards, Guard("handler", term, body)))
        yield from after
        yield from self._visit(last, guards)

    def _swallowing_handler(self, handlers: Term) -> Term | None:
        """The first handler that would catch a failed assertion, if it does nothing about it."""
        catching = (h for h in handlers.parts if self._catches_assertions(h.parts[0]))
        handler = next(catching, None)
        if handler is None:
            return None
        rest = (step for step in handler.body.parts if not self._accepts_any_error(step, handler))
        return handler if is_inert(group(rest)) else None

    def _accepts_any_error(self, step: Term, handler: Term) -> bool:
        """Whether a step would accept a failed assertion, as `expect(error).toBeDefined()` does."""
        claim = claim_of(step, self.scope, self.language) or NOTHING
        if claim.is_operator("not") and claim.parts[0].is_operator("is"):
            claim = claim.parts[0].parts[0]
        return claim.kind == "name" and claim.text == handler.parts[1].text

    def _catches_assertions(self, caught: Term) -> bool:
        names = {term.text for term in caught.find("name", "attribute")}
        return not names or bool(names & self.language.idioms.assertion_errors)

    def _chain(self, term: Term, guards: Guards, dropped: bool) -> Iterator[Check]:
        claim = claim_of(term, self.scope, self.language)
        if not claim and self.language.idioms.testify:
            claim = suite_claim(term, self.function)
        if claim:
            kept = claim.is_operator("unfinished") and not dropped
            under_test = (
                term.path[0] in ("expect", "assert") and self.scope.origin(term) == "project"
            )
            yield Check(term, operation("helper", term) if kept or under_test else claim, guards)
            for callback in (part for part in claim.parts if part.kind == "function"):
                yield from (c for c in self._visit(callback.body, guards) if not _fails(c))
            return
        if term.kind == "attribute":
            yield from self._visit(term.parts[0], guards)
            return
        before = guards
        if term.name == "catch":
            catches = (link for link in term.links if link.kind == "call" and link.name == "catch")
            if all(_is_inert_function(given) for one in catches for given in one.arguments):
                before = (*guards, Guard("swallowed", term, term))
        inner = [*self._visit(term.parts[0], before)]
        # A function passed by name, as in `.then(fail)`, may exist to reject a success.
        steps = (link for link in term.parts[0].links if link.name == "then")
        passes_a_name = any(given.kind != "function" for step in steps for given in step.arguments)
        for argument in term.parts[1:]:
            if argument.parts:
                inner += self._argument(term, argument, guards, bool(inner) or passes_a_name)
        yield from inner
        waits = not inner and promises.waits_for_condition(term)
        if waits or (not promises.runs_callbacks(term) and self.asserts(term, dropped)):
            yield Check(term, operation("helper", term), guards)

    def _argument(self, call: Term, given: Term, guards: Guards, chained: bool) -> Iterator[Check]:
        if given.kind != "function":
            yield from self._visit(given, guards)
            return
        subject = call.parts[0].parts[0] if call.parts[0].kind == "attribute" else call
        if call.name in _ITERATES:
            guards = (*guards, Guard("loop", call, subject))
        elif call.name == "catch" and not chained:
            guards = (*guards, Guard("handler", call, subject))
        elif call.name == "catch_unwind" and self._is_discarded(call):
            guards = (*guards, Guard("swallowed", call, call))
        found = list(self._visit(given.body, guards))
        yield from found
        if call.name in promises.PROPERTY_CALLS and not found:
            yield from (Check(r, r.parts[0], guards) for r in given.find("return") if r.parts)

    def _inner_function(self, function: Term, guards: Guards) -> Iterator[Check]:
        """Read a nested function. An unused one never runs, and one that only raises is a stub."""
        is_plain = function.text and not function.parts[0].parts and self._is_statement(function)
        if is_plain and all(name.text != function.text for name in self.function.find("name")):
            return
        yield from (c for c in self._visit(function.body, guards) if c.site.kind != "raise")

    def _is_discarded(self, call: Term) -> bool:
        unnamed = (step for step in self.function.find("assign") if not step.parts[0].find("name"))
        return self._is_statement(call) or any(step.parts[1] is call for step in unnamed)

    def _is_statement(self, function: Term) -> bool:
        return function in self.function.body.parts


def is_inert(block: Term) -> bool:
    """Whether a handler only prints, skips or moves on."""
    return all(
        (step.kind == "other" and step.text.startswith(("pass", "continue", "ellipsis")))
        or (step.kind == "return" and all(p.is_literal or is_inert(step) for p in step.parts))
        or (step.kind == "call" and bool(_LOGS_OR_SKIPS.fullmatch(step.dotted)))
        or step is NOTHING
        for step in block.parts
    )


def _is_inert_function(term: Term) -> bool:
    if term.kind == "function":
        return is_inert(term.body)
    return bool(_LOGS_OR_SKIPS.fullmatch(term.dotted))


def _fails(check: Check) -> bool:
    return check.claim.truth is False


def _may_leave(statement: Term) -> bool:
    """Whether an `if`, or a handler of a `try`, ends the test or the iteration without failing."""
    if statement.kind == "try":
        return any(_leaves(handler.body) for handler in statement.parts[1].parts)
    return statement.kind == "if" and _leaves(statement.parts[1])


def _leaves(block: Term) -> bool:
    last = block.parts[-1] if block.kind == "block" and block.parts else NOTHING
    if last.kind == "call":
        return bool(_LEAVES.fullmatch(last.dotted))
    if last.kind == "return":
        return all(part.is_literal for part in last.parts)
    return last.kind == "other" and last.text.startswith("continue")
