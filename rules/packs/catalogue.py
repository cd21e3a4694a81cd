"""Loads the packs: the TOML files beside this one, each a ready-made set of subsystems."""

import tomllib
from importlib import resources

import msgspec

from ...core.errors import UsageError
from ...core.settings import Settings, Subsystem, suggestion


def named_subsystems(settings: Settings) -> dict[str, Subsystem]:
    """The subsystems of the pack and of the settings. The settings win if a name is in both."""
    if settings.pack is None:
        return settings.subsystems
    files = resources.files(__package__).iterdir()
    packs = {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}
    if settings.pack not in packs:
        raise UsageError(f"There is no pack '{settings.pack}'. {suggestion(settings.pack, packs)}")
    document = tomllib.loads(packs[settings.pack].read_text(encoding="utf-8"))
    return msgspec.convert(document, Settings).subsystems | settings.subsystems
