"""Finding why a test fails: the environment lacks something, or one error stops many tests."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..core.model.relevance import LoadError
from ..core.project import Project
from ..languages.dialect import dialect_of
from ..languages.registry import languages
from ..languages.syntax import language_of
from ..trial.messages import ASSERTION, gist

# The names that operating systems and standard libraries give to these errors.
_NO_SERVICE = re.compile(
    r"\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ConnectionRefusedError|gaierror"
    r"|UnknownHostException|ConnectException|NameResolutionError|no such host"
    r"|Name or service not known|failure in name resolution|Network is unreachable"
    r"|[Cc]onnection refused|ERR_CONNECTION_REFUSED|Could not find a valid Docker environment)\b"
)
_NO_PROGRAM = re.compile(
    r"""spawn(?:Sync)? ([\w-]+) ENOENT|"([\w-]+)": executable file not found"""
    r"""|Cannot run program "([\w-]+)"|\b([\w-]+): (?:command )?not found$""",
    re.MULTILINE,
)
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_SECRET = re.compile(r"_(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|URL|URI|DSN)$")
_READ_FROM_ENVIRONMENT = rb"(?i:env\w*)(?:\.get|::var)?[.(\[]\s*['\"]?%s\b"
_PLACE = re.compile(r"""([\w./@+-]+\.\w+)(?:", line |:|\()(\d+)""")


def lacking(project: Project, message: str) -> str | None:
    """Return advice if a failure comes from a missing package, program, service or key."""
    if advice := lacking_package(project, message):
        return advice
    if ASSERTION.match(gist(message)):
        return None  # A test may well expect such an error, and name it.
    if found := _NO_PROGRAM.search(message):
        return f"{''.join(found.groups(''))} is not installed. Install it, and put it on PATH."
    if _NO_SERVICE.search(message):
        return f"It needs a service that cannot be reached from here: {gist(message)}"
    if any(one.dialect().missing_name.search(message) for one in languages()):
        return None
    for name in dict.fromkeys(_VARIABLE.findall(gist(message))):
        if name not in os.environ and (_SECRET.search(name) or _is_read(project, name)):
            return f"It needs the environment variable {name}. Set it, and run again."
    return None


def lacking_package(project: Project, message: str) -> str | None:
    """Return advice if a failure comes from a missing third-party package."""
    for dialect in (language.dialect() for language in languages()):
        if found := dialect.missing_package.search(message):
            former = (
                (file.old_path or "" for file in project.change.files) if project.change else ()
            )
            parts = (part for path in (*project.files, *former) for part in path.split("/"))
            if all(part.partition(".")[0] != found[1] for part in parts):
                return (
                    f"{found[1]} is not installed. Install it, or use an environment that has it."
                )
    return None


def load_errors(
    project: Project, errors: Mapping[str, str], stopped: Mapping[str, str], output: str
) -> Iterator[LoadError]:
    """Group `errors` by cause. `stopped` has the message of each test that could not run."""
    files: dict[str, list[str]] = defaultdict(list)
    for file, error in errors.items():
        files[gist(error)].append(file)
    for cause, (file, *_) in files.items():
        tests = tuple(test for test, message in stopped.items() if gist(message) == cause)
        # Python prints the traceback before the error, and pytest reports only the error.
        before, printed, _ = output.partition(cause)
        traceback = before if printed and dialect_of(file).innermost_frame_last else ""
        path, line = _place(project, file, traceback + errors[file])
        yield LoadError(file=path, line=line, message=cause, tests=tests)


def _place(project: Project, file: str, error: str) -> tuple[str | None, int | None]:
    """Return the innermost frame in the project. Python prints it last, and the others first."""
    own = set(project.files)
    places = []
    for written, line in _PLACE.findall(error):
        parts = written.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        if path := next((ending for ending in endings if ending in own), None):
            places.append((path, int(line)))
    if places:
        return places[-1 if dialect_of(file).innermost_frame_last else 0]
    return (file if file in own else None), None


def _is_read(project: Project, name: str) -> bool:
    reading = re.compile(_READ_FROM_ENVIRONMENT % name.encode())
    return any(reading.search(project.read(p) or b"") for p in project.files if language_of(p))
