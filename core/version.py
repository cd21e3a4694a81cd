"""The version number. It lives here so that any layer can import it."""

__version__ = "0.2.0"
