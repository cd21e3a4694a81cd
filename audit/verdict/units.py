"""Judges each unit when no subsystem is named, and rechecks those that appear to be unused.

Reachability by names runs from every program of the project. A unit that might be used counts as
used, since calling live code dead is the worse mistake.

A unit that only this search reaches is ND with no `path`, or MIXED if another demo has a clone.
Such an ND has low certainty, except for a plain reference in an application.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...core.source import Unreadable
from ...languages.identifiers import identifiers
from ...languages.javascript.components import markup_of
from ...project.entries import entries_of
from ...project.imports import Import, imports_of, is_source, scan
from ...project.mentions import Mentions
from ...project.packages import package_of
from ...project.support import is_tool_settings
from ...project.testfiles import is_test
from ..extract.facts import Imported, Kind, Symbol, Trait
from ..extract.files import module_system
from ..link.entries import entry_variables
from ..link.name_reachability import NameReachability, Referrer
from ..link.program import Program
from ..match.subsystems import Matches, SubsystemMatcher, SubsystemResult
from ..state.usage import discards_result
from ..state.variables import named_function

_TEMPLATE = re.compile(r"\.(html?|mdx|jinja2?|j2|ejs|hbs|njk|pug|liquid|ipynb)$")
_MANUAL = re.compile(r"(^|/)README\.(md|rst)$")
_MOST_NAMES = 3
_ATTRIBUTE = re.compile(rb"""(?<=\s)(?!class=|id=)[\w@:.-]++=("[^"]*+"|'[^']*+')""")


def unit_results(program: Program) -> Matches:
    """A result for each unit of the library, and for each that an application leaves unused."""
    uses = _UnitReachability(program)
    if program.layout.is_application:
        program.treat_unreached_as_library(uses.likely)
    matches = SubsystemMatcher(program).unnamed()
    # A unit with no code is only the statements of a module, which run when it is loaded.
    results = [uses.with_references(r) for r in matches.results if r.usage.owned.code]
    kept = [r for r in results if not (r.possible_use and _is_application_code(program, r))]
    return matches._replace(results=kept)


def _is_application_code(program: Program, result: SubsystemResult) -> bool:
    return all(unit.file not in program.library for unit in result.usage.owned.units)


