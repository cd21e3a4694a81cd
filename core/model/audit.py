"""The audit's section: a verdict for each subsystem."""

from .section import Section


class Audit(Section, frozen=True, kw_only=True):
    pass
