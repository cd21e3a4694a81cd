"""Asking git about a tree, without writing to it or running a program that its settings name."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from .errors import UsageError

_SETTINGS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would fetch what it lacks, through a transport that its settings choose.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
# A git hook sets GIT_ variables that point at its own repository, so only these are inherited.
_INHERITED = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY", "GIT_EXEC_PATH")
_NO_CHECKOUT = re.compile(r"not a git repository \(or any|must be run in a work tree")

NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
NO_REPOSITORY = {**NO_USER_SETTINGS, "GIT_DIR": os.devnull}
"""The environment for diffs and patches of plain folders, which no setting may affect."""


class GitError(UsageError):
    """Git refused. The message is its own."""


def tools_path() -> str:
    """PATH for deadload's own git and patch. The bundle brings both, and hides them from tests."""
    return os.pathsep.join(filter(None, [os.environ.get("DEADLOAD_TOOLS"), *os.get_exec_path()]))


def git(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    settings: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    accept: tuple[int, ...] = (0,),
) -> bytes:
    """The output of a command that only reads. `accept` has the exit codes that are answers."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    options = []
    for number, (key, value) in enumerate({**_SETTINGS, **(settings or {})}.items()):
        options.append(f"--config-env={key}=DEADLOAD_GIT_{number}")  # Unlike -c, for any key.
        environment[f"DEADLOAD_GIT_{number}"] = value
    try:
        done = subprocess.run(
            ["git", *options, *arguments],
            cwd=root,
            env={**environment, **_ENVIRONMENT, "PATH": tools_path(), **(env or {})},
            input=stdin,
            capture_output=True,
        )
    except OSError:
        raise GitError("git is not installed. Install it, or judge the tree with --all.") from None
    if done.returncode not in accept:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or ["no message"]
        first = next((at for at, line in enumerate(lines) if line.startswith("fatal: ")), -1)
        cause, *advice = filter(None, map(str.strip, lines[first:]))
        cause = cause.removeprefix("fatal: ").rstrip(".")
        raise GitError(" ".join([f"git {arguments[0]} failed: {cause}.", *advice]))
    return done.stdout


def answer(root: Path, *arguments: str) -> str | None:
    """Return a git command's output, or None if it fails or prints nothing."""
    try:
        return os.fsdecode(git(root, *arguments)).removesuffix("\n") or None
    except GitError:
        return None


def fields(output: bytes) -> list[str]:
    """The parts of what a command wrote under -z."""
    return os.fsdecode(output).split("\0")[:-1]


def tree_entries(root: Path, commit: str) -> dict[str, list[str]]:
    """The mode, type and object name of each path in a commit."""
    entries = (entry.split("\t", 1) for entry in fields(git(root, "ls-tree", "-rz", commit)))
    return {path: details.split() for details, path in entries}


def without_filters(root: Path) -> dict[str, str]:
    """Return settings that disable clean and smudge filters, which would run programs."""
    keys = git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1))
    return {key: "false" if key.endswith(".required") else "" for key in fields(keys)}


def commit_named(root: Path, revision: str) -> str | None:
    # In two steps, because a suffix would become part of a search such as `:/fix`.
    name = answer(root, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
    return name and answer(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")


def is_shallow(root: Path) -> bool:
    return answer(root, "rev-parse", "--is-shallow-repository") == "true"


def top_of(folder: Path) -> Path | None:
    """The top of the checkout that holds a folder. Raises GitError if git refuses to read it."""
    try:
        return Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))
    except GitError as error:
        homes = (folder.resolve(), *folder.resolve().parents)
        is_there = any(os.path.lexists(home / ".git") for home in homes)
        if is_there and not _NO_CHECKOUT.search(str(error)):
            raise
    return None


def why_no_history(root: Path) -> str | None:
    """Why a folder has no commit that it could be compared with, if it has none."""
    try:
        top = top_of(root)
    except GitError as error:
        return str(error)
    if top is None:
        return "The project is not in a git repository. Run `git init` and commit the base."
    if not commit_named(root, "HEAD"):
        return "The repository has no first commit. Commit the base, then make the change."
    return None


def blobs(root: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The contents of objects, by their full names, from one process."""
    wanted = list(dict.fromkeys(names))
    if not wanted:
        return {}
    lacking = GitError(
        "The clone lacks files of the base, as a partial clone does. "
        "Fetch them with `git diff BASE --stat`, which reads each one."
    )
    try:
        output = git(root, "cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode())
    except GitError as error:
        raise lacking from error
    found, position = {}, 0
    for name in wanted:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise lacking
        found[name] = output[start : start + int(size)]
        position = start + int(size) + 1
    return found
