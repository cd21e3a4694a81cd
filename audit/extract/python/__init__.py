"""The extractor for Python."""
