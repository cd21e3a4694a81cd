"""Finds hollow tests by experiment: it edits the code that each test runs, and runs the test."""
