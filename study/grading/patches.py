"""Turning a delivery into a tree, and a tree into a patch."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...core.disk import decoded, read_bounded
from ...core.errors import NotEvaluated
from ...core.git import NO_REPOSITORY, GitError, fields, git
from ...trial.scratch import scratch_folder
from ...trial.traps import is_too_deep
from .fuzz import applied_with_fuzz
from .tree import Tree, digest, read_tree, write_tree

Delivery = bytes | Tree
"""A patch against the task's base, or the whole tree that the agent left."""


class BadPatch(Exception):
    """The patch does not apply, which is the delivery's own failure."""


def read_delivery(path: Path) -> Delivery:
    try:
        return read_tree(path) if path.is_dir() else read_bounded(path)
    except OSError as error:
        raise NotEvaluated(
            f"Cannot read {error.filename}: {error.strerror}. Check the path."
        ) from None


def delivery_digest(delivery: Delivery) -> str:
    return hashlib.sha256(delivery).hexdigest() if isinstance(delivery, bytes) else digest(delivery)


def delivered_tree(base: Tree, delivery: Delivery, fuzz: bool = False) -> Tree:
    """A link that leaves the tree is dropped, unless the base has it too."""
    tree = patched(base, delivery, fuzz) if isinstance(delivery, bytes) else delivery
    _require_short(tree)
    return {
        path: file for path, file in tree.items() if not file.leads_out or file == base.get(path)
    }


def patched(base: Tree, patch: bytes, fuzz: bool = False) -> Tree:
    """Apply a patch. Git refuses a path that is absolute, leaves the tree or crosses a link."""
    if not patch.strip():
        return base
    refusals = []
    for candidate in _candidates(patch):
        try:
            return _applied(base, candidate)
        except GitError as error:
            if not str(error).startswith("git apply failed") or "No space left" in str(error):
                raise NotEvaluated(str(error)) from None
            refusals.append(str(error).partition(": ")[2].removeprefix("error: "))
    for candidate in _candidates(patch) if fuzz else ():
        if (tree := applied_with_fuzz(base, candidate)) is not None:
            return tree
    raise BadPatch(refusals[0])


def _applied(base: Tree, patch: bytes) -> Tree:
    with _written(tree=base) as scratch:
        apply = partial(git, scratch / "tree", "apply", stdin=patch, env=NO_REPOSITORY)
        _require_short(fields(apply("--numstat", "-z")))
        apply("--whitespace=nowarn")
        return read_tree(scratch / "tree")


def _require_short(paths: Iterable[str]) -> None:
    if any(map(is_too_deep, paths)):
        raise BadPatch("it has a path that is too long.")


def patch_between(old: Tree, new: Tree) -> bytes:
    options = ("--no-index", "--no-prefix", "--no-renames", "--binary")
    with _written(a=old, b=new) as scratch:
        return git(scratch, "diff", *options, "a", "b", env=NO_REPOSITORY, accept=(0, 1))


def _candidates(patch: bytes) -> list[bytes]:
    """Undo what a Windows shell or an editor may have done to a patch.

    Return the candidates, likeliest first.
    """
    try:
        # A patch holds the bytes of files in any encoding, and those must pass through unchanged.
        restored = decoded(patch, "surrogateescape").encode(errors="surrogateescape")
    except UnicodeError as error:
        raise BadPatch(f"it cannot be decoded ({error}).") from None
    restored += b"\n" * (not restored.endswith(b"\n"))
    crlf = restored.count(b"\r\n") == restored.count(b"\n")
    # Git would take such a patch as it is, and give each new line a carriage return.
    return [restored.replace(b"\r\n", b"\n"), restored] if crlf else [restored]


@contextmanager
def _written(**trees: Tree) -> Iterator[Path]:
    with scratch_folder() as scratch:
        for name, tree in trees.items():
            write_tree(tree, scratch / name)
        yield scratch
