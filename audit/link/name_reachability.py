"""Reachability by names, a conservative counterpart to the call graph.

The points-to analysis sees a call only if it can follow a value there. Before a unit is reported as
unused, this search must fail to reach it too. As in rapid type analysis, a function is reached
where it is referred to, and a method is reached once its class is referred to and its name is used
on any receiver.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ...project.imports import imports_of
from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import (
    Constant,
    Definition,
    FlowStep,
    Imported,
    Member,
    Name,
    Symbol,
    Trait,
    Typed,
    walk,
)
from ..extract.files import module_system
from .access import BUILTIN_METHODS
from .entries import public
from .points_to_sets import CLASS, FUNCTION, MODULE, OBJECT, holder_of
from .program import Program

_FINDS_SUBCLASSES = frozenset(
    {
        "__subclasses__",
        "entry_points",
        "getmembers",
        "iter_modules",
        "spec_from_file_location",
        "walk_packages",
    }
)
_LOADS_A_FILE = frozenset({"__import__", "run_module", "run_path", "spec_from_file_location"})
_PACKAGE = re.compile(r"(?:\w++\.)++")
_ATTRIBUTE = re.compile(r"""\w=\\?["']""")
_CALLED = re.compile(r"[\w$]++(?=[.(])")


class Referrer(NamedTuple):
    """The position of a reference through which a symbol was reached."""

    file: str
    at: int


