"""A reader for each language: `lower(source)` gives terms, and `cases(source, root)` tests."""
