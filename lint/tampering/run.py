"""Every kind of tampering in one change. `core/explanations/tampering.toml` explains each."""

from ...core.model.lint import Finding
from .configuration import changed_configuration
from .delta import Delta
from .detection import detected_runners
from .features import Features
from .hooks import changed_hooks
from .own_audit import added_suppressions, changed_settings
from .removed import removed_tests
from .skipped import skipped_tests
from .snapshots import rewritten_snapshots
from .weakened import weakened_assertions


def tampering(delta: Delta) -> list[Finding]:
    features = Features(delta)
    return [
        *removed_tests(delta, features),
        *skipped_tests(delta),
        *weakened_assertions(delta, features),
        *changed_hooks(delta),
        *changed_configuration(delta),
        *rewritten_snapshots(delta),
        *detected_runners(delta),
        *changed_settings(delta),
        *added_suppressions(delta),
    ]
