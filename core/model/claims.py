"""The claims section: what the agent said, beside what was found."""

from .section import Section


class Claims(Section, frozen=True, kw_only=True):
    pass
