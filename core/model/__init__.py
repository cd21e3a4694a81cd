"""The report: one JSON document, with a section for each check."""
