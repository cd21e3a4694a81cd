"""Finds what an edit to the tests lost, by running the old tests beside the new ones."""
