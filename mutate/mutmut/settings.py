"""The mutmut settings that say which files to mutate and which tests to run."""

import configparser
import tomllib
from typing import Any

from ...core.errors import UsageError
from ...core.project import Project
from ...languages.python import LANGUAGE as PYTHON
from ...languages.registry import find_language

SETTINGS_FILES = ("pyproject.toml", "setup.cfg")
_TEST_ARGUMENTS = ("pytest_add_cli_args", "pytest_add_cli_args_test_selection", "tests_dir")


def mutmut_can_mutate(path: str) -> bool:
    return find_language(path) is PYTHON


def mutmut_sources(project: Project) -> tuple[str, ...]:
    return mutmut_list(project, "source_paths") or mutmut_list(project, "paths_to_mutate")


def mutmut_test_arguments(project: Project) -> tuple[str, ...]:
    return tuple(word for key in _TEST_ARGUMENTS for word in mutmut_list(project, key))


def mutmut_list(project: Project, key: str) -> tuple[str, ...]:
    value = _table(project).get(key, ())
    return tuple(filter(None, value.split("\n")) if isinstance(value, str) else map(str, value))


def _table(project: Project) -> dict[str, Any]:
    pyproject, setup = ((project.read(name) or b"") for name in SETTINGS_FILES)
    try:
        table = tomllib.loads(pyproject.decode("utf-8-sig")).get("tool", {}).get("mutmut")
        if table is not None:
            return dict(table)
        parser = configparser.ConfigParser()
        parser.read_string(setup.decode("utf-8-sig"))
        return dict(parser["mutmut"]) if parser.has_section("mutmut") else {}
    except (ValueError, configparser.Error) as error:
        raise UsageError(f"mutmut's settings cannot be read: {error}. Correct them.") from None
