"""Hollow tests: reading test files into facts, and judging those by the rules."""
