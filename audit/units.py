"""Judging each unit where no subsystem is named. Where reading cannot know, a unit is alive."""

import re
from dataclasses import replace
from functools import cached_property

from ..core.facts import Kind, Symbol, Trait
from ..project.entries import entries_of
from ..project.imports import imports_of, is_source
from ..project.testfiles import is_test
from .cells import Finding
from .entries import entry_variables
from .inquiry import Inquiry
from .program import Program
from .references import Cause, References

_TEMPLATE = re.compile(r"\.(html?|mdx|jinja2?|j2|ejs|hbs|njk|pug|liquid|ipynb)$")
_ONLY_NAMES = re.sub(rb"[^\w$]", b" ", bytes(range(256)))


def unit_findings(program: Program) -> list[Finding]:
    """A finding for each unit of the library, and for each that an application leaves unused."""
    uses = _Uses(program)
    if program.layout.is_application:
        program.set_apart_the_unreached(uses.likely)
    findings = [uses.weighed(finding) for finding in Inquiry(program).unnamed()]
    return [f for f in findings if not (f.presumed and _is_set_apart(program, f))]


def _is_set_apart(program: Program, finding: Finding) -> bool:
    return all(unit.file not in program.library for unit in finding.usage.holding.units)


class _Uses:
    def __init__(self, program: Program) -> None:
        self._program, self._layout = program, program.layout
        self._imports = imports_of(program.project)

    def weighed(self, finding: Finding) -> Finding:
        """The finding, with what the search by references adds to it."""
        program, code = self._program, finding.usage.holding.code
        if finding.usage.sites or self._is_only_constructed(finding):
            return finding
        is_run = bool(self._layout.demo or self._layout.commands)
        if is_run and (found := next((s for s in code if s in self.likely), None)):
            cause, is_sure = self.likely[found], self._layout.is_application
        elif is_run and not finding.copies and (found := self._first_possible(code)):
            cause, is_sure = self._possible[found], False
        else:
            return replace(finding, is_public=self._is_public(code))
        note = f"{'uses' if is_sure else 'may use'} {found.qualified_name}"
        return replace(finding, copies=(), presumed=program.place(*cause, note), is_sure=is_sure)

    def _first_possible(self, code: list[Symbol]) -> Symbol | None:
        return next((symbol for symbol in code if symbol in self._possible), None)

    @cached_property
    def likely(self) -> dict[Symbol, Cause]:
        """What the project's programs refer to, which is enough to clear a unit of being dead."""
        return self._search(lenient=False)

    @cached_property
    def _possible(self) -> dict[Symbol, Cause]:
        return self._search(lenient=True)

    def _is_only_constructed(self, finding: Finding) -> bool:
        """The demo calls a hook or a factory, and takes nothing from it."""
        program = self._program
        makers = (unit for unit in finding.usage.holding.units if unit.kind is Kind.FUNCTION)
        sites = (site for unit in makers for site in program.sites_of[unit])
        return any(program.in_demo(s.step.owner) and s.step.owner in program.live for s in sites)

    def _is_public(self, code: list[Symbol]) -> bool:
        if not self._layout.api:
            return not self._layout.is_application
        return any(symbol in self._offered for symbol in code)

    @cached_property
    def _offered(self) -> dict[Symbol, Cause]:
        """A Python library offers every module that is not named as private."""
        references, library = References(self._program, lenient=True), self._program.library
        modules = (p for p in library if p.endswith(".py") and "/_" not in p)
        paths = {*self._layout.api, *(() if self._layout.is_application else modules)} & library
        references.add_whole(self._program.modules.facts(path).module for path in sorted(paths))
        self._add_unread(references, self._far)
        return references.search()

    def _search(self, *, lenient: bool) -> dict[Symbol, Cause]:
        program, layout = self._program, self._layout
        references = References(program, lenient=lenient)
        references.add(program.live)
        self._add_every_program(references)
        # A benchmark or a script that uses the library does not make the demo use it.
        others = self._bystanders if layout.is_application or lenient else set()
        self._add_unread(references, self._far | self._gaps | others)
        return references.search()

    def _add_every_program(self, references: References) -> None:
        """Importing a module runs it, and hands what it decorates to the decorator."""
        program, layout = self._program, self._layout
        started = {*layout.commands, *entries_of(program.project).starts}
        programs = program.demo | (program.library & started)
        if layout.is_application and not layout.api:
            programs |= program.library
        named = [facts for facts in program.files if facts.module.file not in layout.api]
        namers = [facts for facts in program.files if facts.module.file in programs]
        variables = entry_variables(program.modules, named, namers)
        references.add_whole(variables)
        loaded = self._imports.closure(programs.union(variable.file for variable in variables))
        for facts in (facts for facts in program.files if facts.module.file in loaded):
            references.add([facts.module])
            decorated = (s for s in facts.symbols if Trait.DECORATED in s.traits)
            references.add(
                s for s in decorated if layout.is_application or s.parent is facts.module
            )
            if layout.is_application:
                references.add(filter(_is_computed, facts.module.members.values()))
        if layout.is_application:
            references.add(s for s in program.graph.heirs_of_outside if s.file in loaded)

    def _add_unread(self, references: References, paths: set[str]) -> None:
        program, seen = self._program, set[bytes]()
        for path in sorted(paths):
            data = self._imports.text(path).encode()
            spans = [(s, e) for file, s, e in program.gaps if file == path and e] or [
                (0, len(data))
            ]
            for start, end in spans:
                words = set(data[start:end].translate(_ONLY_NAMES).split()) - seen
                seen |= words
                references.add_words(sorted(map(bytes.decode, words)), Cause(path, start))
            for imported in sorted(self._imports.of(path) & (program.library | program.demo)):
                facts = program.modules.facts(imported)
                unnamed = (facts.exports.get("default"), facts.module.bases)
                references.add(filter(None, unnamed), Cause(path, 0))

    @cached_property
    def _gaps(self) -> set[str]:
        return {file for file, _, _ in self._program.gaps}

    @cached_property
    def _far(self) -> set[str]:
        """The source that was left unread, for lying far from the change."""
        read = {facts.module.file for facts in self._program.files} | self._gaps
        return set(filter(is_source, (*self._layout.library, *self._layout.demo))) - read

    @cached_property
    def _bystanders(self) -> set[str]:
        """Templates, and the scripts and settings that import something of the project."""
        files = self._program.project.files
        templates = {path for path in files if _TEMPLATE.search(path) and not is_test(path)}
        read = {facts.module.file for facts in self._program.files}
        return (templates | set(filter(self._imports.of, self._layout.support))) - read


def _is_computed(variable: Symbol) -> bool:
    return variable.defines is None and variable.imports is None
