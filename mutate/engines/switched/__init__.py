"""The engine for Rust and Go: many mutants are compiled at once, and a file chooses among them.

docs/languages.md explains why each shortcut is exact.
"""
