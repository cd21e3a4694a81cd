"""The checks that only read."""
