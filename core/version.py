"""The release. It is kept below the root, which exports names from the parts above."""

__version__ = "0.1.0"
