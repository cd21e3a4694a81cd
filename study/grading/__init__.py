"""Grading a delivery against a task's hidden tests."""
