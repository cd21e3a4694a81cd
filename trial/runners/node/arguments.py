"""Rewriting a runner's arguments, which are shell words that keep their quotes."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

SEPARATOR = " > "
"""Between the names of a test's groups and its own, in an id such as `a.test.js::cart > adds`."""
ANYTHING = r"[\s\S]*"

_LONGEST_PATTERN = 60_000  # Linux allows one argument 128 KiB, and it may hold two patterns.
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|/]")
_COPY = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class NodeArguments:
    options: tuple[tuple[str, ...], ...]
    """Each is a name, or a name and its value."""
    paths: tuple[str, ...]

    @classmethod
    def split(cls, words: Iterable[str], switches: Collection[str]) -> "NodeArguments":
        """An option takes the next word unless it is one of `switches`, or has an `=`."""
        options: list[tuple[str, ...]] = []
        paths, waiting = [], False
        for word in words:
            if is_option(word):
                options.append((word,))
                waiting = "=" not in word and word not in switches and not word.startswith("--no-")
            elif waiting:
                options[-1], waiting = (*options[-1], word), False
            else:
                paths.append(word)
        return cls(tuple(options), tuple(paths))

    def without(self, names: Collection[str]) -> Iterator[str]:
        """The options, less these and their dotted forms, such as `--coverage.all`."""
        for option in self.options:
            if _name(option) not in names:
                yield from option

    def values(self, *names: str) -> list[str]:
        given = ("=".join(option) for option in self.options if _name(option) in names)
        return [option.partition("=")[2].strip("'\"") for option in given]

    def value(self, *names: str) -> str | None:
        return next(iter(self.values(*names)), None)


def is_option(word: str) -> bool:
    return word.lstrip("'\"").startswith("-")


def _name(option: Sequence[str]) -> str:
    return re.split("[=.]", option[0].lstrip("'\""))[0]


def file_of(test: str) -> str:
    return test.partition("::")[0]


def names_of(test: str) -> list[str]:
    return test.partition("::")[2].split(SEPARATOR)


def escaped(name: str) -> str:
    """A JavaScript pattern for a name, which may end in the number that tells namesakes apart."""
    plain = _COPY.sub("", name)
    pattern = _SPECIAL.sub(r"\\\g<0>", plain).replace("\0", ".").replace("\n", r"\n")
    return pattern + (r"(?: \(\d+\))?" if plain != name else "")


def any_of(patterns: Iterable[str]) -> str:
    """A pattern for any of these. If that is too long it matches everything, so no test is lost."""
    joined = "|".join(dict.fromkeys(patterns))
    return f"(?:{joined})" if len(joined.encode()) < _LONGEST_PATTERN else ANYTHING


def full_name_pattern(tests: Iterable[str]) -> str:
    """For runners that match a pattern against the names of a test and its groups, joined."""
    return any_of("[ >]+".join(map(escaped, names_of(test))) for test in tests) + r"\s*$"
