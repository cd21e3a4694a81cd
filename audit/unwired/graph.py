"""Builds the reference graph of a set of outlines, and searches it.

A node is a `Definition` or a `SharedName`. An edge means that the one may use the other. As in
rapid type analysis, a definition is reached only once the class or module around it is reached too.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple, TypeAlias

import networkx as nx

from .loading import Loads, stem
from .outlines import MARKS, Definition, Outline, affixes, words

_FINDS_SUBCLASSES = re.compile(r"__subclasses__|issubclass\(")


class SharedName(NamedTuple):
    """Stands between the users of a name and everything that it may mean."""

    word: str
    scope: str
    """`global` needs no import, `imported` needs one, and any other is a folder with a `/`."""


Vertex: TypeAlias = Definition | SharedName
Graph: TypeAlias = "nx.DiGraph[Vertex]"


def reached(graph: Graph, roots: Iterable[Vertex]) -> set[Vertex]:
    found: set[Vertex] = set()
    waiting: dict[Vertex, list[Vertex]] = defaultdict(list)
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node in found:
            continue
        if isinstance(node, Definition) and node.parent and node.parent not in found:
            waiting[node.parent].append(node)
        else:
            found.add(node)
            pending += (*graph.successors(node), *waiting.pop(node, ()))
    return found


class References:
    """Resolves the names in outlines, and holds the graph that results."""

    def __init__(self, outlines: Mapping[str, Outline], loads: Mapping[str, Loads]) -> None:
        self.graph: Graph = nx.DiGraph()
        self.members: dict[Definition, list[Definition]] = defaultdict(list)
        self._outlines, self._loads = outlines, loads
        self._named: dict[str, list[Definition]] = defaultdict(list)
        self._imported = cache(lambda path: set[str]().union(*words(outlines[path].imports)))
        self._idle = {path for one in loads.values() for path in one.idle}
        self._stars = set(filter(self._has_star, outlines))
        self._importers: dict[str, set[str]] = defaultdict(set)
        for path in outlines:
            for word in self._imported(path):
                self._importers[word].add(path)
        self._finds_subclasses = cache(lambda one: bool(_FINDS_SUBCLASSES.search(one.code)))
        self.resolve = cache(self._resolve)
        for outline in outlines.values():
            self.graph.add_node(outline.module)
            for definition in (*outline.definitions, *outline.aliases):
                self._declare(definition, outline)
        for path, outline in outlines.items():
            for user in (outline.module, *outline.definitions):
                self.link(user, self._used_by(user, outline))
            for alias in outline.aliases:
                self.link(alias, self._aliased_by(alias))
            self.link(outline.module, (outlines[p].module for p in loads[path].imported))
            self.link(outline.module, self.exports(loads[path].whole))
        for outline in outlines.values():
            self._link_implicit_uses(outline)

    def link(self, user: Vertex, used: Iterable[Vertex]) -> None:
        self.graph.add_edges_from([(user, one) for one in used if one is not user])

    def exports(self, paths: Iterable[str]) -> Iterator[Vertex]:
        """All that code outside can use of these files, including what they pass on."""
        found = list(paths)
        for path in found:
            yield self._outlines[path].module
            yield from self.offered_by(self._outlines[path].module)
            for word in self._imported(path) & self._named.keys():
                yield from self.resolve(word, path)
            found += self._loads[path].imported.difference(found) if path in self._stars else ()

    def offered_by(self, holder: Definition) -> Iterator[Definition]:
        """The public members of a module or a class, at any depth."""
        for member in self.members.get(holder, ()):
            if member.is_public and not member.is_test:
                yield member
                yield from self.offered_by(member)

    def _resolve(self, word: str, path: str) -> list[Vertex]:
        """The top-level definitions that a bare word may mean in a file."""
        candidates = [one for one in self._named.get(word, ()) if one.kind != "method"]
        if not candidates:
            return []
        is_imported = word in self._imported(path)
        if not is_imported and (own := [one for one in candidates if one.file == path]):
            return [*own]
        # The search goes on through each file that may pass the name on.
        visited, fresh, importers = {path}, {path}, self._importers.get(word, set())
        while fresh:
            loaded = [self._loads[file].imported for file in fresh]
            fresh = {p for one in loaded for p in (*one & importers, *one & self._stars)} - visited
            visited |= fresh
        homes = {one.file for one in candidates}
        files = {path}.union(*(self._loads[file].imported & homes for file in visited))
        found: list[Vertex] = [one for one in candidates if one.file in files]
        return found or self._shared(word, ["imported"] if is_imported else [])

    def _has_star(self, path: str) -> bool:
        outline = self._outlines[path]
        modules = outline.naming and outline.naming.modules
        return bool(modules.star.search(outline.imports)) if modules else not outline.naming

    def _declare(self, definition: Definition, outline: Outline) -> None:
        self.graph.add_node(definition)
        if definition.is_test or not (outline.naming and definition.parent):
            return
        self._named[definition.word].append(definition)
        self.members[definition.parent].append(definition)
        scope = "global" if definition.is_global else "imported"
        if outline.naming.is_private_to_folder and not definition.is_public:
            scope = _folder(definition.file)
        self.graph.add_edge(SharedName(definition.word, scope), definition)

    def _shared(self, word: str, scopes: Iterable[str]) -> list[Vertex]:
        return [name for scope in scopes if (name := SharedName(word, scope)) in self.graph]

    def _used_by(self, user: Definition, outline: Outline) -> Iterator[Vertex]:
        bare, marked = words(user.code)
        if not outline.naming and not self._loads[user.file].imported:
            marked |= bare  # A template or a settings file needs no import.
        starts, ends = affixes(user.code) if outline.naming else ((), ())
        if starts or ends:
            marked.update(w for w in self._named if w.startswith(starts) or w.endswith(ends))
        scopes = ("global", _folder(user.file))
        for word in self._named.keys() & marked:
            qualified = self._routers_named(word, user) if word not in bare else []
            yield from qualified or self._shared(word, (*scopes, "imported"))
        for word in self._named.keys() & (bare - marked):
            yield from self._shared(word, scopes)
            if not outline.naming:
                yield from self.resolve(word, user.file) or self._shared(word, ["imported"])
            elif outline.naming.modules:
                yield from self.resolve(word, user.file)

    def _aliased_by(self, alias: Definition) -> list[Vertex]:
        """Of the definitions with the name, those in the module that the statement names."""
        name, _, statement = alias.code.partition(" ")
        found, named = self.resolve(name, alias.file), set[str]().union(*words(statement))
        files = (one for one in found if isinstance(one, Definition) and one.file != alias.file)
        return [one for one in files if stem(one.file) in named] or found

    def _routers_named(self, word: str, user: Definition) -> list[Vertex]:
        """Most routers have the same name, so `users.router` has to mean that of `users` alone."""
        routers = [one for one in self._named[word] if one.kind == "router"]
        if not routers or len(routers) < len(self._named[word]):
            return []
        modules = set(re.findall(rf"(\w*+)[{MARKS}]{word}\b", user.code))
        found = [one for one in routers if stem(one.file) in modules]
        is_exact = modules == {stem(one.file) for one in found}
        return [*found] if is_exact and modules <= self._imported(user.file) else []

    def _routers_of(self, route: Definition) -> list[Vertex]:
        """The routers with which a function is registered, if all its holders are routers."""
        holders = [self._in_scope(name, route.file) for name in route.holders]
        found = [one for some in holders for one in some]
        are_routers = all(isinstance(one, Definition) and one.kind == "router" for one in found)
        return found if are_routers and all(holders) else []

    def _in_scope(self, word: str, path: str) -> list[Vertex]:
        found = self.resolve(word, path)
        own = (one for one in found if isinstance(one, Definition) and one.file == path)
        return found if word in self._imported(path) else [*own]

    def _link_implicit_uses(self, outline: Outline) -> None:
        """Link each definition that may be used without its name to the one that encloses it."""
        naming = outline.naming
        if not naming:
            return
        codes = (one.code for one in (outline.module, *outline.definitions))
        reflects = naming.reflection and any(map(naming.reflection.search, codes))
        registers = naming.modules and naming.modules.bases_register
        for one in outline.definitions:
            ancestors, is_extension = self._ancestry(one)
            is_registered = registers and (is_extension or any(map(self._lists, ancestors)))
            if routers := self._routers_of(one):
                self.graph.add_edges_from((router, one) for router in routers)
            elif one.kind == "router" and one.is_hooked and one.file in self._idle:
                self.graph.add_edges_from((user, one) for user in self._users_of_default(one.file))
            elif one.parent and not one.is_test and (one.is_hooked or reflects or is_registered):
                self.link(one.parent, [one])
            if is_extension:
                # A framework may call any method, also one that is inherited from the project.
                for holder in (one, *ancestors):
                    members = self.members.get(holder, ())
                    self.link(one, (m for m in members if m.is_public or registers))
            elif one.kind == "class" and naming.modules and self._is_duck_typed(one):
                self.link(one, self.offered_by(one))

    def _users_of_default(self, path: str) -> Iterator[Definition]:
        for importer, loads in self._loads.items():
            if path in loads.imported - loads.idle:
                yield self._outlines[importer].module

    def _ancestry(self, made: Definition) -> tuple[list[Definition], bool]:
        """A class's supertypes in the project, and whether it has one from outside."""
        found, is_extension = [made], False
        for one in found:
            for base in one.bases if one.kind == "class" else ():
                named = (other for other in self._named.get(base, ()) if other is not one)
                classes = [other for other in named if other.kind == "class"]
                is_extension |= not classes
                found += (other for other in classes if other not in found)
        return found[1:], is_extension

    def _lists(self, base: Definition) -> bool:
        """Whether a class keeps a list of its subclasses, or code asks it for one."""
        users = (one for one in self.graph.predecessors(base) if isinstance(one, Definition))
        members = self.members.get(base, ())
        return any(member.word == "__init_subclass__" for member in members) or any(
            map(self._finds_subclasses, (*members, *users))
        )

    def _is_duck_typed(self, made: Definition) -> bool:
        """Whether nothing names any of a class's methods, so that its caller must be outside."""
        methods = (one for one in self.offered_by(made) if not one.is_hooked)
        names = (name for one in methods for name in self._shared(one.word, ["global"]))
        users = (user for name in names for user in self.graph.predecessors(name))
        return all(isinstance(user, Definition) and made in user.lineage() for user in users)


def _folder(path: str) -> str:
    return f"{posixpath.dirname(path)}/"
