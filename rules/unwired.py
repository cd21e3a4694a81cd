"""The explanation of the rule `unwired`, which `audit/unwired/` implements."""

from .testcode.facts import Explanation

RULE = Explanation(
    name="unwired",
    summary="No entry point reaches a function, class, module, route or command.",
    fine="Public API; what a framework, a template or a settings file names; what a run shows to "
    "have a real caller; code under `# deadload: ignore[unwired] REASON`.",
)
