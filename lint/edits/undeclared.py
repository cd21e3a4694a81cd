"""Finds new tests that cannot load, because they import a package that nothing declares."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...core.findings.wording import error_line
from ...core.model.lint import Finding
from ...languages.dialect import dialect_of
from ...languages.syntax import language_of
from ...project.filenames import is_build_file
from ...trial.runner import Run
from ..judge import finding_at
from ..tampering.delta import Delta


def undeclared_imports(delta: Delta, run: Run) -> Iterator[Finding]:
    # A package may be declared under another name than it is imported by.
    if any(is_build_file(file.path) for file in delta.files):
        return
    failures = (run.results[test] for test in run.tests("failed"))
    errors = {result.file: result.message for result in failures} | {**run.errors}
    for file in filter(delta.is_test_code, delta.files):
        found = dialect_of(file.path).missing_package.search(errors.get(file.path, ""))
        lines = (n for n in sorted(file.added_lines) if found and found[1] in file.after.line(n))
        if found and (line := next(lines, None)) and not _is_known(delta, found[1]):
            message = f"The test imports `{found[1]}`, which nothing declares, so it cannot run."
            finding = finding_at(file.after, line, "undeclared-import", message)
            evidence = error_line(errors[file.path])
            yield replace(finding, certainty="proven", found_by="running", evidence=evidence)


def _is_known(delta: Delta, package: str) -> bool:
    """Whether the project names the package anywhere but in the code that the change wrote."""
    project, name = delta.suite.project, _normalised(package.encode())
    written = {file.path: file.before.data for file in delta.files if language_of(file.path)}
    return any(
        name in _normalised(path.encode() + written.get(path, project.read(path) or b""))
        for path in project.files
    )


def _normalised(text: bytes) -> bytes:
    return text.lower().replace(b"-", b"_")
