"""Tells whether a coding agent's delivery is real.

The command line and the JSON report are the public interface. Every subpackage is private.
"""

__version__ = "0.1.0"