class _UnitReachability:
    def __init__(self, program: Program) -> None:
        self._program, self._layout = program, program.layout
        self._imports = imports_of(program.project)

    def with_references(self, result: SubsystemResult) -> SubsystemResult:
        """The result, updated with any use that reachability by names finds."""
        program, code = self._program, result.usage.owned.code
        if result.usage.sites:
            return result
        if self._layout.is_application:  # A copy that never runs has replaced nothing.
            runs = (c for c in result.copies if c.home in self.likely)
            result = replace(result, copies=tuple(runs))
        has_programs = bool(self._layout.demo or self._layout.commands)
        is_run = has_programs and not self._is_only_constructed(result)
        # A demo that has a copy needs better evidence of use. An application has many look-alikes.
        may_be_cleared = self._layout.is_application or not result.copies
        if is_run and (found := next((s for s in code if s in self.likely), None)):
            referrer, is_sure = self.likely[found], self._layout.is_application
        elif is_run and may_be_cleared and (found := self._first_possible(code)):
            referrer, is_sure = self._possible[found], False
        else:
            is_public = not result.copies and self._is_public(code)
            return replace(result, subsystem=self._exact_name(result), is_public=is_public)
        note = f"{'uses' if is_sure else 'may use'} {found.qualified_name}"
        place = program.place(*referrer, note)
        if may_be_cleared:
            return replace(result, copies=(), possible_use=place, is_sure=is_sure)
        # A copy shares names with its original, and another demo's use does not clear it.
        is_own = any(copy.home.file == place.file for copy in result.copies)
        return result if is_own else replace(result, possible_use=place)

    def _exact_name(self, result: SubsystemResult) -> str:
        """The name to report. If the rest of a unit is in use, it lists the dead functions."""
        owned = result.usage.owned
        functions = [named_function(s) for s in owned.code if s.kind is Kind.FUNCTION]
        if result.copies or not functions:
            return result.subsystem
        if owned.states and any(state.unit.kind is not Kind.MODULE for state in owned.states):
            if self._partly_run.isdisjoint(owned.units):
                return result.subsystem
            names = [function.name for function in functions]
        else:
            names = list(map(_outer_name, functions))
        names = list(dict.fromkeys(filter(None, names)))
        if result.subsystem in names:
            return result.subsystem
        dead = "+".join(names[:_MOST_NAMES]) + "+..." * (len(names) > _MOST_NAMES)
        return ".".join(dict.fromkeys(filter(None, (result.subsystem, dead))))

    @cached_property
    def _partly_run(self) -> set[Symbol]:
        """The reached functions other than constructors, and their classes."""
        functions = (s for s in self.likely if s.kind is Kind.FUNCTION)
        run = {s for s in functions if Trait.CONSTRUCTOR not in s.traits}
        return run | {s.parent for s in run if s.parent and s.parent.kind is Kind.CLASS}

    def _first_possible(self, code: list[Symbol]) -> Symbol | None:
        return next((symbol for symbol in code if symbol in self._possible), None)

    @cached_property
    def likely(self) -> dict[Symbol, Referrer]:
        """What the project's programs reach by strong references."""
        references, is_application = self._references, self._layout.is_application
        references.add(self._program.live)
        self._add_programs(self_tests=is_application)
        # A benchmark or a script that uses the library does not make the demo use it.
        others = self._auxiliary_files if is_application else set()
        self._add_unread(references, self._skipped_files | self._gaps | others)
        self._add_markup(references)
        return references.search()

    @cached_property
    def _possible(self) -> dict[Symbol, Referrer]:
        """What they also reach by weak references. This continues `likely`, so read that first."""
        self._references.include_weak()
        for path in filter(_MANUAL.search, self._program.project.files):
            imported = scan("manual.py", self._imports.text(path)).imports
            self._references.add_whole(self._documented(imported), Referrer(path, 0))
        if not self._layout.is_application:
            self._add_programs(self_tests=True)
            self._add_unread(self._references, self._auxiliary_files)
        self._add_configured(self._references)
        return self._references.search()

    def _documented(self, imports: Iterable[Import]) -> Iterator[Symbol]:
        """What an application's README tells its users to import, which makes it API."""
        for module, names in imports if self._layout.is_application else ():
            for name in names:
                yield from self._program.modules.targets(Imported(module, name, "manual.py", 0))

    @cached_property
    def _references(self) -> NameReachability:
        return NameReachability(self._program)

    def _is_only_constructed(self, result: SubsystemResult) -> bool:
        """Whether the demo calls a hook or a factory, and always discards the result."""
        program = self._program
        makers = (unit for unit in result.usage.owned.units if unit.kind is Kind.FUNCTION)
        sites = (site for unit in makers for site in program.sites_of[unit])
        calls = [s for s in sites if program.in_demo(s.step.owner) and s.step.owner in program.live]
        return bool(calls) and all(discards_result(program, call) for call in calls)

    def _is_public(self, code: list[Symbol]) -> bool:
        if not self._layout.api:
            return not self._layout.is_application
        return any(symbol in self._offered for symbol in code)

    @cached_property
    def _offered(self) -> dict[Symbol, Referrer]:
        """What the public API reaches. In Python, every module without a private name is API."""
        references, library = NameReachability(self._program), self._program.library
        references.include_weak()
        modules = (p for p in library if module_system(p).has_implicit_exports and "/_" not in p)
        paths = {*self._layout.api, *(() if self._layout.is_application else modules)} & library
        references.add_whole(self._program.modules.facts(path).module for path in sorted(paths))
        self._load(references, paths, eagerly=True)
        self._add_unread(references, self._skipped_files | self._gaps | self._auxiliary_files)
        return references.search()

    def _add_programs(self, *, self_tests: bool) -> None:
        program, layout, references = self._program, self._layout, self._references
        entries = entries_of(program.project)
        started = {*layout.commands, *entries.starts, *(entries.runnable if self_tests else ())}
        programs = program.demo | (program.library & started)
        if layout.is_application and not layout.api:
            programs |= program.library
        named = [facts for facts in program.files if facts.module.file not in layout.api]
        namers = [facts for facts in program.files if facts.module.file in programs]
        variables = entry_variables(program.modules, named, namers)
        references.add_whole(variables)
        loaded = programs.union(variable.file for variable in variables)
        self._load(references, loaded, eagerly=layout.is_application)

    def _load(self, references: NameReachability, paths: Set[str], *, eagerly: bool) -> None:
        """Mark what importing these files runs: their top-level code and their decorators.

        Unless `eagerly` is set, what a module or a class initialises counts only once it is
        referred to.
        """
        program, loaded = self._program, self._imports.closure(paths)
        for facts in (facts for facts in program.files if facts.module.file in loaded):
            references.add([facts.module])
            decorated = (s for s in facts.symbols if Trait.DECORATED in s.traits)
            references.add(s for s in decorated if eagerly or s.parent is facts.module)
            references.add(filter(_is_computed, facts.module.members.values()) if eagerly else ())
        references.add(s for s in program.graph.external_subclasses if eagerly and s.file in loaded)

    def _add_unread(self, references: NameReachability, paths: set[str]) -> None:
        """Mark whatever is named in files, or parts of files, that were not parsed."""
        program, seen = self._program, set[bytes]()
        for path in sorted(paths):
            data = self._imports.text(path).encode()
            gaps = [(start, end) for file, start, end in program.gaps if file == path and end]
            for start, end in gaps or [(0, len(data))]:
                words = set(identifiers(data[start:end])) - seen
                seen |= words
                references.add_words(sorted(map(bytes.decode, words)), Referrer(path, start))
            for imported in sorted(self._imports.of(path) & (program.library | program.demo)):
                facts = program.modules.facts(imported)
                unnamed = (facts.exports.get("default"), facts.module.bases)
                references.add(filter(None, unnamed), Referrer(path, 0))

    def _add_configured(self, references: NameReachability) -> None:
        """Mark the files that a tool's settings name in a string, where those settings are code."""
        program, mentions = self._program, Mentions(self._program.project)
        read = program.demo | program.library.difference(self._layout.api)
        for path in filter(is_tool_settings, self._layout.support):
            named = (one.file for one in mentions.in_code(path) if one.file in read)
            references.add_whole(
                (program.modules.facts(p).module for p in named), Referrer(path, 0)
            )

    def _add_markup(self, references: NameReachability) -> None:
        """Mark what a page's attributes name, since a library such as Alpine or htmx runs it."""
        for path in sorted(filter(_TEMPLATE.search, self._program.demo | self._program.library)):
            with suppress(Unreadable):
                for value in _ATTRIBUTE.finditer(markup_of(self._program.project.source(path))):
                    words = map(bytes.decode, identifiers(value[1]))
                    references.add_words(words, Referrer(path, value.start()))

    @cached_property
    def _gaps(self) -> set[str]:
        return {file for file, _, _ in self._program.gaps}

    @cached_property
    def _skipped_files(self) -> set[str]:
        """The files that were too far from the change to be read, and may use those that were."""
        project, read = self._program.project, self._program.library | self._program.demo
        far = (
            set(filter(is_source, (*self._layout.library, *self._layout.demo))) - read - self._gaps
        )
        importers, users = self._imports.importers(far), list(read)
        for path in users:
            users += importers.pop(path, ())
        packages = {package_of(project, path) for path in read} if far else set()
        return far.intersection(users) | {p for p in far if package_of(project, p) in packages}

    @cached_property
    def _auxiliary_files(self) -> set[str]:
        """Templates, scripts without a suffix, and support files that import project code."""
        files = self._program.project.files
        templates = {path for path in files if _TEMPLATE.search(path) and not is_test(path)}
        bare = (path for path in files if "." not in posixpath.basename(path) and not is_test(path))
        launchers = {p for p in bare if (self._program.project.read(p) or b"").startswith(b"#!")}
        read = {facts.module.file for facts in self._program.files}
        return (templates | launchers | set(filter(self._imports.of, self._layout.support))) - read


def _outer_name(function: Symbol) -> str:
    """The name of the outermost named function around it, which may be itself."""
    names = [s.name for s in function.lineage() if s.kind is Kind.FUNCTION and s.name]
    return names[-1] if names else ""


def _is_computed(variable: Symbol) -> bool:
    return variable.defines is None and variable.imports is None
