"""Hollow tests: a rule a file, with the tests that it must flag and those that it must not."""
