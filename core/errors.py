"""The two ways in which work stops early. Each message names the cause and the next step."""


class UsageError(Exception):
    """Wrong arguments or settings. The command exits with 2."""


class NotEvaluated(Exception):
    """A check cannot give an answer. The message becomes the `reason` of its section."""
