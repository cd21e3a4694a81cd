"""Comparing the arms of a study, with the task as the unit."""
