"""The report's JSON Schema, generated from the model."""

import re
from typing import Any

import msgspec

from .report import SCHEMA, Report


def report_schema() -> dict[str, Any]:
    """It admits unknown fields, since a later release may add some under the same schema number."""
    generated = msgspec.json.schema(Report)
    definitions = generated["$defs"]
    for definition in definitions.values():
        if "description" in definition:  # Python versions indent a docstring differently.
            definition["description"] = re.sub(r"\s+", " ", definition["description"])
        if "state" in definition["properties"]:
            definition["required"] = ["state"]
    definitions["Report"]["properties"]["schema"] = {"const": SCHEMA}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **generated}
