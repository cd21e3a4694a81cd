"""Reading the packs beside this file."""

import tomllib
from importlib import resources

import msgspec

from ...core.errors import UsageError
from ...core.settings import Settings, Subsystem, suggestion


def named_subsystems(settings: Settings) -> dict[str, Subsystem]:
    """Those of the pack, and then those of the settings, which replace any of the same name."""
    if settings.pack is None:
        return settings.subsystems
    files = resources.files(__package__).iterdir()
    packs = {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}
    if settings.pack not in packs:
        raise UsageError(f"There is no pack '{settings.pack}'. {suggestion(settings.pack, packs)}")
    document = tomllib.loads(packs[settings.pack].read_text(encoding="utf-8"))
    return msgspec.convert(document, Settings).subsystems | settings.subsystems
