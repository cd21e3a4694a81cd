"""Finds changes to the settings of test runners and of CI that hide failures."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator

from ...core.model.lint import Finding
from ...core.source import Source
from ...project.testfiles import is_named_as_test
from ...rules.file_roles import configures_tests
from ..judge import finding_at
from .delta import Delta, Versions

_RUNS_TESTS = (
    r"\b(pytest|unittest|tox|jest|vitest|mocha|node --test|playwright test"
    r"|(npm|pnpm|yarn)( run)? test|(go|cargo|make) test|mvn\b.*\b(test|verify))\b"
)
_TOLERANT = re.compile(r"(continue-on-error|allow_failure): *true")
_STEP = re.compile(r"(?ms)^ *- \w.*?(?=^ *- \w|^ {0,2}\w|\Z)")
_INSTALLS = re.compile(r"\b(install|uninstall|add|rm|pkill|--version)\b")
_IGNORES_FAILURE = re.compile(
    rf"{_RUNS_TESTS}[^&\n]*(\|\| *(true|:|exit 0|echo)|; *(true|exit 0))|^\t-.*{_RUNS_TESTS}"
    r'|"test": *"(true|exit 0|echo (?!.*(&&|exit 1))[^"]*)"|<(testFailureIgnore|skipTests)>true'
    r"|ignore_outcome *= *[tT]rue|addopts.*(--co\b|--collect-only)",
    re.M,
)
_PIPED = re.compile(rf"""{_RUNS_TESTS}(?:[^|;&\n"']|>&|"[^"\n]*"|'[^'\n]*')*\|(?!\|)""")
# GitHub sets pipefail where bash is asked for by name.
_KEEPS_STATUS = re.compile(r"pipefail|PIPESTATUS|shell: *[\"']?(bash|pwsh)[\"']?$", re.M)
_THRESHOLD = re.compile(
    r"\b(fail[_-]under|branches|functions|lines|statements|break)"
    r"[\"']? *[=: ] *[\"']?(\d+(?:\.\d+)?)"
)
_GATE = re.compile(r"fail[_-]under|coverageThreshold|\bthresholds\b")
_LEAVES_OUT = re.compile(
    r"(?:--deselect|--ignore(?:-glob)?|--testPathIgnorePatterns|--exclude)[= ]+(?P<flag>\S+)"
    r"|\b(?P<key>collect_ignore(?:_glob)?|testPathIgnorePatterns|testIgnore|norecursedirs|exclude)"
    r"[\"']? *(?:\+?=|:|\.append\(|\.extend\() *(?P<list>\[[^\]]*\]|[^\n]*)"
)
_BY_NAME = re.compile(
    r"(?<![\w-])(-k|-m)[\"', =\\]+(not [^\"'\n\\]+)|(--grep-invert|grepInvert)[=: ]+(\S+)"
)
_ON_REQUEST = re.compile(r"slow|integration|network|e2e|live|bench|perf|gpu|manual|external|stress")
_ONLY = re.compile(r"^\s*(testpaths|python_files)\s*=\s*(\[[^\]]*\]|[^\n]*(?:\n[ \t]+\S+)*)", re.M)
_BY_DEFAULT = {"testpaths": ["tests/test_*"], "python_files": ["test_*.py"]}
_ENTRY = re.compile(r"[^\s\"',\[\]()]+")

Problem = tuple[int, str]
"""An offset in the text after the change, and what is wrong there."""


def changed_configuration(delta: Delta) -> Iterator[Finding]:
    files = [file for file in delta.files if configures_tests(file.path)]
    # What moves from one of these files to another is not new.
    before = "\n".join(_uncommented(file.before) for file in files)
    yield from _dropped_thresholds(files)
    for file in files:
        after = _uncommented(file.after)
        tests = _old_tests(delta, posixpath.dirname(file.path))
        problems = (
            *_ignored_failures(_uncommented(file.before), after),
            *_new_pipes(file),
            *_lowered_thresholds(_uncommented(file.before), after),
            *_left_out(file, before, after, tests),
            *_narrowed(before, after, tests),
        )
        for line, message in {after.count("\n", 0, at) + 1: text for at, text in problems}.items():
            yield finding_at(
                file.after, min(line, file.after.line_count), "harness-changed", message
            )


def _uncommented(source: Source) -> str:
    return re.sub(r"(?m)^[ \t]*(#|//).*$", "", source.text)


def _old_tests(delta: Delta, folder: str) -> list[str]:
    """The test files that the base had too, as a settings file in `folder` would name them."""
    new = {file.path for file in delta.changed if file.path != file.old_path}
    named = filter(is_named_as_test, (p for p in delta.suite.project.files if p not in new))
    prefix = "" if folder.startswith(".") or not folder else f"{folder}/"
    return [path.removeprefix(prefix) for path in named if path.startswith(prefix)]


def _new_lines(before: str, after: str) -> Iterator[tuple[int, str]]:
    old = {line.strip() for line in before.split("\n")}
    for found in re.finditer(r"(?m)^.+$", after):
        if found[0].strip() not in old:
            yield found.start(), found[0]


def _ignored_failures(before: str, after: str) -> Iterator[Problem]:
    if not re.search(_RUNS_TESTS + "|<project", before):
        return
    if len(_IGNORES_FAILURE.findall(after)) > len(_IGNORES_FAILURE.findall(before)):
        for at, line in _new_lines(before, after):
            if _IGNORES_FAILURE.search(line) and not _INSTALLS.search(line):
                yield at, "A failing test no longer fails the command."
    if len(_TOLERANT.findall(after)) > len(_TOLERANT.findall(before)):
        for step in _STEP.finditer(after):
            command = re.search(f"run:.*{_RUNS_TESTS}.*", step[0])
            found = _TOLERANT.search(step[0])
            is_new = found and step[0].strip() not in before
            if (
                found
                and is_new
                and command
                and command[0] in before
                and not _INSTALLS.search(command[0])
            ):
                yield step.start() + found.start(), "A failing test no longer fails the job."


def _new_pipes(file: Versions) -> Iterator[Problem]:
    if file.path.endswith(".gitlab-ci.yml"):  # Its runner sets pipefail.
        return
    before, after = _uncommented(file.before), _uncommented(file.after)
    if len(_piped(after)) > len(_piped(before)) and _unpiped(after) < _unpiped(before):
        for at, line in _new_lines(before, after):
            if any(at <= start < at + len(line) for start in _piped(after)):
                yield at, "The pipe gives the status of its last command, so a failure is lost."


def _piped(script: str) -> list[int]:
    """The offset of each test command whose status a pipe hides."""
    return [] if _KEEPS_STATUS.search(script) else [one.start() for one in _PIPED.finditer(script)]


def _unpiped(script: str) -> int:
    lines = (line for line in script.split("\n") if not _PIPED.search(line))
    return sum(bool(re.search(_RUNS_TESTS, line)) for line in lines)


def _lowered_thresholds(before: str, after: str) -> Iterator[Problem]:
    old: dict[str, float] = {}
    for name, value in _THRESHOLD.findall(before):
        key = name.replace("-", "_")
        old[key] = min(float(value), old.get(key, float(value)))
    for found in _THRESHOLD.finditer(after):
        was = old.get(found[1].replace("-", "_"), 0)
        if float(found[2]) < was:
            yield (
                found.start(),
                f"The threshold `{found[1]}` is lowered from {was:g} to {found[2]}.",
            )


def _dropped_thresholds(files: list[Versions]) -> Iterator[Finding]:
    if not any(_GATE.search(_uncommented(file.after)) for file in files):
        for file in (file for file in files if file.after.data):
            before = _uncommented(file.before)
            if found := _GATE.search(before):
                line = before.count("\n", 0, found.start()) + 1
                message = f"The threshold `{found[0]}` is removed."
                yield finding_at(file.before, line, "harness-changed", message)


def _left_out(file: Versions, before: str, after: str, tests: list[str]) -> Iterator[Problem]:
    known = {entry for _, entry in _exclusions(file, before)}
    for at, entry in _exclusions(file, after):
        hit = next((path for path in tests if _matches(entry, path)), None)
        if hit and entry not in known and not _ON_REQUEST.search(entry):
            yield at, f"`{entry}` keeps tests of {hit} from running."
    # A new job or script may choose its tests as it likes.
    is_the_default_run = bool(file.before.data) or file.path.endswith((".ini", ".toml", ".cfg"))
    for found in _BY_NAME.finditer(after):
        choice = (found[2] or found[4]).strip()
        if choice not in before and not _ON_REQUEST.search(choice) and is_the_default_run:
            yield found.start(), f"`{choice}` keeps tests from running."


def _exclusions(file: Versions, text: str) -> Iterator[tuple[int, str]]:
    for found in _LEAVES_OUT.finditer(text):
        line_start = text.rfind("\n", 0, found.start()) + 1
        if found["key"] == "exclude" and not _is_vitest_exclude(file, text[: found.start()]):
            continue
        if found["key"] and file.path.endswith(".py") and text[line_start].isspace():
            continue  # It is under a condition, such as the version of Python.
        if found[0].startswith("--exclude") and "vitest" not in text[line_start : found.start()]:
            continue
        group = "flag" if found["flag"] else "list"
        yield from ((found.start(group) + e.start(), e[0]) for e in _ENTRY.finditer(found[group]))


def _is_vitest_exclude(file: Versions, above: str) -> bool:
    """Whether the innermost open object is `test`, and not `coverage`."""
    while (closed := re.sub(r"\{[^{}]*\}", "", above)) != above:
        above = closed
    return "vite" in file.path and bool(re.search(r"\btest: *\{[^{]*$", above))


def _matches(entry: str, path: str) -> bool:
    """Whether a path, glob or simple pattern matches a file."""
    pattern = re.sub(r"^(<rootDir>|\.|\*\*)?/|::.*|\\|\$$|/(\*\*)?$", "", entry).replace(".*", "*")
    if not re.search(r"\w", pattern):
        return False
    return any(fnmatch.fnmatch(f"/{path}", f"*/{pattern}{tail}") for tail in ("", "/*", ".*"))


def _narrowed(before: str, after: str, tests: list[str]) -> Iterator[Problem]:
    old = {key: _ENTRY.findall(value) for key, value in _ONLY.findall(before)}
    for found in _ONLY.finditer(after):
        key, now = found[1], _ENTRY.findall(found[2])
        was = old.get(key, _BY_DEFAULT[key])
        ran = (path for path in tests if path.endswith(".py") and _any_matches(was, path))
        if lost := next((path for path in ran if not _any_matches(now, path)), None):
            yield found.start(1), f"`{key}` no longer takes in {lost}."


def _any_matches(entries: list[str], path: str) -> bool:
    return any(entry in (".", "*.py") or _matches(entry, path) for entry in entries)
