import sys
from pathlib import Path

import click

from ..judging import config_option, python_option, show, test_option


@click.command("doctor")
@click.argument("project", default=".", type=click.Path(path_type=Path))
@config_option
@python_option
@test_option
def command(project: Path, config: Path | None, python: str | None, test: str | None) -> None:
    """Say which interpreter, test runner and sandbox were found. It runs no test.

    So `ok` does not mean that the suite passes. For a runner other than pytest, it means only that
    the project calls for it. The exit code is 3 if there is no runner.

    \b
    deadload doctor
    deadload doctor path/to/delivery --python .venv/bin/python
    """
    from ...check.doctor import can_run_tests, diagnose
    from ...core.project import open_project
    from ...core.version import __version__
    from ...report.text import line

    opened = open_project(project, config=config, python=python, test=test)
    diagnoses = diagnose(opened)
    marks = {True: line("ok  ", "green"), False: line("no  ", "yellow")}
    rows = (marks[s.found] + line(f"{s.subject:<13}{s.text}", "default") for s in diagnoses)
    show([line(f"deadload {__version__}, on {opened.root}", "bold"), *rows])
    sys.exit(0 if can_run_tests(diagnoses) else 3)
