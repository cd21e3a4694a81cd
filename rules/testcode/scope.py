"""Flow-insensitive def-use analysis of one test file.

It resolves each name to the values that it may hold, and tells whether those come from the project,
the file itself or a well-known library.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from ...languages.terms import NOTHING, Term

Origin = Literal["project", "local", "plain", "unknown"]
"""`local`: a function or class of this file. `plain`: the language or a well-known library, which
cannot lead to the project. `unknown`: anything else, which may."""

_PART = "part of"
_SELF = frozenset({"self", "this", "cls"})
_TAKES_FIXTURES = frozenset({"it", "test", "beforeEach", "beforeAll", "before"})
_PLAIN_FIXTURES = frozenset({"tmp_path", "tmpdir", "capsys", "monkeypatch", "mocker"})
_Names = dict[str, list[Term]]


class Scope:
    """The name bindings of one file. A name has every value that its function ever assigns to it.

    `outside` gives the origin of an import, a fixture, or a name that the file does not bind.
    """

    def __init__(self, root: Term, outside: Callable[[Term], Origin]) -> None:
        self._outside = outside
        self._values: dict[Term, list[Term]] = {}
        self._members: _Names = {}
        self._uses: list[tuple[Term, tuple[_Names, ...]]] = []
        self._enter(root, (), {}, NOTHING)
        while self._uses:
            self._resolve(*self._uses.pop())

    def values(self, term: Term) -> list[Term]:
        """What a name or `self.name` may hold. Empty where the file does not bind it."""
        return self._values.get(term, [])

    def value(self, term: Term) -> Term:
        """The value of a variable that is assigned exactly once, or else the term unchanged."""
        for _ in range(10):
            values = self.values(term)
            if len(values) != 1 or values[0].kind == "block" or values[0].text == _PART:
                break
            term = values[0]
        return term

    def path(self, term: Term) -> tuple[str, ...]:
        """`term.path`, with the module in place of a name that was imported."""
        root = self.value(term.links[0]).links
        if root[0].kind == "import" and all(link.kind != "call" for link in root):
            return (*root[-1].path, *term.path[1:])
        return term.path

    def origin(self, term: Term) -> Origin | None:
        """The origin of the first name in a chain such as `a.b()`. None for a local value."""
        root = self.value(term.links[0])
        if root.kind in ("function", "class"):
            return "local"
        if root.links[0].kind == "import" and all(link.kind != "call" for link in root.links):
            return self._outside(root.links[0])
        unbound = root.kind == "name" and not self.values(root) and root.text not in _SELF
        return self._outside(root) if unbound or root.kind == "fixture" else None

    def reach(self, terms: Iterable[Term]) -> Iterator[Term]:
        """These terms, their subterms, and transitively the values of the names among them."""
        seen: set[Term] = set()
        pending = list(terms)
        while pending:
            if (term := pending.pop()) not in seen:
                seen.add(term)
                yield term
                pending += term.parts
                pending += self._values.get(term, ())

    def origins(self, terms: Iterable[Term]) -> set[Origin]:
        """The origins of everything that these terms reach."""
        found: set[Origin] = set()
        reached = list(self.reach(terms))
        classes = [term for term in reached if term.kind == "class"]
        for term in reached:
            if term.kind in ("import", "fixture"):
                found.add(self._outside(term))
            elif _is_member(term) and self._is_inherited(term):
                # If the enclosing class was reached, the origins of its bases are already counted.
                found.update(() if any(one.holds(term) for one in classes) else ["unknown"])
            elif term.kind == "name" and term.text not in _SELF:
                if not (values := self.values(term)):
                    found.add(self._outside(term))
                elif any(value.kind in ("function", "class") for value in values):
                    found.add("local")
        return found

    def _is_inherited(self, member: Term) -> bool:
        known = member.text.startswith(("assert", "fail", "subTest", "skip", "addCleanup"))
        return not known and all(v is NOTHING or v.text == "null" for v in self.values(member))

    def _enter(self, owner: Term, outer: tuple[_Names, ...], members: _Names, call: Term) -> None:
        """Bind the names of a file, function or class. `call` takes the function as an argument."""
        names: _Names = {}
        chain = (*outer, names)
        if owner.kind == "class":
            members, chain = names, outer
        elif owner.kind == "function":
            for parameter in owner.parts[1].parts:
                target = parameter.parts[0] if parameter.kind == "assign" else parameter
                for name in target.find("name"):
                    names[name.text] = [_supplier(name.text, owner, call, (*outer, members))]
        parameters = owner.parts[1].parts if owner.kind == "function" else ()
        # In `Cart=Cart`, the default is the one from outside.
        passed_on = {
            one.parts[1]
            for one in parameters
            if one.kind == "assign" and one.parts[0].shape == one.parts[1].shape
        }
        if owner.kind == "function":  # A decorator's names are also resolved outside.
            passed_on.update(owner.parts[0].find("name"))
        inner: list[tuple[Term, Term]] = []
        pending = [(part, NOTHING) for part in owner.parts[::-1]]
        while pending:
            term, parent = pending.pop()
            if term.kind in ("function", "class"):
                self._define(term, names, owner)
                inner.append((term, parent))
                continue
            if term.kind == "name" or _is_member(term):
                self._uses.append((term, (members, *(outer if term in passed_on else chain))))
            elif term.kind in ("assign", "loop", "handler"):
                declares = term.kind != "assign" or term.text == ":="
                visible = (names,) if declares or owner.kind == "class" else chain
                self._assign(term, visible, members)
            for part in term.parts[::-1]:
                pending.append((part, term))
        for term, parent in inner:
            self._enter(term, chain, members, parent)

    def _define(self, term: Term, names: _Names, owner: Term) -> None:
        if term.text:
            names.setdefault(term.text, []).append(term)
        if owner.kind == "class":
            self._members.setdefault(term.text, []).append(term)

    def _assign(self, term: Term, chain: tuple[_Names, ...], members: _Names) -> None:
        target, value = term.parts[:2]
        if term.kind == "handler":
            target, value = value, NOTHING
        elif term.kind == "loop" or term.text not in ("=", ":="):
            value = _part_of(value)
        elif value is NOTHING:
            chain[-1].setdefault(target.text, [])
            return
        for name, given in _unpacked(target, value):
            if name.kind == "name":
                home = next((n for n in chain[::-1] if name.text in n), chain[-1])
                home.setdefault(name.text, []).append(given)
            else:
                members.setdefault(name.text, []).append(given)
                self._members.setdefault(name.text, []).append(given)

    def _resolve(self, term: Term, chain: tuple[_Names, ...]) -> None:
        members, *visible = chain
        homes = [*visible[::-1], members] if term.kind == "name" else [members, self._members]
        for names in homes:
            if term.text in names:
                self._values[term] = names[term.text] or [NOTHING]
                return


def _is_member(term: Term) -> bool:
    return term.kind == "attribute" and term.parts[0].kind == "name" and term.parts[0].text in _SELF


def _part_of(value: Term) -> Term:
    """A term for a value that is derived from another, such as one of its items."""
    return Term("other", _PART, (value,))


def _unpacked(target: Term, value: Term) -> Iterator[tuple[Term, Term]]:
    """Each variable that an assignment binds, with its value. `a.b = c` gives `a` a part of c."""
    if target.kind == "name" or _is_member(target):
        yield target, value
    elif target.kind == "keyword":
        whole = value.parts[0] if value.is_operator("await") else value
        member = Term("attribute", target.text, (whole,), target.start, target.end)
        yield from _unpacked(target.parts[0], member)
    elif target.kind == "attribute" or target.is_operator("[]"):
        return
    else:
        for part in target.parts:
            yield from _unpacked(part, value if part.kind == "keyword" else _part_of(value))


def _supplier(name: str, function: Term, call: Term, visible: tuple[_Names, ...]) -> Term:
    """Where a parameter's value comes from, as far as the file shows."""
    given = Term("fixture", name)
    if name in _SELF or name in _PLAIN_FIXTURES:
        return NOTHING
    if call.kind == "call":
        callee = call.parts[0]
        bare = callee.path[0] in _TAKES_FIXTURES and not callee.find("call")
        return given if bare else _part_of(callee)
    if not function.text.startswith("test") and not _is_fixture(function):
        return NOTHING
    for mark in function.parts[0].parts:
        if mark.name == "given" or (mark.name == "parametrize" and name in _filled_by(mark)):
            return _part_of(mark)
    namesakes = (value for names in visible[::-1] for value in names.get(name, ()))
    near = next(
        (value for value in namesakes if _is_fixture(value) and value is not function), None
    )
    return _part_of(near) if near else given


def _is_fixture(term: Term) -> bool:
    return term.kind == "function" and any(mark.name == "fixture" for mark in term.parts[0].parts)


def _filled_by(table: Term) -> list[str]:
    listed = [] if table.keyword("indirect") else table.arguments[:1]
    texts = (string.text for names in listed for string in names.find("string"))
    return " ".join(texts).replace(",", " ").split()
