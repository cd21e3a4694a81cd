"""Settings: what they are, where they are found, and how a mistake in them is explained."""

import difflib
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from .disk import decoded, read_input
from .documents import toml_document
from .errors import UsageError


class Subsystem(Struct, frozen=True, omit_defaults=True):
    terms: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    tests: str | None = None

    def __post_init__(self) -> None:
        try:
            re.compile(self.tests or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"'tests' is not a regular expression ({error})") from None


class Settings(Struct, frozen=True, omit_defaults=True):
    """None means "infer it", which differs from an empty list. docs/settings.md has each key."""

    library: tuple[str, ...] | None = None
    demo: tuple[str, ...] | None = None
    parity: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    subsystems: dict[str, Subsystem] = {}
    pack: str | None = None
    test: str | None = None
    timeout: Annotated[float, Meta(gt=0, le=1e9)] = 1800
    memory: Annotated[int, Meta(gt=0)] = 1024
    source: tuple[str, ...] | None = None
    operators: Literal["native", "mutmut"] = "native"
    fail_under: Annotated[float, Meta(ge=0, le=100)] | None = None
    enable: tuple[Literal["swallowed-error"], ...] = ()


def load_settings(config: Path) -> Settings:
    document = _document(read_input(config, "Check --config."), str(config))
    section = _tool_section(document)
    if section is None:
        section = {} if config.name == "pyproject.toml" else document
    return _settings(section, str(config))


def find_settings(read: Callable[[str], bytes | None]) -> Settings:
    """The settings of a tree, whose files `read` gives by name."""
    if (raw := read("deadload.toml")) is not None:
        document = _document(raw, "deadload.toml")
        section = _tool_section(document)
        return _settings(document if section is None else section, "deadload.toml")
    # A broken pyproject.toml is our concern only where it was meant to hold our settings.
    if (raw := read("pyproject.toml")) is not None and "deadload" in decoded(raw, "replace"):
        return _settings(_tool_section(_document(raw, "pyproject.toml")) or {}, "pyproject.toml")
    return Settings()


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name"."""
    names = sorted(known)
    close = difflib.get_close_matches(wrong.lower(), names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def _document(raw: bytes, where: str) -> dict[str, Any]:
    try:
        return toml_document(raw)
    except UnicodeDecodeError:
        raise UsageError(f"{where} is not UTF-8. Save it as UTF-8.") from None
    except ValueError as error:
        raise UsageError(f"{where} is not valid TOML: {error}. Correct that line.") from None


def _tool_section(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("deadload") if isinstance(tools, dict) else None


def _settings(table: Any, where: str) -> Settings:
    _reject_unknown_keys(table, Settings, where)
    try:
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        problem = str(error).replace(" - at `$.", " for `").replace(" | null", "")
        raise UsageError(f"{where}: {problem}. docs/settings.md shows each key.") from None
    for name in settings.subsystems:
        _reject_unknown_keys(table["subsystems"][name], Subsystem, f"{where}, [subsystems.{name}]")
    return settings


def _reject_unknown_keys(table: Any, shape: type[Struct], where: str) -> None:
    for key in table if isinstance(table, dict) else ():
        if key not in shape.__struct_fields__:
            hint = suggestion(key, shape.__struct_fields__)
            raise UsageError(f"{where}: unknown key '{key}'. {hint}")
