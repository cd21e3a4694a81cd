"""SWE-bench's instance records, and the test command of each."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from ....core.errors import UsageError
from ....trial.command import simple_commands
from ...runs.manifest import json_records

_Name = Annotated[str, Meta(pattern=r"^\w[\w.-]*\Z")]
_DJANGO = "./tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1"
_SYMPY = "PYTHONWARNINGS=ignore::UserWarning,ignore::SyntaxWarning bin/test -C --verbose"
_PYTEST = "pytest -rA"
_TOX = re.compile(r"^tox .*? --(?= |$)")
_HERE_DOCUMENT = re.compile(r"(?ms)<<-?\s*'?(\w+)'?$.*?^\1$")
_TESTS = re.compile(
    r"(?ms)(.*)^[^\n]*>>>>> Start Test Output[^\n]*$(.*)^[^\n]*>>>>> End Test Output"
)
_PATCHED = re.compile(r"(?m)^(?:\+\+\+ b/|rename to )(.+?)\t?$")
# The script first generates its own locale, outside the tree. This one is always there.
_LOCALE = re.compile("LANG|LANGUAGE|LC_.*")
_UTF_8 = {"LC_ALL": "C.UTF-8"}


class Record(Struct, frozen=True):
    instance_id: _Name
    repo: Annotated[str, Meta(pattern=r"^[\w.-]+/[\w.-]+\Z")]
    base_commit: _Name
    patch: str
    test_patch: str
    fail_to_pass: list[str] = field(name="FAIL_TO_PASS")
    pass_to_pass: list[str] = field(name="PASS_TO_PASS")
    version: str | float | None = None
    problem_statement: str = ""
    eval_script: str | None = None


def read_records(path: Path) -> Iterator[Record]:
    if path.suffix == ".parquet":
        raise UsageError(f"{path} is Parquet. Save the data set as JSON lines, with its to_json.")
    for where, given in json_records(path):
        try:
            for key in ("FAIL_TO_PASS", "PASS_TO_PASS"):
                # Older data sets hold each list as a string of JSON.
                if isinstance(given, dict) and isinstance(given.get(key), str):
                    given[key] = msgspec.json.decode(given[key])
            yield msgspec.convert(given, Record)
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise UsageError(
                f"{where} is no SWE-bench instance: {error}. Give the data set's own records."
            ) from None


def command_of(record: Record) -> str:
    """The command in the record's script, or for a record without one, that of its project."""
    script = _TESTS.match(_HERE_DOCUMENT.sub("", record.eval_script or ""))
    if not script:
        return _with_variables(_UTF_8, _usual_command(record))
    exports = (one.words[1:] for one in simple_commands(script[1]) if one.words[:1] == ("export",))
    settings = (word.partition("=") for words in exports for word in words if "$" not in word)
    variables = {name: value for name, _, value in settings if not _LOCALE.fullmatch(name)}
    # Sphinx's tox only starts pytest, in the environment that is already active.
    return _with_variables(_UTF_8 | variables, _TOX.sub(_PYTEST, script[2].strip()))


def _usual_command(record: Record) -> str:
    named = {test.partition("::")[0] for test in (*record.fail_to_pass, *record.pass_to_pass)}
    patched = dict.fromkeys(_PATCHED.findall(record.test_patch))
    files = [path for path in patched if path.endswith(".py") or path in named]
    if record.repo == "django/django":
        modules = (path.removeprefix("tests/").removesuffix(".py") for path in files)
        return f"{_DJANGO} {shlex.join(module.replace('/', '.') for module in modules)}".strip()
    return f"{_SYMPY if record.repo == 'sympy/sympy' else _PYTEST} {shlex.join(files)}".strip()


def _with_variables(variables: dict[str, str], command: str) -> str:
    settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    is_one = len(list(simple_commands(command))) == 1
    return f"{settings} {command}" if is_one else f"export {settings}\n{command}"
