"""Python's test suites: finding the project's own command, and running it in a workspace."""

from .environment import python_environment

__all__ = ["python_environment"]
