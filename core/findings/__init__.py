"""Turns the sections of a report into its flat list of findings, with one item for each cause."""
