"""Detects tampering: changes that make tests pass without making the code right."""