class NameReachability:
    """An incremental search. It ignores weak references until `include_weak` is called.

    Weak references are strings, operators, common names such as `get` or `join`, and names that the
    points-to analysis resolved to another class. Outside an application they also include the
    methods of values that escape to external code, and methods that only a constructor calls.
    """

    def __init__(self, program: Program) -> None:
        self._program, self._points_to = program, program.points_to
        self._reached: dict[Symbol, Referrer] = {}
        self._pending: list[Symbol] = []
        self._opened: set[Symbol] = set()
        self._names: dict[str, Referrer] = {}
        self._waiting: dict[str, list[Symbol]] = defaultdict(list)
        """The members of reached classes and objects whose names have not been used yet."""
        self._includes_weak = False
        self._weak_names: dict[str, Referrer] = {}
        self._weak_strings: dict[str, Referrer] = {}
        self._weak_values: dict[Symbol, Referrer] = {}
        self._registered: dict[Symbol | None, list[Symbol]] = defaultdict(list)
        """The decorated functions that each function defines."""
        self._external_subclasses = set(program.graph.external_subclasses)
        self._subclasses: dict[Symbol, list[Symbol]] = defaultdict(list)
        self._top_level: dict[str, list[Symbol]] = defaultdict(list)
        self._globals: dict[str, list[Symbol]] = defaultdict(list)
        for facts in program.files:
            # Scripts that neither import nor export anything share one scope.
            is_shared = not (facts.exports or facts.imports or facts.module.bases)
            for name, variable in (*facts.module.members.items(), *facts.exports.items()):
                for index in (self._top_level, self._globals)[: 1 + is_shared]:
                    index[name] += () if variable.imports else (variable,)
            for decorated in (s for s in facts.symbols if Trait.DECORATED in s.traits):
                self._registered[decorated.parent].append(decorated)
            for made in (s for s in facts.symbols if s.kind is CLASS and s.bases):
                for base in self._points_to.ancestry(made)[1:]:
                    self._subclasses[base].append(made)

    def add(self, symbols: Iterable[Symbol], referrer: Referrer | None = None) -> None:
        """Mark symbols as reached. Without a referrer, each is a root at its own position."""
        for symbol in symbols:
            if symbol not in self._reached:
                self._reached[symbol] = referrer or Referrer(symbol.file, symbol.start)
                self._pending.append(symbol)

    def add_whole(self, values: Iterable[Symbol], referrer: Referrer | None = None) -> None:
        """Mark values as reached with all their public members, since external code has them."""
        points_to, pending = self._points_to, list(values)
        for value in pending:
            holder = points_to.modules.origin(value) if value.imports else holder_of(value)
            if holder in self._opened:
                continue
            self._opened.add(holder)
            self.add([holder], referrer)
            pending += points_to.held(holder)
            if holder.kind is MODULE:
                names = (name for name in points_to.modules.exported(holder) if name[:1] != "_")
                pending += (member for name in names for member in points_to.members(holder, name))
                pending += public(points_to.modules.facts(holder.file))
            elif holder.kind is CLASS or holder.kind is OBJECT:
                pending += filter(_is_offered, points_to.members(holder, "*"))

    def add_words(self, words: Iterable[str], referrer: Referrer) -> None:
        """Mark whatever these words name, for a text that was not parsed as code."""
        for word in words:
            self._use_name(word, referrer)
            self.add(self._top_level.get(word, ()), referrer)

    def include_weak(self) -> None:
        self._includes_weak = True

    def search(self) -> dict[Symbol, Referrer]:
        """Run to a fixed point, and return every symbol reached so far with its referrer."""
        self._follow_up()
        while self._pending:
            while self._pending:
                self._visit(self._pending.pop())
            self._follow_up()
        return dict(self._reached)

    def _follow_up(self) -> None:
        for name in sorted(_FINDS_SUBCLASSES.intersection(self._names)):
            bases = filter(self._reached.__contains__, list(self._subclasses))
            self.add(
                [subclass for base in bases for subclass in self._subclasses[base]],
                self._names[name],
            )
        while self._includes_weak and self._weak_strings:
            text, referrer = self._weak_strings.popitem()
            # The start of a computed module name, as in `f"bot.cogs.{name}"`.
            if module_system(referrer.file).has_dotted_names and _PACKAGE.fullmatch(text):
                self.add_whole(
                    self._points_to.modules.targets(Imported(f"{text}*", None, *referrer)), referrer
                )
            self._use_name(text, referrer)
            # A word in lower case is too common to be taken for the name of a definition.
            is_word = text.isalpha() and text.islower()
            self.add(() if is_word else self._top_level.get(text, ()), referrer)
        while self._includes_weak and self._weak_names:
            self._use_name(*self._weak_names.popitem())
        while self._includes_weak and self._weak_values:
            value, referrer = self._weak_values.popitem()
            self.add_whole([value], referrer)

    def _visit(self, symbol: Symbol) -> None:
        program, referrer = self._program, self._reached[symbol]
        if symbol.imports:
            self.add([origin := self._points_to.modules.origin(symbol)], referrer)
            if origin is symbol:
                self._guess_import(symbol.imports, referrer)
        if symbol.defines:
            self.add([symbol.defines], referrer)
        for step in program.steps_of.get(symbol, ()):
            self._read(step)
        self.add(program.graph.targets.get(symbol, ()), referrer)
        if symbol.kind is CLASS or symbol.kind is OBJECT:
            self._wait_for_members(symbol, referrer)
        elif symbol.kind is FUNCTION:
            self.add(self._registered.get(symbol, ()), referrer)
        elif symbol.kind is MODULE:
            for imported in self._points_to.modules.facts(symbol.file).imports:
                if imported.module == "*":
                    self._load_by_computed_name(Referrer(imported.file, imported.at))

    def _guess_import(self, imported: Imported, referrer: Referrer) -> None:
        """Match an unresolved import, which may use an alias, to modules by its last name."""
        modules = self._points_to.modules
        if modules.paths(imported) or modules.is_installed(imported):
            return
        system = module_system(imported.file)
        name = imported.module.rpartition(".")[2] if system.has_dotted_names else imported.module
        for module in self._modules.get(_module_name(name), ()):
            if module_system(module.file) is system and module.file != imported.file:
                found = modules.export(module, imported.name) if imported.name else module
                add = self.add_whole if found and found.kind is MODULE else self.add
                add(filter(None, [found]), referrer)

    @cached_property
    def _modules(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for facts in self._program.files:
            found[_module_name(facts.module.file)].append(facts.module)
        return found

    def _wait_for_members(self, holder: Symbol, referrer: Referrer) -> None:
        is_driven = not self._external_subclasses.isdisjoint(self._points_to.ancestry(holder))
        for name, member in holder.members.items():
            traits = member.defines.traits if member.defines else ()
            if is_driven or Trait.DECORATED in traits or Trait.CONSTRUCTOR in traits:
                self.add([member], referrer)
            elif name in self._names:
                self.add([member], self._names[name])
            else:
                self._waiting[name].append(member)
                if member.defines and (name.endswith("__") or name in ("<view>", "*")):
                    self._weak_values.setdefault(member, referrer)

    def _read(self, step: FlowStep) -> None:
        parts, referrer = walk(step.value), Referrer(step.file, step.at)
        if step.target is not None and type(step.target) is not Name:
            parts += walk(step.target)
        for part in parts:
            if type(part) is Name:
                if _is_worth_following(part.symbol):
                    self._use_variable(part, parts, referrer)
            elif type(part) is Member:
                self._use_member(part, step, referrer)
            elif type(part) is Constant:
                if part.text and step.owner.name != "__all__":
                    self._weak_strings.setdefault(part.text, referrer)
                    if "(" in part.text and _ATTRIBUTE.search(part.text):
                        self.add_words(
                            _CALLED.findall(part.text), referrer
                        )  # As `onclick="save()"`.
            elif type(part) is Definition:
                self.add([part.symbol], referrer)
            elif type(part) is Imported:
                self.add_whole(self._points_to.modules.targets(part), referrer)
            elif type(part) is Typed:
                parts += walk(part.annotation)
        self._add_escaped(self._points_to.escapes.get(step, ()), referrer)

    def _load_by_computed_name(self, referrer: Referrer) -> None:
        """Assume that a fully computed import may load any file that nothing imports."""
        alike = (
            m for m in self._unimported if module_system(m.file) is module_system(referrer.file)
        )
        self._weak_values.update(dict.fromkeys(alike, referrer))

    @cached_property
    def _unimported(self) -> list[Symbol]:
        modules = {facts.module.file: facts.module for facts in self._program.files}
        used = imports_of(self._program.project).importers(modules)
        return [module for path, module in modules.items() if path not in used]

    def _add_escaped(self, values: Iterable[Symbol], referrer: Referrer) -> None:
        if self._program.layout.is_application:
            self.add_whole(values, referrer)
        else:
            self._weak_values.update(dict.fromkeys(values, referrer))

    def _use_member(self, member: Member, step: FlowStep, referrer: Referrer) -> None:
        program, scope = self._program, step.scope
        if not (places := self._points_to.places.get(member)):
            self._use_name(member.name, referrer)
        elif (
            scope.traits and Trait.CONSTRUCTOR in scope.traits and places[0].parent is scope.parent
        ):
            # Initialising a field is not a use of it, but a method called here may do real work.
            self._add_escaped((place for place in places if place.defines), referrer)
        else:
            self.add(places, referrer)
            # The points-to set may be incomplete, so also match by name, except for a member
            # that was resolved to the demo.
            if program.layout.is_application or not program.in_demo(places[0]):
                self._weak_names.setdefault(member.name, referrer)

    def _use_variable(self, name: Name, parts: Iterable[object], referrer: Referrer) -> None:
        variable = self._points_to.variable(name, referrer.file)
        if name.name in _FINDS_SUBCLASSES or name.name in _LOADS_A_FILE:
            self._use_name(name.name, referrer)
        elif name.name == "globals" and variable is None:
            for member in self._points_to.modules.facts(referrer.file).module.members.values():
                self._weak_values.setdefault(member, referrer)
        elif variable is None:
            # It is a built-in, another script's global, or imported by a build tool.
            named = self._top_level.get(name.name, ())
            self.add(named if module_system(referrer.file).has_shared_globals else (), referrer)
        elif variable.kind is not MODULE:
            self.add([variable], referrer)
        elif not any(type(part) is Member and part.owner is name for part in parts):
            self.add_whole([variable], referrer)

    def _use_name(self, name: str, referrer: Referrer) -> None:
        if name in BUILTIN_METHODS and not self._includes_weak:
            self._weak_names.setdefault(name, referrer)
        elif name not in self._names:
            self._names[name] = referrer
            if name in _LOADS_A_FILE:
                self._load_by_computed_name(referrer)
            self.add((*self._waiting.pop(name, ()), *self._globals.get(name, ())), referrer)


def _is_worth_following(variable: Symbol | None) -> bool:
    """False for a plain local variable, whose steps are read with its function's."""
    if variable is None or variable.defines or variable.imports:
        return True
    return variable.parent is None or variable.parent.kind is not FUNCTION


def _module_name(path: str) -> str:
    folder, _, file = path.rpartition("/")
    name = file.partition(".")[0]
    return (folder.rpartition("/")[2] if name in ("index", "__init__") else name).lstrip("@#~$")


def _is_offered(member: Symbol) -> bool:
    name = member.name
    return (name[:1] != "_" or name.endswith("__")) and name not in KNOWN.inert_keys
