"""The ablation's section: what breaks when code does nothing."""

from .section import Section


class Ablation(Section, frozen=True, kw_only=True):
    pass
