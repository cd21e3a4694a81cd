"""What a Dockerfile puts in the working directory, as far as reading it can tell."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ....core.documents import json_document
from ...grading.tree import File, Tree

_USUAL_WORKDIR = "/app"
_HERE_DOCUMENT = re.compile(r"(?ms)(<<-?(['\"]?)(\w+)\2[^\n]*\n).*?^\s*\3\s*$")
_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::-([^}]*))?\}|(\w+))")


@dataclass
class Image:
    workdir: str = "/"
    files: dict[str, File] = field(default_factory=dict)
    """By absolute path."""
    env: dict[str, str] = field(default_factory=dict)
    not_followed: list[str] = field(default_factory=list)
    """The instructions that only a container engine can carry out."""

    def under(self, folder: str) -> Tree:
        start = f"{folder}/"
        return {p.removeprefix(start): f for p, f in self.files.items() if p.startswith(start)}


def read_dockerfile(text: str, context: Tree) -> Image:
    """Follow WORKDIR, ENV and COPY in the last stage. `context` has the files beside it."""
    image, arguments = Image(), dict[str, str]()
    for name, rest in _instructions(text):
        known = {**arguments, **image.env, "PATH": "$PATH"}
        words = [expanded(word, known) for word in _words(rest)]
        if name == "FROM":
            image = Image(not_followed=[f"FROM {rest}"])
        elif name == "WORKDIR" and words:
            image.workdir = posixpath.normpath(posixpath.join(image.workdir, words[0]))
        elif name in ("ENV", "ARG") and words:
            pairs = words if "=" in words[0] else [f"{words[0]}={' '.join(words[1:])}"]
            (image.env if name == "ENV" else arguments).update(p.partition("=")[::2] for p in pairs)
        elif name in ("COPY", "ADD") and (copied := dict(_copied(words, context, image.workdir))):
            image.files |= copied
        elif name in ("COPY", "ADD", "RUN"):
            image.not_followed.append(f"{name} {rest}")
    if image.workdir == "/":
        image.workdir = _USUAL_WORKDIR
    return image


def expanded(text: str, known: Mapping[str, str]) -> str:
    """Replace `$NAME`, `${NAME}` and `${NAME:-default}`."""
    return _VARIABLE.sub(lambda found: known.get(found[1] or found[3]) or found[2] or "", text)


def _instructions(text: str) -> Iterator[tuple[str, str]]:
    bare = re.sub(r"(?m)^\s*#.*\n", "", _HERE_DOCUMENT.sub(r"\1", text + "\n"))
    for line in re.sub(r"\\[ \t\r]*\n", "", bare).splitlines():
        if words := line.split(maxsplit=1):
            yield words[0].upper(), "".join(words[1:]).strip()


def _words(rest: str) -> list[str]:
    options, bracket, listed = rest.partition("[")
    with suppress(ValueError):
        if isinstance(words := json_document(bracket + listed), list):
            return [*options.split(), *map(str, words)]
    with suppress(ValueError):
        return shlex.split(rest)
    return []


def _copied(words: list[str], context: Tree, workdir: str) -> Iterator[tuple[str, File]]:
    """A folder gives what is in it. A file keeps its name if the target is a folder."""
    paths = [word for word in words if not word.startswith("--")]
    if len(paths) < 2 or any(word.startswith("--from") for word in words):
        return
    target = posixpath.normpath(posixpath.join(workdir, paths[-1]))
    is_folder = paths[-1].endswith("/") or target == workdir or len(paths) > 2
    for pattern in (posixpath.normpath(f"/{path}").strip("/") for path in paths[:-1]):
        wanted = pattern.split("/") if pattern else []
        for path, file in context.items():
            names = path.split("/")
            if len(names) >= len(wanted) and all(map(fnmatchcase, names, wanted)):
                inner = names[len(wanted) :] or names[-1:] * is_folder
                yield posixpath.join(target, *inner), file
