"""The features and targets with which a project's continuous integration runs `cargo test`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....core.project import Project
from ....project.ci import ci_steps
from ...command import simple_commands

TARGETS = re.compile(r"--(lib|doc|all-targets|(bin|test|example|bench)s?)(=.*)?")
_VERBS = (("test",), ("t",), ("nextest", "run"), ("llvm-cov",))


@dataclass(frozen=True)
class _Choice:
    every_feature: bool
    defaults: bool
    features: tuple[str, ...]
    doctests: bool


def options_in_ci(project: Project, folder: str) -> list[str]:
    """The options of the CI command that builds the most. Two commands' features may conflict."""
    choices = [_choice(words) for words in _commands(project, folder)]
    if not choices:
        return []
    best = max(choices, key=lambda one: (one.every_feature, one.defaults, len(one.features)))
    options = [] if any(choice.doctests for choice in choices) else ["--tests"]
    if best.every_feature:
        return [*options, "--all-features"]
    options += [] if best.defaults else ["--no-default-features"]
    return [*options, f"--features={','.join(best.features)}"] if best.features else options


def _commands(project: Project, folder: str) -> Iterator[Sequence[str]]:
    """The arguments of each `cargo test` in CI, except those for the nightly compiler."""
    for step in ci_steps(project):
        place = step.folder
        for command in simple_commands(re.sub(r"\$\{\{.*?\}\}", "$_", step.script)):
            program, *words = command.words or ("",)
            if program == "cd" and words:
                place = posixpath.normpath(posixpath.join(place, words[0]))
            words = words[words[:1] == ["+stable"] :]
            words = words[: words.index("--")] if "--" in words else words
            manifest = next(_values(words, "--manifest-path"), "Cargo.toml")
            here = posixpath.normpath(posixpath.join(place, manifest, "..")) == folder
            if program == "cargo" and here and any(tuple(words[: len(v)]) == v for v in _VERBS):
                yield words


def _choice(words: Sequence[str]) -> _Choice:
    package = next(_values(words, "-p", "--package"), None)
    listed = re.split(r"[,\s]+", " ".join(_values(words, "--features", "-F")))
    features = [name for name in listed if name and "$" not in name]
    targets = [word for word in words if TARGETS.fullmatch(word)]
    return _Choice(
        every_feature="--all-features" in words,
        defaults="--no-default-features" not in words,
        features=tuple(f"{package}/{f}" if package and "/" not in f else f for f in features),
        doctests=not targets or "--doc" in targets,
    )


def _values(words: Sequence[str], *options: str) -> Iterator[str]:
    for word, following in zip(words, (*words[1:], ""), strict=False):
        name, equals, value = word.partition("=")
        if name in options:
            yield value if equals else following
