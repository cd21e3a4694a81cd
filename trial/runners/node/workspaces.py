"""Commands that run a script in a workspace's members: npm, pnpm, Yarn, Bun, Turbo, Nx, Lerna."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ....core.project import Project
from ....project.manifests import files_named, manifest, strings, table
from ....project.packages import Package
from .arguments import NodeArguments, is_option
from .packages import members_of, node_packages, used_by

_EVERY = frozenset({"-r", "--recursive", "--workspaces", "-ws", "--ws"})
_CHOOSING = ("--filter", "-F", "--workspace", "--scope", "--include", "--projects")
_EXCLUDING = ("--exclude", "--ignore")
_TAKING_A_VALUE = frozenset(
    {*_CHOOSING, *_EXCLUDING, "--concurrency", "--workspace-concurrency", "--jobs", "-j"}
    | {"--reporter", "--output-logs", "--log-order", "--env-mode", "--cache-dir", "--ui"}
    | {"--base", "--head", "--configuration"}
)
_VERBS = frozenset({"run", "run-script", "workspaces", "foreach", "recursive"})
_HANDING_ON = ("pnpm", "yarn", "bun")
"""These package managers pass a script whatever follows its name."""
_NX_TARGETS = re.compile(r"(?:^| )(?:-t|--targets?)[ =]((?:[^-\s]\S* ?)+)")
_NX_PROJECTS = re.compile(r"(?:^| )(?:-p|--projects)[ =]((?:[^-\s]\S* ?)+)")
_NX_RUNNERS = {"jest": r"jest\.config\.\w+", "vitest": r"vite(st)?\.config\.\w+"}
# What git or a tag would choose is not known here, so such a filter leaves nothing out.
_UNKNOWN = re.compile(r"\[|^tag:")


@dataclass(frozen=True)
class MemberTask:
    """A shell line that runs for one member."""

    member: str
    folder: str
    line: str


def tasks_of(project: Project, folder: str, words: Sequence[str]) -> list[MemberTask] | None:
    """What a command in `folder` runs in the members. None if it is no such command."""
    program, *rest = words
    own, passed = rest, []
    if "--" in rest:
        own, passed = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    if program == "nx":
        return list(_nx_tasks(project, folder, own))
    if program == "yarn" and own[:1] == ["workspace"]:
        own[0] = "--workspace"
    if program == "npm":
        own = [re.sub(r"^-w(?==|$)", "--workspace", word) for word in own]
    if program in _HANDING_ON:
        end = _place_of_name(own) + 1
        own, passed = own[:end], [*own[end:], *passed]
    arguments = NodeArguments.split(own, {word for word in own if word not in _TAKING_A_VALUE})
    chosen = arguments.values(*_CHOOSING)
    if not (program in ("turbo", "lerna") or chosen or {*_EVERY, "workspaces"} & set(own)):
        return None
    filters = [*chosen, *(f"!{name}" for name in arguments.values(*_EXCLUDING))]
    root = node_packages(project).get(folder)
    members = [one for one in members_of(project) if one != root]
    members = _filtered(project, folder, members, filters)
    names = [word for word in arguments.paths if word not in _VERBS]
    if program == "turbo":
        return [task for name in names for task in _turbo_tasks(members, folder, name, passed)]
    tail = [*names[1:], *passed]
    if names[:1] == ["exec"]:
        return [MemberTask(one.folder, one.folder, " ".join(tail)) for one in members]
    return [task for name in names[:1] for task in _script_tasks(members, name, tail)]


def _place_of_name(words: Sequence[str]) -> int:
    for place, word in enumerate(words):
        is_value = place > 0 and words[place - 1] in _TAKING_A_VALUE
        if not (is_option(word) or word in _VERBS or is_value):
            return place
    return len(words)


def _script_tasks(
    members: Iterable[Package], name: str, tail: Sequence[str]
) -> Iterator[MemberTask]:
    """Builds are left out here. `Builds` runs those that a suite proves to need."""
    name = name.strip("'\"")
    for member in members:
        if name != "build" and name in member.package_json.scripts:
            yield MemberTask(
                member.folder, member.folder, " ".join(["npm run", shlex.quote(name), *tail])
            )


def _turbo_tasks(
    members: Sequence[Package], folder: str, name: str, tail: Sequence[str]
) -> Iterator[MemberTask]:
    owner, _, name = name.strip("'\"").rpartition("#")
    if owner == "//":
        yield MemberTask(folder, folder, shlex.join(["npm", "run", name]))
    else:
        yield from _script_tasks((one for one in members if owner in ("", one.name)), name, tail)


def _filtered(
    project: Project, folder: str, members: Sequence[Package], filters: Sequence[str]
) -> list[Package]:
    known = [one for each in filters for one in each.split(",") if not _UNKNOWN.search(one)]
    wanted = [each for each in known if not each.startswith("!")]
    unwanted = [each[1:] for each in known if each.startswith("!")]

    def matching(patterns: Iterable[str]) -> set[Package]:
        return {one for each in patterns for one in _matching(project, folder, members, each)}

    kept = (matching(wanted) if wanted else set(members)) - matching(unwanted)
    return [member for member in members if member in kept]


def _matching(
    project: Project, folder: str, members: Sequence[Package], pattern: str
) -> set[Package]:
    """`a...` is `a` with what it uses, and `...a` is `a` with what uses it."""
    bare = pattern.removeprefix("...").removesuffix("...").strip("{}^")
    place = posixpath.normpath(posixpath.join(folder, bare))
    found = {
        member
        for member in members
        if any(fnmatchcase(name, bare) for name in (member.name, member.name.rpartition("/")[2]))
        or any(fnmatchcase(member.folder, glob) for glob in (place, f"{place}/*"))
    }
    users = {
        one for one in members if pattern.startswith("...") and used_by(project, [one]) & found
    }
    return users | (used_by(project, found) if pattern.endswith("...") else found)


def _nx_tasks(project: Project, folder: str, words: Sequence[str]) -> Iterator[MemberTask]:
    line = " ".join(word.strip("'\"") for word in words)
    plain = [word for word in line.split() if not word.startswith("-")] or [""]
    if listed := _NX_TARGETS.search(line):
        targets = listed[1].replace(",", " ").split()
        names = " ".join(_NX_PROJECTS.findall(line)).split()
    elif plain[0] == "run":
        name, _, target = "".join(plain[1:2]).partition(":")
        targets, names = [target], [name]
    else:
        targets, names = [plain[0].removeprefix("affected:")], plain[1:2]
    members = {one.folder: one for one in members_of(project) if one.folder != folder}
    for path in files_named(project, "project.json"):
        at = posixpath.dirname(path) or "."
        name = str(manifest(project, path).get("name") or posixpath.basename(at))
        members[at] = Package(at, "node", name, members[at].manifest if at in members else {})
    for member in _filtered(project, folder, list(members.values()), names):
        for target in targets:
            if target != "build":
                yield from _nx_target(project, folder, member, target)


def _nx_target(project: Project, root: str, member: Package, name: str) -> Iterator[MemberTask]:
    """A target is a script or a command, or Nx makes it from a runner's settings file."""
    target = table(manifest(project, member.path("project.json")), "targets", name)
    options = table(target, "options")
    commands = strings([target.get("command"), options.get("command"), options.get("commands")])
    if line := " && ".join(commands).replace("{projectRoot}", member.folder):
        inner = str(options.get("cwd", ".")).replace("{projectRoot}", member.folder)
        yield MemberTask(member.folder, posixpath.normpath(posixpath.join(root, inner)), line)
    elif name in member.package_json.scripts:
        yield from _script_tasks([member], name, ())
    elif name == "test":
        for tool, settings in _NX_RUNNERS.items():
            pattern = re.compile(re.escape(member.path("_")[:-1]) + settings)
            if any(map(pattern.fullmatch, project.files)):
                yield MemberTask(member.folder, member.folder, tool)
                return
