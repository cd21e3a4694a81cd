"""The commands that a target of a Makefile runs. Nothing is run to find them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

UNKNOWN = "\ufffd"
"""Stands for text that only running a program, or the CI service, could give."""

_ASSIGNMENT = re.compile(r"(export\s+|override\s+)?([\w.-]+)\s*(::?=|\?=|\+=|!=|=)\s*(.*)")
_RULE = re.compile(r"([^:=]+?)\s*::?(?!=)\s*([^;]*)(?:;(.*))?")
_CONDITION = re.compile(r"(else\s+)?if(n?)(def|eq)\b\s*(.*)")
_REFERENCE = re.compile(r"\$(?:\(([^()]*)\)|\{([^{}]*)\}|([^({]))")
_DOLLAR = "\0"
_MOST_EXPANSIONS = 200
_LONGEST_VALUE = 100_000


class Makefile:
    def __init__(self, text: str, given: Mapping[str, str]) -> None:
        """`given` has the variables on make's command line, which the file cannot change."""
        self._given = {"MAKE": "make", "CURDIR": "$$PWD", "PWD": "$$PWD", **given}
        self._variables: dict[str, str] = {}
        self._exported: set[str] = set()
        self._exports_all = False
        self._prerequisites: dict[str, list[str]] = {}
        self._recipes: dict[str, list[str]] = {}
        self._settings: dict[str, list[re.Match[str]]] = {}
        targets: list[str] = []
        for line in self._active(re.sub(r"\\\n\s*", " ", text).split("\n")):
            if line.startswith("\t"):
                for target in targets:
                    self._recipes.setdefault(target, []).append(line.strip())
            elif statement := line.partition("#")[0].strip():
                targets = self._read(statement)

    def commands(self, targets: Sequence[str]) -> list[str] | None:
        """The scripts that make would run, one for each shell.

        None if a target is not in the file.
        """
        first = [name for name in self._prerequisites if not name.startswith(".")][:1]
        targets = targets or self._expanded("$(.DEFAULT_GOAL)").split() or first
        if not all(target in self._prerequisites for target in targets):
            return None
        order: dict[str, None] = {}
        for target in targets:
            self._visit(target, order, set())
            for setting in self._settings.get(target, ()):
                self._assign(setting)
        lines = (self._expanded(line) for name in order for line in self._recipes.get(name, ()))
        commands = [line.lstrip("@+- \t") for line in lines]
        return ["\n".join(commands)] if ".ONESHELL" in self._prerequisites else commands

    @property
    def exported(self) -> dict[str, str]:
        names = self._variables.keys() if self._exports_all else self._exported
        return {name: self._expanded(f"$({name})") for name in sorted(names)}

    def _visit(self, target: str, order: dict[str, None], above: set[str]) -> None:
        if target not in order and target not in above and len(above) < _MOST_EXPANSIONS:
            for prerequisite in self._prerequisites.get(target, ()):
                self._visit(prerequisite, order, {*above, target})
            order[target] = None

    def _active(self, lines: list[str]) -> Iterator[str]:
        """The lines that make reads, without conditionals, branches not taken and
        `define` blocks.
        """
        open_branches: list[bool | None] = []  # None: an earlier branch was taken.
        for line in lines:
            word = "" if line.startswith("\t") else line.partition("#")[0].strip()
            condition = _CONDITION.fullmatch(word)
            if word.startswith("define "):
                open_branches.append(None)
            elif word in ("endif", "endef"):
                del open_branches[-1:]
            elif word == "else" or (condition and condition[1]):
                holds = self._holds(condition) if condition else True
                open_branches[-1:] = [holds if open_branches[-1:] == [False] else None]
            elif condition:
                open_branches.append(self._holds(condition))
            elif all(open_branches):
                yield line

    def _holds(self, condition: re.Match[str]) -> bool:
        _, negated, kind, operands = condition.groups()
        if kind == "def":
            return bool(self._expanded(f"$({operands})")) != bool(negated)
        left, _, right = self._expanded(operands).strip("()").partition(",")
        return (left.strip() == right.strip()) != bool(negated)

    def _read(self, statement: str) -> list[str]:
        """Returns the targets whose recipe follows."""
        if assignment := _ASSIGNMENT.fullmatch(statement):
            self._assign(assignment)
        elif statement.split()[0] in ("export", ".EXPORT_ALL_VARIABLES:"):
            self._exported.update(names := statement.split()[1:])
            self._exports_all |= not names
        elif rule := _RULE.fullmatch(statement):
            targets, setting = self._expanded(rule[1]).split(), _ASSIGNMENT.fullmatch(rule[2])
            for target in targets:
                needed = [] if setting else self._expanded(rule[2]).replace("|", " ").split()
                self._prerequisites.setdefault(target, []).extend(needed)
                self._settings.setdefault(target, []).extend([setting] if setting else [])
                self._recipes.setdefault(target, []).extend([rule[3]] if rule[3] else [])
            return targets
        return []

    def _assign(self, assignment: re.Match[str]) -> None:
        modifier, name, operator, value = assignment.groups()
        if modifier and modifier.startswith("export"):
            self._exported.add(name)
        if operator == "+=":
            value = f"{self._variables.get(name, '')} {value}".strip()
        elif operator == "!=":
            value = UNKNOWN
        elif operator.startswith(":"):
            value = self._expanded(value).replace("$", "$$")
        if operator != "?=" or not (name in self._variables or name in os.environ):
            self._variables[name] = value

    def _expanded(self, text: str) -> str:
        """Expand variables, innermost first.

        The result of a function, such as `shell`, is unknown.
        """
        for _ in range(_MOST_EXPANSIONS):
            if not (found := _REFERENCE.search(text)):
                return text.replace(_DOLLAR, "$")
            text = text[: found.start()] + self._value(found) + text[found.end() :]
            if len(text) > _LONGEST_VALUE:
                break
        return UNKNOWN

    def _value(self, reference: re.Match[str]) -> str:
        name = "".join(filter(None, reference.groups()))
        if name == "$":
            return _DOLLAR
        if name == "shell pwd":
            name = "PWD"
        if not re.fullmatch(r"[\w.-]*", name):
            return UNKNOWN
        return self._given.get(name, self._variables.get(name, os.environ.get(name, "")))
